#include <algorithm>
#include <cerrno>
#include <cfenv>
#include <cfloat>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "base/c_locale.h"
#include "runtime/bytes/buffer.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

double floored_remainder(double left, double right) {
  const double remainder = std::fmod(left, right);
  if (remainder == 0) return std::copysign(0.0, right);
  return (right < 0) != (remainder < 0) ? remainder + right : remainder;
}

double floored_quotient(double left, double right) {
  const double remainder = std::fmod(left, right);
  double quotient = (left - remainder) / right;
  if (remainder != 0 && (right < 0) != (remainder < 0)) quotient -= 1;
  if (quotient == 0) return std::copysign(0.0, left / right);
  // The division above can land just short of the whole number that it stands for.
  const double whole = std::floor(quotient);
  return quotient - whole > 0.5 ? whole + 1 : whole;
}

// Exactly std::pow, and quicker for squares and square roots.
// The C library's pow is off by a little over half a unit at worst, so it agrees with an exactly rounded square or
// root unless the true result is very near a tie.
double real_power(double base, double exponent) {
  if ((exponent == 2 || exponent == 0.5) && std::fabs(base) > 0x1p-127 && std::fabs(base) < 0x1p127) {
    const double result = exponent == 2 ? base * base : std::sqrt(base);
    const double error = exponent == 2 ? std::fma(base, base, -result) : std::fma(-result, result, base) / (2 * result);
    if (result + error * 1.07 == result) return result;
  }
  return std::pow(base, exponent);
}

Ref power(double base, double exponent) {
  const double result = real_power(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) return make_float(result);
  if (base == 0) return raise(zero_division_error, {"zero to a negative power"});
  if (std::isnan(result)) return complex_power_of_reals(base, exponent);
  return raise_instance(
      EML_TRY(call(&overflow_error, {Value::small(ERANGE), make_ascii("Numerical result out of range")})));
}

Ref binary_float(BinaryOp op, Value left, Value right) {
  if (left.is_immediate_float() && right.is_small()) {
    return float_binary(op, left.as_immediate_float(), static_cast<double>(right.as_small()));
  }
  if (op > BinaryOp::Power && op != BinaryOp::DivMod) return not_implemented();
  if (!(is_float(left) || is_int(left)) || !(is_float(right) || is_int(right))) return not_implemented();
  const double x = is_float(left) ? float_value(left) : EML_TRY(int_to_double(left));
  const double y = is_float(right) ? float_value(right) : EML_TRY(int_to_double(right));
  return float_binary(op, x, y);
}

Ref unary_float(UnaryOp op, Value self) {
  const double number = float_value(self);
  if (op == UnaryOp::Invert) return not_implemented();
  return make_float(op == UnaryOp::Negative ? -number : (op == UnaryOp::Absolute ? std::fabs(number) : number));
}

Ref compare_float(CompareOp op, Value self, Value other) {
  if (!is_float(other) && !is_int(other)) return not_implemented();
  const double x = float_value(self);
  if (std::isnan(x) || (is_float(other) && std::isnan(float_value(other)))) return make_bool(op == CompareOp::NotEqual);
  if (is_int(other)) return make_bool(ordering_satisfies(op, -compare_int_with_double(other, x)));
  const double y = float_value(other);
  return make_bool(ordering_satisfies(op, static_cast<int>(x > y) - static_cast<int>(x < y)));
}

Ref read_float_argument(Value value) {
  if (!value.is_exactly<Str>()) {
    Ref number = EML_TRY(number_to_float(value));
    if (!number->is_exhausted()) return number;
    if (!value.is<Str>() && !is_bytes_like(value)) {
      if (has_buffer(value)) return read_float_argument(make_bytes(EML_TRY(Buffer::read(value)).bytes()));
      return raise(type_error, {"float() argument must be a string or a real number, not '", type_name(value), "'"});
    }
  }
  return make_float(EML_TRY(parse_float(value)));
}

Ref construct_float(Type* type, const Args& arguments) {
  // A subclass's __init__ may take keywords.
  if (type->spec.initialize == float_type.spec.initialize) EML_TRY(reject_keywords(arguments, "float"));
  EML_TRY(check_count(arguments, "float", 0, 1));
  Ref number = arguments.count == 0 ? make_float(0) : EML_TRY(read_float_argument(arguments[0]));
  if (type == &float_type) return number;
  auto* instance = allocate_as<Float>(float_type, type);
  instance->value = float_value(number);
  return Ref::adopt(instance);
}

Ref as_class(Value type, double number) {
  return type == Value(&float_type) ? make_float(number) : call(type, {make_float(number)});
}

Ref as_integer_ratio(const Args& arguments) {
  const double number = float_value(arguments[0]);
  if (std::isinf(number)) return raise(overflow_error, {"cannot convert Infinity to integer ratio"});
  if (std::isnan(number)) return raise(value_error, {"cannot convert NaN to integer ratio"});
  if (number == std::floor(number)) return make_tuple({int_from_double(number), Value::small(1)});
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(number, &exponent), 53));
  const int zeros = std::countr_zero(static_cast<uint64_t>(mantissa));
  return make_tuple({Value::small(mantissa >> zeros),
                     int_binary(BinaryOp::ShiftLeft, Value::small(1), Value::small(53 - exponent - zeros))});
}

Ref float_to_str(Value self) {
  DigitBuffer buffer;
  return make_ascii(float_repr(buffer, float_value(self)));
}

Ref to_hex(const Args& arguments) {
  const double number = float_value(arguments[0]);
  if (!std::isfinite(number)) return float_to_str(arguments[0]);
  char text[32];
  const InCLocale locale;
  std::snprintf(text, sizeof(text), "%.*a", number == 0 ? 1 : 13, number);
  return make_ascii(text);
}

// Some versions of the C library round a subnormal result wrongly. Rounded both ways to a longer type, it is decided.
double tiny_from_hex(const std::string& literal) {
  long double bounds[2];
  for (const int direction : {FE_DOWNWARD, FE_UPWARD}) {
    std::fesetround(direction);
    bounds[direction == FE_UPWARD ? 1 : 0] = std::strtold(literal.c_str(), nullptr);
  }
  std::fesetround(FE_TONEAREST);
  // If the two differ, the number lies between them, and a bound that is a tie says nothing.
  const long double units = std::ldexp(bounds[0], 1074);
  return static_cast<double>(units - std::floor(units) == 0.5L ? bounds[1] : bounds[0]);
}

Ref from_hex(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise(type_error, {"bad argument type for built-in operation"});
  std::string storage;
  std::string_view text = arguments[1].as<Str>()->is_ascii() ? numeric_text(arguments[1], storage) : "";
  if (std::string_view word = text; word.find_first_of("nN") != kNotFound) {
    if (const auto special = take_float(word); special && word.empty()) return as_class(arguments[0], *special);
  }
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  const std::string literal = "0x" + std::string(text);
  const InCLocale locale;
  char* end = nullptr;
  double magnitude = std::strtod(literal.c_str(), &end);
  if (end != literal.data() + literal.size()) return raise(value_error, {"invalid hexadecimal floating-point string"});
  if (magnitude <= DBL_MIN) magnitude = tiny_from_hex(literal);
  if (std::isinf(magnitude)) return raise(overflow_error, {"hexadecimal value too large to represent as a float"});
  return as_class(arguments[0], negative ? -magnitude : magnitude);
}

Ref round_method(const Args& arguments) {
  const double number = float_value(arguments[0]);
  if (is_absent_or_none(arguments.optional(1))) return int_from_double(std::rint(number));
  return round_float(number, EML_TRY(to_offset(arguments[1], nullptr)));
}

Ref is_integer(const Args& arguments) {
  const double number = float_value(arguments[0]);
  return make_bool(std::isfinite(number) && number == std::floor(number));
}

Ref get_format(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise_bad_argument("__getformat__", "argument", "str", arguments[1]);
  const std::string_view name = arguments[1].as<Str>()->bytes();
  if (name != "double" && name != "float")
    return raise(value_error, {"__getformat__() argument 1 must be 'double' or 'float'"});
  return make_ascii(std::endian::native == std::endian::little ? "IEEE, little-endian" : "IEEE, big-endian");
}

Result<int64_t> hash_float(Value self) {
  return std::isnan(float_value(self)) ? hash_identity(self) : hash_double(float_value(self));
}

Ref exact_float(Value self) { return make_float(float_value(self)); }
Ref as_exact_float(const Args& arguments) { return exact_float(arguments[0]); }
Ref truncated(const Args& arguments) { return int_from_double(float_value(arguments[0])); }
Ref from_number(const Args& arguments) { return as_class(arguments[0], EML_TRY(to_double(arguments[1]))); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"as_integer_ratio", as_integer_ratio, kNone},
    {"is_integer", is_integer, kNone},
    {"conjugate", as_exact_float, kNone},
    {"hex", to_hex, kNone},
    {"fromhex", from_hex, Convention::OneArgument, 0, 0, Binding::Class},
    {"from_number", from_number, Convention::OneArgument, 0, 0, Binding::Class},
    {"__getformat__", get_format, Convention::OneArgument, 0, 0, Binding::Class},
    {"__float__", as_exact_float, kNone},
    {"__int__", truncated, kNone},
    {"__trunc__", truncated, kNone},
    {"__floor__", [](const Args& a) { return int_from_double(std::floor(float_value(a[0]))); }, kNone},
    {"__ceil__", [](const Args& a) { return int_from_double(std::ceil(float_value(a[0]))); }, kNone},
    {"__round__", round_method, Convention::Positional, 0, 1},
    {"__getnewargs__", [](const Args& a) { return make_tuple({exact_float(a[0])}); }, kNone},
};

constexpr PropertyDef kProperties[] = {{"real", exact_float}, {"imag", [](Value) { return make_float(0); }}};

}  // namespace

Ref make_heap_float(double number) {
  auto* object = allocate<Float>(float_type);
  object->value = number;
  return Ref::adopt(object);
}

Ref float_binary(BinaryOp op, double left, double right) {
  switch (op) {
    case BinaryOp::Add: return make_float(left + right);
    case BinaryOp::Subtract: return make_float(left - right);
    case BinaryOp::Multiply: return make_float(left * right);
    case BinaryOp::Power: return power(left, right);
    case BinaryOp::TrueDivide:
    case BinaryOp::FloorDivide:
    case BinaryOp::Modulo:
    case BinaryOp::DivMod: break;
    default: return not_implemented();
  }
  if (right == 0) return raise_division_by_zero();
  if (op == BinaryOp::TrueDivide) return make_float(left / right);
  if (op == BinaryOp::Modulo) return make_float(floored_remainder(left, right));
  Ref quotient = make_float(floored_quotient(left, right));
  return op == BinaryOp::DivMod ? make_tuple({quotient, make_float(floored_remainder(left, right))}) : quotient;
}

// The number modulo 2^61 - 1, so that equal ints and floats hash alike. Multiplying by two there is a rotation.
int64_t hash_double(double number) {
  constexpr uint64_t kModulus = (uint64_t{1} << 61) - 1;
  const auto bits = std::bit_cast<uint64_t>(number);
  if (std::isinf(number)) return number > 0 ? 314159 : -314159;
  if (std::isnan(number)) return hash_identity(make_float(number));
  const int biased = static_cast<int>(bits >> 52 & 0x7FF);
  const uint64_t mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{biased != 0} << 52;
  const int rotation = (std::max(biased, 1) - 1075 + 61 * 18) % 61;
  const auto residue = static_cast<int64_t>((mantissa << rotation & kModulus) | mantissa >> (61 - rotation));
  return hash_small(number < 0 ? -residue : residue);
}

constinit Type float_type{{
    .name = "float",
    .kind = Kind::Float,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .construct = construct_float,
    .repr = float_to_str,
    .format = format_float,
    .hash = hash_float,
    .truth = [](Value self) -> Result<bool> { return float_value(self) != 0; },
    .compare = compare_float,
    .binary = binary_float,
    .unary = unary_float,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::TrueDivide,
                          BinaryOp::FloorDivide, BinaryOp::Modulo, BinaryOp::Power, BinaryOp::DivMod),
    .unary_ops = op_mask(UnaryOp::Negative, UnaryOp::Positive, UnaryOp::Absolute),
}};

}  // namespace eml::rt
