#include "syntax/characters.h"

#include <unictype.h>
#include <uninorm.h>
#include <unistr.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "base/limits.h"

namespace eml {
namespace {

constexpr auto kDisplayForms = std::to_array<DisplayForm>({
    {"⇒", "=>", TokenType::Bind},
    {"≥", ">=", TokenType::GreaterEqual},
    {"≤", "<=", TokenType::LessEqual},
    {"≠", "!=", TokenType::NotEqual},
    {"∈", "in", TokenType::In},
    {"∧", "and", TokenType::And},
    {"∨", "or", TokenType::Or},
    {"¬", "not", TokenType::Not},
    {"×", "*", TokenType::Star},
    {"−", "-", TokenType::Minus},
    {"⊕", "xor", TokenType::Xor},
    {"⟨M⟩", "<M>", TokenType::MatrixSign},
});

constexpr std::u32string_view kSuperscripts = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ᵀ";
constexpr std::string_view kSuperscriptMeanings = "0123456789+-T";

// In the order of TokenType.
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"and",      "as",    "assert",  "async", "await", "break",  "class", "continue", "def",   "del",  "elif",   "else",
     "except",   "False", "finally", "for",   "from",  "global", "if",    "import",   "in",    "is",   "lambda", "None",
     "nonlocal", "not",   "or",      "pass",  "raise", "return", "True",  "try",      "while", "with", "yield"});

constexpr std::size_t keyword_hash(std::string_view word) {
  return (word[0] * std::size_t{31} + word[1] * std::size_t{7} + word.back() * std::size_t{3} + word.size()) % 256;
}

// Open addressing: each entry is an index into kKeywords plus one.
constexpr auto kKeywordTable = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t i = 0; i < kKeywords.size(); ++i) {
    std::size_t place = keyword_hash(kKeywords[i]);
    while (table[place] != 0) place = (place + 1) % table.size();
    table[place] = static_cast<std::uint8_t>(i + 1);
  }
  return table;
}();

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

const std::uint8_t* bytes_of(std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); }

// The offset of the first byte that is not UTF-8, or npos.
std::size_t first_invalid_byte(std::string_view text) {
  std::size_t plain = 0;
  for (std::uint64_t word = 0; plain + sizeof word <= text.size(); plain += sizeof word) {
    std::memcpy(&word, text.data() + plain, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  const std::uint8_t* bad = u8_check(bytes_of(text) + plain, text.size() - plain);
  return bad ? static_cast<std::size_t>(bad - bytes_of(text)) : std::string_view::npos;
}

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

Character character_at(std::string_view text, std::size_t offset) {
  ucs4_t code = 0;
  const int size = u8_mbtouc(&code, bytes_of(text) + offset, text.size() - offset);
  return {code, static_cast<std::uint32_t>(size)};
}

void append_character(std::string& out, char32_t code) {
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  constexpr std::array<char32_t, 4> kLeads{0x00, 0xC0, 0xE0, 0xF0};
  out += static_cast<char>(kLeads[following] | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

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

int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}

std::uint32_t name_end(std::string_view text, std::uint32_t offset, Dialect dialect) {
  std::uint32_t at = offset;
  while (at < text.size()) {
    const auto [code, size] = character_at(text, at);
    bool belongs = code == '_' || (at == offset ? uc_is_property_xid_start(code) : uc_is_property_xid_continue(code));
    if (dialect == Dialect::Eml) {
      belongs = (belongs && code != U'ᵀ') || (at != offset && code >= U'₀' && code <= U'₉');
    }
    if (!belongs) break;
    at += size;
  }
  return at;
}

Range written_name(std::string_view text, std::uint32_t offset, Dialect dialect) {
  if (offset < text.size() && text[offset] == '`') return {offset, name_end(text, offset + 1, dialect) + 1};
  return {offset, name_end(text, offset, dialect)};
}

std::string normalise_name(std::string_view name) {
  std::size_t size = 0;
  const std::unique_ptr<std::uint8_t, decltype(&std::free)> normal(
      u8_normalize(UNINORM_NFKC, bytes_of(name), name.size(), nullptr, &size), &std::free);
  if (!normal) throw std::bad_alloc();
  return {reinterpret_cast<const char*>(normal.get()), size};
}

TokenType keyword_type(std::string_view word) {
  if (word.size() < 2 || word.size() > 8) return TokenType::Name;
  for (std::size_t place = keyword_hash(word); kKeywordTable[place] != 0; place = (place + 1) % kKeywordTable.size()) {
    const int index = kKeywordTable[place] - 1;
    if (kKeywords[index] == word) return static_cast<TokenType>(static_cast<int>(TokenType::And) + index);
  }
  return TokenType::Name;
}

const DisplayForm* display_form_at(std::string_view text) {
  for (const DisplayForm& form : kDisplayForms) {
    if (text.starts_with(form.display)) return &form;
  }
  return nullptr;
}

std::string_view display_form_of(std::string_view ascii) {
  for (const DisplayForm& form : kDisplayForms) {
    if (form.ascii == ascii) return form.display;
  }
  return ascii;
}

char from_superscript(char32_t code) {
  const std::size_t index = kSuperscripts.find(code);
  return index == std::u32string_view::npos ? '\0' : kSuperscriptMeanings[index];
}

std::string to_superscript(std::string_view ascii) {
  std::string raised;
  for (const char c : ascii) append_character(raised, kSuperscripts[kSuperscriptMeanings.find(c)]);
  return raised;
}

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
