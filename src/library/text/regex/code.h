#pragma once

#include <cstdint>

// The code that `re._compiler` emits, and what its tests of one character mean.
namespace eml::rt::regex {

inline constexpr uint32_t kMagic = 20230612;
inline constexpr uint32_t kUnbounded = UINT32_MAX;  // as the most repeats

enum class Opcode : uint32_t {
  Failure,
  Success,
  Any,
  AnyAll,
  Assert,
  AssertNot,
  At,
  Branch,
  Category,
  Charset,
  BigCharset,
  GroupRef,
  GroupRefExists,
  In,
  Info,
  Jump,
  Literal,
  Mark,
  MaxUntil,
  MinUntil,
  NotLiteral,
  Negate,
  Range,
  Repeat,
  RepeatOne,
  Subpattern,
  MinRepeatOne,
  AtomicGroup,
  PossessiveRepeat,
  PossessiveRepeatOne,
  // GroupRef, In, Literal and NotLiteral again, for each Folding.
  GroupRefIgnore,
  InIgnore,
  LiteralIgnore,
  NotLiteralIgnore,
  GroupRefLocaleIgnore,
  InLocaleIgnore,
  LiteralLocaleIgnore,
  NotLiteralLocaleIgnore,
  GroupRefUnicodeIgnore,
  InUnicodeIgnore,
  LiteralUnicodeIgnore,
  NotLiteralUnicodeIgnore,
  RangeUnicodeIgnore,
};

enum class Place : uint32_t {
  Beginning,
  BeginningOfLine,
  BeginningOfString,
  Boundary,
  NonBoundary,
  End,
  EndOfLine,
  EndOfString,
  LocaleBoundary,
  LocaleNonBoundary,
  UnicodeBoundary,
  UnicodeNonBoundary,
};

// Each is followed by its opposite.
enum class Category : uint32_t {
  Digit = 0,
  Space = 2,
  Word = 4,
  LineBreak = 6,
  LocaleWord = 8,
  UnicodeDigit = 10,
  UnicodeSpace = 12,
  UnicodeWord = 14,
  UnicodeLineBreak = 16,
};
inline constexpr uint32_t kCategories = 18;

enum class Folding : uint8_t { None, Ascii, Locale, Unicode };

// An opcode with its way of ignoring case taken out.
struct PlainOpcode {
  Opcode opcode;
  Folding folding;
};
constexpr PlainOpcode plain_opcode(uint32_t word) {
  constexpr Opcode kFolded[] = {Opcode::GroupRef, Opcode::In, Opcode::Literal, Opcode::NotLiteral};
  const uint32_t place = word - static_cast<uint32_t>(Opcode::GroupRefIgnore);
  if (place >= 12) return {static_cast<Opcode>(word), Folding::None};
  return {kFolded[place % 4], static_cast<Folding>(place / 4 + 1)};
}

char32_t to_lower(char32_t code, Folding folding);
char32_t to_upper(char32_t code, Folding folding);

// A test is the checked code of an operation that takes one character. A set is the members that follow Opcode::In.
bool passes_test(const uint32_t* test, char32_t code);
bool is_in_set(const uint32_t* set, char32_t code);
// Whether the test gives one answer for all code points from 256 up.
bool treats_wide_alike(const uint32_t* test);
// The words that a member of a set takes, of which the first two must be readable. Zero if it is not one.
uint64_t member_size(const uint32_t* member);

}  // namespace eml::rt::regex
