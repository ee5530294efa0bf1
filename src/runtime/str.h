#pragma once

#include <string>
#include <string_view>

#include "runtime/heap.h"

namespace eml::rt {

// Code points, one byte each if all are below 256 and else four, so that equal strings have equal bytes.
// They follow the object in its cell, with no terminator.
struct Str : Object {
  static constexpr Kind kKind = Kind::Str;
  static constexpr uint8_t kWide = kKindFlag0;
  static constexpr uint8_t kAscii = kKindFlag1;  // set exactly when all are below 128
  static constexpr uint8_t kInterned = kKindFlag2;
  static constexpr size_t kMaxLength = (size_t{1} << 31) - 1;  // a longer one is a MemoryError

  uint32_t length;
  uint32_t cached_hash;  // 0 until computed

  bool is_wide() const { return (flags & kWide) != 0; }
  bool is_ascii() const { return (flags & kAscii) != 0; }
  size_t byte_size() const { return is_wide() ? size_t{length} * 4 : length; }
  uint8_t* narrow() { return reinterpret_cast<uint8_t*>(this + 1); }
  const uint8_t* narrow() const { return reinterpret_cast<const uint8_t*>(this + 1); }
  char32_t* wide() { return reinterpret_cast<char32_t*>(this + 1); }
  const char32_t* wide() const { return reinterpret_cast<const char32_t*>(this + 1); }
  char32_t at(size_t index) const { return is_wide() ? wide()[index] : narrow()[index]; }
  // The stored bytes, which are UTF-8 only if is_ascii().
  std::string_view bytes() const { return {reinterpret_cast<const char*>(this + 1), byte_size()}; }
};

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

uint32_t compute_hash(Str* string);  // never 0; stores it
inline uint32_t hash_str(Str* string) { return string->cached_hash != 0 ? string->cached_hash : compute_hash(string); }
inline bool str_equal(const Str* left, const Str* right) {
  return left == right || (left->is_wide() == right->is_wide() && left->bytes() == right->bytes());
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
