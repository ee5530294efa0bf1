#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/source.h"
#include "syntax/token.h"

// What single characters and words mean in source text.
namespace eml {

struct Character {
  char32_t code;
  std::uint32_t size;
};
// `text` is valid UTF-8.
Character character_at(std::string_view text, std::size_t offset);
// A surrogate takes three bytes.
void append_character(std::string& out, char32_t code);

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline constexpr auto kAsciiNameCharacters = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 128; ++c) table[c] = c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  return table;
}();
inline bool is_ascii_name_character(char c) { return kAsciiNameCharacters[static_cast<unsigned char>(c)]; }
inline bool is_ascii(char c) { return (c & 0x80) == 0; }
// The value of a hexadecimal digit, or 16.
int digit_value(char c);

// The end of the name that starts at `offset`, which is `offset` itself if none does.
std::uint32_t name_end(std::string_view text, std::uint32_t offset, Dialect dialect);
// As name_end, for a name that may be in backticks.
Range written_name(std::string_view text, std::uint32_t offset, Dialect dialect);
// NFKC, which also makes subscript digits plain.
std::string normalise_name(std::string_view name);

// TokenType::Name if `word` is not a keyword.
TokenType keyword_type(std::string_view word);

// Python lets some keywords follow a number with no space.
bool starts_with_joinable_keyword(std::string_view text);
// "decimal", "hexadecimal", "imaginary" and so on.
std::string_view noun_of_number(std::string_view literal);

struct DisplayForm {
  std::string_view display;
  std::string_view ascii;
  TokenType type;
};
// The display form that `text` starts with.
const DisplayForm* display_form_at(std::string_view text);
// The display form of an ASCII operator, or `ascii` itself.
std::string_view display_form_of(std::string_view ascii);

// The ASCII for a superscript digit, sign or T, or 0.
char from_superscript(char32_t code);
// `ascii` holds only digits, signs and T.
std::string to_superscript(std::string_view ascii);

}  // namespace eml
