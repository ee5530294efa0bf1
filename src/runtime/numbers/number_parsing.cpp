#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/c_locale.h"
#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/nan.h"
#include "runtime/numbers/number_text.h"
#include "runtime/numbers/number_words.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt {
namespace {

// Removes the prefix of `base`, or of any base if that is 0, and returns the base to use.
int take_base_prefix(std::string_view& text, int base) {
  for (const auto& [prefix, its_base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    if ((base != 0 && base != its_base) || !take_word(text, prefix)) continue;
    if (text.starts_with('_')) text.remove_prefix(1);
    return its_base;
  }
  return base;
}

// Value::exhausted() if the text is not an int.
Ref read_int(std::string_view text, int base) {
  const bool negative = take_sign(text);
  base = take_base_prefix(text, base);
  const bool only_zeros = base == 0 && text.starts_with('0');
  if (base == 0) base = 10;
  std::string digits;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '_' && i > 0 && i + 1 < text.size() && text[i - 1] != '_') continue;
    if (digit_value(static_cast<uint8_t>(text[i])) >= (only_zeros ? 1 : base)) return Value::exhausted();
    digits += text[i];
  }
  if (digits.empty()) return Value::exhausted();
  if (!std::has_single_bit(static_cast<unsigned>(base)) && int_max_str_digits > 0 &&
      std::ssize(digits) > int_max_str_digits) {
    return raise(value_error,
                 {"Exceeds the limit (", int_max_str_digits, " digits) for integer string conversion: value has ",
                  digits.size(), " digits; use sys.set_int_max_str_digits() to increase the limit"});
  }
  Ref magnitude = int_from_digits(digits, base);
  return negative ? int_unary(UnaryOp::Negative, magnitude) : magnitude;
}

// Up to 18 plain digits, which is nearly every int that programs read.
std::optional<int64_t> read_short_decimal(std::string_view text) {
  const bool negative = take_sign(text);
  if (text.empty() || text.size() > 18) return std::nullopt;
  int64_t number = 0;
  for (const char character : text) {
    if (!is_digit(character)) return std::nullopt;
    number = number * 10 + (character - '0');
  }
  return negative ? -number : number;
}

// Digits with at most one point. When both the digits and the power of ten are exact doubles, so is the rounding.
std::optional<double> read_short_float(std::string_view text) {
  static constexpr double kScales[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  const bool negative = take_sign(text);
  if (text.empty() || text.size() > std::size(kScales) || !is_digit(text[0])) return std::nullopt;
  int64_t digits = 0;
  size_t after_point = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + (text[i] - '0');
    } else if (text[i] == '.' && after_point == 0) {
      after_point = i + 1;
    } else {
      return std::nullopt;
    }
  }
  const double magnitude = static_cast<double>(digits) / kScales[after_point == 0 ? 0 : text.size() - after_point];
  return negative ? -magnitude : magnitude;
}

}  // namespace

Ref int_from_digits(std::string_view digits, int base) {
  uint64_t limb = 0;
  if (std::from_chars(digits.begin(), digits.end(), limb, base).ec == std::errc{}) return int_from_pair(limb, false);
  Mpz result;
  mpz_set_str(result.get(), std::string(digits).c_str(), base);
  return result.to_int();
}

std::string_view numeric_text(Value text, std::string& storage) {
  const Text source(text);
  std::string_view ascii = source.bytes();
  if (source.is_str() && !source.is_ascii()) {
    for (size_t i = 0; i < source.length(); ++i) {
      const char32_t code = source[i];
      if (code < 128) {
        storage += static_cast<char>(code);
      } else if (const int digit = unicode::decimal_value(code); digit >= 0) {
        storage += static_cast<char>('0' + digit);
      } else {
        storage += unicode::is_space(code) ? ' ' : '?';
      }
    }
    ascii = storage;
  }
  while (!ascii.empty() && is_ascii_space(ascii.front())) ascii.remove_prefix(1);
  while (!ascii.empty() && is_ascii_space(ascii.back())) ascii.remove_suffix(1);
  return ascii;
}

bool remove_underscores(std::string_view& text, std::string& storage) {
  if (text.find('_') == std::string_view::npos) return true;
  std::string kept;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_') {
      kept += text[i];
    } else if (i == 0 || i + 1 == text.size() || !is_digit(text[i - 1]) || !is_digit(text[i + 1])) {
      return false;
    }
  }
  storage = std::move(kept);
  text = storage;
  return true;
}

std::optional<double> take_float(std::string_view& text) {
  std::string_view rest = text;
  const bool negative = take_sign(rest);
  double magnitude = 0;
  if (!rest.empty() && (is_digit(rest[0]) || rest[0] == '.')) {
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), magnitude);
    if (error == std::errc::invalid_argument) return std::nullopt;
    // from_chars does not say which end of the range was passed.
    if (error != std::errc{}) magnitude = read_double({rest.begin(), end});
    rest = {end, rest.end()};
  } else if (take_word(rest, "infinity") || take_word(rest, "inf")) {
    magnitude = HUGE_VAL;
  } else if (take_word(rest, "nan")) {
    magnitude = fresh_nan();
  } else {
    return std::nullopt;
  }
  text = rest;
  return negative ? -magnitude : magnitude;
}

Ref parse_int(Value text, int base) {
  if (base == 10 && text.is<Str>() && text.as<Str>()->is_ascii()) {
    if (const auto number = read_short_decimal(text.as<Str>()->bytes())) return Value::small(*number);
  }
  std::string storage;
  Ref result = EML_TRY(read_int(numeric_text(text, storage), base));
  if (!result->is_exhausted()) return result;
  const Ref shown = EML_TRY(repr_of(text.is<Str>() ? Ref(text) : make_bytes(Text(text).bytes().substr(0, 200))));
  const Ref shortened = str_substring(shown.as<Str>(), 0, std::min<size_t>(shown.as<Str>()->length, 200));
  return raise(value_error, {"invalid literal for int() with base ", base, ": ", shortened.as<Str>()});
}

Result<double> parse_float(Value text) {
  if (text.is<Str>() && text.as<Str>()->is_ascii()) {
    if (const auto number = read_short_float(text.as<Str>()->bytes())) return *number;
  }
  std::string storage;
  std::string_view rest = numeric_text(text, storage);
  if (remove_underscores(rest, storage)) {
    if (const auto number = take_float(rest); number && rest.empty()) return *number;
  }
  return raise(value_error, {"could not convert string to float: ", EML_TRY(repr_of(text)).as<Str>()});
}

}  // namespace eml::rt
