#pragma once

#include "runtime/type.h"

// The descriptors that inline caches can see through.
namespace eml::rt {

// A field of a named tuple.
struct TupleField : Object {
  int64_t index = 0;
  Ref doc;
};

extern constinit Type member_descriptor_type, tuple_field_type;

// A `__slots__` descriptor, whose value lives in the layout slot of its name. Most slots have none in their class.
inline bool is_slot_member(Value descriptor) { return type_of(descriptor) == &member_descriptor_type; }
// The index of a named tuple's field, else -1. The tuple may be shorter than that.
inline int64_t tuple_field_index(Value descriptor) {
  return type_of(descriptor) == &tuple_field_type ? descriptor.as<TupleField>()->index : -1;
}

}  // namespace eml::rt
