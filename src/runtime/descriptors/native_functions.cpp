// Native functions, methods and properties as objects.
#include "runtime/core/prelude.h"
#include "runtime/descriptors/documentation.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"

namespace eml::rt {
namespace {

std::string qualified_name(const Builtin* builtin) {
  if (builtin->owner == nullptr) return std::string(builtin->definition->name);
  const Value receiver = builtin->receiver ? builtin->receiver.get() : Value(builtin->owner);
  Type* type = receiver.is<Type>() ? receiver.as<Type>() : type_of(receiver);
  return join_pieces({details_of(type).qualified_name.as<Str>(), ".", builtin->definition->name});
}

[[gnu::cold]] Failure raise_misuse(const Builtin* builtin, const Args& given) {
  const MethodDef& definition = *builtin->definition;
  const bool shows_module = !builtin->module.empty() && builtin->module != "builtins";
  const std::string name =
      shows_module ? join_pieces({builtin->module, ".", definition.name}) : qualified_name(builtin);
  if (keyword_count(given) != 0) return raise_no_keywords(name);
  switch (definition.convention) {
    case Convention::NoArguments: return raise(type_error, {name, "() takes no arguments (", given.count, " given)"});
    case Convention::OneArgument:
      return raise(type_error, {name, "() takes exactly one argument (", given.count, " given)"});
    default: return raise_positional_count(definition.name, given.count, definition.least, definition.most);
  }
}

// `given` leaves out the receiver.
inline Status check_convention(const Builtin* builtin, const Args& given) {
  const MethodDef& definition = *builtin->definition;
  if (definition.convention == Convention::Unchecked) return Ok{};
  const bool fits =
      definition.convention == Convention::Positional
          ? given.count >= definition.least && (given.count <= definition.most || definition.most == kAnyNumber)
          : given.count == (definition.convention == Convention::OneArgument ? 1 : 0);
  if (fits && keyword_count(given) == 0) [[likely]]
    return Ok{};
  return raise_misuse(builtin, given);
}

Ref call_builtin(Value self, const Args& arguments) {
  const auto* builtin = self.as<Builtin>();
  EML_TRY(check_convention(builtin, arguments));
  if (!builtin->receiver) return builtin->definition->function(arguments);
  return builtin->definition->function(PrefixedArgs(builtin->receiver, arguments));
}

Ref call_method_descriptor(Value self, const Args& arguments) {
  const auto* builtin = self.as<Builtin>();
  if (arguments.count == 0)
    return raise(type_error, {"unbound method ", qualified_name(builtin), "() needs an argument"});
  EML_TRY(check_descriptor_receiver(builtin->definition->name, builtin->owner, arguments[0]));
  EML_TRY(check_convention(builtin, arguments.after_first()));
  return builtin->definition->function(arguments);
}

Ref make_method(Type& type, const MethodDef& definition, Type* owner, Value receiver) {
  auto* builtin = allocate<Builtin>(type);
  builtin->definition = &definition;
  builtin->owner = owner;
  builtin->receiver = receiver;
  return Ref::adopt(builtin);
}

Ref bind_method(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* method = self.as<Builtin>();
  EML_TRY(check_descriptor_receiver(method->definition->name, method->owner, instance));
  return make_method(builtin_function_type, *method->definition, method->owner, instance);
}

Ref bind_class_method(Value self, Value /*instance*/, Type* owner) {
  const auto* method = self.as<Builtin>();
  if (!is_subtype(owner, method->owner)) {
    return raise(type_error, {"descriptor '", method->definition->name, "' requires a subtype of '",
                              method->owner->spec.name, "' but received '", owner->spec.name, "'"});
  }
  return make_method(builtin_function_type, *method->definition, method->owner, owner);
}

Ref call_class_method_descriptor(Value self, const Args& arguments) {
  const auto* method = self.as<Builtin>();
  const std::string_view name = method->definition->name;
  const std::string_view owner = method->owner->spec.name;
  if (arguments.count == 0)
    return raise(type_error, {"descriptor '", name, "' of '", owner, "' object needs an argument"});
  if (!arguments[0].is<Type>()) {
    return raise(type_error, {"descriptor '", name, "' for type '", owner, "' needs a type, not a '",
                              type_name(arguments[0]), "' as arg 2"});
  }
  return call(EML_TRY(bind_class_method(self, Value::absent(), arguments[0].as<Type>())), arguments.after_first());
}

Ref builtin_repr(Value self) {
  const auto* builtin = self.as<Builtin>();
  const std::string_view name = builtin->definition->name;
  if (builtin->owner == nullptr) return make_str(join_pieces({"<built-in function ", name, ">"}));
  const Value receiver = builtin->receiver ? builtin->receiver.get() : Value(builtin->owner);
  return make_str(join_pieces(
      {"<built-in method ", name, " of ", type_name(receiver), " object at ", address_text(receiver), ">"}));
}

Ref descriptor_repr(std::string_view sort, const Piece& name, const Type* owner) {
  return make_str(join_pieces({"<", sort, " '", name, "' of '", owner->spec.name, "' objects>"}));
}

Ref method_descriptor_repr(Value self) {
  return descriptor_repr("method", self.as<Builtin>()->definition->name, self.as<Builtin>()->owner);
}

Ref compare_builtins(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || type_of(other) != &builtin_function_type) return not_implemented();
  const auto* left = self.as<Builtin>();
  const auto* right = other.as<Builtin>();
  const bool same = left->definition == right->definition && left->receiver.get() == right->receiver.get();
  return make_bool(same == (op == CompareOp::Equal));
}

Result<int64_t> hash_builtin(Value self) {
  const auto* builtin = self.as<Builtin>();
  return hash_identity(builtin->receiver) ^ static_cast<int64_t>(reinterpret_cast<uintptr_t>(builtin->definition) >> 3);
}

Documentation builtin_documentation(Value self) {
  const auto* builtin = self.as<Builtin>();
  const std::string_view name = builtin->definition->name;
  return builtin->owner != nullptr ? documentation_of(builtin->owner, name) : documentation_of(builtin->module, name);
}

// Where none is written down, the convention may say enough.
Ref builtin_signature(Value self) {
  const auto* builtin = self.as<Builtin>();
  const MethodDef& definition = *builtin->definition;
  const Documentation documentation = builtin_documentation(self);
  const bool takes_one = definition.convention == Convention::OneArgument;
  if (!documentation.signature.empty() || (!takes_one && definition.convention != Convention::NoArguments)) {
    return documentation.signature_or_none();
  }
  if (builtin->owner != nullptr && definition.binding == Binding::Static)
    return make_str(takes_one ? "(object, /)" : "()");
  const char* receiver = builtin->owner == nullptr              ? "$module"
                         : definition.binding == Binding::Class ? "$type"
                                                                : "$self";
  return make_str(join_pieces({"(", receiver, takes_one ? ", object" : "", ", /)"}));
}

Ref builtin_name(Value self) { return make_str(self.as<Builtin>()->definition->name); }

Ref reduce_builtin(const Args& arguments) {
  const auto* builtin = arguments[0].as<Builtin>();
  if (builtin->owner == nullptr) return builtin_name(builtin);
  if (builtin->type == &classmethod_descriptor_type)
    return raise(type_error, {"cannot pickle '", type_name(builtin), "' object"});
  return reduce_to_getattr(builtin->receiver ? builtin->receiver.get() : builtin->owner, builtin_name(builtin));
}

constexpr MethodDef kBuiltinMethods[] = {{"__reduce__", reduce_builtin, Convention::NoArguments}};

constexpr PropertyDef kName{"__name__", builtin_name};
constexpr PropertyDef kQualifiedName{"__qualname__",
                                     [](Value self) { return make_str(qualified_name(self.as<Builtin>())); }};
constexpr PropertyDef kDoc{"__doc__", [](Value self) { return builtin_documentation(self).text_or_none(); }};
constexpr PropertyDef kSignature{"__text_signature__", builtin_signature};
constexpr PropertyDef kBuiltinProperties[] = {
    kName,
    kQualifiedName,
    kDoc,
    kSignature,
    {"__module__",
     [](Value self) { return self.as<Builtin>()->owner != nullptr ? none() : make_str(self.as<Builtin>()->module); },
     [](Value self, Value value) -> Status {
       if (!value.is<Str>()) return raise_gap({"a built-in function's __module__ that is not a str"});
       self.as<Builtin>()->module = intern(to_utf8(value.as<Str>()))->bytes();
       return Ok{};
     }},
    {"__self__",
     [](Value self) -> Ref {
       const auto* builtin = self.as<Builtin>();
       return builtin->owner == nullptr && !builtin->receiver && !builtin->module.empty()
                  ? import_module(builtin->module)
                  : or_none(builtin->receiver);
     }},
};
constexpr PropertyDef kDescriptorProperties[] = {
    kName,
    kQualifiedName,
    kDoc,
    kSignature,
    {"__objclass__", [](Value self) -> Ref { return self.as<Builtin>()->owner; }, refuse_readonly},
};

Ref get_through_getset(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* descriptor = self.as<GetSet>();
  EML_TRY(check_descriptor_receiver(descriptor->definition->name, descriptor->owner.as<Type>(), instance));
  return descriptor->definition->get(instance);
}

Status set_through_getset(Value self, Value instance, Value value) {
  const PropertyDef& definition = *self.as<GetSet>()->definition;
  const Type* owner = self.as<GetSet>()->owner.as<Type>();
  EML_TRY(check_descriptor_receiver(definition.name, owner, instance));
  if (definition.set != nullptr) return definition.set(instance, value);
  return raise(attribute_error,
               {"attribute '", definition.name, "' of '", owner->spec.name, "' objects is not writable"});
}

Status check_member_receiver(const Member* member, Value instance) {
  if (is_instance(instance, *member->owner.as<Type>())) return Ok{};
  return check_descriptor_receiver(to_utf8(member->name.as<Str>()), member->owner.as<Type>(), instance);
}

Ref get_member(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* member = self.as<Member>();
  EML_TRY(check_member_receiver(member, instance));
  Attributes* attributes = attributes_held_by(instance.object());
  if (attributes != nullptr && !attributes->slots()[member->index].is_absent())
    return attributes->slots()[member->index];
  Str* name = member->name.as<Str>();
  return raise_attribute_error(
      instance, name, join_pieces({"'", qualified_type_name(instance), "' object has no attribute '", name, "'"}));
}

Status set_member(Value self, Value instance, Value value) {
  const auto* member = self.as<Member>();
  EML_TRY(check_member_receiver(member, instance));
  Value& slot = ensure_attributes(instance.object()).slots()[member->index];
  if (value.is_absent() && slot.is_absent()) return raise_with(attribute_error, member->name);
  replace(slot, retain(value));
  return Ok{};
}

Ref field_name(Value self) {
  return type_of(self) == &member_descriptor_type ? self.as<Member>()->name
                                                  : make_str(self.as<GetSet>()->definition->name);
}
Type* field_owner(Value self) { return self.as<FieldDescriptor>()->owner.as<Type>(); }

Ref field_repr(Value self) {
  const char* sort = type_of(self) == &member_descriptor_type ? "member" : "attribute";
  return descriptor_repr(sort, field_name(self).as<Str>(), field_owner(self));
}

Ref field_doc(Value self) {
  if (type_of(self) == &member_descriptor_type) return none();
  return documentation_of(field_owner(self), self.as<GetSet>()->definition->name).text_or_none();
}

constexpr PropertyDef kFieldProperties[] = {
    {"__name__", field_name, refuse_readonly},
    {"__qualname__",
     [](Value self) {
       return make_str(
           join_pieces({details_of(field_owner(self)).qualified_name.as<Str>(), ".", field_name(self).as<Str>()}));
     }},
    {"__objclass__", get_member_of<&FieldDescriptor::owner>, refuse_readonly},
    {"__doc__", field_doc},
};
constexpr MethodDef kFieldMethods[] = {
    {"__reduce__",
     [](const Args& arguments) { return reduce_to_getattr(field_owner(arguments[0]), field_name(arguments[0])); },
     Convention::NoArguments},
};

}  // namespace

Status check_descriptor_receiver(std::string_view name, const Type* owner, Value receiver) {
  if (is_instance(receiver, *owner)) [[likely]]
    return Ok{};
  return raise(type_error, {"descriptor '", name, "' for '", owner->spec.name, "' objects doesn't apply to a '",
                            type_name(receiver), "' object"});
}

Ref make_builtin(const MethodDef& definition, std::string_view module) {
  Ref builtin = make_method(builtin_function_type, definition, nullptr, Value::absent());
  builtin.as<Builtin>()->module = module;
  return builtin;
}

Ref make_method_descriptor(const MethodDef& definition, Type* owner) {
  if (owner->is_class) keep_forever(owner);  // A Builtin does not count its owner.
  Type* type = &method_descriptor_type;
  if (definition.binding == Binding::Class) type = &classmethod_descriptor_type;
  if (definition.binding == Binding::Static) type = &builtin_function_type;
  return make_method(*type, definition, owner, Value::absent());
}

Ref make_getset_descriptor(const PropertyDef& definition, Type* owner) {
  auto* descriptor = allocate<GetSet>(getset_descriptor_type);
  descriptor->definition = &definition;
  descriptor->owner = owner;
  return Ref::adopt(descriptor);
}

Ref make_member_descriptor(Str* name, Type* owner, uint32_t index) {
  auto* member = allocate<Member>(member_descriptor_type);
  member->index = index;
  member->name = name;
  member->owner = owner;
  return Ref::adopt(member);
}

constinit Type builtin_function_type{{
    .name = "builtin_function_or_method",
    .kind = Kind::Builtin,
    .methods = table_of<kBuiltinMethods>,
    .properties = table_of<kBuiltinProperties>,
    .dispose = dispose_as<Builtin>,
    .traverse = traverse_as<Builtin>,
    .call = call_builtin,
    .repr = builtin_repr,
    .hash = hash_builtin,
    .compare = compare_builtins,
    .has_weak_references = true,
}};

constinit Type method_descriptor_type{{
    .name = "method_descriptor",
    .kind = Kind::Builtin,
    .methods = table_of<kBuiltinMethods>,
    .properties = table_of<kDescriptorProperties>,
    .dispose = dispose_as<Builtin>,
    .traverse = traverse_as<Builtin>,
    .call = call_method_descriptor,
    .repr = method_descriptor_repr,
    .descriptor_get = bind_method,
}};

constinit Type classmethod_descriptor_type{{
    .name = "classmethod_descriptor",
    .kind = Kind::Builtin,
    .properties = table_of<kDescriptorProperties>,
    .dispose = dispose_as<Builtin>,
    .traverse = traverse_as<Builtin>,
    .call = call_class_method_descriptor,
    .repr = method_descriptor_repr,
    .descriptor_get = bind_class_method,
}};

constinit Type getset_descriptor_type{{
    .name = "getset_descriptor",
    .methods = table_of<kFieldMethods>,
    .properties = table_of<kFieldProperties>,
    .dispose = dispose_as<GetSet>,
    .traverse = traverse_as<GetSet>,
    .repr = field_repr,
    .descriptor_get = get_through_getset,
    .descriptor_set = set_through_getset,
}};

constinit Type member_descriptor_type{{
    .name = "member_descriptor",
    .methods = table_of<kFieldMethods>,
    .properties = table_of<kFieldProperties>,
    .dispose = dispose_as<Member>,
    .traverse = traverse_as<Member>,
    .repr = field_repr,
    .descriptor_get = get_member,
    .descriptor_set = set_member,
}};

}  // namespace eml::rt
