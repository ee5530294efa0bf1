#pragma once

#include <cstring>
#include <string_view>

#include "runtime/str.h"

namespace eml::rt {

// Collects code points for one new Str. Short text stays on the stack.
class StrBuilder {
 public:
  StrBuilder() = default;  // NOLINT(*-member-init): the inline buffer is written before it is read
  StrBuilder(const StrBuilder&) = delete;
  StrBuilder& operator=(const StrBuilder&) = delete;
  ~StrBuilder() {
    if (data_ != inline_) free_storage();
  }

  size_t length() const { return length_; }
  char32_t at(size_t index) const { return wide_ ? reinterpret_cast<const char32_t*>(data_)[index] : data_[index]; }

  void append_character(char32_t code) {
    if (code < 128 && length_ < narrow_room_) [[likely]] {
      data_[length_++] = static_cast<uint8_t>(code);
    } else {
      append_repeated(code, 1);
    }
  }
  void append(char ascii) { append_character(static_cast<uint8_t>(ascii)); }
  void append_ascii(std::string_view ascii) {
    if (length_ + ascii.size() <= narrow_room_ && !ascii.empty()) [[likely]] {
      std::memcpy(data_ + length_, ascii.data(), ascii.size());
      length_ += ascii.size();
    } else {
      append_latin1(ascii);
    }
  }
  void append(std::string_view utf8);
  void append(const Str* string) { append(string, 0, string->length); }
  void append(const Str* string, size_t start, size_t stop) {
    if (string->is_ascii()) [[likely]] {
      append_ascii({string->bytes().data() + start, stop - start});
    } else {
      append_general(string, start, stop);
    }
  }
  void append_latin1(std::string_view bytes);
  void append_repeated(char32_t code, size_t count);
  void append_int(int64_t number);
  Status append_repr(Value value);
  Status append_str(Value value);

  // The text so far, as an exact str. The builder is then empty, and can be used again.
  Ref finish();
  void clear();

 private:
  static constexpr size_t kInlineBytes = 192;

  void append_general(const Str* string, size_t start, size_t stop);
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
