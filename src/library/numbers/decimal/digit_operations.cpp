// The operations that treat a number as a row of digits, or work on its exponent.
#include <algorithm>

#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

// The digits of an operand that is made of ones and zeros.
std::optional<std::string> bits_of(const Number& a) {
  if (!a.is_finite() || a.negative || a.exponent != 0) return std::nullopt;
  std::string digits;
  append_digits(digits, a.coefficient);
  if (digits.find_first_not_of("01") != std::string::npos) return std::nullopt;
  return digits;
}

// Bit n of `truth_table` is the result where n of the operands have a one.
Number combine_bits(const Number& a, const Number& b, Work& work, unsigned truth_table, int64_t width) {
  const std::optional<std::string> first = bits_of(a);
  const std::optional<std::string> second = bits_of(b);
  if (!first || !second) return invalid(work);
  check_bit_count(static_cast<double>(width));
  std::string result(std::min(width, work.precision), '0');
  for (size_t place = 1; place <= result.size(); ++place) {
    const auto bit = [place](const std::string& bits) {
      return place <= bits.size() ? bits[bits.size() - place] & 1 : 0;
    };
    if ((truth_table >> (bit(*first) + bit(*second)) & 1) != 0) result[result.size() - place] = '1';
  }
  return {false, whole_from_digits(result), 0};
}

// A second operand that is a plain integer no larger than `limit`.
std::optional<int64_t> count_of(const Number& b, int64_t limit) {
  if (!b.is_finite() || b.exponent != 0 || b.coefficient > limit) return std::nullopt;
  return b.negative ? -b.coefficient.small() : b.coefficient.small();
}

Number move_digits(const Number& a, const Number& b, Work& work, bool wraps) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  const std::optional<int64_t> count = count_of(b, work.precision);
  if (!count) return invalid(work);
  if (a.is_infinite()) return a;
  // The low digits go to the top and the high ones to the bottom. A shift keeps only one of the two parts.
  const int64_t low_count = *count >= 0 ? work.precision - *count : -*count;
  const Whole all = last_digits(a.coefficient, work.precision);
  Whole result = 0;
  if (wraps || *count >= 0) result = scaled_up(last_digits(all, low_count), work.precision - low_count);
  if ((wraps || *count < 0) && low_count < a.digits) result = result + all / power_of_ten(low_count);
  return {a.negative, std::move(result), a.exponent};
}

}  // namespace

Number logical_and(const Number& a, const Number& b, Work& work) {
  return combine_bits(a, b, work, 0b100, std::max(a.digits, b.digits));
}

Number logical_or(const Number& a, const Number& b, Work& work) {
  return combine_bits(a, b, work, 0b110, std::max(a.digits, b.digits));
}

Number logical_xor(const Number& a, const Number& b, Work& work) {
  return combine_bits(a, b, work, 0b010, std::max(a.digits, b.digits));
}

Number logical_invert(const Number& a, Work& work) { return combine_bits(a, {}, work, 0b001, work.precision); }

Number rotate(const Number& a, const Number& b, Work& work) { return move_digits(a, b, work, true); }
Number shift(const Number& a, const Number& b, Work& work) { return move_digits(a, b, work, false); }

Number scaleb(const Number& a, const Number& b, Work& work) {
  if (a.is_nan() || b.is_nan()) return propagate_nan(a, b, work);
  const std::optional<int64_t> count = count_of(b, 2 * (work.max_exponent + work.precision));
  if (!count) return invalid(work);
  Number result = a;
  if (a.is_finite()) result.exponent += *count;
  return fitted(std::move(result), work);
}

Number logb(const Number& a, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  if (a.is_zero()) work.conditions |= kDivisionByZero;
  return a.is_infinite() || a.is_zero() ? infinity(a.is_zero()) : fitted(from_whole(a.adjusted()), work);
}

}  // namespace eml::rt::decimal
