#pragma once

#include <string_view>

#include "runtime/heap/heap.h"

namespace eml::rt {

struct SliceBounds;

// The bytes lie anywhere in a block with room on both sides, so that taking from the front costs as little as adding
// to the end. Whatever changes the size fails with BufferError while a view is out.
struct ByteArray : Object {
  char* start = no_bytes;
  size_t length = 0;
  char* block = nullptr;
  size_t capacity = 0;
  size_t exports = 0;

  ByteArray() = default;
  ByteArray(const ByteArray&) = delete;
  ByteArray& operator=(const ByteArray&) = delete;
  ~ByteArray();

  std::string_view bytes() const { return {start, length}; }
  Status check_resizable() const;
  Status resize(size_t size);             // leaves new bytes unset
  Status append(std::string_view bytes);  // which may be its own
  // Makes the `count` bytes at `position` into `size` bytes, which the caller then writes.
  Status splice(size_t position, size_t count, size_t size);
  Status repeat(int64_t times);
  // Removes a slice, whose bounds count items of `unit` bytes.
  Status erase_strided(const SliceBounds& bounds, size_t unit);

 private:
  static inline char no_bytes[1] = {};

  void move_to_block(size_t new_capacity);
};

extern constinit Type bytearray_type;

inline bool is_bytearray(Value value) {
  return value.is_object() && value.object()->kind == Kind::Other && is_instance(value, bytearray_type);
}
Ref make_bytearray(std::string_view bytes);

}  // namespace eml::rt
