#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/core/state.h"
#include "runtime/object/type.h"

namespace eml::rt {

struct Exception : Object {
  static constexpr Kind kKind = Kind::Exception;

  Ref arguments;  // a Tuple
  Ref cause;      // these three are empty for None
  Ref context;
  Ref traceback;  // the VM's; see vm/objects/traceback.h
  bool suppress_context = false;

  void traverse(Visitor visitor) {
    visitor(arguments);
    visitor(cause);
    visitor(context);
    visitor(traceback);
  }
};

extern constinit Type base_exception, exception_type, arithmetic_error, assertion_error, attribute_error, eof_error,
    generator_exit, import_error, index_error, key_error, keyboard_interrupt, lookup_error, memory_error,
    module_not_found_error, name_error, not_implemented_error, os_error, overflow_error, recursion_error, runtime_error,
    stop_iteration, system_exit, type_error, unbound_local_error, unicode_decode_error, unicode_encode_error,
    value_error, zero_division_error;

// Exceptions that no handler or `finally` sees. They end the run, and do not derive from BaseException.
extern constinit Type native_gap;           // the program needs something that only Python has
extern constinit Type step_limit_exceeded;  // named StepLimitExceeded
inline bool is_fatal(Value exception) {
  return exception.object()->type == &native_gap || exception.object()->type == &step_limit_exceeded;
}

// Part of a message: UTF-8 text, an integer, or a Str's text.
struct Piece {
  Piece(std::string_view text) : text(text) {}    // NOLINT(*-explicit-*)
  Piece(const char* text) : text(text) {}         // NOLINT(*-explicit-*)
  Piece(const std::string& text) : text(text) {}  // NOLINT(*-explicit-*)
  Piece(const Str* string) : string(string) {}    // NOLINT(*-explicit-*)
  template <class T>
    requires std::is_integral_v<T>
  Piece(T number) : number(static_cast<int64_t>(number)), is_number(true) {}  // NOLINT(*-explicit-*)

  std::string_view text;
  const Str* string = nullptr;
  int64_t number = 0;
  bool is_number = false;
};
std::string join_pieces(std::initializer_list<Piece> pieces);

// Each of these sets __context__ from state.handled.
// For example: return raise(type_error, {"'", type_name(value), "' object is not iterable"});
[[gnu::cold]] Failure raise(Type& type, std::initializer_list<Piece> message);
[[gnu::cold]] Failure raise_with(Type& type, Value argument);  // an absent one means none
[[gnu::cold]] Failure raise_instance(Ref exception);
[[gnu::cold]] Failure raise_os_error(int error_number, Value filename = Value::absent());
// Stops the run: "`what` is not available natively". The engine adds the advice about --engine=python.
[[gnu::cold]] Failure raise_gap(std::initializer_list<Piece> what);

// warnings.warn, for a built-in category such as "DeprecationWarning". It fails if a filter makes the warning an error.
Status warn(std::string_view category, std::initializer_list<Piece> message, int stack_level = 1);
// Takes the pending exception, which nothing can catch, to sys.unraisablehook. `object` may be absent.
void report_unraisable(std::initializer_list<Piece> message, Value object = Value::absent()) noexcept;

// The instance for `raise value`, which calls a class. `role` is "exceptions" or "exception causes".
Ref exception_from(Value value, std::string_view role);
// Whether `except pattern` catches it. Fails if the pattern is not an exception class or a tuple of them.
Result<bool> exception_matches(Value exception, Value pattern);
Value stop_iteration_value(Value exception);

// Links `exception` to `handled`, unless that is absent, without closing a loop of contexts.
void set_context(Exception* exception, Value handled);
// The innermost exception being handled, or absent.
Value handled_exception();
inline Ref take_exception() { return Ref::adopt(std::exchange(state.exception, Value::absent())); }
// Sets the pending exception again, leaving its context alone.
inline Failure restore_exception(Ref exception) {
  replace(state.exception, exception.take());
  return {};
}
// If the pending exception is of this type, clears it.
bool catch_exception(const Type& type);

// Native code that recurses on the program's data calls this first. It raises RecursionError, with `where` (such as
// " in comparison") in the message, when the machine stack is used more deeply than CPython's would allow.
Status check_native_depth(std::string_view where);

}  // namespace eml::rt
