// Powers. They are worked out at the same extra precision as in CPython, so that the last digit and the flags agree.
#include <algorithm>

#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

bool is_odd_integer(const Number& a) {
  return a.exponent <= 0 && is_integer(a) && to_whole(a, Rounding::Down).is_odd();
}

Number one_with_zeros(bool negative, int64_t zeros) { return {negative, power_of_ten(zeros), -zeros}; }

Number inexact_one(Work& work) {
  work.conditions |= kInexact | kRounded;
  return one_with_zeros(false, work.precision - 1);
}

Number out_of_range(bool negative, bool is_large, Work& work) {
  return fitted({negative, 1, is_large ? kFarExponent : -kFarExponent}, work);
}

// A whole power of 1.00 or -1.00 keeps as many of its zeros as fit.
Number whole_power_of_one(const Number& base, const Number& exponent, bool negative, Work& work) {
  if (exponent.negative || base.exponent == 0) return {negative, 1, 0};
  if (exponent.adjusted() <= kWordDigits) {
    const Whole zeros = to_whole(exponent, Rounding::Down) * -base.exponent;
    if (zeros < work.precision) return one_with_zeros(negative, zeros.small());
  }
  work.conditions |= kRounded;
  return one_with_zeros(negative, work.precision - 1);
}

// Whether the size of exponent * log10(base) is surely beyond `limit`.
bool is_beyond(const Number& base, const Number& exponent, int64_t limit) {
  int64_t magnitude = 0;  // |log10(base)| is at least a tenth of ten to this
  if (base.adjusted() == 0 || base.adjusted() == -1) {
    Work exact;
    magnitude = subtract(with_sign(base, false), from_whole(1), exact).adjusted() - (base.adjusted() == 0 ? 2 : 0);
  } else {
    magnitude = count_digits(base.adjusted() > 0 ? base.adjusted() : -base.adjusted() - 1) - 1;
  }
  return magnitude + exponent.adjusted() > count_digits(limit);
}

Number whole_power(const Number& base, const Number& exponent, bool negative, Work& work) {
  Work wider = work;
  wider.precision += exponent.adjusted() + (exponent.negative ? 4 : 3);
  wider.rounding = Rounding::HalfEven;
  wider.clamp = false;
  const Number factor = exponent.negative ? divide(from_whole(1), base, wider) : base;
  const Whole count = to_whole(exponent, Rounding::Down);
  const IntView bits(count.value());
  Number result = factor;
  for (size_t bit = bits.bit_length() - 1; bit-- > 0 && result.is_finite() && !result.is_zero();) {
    result = multiply(result, result, wider);
    if ((bits.limb(bit / 64) >> bit % 64 & 1) != 0) result = multiply(result, factor, wider);
  }
  work.conditions |= wider.conditions;
  if (result.is_infinite()) return out_of_range(negative, true, work);
  return fitted(with_sign(std::move(result), negative), work);
}

Number fractional_power(const Number& base, const Number& exponent, Work& work) {
  // The logarithm of a result that is in range has up to 19 digits before its point.
  Work wider{.precision = std::max(base.digits, work.precision) + 23};
  const Number result = exponential(multiply(natural_logarithm(base, wider), exponent, wider), wider);
  if (result.is_infinite() || result.is_zero()) return out_of_range(false, result.is_infinite(), work);
  work.conditions |= kInexact | kRounded;
  return fitted(order(result, from_whole(1)) == 0 ? inexact_one(work) : result, work);
}

}  // namespace

Number power(const Number& base, const Number& exponent, Work& work) {
  if (base.is_nan() || exponent.is_nan()) return propagate_nan(base, exponent, work);
  const bool is_whole = is_integer(exponent);
  const bool negative = base.negative && is_odd_integer(exponent);
  if (base.is_zero() ? exponent.is_zero() : base.negative && !is_whole) return invalid(work);
  if (exponent.is_zero()) return from_whole(1);
  const int against_one = order_magnitudes(base, from_whole(1));
  if (against_one == 0) return is_whole ? whole_power_of_one(base, exponent, negative, work) : inexact_one(work);
  const bool is_large = (against_one > 0) != exponent.negative;
  if (base.is_zero() || base.is_infinite() || exponent.is_infinite()) {
    return is_large ? infinity(negative) : Number(negative, 0, 0);
  }
  if (is_beyond(base, exponent, is_large ? work.max_exponent : -work.tiny_exponent())) {
    return out_of_range(negative, is_large, work);
  }
  return is_whole ? whole_power(base, exponent, negative, work) : fractional_power(base, exponent, work);
}

Number power_modulo(const Number& base, const Number& exponent, const Number& modulus, Work& work) {
  if (base.is_nan() || exponent.is_nan() || modulus.is_nan()) {
    const bool base_decides = base.is_signaling() || (base.is_nan() && !exponent.is_signaling());
    return propagate_nan(base_decides ? base : exponent, modulus, work);
  }
  if (!is_integer(base) || !is_integer(exponent) || !is_integer(modulus) || modulus.is_zero() ||
      modulus.adjusted() >= work.precision || (exponent.is_zero() ? base.is_zero() : exponent.negative)) {
    return invalid(work);
  }
  const Whole divisor = to_whole(with_sign(modulus, false), Rounding::Down);
  const auto raised = [&](const Whole& number, const Whole& count) {
    return Whole(int_power_modulo(number.value(), count.value(), divisor.value()));
  };
  const Whole factor = base.exponent > 0 ? base.coefficient * raised(10, base.exponent)
                                         : to_whole(with_sign(base, false), Rounding::Down);
  return {base.negative && is_odd_integer(exponent), raised(factor, to_whole(exponent, Rounding::Down)), 0};
}

}  // namespace eml::rt::decimal
