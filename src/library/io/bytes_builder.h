#pragma once

#include <span>
#include <string_view>

#include "runtime/strings/str.h"

namespace eml::rt {

// A Bytes that is filled in place and grows by remapping, so that even a huge one is never held twice.
class BytesBuilder {
 public:
  size_t size() const { return bytes_ ? bytes_.as<Bytes>()->length : 0; }
  // Room for `count` more bytes, or for as many as a Bytes can hold. advance() counts those that were written.
  std::span<char> reserve(size_t count);
  void advance(size_t count) { bytes_.as<Bytes>()->length += count; }
  void append(std::string_view bytes);
  Ref finish();

 private:
  Ref bytes_;
};

// Makes `bytes` exact and unshared, with room for `size` bytes, and returns them for changing. Its length stays.
char* make_bytes_writable(Ref& bytes, size_t size);
// Gives back the room of an unshared one that is far more than its length.
void trim_bytes(Ref& bytes);

}  // namespace eml::rt
