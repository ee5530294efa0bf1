// Making a class: the class statement, and type.__new__.
#include "runtime/classes/classes.h"
#include "runtime/heap/outside_memory.h"

#include <algorithm>

#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/heap/collector.h"
#include "runtime/object/cell.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/special_methods.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

constexpr PropertyDef kDictProperty{"__dict__", get_instance_dict, set_instance_dict};
constexpr PropertyDef kWeakProperty{"__weakref__", [](Value self) -> Ref {
                                      const WeakReference* first = first_weak_reference(self);
                                      return first != nullptr && first->references != 0 ? Ref(first) : none();
                                    }};

Value entry_of(const Dict* dict, Str* name) {
  const DictEntry* entry = dict_find_str(dict, name);
  return entry != nullptr ? entry->value : Value::absent();
}

Ref take_entry(Dict* dict, Str* name) {
  DictEntry* entry = dict_find_str(dict, name);
  return entry != nullptr ? dict_remove(dict, entry) : Ref();
}

void set_default(Dict* dict, Str* name, Value value) {
  if (dict_find_str(dict, name) == nullptr) dict_set_str(dict, name, value);
}

// What a class adds to the instances of its base.
struct Additions {
  std::vector<Ref> slots;
  bool dict = false;
  bool weak_references = false;
};

bool has_items_inline(const Type* type) {
  const Kind kind = type->spec.kind;
  return kind == Kind::Tuple || kind == Kind::BigInt || kind == Kind::Bytes || kind == Kind::Type;
}

Status add_slot(Additions& additions, const Type* base, Str* class_name, const Dict* body, Value item) {
  if (!item.is<Str>()) return raise(type_error, {"__slots__ items must be strings, not '", type_name(item), "'"});
  const std::string text = to_utf8(item.as<Str>());
  if (!EML_TRY(call_method(make_str(text), EML_NAME("isidentifier"), {}))->is_true()) {
    return raise(type_error, {"__slots__ must be identifiers"});
  }
  if (text == "__dict__") {
    if (base->spec.has_dict || std::exchange(additions.dict, true)) {
      return raise(type_error, {"__dict__ slot disallowed: we already got one"});
    }
  } else if (text == "__weakref__") {
    if (base->spec.has_weak_references || std::exchange(additions.weak_references, true)) {
      return raise(type_error, {"__weakref__ slot disallowed: we already got one"});
    }
  } else {
    const Ref name = mangle_name(class_name, item.as<Str>());
    const bool goes_away = text == "__qualname__" || text == "__classcell__" || text == "__classdictcell__";
    if (!goes_away && dict_find_str(body, name.as<Str>()) != nullptr) {
      return raise(value_error, {"'", name.as<Str>(), "' in __slots__ conflicts with class variable"});
    }
    additions.slots.push_back(name);
  }
  return Ok{};
}

Result<Additions> read_slots(Str* class_name, const Dict* body, const Type* base, const Tuple* bases) {
  const bool may_add_weak = !base->spec.has_weak_references && !has_items_inline(base);
  const Ref declared = entry_of(body, EML_NAME("__slots__"));
  if (!declared) return Additions{{}, !base->spec.has_dict, may_add_weak};
  const Ref names = declared->is<Str>() ? make_tuple({declared}) : EML_TRY(tuple_from(declared));
  if (names.as<Tuple>()->size != 0 && has_items_inline(base)) {
    return raise(type_error, {"nonempty __slots__ not supported for subtype of '", base->spec.name, "'"});
  }
  Additions additions;
  for (const Value item : names.as<Tuple>()->span()) EML_TRY(add_slot(additions, base, class_name, body, item));
  std::sort(additions.slots.begin(), additions.slots.end(),
            [](const Ref& a, const Ref& b) { return str_compare(a.as<Str>(), b.as<Str>()) < 0; });
  for (const Value other : bases->span()) {
    additions.dict |= other.as<Type>()->spec.has_dict && !base->spec.has_dict;
    additions.weak_references |= other.as<Type>()->spec.has_weak_references && may_add_weak;
  }
  return additions;
}

Ref allocate_class(Type* metaclass, Type* base, Str* name, Ref attributes) {
  auto details = std::make_unique<TypeDetails>();
  details->attributes = std::move(attributes);
  details->name = details->qualified_name = name;
  details->utf8_name = to_utf8(name);
  details->native_base = builtin_base_of(base);
  details->declared_slots = details_of(base).declared_slots;
  details->expected_attributes = base->is_class ? details_of(base).expected_attributes : 0;
  details_of(metaclass).has_made_classes = true;

  Type* type = new (allocate_cell(sizeof(Type), true)) Type(base->spec);
  static_assert(sizeof(Type) <= kLargestCell);
  type->references = 1;
  type->flags = Object::kTracked;
  type->size_class = size_class_for(sizeof(Type));
  type->is_class = true;
  type->details = details.release();
  type->spec.name = type->details->utf8_name;
  type->spec.base = retain(base).as<Type>();
  type->spec.methods = nullptr;
  type->spec.properties = nullptr;
  if (metaclass->is_class) join_class(type, metaclass);
  count_outside_memory(kClassOverhead);
  Ref result = Ref::adopt(type);
  renew_keys(type);
  return result;
}

Status set_names(Type* type, Dict* attributes) {
  if (Ref name = take_entry(attributes, EML_NAME("__qualname__"))) {
    if (!name->is<Str>()) return raise(type_error, {"type __qualname__ must be a str, not ", type_name(name)});
    type->details->qualified_name = std::move(name);
  }
  const Value globals = hooks.current_globals != nullptr ? hooks.current_globals() : Value::absent();
  const Value module = globals.is<Dict>() ? entry_of(globals.as<Dict>(), EML_NAME("__name__")) : Value::absent();
  if (!module.is_absent()) set_default(attributes, EML_NAME("__module__"), module);
  const Value doc = entry_of(attributes, EML_NAME("__doc__"));
  if (doc.is<Str>() && !doc.as<Str>()->is_ascii()) EML_TRY(call_method(doc, EML_NAME("encode"), {}));
  return Ok{};
}

void wrap_implicit_methods(Dict* attributes) {
  const auto wrap = [&](Str* name, Type& wrapper) {
    const Ref function = entry_of(attributes, name);
    if (function->has_kind(Kind::Function)) dict_set_str(attributes, name, wrap_method(wrapper, function));
  };
  wrap(EML_NAME("__new__"), staticmethod_type);
  wrap(EML_NAME("__init_subclass__"), classmethod_type);
  wrap(EML_NAME("__class_getitem__"), classmethod_type);
}

void add_descriptors(Type* type, Dict* attributes, const Additions& additions) {
  TypeDetails& details = *type->details;
  const Ref names = make_list();
  for (const Ref& name : additions.slots) {
    list_append(names.as<List>(), name);
    set_default(attributes, name.as<Str>(), make_member_descriptor(name.as<Str>(), type, details.declared_slots++));
  }
  if (!additions.slots.empty()) details.slot_names = make_tuple(names.as<List>()->span());
  type->spec.has_dict |= additions.dict;
  type->spec.has_weak_references |= additions.weak_references;
  if (additions.dict) set_default(attributes, EML_NAME("__dict__"), make_getset_descriptor(kDictProperty, type));
  if (additions.weak_references) {
    set_default(attributes, EML_NAME("__weakref__"), make_getset_descriptor(kWeakProperty, type));
  }
  set_default(attributes, EML_NAME("__doc__"), Value::none());
  if (!entry_of(attributes, EML_NAME("__eq__")).is_absent())
    set_default(attributes, EML_NAME("__hash__"), Value::none());
}

Status fill_cell(Dict* attributes, Str* name, Value value) {
  const Ref cell = take_entry(attributes, name);
  if (!cell) return Ok{};
  if (!cell->is<Cell>()) {
    return raise(type_error, {name, " must be a nonlocal cell, not <class '", full_type_name(type_of(cell)), "'>"});
  }
  cell.as<Cell>()->value = value;
  return Ok{};
}

// Sizes the instances for what the methods of the class and its bases store on `self`.
void expect_static_attributes(Type* type) {
  const Ref seen = make_dict();
  for (Type* ancestor : type->details->mro) {
    const Value names = entry_of(attributes_of(ancestor), EML_NAME("__static_attributes__"));
    if (!names.is_exactly<Tuple>()) continue;
    for (const Value name : names.as<Tuple>()->span()) {
      if (!name.is_exactly<Str>()) continue;
      const Value* found = find_in_type(type, name.as<Str>());
      if (found == nullptr || type_of(*found)->spec.descriptor_set == nullptr) {
        dict_set_str(seen.as<Dict>(), name.as<Str>(), Value::none());
      }
    }
  }
  expect_attributes(type, seen.as<Dict>()->size);
}

void inherit_collection(Type* type) {
  for (Type* ancestor : type->details->mro) {
    const Collection collection = ancestor != type ? collection_of(ancestor) : Collection::Neither;
    if (collection == Collection::Neither) continue;
    type->spec.collection = collection;
    return;
  }
}

Status warn_of_odd_keys(Type* type) {
  size_t position = 0;
  while (const DictEntry* entry = attributes_of(type)->next_entry(position)) {
    if (!entry->key.is<Str>())
      return warn("RuntimeWarning", {"non-string key in the __dict__ of class ", type->spec.name});
  }
  return Ok{};
}

Status announce_names(Type* type) {
  const Ref attributes = dict_copy(attributes_of(type));
  size_t position = 0;
  while (const DictEntry* entry = attributes.as<Dict>()->next_entry(position)) {
    // Only these can have the method, and asking other built-in types would build their details.
    const Type* kind = type_of(entry->value);
    if (!kind->is_class && (kind->spec.descriptor_get == nullptr || entry->value.has_kind(Kind::Function) ||
                            kind == &getset_descriptor_type)) {
      continue;
    }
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

Status announce_subclass(Type* type, const Args& keywords) {
  const Ref proxy = EML_TRY(call(&super_type, {type, type}));
  EML_TRY(call(EML_TRY(get_attribute(proxy, EML_NAME("__init_subclass__"))), keywords_only(keywords)));
  return Ok{};
}

// Replaces each base that is not a class by its `__mro_entries__`. It gives `original` itself if there is none.
Ref resolve_bases(Value original) {
  const Ref bases = make_list();
  bool changed = false;
  for (const Value base : original.as<Tuple>()->span()) {
    const Ref method = base.is<Type>() ? exhausted() : EML_TRY(find_attribute(base, EML_NAME("__mro_entries__")));
    if (method->is_exhausted()) {
      list_append(bases.as<List>(), base);
      continue;
    }
    const Ref entries = EML_TRY(call(method, {original}));
    if (!entries->is<Tuple>()) return raise(type_error, {"__mro_entries__ must return a tuple"});
    EML_TRY(list_extend(bases.as<List>(), entries));
    changed = true;
  }
  return changed ? make_tuple(bases.as<List>()->span()) : Ref(original);
}

Ref prepare_namespace(Value metaclass, Str* name, Value bases, const Dict* keywords) {
  if (metaclass == Value(&type_type)) return make_dict();
  const Ref prepare = EML_TRY(find_attribute(metaclass, EML_NAME("__prepare__")));
  if (prepare->is_exhausted()) return make_dict();
  Ref body = EML_TRY(call_with_keywords(prepare, std::array{Value(name), bases}, keywords));
  if (type_of(body)->spec.get_item != nullptr) return body;
  return raise(type_error, {metaclass.is<Type>() ? metaclass.as<Type>()->spec.name : "<metaclass>",
                            ".__prepare__() must return a mapping, not ", type_name(body)});
}

Status check_class_cell(Value cell, Str* name, Value result) {
  if (!result.is<Type>() || !cell.is<Cell>() || cell.as<Cell>()->value.get() == result) return Ok{};
  const Ref found = cell.as<Cell>()->value;
  std::string text = "__class__ not set";
  if (found) EML_TRY(append_repr(text = "__class__ set to ", found));
  EML_TRY(append_repr(text += " defining ", name));
  EML_TRY(append_repr(text += " as ", result));
  if (found) return raise(type_error, {text});
  return raise(runtime_error, {text, ". Was __classcell__ propagated to type.__new__?"});
}

}  // namespace

Ref mangle_name(const Str* class_name, Str* name) {
  const std::string text = to_utf8(name);
  const std::string owner = to_utf8(class_name);
  const size_t start = owner.find_first_not_of('_');
  if (!text.starts_with("__") || text.ends_with("__") || start == std::string::npos)
    return name->exact == Kind::Str ? Ref(name) : make_str(text);
  return make_str("_" + owner.substr(start) + text);
}

Status check_class_name(Str* name) {
  if (!name->is_ascii()) EML_TRY(call_method(name, EML_NAME("encode"), {}));
  if (to_utf8(name).find('\0') == std::string::npos) return Ok{};
  return raise(value_error, {"type name must not contain null characters"});
}

Ref create_class(Type* metaclass, Str* name, Tuple* given_bases, Dict* body, const Args& keywords) {
  const Ref bases = given_bases->size != 0 ? Ref(given_bases) : make_tuple({&object_type});
  const Ref base = EML_TRY(choose_base(bases.as<Tuple>()));
  const Ref own = dict_copy(body);
  auto* attributes = own.as<Dict>();
  const Additions additions = EML_TRY(read_slots(name, attributes, base.as<Type>(), bases.as<Tuple>()));
  EML_TRY(check_class_name(name));

  Ref result = allocate_class(metaclass, base.as<Type>(), name, own);
  Type* type = result.as<Type>();
  EML_TRY(set_names(type, attributes));
  wrap_implicit_methods(attributes);
  EML_TRY(fill_cell(attributes, EML_NAME("__classcell__"), type));
  EML_TRY(fill_cell(attributes, EML_NAME("__classdictcell__"), attributes));
  add_descriptors(type, attributes, additions);
  link_to_bases(type, bases);
  if (failed(update_mro(type))) {
    unlink_from_bases(type);
    return Failure{};
  }
  inherit_collection(type);
  initialize_operations(type);
  expect_static_attributes(type);

  EML_TRY(warn_of_odd_keys(type));
  EML_TRY(announce_names(type));
  EML_TRY(announce_subclass(type, keywords));
  return result;
}

Ref build_class(Value body_function, Str* name, const Args& bases_and_keywords) {
  const Ref original = make_tuple({bases_and_keywords.values, bases_and_keywords.count});
  const Ref bases = EML_TRY(resolve_bases(original));
  const Ref keywords = make_dict();
  for (size_t i = 0; i < keyword_count(bases_and_keywords); ++i) {
    dict_set_str(keywords.as<Dict>(), keyword_name(bases_and_keywords, i), keyword_value(bases_and_keywords, i));
  }
  Ref metaclass = take_entry(keywords.as<Dict>(), EML_NAME("metaclass"));
  if (!metaclass) metaclass = bases.as<Tuple>()->size != 0 ? type_of(bases.as<Tuple>()->items()[0]) : &type_type;
  if (metaclass->is<Type>()) metaclass = EML_TRY(choose_metaclass(metaclass.as<Type>(), bases.as<Tuple>()));

  const Ref body = EML_TRY(prepare_namespace(metaclass, name, bases, keywords.as<Dict>()));
  const Ref cell = EML_TRY(hooks.run_class_body(body_function, body));
  if (bases.get() != original.get()) EML_TRY(set_item(body, EML_NAME("__orig_bases__"), original));
  Ref result =
      EML_TRY(call_with_keywords(metaclass, std::array{Value(name), bases.get(), body.get()}, keywords.as<Dict>()));
  EML_TRY(check_class_cell(cell, name, result));
  return result;
}

Type* make_error_class(std::string_view module, std::string_view name, std::initializer_list<Value> bases) {
  const Ref attributes = make_dict();
  dict_set_str(attributes.as<Dict>(), EML_NAME("__module__"), intern(module));
  return keep_forever(create_class(&type_type, intern(name), make_tuple(bases).as<Tuple>(), attributes.as<Dict>()))
      .as<Type>();
}

}  // namespace eml::rt
