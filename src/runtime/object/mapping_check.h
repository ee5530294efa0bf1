#pragma once

#include "runtime/object/type.h"

namespace eml::rt {

// Whether its subscript may take any key. Sequences pass for mappings, but not a deque, which takes only an index.
inline bool passes_for_mapping(Value value) {
  const Type* type = type_of(value);
  const Type* native = type;
  while (native->is_class && native->spec.base != nullptr) native = native->spec.base;
  return type->spec.get_item != nullptr &&
         (native->spec.get_item != type->spec.get_item || native->spec.name != "collections.deque");
}

}  // namespace eml::rt
