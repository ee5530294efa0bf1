#include "runtime/containers/packed_list.h"

#include <cstring>

namespace eml::rt {

void fill_packed(List* list, bool item) {
  EML_ASSERT(list->exact == Kind::List && list->size == 0 && list->references == 1);
  std::memset(static_cast<void*>(list->items), item ? 1 : 0, list->capacity);
  list->size = list->capacity;
  list->exact = Kind::PackedList;
}

// From the end, so that an item covers only bytes that have been read.
void unpack_list(Object* list) noexcept {
  Value* const items = static_cast<List*>(list)->items;
  const auto* bytes = reinterpret_cast<const uint8_t*>(items);
  for (size_t i = list_size(list); i-- > 0;) items[i] = Value::boolean(bytes[i] != 0);
  list->exact = Kind::List;
}

}  // namespace eml::rt
