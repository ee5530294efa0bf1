#include "library/io/bytes_builder.h"

#include <algorithm>

#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

size_t room_in(const Ref& bytes) { return room_of(bytes->object()) - sizeof(Bytes); }

void move_bytes(Ref& bytes, size_t room) { bytes.slot() = grow_object(bytes->object(), sizeof(Bytes) + room); }

}  // namespace

char* make_bytes_writable(Ref& bytes, size_t size) {
  if (size > Str::kMaxLength) throw std::bad_alloc();
  if (!bytes->is_exactly<Bytes>() || bytes->object()->references != 1) {
    const std::string_view old = bytes ? bytes.as<Bytes>()->bytes() : "";
    Bytes* copy = allocate_bytes(std::max({size, old.size(), size_t{8}}));
    copy_bytes(copy->data(), old.data(), old.size());
    copy->length = static_cast<uint32_t>(old.size());
    bytes = Ref::adopt(copy);
  } else if (size > room_in(bytes)) {
    move_bytes(bytes, std::max(size, room_in(bytes) + room_in(bytes) / 4 + 32));
  }
  bytes.as<Bytes>()->cached_hash = 0;
  return reinterpret_cast<char*>(bytes.as<Bytes>()->data());
}

void trim_bytes(Ref& bytes) {
  const std::string_view content = bytes.as<Bytes>()->bytes();
  if (bytes->object()->references != 1 || room_in(bytes) <= content.size() + content.size() / 2 + 64) return;
  if (content.size() <= kLargestCell) {
    bytes = make_bytes(content);
  } else {
    move_bytes(bytes, content.size());
  }
}

std::span<char> BytesBuilder::reserve(size_t count) {
  const size_t start = size();
  if (count != 0 && start == Str::kMaxLength) throw std::bad_alloc();
  count = std::min(count, Str::kMaxLength - start);
  return {make_bytes_writable(bytes_, start + count) + start, count};
}

void BytesBuilder::append(std::string_view bytes) {
  if (bytes.empty()) return;
  const size_t start = size();
  copy_bytes(make_bytes_writable(bytes_, start + bytes.size()) + start, bytes.data(), bytes.size());
  advance(bytes.size());
}

Ref BytesBuilder::finish() {
  if (size() <= 1) return make_bytes(bytes_ ? bytes_.as<Bytes>()->bytes() : "");
  trim_bytes(bytes_);
  return std::move(bytes_);
}

}  // namespace eml::rt
