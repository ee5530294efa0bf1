#include "library/system/system_call.h"

#include <cmath>
#include <cstring>

#include "library/host.h"
#include "library/system/signals.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/interpreter_lock.h"
#include "runtime/numbers/big_int.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

Failure raise_not_a_number() { return raise(value_error, {"Invalid value NaN (not a number)"}); }

}  // namespace

Status admit(Reach reach, Value filename) {
  if (reach == Reach::Inside) return Ok{};
  if (!host().has_files) return raise_os_error(EACCES, filename);
  if (reach == Reach::Changes) note_irreversible();
  return Ok{};
}

Ref call_if_admitted(const SystemFunction& entry, const Args& arguments) {
  EML_TRY(admit(entry.reach));
  return entry.function(arguments);
}

Result<int64_t> try_system_call(SystemCall call) {
  for (bool has_collected = false;;) {
    int64_t result = 0;
    {
      const Unlocked unlocked;
      result = call();
    }
    if (result >= 0) return result;
    const int error = errno;
    if (error == EINTR) {
      EML_TRY(run_signal_handlers());
    } else if (error == EMFILE && !std::exchange(has_collected, true)) {
      collect_cycles();  // which may be all that holds some files open
    } else {
      return -int64_t{error};
    }
  }
}

Result<int64_t> system_call(SystemCall call, Value filename, Value other_filename) {
  const int64_t result = EML_TRY(try_system_call(call));
  if (result >= 0) return result;
  const int error = static_cast<int>(-result);
  if (other_filename.is_absent()) return raise_os_error(error, filename);
  return raise_instance(EML_TRY(rt::call(
      &os_error, {Value::small(error), make_str(std::strerror(error)), filename, Value::none(), other_filename})));
}

Result<int64_t> try_waiting_call(SystemCall call) {
  EML_TRY(run_signal_handlers());
  return try_system_call(call);
}

Result<int64_t> waiting_call(SystemCall call) {
  EML_TRY(run_signal_handlers());
  return system_call(call);
}

Result<int64_t> check_result(Result<int64_t> result) {
  if (result.ok() && *result < 0) return raise_os_error(static_cast<int>(-*result));
  return result;
}

Result<int64_t> check_errno(int64_t result) {
  if (result < 0) return raise_os_error(errno);
  return result;
}

Result<int64_t> to_bounded_int(Value value, int64_t least, int64_t most) {
  if (value.is_small() && value.as_small() >= least && value.as_small() <= most) return value.as_small();
  if (most == INT64_MAX) return to_c_long(value);
  if (most == INT32_MAX) return to_c_int(value);
  const int64_t number = EML_TRY(to_offset(value, nullptr));
  if (number < 0 && least == 0) return raise(value_error, {"Cannot convert negative int"});
  if (number < least || number > most) return raise(overflow_error, {"Python int too large for its C type"});
  return number;
}

Result<uint64_t> to_unsigned_long(Value value) {
  const Ref number = EML_TRY(to_index(value));
  const IntView view(number);
  if (view.negative()) return raise(overflow_error, {"can't convert negative value to unsigned int"});
  if (view.size() > 1) return raise(overflow_error, {"Python int too large to convert to C unsigned long"});
  return view.limb(0);
}

Result<uint64_t> to_bit_mask(Value value) {
  const Ref number = EML_TRY(to_index(value));
  const IntView view(number);
  return view.negative() ? 0 - view.limb(0) : view.limb(0);
}

Ref make_unsigned(uint64_t number) {
  return number <= INT64_MAX ? make_int(static_cast<int64_t>(number)) : int_from_limbs(&number, 1, false);
}

Result<uint32_t> to_owner(Value value, std::string_view noun) {
  if (!has_index(value)) return raise(type_error, {noun, " should be integer, not ", type_name(value)});
  const int64_t number = EML_TRY(to_offset(value, nullptr));
  if (number < -1) return raise(overflow_error, {noun, " is less than minimum"});
  if (number > UINT32_MAX) return raise(overflow_error, {noun, " is greater than maximum"});
  return static_cast<uint32_t>(number);
}

Ref make_owner(uint32_t number) { return make_int(number == UINT32_MAX ? -1 : int64_t{number}); }

Result<Nanoseconds> to_duration(Value value, Nanoseconds unit) {
  if (!is_float(value) && !has_index(value))
    return raise(type_error, {"'", type_name(value), "' object cannot be interpreted as an integer or float"});
  Nanoseconds length = 0;
  if (is_float(value)) {
    const double exact = float_value(value) * static_cast<double>(unit);
    if (std::isnan(exact)) return raise_not_a_number();
    if (std::fabs(exact) < 0x1p63) return static_cast<Nanoseconds>(exact < 0 ? std::floor(exact) : std::ceil(exact));
  } else if (!__builtin_mul_overflow(EML_TRY(to_offset(value, nullptr)), unit, &length)) {
    return length;
  }
  return raise(overflow_error, {"timestamp out of range for C PyTime_t"});
}

Result<Nanoseconds> to_timeout(Value value, Nanoseconds unit) {
  if (is_absent_or_none(value)) return kForever;
  return to_duration(value, unit);
}

Result<timespec> to_timestamp(Value value) {
  if (is_float(value)) {
    const double whole = std::floor(float_value(value));
    if (std::isnan(whole)) return raise_not_a_number();
    if (whole >= -0x1p63 && whole < 0x1p63) {
      const auto fraction = static_cast<Nanoseconds>((float_value(value) - whole) * kSecond);
      return timespec{static_cast<time_t>(whole), std::min(fraction, kSecond - 1)};
    }
  } else if (const int64_t whole = EML_TRY(to_offset(value, nullptr)); whole != INT64_MAX && whole != INT64_MIN) {
    return timespec{whole, 0};
  }
  return raise(overflow_error, {"timestamp out of range for platform time_t"});
}

Ref make_seconds(Nanoseconds time) { return make_float(static_cast<double>(time) / kSecond); }

Ref file_system_path(Value value) {
  if (value.is<Str>() || value.is<Bytes>()) return value;
  const Ref method = EML_TRY(find_special(value, EML_NAME("__fspath__")));
  if (method->is_exhausted() || method->is_none()) {
    return raise(type_error, {"expected str, bytes or os.PathLike object, not ", type_name(value)});
  }
  Ref path = EML_TRY(call(method, {}));
  if (path->is<Str>() || path->is<Bytes>()) return path;
  return raise(type_error,
               {"expected ", type_name(value), ".__fspath__() to return str or bytes, not ", type_name(path)});
}

Result<std::string> to_system_bytes(Value value) {
  Ref path = EML_TRY(file_system_path(value));
  if (path->is<Str>() && !path.as<Str>()->is_ascii()) {
    path = EML_TRY(encode_str(path.as<Str>(), Value::absent(), EML_NAME("surrogateescape")));
  }
  const std::string_view bytes = path->is<Str>() ? path.as<Str>()->bytes() : path.as<Bytes>()->bytes();
  if (bytes.find('\0') != kNotFound) return raise(value_error, {"embedded null byte"});
  return std::string(bytes);
}

Result<std::string> to_c_text(std::string_view function, Value value, std::string_view argument) {
  if (!value.is<Str>()) return raise_bad_argument(function, argument, "str", value);
  if (!value.as<Str>()->is_ascii()) EML_TRY(encode_str(value.as<Str>(), Value::absent(), Value::absent()));
  std::string text = to_utf8(value.as<Str>());
  if (text.find('\0') != kNotFound) return raise(value_error, {"embedded null character"});
  return text;
}

Ref decode_system_text(std::string_view bytes) {
  return is_all_ascii(bytes) ? make_ascii(bytes) : decode_bytes(bytes, Value::absent(), EML_NAME("surrogateescape"));
}

void add_constants(Module* module, std::span<const Constant> constants) {
  for (const Constant& constant : constants) add_to_module(module, constant.name, make_int(constant.value));
}

void add_functions(Module* module, std::string_view module_name, std::span<const MethodDef> functions) {
  for (const MethodDef& function : functions) add_to_module(module, function.name, make_builtin(function, module_name));
}

}  // namespace eml::rt
