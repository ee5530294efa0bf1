#include "base/text.h"

#include <algorithm>

#include "base/split.h"

namespace eml {
namespace {

constexpr std::string_view kBlanks = " \t\n\r\f\v";

}  // namespace

std::uint32_t count_characters(std::string_view text) {
  return static_cast<std::uint32_t>(text.size() - std::ranges::count_if(text, continues_character));
}

std::uint32_t utf16_length(std::string_view text) {
  const auto needs_two_units = [](char byte) { return (byte & 0xF8) == 0xF0; };
  return count_characters(text) + static_cast<std::uint32_t>(std::ranges::count_if(text, needs_two_units));
}

std::size_t count_lines(std::string_view text) {
  std::size_t lines = 0;
  for (auto at = text.find_first_not_of(kBlanks); at != std::string_view::npos;
       at = text.find_first_not_of(kBlanks, text.find('\n', at))) {
    ++lines;
  }
  return lines;
}

std::string_view trim(std::string_view text) {
  return trim_end(text.substr(std::min(text.find_first_not_of(kBlanks), text.size())));
}

std::string_view trim_end(std::string_view text) { return text.substr(0, text.find_last_not_of(kBlanks) + 1); }

std::string ascii_lower(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char& c : text) out += c == from ? to : std::string_view(&c, 1);
  return out;
}

std::string in_quotes(std::string_view text) { return "'" + std::string(text) + "'"; }

std::string counted(std::uint64_t count, std::string_view one, std::string_view many) {
  return std::to_string(count) + " " + std::string(count == 1 ? one : many);
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  while (bytes > 0 && continues_character(text[bytes])) --bytes;
  return std::string(text.substr(0, bytes)) + "…";
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string out;
  for (const std::string_view line : split(text, "\n")) out.append(line.empty() ? "" : margin).append(line) += '\n';
  return out;
}

std::string fenced(std::string_view language, std::string_view code) {
  std::size_t run = 0;
  std::size_t longest = 2;
  for (const char c : code) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fence + std::string(language) + "\n" + std::string(trim_end(code)) + "\n" + fence;
}

}  // namespace eml
