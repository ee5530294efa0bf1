#pragma once

#include <string>
#include <string_view>

#include "runtime/strings/str.h"

namespace eml::rt {

// The fault of a character that more bytes could finish.
inline constexpr char kUnexpectedEnd[] = "unexpected end of data";

// `surrogateescape` keeps a byte that is not text as this code point plus the byte.
inline constexpr char32_t kEscapedByteBase = 0xDC00;

struct Utf8Sequence {
  char32_t code = 0;
  size_t size = 0;              // the bytes that it takes, or that are at fault
  const char* fault = nullptr;  // CPython's reason, or null
};
// The character at the front of `bytes`, which is not empty.
Utf8Sequence read_utf8(std::string_view bytes, bool allow_surrogates);
void append_utf8_character(std::string& out, char32_t code);
void append_utf8(std::string& out, const Str* string, size_t start, size_t stop);

// A Bytes. Empty, with no exception, if the text has a surrogate.
Ref encode_valid_utf8(const Str* string);
// Empty, with no exception, if the bytes have a fault. Unless `is_final`, an unfinished character is left in `bytes`.
Ref decode_valid_utf8(std::string_view& bytes, bool is_final);

}  // namespace eml::rt
