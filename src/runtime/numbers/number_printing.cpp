#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "runtime/core/errors.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/str_builder.h"
#include "runtime/strings/text.h"

namespace eml::rt {

constinit int64_t int_max_str_digits = kDefaultMaxStrDigits;

namespace {

constexpr auto kDigitPairs = [] {
  std::array<char, 200> pairs{};
  for (size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

constexpr auto kPowersOfTen = [] {
  std::array<uint64_t, 20> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

constexpr size_t kLongestWholePart = 330;  // the digits of the largest double, with room for the rest of its text

Failure raise_too_many_digits() {
  return raise(value_error, {"Exceeds the limit (", int_max_str_digits,
                             " digits) for integer string conversion; use sys.set_int_max_str_digits() to increase "
                             "the limit"});
}

// magnitude * 10^places, rounded half to even with no error, if that is easy and fits in 63 bits.
[[gnu::always_inline]] inline std::optional<uint64_t> scale_exactly(double magnitude, int64_t places) {
  const auto bits = std::bit_cast<uint64_t>(magnitude);
  const int shift = 1075 - static_cast<int>(bits >> 52);
  if (places < 0 || places >= std::ssize(kPowersOfTen) || shift <= 0) return std::nullopt;
  if (shift >= 128) return 0;
  const uint64_t mantissa = (bits & ((uint64_t{1} << 52) - 1)) | uint64_t{1} << 52;
  const Uint128 product = Uint128{mantissa} * kPowersOfTen[places];
  const Uint128 below_half = (Uint128{1} << (shift - 1)) - 1;
  const Uint128 rounded = (product + below_half + ((product >> shift) & 1)) >> shift;
  if (rounded >> 63 != 0) return std::nullopt;
  return static_cast<uint64_t>(rounded);
}

std::string_view fixed_digits(DigitBuffer& buffer, double magnitude, const FloatStyle& style) {
  const size_t room = kLongestWholePart + style.precision;
  char* start = buffer.reserve(room) + 1;
  char* end = nullptr;
  if (std::optional<uint64_t> scaled = scale_exactly(magnitude, style.precision)) {
    start = end = start + 2 * kMaxInt64Digits + 2;
    for (int64_t i = 0; i < style.precision; ++i, *scaled /= 10) *--start = static_cast<char>('0' + *scaled % 10);
    if (style.precision > 0) *--start = '.';
    start = write_decimal_before(start, *scaled);
  } else {
    end = std::to_chars(start, start + room - 4, magnitude, std::chars_format::fixed, static_cast<int>(style.precision))
              .ptr;
  }
  if (style.precision == 0 && style.alternate) *end++ = '.';
  return {start, end};
}

// Significant digits, and the power of ten of the first.
struct Scientific {
  std::string_view digits;
  int exponent;
};

// Zero digits asks for the shortest that read back the same.
Scientific scientific_digits(DigitBuffer& buffer, double magnitude, int64_t count) {
  const size_t room = 32 + count;
  char* start = buffer.reserve(room);
  constexpr auto kFormat = std::chars_format::scientific;
  char* end = count == 0 ? std::to_chars(start, start + room, magnitude, kFormat).ptr
                         : std::to_chars(start, start + room, magnitude, kFormat, static_cast<int>(count - 1)).ptr;
  char* mark = end[-4] == 'e' ? end - 4 : end - 5;
  int exponent = 0;
  for (const char* digit = mark + 2; digit < end; ++digit) exponent = exponent * 10 + (*digit - '0');
  if (start[1] == '.') {
    start[1] = start[0];
    ++start;
  }
  return {{start, mark}, mark[1] == '-' ? -exponent : exponent};
}

char* write_with_exponent(char* out, const Scientific& number, bool alternate) {
  *out++ = number.digits[0];
  if (number.digits.size() > 1 || alternate) *out++ = '.';
  out = std::copy(number.digits.begin() + 1, number.digits.end(), out);
  *out++ = 'e';
  *out++ = number.exponent < 0 ? '-' : '+';
  if (std::abs(number.exponent) < 10) *out++ = '0';
  return std::to_chars(out, out + 3, std::abs(number.exponent)).ptr;
}

char* write_positional(char* out, const Scientific& number, const FloatStyle& style) {
  const std::string_view digits = number.digits;
  if (number.exponent < 0) {
    out = std::copy_n("0.000", 1 - number.exponent, out);
    return std::copy(digits.begin(), digits.end(), out);
  }
  const size_t whole = static_cast<size_t>(number.exponent) + 1;
  out = std::copy_n(digits.begin(), std::min(whole, digits.size()), out);
  if (digits.size() > whole) {
    *out++ = '.';
    return std::copy(digits.begin() + whole, digits.end(), out);
  }
  out = std::fill_n(out, whole - digits.size(), '0');
  if (style.point_zero || style.alternate) *out++ = '.';
  if (style.point_zero) *out++ = '0';
  return out;
}

// The shortest text of a number with at most six decimals and fifteen digits, such as a price. No other text that short
// can read back the same.
std::optional<std::string_view> short_decimal(DigitBuffer& buffer, double magnitude) {
  if (magnitude < 1e-4 || magnitude >= 1e9) return std::nullopt;
  const auto millionths = static_cast<int64_t>(magnitude * 1e6 + 0.5);  // NOLINT(*-incorrect-roundings): checked below
  if (static_cast<double>(millionths) / 1e6 != magnitude) return std::nullopt;
  char* end = buffer.reserve(32) + 24;
  char* point = write_decimal_before(end, 1'000'000 + millionths % 1'000'000);
  *point = '.';
  while (end[-1] == '0' && end - point > 2) --end;
  return std::string_view(write_decimal_before(point, millionths / 1'000'000), end);
}

}  // namespace

char* write_decimal_before(char* end, uint64_t number) {
  for (; number >= 100; number /= 100) std::memcpy(end -= 2, &kDigitPairs[number % 100 * 2], 2);
  if (number >= 10) {
    std::memcpy(end -= 2, &kDigitPairs[number * 2], 2);
  } else {
    *--end = static_cast<char>('0' + number);
  }
  return end;
}

Result<std::string_view> int_digits(DigitBuffer& buffer, Value value, int base) {
  const IntView view(value);
  if (view.size() <= 1) {
    char* start = buffer.reserve(64);
    if (base == 10) return std::string_view(write_decimal_before(start + 64, view.limb(0)), start + 64);
    return std::string_view(start, std::to_chars(start, start + 64, view.limb(0), base).ptr);
  }
  const size_t limit = base == 10 && int_max_str_digits > 0 ? int_max_str_digits : Str::kMaxLength;
  const size_t estimate = mpz_sizeinbase(view.mpz(), base);  // one too many at most
  if (estimate > Str::kMaxLength) throw std::bad_alloc();
  if (estimate > limit + 1) return raise_too_many_digits();
  const std::string_view digits =
      mpz_get_str(buffer.reserve(estimate + 2), base, view.mpz()) + (view.negative() ? 1 : 0);
  if (digits.size() > limit) return raise_too_many_digits();
  return digits;
}

Ref int_to_str(Value value, int base) {
  if (value.is_small() && base == 10) {
    char text[kMaxInt64Digits + 1];
    char* start = write_decimal_before(std::end(text), std::abs(value.as_small()));
    if (value.as_small() < 0) *--start = '-';
    return make_ascii({start, std::end(text)});
  }
  DigitBuffer buffer;
  StrBuilder out;
  if (IntView(value).negative()) out.append('-');
  if (base == 2) out.append_ascii("0b");
  if (base == 8) out.append_ascii("0o");
  if (base == 16) out.append_ascii("0x");
  out.append_ascii(EML_TRY(int_digits(buffer, value, base)));
  return out.finish();
}

// Every path leaves one free character before the text, where float_repr puts the sign.
std::string_view float_digits(DigitBuffer& buffer, double number, const FloatStyle& style) {
  const double magnitude = std::fabs(number);
  if (!std::isfinite(number)) {
    char* start = buffer.reserve(8) + 1;
    return {start, std::copy_n(std::isnan(number) ? "nan" : "inf", 3, start)};
  }
  if (style.type == 'f') return fixed_digits(buffer, magnitude, style);
  if (style.type == 'r' && style.point_zero) {
    if (const auto text = short_decimal(buffer, magnitude)) return *text;
  }
  int64_t count = 0;
  if (style.type != 'r') count = style.type == 'e' ? style.precision + 1 : std::max<int64_t>(style.precision, 1);
  DigitBuffer scratch;
  Scientific parts = scientific_digits(scratch, magnitude, count);
  if (style.type == 'g' && !style.alternate) {
    while (parts.digits.size() > 1 && parts.digits.back() == '0') parts.digits.remove_suffix(1);
  }
  const int64_t first_too_large = style.type == 'r' ? 16 : count - (style.point_zero ? 1 : 0);
  char* start = buffer.reserve(kLongestWholePart + parts.digits.size()) + 1;
  if (style.type == 'e' || parts.exponent < -4 || parts.exponent >= first_too_large) {
    return {start, write_with_exponent(start, parts, style.alternate)};
  }
  return {start, write_positional(start, parts, style)};
}

std::string_view float_repr(DigitBuffer& buffer, double number) {
  const std::string_view digits = float_digits(buffer, number, {.point_zero = true});
  if (!std::signbit(number) || std::isnan(number)) return digits;
  char* start = const_cast<char*>(digits.data()) - 1;  // the text is in our buffer
  *start = '-';
  return {start, digits.size() + 1};
}

Ref round_float(double number, int64_t digits) {
  const double magnitude = std::fabs(number);
  if (!std::isfinite(number) || digits > 323) return make_float(number);
  if (digits < -308) return make_float(std::copysign(0.0, number));
  if (const auto scaled = scale_exactly(magnitude, digits); scaled && *scaled >> 53 == 0) {
    return make_float(std::copysign(static_cast<double>(*scaled) / static_cast<double>(kPowersOfTen[digits]), number));
  }
  DigitBuffer buffer;
  std::string_view text;
  if (digits >= 0) {
    text = fixed_digits(buffer, magnitude, {.type = 'f', .precision = digits});
  } else {
    // Ties fall on multiples of five, so an odd last digit can stand for the fraction.
    Ref whole = int_from_double(magnitude);
    const bool has_fraction = magnitude != std::floor(magnitude);
    whole = int_binary(BinaryOp::Multiply, whole, Value::small(10));
    whole = int_binary(BinaryOp::Add, whole, Value::small(has_fraction ? 1 : 0));
    whole = int_binary(BinaryOp::FloorDivide, EML_TRY(round_int(whole, Value::small(digits - 1))), Value::small(10));
    text = EML_TRY(int_digits(buffer, whole, 10));
  }
  const double rounded = take_float(text).value_or(0);
  if (std::isinf(rounded)) return raise(overflow_error, {"rounded value too large to represent"});
  return make_float(std::copysign(rounded, number));
}

}  // namespace eml::rt
