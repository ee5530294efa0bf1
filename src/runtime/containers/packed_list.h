#pragma once

#include "runtime/containers/sequences.h"

// A long list that is made as `[False] * n` keeps a byte for each item, at the start of a buffer of the usual size
// whose other pages stay untouched. Only indexing, length and freeing know of that. Value::as<List>() unpacks it for
// all else, once and for good, which costs what filling it would have.
namespace eml::rt {

// A shorter list fits the processor's caches as it is.
inline constexpr size_t kLeastPacked = 16384;

inline bool is_packed_list(Value value) { return value.is_object() && value.object()->exact == Kind::PackedList; }

// Of any list, which stays as it is.
inline uint32_t list_size(Value list) { return static_cast<const List*>(list.object())->size; }

// The list is new and empty, and is filled to its capacity.
void fill_packed(List* list, bool item);

// Null unless the list is packed, and the key is a small int within it.
inline uint8_t* packed_item(Value list, Value key) {
  if (!is_packed_list(list) || !key.is_small()) return nullptr;
  const int64_t index = key.as_small() < 0 ? key.as_small() + list_size(list) : key.as_small();
  if (index < 0 || index >= list_size(list)) return nullptr;
  return reinterpret_cast<uint8_t*>(static_cast<List*>(list.object())->items) + index;
}

}  // namespace eml::rt
