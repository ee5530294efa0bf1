#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "runtime/bytes/bytearray.h"
#include "runtime/strings/str_builder.h"

// What str, bytes and bytearray have in common, so that their operations are written once.
namespace eml::rt {

inline bool is_bytes_like(Value value) { return value.is<Bytes>() || is_bytearray(value); }
// The view lasts until the program's code next runs. Else "a bytes-like object is required, not 'str'".
Result<std::string_view> bytes_of(Value value);
// bytes(value) for what has __bytes__, is bytes-like, or yields ints.
Ref convert_to_bytes(Value value);

Str* empty_str();

// The caller writes the code points, which must need exactly `width`. `length` is at least 2, unless the string is
// wide.
[[gnu::always_inline]] inline Str* allocate_str(size_t length, uint8_t width) {
  if (length > Str::kMaxLength) throw std::bad_alloc();
  // As allocate<Str>(), but always inline and with the header written once: short strings spend most of their time
  // here.
  const size_t bytes = sizeof(Str) + (length << Str::shift_for(width));
  const auto size_class = static_cast<uint8_t>(bytes <= kLargestCell ? size_class_for(bytes) : 0);
  return new (allocate_cell(bytes, false))
      Str{{1, Kind::Str, Kind::Str, width, size_class, &str_type}, static_cast<uint32_t>(length), 0};
}
Bytes* allocate_bytes(size_t length);

// Every string's cell has room for eight bytes, so its first bytes can be read as a word. `size` is from 1 to 8.
inline uint64_t short_word(const Str* string, size_t size) {
  static_assert(std::endian::native == std::endian::little);
  uint64_t word = 0;
  std::memcpy(&word, string->narrow(), 8);
  return word & (UINT64_MAX >> (64 - 8 * size));
}

// The width of strings joined together, from the bitwise or and the bitwise and of their flags.
constexpr uint8_t combined_width(unsigned any_flags, unsigned all_flags) {
  return (any_flags & (Str::kWide | Str::kAstral)) | (all_flags & Str::kAscii);
}

// `target` is at least as wide as `source`.
void copy_to_wide(Str* target, size_t offset, const Str* source);
[[gnu::always_inline]] inline void copy_code_points(Str* target, size_t offset, const Str* source) {
  if (target->is_wide()) [[unlikely]]
    return copy_to_wide(target, offset, source);
  copy_bytes(target->narrow() + offset, source->narrow(), source->length);
}

// Short text is put together on the stack, where a copy may run over by kCopySlack bytes.
inline constexpr size_t kShortText = 256;
inline constexpr size_t kCopySlack = 8;
[[gnu::always_inline]] inline char* copy_with_slack(char* target, const Str* narrow) {
  // A short string's cell is a whole number of words.
  size_t done = 0;
  do {
    std::memcpy(target + done, narrow->narrow() + done, 8);
  } while ((done += 8) < narrow->length);
  return target + narrow->length;
}

[[gnu::always_inline]] inline Ref make_narrow_str(std::string_view bytes, uint8_t width) {
  if (bytes.size() <= 1) return bytes.empty() ? empty_str() : narrow_character(bytes[0]);
  Str* string = allocate_str(bytes.size(), width);
  copy_bytes(string->narrow(), bytes.data(), bytes.size());
  return Ref::adopt(string);
}
inline Ref make_ascii(std::string_view ascii) { return make_narrow_str(ascii, Str::kAscii); }
// `size` characters that lie inside an ASCII Str. Its header makes it safe to read a word that ends with them, so that
// the copy need not branch on each size.
[[gnu::always_inline]] inline Ref copy_ascii_from_str(const uint8_t* start, size_t size) {
  if (size <= 1) return size == 0 ? empty_str() : narrow_character(*start);
  Str* string = allocate_str(size, Str::kAscii);
  if (size <= 8) {
    uint64_t word = 0;
    std::memcpy(&word, start + size - 8, 8);
    word >>= 64 - 8 * size;
    std::memcpy(string->narrow(), &word, 8);
  } else if (size <= 24) {
    for (const size_t offset : {size_t{0}, size / 2 - 4, size - 8})
      std::memcpy(string->narrow() + offset, start + offset, 8);
  } else {
    std::memcpy(string->narrow(), start, size);
  }
  return Ref::adopt(string);
}
Ref make_latin1(std::string_view bytes);
Ref make_str_from_code_points(std::u16string_view codes);
Ref make_str_from_code_points(std::u32string_view codes);
Ref exact_str(Str* string);

size_t ascii_prefix_length(std::string_view bytes);
inline bool is_all_ascii(std::string_view bytes) { return ascii_prefix_length(bytes) == bytes.size(); }
constexpr bool is_ascii_space(char32_t code) { return code == ' ' || (code >= '\t' && code <= '\r'); }
uint32_t hash_bytes(std::string_view bytes);  // never 0
// As \xhh, \uhhhh or \Uhhhhhhhh.
void append_escape(StrBuilder& out, char32_t code);

enum class Flavor : uint8_t { Str, Bytes, ByteArray };

// A new exact object, whose code points the caller writes. Only a str has a width, and the rules of allocate_str.
struct Blank {
  Ref object;
  uint8_t* data;
};
Blank make_blank(Flavor flavor, size_t length, uint8_t width);

inline constexpr size_t kNotFound = SIZE_MAX;

// A view of a str, bytes or bytearray. One of a bytearray lasts until the program's code next runs.
class Text {
 public:
  explicit Text(const Str* string)
      : data_(string->narrow()),
        length_(string->length),
        owner_(string),
        flavor_(Flavor::Str),
        width_(string->width()) {}
  explicit Text(Value value) : Text(value.object()->kind == Kind::Str ? Text(value.as<Str>()) : of_bytes(value)) {}
  explicit Text(std::string_view bytes, Flavor flavor = Flavor::Bytes)
      : data_(reinterpret_cast<const uint8_t*>(bytes.data())), length_(bytes.size()), flavor_(flavor) {}

  size_t length() const { return length_; }
  Flavor flavor() const { return flavor_; }
  bool is_str() const { return flavor_ == Flavor::Str; }
  uint8_t width() const { return width_; }
  bool is_wide() const { return (width_ & Str::kWide) != 0; }
  bool is_astral() const { return (width_ & Str::kAstral) != 0; }
  bool is_ascii() const { return width_ == Str::kAscii; }  // known only for a str
  template <class Unit>
  const Unit* units() const {
    return reinterpret_cast<const Unit*>(data_);
  }
  char32_t operator[](size_t index) const {
    if (!is_wide()) [[likely]]
      return data_[index];
    return is_astral() ? units<char32_t>()[index] : units<char16_t>()[index];
  }
  std::string_view bytes() const { return {units<char>(), length_ << Str::shift_for(width_)}; }

  // An exact object of the same flavor.
  Ref slice(size_t start, size_t stop) const {
    if (is_ascii() && stop - start != length_) [[likely]]
      return copy_ascii_from_str(data_ + start, stop - start);
    return slice_general(start, stop);
  }
  Ref whole() const { return slice_general(0, length_); }
  Ref finish(StrBuilder& builder) const;
  void append_to(StrBuilder& out, size_t start, size_t stop) const {
    if (is_str()) {
      out.append(owner_.as<Str>(), start, stop);
    } else {
      out.append_latin1(bytes().substr(start, stop - start));
    }
  }
  void append_to(StrBuilder& out) const { append_to(out, 0, length_); }

  // All of these need start <= stop <= length().
  bool matches_at(const Text& part, size_t start) const {
    if (part.length_ > length_ - start) return false;
    return part.length_ == 0 || ((*this)[start] == part[0] && (part.length_ == 1 || matches_rest(part, start)));
  }
  size_t find(char32_t code, size_t start, size_t stop) const {
    if (is_wide() || code >= 256) [[unlikely]]
      return find_wide(code, start, stop);
    const void* found = std::memchr(data_ + start, static_cast<int>(code), stop - start);
    return found != nullptr ? static_cast<const uint8_t*>(found) - data_ : kNotFound;
  }
  size_t find(const Text& part, size_t start, size_t stop) const {
    return part.length_ == 1 ? find(part[0], start, stop) : find_longer(part, start, stop);
  }
  size_t find_last(const Text& part, size_t start, size_t stop) const;
  bool has(char32_t code) const { return length_ == 1 ? (*this)[0] == code : find(code, 0, length_) != kNotFound; }

 private:
  static Text of_bytes(Value value);
  Ref slice_general(size_t start, size_t stop) const;
  size_t find_wide(char32_t code, size_t start, size_t stop) const;
  size_t find_longer(const Text& part, size_t start, size_t stop) const;
  bool matches_rest(const Text& part, size_t start) const;

  const uint8_t* data_;
  size_t length_;
  Value owner_;
  Flavor flavor_;
  uint8_t width_ = 0;
};

// Operations of TypeSpec that suit all three types.
Result<int64_t> text_length(Value self);
Ref text_get_item(Value self, Value key);
Ref text_repeat(Value self, int64_t times);
Ref text_iterate(Value self);

// Between quotes and with escapes, as repr shows it.
void append_quoted(StrBuilder& out, const Text& text);
Ref bytes_percent_format(Value format, Value arguments);

}  // namespace eml::rt
