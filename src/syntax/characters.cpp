#include "syntax/characters.h"

#include <uninorm.h>
#include <unistr.h>

#include <cstdlib>
#include <memory>

#include "base/unicode/database.h"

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

const std::uint8_t* bytes_of(std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); }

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

int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}

bool starts_with_joinable_keyword(std::string_view text) {
  for (const std::string_view word : {"and", "else", "for", "if", "in", "is", "not", "or"}) {
    if (text.starts_with(word)) return true;
  }
  return false;
}

std::string_view noun_of_number(std::string_view literal) {
  switch (literal.size() > 1 ? literal[1] | 32 : 0) {
    case 'x': return "hexadecimal";
    case 'o': return "octal";
    case 'b': return "binary";
    default: return (literal.back() | 32) == 'j' ? "imaginary" : "decimal";
  }
}

std::uint32_t name_end(std::string_view text, std::uint32_t offset, Dialect dialect) {
  std::uint32_t at = offset;
  while (at < text.size()) {
    const auto [code, size] = character_at(text, at);
    using namespace unicode_database;
    bool belongs = code == '_' || has_any_class(code, at == offset ? kStartsIdentifier : kContinuesIdentifier);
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

}  // namespace eml
