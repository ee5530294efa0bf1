#include "library/text/regex/code.h"

#include <cctype>

#include "runtime/strings/unicode.h"

namespace eml::rt::regex {
namespace {

constexpr uint32_t kBitmapWords = 8;
constexpr uint32_t kBlockIndexWords = 64;

bool has_bit(const uint32_t* bitmap, char32_t code) { return (bitmap[code / 32] >> (code % 32) & 1) != 0; }

char32_t first_in_case(char32_t code, unicode::Case wanted) {
  char32_t mapped[3];
  unicode::map_case(code, wanted, mapped);
  return mapped[0];
}

bool is_in_category(Category category, char32_t code) {
  switch (category) {
    case Category::Digit: return code - '0' < 10;
    case Category::Space: return code == ' ' || code - '\t' < 5;
    case Category::Word: return code == '_' || (code < 128 && unicode::is_alphanumeric(code));
    case Category::LineBreak: return code == '\n';
    case Category::LocaleWord: return code == '_' || (code < 256 && std::isalnum(static_cast<int>(code)) != 0);
    case Category::UnicodeDigit: return unicode::is_decimal(code);
    case Category::UnicodeSpace: return unicode::is_space(code);
    case Category::UnicodeWord: return code == '_' || unicode::is_alphanumeric(code);
    case Category::UnicodeLineBreak: return unicode::is_line_break(code);
  }
  return false;
}

bool is_member(const uint32_t* member, char32_t code) {
  const auto is_in_range = [&](char32_t value) { return value >= member[1] && value <= member[2]; };
  switch (static_cast<Opcode>(member[0])) {
    case Opcode::Literal: return code == member[1];
    case Opcode::Category:
      return is_in_category(static_cast<Category>(member[1] & ~1U), code) == ((member[1] & 1) == 0);
    case Opcode::Range: return is_in_range(code);
    case Opcode::RangeUnicodeIgnore: return is_in_range(code) || is_in_range(to_upper(code, Folding::Unicode));
    case Opcode::Charset: return code < 256 && has_bit(member + 1, code);
    case Opcode::BigCharset: {
      if (code >= 0x10000) return false;
      const size_t block = reinterpret_cast<const uint8_t*>(member + 2)[code >> 8];
      return has_bit(member + 2 + kBlockIndexWords + block * kBitmapWords, code & 255);
    }
    default: return false;
  }
}

}  // namespace

char32_t to_lower(char32_t code, Folding folding) {
  if (folding == Folding::None) return code;
  if (folding == Folding::Locale) return code < 256 ? std::tolower(static_cast<int>(code)) : code;
  if (code < 128 || folding == Folding::Ascii) return code - 'A' < 26 ? code | 0x20 : code;
  return first_in_case(code, unicode::Case::Lower);
}

char32_t to_upper(char32_t code, Folding folding) {
  if (folding == Folding::Locale) return code < 256 ? std::toupper(static_cast<int>(code)) : code;
  return first_in_case(code, unicode::Case::Upper);
}

uint64_t member_size(const uint32_t* member) {
  switch (static_cast<Opcode>(member[0])) {
    case Opcode::Negate: return 1;
    case Opcode::Literal:
    case Opcode::Category: return 2;
    case Opcode::Range:
    case Opcode::RangeUnicodeIgnore: return 3;
    case Opcode::Charset: return 1 + kBitmapWords;
    case Opcode::BigCharset: return 2 + kBlockIndexWords + uint64_t{member[1]} * kBitmapWords;
    default: return 0;
  }
}

bool is_in_set(const uint32_t* set, char32_t code) {
  bool is_negated = false;
  for (; static_cast<Opcode>(*set) != Opcode::Failure; set += member_size(set)) {
    if (static_cast<Opcode>(*set) == Opcode::Negate) is_negated = !is_negated;
    if (is_member(set, code)) return !is_negated;
  }
  return is_negated;
}

bool passes_test(const uint32_t* test, char32_t code) {
  const auto [opcode, folding] = plain_opcode(test[0]);
  const char32_t lower = to_lower(code, folding);
  const bool tries_upper = folding == Folding::Locale;
  switch (opcode) {
    case Opcode::Any: return code != '\n';
    case Opcode::AnyAll: return true;
    case Opcode::In: return is_in_set(test + 2, lower) || (tries_upper && is_in_set(test + 2, to_upper(code, folding)));
    case Opcode::Literal:
    case Opcode::NotLiteral:
      return (lower == test[1] || (tries_upper && (code == test[1] || to_upper(code, folding) == test[1]))) ==
             (opcode == Opcode::Literal);
    default: return is_member(test, code);
  }
}

bool treats_wide_alike(const uint32_t* test) {
  const auto is_narrow = [](const uint32_t* member) {
    switch (static_cast<Opcode>(member[0])) {
      case Opcode::Literal: return member[1] < 256;
      case Opcode::Range: return member[2] < 256;
      case Opcode::Category: return member[1] < static_cast<uint32_t>(Category::UnicodeDigit);
      case Opcode::RangeUnicodeIgnore:
      case Opcode::BigCharset: return false;
      default: return true;
    }
  };
  const auto [opcode, folding] = plain_opcode(test[0]);
  if (folding == Folding::Unicode) return false;
  if (opcode == Opcode::Literal || opcode == Opcode::NotLiteral) return test[1] < 256;
  if (opcode != Opcode::In) return is_narrow(test);
  for (const uint32_t* member = test + 2; static_cast<Opcode>(*member) != Opcode::Failure;
       member += member_size(member)) {
    if (!is_narrow(member)) return false;
  }
  return true;
}

}  // namespace eml::rt::regex
