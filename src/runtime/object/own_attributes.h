#pragma once

#include "runtime/containers/sequences.h"
#include "runtime/heap/side_records.h"
#include "runtime/object/objects.h"

// The attributes that an object holds itself, in slots or in a dict.
namespace eml::rt {

// Null if it has never had any. A module's and a class's are in their dicts instead.
inline Attributes* attributes_held_by(Object* object) {
  if (object->kind == Kind::Instance) return &static_cast<Instance*>(object)->attributes;
  return has_side_record(object) ? side_record(object).attributes : nullptr;
}
Attributes& ensure_attributes(Object* object);
void free_attributes(Attributes* attributes) noexcept;  // of a side record

inline Value* spill_of(Attributes& attributes) {
  return attributes.slots()[attributes.shape->capacity - 1].as<Tuple>()->items();
}
inline Value& place_at(Attributes& attributes, uint32_t position) {
  const uint32_t first = attributes.shape->first_spilled();
  return position < first ? attributes.slots()[position] : spill_of(attributes)[position - first];
}
// For a shape that is_dictionary.
inline Dict* dictionary_of(Attributes& attributes) {
  return reinterpret_cast<Dict*>(attributes.slots()[attributes.shape->declared].object());
}

// Gives the object the attribute that `next` adds to its shape.
void append_attribute(Attributes& attributes, Shape* next, Value value);
// Moves attributes from a dict back to slots, if nothing else holds the dict and the class has stopped asking for
// dicts. Whoever reads an attribute through a dictionary shape calls this.
bool reclaim_dict(Attributes& attributes);
// Where the object keeps this attribute, or null. It holds until the object or its dict changes.
Value* own_attribute_place(Value object, Str* name);

// `__dict__`, for a type that has_dict.
Ref get_instance_dict(Value object);
Status set_instance_dict(Value object, Value dict);
// Makes the object an instance of a type with the same layout.
void change_class(Object* object, Type* type);

extern constinit Type spill_type;

}  // namespace eml::rt
