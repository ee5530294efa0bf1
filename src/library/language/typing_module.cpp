// _typing: type aliases and Generic, and the functions that the syntax for type parameters calls.
#include "library/language/type_parameters.h"
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct TypeAlias : Object {
  Ref name;
  Ref parameters;  // a Tuple
  Ref module;
  LazyValue value;

  void traverse(Visitor visitor) {
    visitor(name);
    visitor(parameters);
    visitor(module);
    value.traverse(visitor);
  }
};

Ref make_alias(Type& type, Value name, Value parameters, LazyValue value) {
  if (!name.is<Str>()) return raise_bad_argument("typealias", "argument 'name'", "str", name);
  if (!parameters.is_absent() && !parameters.is<Tuple>()) return raise(type_error, {"type_params must be a tuple"});
  Ref result = Ref::adopt(allocate<TypeAlias>(type));
  auto* alias = result.as<TypeAlias>();
  alias->name = name;
  alias->parameters = parameters.is_absent() ? make_tuple({}) : Ref(parameters);
  alias->module = calling_module_name();
  alias->value = std::move(value);
  return result;
}

Ref construct_alias(Type* type, const Args& arguments) {
  const auto [name, value, parameters] =
      EML_TRY(parse_arguments(arguments, {"typealias", 2, 2}, {"name", "value", "type_params"}));
  Ref alias = EML_TRY(make_alias(*type, name, parameters, {.value = value}));
  bool follows_default = false;
  for (const Value parameter : alias.as<TypeAlias>()->parameters.as<Tuple>()->span()) {
    if (!is_type_parameter(parameter)) {
      return raise(type_error, {"Expected a type param, got ", EML_TRY(repr_of(parameter)).as<Str>()});
    }
    const bool has_default = EML_TRY(get_attribute(parameter, EML_NAME("__default__"))).get() != no_default();
    if (follows_default && !has_default) {
      return raise(type_error, {"non-default type parameter '", EML_TRY(repr_of(parameter)).as<Str>(),
                                "' follows default type parameter"});
    }
    follows_default = has_default;
  }
  return alias;
}

Ref alias_name(Value self) { return self.as<TypeAlias>()->name; }

Ref subscript_alias(Value self, Value arguments) {
  if (self.as<TypeAlias>()->parameters.as<Tuple>()->size == 0) {
    return raise(type_error, {"Only generic type aliases are subscriptable"});
  }
  return make_generic_alias(self, arguments);
}

constexpr MethodDef kAliasMethods[] = {
    {"__reduce__", [](const Args& arguments) { return alias_name(arguments[0]); }, Convention::NoArguments}};
constexpr PropertyDef kAliasProperties[] = {
    {"__name__", alias_name, refuse_readonly},
    {"__parameters__", [](Value self) { return with_variadics_unpacked(self.as<TypeAlias>()->parameters); }},
    {"__type_params__", get_member_of<&TypeAlias::parameters>},
    {"__value__", [](Value self) { return self.as<TypeAlias>()->value.get(); }},
    {"evaluate_value", [](Value self) { return self.as<TypeAlias>()->value.evaluator(); }},
    {"__module__", get_member_of<&TypeAlias::module>},
};

constinit Type type_alias_type{{
    .name = "typing.TypeAliasType",
    .methods = table_of<kAliasMethods>,
    .properties = table_of<kAliasProperties>,
    .dispose = dispose_as<TypeAlias>,
    .traverse = traverse_as<TypeAlias>,
    .construct = construct_alias,
    .repr = alias_name,
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
    .get_item = subscript_alias,
    .iterate = [](Value self) -> Ref { return iterate(make_tuple({EML_TRY(unpacked(self))})); },
}};

Ref declare_alias(const Args& arguments) {
  const Value parameters = arguments[1].is_none() ? Value::absent() : arguments[1];
  return make_alias(type_alias_type, arguments[0], parameters, {.evaluate = arguments[2]});
}

constexpr MethodDef kGenericMethods[] = {
    {"__class_getitem__", [](const Args& arguments) { return call_typing("_generic_class_getitem", arguments); }},
    {"__init_subclass__", [](const Args& arguments) { return call_typing("_generic_init_subclass", arguments); }},
};

// A class with no state of its own, so that it mixes with any other base.
Ref generic_class() {
  static constinit Value generic;
  if (!generic.is_absent()) return generic;
  const Ref body = make_dict();
  const auto define = [&](std::string_view name, Value value) { dict_set_str(body.as<Dict>(), intern(name), value); };
  define("__module__", intern("typing"));
  define("__doc__", make_str("The base of classes that take type parameters, as in `class Stack(Generic[T])`."));
  define("__slots__", make_tuple({}));
  for (const MethodDef& method : kGenericMethods) {
    define(method.name, EML_TRY(call(&classmethod_type, {make_builtin(method, "typing")})));
  }
  Ref made = EML_TRY(call(&type_type, {intern("Generic"), make_tuple({}), body}));
  EML_TRY(set_attribute(made, EML_NAME("__slots__"), Value::absent()));
  generic = keep_forever(std::move(made));
  return generic;
}

Ref generic_base(const Args& arguments) {
  const Ref generic = EML_TRY(generic_class());
  const Ref parameters = EML_TRY(with_variadics_unpacked(EML_TRY(tuple_from(arguments[0]))));
  const Value both[] = {generic, parameters};
  return call_typing("_GenericAlias", {both, 2});
}

Status populate(Module* module) {
  for (Type* type : {&type_var_type, &param_spec_type, &type_var_tuple_type, &param_spec_args_type,
                     &param_spec_kwargs_type, &type_alias_type, &union_type}) {
    add_type_to_module(module, *type);
  }
  add_to_module(module, "Generic", EML_TRY(generic_class()));
  add_to_module(module, "NoDefault", no_default());
  return Ok{};
}

constexpr MethodDef kFunctions[] = {
    of_one("_idfunc", [](const Args& arguments) { return Ref(arguments[0]); }),
    {"_type_var", declare_type_var, Convention::Positional, 3, 3},
    of_one("_param_spec", declare_param_spec),
    of_one("_type_var_tuple", declare_type_var_tuple),
    of_two("_set_default", declare_default),
    of_one("_generic_base", generic_base),
    {"_type_alias", declare_alias, Convention::Positional, 3, 3},
};

}  // namespace

extern constinit const ModuleDef typing_module{"_typing", kFunctions, populate};

}  // namespace eml::rt
