#pragma once

#include "runtime/str_builder.h"

// Character classes and case, as Python defines them, from libunistring's tables.
namespace eml::rt::unicode {

inline constexpr char32_t kLastCodePoint = 0x10FFFF;

constexpr bool is_surrogate(char32_t code) { return code >= 0xD800 && code <= 0xDFFF; }
constexpr bool is_space(char32_t code) {
  if (code < 128) return code <= ' ' && ((0x1F0003E00ULL >> code) & 1) != 0;
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
         code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}
constexpr bool is_line_break(char32_t code) {
  return (code >= '\n' && code <= '\r') || (code >= 0x1C && code <= 0x1E) || code == 0x85 || code == 0x2028 ||
         code == 0x2029;
}

int decimal_value(char32_t code);  // negative if it has none
bool is_letter_past_ascii(char32_t code);
bool is_digit_past_ascii(char32_t code);
inline bool is_alpha(char32_t code) { return code < 128 ? (code | 0x20) - 'a' < 26 : is_letter_past_ascii(code); }
inline bool is_digit(char32_t code) { return code < 128 ? code - '0' < 10 : is_digit_past_ascii(code); }
inline bool is_decimal(char32_t code) { return code < 128 ? code - '0' < 10 : decimal_value(code) >= 0; }
bool is_numeric(char32_t code);
bool is_alphanumeric(char32_t code);
bool is_printable(char32_t code);
bool is_lower(char32_t code);
bool is_upper(char32_t code);
bool is_title(char32_t code);
bool is_cased(char32_t code);
bool is_case_ignorable(char32_t code);
bool starts_identifier(char32_t code);
bool continues_identifier(char32_t code);

enum class Case : uint8_t { Lower, Upper, Title, Folded, Unchanged };
// The full mapping, which can be several characters, regardless of what surrounds the character.
void append_in_case(StrBuilder& out, char32_t code, Case wanted);

}  // namespace eml::rt::unicode
