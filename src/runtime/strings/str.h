#pragma once

#include <string>
#include <string_view>

#include "runtime/heap/heap.h"

namespace eml::rt {

// Code points, in the fewest bytes each (one, two or four) that hold them all, so that equal strings have equal bytes.
// They follow the object in its cell, with no terminator.
struct Str : Object {
  static constexpr Kind kKind = Kind::Str;
  static constexpr uint8_t kWide = kKindFlag0;      // some code point needs more than one byte
  static constexpr uint8_t kAscii = kKindFlag1;     // set exactly when all are below 128
  static constexpr uint8_t kInterned = kKindFlag2;  // the immortal one with this text
  static constexpr uint8_t kAstral = 128;           // with kWide: some code point needs more than two bytes
  static constexpr uint8_t kWidthFlags = kWide | kAscii | kAstral;
  static constexpr size_t kMaxLength = (size_t{1} << 31) - 1;  // a longer one is a MemoryError

  // A width is a combination of kWidthFlags. This one suits code points whose bitwise or is `bits`.
  static constexpr uint8_t width_for(char32_t bits) {
    if (bits < 0x100) return bits < 0x80 ? kAscii : 0;
    return bits < 0x10000 ? kWide : kWide | kAstral;
  }
  // The logarithm of the bytes that each code point takes.
  static constexpr unsigned shift_for(uint8_t width) { return ((width & kWide) != 0 ? 1 : 0) + width / kAstral; }

  uint32_t length;
  uint32_t cached_hash;  // 0 until computed

  uint8_t width() const { return flags & kWidthFlags; }
  bool is_wide() const { return (flags & kWide) != 0; }
  bool is_astral() const { return (flags & kAstral) != 0; }
  bool is_ascii() const { return (flags & kAscii) != 0; }
  size_t byte_size() const { return size_t{length} << shift_for(flags); }
  template <class Unit>
  Unit* units() {
    return reinterpret_cast<Unit*>(this + 1);
  }
  template <class Unit>
  const Unit* units() const {
    return reinterpret_cast<const Unit*>(this + 1);
  }
  uint8_t* narrow() { return units<uint8_t>(); }
  const uint8_t* narrow() const { return units<uint8_t>(); }
  char32_t at(size_t index) const {
    if (!is_wide()) [[likely]]
      return narrow()[index];
    return is_astral() ? units<char32_t>()[index] : units<char16_t>()[index];
  }
  // The stored bytes, which are UTF-8 only if is_ascii().
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), byte_size()}; }
};

// Calls `visit` with a pointer to the code points of a Str or a Text, as uint8_t, char16_t or char32_t.
template <class String, class Visit>
[[gnu::always_inline]] inline auto visit_units(String* string, Visit&& visit) {
  if (!string->is_wide()) [[likely]]
    return visit(string->template units<uint8_t>());
  if (!string->is_astral()) return visit(string->template units<char16_t>());
  return visit(string->template units<char32_t>());
}

struct Bytes : Object {
  static constexpr Kind kKind = Kind::Bytes;
  uint32_t length;
  uint32_t cached_hash;

  uint8_t* data() { return reinterpret_cast<uint8_t*>(this + 1); }
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), length}; }
};

extern constinit Type str_type;
extern constinit Type bytes_type;

// The immortal strings of one narrow character. Every narrow exact string of length 1 is one of these,
// so comparing such a string with a character is comparing two Values.
struct alignas(32) CharacterStr {
  Str string;
  uint8_t character[8];
};
struct CharacterTable {
  CharacterStr entries[256];
};
extern constinit CharacterTable characters;
inline Str* narrow_character(uint8_t code) { return &characters.entries[code].string; }

// UTF-8 here may hold surrogates, as three bytes each.
Ref make_str(std::string_view utf8);
Ref make_character(char32_t code);
Ref make_bytes(std::string_view bytes);
std::string to_utf8(const Str* string);
void append_utf8(std::string& out, const Str* string);

// The one immortal Str with this text. Attribute and keyword names are usually interned, but need not be.
Str* intern(std::string_view utf8);
Str* intern(Str* string);
// As intern, for the texts that a program can make without end: the Str is freed some time after its last use.
Ref share_str(Str* string);

uint32_t compute_hash(Str* string);  // never 0; stores it
inline uint32_t hash_str(Str* string) { return string->cached_hash != 0 ? string->cached_hash : compute_hash(string); }
inline bool str_equal(const Str* left, const Str* right) {
  return left == right || (left->length == right->length && left->width() == right->width() &&
                           __builtin_memcmp(left->narrow(), right->narrow(), left->byte_size()) == 0);
}
int str_compare(const Str* left, const Str* right);
bool str_contains(const Str* text, const Str* part);

Ref str_concat(const Str* left, const Str* right);
Ref str_concat_all(const Value* strings, size_t count);
// Appends to an exact string: in place, with room to spare, if `left` is its only reference.
// If memory runs out, `left` is unchanged.
void str_append(Ref& left, const Str* right);
Ref str_substring(Str* string, size_t start, size_t stop);  // start <= stop <= length
Ref str_percent_format(Str* format, Value arguments);

}  // namespace eml::rt

// The interned Str for a literal, looked up once.
#define EML_NAME(text)                                              \
  ([]() -> ::eml::rt::Str* {                                        \
    static constinit ::eml::rt::Str* name = nullptr;                \
    return name != nullptr ? name : name = ::eml::rt::intern(text); \
  }())
