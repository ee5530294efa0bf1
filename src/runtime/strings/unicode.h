#pragma once

#include "base/unicode/database.h"

// Character classes and case, as Python defines them.
namespace eml::rt::unicode {

inline constexpr char32_t kLastCodePoint = 0x10FFFF;

constexpr bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }
constexpr char16_t high_surrogate(char32_t code) { return static_cast<char16_t>(0xD800 | (code - 0x10000) >> 10); }
constexpr char16_t low_surrogate(char32_t code) { return static_cast<char16_t>(0xDC00 | (code & 0x3FF)); }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
}
constexpr bool is_space(char32_t code) {
  if (code < 128) return code <= ' ' && ((0x1F0003E00ULL >> code) & 1) != 0;
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
         code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}
constexpr bool is_line_break(char32_t code) {
  return (code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1E) || code == 0x85 || code == 0x2028 ||
         code == 0x2029;
}

using unicode_database::Case;
using unicode_database::has_any_class;
using unicode_database::map_case;

// Negative if it has none.
inline int decimal_value(char32_t code) {
  return code - '0' < 10 ? static_cast<int>(code - '0') : unicode_database::decimal_value(code);
}
inline bool is_alpha(char32_t code) {
  return code < 128 ? (code | 0x20) - 'a' < 26 : has_any_class(code, unicode_database::kAlpha);
}
inline bool is_digit(char32_t code) {
  return code < 128 ? code - '0' < 10 : has_any_class(code, unicode_database::kDigit);
}
inline bool is_decimal(char32_t code) {
  return code < 128 ? code - '0' < 10 : has_any_class(code, unicode_database::kDecimal);
}
inline bool is_numeric(char32_t code) {
  return code < 128 ? code - '0' < 10 : has_any_class(code, unicode_database::kNumeric);
}
inline bool is_alphanumeric(char32_t code) {
  return code < 128 ? is_alpha(code) || is_digit(code)
                    : has_any_class(code, unicode_database::kAlpha | unicode_database::kNumeric);
}
inline bool is_printable(char32_t code) {
  return code < 128 ? code >= ' ' && code != 127 : has_any_class(code, unicode_database::kPrintable);
}
inline bool is_lower(char32_t code) {
  return code < 128 ? code - 'a' < 26 : has_any_class(code, unicode_database::kLower);
}
inline bool is_upper(char32_t code) {
  return code < 128 ? code - 'A' < 26 : has_any_class(code, unicode_database::kUpper);
}
inline bool is_title(char32_t code) { return code >= 128 && has_any_class(code, unicode_database::kTitle); }
inline bool is_cased(char32_t code) {
  return code < 128 ? is_alpha(code) : has_any_class(code, unicode_database::kCased);
}
inline bool is_case_ignorable(char32_t code) { return has_any_class(code, unicode_database::kCaseIgnorable); }
inline bool starts_identifier(char32_t code) { return has_any_class(code, unicode_database::kStartsIdentifier); }
inline bool continues_identifier(char32_t code) { return has_any_class(code, unicode_database::kContinuesIdentifier); }

}  // namespace eml::rt::unicode
