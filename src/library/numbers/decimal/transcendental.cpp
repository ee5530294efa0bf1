// Square roots, exponentials and logarithms, all rounded correctly and to the nearest.
// The last two are estimated in binary fixed point, where a Whole stands for itself divided by 2^bits.
#include <algorithm>
#include <cmath>

#include "library/numbers/decimal/number.h"

namespace eml::rt::decimal {
namespace {

// Bits carried beyond those asked for. They absorb the rounding errors of any series that could finish.
constexpr int64_t kSpareBits = 40;

int64_t bits_for(int64_t digits) {
  check_bit_count(static_cast<double>(digits) * 4);
  return digits * 3402 / 1024 + kSpareBits;
}

// e^x, within a unit or two, for x between -3 and 3.
Whole fixed_exponential(const Whole& x, int64_t bits) {
  // Halving x shortens the series, and each halving is undone by a squaring that doubles the error.
  const auto halvings = static_cast<int64_t>(std::sqrt(static_cast<double>(bits))) + 2;
  const int64_t inner = bits + halvings + kSpareBits;
  const Whole reduced = (x < 0 ? -x : x) << kSpareBits;
  Whole sum = Whole(1) << inner;
  Whole term = reduced;
  for (int64_t index = 1; !term.is_zero(); ++index) {
    sum = x < 0 && index % 2 != 0 ? sum - term : sum + term;
    term = (term * reduced >> inner) / (index + 1);
  }
  for (int64_t i = 0; i < halvings; ++i) sum = sum * sum >> inner;
  return sum >> (inner - bits);
}

// ln x, within a few units, for x between 0.1 and 10.
Whole fixed_logarithm(const Whole& x, int64_t bits) {
  constexpr int64_t kDoubleBits = 48;
  const int64_t inner = bits + kSpareBits;
  const Whole precise = x << kSpareBits;
  Whole guess;
  if (bits > 16 * kDoubleBits) {
    guess = fixed_logarithm(x >> (bits - bits / 8), bits / 8) << (inner - bits / 8);
  } else {
    const double rough = std::ldexp(static_cast<double>((precise >> (inner - kDoubleBits)).small()), -kDoubleBits);
    guess = Whole(static_cast<int64_t>(std::ldexp(std::log(rough), kDoubleBits))) << (inner - kDoubleBits);
  }
  // What the guess lacks is 2 atanh((x - e^guess) / (x + e^guess)), whose series is short.
  const Whole reached = fixed_exponential(guess, inner);
  const bool is_over = reached > precise;
  Whole term = ((is_over ? reached - precise : precise - reached) << inner) / (precise + reached);
  const Whole square = term * term >> inner;
  Whole sum = 0;
  for (int64_t index = 1; !term.is_zero(); index += 2, term = term * square >> inner) sum = sum + term / index;
  return (guess + sum * (is_over ? -2 : 2)) >> kSpareBits;
}

Whole fixed_logarithm_of_ten(int64_t bits) {
  static constinit Value kept;
  static constinit int64_t kept_bits = 0;
  if (bits > kept_bits) {
    replace(kept, retain(fixed_logarithm(Whole(10) << bits, bits).value()));
    kept_bits = bits;
  }
  return Whole(Ref(kept)) >> (kept_bits - bits);
}

// coefficient * 10^exponent
Whole to_fixed(const Whole& coefficient, int64_t exponent, int64_t bits) {
  return exponent >= 0 ? scaled_up(coefficient, exponent) << bits : (coefficient << bits) / power_of_ten(-exponent);
}

// A value is within two units of scaled * 10^exponent.
struct Estimate {
  Whole scaled;
  int64_t exponent;
};

// Asks for more and more places, until both ends of an estimate round alike. The true value is irrational, so they
// will.
Number round_estimates(const Number& a, Work& work, Estimate (*estimate)(const Number& a, int64_t places)) {
  for (int64_t spare = 6;; spare = spare * 2 + work.precision / 2) {
    const auto [scaled, exponent] = estimate(a, work.precision + spare);
    const Number middle = from_whole(scaled);
    if (middle.digits < work.precision + 3) continue;
    Work nearest = work;
    nearest.rounding = Rounding::HalfEven;
    Work other = nearest;
    Number low = fitted({middle.negative, middle.coefficient - 3, exponent}, nearest, true);
    const Number high = fitted({middle.negative, middle.coefficient + 2, exponent}, other, true);
    if (low.form != high.form || low.exponent != high.exponent || low.coefficient != high.coefficient) continue;
    work.conditions |= (a.negative ? nearest : other).conditions;
    return low;
  }
}

Estimate estimate_exponential(const Number& a, int64_t places) {
  // e^a = 10^n * e^(a - n ln 10), where n may have 63 bits.
  const int64_t bits = bits_for(places);
  const int64_t inner = bits + 64;
  const Whole x = a.adjusted() < -inner ? Whole(0) : to_fixed(a.signed_coefficient(), a.exponent, inner);
  const Whole logarithm_of_ten = fixed_logarithm_of_ten(inner);
  const Whole decades = x / logarithm_of_ten;
  const Whole rest = (x - decades * logarithm_of_ten) >> (inner - bits);
  return {scaled_up(fixed_exponential(rest, bits), places) >> bits, decades.small() - places};
}

template <bool IsCommon>
Estimate estimate_logarithm(const Number& a, int64_t places) {
  // a = 10^decades * m, with m between 0.3 and 3, so that a number near 1 is not the difference of two large parts.
  const bool is_high = order_magnitudes(a, {false, 3, a.adjusted()}) >= 0;
  const int64_t decades = a.adjusted() + (is_high ? 1 : 0);
  const int64_t bits = bits_for(places) + (IsCommon ? 0 : 64);
  const Whole part = fixed_logarithm(to_fixed(a.coefficient, a.exponent - decades, bits), bits);
  const Whole sum = IsCommon ? (Whole(decades) << bits) + (part << bits) / fixed_logarithm_of_ten(bits)
                             : fixed_logarithm_of_ten(bits) * decades + part;
  return {scaled_up(sum, places) >> bits, -places};
}

Number fitted_to_nearest(Number number, Work& work, bool has_more = false) {
  const Rounding rounding = std::exchange(work.rounding, Rounding::HalfEven);
  Number result = fitted(std::move(number), work, has_more);
  work.rounding = rounding;
  return result;
}

std::optional<Number> special_logarithm(const Number& a, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  if (a.is_zero()) return infinity(true);
  if (a.negative) return invalid(work);
  return a.is_infinite() ? std::optional(a) : std::nullopt;
}

Whole whole_root(const Whole& number) {
  Mpz root;
  mpz_sqrt(root.get(), IntView(number.value()).mpz());
  return Whole(root.to_int());
}

}  // namespace

Number square_root(const Number& a, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  if (a.negative && !a.is_zero()) return invalid(work);
  if (a.is_infinite()) return a;
  const int64_t ideal = a.exponent >> 1;
  const Whole square = scaled_up(a.coefficient, a.exponent & 1);
  const bool is_exact = mpz_perfect_square_p(IntView(square.value()).mpz()) != 0;
  const int64_t places = is_exact ? 0 : std::max<int64_t>(work.precision + 1 - a.digits / 2, 0);
  return fitted_to_nearest({a.negative, whole_root(scaled_up(square, 2 * places)), ideal - places}, work, !is_exact);
}

Number exponential(const Number& a, Work& work) {
  if (a.is_nan()) return propagate_nan(a, a, work);
  if (a.is_infinite()) return a.negative ? Number() : a;
  if (a.is_zero()) return from_whole(1);
  if (a.adjusted() > kWordDigits) return fitted_to_nearest({false, 1, a.negative ? -kFarExponent : kFarExponent}, work);
  return round_estimates(a, work, estimate_exponential);
}

Number natural_logarithm(const Number& a, Work& work) {
  if (std::optional<Number> special = special_logarithm(a, work)) return std::move(*special);
  return order(a, from_whole(1)) == 0 ? Number() : round_estimates(a, work, estimate_logarithm<false>);
}

Number common_logarithm(const Number& a, Work& work) {
  if (std::optional<Number> special = special_logarithm(a, work)) return std::move(*special);
  if (a.coefficient == power_of_ten(a.digits - 1)) return fitted_to_nearest(from_whole(a.adjusted()), work);
  return round_estimates(a, work, estimate_logarithm<true>);
}

}  // namespace eml::rt::decimal
