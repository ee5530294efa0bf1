// Bringing a number to an exponent, and a result within a context's limits.
#include <algorithm>

#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

// What was cut off, as a part of the last place that was kept.
enum class Rest : uint8_t { Nothing, BelowHalf, Half, AboveHalf };

template <class T>
Rest classify(const T& rest, const T& unit, bool has_more) {
  if (rest == 0) return has_more ? Rest::BelowHalf : Rest::Nothing;
  const T other = unit - rest;
  if (rest < other) return Rest::BelowHalf;
  return rest == other && !has_more ? Rest::Half : Rest::AboveHalf;
}

Rest cut_digits(Number& number, int64_t count, bool has_more) {
  Whole& coefficient = number.coefficient;
  if (count > number.digits) return std::exchange(coefficient, 0).is_zero() ? Rest::Nothing : Rest::BelowHalf;
  if (coefficient.is_small() && count <= kWordDigits) {
    const int64_t unit = small_power_of_ten(count);
    const int64_t whole = coefficient.small();
    coefficient = whole / unit;
    return classify(whole % unit, unit, has_more);
  }
  if (number.digits <= kPairDigits) {
    const Uint128 unit = kTenPowers.of[count];
    const Uint128 whole = IntView(coefficient.value()).low_pair();
    const Uint128 kept = whole / unit;
    coefficient = Whole(int_from_pair(kept, false));
    return classify(whole - kept * unit, unit, has_more);
  }
  const Whole unit = power_of_ten(count);
  Division division = divide_wholes(coefficient, unit);
  coefficient = std::move(division.quotient);
  return classify(division.remainder, unit, has_more);
}

bool rounds_away(const Number& kept, Rest rest, Rounding rounding) {
  switch (rounding) {
    case Rounding::Up: return true;
    case Rounding::Down: return false;
    case Rounding::Ceiling: return !kept.negative;
    case Rounding::Floor: return kept.negative;
    case Rounding::HalfUp: return rest >= Rest::Half;
    case Rounding::HalfDown: return rest > Rest::Half;
    case Rounding::HalfEven: return rest > Rest::Half || (rest == Rest::Half && kept.coefficient.is_odd());
    case Rounding::ZeroFiveUp: return (kept.coefficient % 5).is_zero();
  }
  return false;
}

void overflow(Number& number, Work& work) {
  work.conditions |= kOverflow | kInexact | kRounded;
  const bool stays_finite = work.rounding == Rounding::Down || work.rounding == Rounding::ZeroFiveUp ||
                            work.rounding == (number.negative ? Rounding::Ceiling : Rounding::Floor);
  number = stays_finite ? largest_finite(number.negative, work) : infinity(number.negative);
}

int64_t highest_exponent(const Work& work) { return work.clamp ? work.top_exponent() : work.max_exponent; }

Number round_to_integer(const Number& a, Work& work, bool notes_loss) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  Number result = a;
  if (a.is_infinite() || a.exponent >= 0) return result;
  const bool is_inexact = rescale(result, 0, work.rounding);
  if (notes_loss && !a.is_zero()) work.conditions |= is_inexact ? kInexact | kRounded : kRounded;
  return result;
}

}  // namespace

bool rescale(Number& number, int64_t exponent, Rounding rounding, bool has_more) {
  const int64_t cut = exponent - std::exchange(number.exponent, exponent);
  if (cut <= 0) {
    if (cut != 0) number.set_coefficient(scaled_up(number.coefficient, -cut));
    return false;
  }
  const Rest rest = cut_digits(number, cut, has_more);
  if (rest != Rest::Nothing && rounds_away(number, rest, rounding)) {
    number.set_coefficient(number.coefficient + 1);
  } else {
    number.digits = std::max<int64_t>(number.digits - cut, 1);
  }
  return rest != Rest::Nothing;
}

void fit_unusual(Number& number, Work& work, bool has_more) {
  if (!number.is_finite()) {
    number.set_coefficient(last_digits(number.coefficient, work.precision - (work.clamp ? 1 : 0)));
    return;
  }
  if (number.is_zero()) {
    const int64_t exponent = std::clamp(number.exponent, work.tiny_exponent(), highest_exponent(work));
    if (std::exchange(number.exponent, exponent) != exponent) work.conditions |= kClamped;
    return;
  }
  if (number.adjusted() > work.max_exponent) return overflow(number, work);
  const bool is_tiny = number.adjusted() < work.min_exponent;
  if (is_tiny) work.conditions |= kSubnormal;
  const int64_t lowest = is_tiny ? work.tiny_exponent() : number.adjusted() - work.precision + 1;
  if (number.exponent < lowest) {
    work.conditions |= kRounded;
    if (rescale(number, lowest, work.rounding, has_more)) work.conditions |= is_tiny ? kInexact | kUnderflow : kInexact;
    if (number.is_zero()) work.conditions |= kClamped;
    if (number.digits > work.precision) rescale(number, lowest + 1, work.rounding);
    if (number.adjusted() > work.max_exponent) return overflow(number, work);
  }
  if (number.exponent > highest_exponent(work)) {
    work.conditions |= kClamped;
    rescale(number, highest_exponent(work), work.rounding);
  }
}

Number largest_finite(bool negative, const Work& work) {
  return {negative, power_of_ten(work.precision) - 1, work.top_exponent()};
}

Number propagate_nan(const Number& a, const Number& b, Work& work) {
  Number result = a.is_signaling() || (a.is_nan() && !b.is_signaling()) ? a : b;
  EML_ASSERT(result.is_nan());
  if (std::exchange(result.form, Form::QuietNan) == Form::SignalingNan) work.conditions |= kInvalidOperation;
  return fitted(std::move(result), work);
}

Number quantize(const Number& a, const Number& b, Work& work) {
  if (!a.is_finite() || !b.is_finite()) {
    if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
    return a.form == b.form ? a : invalid(work);
  }
  if (b.exponent > work.max_exponent || b.exponent < work.tiny_exponent()) return invalid(work);
  if (a.is_zero()) return fitted({a.negative, 0, b.exponent}, work);
  if (a.adjusted() - b.exponent >= work.precision) return invalid(work);
  Number result = a;
  const bool is_inexact = rescale(result, b.exponent, work.rounding);
  if (result.digits > work.precision || result.adjusted() > work.max_exponent) return invalid(work);
  if (b.exponent > a.exponent) work.conditions |= is_inexact ? kInexact | kRounded : kRounded;
  return fitted(std::move(result), work);
}

Number to_integral_value(const Number& a, Work& work) { return round_to_integer(a, work, false); }
Number to_integral_exact(const Number& a, Work& work) { return round_to_integer(a, work, true); }

Number normalize(const Number& a, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  Number result = fitted(a, work);
  if (result.is_infinite()) return result;
  if (result.is_zero()) return {result.negative, 0, 0};
  const int64_t stripped = strip_zeros(result.coefficient, highest_exponent(work) - result.exponent);
  result.exponent += stripped;
  result.digits -= stripped;
  return result;
}

bool is_integer(const Number& a) {
  if (!a.is_finite()) return false;
  return a.exponent >= 0 || last_digits(a.coefficient, -a.exponent).is_zero();
}

Whole to_whole(Number finite, Rounding rounding) {
  rescale(finite, 0, rounding);
  return finite.signed_coefficient();
}

}  // namespace eml::rt::decimal
