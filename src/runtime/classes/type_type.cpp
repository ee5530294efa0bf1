// `type`: what classes themselves do.
#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/descriptors/documentation.h"
#include "runtime/heap/collector.h"
#include "runtime/heap/outside_memory.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

Ref construct_type(Type* metaclass, const Args& arguments) {
  if (arguments.count != 3) {
    return raise(type_error, {"type.__new__() takes exactly 3 arguments (", arguments.count, " given)"});
  }
  if (!arguments[0].is<Str>()) return raise_bad_argument("type.__new__", "argument 1", "str", arguments[0]);
  if (!arguments[1].is<Tuple>()) return raise_bad_argument("type.__new__", "argument 2", "tuple", arguments[1]);
  if (!arguments[2].is<Dict>()) return raise_bad_argument("type.__new__", "argument 3", "dict", arguments[2]);
  auto* bases = arguments[1].as<Tuple>();
  for (const Value base : bases->span()) {
    if (base.is<Type>() || EML_TRY(find_attribute(base, EML_NAME("__mro_entries__")))->is_exhausted()) continue;
    return raise(type_error, {"type() doesn't support MRO entry resolution; use types.new_class()"});
  }
  const Ref winner = EML_TRY(choose_metaclass(metaclass, bases));
  if (winner.as<Type>() != metaclass && winner.as<Type>()->spec.construct != construct_type) {
    return winner.as<Type>()->spec.construct(winner.as<Type>(), arguments);
  }
  Ref body = arguments[2];
  if (type_of(body)->spec.iterate != dict_type.spec.iterate)
    EML_TRY(dict_merge((body = make_dict()).as<Dict>(), arguments[2]));
  return create_class(winner.as<Type>(), arguments[0].as<Str>(), bases, body.as<Dict>(), arguments);
}

Status initialize_type(Value /*self*/, const Args& arguments) {
  if (arguments.count == 1) return reject_keywords(arguments, "type.__init__");
  if (arguments.count != 3) return raise(type_error, {"type.__init__() takes 1 or 3 arguments"});
  return Ok{};
}

Ref call_type(Value self, const Args& arguments) {
  Type* type = self.as<Type>();
  if (type == &type_type && arguments.count != 3) {
    if (arguments.count != 1) return raise(type_error, {"type() takes 1 or 3 arguments"});
    EML_TRY(reject_keywords(arguments, "type"));
    return type_of(arguments[0]);
  }
  const auto construct = type->spec.construct;
  if (construct == nullptr) return raise(type_error, {"cannot create '", type->spec.name, "' instances"});
  Ref object = EML_TRY(construct(type, arguments));
  const auto initialize = type_of(object)->spec.initialize;
  if (initialize != nullptr && is_instance(object, *type)) EML_TRY(initialize(object, arguments));
  return object;
}

void dispose_type(Object* object) {
  auto* type = static_cast<Type*>(object);
  retire_class(type);
  free_shapes(type);
  delete type->details;
  count_outside_memory(-kClassOverhead);
  release(type->spec.base);
}

void traverse_type(Object* object, Visitor visitor) {
  TypeDetails& details = details_of(static_cast<Type*>(object));
  for (Ref* part :
       {&details.attributes, &details.name, &details.qualified_name, &details.bases_tuple, &details.mro_tuple}) {
    visitor(*part);
  }
}

Failure raise_missing(Type* type, Str* name) {
  return raise_attribute_error(type, name,
                               join_pieces({"type object '", type->spec.name, "' has no attribute '", name, "'"}));
}

Ref get_type_attribute(Value self, Str* name) {
  Ref result = lookup_type_attribute(self.as<Type>(), name);
  return result->is_exhausted() ? raise_missing(self.as<Type>(), name) : result;
}

Failure raise_immutable(std::string_view action, const Piece& name, const Type* type) {
  return raise(type_error, {"cannot ", action, " '", name, "' attribute of immutable type '", type->spec.name, "'"});
}

Status set_type_attribute(Value self, Str* name, Value value) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_immutable("set", name, type);
  const Ref exact_name = name->exact == Kind::Str ? Ref(name) : make_str(to_utf8(name));
  if (const Value* meta = find_in_type(type->type, exact_name.as<Str>())) {
    if (const auto set = type_of(*meta)->spec.descriptor_set) return set(Ref(*meta), self, value);
  }
  if (!store_class_attribute(type, exact_name.as<Str>(), value)) return raise_missing(type, name);
  return Ok{};
}

// For the attributes that a class cannot be without.
Status check_assignable(Value self, std::string_view attribute, Value value) {
  if (!self.as<Type>()->is_class) return raise_immutable("set", attribute, self.as<Type>());
  if (value.is_absent()) return raise_immutable("delete", attribute, self.as<Type>());
  return Ok{};
}

Status check_new_name(Value self, std::string_view attribute, Value value) {
  EML_TRY(check_assignable(self, attribute, value));
  if (value.is<Str>()) return Ok{};
  return raise(type_error, {"can only assign string to ", self.as<Type>()->spec.name, ".", attribute, ", not '",
                            type_name(value), "'"});
}

Status set_name(Value self, Value value) {
  EML_TRY(check_new_name(self, "__name__", value));
  EML_TRY(check_class_name(value.as<Str>()));
  Type* type = self.as<Type>();
  type->details->utf8_name = to_utf8(value.as<Str>());
  type->spec.name = type->details->utf8_name;
  type->details->name = value;
  return Ok{};
}

Status set_qualified_name(Value self, Value value) {
  EML_TRY(check_new_name(self, "__qualname__", value));
  self.as<Type>()->details->qualified_name = value;
  return Ok{};
}

Value own_entry(Value self, Str* name) {
  const DictEntry* entry = dict_find_str(attributes_of(self.as<Type>()), name);
  return entry != nullptr ? entry->value : Value::absent();
}

Value either_entry(Value self, Str* name, Str* other) {
  const Value first = own_entry(self, name);
  return first.is_absent() ? own_entry(self, other) : first;
}

Status assign_entry(Value self, Str* name, Value value) {
  EML_TRY(check_assignable(self, name->bytes(), value));
  store_class_attribute(self.as<Type>(), name, value);
  return Ok{};
}

void drop_entry(Value self, Str* name) { store_class_attribute(self.as<Type>(), name, Value::absent()); }

Ref get_module(Value self) {
  if (!self.as<Type>()->is_class) return module_name_of(self.as<Type>());
  const Value module = own_entry(self, EML_NAME("__module__"));
  return module.is_absent() ? raise(attribute_error, {"__module__"}) : Ref(module);
}

Status set_module(Value self, Value value) {
  EML_TRY(assign_entry(self, EML_NAME("__module__"), value));
  drop_entry(self, EML_NAME("__firstlineno__"));
  return Ok{};
}

Ref get_doc(Value self) {
  if (!self.as<Type>()->is_class) return documentation_of(self.as<Type>(), "").text_or_none();
  const Value doc = own_entry(self, EML_NAME("__doc__"));
  return doc.is_absent() ? none() : bind_attribute(doc, Value::absent(), self.as<Type>());
}

// A class's docstring may begin as "Name(parameters)\n--\n\n".
Ref get_text_signature(Value self) {
  const Type* type = self.as<Type>();
  if (!type->is_class) return documentation_of(type, "").signature_or_none();
  const Value doc = own_entry(self, EML_NAME("__doc__"));
  const std::string text = doc.is<Str>() ? to_utf8(doc.as<Str>()) : "";
  const size_t start = type->spec.name.size();
  const size_t end = text.find(")\n--\n\n");
  if (end == std::string::npos || !text.starts_with(type->spec.name) || text[start] != '(') return none();
  return text.find("\n\n") < end ? none() : make_str(text.substr(start, end + 1 - start));
}

Ref get_abstract_methods(Value self) {
  const Value names = self == Value(&type_type) ? Value::absent() : own_entry(self, EML_NAME("__abstractmethods__"));
  return names.is_absent() ? raise(attribute_error, {"__abstractmethods__"}) : Ref(names);
}

Status set_abstract_methods(Value self, Value value) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_immutable("set", "__abstractmethods__", type);
  const bool is_abstract = !value.is_absent() && EML_TRY(is_truthy(value));
  if (!store_class_attribute(type, EML_NAME("__abstractmethods__"), value)) {
    return raise(attribute_error, {"__abstractmethods__"});
  }
  if (std::exchange(type->is_abstract, is_abstract) != is_abstract) {
    revoke(type, EML_NAME("__new__"));
    update_family_operations(type, EML_NAME("__new__"));
  }
  return Ok{};
}

Ref get_annotate(Value self) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_missing(type, EML_NAME("__annotate__"));
  const Value function = either_entry(self, EML_NAME("__annotate__"), EML_NAME("__annotate_func__"));
  if (!function.is_absent()) return bind_attribute(function, Value::absent(), type);
  store_class_attribute(type, EML_NAME("__annotate_func__"), Value::none());
  return none();
}

Status set_annotate(Value self, Value value) {
  if (value.is_absent()) return raise(type_error, {"cannot delete __annotate__ attribute"});
  EML_TRY(check_assignable(self, "__annotate__", value));
  if (!value.is_none() && type_of(value)->spec.call == nullptr) {
    return raise(type_error, {"__annotate__ must be callable or None"});
  }
  store_class_attribute(self.as<Type>(), EML_NAME("__annotate_func__"), value);
  if (!value.is_none()) drop_entry(self, EML_NAME("__annotations_cache__"));
  return Ok{};
}

Ref get_annotations(Value self) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_missing(type, EML_NAME("__annotations__"));
  const Value known = either_entry(self, EML_NAME("__annotations__"), EML_NAME("__annotations_cache__"));
  if (!known.is_absent()) return bind_attribute(known, Value::absent(), type);
  const Ref annotate = EML_TRY(get_attribute(self, EML_NAME("__annotate__")));
  Ref annotations = type_of(annotate)->spec.call != nullptr ? EML_TRY(call(annotate, {Value::small(1)})) : make_dict();
  if (!annotations->is<Dict>()) {
    return raise(type_error, {"__annotate__ returned non-dict of type '", type_name(annotations), "'"});
  }
  store_class_attribute(type, EML_NAME("__annotations_cache__"), annotations);
  return annotations;
}

Status set_annotations(Value self, Value value) {
  Type* type = self.as<Type>();
  if (!type->is_class) return raise_immutable("set", "__annotations__", type);
  if (!own_entry(self, EML_NAME("__annotations__")).is_absent()) {
    store_class_attribute(type, EML_NAME("__annotations__"), value);
    drop_entry(self, EML_NAME("__annotations_cache__"));
  } else if (!store_class_attribute(type, EML_NAME("__annotations_cache__"), value)) {
    return raise(attribute_error, {"__annotations__"});
  }
  drop_entry(self, EML_NAME("__annotate_func__"));
  drop_entry(self, EML_NAME("__annotate__"));
  return Ok{};
}

Ref get_type_parameters(Value self) {
  const Value parameters = self == Value(&type_type) ? Value::absent() : own_entry(self, EML_NAME("__type_params__"));
  return parameters.is_absent() ? make_tuple({}) : Ref(parameters);
}

// CPython's Py_TPFLAGS, which the library tests.
Ref get_flags(Value self) {
  Type* type = self.as<Type>();
  const TypeSpec& spec = type->spec;
  const TypeSpec& native = builtin_base_of(type)->spec;
  const auto bit = [](int position, bool is_set) { return is_set ? int64_t{1} << position : 0; };
  int64_t flags = bit(1, !type->is_class) | bit(2, type->is_class && spec.kind == Kind::Instance && spec.has_dict) |
                  bit(3, spec.has_weak_references && !native.has_weak_references) |
                  bit(4, spec.has_dict && !native.has_dict) | bit(5, collection_of(type) == Collection::Sequence) |
                  bit(6, collection_of(type) == Collection::Mapping) | bit(7, spec.construct == nullptr) |
                  bit(8, !type->is_class) | bit(9, type->is_class) | bit(10, spec.subclassable) | bit(12, true) |
                  bit(14, type->is_class || spec.traverse != nullptr) | bit(20, type->is_abstract);
  int position = 24;
  for (const Type* base :
       {&int_type, &list_type, &tuple_type, &bytes_type, &str_type, &dict_type, &base_exception, &type_type}) {
    flags |= bit(position++, is_subtype(type, base));
  }
  return make_int(flags);
}

Ref get_basic_size(Value self) {
  Type* type = self.as<Type>();
  const size_t native =
      solid_base(builtin_base_of(type)) == &object_type ? sizeof(Object) : sizeof(Object) + sizeof(Value);
  return make_int(static_cast<int64_t>(native + details_of(type).declared_slots * sizeof(Value)));
}

Ref get_item_size(Value self) {
  const Kind kind = self.as<Type>()->spec.kind;
  return Value::small(kind == Kind::Tuple || kind == Kind::BigInt ? 8 : kind == Kind::Bytes ? 1 : 0);
}

Ref subclasses(const Args& arguments) {
  Type* type = arguments[0].as<Type>();
  // A built-in type joins its base's list when it is first used.
  for (Type* exception : builtin_exception_types()) details_of(exception);
  for (Type* common :
       {&int_type, &bool_type, &float_type, &str_type, &bytes_type, &list_type, &tuple_type, &dict_type}) {
    details_of(common);
  }
  Ref list = make_list();
  for (Type* subclass : details_of(type).subclasses) {
    if (subclass->references != 0) list_append(list.as<List>(), subclass);
  }
  return list;
}

constexpr PropertyDef kTypeProperties[] = {
    {"__name__", [](Value self) { return details_of(self.as<Type>()).name; }, set_name},
    {"__qualname__", [](Value self) { return details_of(self.as<Type>()).qualified_name; }, set_qualified_name},
    {"__module__", get_module, set_module},
    {"__doc__", get_doc, [](Value self, Value value) { return assign_entry(self, EML_NAME("__doc__"), value); }},
    {"__text_signature__", get_text_signature},
    {"__dict__",
     [](Value self) {
       read_type_doc(self.as<Type>());
       return make_mapping_proxy(attributes_of(self.as<Type>()));
     }},
    {"__mro__", [](Value self) { return or_none(details_of(self.as<Type>()).mro_tuple); }},
    {"__bases__", [](Value self) { return or_none(details_of(self.as<Type>()).bases_tuple); },
     [](Value self, Value value) -> Status {
       EML_TRY(check_assignable(self, "__bases__", value));
       return assign_bases(self, value);
     }},
    {"__base__",
     [](Value self) -> Ref {
       const Type* base = self.as<Type>()->spec.base;
       return self == Value(&object_type) ? none() : Ref(base != nullptr ? base : &object_type);
     },
     refuse_readonly},
    {"__abstractmethods__", get_abstract_methods, set_abstract_methods},
    {"__annotate__", get_annotate, set_annotate},
    {"__annotations__", get_annotations, set_annotations},
    {"__type_params__", get_type_parameters,
     [](Value self, Value value) { return assign_entry(self, EML_NAME("__type_params__"), value); }},
    {"__flags__", get_flags, refuse_readonly},
    {"__basicsize__", get_basic_size, refuse_readonly},
    {"__itemsize__", get_item_size, refuse_readonly},
    // Both are kept outside the object, which CPython reports by a negative offset.
    {"__dictoffset__", [](Value self) -> Ref { return Value::small(self.as<Type>()->spec.has_dict ? -1 : 0); },
     refuse_readonly},
    {"__weakrefoffset__",
     [](Value self) -> Ref { return Value::small(self.as<Type>()->spec.has_weak_references ? -32 : 0); },
     refuse_readonly},
};

constexpr MethodDef kTypeMethods[] = {
    {"mro", [](const Args& arguments) { return linearize(arguments[0].as<Type>()); }, Convention::NoArguments},
    {"__subclasses__", subclasses, Convention::NoArguments},
    {"__prepare__", [](const Args& /*arguments*/) { return make_dict(); }, Convention::Unchecked, 0, 0, Binding::Class},
    of_one("__instancecheck__",
           [](const Args& arguments) -> Ref {
             return make_bool(EML_TRY(default_isinstance(arguments[1], arguments[0])));
           }),
    of_one("__subclasscheck__",
           [](const Args& arguments) -> Ref {
             return make_bool(EML_TRY(default_issubclass(arguments[1], arguments[0])));
           }),
    {"__dir__", type_dir, Convention::NoArguments},
    {"__sizeof__", [](const Args& /*arguments*/) { return make_int(int64_t{sizeof(Type) + sizeof(TypeDetails)}); },
     Convention::NoArguments},
};

}  // namespace

Ref lookup_type_attribute(Type* type, Str* name) {
  const Value* in_meta = find_in_type(type->type, name);
  if (in_meta != nullptr) {
    const TypeSpec& descriptor = type_of(*in_meta)->spec;
    if (descriptor.descriptor_get != nullptr && descriptor.descriptor_set != nullptr) {
      return bind_attribute(*in_meta, type, type->type);
    }
  }
  if (const Value* found = find_in_type(type, name)) return bind_attribute(*found, Value::absent(), type);
  return in_meta != nullptr ? bind_attribute(*in_meta, type, type->type) : exhausted();
}

constinit Type type_type{{
    .name = "type",
    .kind = Kind::Type,
    .subclassable = true,
    .methods = table_of<kTypeMethods>,
    .properties = table_of<kTypeProperties>,
    .dispose = dispose_type,
    .traverse = traverse_type,
    .construct = construct_type,
    .initialize = initialize_type,
    .call = call_type,
    .repr = [](Value self) { return make_str("<class '" + full_type_name(self.as<Type>()) + "'>"); },
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
    .get_attribute = get_type_attribute,
    .set_attribute = set_type_attribute,
    .has_dict = true,
    .has_weak_references = true,
}};

}  // namespace eml::rt
