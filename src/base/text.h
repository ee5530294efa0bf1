// Small jobs on UTF-8 text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace eml {

// Whether `byte` is any but the first of its character.
inline bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }
std::uint32_t count_characters(std::string_view text);
std::uint32_t utf16_length(std::string_view text);
// Lines that are not blank.
std::size_t count_lines(std::string_view text);

std::string_view trim(std::string_view text);
std::string_view trim_end(std::string_view text);
std::string ascii_lower(std::string text);
std::string replaced(std::string_view text, char from, std::string_view to);

template <class... Parts>
void append(std::string& out, const Parts&... parts) {
  ((out += parts), ...);
}

// In single quotes, for a message.
std::string in_quotes(std::string_view text);
// "1 event", "2 events".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);
// The whole characters among the first `bytes`, and "…" if there were more.
std::string shortened(std::string_view text, std::size_t bytes);
// With `margin` before each line that is not empty, and a line break at its end.
std::string indented(std::string_view text, std::string_view margin);
// A Markdown code block that no backticks in `code` can end.
std::string fenced(std::string_view language, std::string_view code);

}  // namespace eml
