#include <cmath>
#include <optional>

#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Number {
  double real = 0;
  double imaginary = 0;
  // A real operand has no imaginary part at all, rather than a zero that could turn an infinity into NaN.
  bool is_real = false;

  bool is_finite() const { return std::isfinite(real) && std::isfinite(imaginary); }
  bool is_infinite() const { return std::isinf(real) || std::isinf(imaginary); }
  bool is_all_nan() const { return std::isnan(real) && std::isnan(imaginary); }
  bool is_zero() const { return real == 0 && imaginary == 0; }
  // Where an infinite number points: 1 for an infinite part and 0 for another, with their signs.
  Number direction() const {
    return {std::copysign(std::isinf(real) ? 1 : 0, real), std::copysign(std::isinf(imaginary) ? 1 : 0, imaginary)};
  }
  Number without_nan() const {
    const auto cleared = [](double part) { return std::isnan(part) ? std::copysign(0.0, part) : part; };
    return {cleared(real), cleared(imaginary)};
  }
};

Number parts_of(Value value) { return {value.as<Complex>()->real, value.as<Complex>()->imaginary}; }
Ref make_number(const Number& number) { return make_complex(number.real, number.imaginary); }

Number plain_product(const Number& a, const Number& b) {
  return {a.real * b.real - a.imaginary * b.imaginary, a.real * b.imaginary + a.imaginary * b.real};
}

// Products and quotients recover infinities as Annex G of the C standard describes.
Number multiply(const Number& a, const Number& b) {
  if (a.is_real) return {b.real * a.real, b.imaginary * a.real};
  if (b.is_real) return multiply(b, a);
  const Number product = plain_product(a, b);
  if (!product.is_all_nan()) return product;
  const bool overflowed = std::isinf(a.real * b.real) || std::isinf(a.imaginary * b.imaginary) ||
                          std::isinf(a.real * b.imaginary) || std::isinf(a.imaginary * b.real);
  if (!a.is_infinite() && !b.is_infinite() && !overflowed) return product;
  const Number signs = plain_product(a.is_infinite() ? a.direction() : a.without_nan(),
                                     b.is_infinite() ? b.direction() : b.without_nan());
  return {HUGE_VAL * signs.real, HUGE_VAL * signs.imaginary};
}

// Smith's method, which scales by the divisor's larger part. `b` is not zero.
Number scaled_quotient(const Number& a, const Number& b) {
  if (std::fabs(b.real) >= std::fabs(b.imaginary)) {
    const double ratio = b.imaginary / b.real;
    const double scale = b.real + b.imaginary * ratio;
    if (a.is_real) return {a.real / scale, -a.real * ratio / scale};
    return {(a.real + a.imaginary * ratio) / scale, (a.imaginary - a.real * ratio) / scale};
  }
  const double ratio = b.real / b.imaginary;
  const double scale = b.real * ratio + b.imaginary;
  if (a.is_real) return {a.real * ratio / scale, -a.real / scale};
  return {(a.real * ratio + a.imaginary) / scale, (a.imaginary * ratio - a.real) / scale};
}

Number divide(const Number& a, const Number& b) {
  if (b.is_real) return {a.real / b.real, a.imaginary / b.real};
  const Number quotient = scaled_quotient(a, b);
  if (!quotient.is_all_nan()) return quotient;
  if (a.is_infinite() && b.is_finite() && !a.is_real) {
    const Number signs = plain_product(a.direction(), {b.real, -b.imaginary});
    return {HUGE_VAL * signs.real, HUGE_VAL * signs.imaginary};
  }
  if (!b.is_infinite() || !a.is_finite()) return quotient;
  const Number signs = multiply(a, {b.direction().real, -b.direction().imaginary});
  return {0.0 * signs.real, 0.0 * signs.imaginary};
}

Number whole_power(Number base, int exponent) {
  Number result{1, 0};
  for (; exponent != 0; exponent >>= 1, base = multiply(base, base)) {
    if ((exponent & 1) != 0) result = multiply(result, base);
  }
  return result;
}

// Nothing where the power would divide by zero.
std::optional<Number> unchecked_power(const Number& base, const Number& exponent) {
  if (exponent.imaginary == 0 && exponent.real == std::floor(exponent.real) && std::fabs(exponent.real) <= 100) {
    const Number result = whole_power(base, static_cast<int>(std::fabs(exponent.real)));
    if (exponent.real > 0) return result;
    return result.is_zero() ? std::nullopt : std::optional(divide({1, 0}, result));
  }
  if (base.is_zero()) return exponent.imaginary != 0 || exponent.real < 0 ? std::nullopt : std::optional(Number{});
  const double size = std::hypot(base.real, base.imaginary);
  const double angle = std::atan2(base.imaginary, base.real);
  double length = std::pow(size, exponent.real);
  double phase = angle * exponent.real;
  if (exponent.imaginary != 0) {
    length *= std::exp(-angle * exponent.imaginary);
    phase += exponent.imaginary * std::log(size);
  }
  if (std::isinf(phase)) return std::nullopt;
  return Number{length * std::cos(phase), length * std::sin(phase)};
}

Ref power(const Number& base, const Number& exponent) {
  const std::optional<Number> result = unchecked_power({base.real, base.imaginary}, exponent);
  if (!result) return raise(zero_division_error, {"zero to a negative or complex power"});
  if (result->is_infinite()) return raise(overflow_error, {"complex exponentiation"});
  return make_number(*result);
}

bool is_operand(Value value) { return value.is<Complex>() || is_float(value) || is_int(value); }

Result<Number> operand(Value value) {
  if (value.is<Complex>()) return parts_of(value);
  return Number{is_float(value) ? float_value(value) : EML_TRY(int_to_double(value)), 0, true};
}

Ref binary_complex(BinaryOp op, Value left, Value right) {
  if ((op > BinaryOp::TrueDivide && op != BinaryOp::Power) || !is_operand(left) || !is_operand(right)) {
    return not_implemented();
  }
  const Number a = EML_TRY(operand(left));
  const Number b = EML_TRY(operand(right));
  if (op == BinaryOp::Power) return power(a, b);
  if (op == BinaryOp::Multiply) return make_number(multiply(a, b));
  if (op == BinaryOp::TrueDivide) return b.is_zero() ? raise_division_by_zero() : make_number(divide(a, b));
  const double real = op == BinaryOp::Add ? a.real + b.real : a.real - b.real;
  const double added = op == BinaryOp::Add ? b.imaginary : -b.imaginary;
  return make_complex(real, a.is_real ? added : (b.is_real ? a.imaginary : a.imaginary + added));
}

Ref unary_complex(UnaryOp op, Value self) {
  const Number number = parts_of(self);
  if (op == UnaryOp::Invert) return not_implemented();
  if (op == UnaryOp::Negative) return make_complex(-number.real, -number.imaginary);
  if (op == UnaryOp::Positive) return make_number(number);
  const double size = std::hypot(number.real, number.imaginary);
  if (std::isinf(size) && number.is_finite()) return raise(overflow_error, {"absolute value too large"});
  return make_float(size);
}

Ref compare_complex(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !is_operand(other)) return not_implemented();
  const Number a = parts_of(self);
  bool equal = false;
  if (is_int(other)) {
    equal = a.imaginary == 0 && !std::isnan(a.real) && compare_int_with_double(other, a.real) == 0;
  } else {
    const Number b = EML_TRY(operand(other));
    equal = a.real == b.real && a.imaginary == b.imaginary;
  }
  return make_bool(equal == (op == CompareOp::Equal));
}

Result<int64_t> hash_complex(Value self) {
  const Number number = parts_of(self);
  const auto hash_part = [self](double part) {
    return static_cast<uint64_t>(std::isnan(part) ? hash_identity(self) : hash_double(part));
  };
  const auto hash = static_cast<int64_t>(hash_part(number.real) + 1000003 * hash_part(number.imaginary));
  return hash == -1 ? -2 : hash;
}

// A float, or a bare sign or nothing for 1, and then `j`.
std::optional<double> read_imaginary(std::string_view text) {
  if (!text.ends_with('j') && !text.ends_with('J')) return std::nullopt;
  text.remove_suffix(1);
  if (text.empty() || text == "+" || text == "-") return text == "-" ? -1 : 1;
  const std::optional<double> number = take_float(text);
  return text.empty() ? number : std::nullopt;
}

Result<Number> parse_complex(Value source) {
  std::string storage;
  std::string_view text = numeric_text(source, storage);
  if (!remove_underscores(text, storage)) {
    return raise(value_error, {"could not convert string to complex: ", EML_TRY(repr_of(source)).as<Str>()});
  }
  if (text.starts_with('(') && text.ends_with(')')) {
    const std::string_view spaces = " \t\n\v\f\r";
    text.remove_prefix(text.find_first_not_of(spaces, 1));
    text.remove_suffix(1);
    text = text.substr(0, text.find_last_not_of(spaces) + 1);
  }
  if (const auto imaginary = read_imaginary(text)) return Number{0, *imaginary};
  if (const auto real = take_float(text)) {
    if (text.empty()) return Number{*real, 0};
    if (const auto imaginary = read_imaginary(text); imaginary && (text[0] == '+' || text[0] == '-')) {
      return Number{*real, *imaginary};
    }
  }
  return raise(value_error, {"complex() arg is a malformed string"});
}

bool has_real_conversion(Value value) {
  return has_index(value) || find_in_type(type_of(value), EML_NAME("__float__")) != nullptr;
}

bool has_complex_conversion(Value value) { return find_in_type(type_of(value), EML_NAME("__complex__")) != nullptr; }

Result<Number> to_number(Value value) {
  if (value.is_exactly<Complex>()) return parts_of(value);
  if (!value.is_object() || !has_complex_conversion(value)) return Number{EML_TRY(to_double(value)), 0, true};
  const Ref result = EML_TRY(call(EML_TRY(find_special(value, EML_NAME("__complex__"))), {}));
  EML_TRY(check_conversion({"__complex__"}, result, complex_type));
  return parts_of(result);
}

Status warn_of_complex_part(std::string_view name, Value given) {
  return warn("DeprecationWarning",
              {"complex() argument '", name, "' must be a real number, not ", qualified_type_name(given)});
}

Result<Number> read_complex_arguments(const Args& arguments) {
  if (arguments.count == 1 && keyword_count(arguments) == 0) {
    const Value value = arguments[0];
    if (value.is<Str>()) return parse_complex(value);
    if (is_operand(value) || has_real_conversion(value) || has_complex_conversion(value)) return to_number(value);
    return raise(type_error, {"complex() argument must be a string or a number, not ", qualified_type_name(value)});
  }
  const auto [real, imaginary] = EML_TRY(parse_arguments(arguments, {"complex"}, {"real", "imag"}));
  if (!real.is_absent() && !is_operand(real) && !has_real_conversion(real) && !has_complex_conversion(real)) {
    return raise(type_error, {"complex() argument 'real' must be a real number, not ", qualified_type_name(real)});
  }
  if (!imaginary.is_absent() && !is_operand(imaginary) && !has_real_conversion(imaginary)) {
    return raise(type_error, {"complex() argument 'imag' must be a real number, not ", qualified_type_name(imaginary)});
  }
  const Number a = real.is_absent() ? Number{0, 0, true} : EML_TRY(to_number(real));
  if (!a.is_real && !has_real_conversion(real)) EML_TRY(warn_of_complex_part("real", real));
  if (imaginary.is_absent()) return a;
  if (imaginary.is<Complex>()) EML_TRY(warn_of_complex_part("imag", imaginary));
  const Number b = imaginary.is<Complex>() ? parts_of(imaginary) : Number{EML_TRY(to_double(imaginary)), 0, true};
  return Number{b.is_real ? a.real : a.real - b.imaginary, a.is_real ? b.real : b.real + a.imaginary};
}

Ref construct_complex(Type* type, const Args& arguments) {
  if (type == &complex_type && arguments.count == 1 && arguments.names == nullptr &&
      arguments[0].is_exactly<Complex>()) {
    return arguments[0];
  }
  Ref result = make_number(EML_TRY(read_complex_arguments(arguments)));
  become_subclass(result->object(), type);
  return result;
}

Ref from_number(const Args& arguments) {
  const auto [real, imaginary] = EML_TRY(to_complex(arguments[1]));
  Ref result = arguments[1].is_exactly<Complex>() ? Ref(arguments[1]) : make_complex(real, imaginary);
  return arguments[0] == Value(&complex_type) ? result : call(arguments[0], {result});
}

Ref real_part(Value self) { return make_float(parts_of(self).real); }
Ref imaginary_part(Value self) { return make_float(parts_of(self).imaginary); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"conjugate", [](const Args& a) { return make_complex(parts_of(a[0]).real, -parts_of(a[0]).imaginary); }, kNone},
    {"from_number", from_number, Convention::OneArgument, 0, 0, Binding::Class},
    {"__complex__", [](const Args& a) { return a[0].is_exactly<Complex>() ? Ref(a[0]) : make_number(parts_of(a[0])); },
     kNone},
    {"__getnewargs__", [](const Args& a) { return make_tuple({real_part(a[0]), imaginary_part(a[0])}); }, kNone},
};

constexpr PropertyDef kProperties[] = {{"real", real_part, refuse_readonly}, {"imag", imaginary_part, refuse_readonly}};

}  // namespace

Ref make_complex(double real, double imaginary) {
  auto* number = allocate<Complex>(complex_type);
  number->real = real;
  number->imaginary = imaginary;
  return Ref::adopt(number);
}

Result<std::pair<double, double>> to_complex(Value value) {
  const Number number = value.is<Complex>() ? parts_of(value) : EML_TRY(to_number(value));
  return std::pair(number.real, number.imaginary);
}

Ref complex_power_of_reals(double base, double exponent) { return power({base, 0}, {exponent, 0}); }

constinit Type complex_type{{
    .name = "complex",
    .kind = Kind::Complex,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .construct = construct_complex,
    .repr = complex_repr,
    .format = format_complex,
    .hash = hash_complex,
    .truth = [](Value self) -> Result<bool> { return !parts_of(self).is_zero(); },
    .compare = compare_complex,
    .binary = binary_complex,
    .unary = unary_complex,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::TrueDivide, BinaryOp::Power),
    .unary_ops = op_mask(UnaryOp::Negative, UnaryOp::Positive, UnaryOp::Absolute),
}};

}  // namespace eml::rt
