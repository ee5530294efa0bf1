// _functools, apart from partial and the cache.
#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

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
    {"obj", get_member_of<&KeyWrapper::object>, set_member_of<&KeyWrapper::object>},
    {"__text_signature__", [](Value /*self*/) { return make_str("(obj)"); }}};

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

constexpr MethodDef kFunctions[] = {{"cmp_to_key", cmp_to_key}, {"reduce", reduce}};

Status populate(Module* module) {
  for (Type* type : {&partial_type, &placeholder_type, &cache_type}) add_callable_type(module, *type);
  add_to_module(module, "Placeholder", &placeholder);
  return Ok{};
}

}  // namespace

void add_callable_type(Module* module, Type& type) {
  dict_set_str(attributes_of(&type), EML_NAME("__module__"), module_name_of(&type));
  add_type_to_module(module, type);
}

extern constinit const ModuleDef functools_module{"_functools", kFunctions, populate};

}  // namespace eml::rt
