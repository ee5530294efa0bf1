// Native functions, methods and properties as objects.
#include "runtime/descriptors.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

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

constexpr PropertyDef kName{"__name__", [](Value self) { return make_str(self.as<Builtin>()->definition->name); }};
constexpr PropertyDef kQualifiedName{"__qualname__",
                                     [](Value self) { return make_str(qualified_name(self.as<Builtin>())); }};
constexpr PropertyDef kBuiltinProperties[] = {
    kName,
    kQualifiedName,
    {"__module__",
     [](Value self) { return self.as<Builtin>()->owner != nullptr ? none() : make_str(self.as<Builtin>()->module); }},
    {"__self__",
     [](Value self) -> Ref {
       if (self.as<Builtin>()->owner == nullptr) return raise_gap({"the __self__ of a built-in function"});
       return or_none(self.as<Builtin>()->receiver);
     }},
};
constexpr PropertyDef kDescriptorProperties[] = {
    kName,
    kQualifiedName,
    {"__objclass__", [](Value self) -> Ref { return self.as<Builtin>()->owner; }},
};

struct GetSet : Object {
  const PropertyDef* definition = nullptr;
  Type* owner = nullptr;
};

Ref get_through_getset(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* descriptor = self.as<GetSet>();
  EML_TRY(check_descriptor_receiver(descriptor->definition->name, descriptor->owner, instance));
  return descriptor->definition->get(instance);
}

Status set_through_getset(Value self, Value instance, Value value) {
  const auto* descriptor = self.as<GetSet>();
  const PropertyDef& definition = *descriptor->definition;
  EML_TRY(check_descriptor_receiver(definition.name, descriptor->owner, instance));
  if (definition.set != nullptr) return definition.set(instance, value);
  return raise(attribute_error,
               {"attribute '", definition.name, "' of '", descriptor->owner->spec.name, "' objects is not writable"});
}

struct Member : Object {
  Str* name = nullptr;  // interned
  Type* owner = nullptr;
};

Ref get_member(Value self, Value instance, Type* /*owner*/) {
  if (instance.is_absent()) return self;
  const auto* member = self.as<Member>();
  EML_TRY(check_descriptor_receiver(to_utf8(member->name), member->owner, instance));
  const Value value = own_attribute(instance, member->name);
  if (value.is_absent()) return raise_no_attribute(instance, member->name);
  return value;
}

Status set_member(Value self, Value instance, Value value) {
  const auto* member = self.as<Member>();
  EML_TRY(check_descriptor_receiver(to_utf8(member->name), member->owner, instance));
  if (!store_own_attribute(instance, member->name, value)) return raise_with(attribute_error, member->name);
  return Ok{};
}

constexpr PropertyDef kGetSetProperties[] = {
    {"__name__", [](Value self) { return make_str(self.as<GetSet>()->definition->name); }},
};
constexpr PropertyDef kMemberProperties[] = {{"__name__", [](Value self) -> Ref { return self.as<Member>()->name; }}};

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

Ref make_member_descriptor(Str* name, Type* owner) {
  auto* member = allocate<Member>(member_descriptor_type);
  member->name = name;
  member->owner = owner;
  return Ref::adopt(member);
}

constinit Type builtin_function_type{{
    .name = "builtin_function_or_method",
    .kind = Kind::Builtin,
    .properties = table_of<kBuiltinProperties>,
    .dispose = dispose_as<Builtin>,
    .traverse = traverse_as<Builtin>,
    .call = call_builtin,
    .repr = builtin_repr,
    .hash = hash_builtin,
    .compare = compare_builtins,
}};

constinit Type method_descriptor_type{{
    .name = "method_descriptor",
    .kind = Kind::Builtin,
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
    .repr = method_descriptor_repr,
    .descriptor_get = bind_class_method,
}};

constinit Type getset_descriptor_type{{
    .name = "getset_descriptor",
    .properties = table_of<kGetSetProperties>,
    .repr =
        [](Value self) {
          return descriptor_repr("attribute", self.as<GetSet>()->definition->name, self.as<GetSet>()->owner);
        },
    .descriptor_get = get_through_getset,
    .descriptor_set = set_through_getset,
}};

constinit Type member_descriptor_type{{
    .name = "member_descriptor",
    .properties = table_of<kMemberProperties>,
    .repr = [](Value self) { return descriptor_repr("member", self.as<Member>()->name, self.as<Member>()->owner); },
    .descriptor_get = get_member,
    .descriptor_set = set_member,
}};

}  // namespace eml::rt
