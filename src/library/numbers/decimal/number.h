#pragma once

#include <optional>

#include "library/numbers/decimal/whole.h"

// The General Decimal Arithmetic, apart from Python's objects. An operation never raises: it notes conditions.
namespace eml::rt::decimal {

inline constexpr int64_t kMaxPrecision = 999'999'999'999'999'999;
inline constexpr int64_t kMaxExponent = 999'999'999'999'999'999;
// Beyond every context's range, yet safe to add a length or a context's limit to.
inline constexpr int64_t kFarExponent = 4 * kMaxExponent;

// In the order in which a context's repr lists them.
enum Condition : uint16_t {
  kClamped = 1 << 0,
  kConversionSyntax = 1 << 1,
  kDivisionByZero = 1 << 2,
  kDivisionImpossible = 1 << 3,
  kDivisionUndefined = 1 << 4,
  kInexact = 1 << 5,
  kInvalidContext = 1 << 6,
  kInvalidOperation = 1 << 7,
  kFloatOperation = 1 << 8,
  kOverflow = 1 << 9,
  kRounded = 1 << 10,
  kSubnormal = 1 << 11,
  kUnderflow = 1 << 12,
};
// All that raise the signal InvalidOperation.
inline constexpr unsigned kAnyInvalid =
    kConversionSyntax | kDivisionImpossible | kDivisionUndefined | kInvalidContext | kInvalidOperation;

enum class Rounding : uint8_t { Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, ZeroFiveUp };

// A context's limits, and the conditions that one operation has met. The defaults are the widest limits.
struct Work {
  int64_t precision = kMaxPrecision;
  int64_t max_exponent = kMaxExponent;
  int64_t min_exponent = -kMaxExponent;
  Rounding rounding = Rounding::HalfEven;
  bool clamp = false;
  unsigned conditions = 0;

  int64_t tiny_exponent() const { return min_exponent - precision + 1; }
  int64_t top_exponent() const { return max_exponent - precision + 1; }
};

// In the order of compare_total.
enum class Form : uint8_t { Finite, Infinite, SignalingNan, QuietNan };

struct Number {
  Number() = default;
  Number(bool negative, Whole magnitude, int64_t exponent, Form form = Form::Finite)
      : coefficient(std::move(magnitude)),
        exponent(exponent),
        digits(count_digits(coefficient)),
        negative(negative),
        form(form) {}

  Whole coefficient;  // not negative; a NaN's payload
  int64_t exponent = 0;
  int64_t digits = 1;  // always count_digits(coefficient)
  bool negative = false;
  Form form = Form::Finite;

  bool is_finite() const { return form == Form::Finite; }
  bool is_infinite() const { return form == Form::Infinite; }
  bool is_nan() const { return form >= Form::SignalingNan; }
  bool is_signaling() const { return form == Form::SignalingNan; }
  bool is_zero() const { return is_finite() && coefficient.is_zero(); }
  int64_t adjusted() const { return exponent + digits - 1; }
  Whole signed_coefficient() const { return negative ? -coefficient : coefficient; }
  void set_coefficient(Whole magnitude) {
    coefficient = std::move(magnitude);
    digits = count_digits(coefficient);
  }
};

inline Number infinity(bool negative) { return {negative, 0, 0, Form::Infinite}; }
inline Number with_sign(Number number, bool negative) {
  number.negative = negative;
  return number;
}
inline Number from_whole(const Whole& whole) { return {whole < 0, whole < 0 ? -whole : whole, 0}; }
inline Number invalid(Work& work, Condition condition = kInvalidOperation) {
  work.conditions |= condition;
  return {false, 0, 0, Form::QuietNan};
}

// rounding.cpp

// Gives a finite number this exponent. True if that lost something. `has_more` stands for further digits, not all zero.
bool rescale(Number& number, int64_t exponent, Rounding rounding, bool has_more = false);
void fit_unusual(Number& number, Work& work, bool has_more);
// Rounds a result to the precision, and brings its exponent into range. With `has_more`, it has digits to spare.
[[gnu::always_inline]] inline Number fitted(Number number, Work& work, bool has_more = false) {
  if (!number.is_finite() || number.digits > work.precision || number.exponent < work.min_exponent ||
      number.exponent > work.top_exponent()) {
    fit_unusual(number, work, has_more);
  }
  return number;
}
Number largest_finite(bool negative, const Work& work);
// The result of an operation of which at least one operand is a NaN.
Number propagate_nan(const Number& a, const Number& b, Work& work);
Number quantize(const Number& a, const Number& b, Work& work);
Number to_integral_value(const Number& a, Work& work);
Number to_integral_exact(const Number& a, Work& work);
Number normalize(const Number& a, Work& work);
bool is_integer(const Number& a);
Whole to_whole(Number finite, Rounding rounding);

// arithmetic.cpp

Number plus(const Number& a, Work& work);
Number minus(const Number& a, Work& work);
Number absolute(const Number& a, Work& work);
Number add(const Number& a, const Number& b, Work& work);
Number subtract(const Number& a, const Number& b, Work& work);
Number multiply(const Number& a, const Number& b, Work& work);
Number fused_multiply_add(const Number& a, const Number& b, const Number& c, Work& work);
Number divide(const Number& a, const Number& b, Work& work);
Number divide_integer(const Number& a, const Number& b, Work& work);
Number remainder(const Number& a, const Number& b, Work& work);
Number remainder_near(const Number& a, const Number& b, Work& work);
std::pair<Number, Number> divide_with_remainder(const Number& a, const Number& b, Work& work);

// ordering.cpp

// Negative, zero or positive. The first two take no NaN.
int order_magnitudes(const Number& a, const Number& b);
int order(const Number& a, const Number& b);
Number compare(const Number& a, const Number& b, Work& work);
Number compare_signal(const Number& a, const Number& b, Work& work);
Number compare_total(const Number& a, const Number& b, Work& work);
Number compare_total_magnitude(const Number& a, const Number& b, Work& work);
Number maximum(const Number& a, const Number& b, Work& work);
Number minimum(const Number& a, const Number& b, Work& work);
Number maximum_magnitude(const Number& a, const Number& b, Work& work);
Number minimum_magnitude(const Number& a, const Number& b, Work& work);
Number next_plus(const Number& a, Work& work);
Number next_minus(const Number& a, Work& work);
Number next_toward(const Number& a, const Number& b, Work& work);
inline bool is_subnormal(const Number& a, const Work& work) {
  return a.is_finite() && !a.is_zero() && a.adjusted() < work.min_exponent;
}
inline bool is_normal(const Number& a, const Work& work) {
  return a.is_finite() && !a.is_zero() && a.adjusted() >= work.min_exponent;
}

// digit_operations.cpp

Number logical_and(const Number& a, const Number& b, Work& work);
Number logical_or(const Number& a, const Number& b, Work& work);
Number logical_xor(const Number& a, const Number& b, Work& work);
Number logical_invert(const Number& a, Work& work);
Number rotate(const Number& a, const Number& b, Work& work);
Number shift(const Number& a, const Number& b, Work& work);
Number scaleb(const Number& a, const Number& b, Work& work);
Number logb(const Number& a, Work& work);

// transcendental.cpp

Number square_root(const Number& a, Work& work);
Number exponential(const Number& a, Work& work);
Number natural_logarithm(const Number& a, Work& work);
Number common_logarithm(const Number& a, Work& work);

// power.cpp

Number power(const Number& base, const Number& exponent, Work& work);
Number power_modulo(const Number& base, const Number& exponent, const Number& modulus, Work& work);

// conversion.cpp

// The exact value, whose exponent may be out of range; nothing if the text is no number.
std::optional<Number> parse_number(std::string_view text);
enum class Notation : uint8_t { Scientific, Engineering };
std::string number_text(const Number& number, bool capitals, Notation notation = Notation::Scientific);
// The parts of that text. `point` counts the digits before the point, and may be beyond either end.
void append_with_point(std::string& out, const Number& finite, int64_t point);
void append_exponent(std::string& out, char letter, int64_t exponent);
Number from_double(double value);
double nearest_double(const Number& number);
int64_t hash_finite(const Number& number);

}  // namespace eml::rt::decimal
