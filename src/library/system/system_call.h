#pragma once

#include <cerrno>
#include <limits>
#include <span>
#include <string>

#include "base/function_ref.h"
#include "library/library.h"
#include "library/system/system_function.h"
#include "platform/waiting.h"
#include "runtime/core/prelude.h"

// What the system modules share: making a call, and converting what goes in and comes out.
namespace eml::rt {

// It gives a negative number and sets errno on failure. Other threads run meanwhile, so it may touch no object.
using SystemCall = FunctionRef<int64_t()>;

// Makes the call, again if a signal whose handler does not raise interrupted it. Returns the negated errno on failure.
Result<int64_t> try_system_call(SystemCall call);
// The same, with an OSError for a failure.
Result<int64_t> system_call(SystemCall call, Value filename = Value::absent(), Value other_filename = Value::absent());
// For a call that may wait for long: a signal that has just come is handled first.
Result<int64_t> try_waiting_call(SystemCall call);
Result<int64_t> waiting_call(SystemCall call);
// Raises what one of the `try_` calls returned.
Result<int64_t> check_result(Result<int64_t> result);
// For a call that has been made without letting other threads run.
Result<int64_t> check_errno(int64_t result);

inline Ref none_after(Result<int64_t> result) { return result.ok() ? none() : Ref(); }
inline Ref int_after(Result<int64_t> result) { return result.ok() ? make_int(*result) : Ref(); }
// Turns the result of a function that returns an error number into that of a system call.
inline int as_errno(int error) { return (errno = error) == 0 ? 0 : -1; }

Result<int64_t> to_bounded_int(Value value, int64_t least, int64_t most);
Result<uint64_t> to_unsigned_long(Value value);
// The low 64 bits of any int.
Result<uint64_t> to_bit_mask(Value value);
Ref make_unsigned(uint64_t number);

// An int as the C type T, or `fallback` if it is absent. Out of range is an OverflowError.
template <class T>
Result<T> to_c(Value value, T fallback = 0) {
  if (value.is_absent()) return fallback;
  if constexpr (std::is_same_v<T, uint64_t>) {
    return to_unsigned_long(value);
  } else {
    return static_cast<T>(EML_TRY(to_bounded_int(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max())));
  }
}

// A user or group number, of which -1 is the largest. `noun` is "uid" or "gid".
Result<uint32_t> to_owner(Value value, std::string_view noun);
Ref make_owner(uint32_t number);

// An int or float of seconds, or of another unit, rounded away from zero.
Result<Nanoseconds> to_duration(Value value, Nanoseconds unit = kSecond);
// The same, with kForever for None or absent.
Result<Nanoseconds> to_timeout(Value value, Nanoseconds unit = kSecond);
// An int or float of seconds since 1970, rounded down.
Result<timespec> to_timestamp(Value value);
Ref make_seconds(Nanoseconds time);

// os.fspath: a str or a bytes.
Ref file_system_path(Value value);
// The bytes of a str, a bytes or a path-like object, which hold no null.
Result<std::string> to_system_bytes(Value value);
// The UTF-8 of an argument that must be a str with no null.
Result<std::string> to_c_text(std::string_view function, Value value, std::string_view argument = "argument");
// Bytes that are not UTF-8 become lone surrogates, as os.fsdecode makes them.
Ref decode_system_text(std::string_view bytes);

struct Constant {
  std::string_view name;
  int64_t value;
};
#define EML_CONSTANT(name) {#name, static_cast<int64_t>(name)}

void add_constants(Module* module, std::span<const Constant> constants);
void add_functions(Module* module, std::string_view module_name, std::span<const MethodDef> functions);

}  // namespace eml::rt
