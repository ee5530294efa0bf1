// Making a class: its bases, method resolution order and layout.
#include <algorithm>
#include <memory>

#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/special_methods.h"

namespace eml::rt {
namespace {

using Types = std::vector<Type*>;

template <class T>
bool holds(const std::vector<T>& items, T item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

// Every class, so that a leak checker sees them as reachable.
Types& all_classes() {
  static auto* const classes = new Types;
  return *classes;
}

Result<Types> check_bases(const Tuple* bases) {
  Types types;
  for (Value base : bases->span()) {
    if (type_of(base) == &generic_alias_type) base = alias_origin(base);
    if (!base.is<Type>()) return raise_gap({"a base class that is a '", type_name(base), "' object"});
    Type* type = base.as<Type>();
    if (type == &type_type) return raise_gap({"a metaclass"});
    if (!type->spec.subclassable) {
      if (type == &module_type || type == &super_type) return raise_gap({"a subclass of '", type->spec.name, "'"});
      return raise(type_error, {"type '", type->spec.name, "' is not an acceptable base type"});
    }
    types.push_back(type);
  }
  if (types.empty()) types.push_back(&object_type);
  return types;
}

// The nearest ancestor that, in CPython, adds fields to its instances.
Type* solid_base(Type* type) {
  for (; type->is_class; type = type->spec.base) {
    if (type->details->declared_slots.size() > details_of(type->spec.base).declared_slots.size()) return type;
  }
  if (type->spec.kind != Kind::Exception) return type;
  while (type->spec.base != nullptr && type->spec.properties == type->spec.base->spec.properties) {
    type = type->spec.base;
  }
  return type;
}

Result<Type*> best_base(const Types& bases) {
  Type* best = bases.front();
  for (Type* base : bases) {
    if (is_subtype(solid_base(best), solid_base(base))) continue;
    if (!is_subtype(solid_base(base), solid_base(best))) {
      return raise(type_error, {"multiple bases have instance lay-out conflict"});
    }
    best = base;
  }
  return best;
}

Failure raise_inconsistent_order(const std::vector<std::span<Type* const>>& remaining) {
  Types heads;
  std::string names;
  for (const auto& order : remaining) {
    if (order.empty() || holds(heads, order.front())) continue;
    heads.push_back(order.front());
    names += join_pieces({names.empty() ? "" : ", ", short_type_name(order.front())});
  }
  return raise(type_error, {"Cannot create a consistent method resolution order (MRO) for bases ", names});
}

// The C3 merge of the bases' orders.
Result<Types> linearize(const Types& bases) {
  std::vector<std::span<Type* const>> remaining;
  for (Type* base : bases) {
    if (std::count(bases.begin(), bases.end(), base) > 1) {
      return raise(type_error, {"duplicate base class ", short_type_name(base)});
    }
    remaining.emplace_back(details_of(base).mro);
  }
  if (bases.size() == 1) return details_of(bases.front()).mro;
  remaining.emplace_back(bases);
  const auto has_free_head = [&](std::span<Type* const> order) {
    return !order.empty() && std::none_of(remaining.begin(), remaining.end(), [&](auto other) {
      return !other.empty() && std::find(other.begin() + 1, other.end(), order.front()) != other.end();
    });
  };
  Types merged;
  while (merged.empty() || merged.back() != &object_type) {
    const auto next = std::find_if(remaining.begin(), remaining.end(), has_free_head);
    if (next == remaining.end()) return raise_inconsistent_order(remaining);
    merged.push_back(next->front());
    for (auto& order : remaining) {
      if (!order.empty() && order.front() == merged.back()) order = order.subspan(1);
    }
  }
  return merged;
}

Str* mangle(const Str* class_name, Str* name) {
  const std::string text = to_utf8(name);
  const std::string owner = to_utf8(class_name);
  const size_t start = owner.find_first_not_of('_');
  if (!text.starts_with("__") || text.ends_with("__") || start == std::string::npos) return intern(text);
  return intern("_" + owner.substr(start) + text);
}

struct DeclaredSlots {
  std::vector<Str*> names;
  bool has_dict = true;
};

Result<DeclaredSlots> read_slots(const Str* class_name, const Dict* attributes, const Type* base) {
  const DictEntry* entry = dict_find_str(attributes, EML_NAME("__slots__"));
  if (entry == nullptr) return DeclaredSlots{};
  const Ref declared = entry->value;
  const Ref names = declared->is<Str>() ? make_tuple({declared}) : EML_TRY(tuple_from(declared));
  const Kind kind = base->spec.kind;
  if (names.as<Tuple>()->size != 0 && (kind == Kind::Tuple || kind == Kind::BigInt || kind == Kind::Bytes)) {
    return raise(type_error, {"nonempty __slots__ not supported for subtype of '", base->spec.name, "'"});
  }
  DeclaredSlots slots{.has_dict = false};
  for (const Value item : names.as<Tuple>()->span()) {
    if (!item.is<Str>()) return raise(type_error, {"__slots__ items must be strings, not '", type_name(item), "'"});
    if (!EML_TRY(call_method(item, EML_NAME("isidentifier"), {}))->is_true()) {
      return raise(type_error, {"__slots__ must be identifiers"});
    }
    Str* name = mangle(class_name, item.as<Str>());
    if (name == EML_NAME("__dict__")) {
      slots.has_dict = true;
    } else if (dict_find_str(attributes, name) != nullptr) {
      return raise(value_error, {"'", name, "' in __slots__ conflicts with class variable"});
    } else if (name != EML_NAME("__weakref__")) {
      slots.names.push_back(name);
    }
  }
  return slots;
}

Status prepare_attributes(Dict* attributes, TypeDetails& details) {
  for (Str* name : {EML_NAME("__del__"), EML_NAME("__class__")}) {
    if (dict_find_str(attributes, name) != nullptr) return raise_gap({"a class that defines ", name});
  }
  if (DictEntry* entry = dict_find_str(attributes, EML_NAME("__qualname__"))) {
    details.qualified_name = dict_remove(attributes, entry);
    if (!details.qualified_name->is<Str>()) {
      return raise(type_error, {"type __qualname__ must be a str, not ", type_name(details.qualified_name)});
    }
  }
  const auto wrap = [&](Str* name, Type& wrapper) {
    DictEntry* entry = dict_find_str(attributes, name);
    if (entry != nullptr && entry->value.has_kind(Kind::Function)) {
      replace(entry->value, wrap_method(wrapper, entry->value).take());
    }
  };
  wrap(EML_NAME("__new__"), staticmethod_type);
  wrap(EML_NAME("__init_subclass__"), classmethod_type);
  wrap(EML_NAME("__class_getitem__"), classmethod_type);
  const auto has = [&](Str* name) { return dict_find_str(attributes, name) != nullptr; };
  if (!has(EML_NAME("__module__"))) dict_set_str(attributes, EML_NAME("__module__"), EML_NAME("__main__"));
  if (!has(EML_NAME("__doc__"))) dict_set_str(attributes, EML_NAME("__doc__"), Value::none());
  if (has(EML_NAME("__eq__")) && !has(EML_NAME("__hash__"))) {
    dict_set_str(attributes, EML_NAME("__hash__"), Value::none());
  }
  return Ok{};
}

// A slot needs no descriptor, and so stays quick, unless it has an inherited attribute to hide.
void declare_slots(Type* type, const DeclaredSlots& slots) {
  TypeDetails& details = *type->details;
  details.declared_slots = details_of(type->spec.base).declared_slots;
  for (Str* name : slots.names) {
    details.declared_slots.push_back(name);
    if (find_in_type_after(type, type, name) == nullptr) continue;
    dict_set_str(details.attributes.as<Dict>(), name, make_member_descriptor(name, type));
  }
  type->spec.has_dict = slots.has_dict;
  for (const Type* base : details.bases) type->spec.has_dict |= base->spec.has_dict;
}

void lay_out(Type* type, const Tuple* assigned) {
  type->size_class_now = static_cast<uint8_t>(size_class_for(sizeof(Instance)));
  for (Str* name : type->details->declared_slots) extend_layout(type, name);
  type->instances_overflow = type->spec.has_dict && state.instances_use_dicts;
  if (type->spec.has_dict && !state.instances_use_dicts) {
    for (Type* base : type->details->bases) {
      for (Str* name : details_of(base).layout) extend_layout(type, name);
    }
    for (size_t i = 0; assigned != nullptr && i < assigned->size; ++i) {
      Str* name = intern(assigned->items()[i].as<Str>());
      const Value* attribute = find_in_type(type, name);
      if (attribute == nullptr || type_of(*attribute)->spec.descriptor_set == nullptr) extend_layout(type, name);
    }
  }
  type->first_size_class = type->size_class_now;
}

Status announce_names(Type* type) {
  const Ref attributes = dict_copy(attributes_of(type));
  size_t position = 0;
  while (const DictEntry* entry = attributes.as<Dict>()->next_entry(position)) {
    // Only these can have the method, and asking other built-in types would build their details.
    if (!type_of(entry->value)->is_class && type_of(entry->value)->spec.descriptor_get == nullptr) continue;
    if (entry->value.has_kind(Kind::Function)) continue;
    const Ref method = EML_TRY(find_special(entry->value, EML_NAME("__set_name__")));
    if (method->is_exhausted() || call(method, {type, entry->key})) continue;
    std::string name;
    Ref error = take_exception();
    EML_TRY(append_repr(name, entry->key));
    restore_exception(std::move(error));
    return add_note_to_pending({"Error calling __set_name__ on '", type_name(entry->value), "' instance ", name,
                                " in '", type->spec.name, "'"});
  }
  return Ok{};
}

}  // namespace

void extend_layout(Type* type, Str* name) {
  std::vector<Str*>& layout = type->details->layout;
  if (layout.size() == kLongestLayout || holds(layout, name)) return;
  layout.push_back(name);
  type->size_class_now = static_cast<uint8_t>(size_class_for(sizeof(Instance) + layout.size() * sizeof(Value)));
}

Ref create_class(Str* name, Tuple* bases, Dict* attributes, const Tuple* assigned, const Args& keywords,
                 Value* class_cell) {
  auto details = std::make_unique<TypeDetails>();
  details->bases = EML_TRY(check_bases(bases));
  Type* base = EML_TRY(best_base(details->bases));
  const DeclaredSlots slots = EML_TRY(read_slots(name, attributes, base));
  details->mro = EML_TRY(linearize(details->bases));
  details->name = details->qualified_name = name;
  details->utf8_name = to_utf8(name);
  details->attributes = attributes;
  EML_TRY(prepare_attributes(attributes, *details));

  Type* type = all_classes().emplace_back(new Type(base->spec));
  type->is_class = true;
  type->details = details.release();
  type->details->mro.insert(type->details->mro.begin(), type);
  type->spec.name = type->details->utf8_name;
  type->spec.base = base;
  type->spec.methods = nullptr;
  type->spec.properties = nullptr;
  declare_slots(type, slots);
  if (type->spec.kind == Kind::Instance) lay_out(type, assigned);
  update_operations(type);
  for (Type* parent : type->details->bases) details_of(parent).subclasses.push_back(type);
  if (class_cell != nullptr) replace(*class_cell, retain(type));

  EML_TRY(announce_names(type));
  const Value* hook = find_in_type_after(type, type, EML_NAME("__init_subclass__"));
  EML_TRY(call(EML_TRY(bind_attribute(*hook, Value::absent(), type)), keywords_only(keywords)));
  return type;
}

Type* make_error_class(std::string_view module, std::string_view name, std::initializer_list<Value> bases) {
  const Ref attributes = make_dict();
  dict_set_str(attributes.as<Dict>(), EML_NAME("__module__"), intern(module));
  return create_class(intern(name), make_tuple(bases).as<Tuple>(), attributes.as<Dict>(), nullptr, {}, nullptr)
      .as<Type>();
}

}  // namespace eml::rt
