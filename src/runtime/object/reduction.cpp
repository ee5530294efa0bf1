// How `object` takes part in pickling and copying.
#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"

namespace eml::rt {
namespace {

constexpr int64_t kFirstModernProtocol = 2;

Failure raise_unpicklable(Value value) { return raise(type_error, {"cannot pickle '", type_name(value), "' object"}); }

// A List of the names in the `__slots__` of the class and its bases.
Ref slot_names_of(Type* type) {
  if (const DictEntry* entry = dict_find_str(attributes_of(type), EML_NAME("__slotnames__"))) {
    if (entry->value.is_none()) return make_list();
    if (entry->value.is<List>()) return entry->value;
    return raise(type_error,
                 {type->spec.name, ".__slotnames__ should be a list or None, not ", type_name(entry->value)});
  }
  Ref names = make_list();
  const Ref order = details_of(type).mro_tuple;
  for (size_t i = 0; order && i < order.as<Tuple>()->size; ++i) {
    Type* ancestor = order.as<Tuple>()->items()[i].as<Type>();
    const DictEntry* entry = dict_find_str(attributes_of(ancestor), EML_NAME("__slots__"));
    if (entry == nullptr) continue;
    const Ref declared = entry->value.is<Str>() ? make_tuple({entry->value}) : Ref(entry->value);
    EML_TRY(for_each(declared, [&](const Ref& name) -> Status {
      Str* text = EML_TRY(to_attribute_name(name));
      if (text->bytes() == "__dict__" || text->bytes() == "__weakref__") return Ok{};
      list_append(names.as<List>(), mangle_name(ancestor->details->name.as<Str>(), text));
      return Ok{};
    }));
  }
  if (type->is_class) store_class_attribute(type, EML_NAME("__slotnames__"), names);
  return names;
}

// The state is the object's own `__dict__`. Where it has not needed one yet, a copy spares it the change of layout.
Ref attributes_to_save(Value value) {
  const Attributes* held = attributes_held_by(value.object());
  return held != nullptr && held->shape->is_dictionary ? get_instance_dict(value) : own_attributes(value);
}

// tzinfo is the one built-in base, apart from object, that adds none.
bool has_native_fields(Type* type) {
  return type->spec.kind != Kind::Instance && builtin_base_of(type)->spec.name != "datetime.tzinfo";
}

// With `is_required`, the state is all that will be saved, so the object must have no native fields.
Ref collect_state(Value value, bool is_required) {
  Type* type = type_of(value);
  if (is_required && has_native_fields(type)) return raise_unpicklable(value);
  Ref attributes = type->spec.has_dict ? attributes_to_save(value) : none();
  if (attributes->is<Dict>() && attributes.as<Dict>()->size == 0) attributes = none();
  const Ref names = EML_TRY(slot_names_of(type));
  const uint32_t count = names.as<List>()->size;
  if (is_required && count < details_of(type).declared_slots) return raise_unpicklable(value);
  if (count == 0) return attributes;
  const Ref slots = make_dict();
  for (uint32_t i = 0; i < count; ++i) {
    const Ref name = names.as<List>()->items[i];
    const Ref member = EML_TRY(find_attribute(value, EML_TRY(to_attribute_name(name))));
    if (!member->is_exhausted()) EML_TRY(dict_set(slots.as<Dict>(), name, member));
    if (names.as<List>()->size != count) return raise(runtime_error, {"__slotnames__ changed size during iteration"});
  }
  return slots.as<Dict>()->size != 0 ? make_tuple({attributes, slots}) : attributes;
}

bool inherits_from_object(Value value, Str* name) {
  Type* type = type_of(value);
  const Value* found = find_in_type(type, name);
  return found != nullptr && *found == *find_in_type(&object_type, name) && own_attribute(value, name).is_absent();
}

Ref ask_state(Value value, bool is_required) {
  if (inherits_from_object(value, EML_NAME("__getstate__"))) return collect_state(value, is_required);
  return call_method(value, EML_NAME("__getstate__"), {});
}

struct NewArguments {
  Ref positional;  // a Tuple, or empty
  Ref keywords;    // a Dict, or empty
};

Result<NewArguments> new_arguments_of(Value value) {
  if (const Ref method = EML_TRY(find_special(value, EML_NAME("__getnewargs_ex__"))); !method->is_exhausted()) {
    const Ref pair = EML_TRY(call(method, {}));
    if (!pair->is<Tuple>())
      return raise(type_error, {"__getnewargs_ex__ should return a tuple, not '", type_name(pair), "'"});
    const std::span<const Value> parts = pair.as<Tuple>()->span();
    if (parts.size() != 2)
      return raise(value_error, {"__getnewargs_ex__ should return a tuple of len 2, not ", parts.size()});
    if (!parts[0].is<Tuple>()) {
      return raise(type_error, {"first item of the tuple returned by __getnewargs_ex__ must be a tuple, not '",
                                type_name(parts[0]), "'"});
    }
    if (!parts[1].is<Dict>()) {
      return raise(type_error, {"second item of the tuple returned by __getnewargs_ex__ must be a dict, not '",
                                type_name(parts[1]), "'"});
    }
    return NewArguments{parts[0], parts[1]};
  }
  const Ref method = EML_TRY(find_special(value, EML_NAME("__getnewargs__")));
  if (method->is_exhausted()) return NewArguments{};
  const Ref positional = EML_TRY(call(method, {}));
  if (positional->is<Tuple>()) return NewArguments{positional, {}};
  return raise(type_error, {"__getnewargs__ should return a tuple, not '", type_name(positional), "'"});
}

Ref reduce_by_new(Value value) {
  if (type_of(value)->spec.construct == nullptr) return raise_unpicklable(value);
  const NewArguments given = EML_TRY(new_arguments_of(value));
  const bool has_keywords = given.keywords && given.keywords.as<Dict>()->size != 0;
  const Ref maker = EML_TRY(import_attribute("copyreg", has_keywords ? "__newobj_ex__" : "__newobj__"));
  Ref arguments;
  if (has_keywords) {
    arguments = make_tuple({type_of(value), given.positional, given.keywords});
  } else {
    const std::span<const Value> rest =
        given.positional ? given.positional.as<Tuple>()->span() : std::span<const Value>();
    const PrefixedArgs all(type_of(value), {rest.data(), rest.size()});
    arguments = make_tuple({all.values, all.count});
  }
  const Ref saved = EML_TRY(ask_state(value, !given.positional && !value.is<List>() && !value.is<Dict>()));
  const Ref items = value.is<List>() ? EML_TRY(iterate(value)) : none();
  const Ref pairs = value.is<Dict>() ? EML_TRY(iterate(EML_TRY(call_method(value, EML_NAME("items"), {})))) : none();
  return make_tuple({maker, arguments, saved, items, pairs});
}

Ref reduce_for(Value value, int64_t protocol) {
  if (protocol >= kFirstModernProtocol) return reduce_by_new(value);
  return call(EML_TRY(import_attribute("copyreg", "_reduce_ex")), {value, make_int(protocol)});
}

}  // namespace

Ref reduce_to_getattr(Value owner, Value name) {
  return make_tuple({EML_TRY(import_attribute("builtins", "getattr")), make_tuple({owner, name})});
}

Ref state_of(Value value) { return ask_state(value, false); }

Ref default_state_of(Value value) {
  // The caller may change the object through its state.
  const Ref dict = type_of(value)->spec.has_dict ? get_instance_dict(value) : none();
  return collect_state(value, false);
}

Ref object_reduce(const Args& arguments) { return reduce_for(arguments[0], 0); }

Ref object_reduce_ex(const Args& arguments) {
  const int64_t protocol = EML_TRY(to_int64(arguments[1]));
  const Value* method = find_in_type(type_of(arguments[0]), EML_NAME("__reduce__"));
  if (method != nullptr && *method != *find_in_type(&object_type, EML_NAME("__reduce__"))) {
    return call_method(arguments[0], EML_NAME("__reduce__"), {});
  }
  return reduce_for(arguments[0], protocol);
}

}  // namespace eml::rt
