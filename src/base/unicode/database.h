#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// What Unicode says of each character, as Python reads it. The data is that of the CPython that the build found, or
// else libunistring's, which may be of an older Unicode. A code point is at most U+10FFFF.
namespace eml::unicode_database {

// Each is what the str method of that name asks of one character.
enum Class : uint16_t {
  kAlpha = 1 << 0,
  kDecimal = 1 << 1,
  kDigit = 1 << 2,
  kNumeric = 1 << 3,
  kLower = 1 << 4,
  kUpper = 1 << 5,
  kTitle = 1 << 6,
  kCased = 1 << 7,
  kCaseIgnorable = 1 << 8,
  kPrintable = 1 << 9,
  kStartsIdentifier = 1 << 10,
  kContinuesIdentifier = 1 << 11,
};

bool has_any_class(char32_t code, unsigned classes);
int decimal_value(char32_t code);  // negative if it has none

enum class Case : uint8_t { Lower, Upper, Title, Folded };
// The full mapping, which can be several characters, regardless of what surrounds the character. Returns their number.
size_t map_case(char32_t code, Case wanted, char32_t (&mapped)[3]);

std::string name_of(char32_t code);  // empty if it has none
// By a name or alias, in any case. Several characters for a named sequence, and none if the name is unknown.
std::u32string characters_named(std::string_view name);

}  // namespace eml::unicode_database
