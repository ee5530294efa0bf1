// The native half of functools; the rest is in embedded/modules/functools.eml.
#include <algorithm>

#include "library/cache.h"
#include "library/modules.h"
#include "runtime/containers.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

Ref reduce(const Args& arguments) {
  const auto values = EML_TRY(parse_arguments(arguments, {"reduce", 2}, {"", "", "initial"}));
  if (!is_iterable(values[1])) return raise(type_error, {"reduce() arg 2 must support iteration"});
  Ref total = values[2];
  EML_TRY(for_each_item(values[1], [&](Ref item) -> Status {
    total = total ? EML_TRY(call(values[0], {total, item})) : std::move(item);
    return Ok{};
  }));
  return total ? total : raise(type_error, {"reduce() of empty iterable with no initial value"});
}

struct KeyWrapper : Object {
  Ref comparison;
  Ref object;

  void traverse(Visitor visitor) {
    visitor(comparison);
    visitor(object);
  }
};

extern constinit Type key_wrapper_type;

Ref make_key_wrapper(Value comparison, Value object) {
  auto* wrapper = allocate<KeyWrapper>(key_wrapper_type);
  wrapper->comparison = comparison;
  wrapper->object = object;
  return Ref::adopt(wrapper);
}

Ref wrap_key(Value self, const Args& arguments) {
  const auto [object] = EML_TRY(parse_arguments(arguments, {"K", 1}, {"obj"}));
  return make_key_wrapper(self.as<KeyWrapper>()->comparison, object);
}

Ref compare_keys(CompareOp op, Value self, Value other) {
  if (type_of(other) != &key_wrapper_type) return raise(type_error, {"other argument must be K instance"});
  const Ref left = self.as<KeyWrapper>()->object;
  const Ref right = other.as<KeyWrapper>()->object;
  if (!left || !right) return raise(attribute_error, {"object"});
  const Ref ordering = EML_TRY(call(self.as<KeyWrapper>()->comparison, {left, right}));
  return ordering->is_small() ? make_bool(ordering_satisfies(op, ordering->as_small()))
                              : compare(op, ordering, Value::small(0));
}

constexpr PropertyDef kKeyWrapperProperties[] = {
    {"obj", get_member_of<&KeyWrapper::object>, set_member_of<&KeyWrapper::object>}};

constinit Type key_wrapper_type{{
    .name = "functools.KeyWrapper",
    .properties = table_of<kKeyWrapperProperties>,
    .dispose = dispose_as<KeyWrapper>,
    .traverse = traverse_as<KeyWrapper>,
    .call = wrap_key,
    .hash = hash_unhashable,
    .compare = compare_keys,
}};

Ref cmp_to_key(const Args& arguments) {
  const auto [comparison] = EML_TRY(parse_arguments(arguments, {"cmp_to_key", 1}, {"mycmp"}));
  return make_key_wrapper(comparison, Value::absent());
}

constinit Type placeholder_type{{
    .name = "functools._PlaceholderType",
    .repr = [](Value /*self*/) { return make_str("Placeholder"); },
}};
constinit Object placeholder{Object::kImmortal, Kind::Other, Kind::Other, 0, 0, &placeholder_type};

struct Partial : Object {
  Ref function;
  Ref arguments;  // a Tuple
  Ref keywords;   // a Dict

  void traverse(Visitor visitor) {
    for (Ref* part : {&function, &arguments, &keywords}) visitor(*part);
  }
};

extern constinit Type partial_type;

// A List of the stored arguments, with the given ones in place of the placeholders and then after them.
Ref fill_placeholders(const Tuple* stored, std::span<const Value> given) {
  Ref all = make_list();
  list_reserve(all.as<List>(), stored->size + given.size());
  for (const Value argument : stored->span()) {
    const bool is_filled = argument == Value(&placeholder) && !given.empty();
    list_append(all.as<List>(), is_filled ? given.front() : argument);
    if (is_filled) given = given.subspan(1);
  }
  for (const Value argument : given) list_append(all.as<List>(), argument);
  return all;
}

Ref construct_partial(Type* type, const Args& arguments) {
  if (arguments.count == 0) return raise(type_error, {"type 'partial' takes at least one argument"});
  if (type_of(arguments[0])->spec.call == nullptr) return raise(type_error, {"the first argument must be callable"});
  if (arguments[arguments.count - 1] == Value(&placeholder))
    return raise(type_error, {"trailing Placeholders are not allowed"});
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (keyword_value(arguments, i) == Value(&placeholder)) {
      return raise(type_error, {"Placeholder cannot be passed as a keyword argument"});
    }
  }
  Ref result = Ref::adopt(allocate_as<Partial>(partial_type, type));
  auto* partial = result.as<Partial>();
  const std::span<const Value> given{arguments.values + 1, arguments.count - 1};
  if (type_of(arguments[0])->spec.call == partial_type.spec.call &&
      side_dict(arguments[0].object(), false) == nullptr) {
    const auto* inner = arguments[0].as<Partial>();
    partial->function = inner->function;
    partial->arguments = tuple_from(fill_placeholders(inner->arguments.as<Tuple>(), given));
    partial->keywords = dict_copy(inner->keywords.as<Dict>());
  } else {
    partial->function = arguments[0];
    partial->arguments = make_tuple(given);
    partial->keywords = make_dict();
  }
  EML_TRY(dict_update(partial->keywords, keywords_only(arguments)));
  return result;
}

Ref call_partial(Value self, const Args& arguments) {
  const auto* partial = self.as<Partial>();
  const std::span<const Value> stored = partial->arguments.as<Tuple>()->span();
  const size_t open = std::count(stored.begin(), stored.end(), Value(&placeholder));
  if (arguments.count < open) {
    return raise(type_error, {"missing positional arguments in 'partial' call; expected at least ", open, ", got ",
                              arguments.count});
  }
  Ref keywords = partial->keywords;
  if (stored.size() == 1 && keywords.as<Dict>()->size == 0)
    return call_with_receiver(partial->function, stored[0], arguments);
  if (keyword_count(arguments) != 0) {
    keywords = dict_copy(keywords.as<Dict>());
    EML_TRY(dict_update(keywords, keywords_only(arguments)));
  }
  const Ref all = fill_placeholders(partial->arguments.as<Tuple>(), {arguments.values, arguments.count});
  return call_with_keywords(partial->function, all.as<List>()->span(), keywords.as<Dict>());
}

Ref partial_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("...");
  const auto* partial = self.as<Partial>();
  std::string text = full_type_name(type_of(self)) + "(";
  EML_TRY(append_repr(text, partial->function));
  EML_TRY(append_call_arguments(text, partial->arguments, partial->keywords));
  return make_str(text += ')');
}

constexpr MethodDef kPartialMethods[] = {kClassGetItem};
constexpr PropertyDef kPartialProperties[] = {
    {"func", get_member_of<&Partial::function>, refuse_readonly},
    {"args", get_member_of<&Partial::arguments>, refuse_readonly},
    {"keywords", get_member_of<&Partial::keywords>, refuse_readonly},
};

constinit Type partial_type{{
    .name = "functools.partial",
    .subclassable = true,
    .methods = table_of<kPartialMethods>,
    .properties = table_of<kPartialProperties>,
    .dispose = dispose_as<Partial>,
    .traverse = traverse_as<Partial>,
    .construct = construct_partial,
    .call = call_partial,
    .repr = partial_repr,
    .descriptor_get = bind_as_method,
    .has_dict = true,
}};

// These two reach an instance's own attributes, past any descriptor, for cached_property.
Result<Str*> cached_name(const Args& arguments) {
  Str* name = EML_TRY(to_attribute_name(arguments[1]));
  if (type_of(arguments[0])->spec.has_dict) return name;
  return raise(type_error, {"No '__dict__' attribute on '", short_type_name(type_of(arguments[0])),
                            "' instance to cache '", name, "' property."});
}

Ref stored_attribute(const Args& arguments) {
  const Value value = own_attribute(arguments[0], EML_TRY(cached_name(arguments)));
  return value.is_absent() ? arguments[2] : value;
}

Ref store_attribute(const Args& arguments) {
  store_own_attribute(arguments[0], EML_TRY(cached_name(arguments)), arguments[2]);
  return none();
}

constexpr MethodDef kFunctions[] = {
    {"cmp_to_key", cmp_to_key},
    {"reduce", reduce},
    {"copy_function_attributes",
     [](const Args& arguments) { return none_after(copy_function_attributes(arguments[0], arguments[1])); },
     Convention::Positional, 2, 2},
    {"stored_attribute", stored_attribute, Convention::Positional, 3, 3},
    {"store_attribute", store_attribute, Convention::Positional, 3, 3},
};

Status populate(Module* module) {
  add_type_to_module(module, partial_type);
  add_type_to_module(module, cache_type);
  add_to_module(module, "Placeholder", &placeholder);
  return Ok{};
}

}  // namespace

constinit const ModuleDef functools_module{"_functools", kFunctions, populate};

}  // namespace eml::rt
