#pragma once

#include "runtime/object/type.h"

// The descriptors that inline caches can see through.
namespace eml::rt {

// A field of a named tuple.
struct TupleField : Object {
  int64_t index = 0;
  Ref doc;
};

struct FieldDescriptor : Object {
  Ref owner;  // a Type

  void traverse(Visitor visitor) { visitor(owner); }
};

// A native property.
struct GetSet : FieldDescriptor {
  const PropertyDef* definition = nullptr;
};

// A name in `__slots__`.
struct Member : FieldDescriptor {
  Ref name;
  uint32_t index = 0;  // of its slot, in instances of the owner and of its subclasses alike
};

extern constinit Type member_descriptor_type, tuple_field_type;

// Reads an attribute of the function inside a descriptor, which can be another descriptor or this very one.
Ref ask_wrapped(Ref (*read)(Value object, Str* name), Value wrapped, Str* name);
// Whether its `__isabstractmethod__` is true. An absent value is not abstract.
Result<bool> is_abstract_method(Value value);

// The index of a named tuple's field, else -1. The tuple may be shorter than that.
inline int64_t tuple_field_index(Value descriptor) {
  return type_of(descriptor) == &tuple_field_type ? descriptor.as<TupleField>()->index : -1;
}

}  // namespace eml::rt
