#include "syntax/stray.h"

#include <unictype.h>

#include <cstdio>

#include "syntax/characters.h"

namespace eml {
namespace {

struct Lookalike {
  std::u32string_view characters;
  std::string_view description;
  std::string_view replacement;
};
constexpr auto kLookalikes = std::to_array<Lookalike>({
    {U"\u00A0\u202F\u2007", "a no-break space", " "},
    {U"\u2002\u2003\u2004\u2005\u2006\u2008\u2009\u200A\u3000", "a typographic space", " "},
    {U"\u200B\u200C\u200D\u2060\uFEFF\u00AD", "an invisible character", ""},
    {U"“”„", "a curly quote", "\""},
    {U"‘’", "a curly quote", "'"},
    {U"–—‐−", "a dash", "-"},
    {U"∑", "the summation sign, not the letter Σ", "Σ"},
    {U"÷", "a division sign", "/"},
    {U"…", "an ellipsis", "..."},
    {U"（", "a full-width bracket", "("},
    {U"）", "a full-width bracket", ")"},
    {U"，", "a full-width comma", ","},
    {U"：", "a full-width colon", ":"},
});

// A pair of curly quotes on one line is one mistake, with one fix.
void extend_to_closing_quote(Diagnostic& diagnostic, std::string_view text, const Lookalike& quote) {
  for (std::uint32_t at = diagnostic.range.end; at < text.size() && text[at] != '\n';) {
    const Character next = character_at(text, at);
    if (quote.characters.find(next.code) != std::u32string_view::npos || text[at] == quote.replacement[0]) {
      diagnostic.fix->replacement += text.substr(diagnostic.range.end, at - diagnostic.range.end);
      diagnostic.fix->replacement += quote.replacement;
      diagnostic.fix->range.end = at + next.size;
      return;
    }
    at += next.size;
  }
}

}  // namespace

Diagnostic stray_character(std::string_view text, std::uint32_t offset, Dialect dialect) {
  const auto [code, size] = character_at(text, offset);
  const Range range{offset, offset + size};
  std::array<char, 16> number{};
  std::snprintf(number.data(), number.size(), "U+%04X", static_cast<unsigned>(code));
  for (const Lookalike& lookalike : kLookalikes) {
    if (lookalike.characters.find(code) == std::u32string_view::npos) continue;
    const std::string replacement(lookalike.replacement);
    const std::string remedy = replacement.empty()  ? "delete it"
                               : replacement == " " ? "use a plain space"
                                                    : "write " + replacement;
    Diagnostic diagnostic{Code::Lex, range,
                          std::string(number.data()) + " is " + std::string(lookalike.description) + "; " + remedy,
                          Fix{range, replacement}};
    if (replacement == "\"" || replacement == "'") extend_to_closing_quote(diagnostic, text, lookalike);
    return diagnostic;
  }
  std::string message = "unexpected character ";
  if (uc_is_graph(code)) message += "'" + std::string(text.substr(offset, size)) + "' ";
  message += "(" + std::string(number.data()) + ")";
  if (dialect == Dialect::Python && (code == '?' || code == '`' || display_form_at(text.substr(offset)))) {
    message += "; this is EML's notation, and the file is read as Python";
  }
  return {Code::Lex, range, message};
}

}  // namespace eml
