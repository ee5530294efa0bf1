// Finite arguments go through Kahan's formulas, in the order of operations that gives CPython's bits. The others have
// the values of Annex G of the C standard, which the C library knows.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "library/library.h"
#include "library/numbers/math_parts.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"

namespace eml::rt {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

struct Point {
  double x;
  double y;

  bool is_finite() const { return std::isfinite(x) && std::isfinite(y); }
  bool is_infinite() const { return std::isinf(x) || std::isinf(y); }
  bool has_nan() const { return std::isnan(x) || std::isnan(y); }
  bool exceeds(double limit) const { return std::fabs(x) > limit || std::fabs(y) > limit; }
  double size() const { return std::hypot(x, y); }
};

constexpr double kLarge = DBL_MAX / 4;
constexpr int kMantissaBits = DBL_MANT_DIG;

double log_of_half_size(const Point& z) { return std::log(std::hypot(z.x / 2, z.y / 2)); }
bool is_tiny(const Point& z) { return std::fabs(z.x) < DBL_MIN && std::fabs(z.y) < DBL_MIN; }
Point scaled_up(const Point& z) { return {std::ldexp(z.x, kMantissaBits), std::ldexp(z.y, kMantissaBits)}; }

Point square_root(const Point& z) {
  if (z.x == 0 && z.y == 0) return {0, z.y};
  const Point part = is_tiny(z) ? scaled_up(z) : Point{z.x / 8, z.y / 8};
  const double larger =
      std::ldexp(std::sqrt(std::fabs(part.x) + part.size()), is_tiny(z) ? -(kMantissaBits + 1) / 2 : 1);
  const double smaller = std::fabs(z.y) / (2 * larger);
  return z.x >= 0 ? Point{larger, std::copysign(smaller, z.y)} : Point{smaller, std::copysign(larger, z.y)};
}

Point arc_cosine(const Point& z) {
  if (z.exceeds(kLarge)) return {std::atan2(std::fabs(z.y), z.x), std::copysign(log_of_half_size(z) + 2 * ln2, -z.y)};
  const Point a = square_root({1 - z.x, -z.y});
  const Point b = square_root({1 + z.x, z.y});
  return {2 * std::atan2(a.x, b.x), std::asinh(b.x * a.y - b.y * a.x)};
}

Point area_cosine(const Point& z) {
  if (z.exceeds(kLarge)) return {log_of_half_size(z) + 2 * ln2, std::atan2(z.y, z.x)};
  const Point a = square_root({z.x - 1, z.y});
  const Point b = square_root({z.x + 1, z.y});
  return {std::asinh(a.x * b.x + a.y * b.y), 2 * std::atan2(a.y, b.x)};
}

Point area_sine(const Point& z) {
  if (z.exceeds(kLarge)) return {std::copysign(log_of_half_size(z) + 2 * ln2, z.x), std::atan2(z.y, std::fabs(z.x))};
  const Point a = square_root({1 + z.y, -z.x});
  const Point b = square_root({1 - z.y, z.x});
  return {std::asinh(a.x * b.y - b.x * a.y), std::atan2(z.y, a.x * b.x - a.y * b.y)};
}

Point area_tangent(const Point& z) {
  if (z.x < 0) {
    const Point mirrored = area_tangent({-z.x, -z.y});
    return {-mirrored.x, -mirrored.y};
  }
  const double height = std::fabs(z.y);
  if (z.exceeds(std::sqrt(kLarge))) {
    const double half = std::hypot(z.x / 2, z.y / 2);
    return {z.x / 4 / half / half, std::copysign(pi / 2, z.y)};
  }
  if (z.x == 1 && height < std::sqrt(DBL_MIN)) {
    return {-std::log(std::sqrt(height) / std::sqrt(std::hypot(height, 2))),
            std::copysign(std::atan2(2, -height) / 2, z.y)};
  }
  return {std::log1p(4 * z.x / ((1 - z.x) * (1 - z.x) + height * height)) / 4,
          -std::atan2(-2 * z.y, (1 - z.x) * (1 + z.x) - height * height) / 2};
}

// real(x) cos y + i imaginary(x) sin y. A factor of e is held back where it would overflow too soon.
Point turned(const Point& z, double (*real)(double), double (*imaginary)(double), bool is_large) {
  const double x = is_large ? z.x - std::copysign(1, z.x) : z.x;
  const double factor = is_large ? std::numbers::e : 1;
  return {std::cos(z.y) * real(x) * factor, std::sin(z.y) * imaginary(x) * factor};
}

bool is_far(double x) { return x > std::log(kLarge); }
Point exponential(const Point& z) { return turned(z, ::exp, ::exp, is_far(z.x)); }
Point hyperbolic_cosine(const Point& z) { return turned(z, ::cosh, ::sinh, is_far(std::fabs(z.x))); }
Point hyperbolic_sine(const Point& z) { return turned(z, ::sinh, ::cosh, is_far(std::fabs(z.x))); }

Point hyperbolic_tangent(const Point& z) {
  if (is_far(std::fabs(z.x))) {
    return {std::copysign(1, z.x), 4 * std::sin(z.y) * std::cos(z.y) * std::exp(-2 * std::fabs(z.x))};
  }
  const double across = std::tanh(z.x);
  const double up = std::tan(z.y);
  const double secant = 1 / std::cosh(z.x);
  const double scale = 1 + (across * up) * (across * up);
  return {across * (1 + up * up) / scale, up / scale * secant * secant};
}

Point logarithm(const Point& z) {
  const double angle = std::atan2(z.y, z.x);
  if (z.exceeds(kLarge)) return {log_of_half_size(z) + ln2, angle};
  if (is_tiny(z)) return {std::log(scaled_up(z).size()) - kMantissaBits * ln2, angle};
  const double size = z.size();
  if (size < 0.71 || size > 1.73) return {std::log(size), angle};
  const double larger = std::fmax(std::fabs(z.x), std::fabs(z.y));
  const double smaller = std::fmin(std::fabs(z.x), std::fabs(z.y));
  return {std::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2, angle};
}

Failure raise_domain_error() { return raise(value_error, {"math domain error"}); }
Failure raise_range_error() { return raise(overflow_error, {"math range error"}); }

using Native = __complex__ double;

struct Function {
  Point (*finite)(const Point& z);
  Native (*special)(Native z);
  bool has_poles = false;  // an infinite result is then no overflow
};

constexpr Function kSquareRoot{square_root, [](Native z) { return __builtin_csqrt(z); }};
constexpr Function kArcCosine{arc_cosine, [](Native z) { return __builtin_cacos(z); }};
constexpr Function kAreaCosine{area_cosine, [](Native z) { return __builtin_cacosh(z); }};
constexpr Function kAreaSine{area_sine, [](Native z) { return __builtin_casinh(z); }};
constexpr Function kAreaTangent{area_tangent, [](Native z) { return __builtin_catanh(z); }, true};
constexpr Function kExponential{exponential, [](Native z) { return __builtin_cexp(z); }};
constexpr Function kCosine{hyperbolic_cosine, [](Native z) { return __builtin_ccosh(z); }};
constexpr Function kSine{hyperbolic_sine, [](Native z) { return __builtin_csinh(z); }};
constexpr Function kTangent{hyperbolic_tangent, [](Native z) { return __builtin_ctanh(z); }};
constexpr Function kLogarithm{logarithm, [](Native z) { return __builtin_clog(z); }, true};

// Where Annex G leaves a sign open, Python's is positive.
Point special_value(const Function& function, Point z) {
  if (std::isnan(z.x)) z.x = std::fabs(z.x);
  if (std::isnan(z.y)) z.y = std::fabs(z.y);
  const bool is_periodic =
      &function == &kExponential || &function == &kCosine || &function == &kSine || &function == &kTangent;
  Point result = std::bit_cast<Point>(function.special(std::bit_cast<Native>(z)));
  if (std::isnan(result.x)) result.x = fresh_nan();
  if (std::isnan(result.y)) result.y = fresh_nan();
  if (is_periodic && !std::isfinite(z.y)) {
    if (&function != &kTangent) result.x = std::fabs(result.x);
    result.y = std::fabs(result.y);
  }
  if ((&function == &kCosine && std::isnan(z.x)) || (&function == &kArcCosine && std::isnan(z.y)))
    result.y = std::fabs(result.y);
  return result;
}

Result<Point> evaluate(const Function& function, const Point& z) {
  const Point result = z.is_finite() ? function.finite(z) : special_value(function, z);
  if (z.is_finite() && result.is_infinite()) return function.has_poles ? raise_domain_error() : raise_range_error();
  if (result.has_nan() && !z.has_nan()) return raise_domain_error();
  return result;
}

Result<Point> to_point(Value value) {
  const auto [real, imaginary] = EML_TRY(to_complex(value));
  return Point{real, imaginary};
}

template <const Function& Which>
Ref plain(const Args& arguments) {
  const Point result = EML_TRY(evaluate(Which, EML_TRY(to_point(arguments[0]))));
  return make_complex(result.x, result.y);
}

// A circular function is its hyperbolic one at iz, divided by i unless it is the cosine.
template <const Function& Which>
Ref circular(const Args& arguments) {
  const Point z = EML_TRY(to_point(arguments[0]));
  const Point result = EML_TRY(evaluate(Which, {-z.y, z.x}));
  return &Which == &kCosine ? make_complex(result.x, result.y) : make_complex(result.y, -result.x);
}

Ref log_in_base(const Args& arguments) {
  if (arguments.count == 1) return plain<kLogarithm>(arguments);
  const Point z = EML_TRY(to_point(arguments[0]));
  const Point base = EML_TRY(evaluate(kLogarithm, EML_TRY(to_point(arguments[1]))));
  if (base.x == 0 && base.y == 0) return raise_domain_error();
  // Here the logarithm of zero is no error.
  const Point natural = z.is_finite() ? logarithm(z) : special_value(kLogarithm, z);
  return binary_op(BinaryOp::TrueDivide, make_complex(natural.x, natural.y), make_complex(base.x, base.y));
}

Ref common_log(const Args& arguments) {
  const Point natural = EML_TRY(evaluate(kLogarithm, EML_TRY(to_point(arguments[0]))));
  return make_complex(natural.x / std::numbers::ln10, natural.y / std::numbers::ln10);
}

Ref phase_of(const Point& z) { return make_float(z.has_nan() ? fresh_nan() : std::atan2(z.y, z.x)); }

Ref polar(const Args& arguments) {
  const Point z = EML_TRY(to_point(arguments[0]));
  if (z.is_finite() && std::isinf(z.size())) return raise_range_error();
  return make_tuple({make_float(z.size()), phase_of(z)});
}

Ref rect(const Args& arguments) {
  const double size = EML_TRY(to_double(arguments[0]));
  const double angle = EML_TRY(to_double(arguments[1]));
  if (std::isinf(angle) && size != 0 && !std::isnan(size)) return raise_domain_error();
  if (!std::isfinite(angle)) {
    return size == 0 ? make_complex(0, 0) : make_complex(std::isinf(size) ? HUGE_VAL : fresh_nan(), fresh_nan());
  }
  if (angle == 0) return make_complex(size, std::isnan(size) ? 0 : angle * std::copysign(1, size));
  return make_complex(size * std::cos(angle), size * std::sin(angle));
}

Ref is_close(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments, {"isclose", 2, 2}, {"a", "b", "rel_tol", "abs_tol"}));
  const Point a = EML_TRY(to_point(given[0]));
  const Point b = EML_TRY(to_point(given[1]));
  const double relative = given[2].is_absent() ? 1e-9 : EML_TRY(to_double(given[2]));
  const double absolute = given[3].is_absent() ? 0 : EML_TRY(to_double(given[3]));
  if (relative < 0 || absolute < 0) return raise(value_error, {"tolerances must be non-negative"});
  const bool are_equal = a.x == b.x && a.y == b.y;
  if (are_equal || a.is_infinite() || b.is_infinite()) return make_bool(are_equal);
  const double distance = std::hypot(a.x - b.x, a.y - b.y);
  return make_bool(distance <= relative * a.size() || distance <= relative * b.size() || distance <= absolute);
}

template <bool (Point::*Test)() const>
Ref test(const Args& arguments) {
  return make_bool((EML_TRY(to_point(arguments[0])).*Test)());
}

constexpr MethodDef kFunctions[] = {
    of_one("acos", plain<kArcCosine>),
    of_one("acosh", plain<kAreaCosine>),
    of_one("asin", circular<kAreaSine>),
    of_one("asinh", plain<kAreaSine>),
    of_one("atan", circular<kAreaTangent>),
    of_one("atanh", plain<kAreaTangent>),
    of_one("cos", circular<kCosine>),
    of_one("cosh", plain<kCosine>),
    of_one("exp", plain<kExponential>),
    {"isclose", is_close},
    of_one("isfinite", test<&Point::is_finite>),
    of_one("isinf", test<&Point::is_infinite>),
    of_one("isnan", test<&Point::has_nan>),
    {"log", log_in_base, Convention::Positional, 1, 2},
    of_one("log10", common_log),
    of_one("phase", [](const Args& a) -> Ref { return phase_of(EML_TRY(to_point(a[0]))); }),
    of_one("polar", polar),
    of_two("rect", rect),
    of_one("sin", circular<kSine>),
    of_one("sinh", plain<kSine>),
    of_one("sqrt", plain<kSquareRoot>),
    of_one("tan", circular<kTangent>),
    of_one("tanh", plain<kTangent>),
};

Status populate(Module* module) {
  math::add_constants(module);
  add_to_module(module, "infj", make_complex(0, HUGE_VAL));
  add_to_module(module, "nanj", make_complex(0, fresh_nan()));
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef cmath_module{"cmath", kFunctions, populate};

}  // namespace eml::rt
