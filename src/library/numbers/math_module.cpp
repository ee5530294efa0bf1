#include <algorithm>
#include <cmath>
#include <numbers>

#include "library/library.h"
#include "library/numbers/math_parts.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"

namespace eml::rt {
namespace {

// What each function says of an argument outside its domain.
constexpr char kAnything[] = "";
constexpr char kFinite[] = "a finite input";
constexpr char kNonNegative[] = "a nonnegative input";
constexpr char kPositive[] = "a positive input";
constexpr char kUnitRange[] = "a number in range from -1 up to 1";
constexpr char kInsideUnitRange[] = "a number between -1 and 1";
constexpr char kAtLeastOne[] = "argument value not less than 1";
constexpr char kAboveMinusOne[] = "argument value > -1";
constexpr char kNoPole[] = "a noninteger or positive integer";

[[gnu::always_inline]] inline Result<double> real_argument(Value value) {
  return value.is_immediate_float() ? value.as_immediate_float() : to_double(value);
}

[[gnu::cold]] Failure raise_outside_domain(std::string_view expected, double given) {
  DigitBuffer buffer;
  return raise(value_error, {"expected ", expected, ", got ", float_repr(buffer, given)});
}
Failure raise_domain_error() { return raise(value_error, {"math domain error"}); }
Failure raise_range_error() { return raise(overflow_error, {"math range error"}); }

using RealFunction = double (*)(double);

// An infinite result for a finite argument is an overflow or, where the function cannot overflow, a pole.
template <RealFunction Function, const char* Expected, bool CanOverflow = false>
Ref checked(const Args& arguments) {
  const double x = EML_TRY(real_argument(arguments[0]));
  const double result = Function(x);
  if (std::isfinite(result) || (std::isnan(result) ? std::isnan(x) : !std::isfinite(x))) return make_float(result);
  return CanOverflow && std::isinf(result) ? raise_range_error() : raise_outside_domain(Expected, x);
}

template <double (*Function)(double, double)>
Ref checked_pair(const Args& arguments) {
  const double x = EML_TRY(real_argument(arguments[0]));
  const double y = EML_TRY(real_argument(arguments[1]));
  const double result = Function(x, y);
  if (std::isnan(result) && !std::isnan(x) && !std::isnan(y)) return raise_domain_error();
  if (std::isinf(result) && std::isfinite(x) && std::isfinite(y)) {
    return x == 0 ? raise_domain_error() : raise_range_error();
  }
  return make_float(result);
}

// An int may be too large for a float and still have a logarithm.
Result<double> logarithm(Value value, RealFunction function) {
  if (!is_int(value)) {
    const double x = EML_TRY(real_argument(value));
    if (x <= 0) return raise_outside_domain(kPositive, x);
    return function(x);
  }
  if (compare_ints(value, Value::small(0)) <= 0) return raise(value_error, {"expected ", kPositive});
  if (value.is_small()) return function(static_cast<double>(value.as_small()));
  int64_t exponent = 0;
  const double fraction = split_int(value, exponent);
  if (exponent <= 1024) return function(std::ldexp(fraction, static_cast<int>(exponent)));
  return function(fraction) + function(2) * static_cast<double>(exponent);
}

template <RealFunction Function>
Ref fixed_base_log(const Args& arguments) {
  return make_float(EML_TRY(logarithm(arguments[0], Function)));
}

Ref log_in_base(const Args& arguments) {
  const double natural = EML_TRY(logarithm(arguments[0], ::log));
  if (arguments.count == 1) return make_float(natural);
  return float_binary(BinaryOp::TrueDivide, natural, EML_TRY(logarithm(arguments[1], ::log)));
}

Ref round_toward(Value value, Str* method_name, RealFunction function) {
  if (value.is_small()) return value;
  if (!is_exact_float(value)) {
    const Ref method = EML_TRY(find_special(value, method_name));
    if (!method->is_exhausted()) return call(method, {});
    if (method_name == EML_NAME("__trunc__")) {
      return raise(type_error, {"type ", type_name(value), " doesn't define __trunc__ method"});
    }
  }
  return int_from_double(function(EML_TRY(real_argument(value))));
}

Ref split_exponent(const Args& arguments) {
  int exponent = 0;
  const double fraction = std::frexp(EML_TRY(real_argument(arguments[0])), &exponent);
  return make_tuple({make_float(fraction), Value::small(exponent)});
}

Ref split_fraction(const Args& arguments) {
  double whole = 0;
  const double fraction = std::modf(EML_TRY(real_argument(arguments[0])), &whole);
  return make_tuple({make_float(fraction), make_float(whole)});
}

Ref scale_by_exponent(const Args& arguments) {
  const double x = EML_TRY(real_argument(arguments[0]));
  if (!is_int(arguments[1])) return raise(type_error, {"Expected an int as second argument to ldexp."});
  const int64_t exponent = std::clamp<int64_t>(EML_TRY(to_offset(arguments[1], nullptr)), INT32_MIN, INT32_MAX);
  const double result = std::ldexp(x, static_cast<int>(exponent));
  return std::isinf(result) && std::isfinite(x) ? raise_range_error() : make_float(result);
}

Ref fused_multiply_add(const Args& arguments) {
  double x[3];
  for (size_t i = 0; i < 3; ++i) x[i] = EML_TRY(real_argument(arguments[i]));
  const double result = std::fma(x[0], x[1], x[2]);
  if (std::isnan(result) && std::none_of(x, x + 3, [](double part) { return std::isnan(part); })) {
    return raise(value_error, {"invalid operation in fma"});
  }
  if (std::isinf(result) && std::all_of(x, x + 3, [](double part) { return std::isfinite(part); })) {
    return raise(overflow_error, {"overflow in fma"});
  }
  return make_float(result);
}

Ref is_close(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"isclose", 2, 2}, {"a", "b", "rel_tol", "abs_tol"}));
  double numbers[] = {0, 0, 1e-9, 0};
  for (size_t i = 0; i < given.size(); ++i) {
    if (!given[i].is_absent()) numbers[i] = EML_TRY(real_argument(given[i]));
  }
  const auto [a, b, relative, absolute] = numbers;
  if (relative < 0 || absolute < 0) return raise(value_error, {"tolerances must be non-negative"});
  if (a == b || std::isinf(a) || std::isinf(b)) return make_bool(a == b);
  const double distance = std::fabs(a - b);
  return make_bool(distance <= std::fabs(relative * a) || distance <= std::fabs(relative * b) || distance <= absolute);
}

Ref next_after(const Args& arguments) {
  const auto [from, toward, steps_argument] =
      EML_TRY(parse_arguments(arguments, {"nextafter", 2, 2}, {"", "", "steps"}));
  const double x = EML_TRY(real_argument(from));
  const double y = EML_TRY(real_argument(toward));
  if (is_absent_or_none(steps_argument)) return make_float(std::nextafter(x, y));
  const Ref count = EML_TRY(to_index(steps_argument));
  const IntView view(count);
  if (view.negative()) return raise(value_error, {"steps must be a non-negative integer"});
  if (view.is_zero() || std::isnan(x)) return make_float(x);
  // Doubles in order are consecutive integers, once the sign is applied to their other bits.
  const auto rank = [](double number) -> __int128 {
    const auto magnitude = std::bit_cast<int64_t>(std::fabs(number));
    return number < 0 ? -magnitude : magnitude;
  };
  const __int128 steps = view.size() > 1 ? UINT64_MAX : view.limb(0);
  if (std::isnan(y) || steps >= (x < y ? rank(y) - rank(x) : rank(x) - rank(y))) return make_float(y);
  const auto reached = static_cast<int64_t>(x < y ? rank(x) + steps : rank(x) - steps);
  return make_float(
      std::copysign(std::bit_cast<double>(std::abs(reached)), reached == 0 ? x : static_cast<double>(reached)));
}

double unit_in_last_place(double x) {
  const double size = std::fabs(x);
  if (!std::isfinite(size)) return size;
  const double above = std::nextafter(size, HUGE_VAL);
  return std::isinf(above) ? size - std::nextafter(size, 0) : above - size;
}

double square_root(double x) { return std::sqrt(x); }
double to_degrees(double x) { return x * (180 / std::numbers::pi); }
double to_radians(double x) { return x * (std::numbers::pi / 180); }

template <RealFunction Function>
Ref unchecked(const Args& arguments) {
  return make_float(Function(EML_TRY(real_argument(arguments[0]))));
}

constexpr MethodDef kFunctions[] = {
    of_one("acos", checked<::acos, kUnitRange>),
    of_one("acosh", checked<::acosh, kAtLeastOne>),
    of_one("asin", checked<::asin, kUnitRange>),
    of_one("asinh", unchecked<::asinh>),
    of_one("atan", unchecked<::atan>),
    of_two("atan2", checked_pair<::atan2>),
    of_one("atanh", checked<::atanh, kInsideUnitRange>),
    of_one("cbrt", unchecked<::cbrt>),
    of_one("ceil", [](const Args& a) { return round_toward(a[0], EML_NAME("__ceil__"), ::ceil); }),
    of_two("comb", math::comb),
    of_two("copysign", checked_pair<::copysign>),
    of_one("cos", checked<::cos, kFinite>),
    of_one("cosh", checked<::cosh, kAnything, true>),
    of_one("degrees", unchecked<to_degrees>),
    of_two("dist", math::dist),
    of_one("erf", unchecked<::erf>),
    of_one("erfc", unchecked<::erfc>),
    of_one("exp", checked<::exp, kAnything, true>),
    of_one("exp2", checked<::exp2, kAnything, true>),
    of_one("expm1", checked<::expm1, kAnything, true>),
    of_one("fabs", unchecked<::fabs>),
    of_one("factorial", math::factorial),
    of_one("floor", [](const Args& a) { return round_toward(a[0], EML_NAME("__floor__"), ::floor); }),
    {"fma", fused_multiply_add, Convention::Positional, 3, 3},
    of_two("fmod", checked_pair<::fmod>),
    of_one("frexp", split_exponent),
    of_one("fsum", math::fsum),
    of_one("gamma", checked<math::gamma, kNoPole, true>),
    {"gcd", math::gcd},
    {"hypot", math::hypot},
    {"isclose", is_close},
    of_one("isfinite", [](const Args& a) -> Ref { return make_bool(std::isfinite(EML_TRY(real_argument(a[0])))); }),
    of_one("isinf", [](const Args& a) -> Ref { return make_bool(std::isinf(EML_TRY(real_argument(a[0])))); }),
    of_one("isnan", [](const Args& a) -> Ref { return make_bool(std::isnan(EML_TRY(real_argument(a[0])))); }),
    of_one("isqrt", math::isqrt),
    {"lcm", math::lcm},
    of_two("ldexp", scale_by_exponent),
    of_one("lgamma", checked<math::log_gamma, kNoPole, true>),
    {"log", log_in_base, Convention::Positional, 1, 2},
    of_one("log10", fixed_base_log<::log10>),
    of_one("log1p", checked<::log1p, kAboveMinusOne>),
    of_one("log2", fixed_base_log<::log2>),
    of_one("modf", split_fraction),
    {"nextafter", next_after},
    {"perm", math::perm, Convention::Positional, 1, 2},
    of_two("pow", checked_pair<::pow>),
    {"prod", math::prod},
    of_one("radians", unchecked<to_radians>),
    of_two("remainder", checked_pair<::remainder>),
    of_one("sin", checked<::sin, kFinite>),
    of_one("sinh", checked<::sinh, kAnything, true>),
    of_one("sqrt", checked<square_root, kNonNegative>),
    of_two("sumprod", math::sumprod),
    of_one("tan", checked<::tan, kFinite>),
    of_one("tanh", unchecked<::tanh>),
    of_one("trunc", [](const Args& a) { return round_toward(a[0], EML_NAME("__trunc__"), ::trunc); }),
    of_one("ulp", unchecked<unit_in_last_place>),
};

Status populate(Module* module) {
  math::add_constants(module);
  return Ok{};
}

}  // namespace

void math::add_constants(Module* module) {
  add_to_module(module, "pi", make_float(std::numbers::pi));
  add_to_module(module, "tau", make_float(2 * std::numbers::pi));
  add_to_module(module, "e", make_float(std::numbers::e));
  add_to_module(module, "inf", make_float(HUGE_VAL));
  add_to_module(module, "nan", make_float(fresh_nan()));
}

extern constinit const ModuleDef math_module{"math", kFunctions, populate};

}  // namespace eml::rt
