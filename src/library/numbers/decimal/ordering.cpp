// Comparisons, and the operations that choose or step by them.
#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

template <class T>
int order_of(const T& a, const T& b) {
  const auto ordering = a <=> b;
  return ordering < 0 ? -1 : (ordering > 0 ? 1 : 0);
}

int sign_of(const Number& a) { return a.is_zero() ? 0 : (a.negative ? -1 : 1); }

int order_totally_by_magnitude(const Number& a, const Number& b) {
  if (a.form != b.form) return order_of(a.form, b.form);
  if (!a.is_finite()) return order_of(a.coefficient, b.coefficient);
  const int ordering = order_magnitudes(a, b);
  return ordering != 0 ? ordering : order_of(a.exponent, b.exponent);
}

int order_totally(const Number& a, const Number& b) {
  if (a.negative != b.negative) return a.negative ? -1 : 1;
  return a.negative ? order_totally_by_magnitude(b, a) : order_totally_by_magnitude(a, b);
}

// `direction` is 1 for the greater and -1 for the lesser.
Number choose(const Number& a, const Number& b, Work& work, int direction, bool by_magnitude) {
  if (a.is_signaling() || b.is_signaling() || (a.is_nan() && b.is_nan())) return propagate_nan(a, b, work);
  if (a.is_nan() || b.is_nan()) return fitted(a.is_nan() ? b : a, work);
  int ordering = by_magnitude ? order_magnitudes(a, b) : 0;
  if (ordering == 0) ordering = order_totally(a, b);
  return fitted(ordering * direction >= 0 ? a : b, work);
}

Number step(const Number& a, Work& work, bool downward) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  if (a.is_infinite()) return a.negative == downward ? a : largest_finite(a.negative, work);
  Work directed = work;
  directed.rounding = downward ? Rounding::Floor : Rounding::Ceiling;
  directed.conditions = 0;
  Number rounded = fitted(a, directed);
  if ((directed.conditions & kInexact) != 0) return rounded;
  return add(a, {downward, 1, work.tiny_exponent() - 1}, directed);
}

}  // namespace

int order_magnitudes(const Number& a, const Number& b) {
  if (!a.is_finite() || !b.is_finite()) return order_of(a.form, b.form);
  if (a.exponent == b.exponent || a.is_zero() || b.is_zero()) return order_of(a.coefficient, b.coefficient);
  if (a.adjusted() != b.adjusted()) return order_of(a.adjusted(), b.adjusted());
  return a.exponent > b.exponent ? order_of(scaled_up(a.coefficient, a.exponent - b.exponent), b.coefficient)
                                 : order_of(a.coefficient, scaled_up(b.coefficient, b.exponent - a.exponent));
}

int order(const Number& a, const Number& b) {
  const int sign = sign_of(a);
  return sign != sign_of(b) ? order_of(sign, sign_of(b)) : sign * order_magnitudes(a, b);
}

Number compare(const Number& a, const Number& b, Work& work) {
  return a.is_nan() || b.is_nan() ? propagate_nan(a, b, work) : from_whole(order(a, b));
}

Number compare_signal(const Number& a, const Number& b, Work& work) {
  if (a.is_nan() || b.is_nan()) work.conditions |= kInvalidOperation;
  return compare(a, b, work);
}

Number compare_total(const Number& a, const Number& b, Work& /*work*/) { return from_whole(order_totally(a, b)); }

Number compare_total_magnitude(const Number& a, const Number& b, Work& /*work*/) {
  return from_whole(order_totally_by_magnitude(a, b));
}

Number maximum(const Number& a, const Number& b, Work& work) { return choose(a, b, work, 1, false); }
Number minimum(const Number& a, const Number& b, Work& work) { return choose(a, b, work, -1, false); }
Number maximum_magnitude(const Number& a, const Number& b, Work& work) { return choose(a, b, work, 1, true); }
Number minimum_magnitude(const Number& a, const Number& b, Work& work) { return choose(a, b, work, -1, true); }

Number next_plus(const Number& a, Work& work) { return step(a, work, false); }
Number next_minus(const Number& a, Work& work) { return step(a, work, true); }

Number next_toward(const Number& a, const Number& b, Work& work) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  const int ordering = order(a, b);
  if (ordering == 0) return with_sign(a, b.negative);
  Number result = step(a, work, ordering > 0);
  if (result.is_infinite()) {
    work.conditions |= kOverflow | kInexact | kRounded;
  } else if (result.adjusted() < work.min_exponent) {
    work.conditions |= kUnderflow | kSubnormal | kInexact | kRounded | (result.is_zero() ? kClamped : 0);
  }
  return result;
}

}  // namespace eml::rt::decimal
