// A bytearray's storage. The type is in bytearray_type.cpp.
#include "runtime/bytes/bytearray.h"

#include <algorithm>
#include <cstring>

#include "runtime/containers/sequences.h"
#include "runtime/core/native.h"
#include "runtime/strings/str.h"

namespace eml::rt {

ByteArray::~ByteArray() {
  if (block != nullptr) free_buffer(block, capacity);
}

Status ByteArray::check_resizable() const {
  if (exports == 0) return Ok{};
  return raise(*find_exception_type("BufferError"), {"Existing exports of data: object cannot be re-sized"});
}

void ByteArray::move_to_block(size_t new_capacity) {
  EML_ASSERT(new_capacity >= length && exports == 0);
  if (start != block && length != 0) std::memmove(block, start, length);
  start = block != nullptr ? block : no_bytes;
  if (new_capacity != 0) {
    block = static_cast<char*>(resize_buffer(block, capacity, new_capacity));
  } else if (block != nullptr) {
    free_buffer(std::exchange(block, nullptr), capacity);
  }
  start = block != nullptr ? block : no_bytes;
  capacity = new_capacity;
}

Status ByteArray::resize(size_t size) {
  if (size == length) return Ok{};
  EML_TRY(check_resizable());
  if (size > Str::kMaxLength) throw std::bad_alloc();
  constexpr size_t kSlack = 16;
  if (size < length) {
    length = size;
    if (size + kSlack < capacity / 3) move_to_block(size + size / 4);
    return Ok{};
  }
  if (block == nullptr || size > capacity - (start - block)) {
    move_to_block(std::max(size, length + length / 4 + kSlack));
  }
  length = size;
  return Ok{};
}

Status ByteArray::append(std::string_view bytes) {
  const size_t old_length = length;
  const size_t offset = reinterpret_cast<uintptr_t>(bytes.data()) - reinterpret_cast<uintptr_t>(start);
  EML_TRY(resize(old_length + bytes.size()));
  std::copy_n(offset < old_length ? start + offset : bytes.data(), bytes.size(), start + old_length);
  return Ok{};
}

Status ByteArray::splice(size_t position, size_t count, size_t size) {
  EML_ASSERT(position + count <= length);
  if (size == count) return Ok{};
  EML_TRY(check_resizable());
  const size_t tail = length - position - count;
  if (size > count) {
    EML_TRY(resize(position + size + tail));
    std::memmove(start + position + size, start + position + count, tail);
    return Ok{};
  }
  // The shorter side moves.
  if (position < tail) {
    std::memmove(start + count - size, start, position);
    start += count - size;
  } else {
    std::memmove(start + position + size, start + position + count, tail);
  }
  return resize(position + size + tail);
}

Status ByteArray::repeat(int64_t times) {
  const size_t unit = length;
  const size_t count = std::max<int64_t>(0, times);
  if (unit != 0 && count > Str::kMaxLength / unit) throw std::bad_alloc();
  EML_TRY(resize(unit * count));
  for (size_t done = unit; done < length; done *= 2) std::memcpy(start + done, start, std::min(done, length - done));
  return Ok{};
}

Status ByteArray::erase_strided(const SliceBounds& bounds, size_t unit) {
  EML_TRY(check_resizable());
  if (bounds.count == 0) return Ok{};
  const size_t first = bounds.step < 0 ? bounds.start + bounds.step * (bounds.count - 1) : bounds.start;
  const size_t step = std::abs(bounds.step);
  char* kept = start + first * unit;
  for (int64_t i = 0; i < bounds.count; ++i) {
    char* from = start + (first + i * step + 1) * unit;
    kept = std::copy(from, i + 1 < bounds.count ? from + (step - 1) * unit : start + length, kept);
  }
  return resize(kept - start);
}

Ref make_bytearray(std::string_view bytes) {
  Ref result = Ref::adopt(allocate<ByteArray>(bytearray_type));
  EML_TRY(result.as<ByteArray>()->append(bytes));
  return result;
}

}  // namespace eml::rt
