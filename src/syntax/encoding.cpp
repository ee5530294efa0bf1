#include "syntax/encoding.h"

#include <unistr.h>

#include <cstring>

#include "base/limits.h"
#include "syntax/characters.h"

namespace eml {
namespace {

// The offset of the first byte that is not UTF-8, or npos.
std::size_t first_invalid_byte(std::string_view text) {
  std::size_t plain = 0;
  for (std::uint64_t word = 0; plain + sizeof word <= text.size(); plain += sizeof word) {
    std::memcpy(&word, text.data() + plain, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const std::uint8_t* bad = u8_check(bytes + plain, text.size() - plain);
  return bad ? static_cast<std::size_t>(bad - bytes) : std::string_view::npos;
}

}  // namespace

std::optional<Diagnostic> encoding_fault(std::string_view text) {
  if (text.size() > limits::kSourceBytes) {
    return Diagnostic{
        Code::Limit, {}, "the file is larger than " + std::to_string(limits::kSourceBytes >> 20) + " MiB"};
  }
  const std::size_t null = text.find('\0');
  const bool alternating = null < 2 && text.size() > null + 2 && text[null + 2] == '\0';
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || alternating) {
    return Diagnostic{Code::Lex, {}, "the file is UTF-16; save it as UTF-8"};
  }
  const std::size_t invalid = first_invalid_byte(text);
  const auto at = static_cast<std::uint32_t>(std::min(null, invalid));
  if (null < invalid) return Diagnostic{Code::Lex, {at, at}, "source text cannot contain a null byte"};
  if (invalid == std::string_view::npos) return std::nullopt;
  return Diagnostic{Code::Lex, {at, at}, "the file is not UTF-8 (it may be Latin-1 or Windows-1252); save it as UTF-8"};
}

std::string without_surrogates(std::string text) {
  for (std::size_t at = text.find('\xED'); at != std::string::npos; at = text.find('\xED', at + 1)) {
    if (at + 2 < text.size() && (text[at + 1] & 0xE0) == 0xA0) text.replace(at, 3, "\uFFFD");
  }
  return text;
}

bool declares_other_encoding(std::string_view comment) {
  const std::size_t word = std::min(comment.find("coding:"), comment.find("coding="));
  if (word == std::string_view::npos) return false;
  std::string name;
  for (std::size_t at = comment.find_first_not_of(" \t", word + 7); at < comment.size(); ++at) {
    if (comment[at] == '-' || comment[at] == '_') continue;
    if (!is_ascii_name_character(comment[at])) break;
    name += static_cast<char>(comment[at] | 32);
  }
  return !name.empty() && !name.starts_with("utf8");
}

}  // namespace eml
