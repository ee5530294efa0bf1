// Reading and writing the attributes of any object.
#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/python_names.h"

namespace eml::rt {
namespace {

constexpr size_t kNowhere = SIZE_MAX;
constexpr size_t kKnownMissing = 61;

size_t position_in(const std::vector<Str*>& names, const Str* name) {
  const bool is_interned = (name->flags & Str::kInterned) != 0;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i] == name || (!is_interned && str_equal(names[i], name))) return i;
  }
  return kNowhere;
}

Value* slot_of(Instance* instance, const Str* name) {
  const size_t position = position_in(details_of(instance->type).layout, name);
  return position < instance->slot_count() ? &instance->slots()[position] : nullptr;
}

// Where the attributes outside slots are.
Dict* dict_of(Value object, bool create) {
  if (!object.is_object()) return nullptr;
  if (!object.is<Instance>()) return side_dict(object.object(), create);
  auto* instance = object.as<Instance>();
  if (!instance->overflow && create) {
    instance->overflow = make_dict();
    if (!std::exchange(instance->type->instances_overflow, true)) class_changed();
  }
  return instance->overflow ? instance->overflow.as<Dict>() : nullptr;
}

void make_room_in_layout(Type* type, Str* name) {
  const std::vector<Str*>& layout = type->details->layout;
  if (state.instances_use_dicts || layout.size() == kLongestLayout || position_in(layout, name) != kNowhere) return;
  extend_layout(type, intern(to_utf8(name)));
  if (find_in_type(type, name) != nullptr) class_changed();
}

bool is_declared_slot(const Type* type, const Str* name) {
  return type->is_class && position_in(type->details->declared_slots, name) != kNowhere;
}

// The object's `__dict__`. Its type must have TypeSpec::has_dict.
Ref instance_dict(Value object) {
  if (object.is<Instance>() && !state.instances_use_dicts) return raise_gap({"__dict__, reached by a computed name,"});
  return dict_of(object, true);
}

Status replace_instance_dict(Value object, Value value) {
  if (!value.is_absent() && !value.is<Dict>()) {
    return raise(type_error, {"__dict__ must be set to a dictionary, not a '", type_name(value), "'"});
  }
  if (!object.is<Instance>() || !state.instances_use_dicts) {
    return raise_gap({"replacing the __dict__ of a '", type_name(object), "' object"});
  }
  object.as<Instance>()->overflow = value;
  return Ok{};
}

}  // namespace

Value own_attribute(Value object, Str* name) {
  if (object.is<Instance>()) {
    if (const Value* slot = slot_of(object.as<Instance>(), name)) return *slot;
  }
  const Dict* dict = dict_of(object, false);
  const DictEntry* entry = dict != nullptr ? dict_find_str(dict, name) : nullptr;
  return entry != nullptr ? entry->value : Value::absent();
}

bool store_own_attribute(Value object, Str* name, Value value) {
  if (object.is<Instance>()) {
    if (!value.is_absent()) make_room_in_layout(type_of(object), name);
    if (Value* slot = slot_of(object.as<Instance>(), name)) {
      if (value.is_absent() && slot->is_absent()) return false;
      replace(*slot, retain(value));
      return true;
    }
  }
  Dict* dict = dict_of(object, !value.is_absent());
  if (!value.is_absent()) {
    dict_set_str(dict, name, value);
    return true;
  }
  DictEntry* entry = dict != nullptr ? dict_find_str(dict, name) : nullptr;
  if (entry != nullptr) dict_remove(dict, entry);
  return entry != nullptr;
}

Ref own_attributes(Value object) {
  if (!object.is_object()) return make_dict();
  if (!object.is<Instance>()) {
    const Dict* dict = side_dict(object.object(), false);
    return dict != nullptr ? dict_copy(dict) : make_dict();
  }
  auto* instance = object.as<Instance>();
  Ref attributes = instance->overflow ? dict_copy(instance->overflow.as<Dict>()) : make_dict();
  const std::vector<Str*>& layout = details_of(instance->type).layout;
  for (size_t i = 0; i < layout.size() && i < instance->slot_count(); ++i) {
    if (!instance->slots()[i].is_absent()) dict_set_str(attributes.as<Dict>(), layout[i], instance->slots()[i]);
  }
  return attributes;
}

Status check_attribute_gap(Type* type, Str* name) {
  if (!name->is_ascii()) return Ok{};
  const std::string_view text = name->bytes();
  if (type->is_class && (text == "__firstlineno__" || text == "__static_attributes__" ||
                         (text == "__weakref__" && type->spec.has_dict))) {
    return raise_gap({"the attribute '", name, "'"});
  }
  for (Type* ancestor : details_of(type).mro) {
    if (ancestor == &object_type && !is_special_name(name)) continue;
    if (ancestor->is_class && module_name_of(ancestor).get() == Value(EML_NAME("__main__"))) continue;
    if (cpython_type_has(full_type_name(ancestor), name->bytes())) {
      return raise_gap({"the attribute '", name, "' of '", ancestor->spec.name, "'"});
    }
  }
  return Ok{};
}

Failure raise_no_attribute(Value object, Str* name) {
  return raise_attribute_error(object, name,
                               join_pieces({"'", type_name(object), "' object has no attribute '", name, "'"}));
}

Ref lookup_attribute(Value object, Str* name) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  if (found != nullptr) {
    const TypeSpec& descriptor = type_of(*found)->spec;
    if (descriptor.descriptor_get != nullptr && descriptor.descriptor_set != nullptr) {
      return bind_attribute(*found, object, type);
    }
  }
  if (const Value own = own_attribute(object, name); !own.is_absent()) return own;
  if (found != nullptr) return bind_attribute(*found, object, type);
  if (type->spec.has_dict && name->bytes() == "__dict__") return instance_dict(object);
  // hasattr in a loop asks the same question again and again.
  static constinit std::pair<const Type*, const Str*> known_missing[kKnownMissing];
  auto& known =
      known_missing[(reinterpret_cast<uintptr_t>(type) >> 3 ^ reinterpret_cast<uintptr_t>(name) >> 4) % kKnownMissing];
  if (known.first == type && known.second == name) return exhausted();
  EML_TRY(check_attribute_gap(type, name));
  if ((name->flags & Str::kInterned) != 0) known = {type, name};
  return exhausted();
}

Ref default_get_attribute(Value object, Str* name) {
  Ref result = lookup_attribute(object, name);
  if (result->is_exhausted()) return raise_no_attribute(object, name);
  return result;
}

Ref get_attribute(Value object, Str* name) {
  const auto get = type_of(object)->spec.get_attribute;
  return get != nullptr ? get(object, name) : default_get_attribute(object, name);
}

Ref find_attribute(Value object, Str* name) {
  const auto get = type_of(object)->spec.get_attribute;
  Ref result = get != nullptr ? get(object, name) : lookup_attribute(object, name);
  if (!result && catch_exception(attribute_error)) return exhausted();
  return result;
}

Status default_set_attribute(Value object, Str* name, Value value) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  if (found != nullptr) {
    if (const auto set = type_of(*found)->spec.descriptor_set) return set(Ref(*found), object, value);
  }
  if (!type->spec.has_dict && (found != nullptr || !is_declared_slot(type, name))) {
    if (found != nullptr) {
      return raise(attribute_error, {"'", type->spec.name, "' object attribute '", name, "' is read-only"});
    }
    EML_TRY(check_attribute_gap(type, name));
    if (type->spec.set_attribute != nullptr && type != &object_type) return raise_no_attribute(object, name);
    return raise_attribute_error(object, name,
                                 join_pieces({"'", type->spec.name, "' object has no attribute '", name,
                                              "' and no __dict__ for setting new attributes"}));
  }
  if (name->bytes() == "__dict__") return replace_instance_dict(object, value);
  if (store_own_attribute(object, name, value)) return Ok{};
  return is_declared_slot(type, name) ? raise_with(attribute_error, name) : raise_no_attribute(object, name);
}

Status set_attribute(Value object, Str* name, Value value) {
  const auto set = type_of(object)->spec.set_attribute;
  return set != nullptr ? set(object, name, value) : default_set_attribute(object, name, value);
}

Ref find_special(Value object, Str* name) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  return found != nullptr ? bind_attribute(*found, object, type) : exhausted();
}

Status refuse_readonly(Value /*self*/, Value /*value*/) { return raise(attribute_error, {"readonly attribute"}); }

Result<Str*> to_attribute_name(Value name) {
  if (name.is<Str>()) return name.as<Str>();
  return raise(type_error, {"attribute name must be string, not '", type_name(name), "'"});
}

}  // namespace eml::rt
