// Decimal numbers to and from text and floats.
#include <algorithm>
#include <cmath>

#include "library/numbers/decimal/number.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"
#include "runtime/numbers/number_words.h"

namespace eml::rt::decimal {
namespace {

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<Number> parse_special(std::string_view text, bool negative) {
  if (take_word(text, "infinity") || take_word(text, "inf")) {
    return text.empty() ? std::optional(infinity(negative)) : std::nullopt;
  }
  const Form form = take_word(text, "s") ? Form::SignalingNan : Form::QuietNan;
  if (!take_word(text, "nan")) return std::nullopt;
  const std::string_view payload = take_digits(text);
  return text.empty() ? std::optional(Number(negative, whole_from_digits(payload), 0, form)) : std::nullopt;
}

Whole join_digits(std::string_view whole, std::string_view fraction) {
  if (whole.size() + fraction.size() > kWordDigits) return whole_from_digits(std::string(whole).append(fraction));
  int64_t number = 0;
  for (const char digit : whole) number = number * 10 + (digit - '0');
  for (const char digit : fraction) number = number * 10 + (digit - '0');
  return number;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  const bool negative = take_sign(text);
  if (!text.empty() && !is_digit(text[0]) && text[0] != '.') return parse_special(text, negative);
  const std::string_view whole = take_digits(text);
  std::string_view fraction;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    fraction = take_digits(text);
  }
  if (whole.empty() && fraction.empty()) return std::nullopt;
  int64_t exponent = 0;
  if (take_word(text, "e")) {
    const bool is_below_one = take_sign(text);
    const std::string_view digits = take_digits(text);
    if (digits.empty()) return std::nullopt;
    for (const char digit : digits)
      exponent = exponent > kFarExponent / 10 ? kFarExponent : exponent * 10 + (digit - '0');
    if (is_below_one) exponent = -exponent;
  }
  if (!text.empty()) return std::nullopt;
  return Number(negative, join_digits(whole, fraction), exponent - static_cast<int64_t>(fraction.size()));
}

void append_with_point(std::string& out, const Number& finite, int64_t point) {
  if (point <= 0) out.append("0.").append(-point, '0');
  append_digits(out, finite.coefficient);
  if (point >= finite.digits) {
    out.append(point - finite.digits, '0');
  } else if (point > 0) {
    out.push_back('.');
    std::rotate(out.end() - (finite.digits - point) - 1, out.end() - 1, out.end());
  }
}

void append_exponent(std::string& out, char letter, int64_t exponent) {
  out.append({letter, exponent < 0 ? '-' : '+'});
  append_digits(out, std::abs(exponent));
}

std::string number_text(const Number& number, bool capitals, Notation notation) {
  std::string out;
  if (number.negative) out.push_back('-');
  if (!number.is_finite()) {
    out += number.is_infinite() ? "Infinity" : (number.is_signaling() ? "sNaN" : "NaN");
    if (!number.coefficient.is_zero()) append_digits(out, number.coefficient);
    return out;
  }
  const int64_t plain_point = number.adjusted() + 1;
  int64_t point = plain_point;
  if (number.exponent > 0 || number.adjusted() < -6) {
    // An engineer's exponent is a multiple of three: the one below, or for zero the one above.
    const int64_t excess = notation == Notation::Engineering ? (number.adjusted() % 3 + 3) % 3 : 0;
    point = 1 + (number.is_zero() && excess != 0 ? excess - 3 : excess);
  }
  append_with_point(out, number, point);
  if (point != plain_point) append_exponent(out, capitals ? 'E' : 'e', plain_point - point);
  return out;
}

Number from_double(double value) {
  if (std::isnan(value)) return {false, 0, 0, Form::QuietNan};
  const bool negative = std::signbit(value);
  if (std::isinf(value)) return infinity(negative);
  if (value == std::floor(value)) return {negative, Whole(int_from_double(std::fabs(value))), 0};
  int exponent = 0;
  const auto mantissa = static_cast<int64_t>(std::ldexp(std::frexp(std::fabs(value), &exponent), 53));
  const int zeros = std::countr_zero(static_cast<uint64_t>(mantissa));
  const int64_t places = 53 - exponent - zeros;
  return {negative, scaled_up(mantissa >> zeros, places) >> places, -places};
}

double nearest_double(const Number& number) {
  double magnitude = number.is_nan() ? fresh_nan() : HUGE_VAL;
  if (number.is_finite() && number.digits <= 15 && std::abs(number.exponent) <= kWordDigits) {
    // Both are exact as doubles, so one rounding gives the nearest.
    const auto coefficient = static_cast<double>(number.coefficient.small());
    const auto scale = static_cast<double>(small_power_of_ten(std::abs(number.exponent)));
    magnitude = number.exponent < 0 ? coefficient / scale : coefficient * scale;
  } else if (number.is_finite()) {
    std::string text;
    append_digits(text, number.coefficient);
    append_exponent(text, 'e', number.exponent);
    std::string_view rest = text;
    magnitude = take_float(rest).value_or(0);
  }
  return std::copysign(magnitude, number.negative ? -1 : 1);
}

int64_t hash_finite(const Number& number) {
  constexpr uint64_t kModulus = (uint64_t{1} << 61) - 1;
  constexpr uint64_t kTenth = 2075258708292324556;  // the inverse of ten
  static_assert(Uint128{kTenth} * 10 % kModulus == 1);
  const auto product = [](uint64_t a, uint64_t b) {
    const Uint128 full = Uint128{a} * b;
    return (static_cast<uint64_t>(full >> 61) + (static_cast<uint64_t>(full) & kModulus)) % kModulus;
  };
  auto hash = static_cast<uint64_t>(hash_int(number.coefficient.value()));
  uint64_t factor = number.exponent < 0 ? kTenth : 10;
  for (int64_t count = std::abs(number.exponent); count != 0; count /= 2, factor = product(factor, factor)) {
    if (count % 2 != 0) hash = product(hash, factor);
  }
  return hash_small(number.negative ? -static_cast<int64_t>(hash) : static_cast<int64_t>(hash));
}

}  // namespace eml::rt::decimal
