// `type`: what classes themselves do, and the checks of isinstance and issubclass.
#include <algorithm>

#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/special_methods.h"

namespace eml::rt {
namespace {

Ref list_of_types(const std::vector<Type*>& types) {
  Ref list = make_list();
  for (Type* type : types) list_append(list.as<List>(), type);
  return list;
}

Ref construct_type(Type* /*type*/, const Args& arguments) {
  if (arguments.count != 3)
    return raise(type_error, {"type.__new__() takes exactly 3 arguments (", arguments.count, " given)"});
  if (!arguments[0].is<Str>()) return raise_bad_argument("type.__new__", "argument 1", "str", arguments[0]);
  if (!arguments[1].is<Tuple>()) return raise_bad_argument("type.__new__", "argument 2", "tuple", arguments[1]);
  if (!arguments[2].is<Dict>()) return raise_bad_argument("type.__new__", "argument 3", "dict", arguments[2]);
  const Ref attributes = dict_copy(arguments[2].as<Dict>());
  return create_class(arguments[0].as<Str>(), arguments[1].as<Tuple>(), attributes.as<Dict>(), nullptr,
                      keywords_only(arguments), nullptr);
}

Ref call_type(Value self, const Args& arguments) {
  Type* type = self.as<Type>();
  if (type == &type_type) {
    if (arguments.count == 3) return construct_type(type, arguments);
    if (arguments.count != 1) return raise(type_error, {"type() takes 1 or 3 arguments"});
    EML_TRY(reject_keywords(arguments, "type"));
    return type_of(arguments[0]);
  }
  const auto construct = type->spec.construct;
  if (construct == nullptr) {
    return raise(type_error, {"cannot create '", type->spec.name, "' instances"});
  }
  Ref object = EML_TRY(construct(type, arguments));
  const auto initialize = type_of(object)->spec.initialize;
  if (initialize != nullptr && is_instance(object, *type)) EML_TRY(initialize(object, arguments));
  return object;
}

Failure raise_missing(Type* type, Str* name) {
  return raise_attribute_error(type, name,
                               join_pieces({"type object '", type->spec.name, "' has no attribute '", name, "'"}));
}

Ref get_type_attribute(Value self, Str* name) {
  Type* type = self.as<Type>();
  const bool may_be_meta = is_special_name(name) || name->bytes() == "mro";
  const Value* meta = may_be_meta ? find_in_type(&type_type, name) : nullptr;
  if (meta != nullptr && type_of(*meta)->spec.descriptor_set != nullptr) return bind_attribute(*meta, self, &type_type);
  if (const Value* found = find_in_type(type, name)) return bind_attribute(*found, Value::absent(), type);
  if (meta != nullptr) return bind_attribute(*meta, self, &type_type);
  const std::vector<Type*>& mro = details_of(type).mro;
  for (auto owner = mro.rbegin(); owner != mro.rend(); ++owner) {
    for (Str* slot : details_of(*owner).declared_slots) {
      if (str_equal(slot, name)) return make_member_descriptor(slot, *owner);
    }
  }
  EML_TRY(check_attribute_gap(type, name));
  EML_TRY(check_attribute_gap(&type_type, name));
  return raise_missing(type, name);
}

bool is_descriptor(Value value) {
  const TypeSpec& spec = type_of(value)->spec;
  return spec.descriptor_get != nullptr || spec.descriptor_set != nullptr;
}

Status store_class_attribute(Type* type, Str* name, Value value) {
  Dict* attributes = attributes_of(type);
  DictEntry* entry = dict_find_str(attributes, name);
  if (entry == nullptr && value.is_absent()) return raise_missing(type, name);
  // The old value outlives the change, as freeing it can run the program's code.
  const Ref old = entry != nullptr ? entry->value : Value::absent();
  if (value.is_absent()) {
    dict_remove(attributes, entry);
  } else {
    dict_set_str(attributes, name, value);
  }
  const bool is_special = is_special_name(name);
  if (is_special || !old || value.is_absent() || is_descriptor(old) || is_descriptor(value)) class_changed();
  if (is_special) update_operations(type);
  return Ok{};
}

Status set_type_attribute(Value self, Str* name, Value value) {
  Type* type = self.as<Type>();
  if (!type->is_class) {
    return raise(type_error, {"cannot set '", name, "' attribute of immutable type '", type->spec.name, "'"});
  }
  if (is_special_name(name)) {
    if (name->bytes() == "__del__") return raise_gap({"a class with __del__"});
    const Value* meta = find_in_type(&type_type, name);
    const auto set = meta != nullptr ? type_of(*meta)->spec.descriptor_set : nullptr;
    if (set != nullptr) return set(*meta, self, value);
  }
  return store_class_attribute(type, name, value);
}

Status check_new_name(Value self, std::string_view attribute, Value value) {
  const std::string_view name = self.as<Type>()->spec.name;
  if (value.is_absent())
    return raise(type_error, {"cannot delete '", attribute, "' attribute of immutable type '", name, "'"});
  if (value.is<Str>()) return Ok{};
  return raise(type_error, {"can only assign string to ", name, ".", attribute, ", not '", type_name(value), "'"});
}

Status set_name(Value self, Value value) {
  EML_TRY(check_new_name(self, "__name__", value));
  Type* type = self.as<Type>();
  type->details->name = value;
  type->details->utf8_name = to_utf8(value.as<Str>());
  type->spec.name = type->details->utf8_name;
  return Ok{};
}

Status set_qualified_name(Value self, Value value) {
  EML_TRY(check_new_name(self, "__qualname__", value));
  self.as<Type>()->details->qualified_name = value;
  return Ok{};
}

Ref get_doc(Value self) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_gap({"the __doc__ of '", type->spec.name, "'"});
  const DictEntry* entry = dict_find_str(attributes_of(type), EML_NAME("__doc__"));
  return entry != nullptr ? bind_attribute(entry->value, Value::absent(), type) : none();
}

Ref get_dict(Value self) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_gap({"the __dict__ of '", type->spec.name, "'"});
  return make_mapping_proxy(attributes_of(type));
}

Ref subclasses(const Args& arguments) {
  Type* type = arguments[0].as<Type>();
  if (!type->is_class) return raise_gap({"__subclasses__() of '", type->spec.name, "'"});
  return list_of_types(type->details->subclasses);
}

constexpr PropertyDef kTypeProperties[] = {
    {"__name__", [](Value self) { return details_of(self.as<Type>()).name; }, set_name},
    {"__qualname__", [](Value self) { return details_of(self.as<Type>()).qualified_name; }, set_qualified_name},
    {"__module__", [](Value self) { return module_name_of(self.as<Type>()); },
     [](Value self, Value value) { return store_class_attribute(self.as<Type>(), EML_NAME("__module__"), value); }},
    {"__doc__", get_doc,
     [](Value self, Value value) { return store_class_attribute(self.as<Type>(), EML_NAME("__doc__"), value); }},
    {"__dict__", get_dict},
    {"__mro__", [](Value self) { return tuple_from(list_of_types(details_of(self.as<Type>()).mro)); }},
    {"__bases__", [](Value self) { return tuple_from(list_of_types(details_of(self.as<Type>()).bases)); },
     [](Value /*self*/, Value /*value*/) -> Status { return raise_gap({"assigning to __bases__"}); }},
    {"__base__",
     [](Value self) -> Ref {
       const Type* base = self.as<Type>()->spec.base;
       return self == Value(&object_type) ? none() : Ref(base != nullptr ? base : &object_type);
     },
     refuse_readonly},
};

constexpr MethodDef kTypeMethods[] = {
    {"mro", [](const Args& arguments) { return list_of_types(details_of(arguments[0].as<Type>()).mro); },
     Convention::NoArguments},
    {"__subclasses__", subclasses, Convention::NoArguments},
    {"__instancecheck__",
     [](const Args& arguments) { return make_bool(is_instance(arguments[1], *arguments[0].as<Type>())); },
     Convention::OneArgument},
    {"__subclasscheck__",
     [](const Args& arguments) -> Ref { return make_bool(EML_TRY(issubclass(arguments[1], arguments[0]))); },
     Convention::OneArgument},
};

Result<bool> any_member(Value value, Value members, Result<bool> (*check)(Value, Value), std::string_view where) {
  EML_TRY(check_native_depth(where));
  for (const Value member : members.as<Tuple>()->span()) {
    if (EML_TRY(check(value, member))) return true;
  }
  return false;
}

}  // namespace

Result<bool> isinstance(Value value, Value classes) {
  if (classes.is<Type>()) return is_instance(value, *classes.as<Type>());
  if (type_of(classes) == &union_type) classes = union_members(classes);
  if (classes.is<Tuple>()) return any_member(value, classes, isinstance, " in __instancecheck__");
  if (type_of(classes) == &generic_alias_type) {
    return raise(type_error, {"isinstance() argument 2 cannot be a parameterized generic"});
  }
  const Ref check = EML_TRY(find_special(classes, EML_NAME("__instancecheck__")));
  if (!check->is_exhausted()) return is_truthy(EML_TRY(call(check, {value})));
  return raise(type_error, {"isinstance() arg 2 must be a type, a tuple of types, or a union"});
}

Result<bool> issubclass(Value type, Value classes) {
  if (type_of(classes) == &union_type) classes = union_members(classes);
  if (classes.is<Tuple>()) return any_member(type, classes, issubclass, " in __subclasscheck__");
  if (type_of(classes) == &generic_alias_type) {
    return raise(type_error, {"issubclass() argument 2 cannot be a parameterized generic"});
  }
  if (!classes.is<Type>()) {
    const Ref check = EML_TRY(find_special(classes, EML_NAME("__subclasscheck__")));
    if (!check->is_exhausted()) return is_truthy(EML_TRY(call(check, {type})));
  }
  if (!type.is<Type>()) return raise(type_error, {"issubclass() arg 1 must be a class"});
  if (!classes.is<Type>())
    return raise(type_error, {"issubclass() arg 2 must be a class, a tuple of classes, or a union"});
  return is_subtype(type.as<Type>(), classes.as<Type>());
}

constinit Type type_type{{
    .name = "type",
    .kind = Kind::Type,
    .methods = table_of<kTypeMethods>,
    .properties = table_of<kTypeProperties>,
    .construct = construct_type,
    .call = call_type,
    .repr = [](Value self) { return make_str("<class '" + full_type_name(self.as<Type>()) + "'>"); },
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
    .get_attribute = get_type_attribute,
    .set_attribute = set_type_attribute,
}};

}  // namespace eml::rt
