// The builtin functions on numbers, text and files.
#include "library/builtins/builtins.h"

#include <cmath>

#include "library/io/standard_streams.h"
#include "runtime/core/arguments.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

template <int Base>
Ref digits_in_base(const Args& arguments) {
  return int_to_str(EML_TRY(to_index(arguments[0])), Base);
}

Ref chr(const Args& arguments) {
  const int64_t code = EML_TRY(to_offset(arguments[0], nullptr));
  if (code < 0 || code > unicode::kLastCodePoint) return raise(value_error, {"chr() arg not in range(0x110000)"});
  return make_character(static_cast<char32_t>(code));
}

Ref ord(const Args& arguments) {
  if (!arguments[0].is<Str>() && !is_bytes_like(arguments[0])) {
    return raise(type_error, {"ord() expected string of length 1, but ", type_name(arguments[0]), " found"});
  }
  const Text text(arguments[0]);
  if (text.length() == 1) return make_int(text[0]);
  return raise(type_error, {"ord() expected a character, but string of length ", text.length(), " found"});
}

Ref round(const Args& arguments) {
  const auto [number, digits] = EML_TRY(parse_arguments(arguments, {"round", 1}, {"number", "ndigits"}));
  if (is_exact_float(number)) {
    if (is_absent_or_none(digits)) return int_from_double(std::rint(float_value(number)));
    if (digits.is_small()) return round_float(float_value(number), digits.as_small());
  }
  const Ref method = EML_TRY(find_special(number, EML_NAME("__round__")));
  if (method->is_exhausted())
    return raise(type_error, {"type ", type_name(number), " doesn't define __round__ method"});
  return is_absent_or_none(digits) ? call(method, {}) : call(method, {digits});
}

Ref pow(const Args& arguments) {
  const auto [base, exponent, modulus] = EML_TRY(parse_arguments(arguments, {"pow", 2}, {"base", "exp", "mod"}));
  if (is_exact_int(base) && is_exact_int(exponent) && is_exact_int(modulus))
    return int_power_modulo(base, exponent, modulus);
  return power_with_modulus(base, exponent, modulus.is_absent() ? Value::none() : modulus);
}

Ref divmod(const Args& arguments) {
  if (arguments[0].is_small() && arguments[1].is_small() && arguments[0].as_small() >= 0 &&
      arguments[1].as_small() > 0) {
    const int64_t left = arguments[0].as_small();
    const int64_t right = arguments[1].as_small();
    return make_tuple({Value::small(left / right), Value::small(left % right)});
  }
  return binary_op(BinaryOp::DivMod, arguments[0], arguments[1]);
}

Ref format(const Args& arguments) {
  if (arguments.count == 1) return format_value(arguments[0], empty_str());
  if (!arguments[1].is<Str>()) return raise_bad_argument("format", "argument 2", "str", arguments[1]);
  return format_value(arguments[0], arguments[1].as<Str>());
}

Ref breakpoint(const Args& arguments) {
  const Ref hook = EML_TRY(find_attribute(EML_TRY(import_module("sys")), EML_NAME("breakpointhook")));
  return hook->is_exhausted() ? raise(runtime_error, {"lost sys.breakpointhook"}) : call(hook, arguments);
}

constexpr MethodDef kBuiltins[] = {
    {"ascii", [](const Args& a) { return ascii_of(a[0]); }, Convention::OneArgument},
    {"bin", digits_in_base<2>, Convention::OneArgument},
    {"breakpoint", breakpoint},
    {"chr", chr, Convention::OneArgument},
    {"divmod", divmod, Convention::Positional, 2, 2},
    {"format", format, Convention::Positional, 1, 2},
    {"hex", digits_in_base<16>, Convention::OneArgument},
    {"input", builtin_input, Convention::Positional, 0, 1},
    {"oct", digits_in_base<8>, Convention::OneArgument},
    {"open", builtin_open},
    {"ord", ord, Convention::OneArgument},
    {"pow", pow},
    {"print", builtin_print},
    {"round", round},
};

}  // namespace

std::span<const MethodDef> text_builtins() { return kBuiltins; }

}  // namespace eml::rt
