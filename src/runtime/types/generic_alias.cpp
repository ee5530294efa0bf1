// Parameterized generics such as `list[int]`.
#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/types/type_forms.h"

namespace eml::rt {
namespace {

struct Alias : Object {
  Ref origin;
  Ref arguments;   // a Tuple
  Ref parameters;  // a Tuple, once asked for
  bool is_starred = false;

  void traverse(Visitor visitor) {
    for (Ref* part : {&origin, &arguments, &parameters}) visitor(*part);
  }
};

Ref make_alias(Type* type, Value origin, Value arguments, bool is_starred) {
  Ref tuple = arguments.is<Tuple>() ? Ref(arguments) : make_tuple({arguments});
  auto* alias = allocate_as<Alias>(generic_alias_type, type);
  alias->origin = origin;
  alias->arguments = std::move(tuple);
  alias->is_starred = is_starred;
  return Ref::adopt(alias);
}

Ref construct_alias(Type* type, const Args& arguments) {
  EML_TRY(check_positional(arguments, "GenericAlias", 2, 2));
  return make_alias(type, arguments[0], arguments[1], false);
}

Status append_arguments(std::string& out, Value tuple, bool may_nest) {
  const char* separator = "";
  for (const Value argument : tuple.as<Tuple>()->span()) {
    out += std::exchange(separator, ", ");
    if (may_nest && argument.is_exactly<List>()) {
      EML_TRY(append_arguments(out += '[', make_tuple(items_of(argument)), false));
      out += ']';
    } else {
      EML_TRY(append_type_argument(out, argument));
    }
  }
  return Ok{};
}

Ref alias_repr(Value self) {
  const auto* alias = self.as<Alias>();
  std::string text = alias->is_starred ? "*" : "";
  EML_TRY(append_type_argument(text, alias->origin));
  EML_TRY(append_arguments(text += '[', alias->arguments, true));
  return make_str(text + (alias->arguments.as<Tuple>()->size == 0 ? "()]" : "]"));
}

Result<int64_t> hash_alias(Value self) {
  const int64_t origin = EML_TRY(hash_of(self.as<Alias>()->origin));
  const int64_t hash = origin ^ EML_TRY(hash_of(self.as<Alias>()->arguments));
  return hash == -1 ? -2 : hash;
}

Ref compare_aliases(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !is_instance(other, generic_alias_type)) return not_implemented();
  const auto* left = self.as<Alias>();
  const auto* right = other.as<Alias>();
  const bool same = left->is_starred == right->is_starred && EML_TRY(same_or_equal(left->origin, right->origin)) &&
                    EML_TRY(same_or_equal(left->arguments, right->arguments));
  return make_bool(same == (op == CompareOp::Equal));
}

Ref call_alias(Value self, const Args& arguments) {
  Ref object = EML_TRY(call(self.as<Alias>()->origin, arguments));
  if (!set_attribute(object, EML_NAME("__orig_class__"), self).ok() && !catch_exception(exception_type))
    return Failure{};
  return object;
}

Ref alias_parameters(Value self) {
  auto* alias = self.as<Alias>();
  if (!alias->parameters) alias->parameters = EML_TRY(parameters_in(alias->arguments));
  return alias->parameters;
}

Ref subscript_alias(Value self, Value item) {
  const auto* alias = self.as<Alias>();
  const Ref arguments = EML_TRY(substitute_parameters(self, alias->arguments, EML_TRY(alias_parameters(self)), item));
  return make_alias(&generic_alias_type, alias->origin, arguments, alias->is_starred);
}

// Every other name is the origin's.
constexpr std::string_view kOwnNames[] = {"__class__",       "__origin__",     "__args__",
                                          "__unpacked__",    "__parameters__", "__typing_unpacked_tuple_args__",
                                          "__mro_entries__", "__reduce_ex__",  "__reduce__"};
constexpr std::string_view kHiddenNames[] = {"__bases__", "__copy__", "__deepcopy__"};

Ref get_alias_attribute(Value self, Str* name) {
  const auto is_among = [&](std::span<const std::string_view> names) {
    return std::find(names.begin(), names.end(), name->bytes()) != names.end();
  };
  if (is_among(kOwnNames) || is_among(kHiddenNames)) return default_get_attribute(self, name);
  EML_TRY(check_native_depth(" while getting an attribute"));
  return get_attribute(self.as<Alias>()->origin, name);
}

Ref alias_dir(const Args& arguments) {
  const Ref names = make_dict();
  EML_TRY(for_each(EML_TRY(dir_of(alias_origin(arguments[0]))),
                   [&](const Ref& name) { return dict_set(names.as<Dict>(), name, Value::none()); }));
  for (const std::string_view name : kOwnNames) dict_set_str(names.as<Dict>(), intern(name), Value::none());
  return list_from(names);
}

// It gives the starred alias once, which is how `*tuple[int]` is spelled.
struct AliasIterator : Object {
  Ref alias;  // empty at the end

  void traverse(Visitor visitor) { visitor(alias); }
};

Ref next_starred(Value self) {
  const Ref alias = std::exchange(self.as<AliasIterator>()->alias, {});
  if (!alias) return exhausted();
  return make_alias(&generic_alias_type, alias.as<Alias>()->origin, alias.as<Alias>()->arguments, true);
}

Ref reduce_alias_iterator(const Args& arguments) {
  const Ref iter = EML_TRY(import_attribute("builtins", "iter"));
  const Ref& alias = arguments[0].as<AliasIterator>()->alias;
  return make_tuple({iter, make_tuple({alias ? alias : make_tuple({})})});
}

constexpr MethodDef kIteratorMethods[] = {{"__reduce__", reduce_alias_iterator, Convention::NoArguments}};
constinit Type alias_iterator_type{
    iterator_spec<AliasIterator>("generic_alias_iterator", next_starred, nullptr, table_of<kIteratorMethods>)};

Ref iterate_alias(Value self) {
  auto* iterator = allocate<AliasIterator>(alias_iterator_type);
  iterator->alias = self;
  return Ref::adopt(iterator);
}

Ref reduce_alias(const Args& arguments) {
  const auto* alias = arguments[0].as<Alias>();
  if (!alias->is_starred) return make_tuple({alias->type, make_tuple({alias->origin, alias->arguments})});
  return make_tuple({EML_TRY(import_attribute("builtins", "next")),
                     make_tuple({iterate_alias(make_generic_alias(alias->origin, alias->arguments))})});
}

constexpr MethodDef kAliasMethods[] = {
    of_one("__mro_entries__", [](const Args& arguments) { return make_tuple({alias_origin(arguments[0])}); }),
    of_one("__instancecheck__",
           [](const Args& /*arguments*/) -> Ref {
             return raise(type_error, {"isinstance() argument 2 cannot be a parameterized generic"});
           }),
    of_one("__subclasscheck__",
           [](const Args& /*arguments*/) -> Ref {
             return raise(type_error, {"issubclass() argument 2 cannot be a parameterized generic"});
           }),
    {"__reduce__", reduce_alias, Convention::NoArguments},
    {"__dir__", alias_dir, Convention::NoArguments},
};

constexpr PropertyDef kAliasProperties[] = {
    {"__origin__", get_member_of<&Alias::origin>, refuse_readonly},
    {"__args__", get_member_of<&Alias::arguments>, refuse_readonly},
    {"__unpacked__", [](Value self) { return make_bool(self.as<Alias>()->is_starred); }, refuse_readonly},
    {"__parameters__", alias_parameters},
    {"__typing_unpacked_tuple_args__",
     [](Value self) {
       const auto* alias = self.as<Alias>();
       return alias->is_starred && alias->origin.get() == Value(&tuple_type) ? alias->arguments : none();
     }},
};

}  // namespace

Ref make_generic_alias(Value origin, Value arguments) {
  return make_alias(&generic_alias_type, origin, arguments, false);
}
Ref class_get_item(const Args& arguments) { return make_generic_alias(arguments[0], arguments[1]); }
Value alias_origin(Value alias) { return alias.as<Alias>()->origin; }

constinit Type generic_alias_type{{
    .name = "types.GenericAlias",
    .subclassable = true,
    .methods = table_of<kAliasMethods>,
    .properties = table_of<kAliasProperties>,
    .dispose = dispose_as<Alias>,
    .traverse = traverse_as<Alias>,
    .construct = construct_alias,
    .call = call_alias,
    .repr = alias_repr,
    .hash = hash_alias,
    .compare = compare_aliases,
    .binary = union_binary,
    .binary_ops = op_mask(BinaryOp::Or),
    .get_item = subscript_alias,
    .iterate = iterate_alias,
    .get_attribute = get_alias_attribute,
    .has_weak_references = true,
}};

}  // namespace eml::rt
