#include "runtime/object/own_attributes.h"

#include <algorithm>

#include "runtime/core/prelude.h"
#include "runtime/object/module.h"
#include "runtime/object/object_model.h"

namespace eml::rt {

// Unlike a tuple's items, attributes are released in the order of their coming.
constinit Type spill_type{{.name = "spill", .kind = Kind::Tuple, .dispose = [](Object* spill) {
                             for (const Value value : static_cast<Tuple*>(spill)->span()) release(value);
                           }}};

namespace {

size_t bytes_for(const Shape* shape) { return sizeof(Attributes) + shape->capacity * sizeof(Value); }

// For a shape that is full. Afterwards the last slot holds a spill with room for `needed` values.
void widen_spill(Attributes& attributes, size_t needed) {
  const Shape* shape = attributes.shape;
  Value& last = attributes.slots()[shape->capacity - 1];
  const std::span<const Value> old = shape->has_spill() ? last.as<Tuple>()->span() : std::span<const Value>(&last, 1);
  if (needed <= old.size()) return;
  Tuple* spill = allocate_tuple((needed + needed / 2) | 1);
  become_subclass(spill, &spill_type);
  std::fill(std::copy(old.begin(), old.end(), spill->items()), spill->items() + spill->size, Value::absent());
  if (shape->has_spill()) free_object(last.object());
  last = spill;
}

// The values of all attributes that are not in `__slots__`, or their dict. The object is left with none.
std::vector<Ref> take_values(Attributes& attributes) {
  Shape* shape = attributes.shape;
  Shape* empty = empty_shape(shape->type, shape->capacity);
  std::vector<Ref> values(shape->is_dictionary ? 1 : shape->count);
  for (uint32_t i = 0; i < values.size(); ++i) {
    values[i] = Ref::adopt(std::exchange(place_at(attributes, shape->declared + i), Value::absent()));
  }
  if (shape->has_spill()) replace(attributes.slots()[shape->capacity - 1], Value::absent());
  attributes.shape = empty;
  return values;
}

// Returns what it held, which the caller frees once the object is whole.
std::vector<Ref> install_dict(Attributes& attributes, Ref dict) {
  Shape* shape = dictionary_shape(attributes.shape);
  std::vector<Ref> old = take_values(attributes);
  attributes.slots()[shape->declared] = dict.take();
  attributes.shape = shape;
  return old;
}

Ref copy_to_dict(Attributes& attributes) {
  const Shape* shape = attributes.shape;
  if (shape->is_dictionary) return dict_copy(dictionary_of(attributes));
  Ref dict = make_dict();
  if (shape->count != 0) dict_reserve(dict.as<Dict>(), shape->count);
  for (uint32_t i = 0; i < shape->count; ++i) {
    Str* name = shape->name_at(i);
    dict_insert_new(dict.as<Dict>(), name, hash_str(name), place_at(attributes, shape->declared + i));
  }
  return dict;
}

// Going to a dict and back costs about as much as this many reads from a dict do.
void postpone_reclaiming(Attributes& attributes) {
  attributes.shape->type->details->reclaim_countdown =
      8 * (std::min<int32_t>(dictionary_of(attributes)->size, 1000) + 4);
}

Dict* ensure_dict(Attributes& attributes) {
  if (!attributes.shape->is_dictionary) {
    Ref dict = copy_to_dict(attributes);
    Shape* shape = dictionary_shape(attributes.shape);
    // The dict holds every value, so nothing is finalized here.
    for (Value& slot : attributes.all_slots().subspan(shape->declared)) replace(slot, Value::absent());
    attributes.slots()[shape->declared] = dict.take();
    attributes.shape = shape;
  }
  postpone_reclaiming(attributes);
  return dictionary_of(attributes);
}

void add_attribute(Attributes& attributes, Str* name, Value value) {
  Shape* next = attributes.shape->is_dictionary ? nullptr : shape_with(attributes.shape, name);
  if (next != nullptr) {
    append_attribute(attributes, next, value);
  } else {
    dict_set_str(ensure_dict(attributes), name, value);
  }
}

// The shape that lacks one attribute. Null if many would have to move, or any that are spilled.
Shape* shape_without(Shape* shape, uint32_t index) {
  constexpr uint32_t kMostMoved = 6;
  if (shape->has_spill() || shape->count - index - 1 > kMostMoved) return nullptr;
  Shape* result = shape;
  while (result->count > index) result = result->parent;
  for (uint32_t i = index + 1; i < shape->count && result != nullptr; ++i)
    result = shape_with(result, shape->name_at(i));
  return result;
}

void remove_attribute(Attributes& attributes, Str* name, uint32_t position) {
  Shape* smaller = shape_without(attributes.shape, position - attributes.shape->declared);
  if (smaller == nullptr) {
    Dict* dict = ensure_dict(attributes);
    dict_remove(dict, dict_find_str(dict, name));
    return;
  }
  Value* const end = attributes.slots() + smaller->declared + smaller->count;
  std::rotate(attributes.slots() + position, attributes.slots() + position + 1, end + 1);
  attributes.shape = smaller;
  replace(*end, Value::absent());
}

// The dict that has the object's own attributes, if one does.
Dict* dict_in_use(Object* object) {
  if (object->kind == Kind::Module) return static_cast<Module*>(object)->variables();
  if (object->kind == Kind::Type) return attributes_of(static_cast<Type*>(object));
  Attributes* attributes = attributes_held_by(object);
  return attributes != nullptr && attributes->shape->is_dictionary ? dictionary_of(*attributes) : nullptr;
}

}  // namespace

Attributes& ensure_attributes(Object* object) {
  if (Attributes* attributes = attributes_held_by(object)) return *attributes;
  Shape* shape = first_shape(object->type);
  SideRecord& record = ensure_side_record(object);
  record.attributes = new (allocate_buffer(bytes_for(shape))) Attributes{shape};
  std::fill_n(record.attributes->slots(), shape->capacity, Value::absent());
  return *record.attributes;
}

void free_attributes(Attributes* attributes) noexcept {
  for (const Value value : attributes->all_slots()) release(value);
  free_buffer(attributes, bytes_for(attributes->shape));
}

void append_attribute(Attributes& attributes, Shape* next, Value value) {
  EML_ASSERT(next->parent == attributes.shape);
  const uint32_t position = next->declared + next->count - 1;
  if (next->has_spill()) widen_spill(attributes, position - next->first_spilled() + 1);
  attributes.shape = next;
  place_at(attributes, position) = retain(value);
}

bool reclaim_dict(Attributes& attributes) {
  Dict* dict = dictionary_of(attributes);
  int32_t& countdown = attributes.shape->type->details->reclaim_countdown;
  if (dict->references != 1 || dict->exact != Kind::Dict) return false;
  if (countdown > 0) {
    --countdown;
    return false;
  }
  // The shapes come first, as there may be none to be had.
  Shape* shape = first_shape(attributes.shape->type);
  if (shape->capacity != attributes.shape->capacity) shape = empty_shape(shape->type, attributes.shape->capacity);
  size_t position = 0;
  while (const DictEntry* entry = shape != nullptr ? dict->next_entry(position) : nullptr) {
    shape = entry->key.is_exactly<Str>() ? shape_with(shape, entry->key.as<Str>()) : nullptr;
  }
  if (shape == nullptr) {
    postpone_reclaiming(attributes);
    return false;
  }
  const std::vector<Ref> held = take_values(attributes);
  position = 0;
  while (const DictEntry* entry = dict->next_entry(position))
    add_attribute(attributes, entry->key.as<Str>(), entry->value);
  return true;
}

Value* own_attribute_place(Value object, Str* name) {
  if (!object.is_object()) return nullptr;
  if (const Dict* dict = dict_in_use(object.object())) {
    DictEntry* entry = dict_find_str(dict, name);
    return entry != nullptr ? &entry->value : nullptr;
  }
  Attributes* attributes = attributes_held_by(object.object());
  const uint32_t position = attributes != nullptr ? attributes->shape->find(name) : Shape::kNowhere;
  return position != Shape::kNowhere ? &place_at(*attributes, position) : nullptr;
}

Value own_attribute(Value object, Str* name) {
  const Value* place = own_attribute_place(object, name);
  return place != nullptr ? *place : Value::absent();
}

bool store_own_attribute(Value object, Str* name, Value value) {
  if (object.is<Type>()) return store_class_attribute(object.as<Type>(), name, value);
  if (Dict* dict = dict_in_use(object.object())) {
    const Ref held = dict;
    if (!value.is_absent()) {
      dict_set_str(dict, name, value);
      return true;
    }
    DictEntry* entry = dict_find_str(dict, name);
    if (!object.has_kind(Kind::Module)) postpone_reclaiming(*attributes_held_by(object.object()));
    if (entry != nullptr) dict_remove(dict, entry);
    return entry != nullptr;
  }
  if (value.is_absent() && attributes_held_by(object.object()) == nullptr) return false;
  Attributes& attributes = ensure_attributes(object.object());
  const uint32_t position = attributes.shape->find(name);
  if (position == Shape::kNowhere) {
    if (!value.is_absent()) add_attribute(attributes, name, value);
    return !value.is_absent();
  }
  if (value.is_absent()) {
    remove_attribute(attributes, name, position);
  } else {
    replace(place_at(attributes, position), retain(value));
  }
  return true;
}

Ref own_attributes(Value object) {
  if (!object.is_object()) return make_dict();
  if (const Dict* dict = dict_in_use(object.object())) return dict_copy(dict);
  Attributes* attributes = attributes_held_by(object.object());
  return attributes != nullptr ? copy_to_dict(*attributes) : make_dict();
}

Dict* side_dict(Object* object, bool create) {
  if (object->kind == Kind::Module) return static_cast<Module*>(object)->variables();
  if (!create && attributes_held_by(object) == nullptr) return nullptr;
  return ensure_dict(ensure_attributes(object));
}

Ref get_instance_dict(Value object) {
  if (object.is<Type>()) return make_mapping_proxy(attributes_of(object.as<Type>()));
  return side_dict(object.object(), true);
}

Status set_instance_dict(Value object, Value dict) {
  if (object.is<Type>()) return raise(attribute_error, {"attribute '__dict__' of 'type' objects is not writable"});
  if (object.has_kind(Kind::Module)) return refuse_readonly(object, dict);
  if (dict.is_absent() && builtin_base_of(type_of(object))->spec.has_dict) {
    return raise(type_error, {"cannot delete __dict__"});
  }
  if (!dict.is_absent() && !dict.is<Dict>()) {
    return raise(type_error, {"__dict__ must be set to a dictionary, not a '", type_name(dict), "'"});
  }
  Attributes& attributes = ensure_attributes(object.object());
  if (dict.is_absent()) {
    take_values(attributes);
  } else {
    const std::vector<Ref> old = install_dict(attributes, dict);
    postpone_reclaiming(attributes);
  }
  return Ok{};
}

void change_class(Object* object, Type* type) {
  Type* old = object->type;
  if (old == type) return;
  if (Attributes* attributes = attributes_held_by(object)) {
    const Shape* shape = attributes->shape;
    Shape* empty = empty_shape(type, shape->capacity);
    const std::vector<Ref> values = take_values(*attributes);
    attributes->shape = empty;
    if (shape->is_dictionary) install_dict(*attributes, values.front());
    for (uint32_t i = 0; i < shape->count; ++i) add_attribute(*attributes, shape->name_at(i), values[i]);
  }
  if (object->kind != Kind::Instance && object->kind != Kind::Type) {
    object->exact = type->is_class ? Kind::Other : object->kind;
  }
  object->type = type;
  if (type->is_class) join_class(object, type);
  if (old->is_class) release(old);
}

}  // namespace eml::rt
