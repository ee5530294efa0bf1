#include <algorithm>

#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

Number with_checked_sign(const Number& a, bool negative, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  return fitted(with_sign(a, negative && (!a.is_zero() || work.rounding == Rounding::Floor)), work);
}

// The coefficients have been brought to one exponent.
Number add_aligned(bool a_negative, const Whole& a, bool b_negative, const Whole& b, int64_t exponent, Work& work) {
  if (a_negative == b_negative) return fitted({a_negative, a + b, exponent}, work);
  const std::strong_ordering ordering = a <=> b;
  if (ordering == 0) return fitted({work.rounding == Rounding::Floor, 0, exponent}, work);
  return fitted(ordering > 0 ? Number(a_negative, a - b, exponent) : Number(b_negative, b - a, exponent), work);
}

Number add_with_signs(const Number& a, bool a_negative, const Number& b, bool b_negative, Work& work) {
  if (!a.is_finite() || !b.is_finite()) [[unlikely]] {
    if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
    if (a.form == b.form && a_negative != b_negative) return invalid(work);
    return infinity(a.is_infinite() ? a_negative : b_negative);
  }
  if (a.exponent < b.exponent) return add_with_signs(b, b_negative, a, a_negative, work);
  // An operand that lies wholly below both the other and the rounding position matters only by not being zero.
  const int64_t negligible = std::min(a.exponent, a.adjusted() - work.precision) - 2;
  if (b.adjusted() < negligible && !a.is_zero()) {
    return add_aligned(a_negative, scaled_up(a.coefficient, a.exponent - negligible), b_negative, b.is_zero() ? 0 : 1,
                       negligible, work);
  }
  return add_aligned(a_negative, scaled_up(a.coefficient, a.exponent - b.exponent), b_negative, b.coefficient,
                     b.exponent, work);
}

Number exact_product(const Number& a, const Number& b, Work& work) {
  const bool negative = a.negative != b.negative;
  if (a.is_finite() && b.is_finite()) [[likely]]
    return {negative, a.coefficient * b.coefficient, a.exponent + b.exponent};
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  return a.is_zero() || b.is_zero() ? invalid(work) : infinity(negative);
}

// The quotient, where an operand is a NaN, the dividend is infinite or the divisor is zero.
std::optional<Number> special_quotient(const Number& a, const Number& b, Work& work) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  if (a.is_infinite()) return b.is_infinite() ? invalid(work) : infinity(a.negative != b.negative);
  if (!b.is_zero()) return std::nullopt;
  if (a.is_zero()) return invalid(work, kDivisionUndefined);
  work.conditions |= kDivisionByZero;
  return infinity(a.negative != b.negative);
}

std::optional<Number> special_remainder(const Number& a, const Number& b, Work& work) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  if (a.is_infinite() || b.is_zero()) return invalid(work, a.is_zero() ? kDivisionUndefined : kInvalidOperation);
  return std::nullopt;
}

// The whole quotient and the exact remainder of a finite number, or nothing if the quotient is too long.
std::optional<std::pair<Number, Number>> divide_wholly(const Number& a, const Number& b, const Work& work) {
  const bool negative = a.negative != b.negative;
  if (b.is_infinite()) return std::pair(Number(negative, 0, 0), a);
  const int64_t exponent = std::min(a.exponent, b.exponent);
  if (!a.is_zero() && a.adjusted() - b.adjusted() > work.precision) return std::nullopt;
  Whole dividend = scaled_up(a.coefficient, a.exponent - exponent);
  Division division = a.is_zero() || a.adjusted() < b.adjusted()
                          ? Division{0, std::move(dividend)}
                          : divide_wholes(dividend, scaled_up(b.coefficient, b.exponent - exponent));
  Number quotient(negative, std::move(division.quotient), 0);
  if (quotient.digits > work.precision) return std::nullopt;
  return std::pair(std::move(quotient), Number(a.negative, std::move(division.remainder), exponent));
}

}  // namespace

Number plus(const Number& a, Work& work) { return with_checked_sign(a, a.negative, work); }
Number minus(const Number& a, Work& work) { return with_checked_sign(a, !a.negative, work); }
Number absolute(const Number& a, Work& work) { return with_checked_sign(a, false, work); }

Number add(const Number& a, const Number& b, Work& work) { return add_with_signs(a, a.negative, b, b.negative, work); }

Number subtract(const Number& a, const Number& b, Work& work) {
  return add_with_signs(a, a.negative, b, !b.negative, work);
}

Number multiply(const Number& a, const Number& b, Work& work) { return fitted(exact_product(a, b, work), work); }

Number fused_multiply_add(const Number& a, const Number& b, const Number& c, Work& work) {
  Number product = exact_product(a, b, work);
  return (work.conditions & kInvalidOperation) != 0 ? product : add(product, c, work);
}

Number divide(const Number& a, const Number& b, Work& work) {
  if (std::optional<Number> special = special_quotient(a, b, work)) return std::move(*special);
  const bool negative = a.negative != b.negative;
  if (b.is_infinite()) {
    work.conditions |= kClamped;
    return {negative, 0, work.tiny_exponent()};
  }
  const int64_t ideal = a.exponent - b.exponent;
  if (a.is_zero()) return fitted({negative, 0, ideal}, work);
  const int64_t full_places = std::max<int64_t>(b.digits - a.digits + work.precision + 1, 0);
  // A quotient that ends at all ends within as many places as the divisor has bits. Trying that first serves exact
  // work at a precision that no memory could fill.
  const int64_t exact_places = b.coefficient.bit_length();
  for (int64_t places = full_places > 8 * exact_places + kPairDigits ? exact_places : full_places;;
       places = full_places) {
    Division division = divide_wholes(scaled_up(a.coefficient, places), b.coefficient);
    const bool is_exact = division.remainder.is_zero();
    if (!is_exact && places != full_places) continue;
    if (is_exact) places -= strip_zeros(division.quotient, places);
    return fitted({negative, std::move(division.quotient), ideal - places}, work, !is_exact);
  }
}

Number divide_integer(const Number& a, const Number& b, Work& work) {
  if (std::optional<Number> special = special_quotient(a, b, work)) return std::move(*special);
  if (b.is_infinite()) return {a.negative != b.negative, 0, 0};
  auto parts = divide_wholly(a, b, work);
  return parts ? fitted(std::move(parts->first), work) : invalid(work, kDivisionImpossible);
}

Number remainder(const Number& a, const Number& b, Work& work) {
  if (std::optional<Number> special = special_remainder(a, b, work)) return std::move(*special);
  auto parts = divide_wholly(a, b, work);
  return parts ? fitted(std::move(parts->second), work) : invalid(work, kDivisionImpossible);
}

Number remainder_near(const Number& a, const Number& b, Work& work) {
  if (std::optional<Number> special = special_remainder(a, b, work)) return std::move(*special);
  auto parts = divide_wholly(a, b, work);
  if (!parts) return invalid(work, kDivisionImpossible);
  auto& [quotient, rest] = *parts;
  const int ordering = order_magnitudes({false, rest.coefficient * 2, rest.exponent}, b);
  if (ordering < 0 || (ordering == 0 && !quotient.coefficient.is_odd())) return fitted(std::move(rest), work);
  if (count_digits(quotient.coefficient + 1) > work.precision) return invalid(work, kDivisionImpossible);
  return fitted({!a.negative, scaled_up(b.coefficient, b.exponent - rest.exponent) - rest.coefficient, rest.exponent},
                work);
}

std::pair<Number, Number> divide_with_remainder(const Number& a, const Number& b, Work& work) {
  if (std::optional<Number> rest = special_remainder(a, b, work)) return {divide_integer(a, b, work), std::move(*rest)};
  auto parts = divide_wholly(a, b, work);
  if (!parts) return {invalid(work, kDivisionImpossible), invalid(work, kDivisionImpossible)};
  return {fitted(std::move(parts->first), work), fitted(std::move(parts->second), work)};
}

}  // namespace eml::rt::decimal
