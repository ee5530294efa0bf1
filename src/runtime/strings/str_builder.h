#pragma once

#include <cstring>
#include <string_view>

#include "runtime/strings/str.h"

namespace eml::rt {

// memcpy, without the call for the short pieces that most text is made of.
[[gnu::always_inline]] inline void copy_bytes(void* destination, const void* source, size_t size) {
  auto* to = static_cast<uint8_t*>(destination);
  const auto* from = static_cast<const uint8_t*>(source);
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size != 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// Collects code points for one new Str. Short text stays on the stack.
class StrBuilder {
 public:
  StrBuilder() {}  // not defaulted, so that `StrBuilder{}` does not zero the inline buffer
  StrBuilder(const StrBuilder&) = delete;
  StrBuilder& operator=(const StrBuilder&) = delete;
  ~StrBuilder() {
    if (data_ != inline_) free_storage();
  }

  size_t length() const { return length_; }
  char32_t at(size_t index) const { return wide_ ? reinterpret_cast<const char32_t*>(data_)[index] : data_[index]; }

  // The text as Latin-1, if every code point is below 256.
  std::string_view narrow_bytes() const { return {reinterpret_cast<const char*>(data_), length_}; }

  void append_character(char32_t code) {
    if (code < 128 && length_ < narrow_room_) [[likely]] {
      data_[length_++] = static_cast<uint8_t>(code);
    } else if (wide_ && (length_ + 1) * sizeof(code) <= byte_room_) {
      reinterpret_cast<char32_t*>(data_)[length_++] = code;
    } else {
      fill(code, 1);
    }
  }
  void append(char ascii) { append_character(static_cast<uint8_t>(ascii)); }
  void append_ascii(std::string_view ascii) {
    if (length_ + ascii.size() <= narrow_room_) [[likely]] {
      copy_bytes(data_ + length_, ascii.data(), ascii.size());
      length_ += ascii.size();
    } else {
      append_latin1(ascii);
    }
  }
  void append(std::string_view utf8);
  void append(const Str* string) {
    if (!string->is_ascii() || string->length > 24 || length_ + 24 > narrow_room_)
      return append(string, 0, string->length);
    // A short string's cell has room for 8 or 24 bytes, and copying them all is quicker than counting.
    std::memcpy(data_ + length_, string->narrow(), 8);
    if (string->length > 8) std::memcpy(data_ + length_ + 8, string->narrow() + 8, 16);
    length_ += string->length;
  }
  void append(const Str* string, size_t start, size_t stop) {
    if (string->is_ascii()) [[likely]] {
      append_ascii({string->bytes().data() + start, stop - start});
    } else {
      append_general(string, start, stop);
    }
  }
  void append_latin1(std::string_view bytes);
  void append_repeated(char32_t code, size_t count) {
    if (code >= 128 || count > 16 || length_ + 16 > narrow_room_) return fill(code, count);
    std::memset(data_ + length_, static_cast<int>(code), 16);
    length_ += count;
  }
  void append_int(int64_t number);
  Status append_repr(Value value);
  Status append_str(Value value);

  // The text so far, as an exact str. The builder is then empty, and can be used again.
  Ref finish();
  void clear();

 private:
  static constexpr size_t kInlineBytes = 192;

  void append_general(const Str* string, size_t start, size_t stop);
  void fill(char32_t code, size_t count);
  void reserve(size_t extra, bool wide);
  void free_storage();

  uint8_t* data_ = inline_;
  size_t length_ = 0;
  size_t narrow_room_ = kInlineBytes;  // 0 once wide, so that one comparison guards the quick paths
  size_t byte_room_ = kInlineBytes;
  bool wide_ = false;
  bool ascii_ = true;
  alignas(char32_t) uint8_t inline_[kInlineBytes];
};

}  // namespace eml::rt
