// types.SimpleNamespace, whose instances have shapes as those of a class do.
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

void store_keywords(Value self, const Args& arguments) {
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    store_own_attribute(self, keyword_name(arguments, i), keyword_value(arguments, i));
  }
}

Status store_all(Value self, const Dict* values) {
  size_t position = 0;
  while (const DictEntry* entry = values->next_entry(position)) {
    if (!entry->key.is<Str>()) return raise(type_error, {"keywords must be strings"});
    store_own_attribute(self, entry->key.as<Str>(), entry->value);
  }
  return Ok{};
}

Status initialize_namespace(Value self, const Args& arguments) {
  EML_TRY(check_count(arguments, short_type_name(type_of(self)), 0, 1));
  if (arguments.count == 1) EML_TRY(store_all(self, EML_TRY(call(&dict_type, {arguments[0]})).as<Dict>()));
  store_keywords(self, arguments);
  return Ok{};
}

Ref namespace_repr(Value self) {
  std::string text(type_of(self) == &simple_namespace_type ? "namespace" : type_name(self));
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str(text + "(...)");
  const Ref attributes = own_attributes(self);
  text += '(';
  const char* separator = "";
  size_t position = 0;
  while (const DictEntry* entry = attributes.as<Dict>()->next_entry(position)) {
    if (!entry->key.is<Str>() || entry->key.as<Str>()->length == 0) continue;
    text += join_pieces({std::exchange(separator, ", "), entry->key.as<Str>(), "="});
    EML_TRY(append_repr(text, entry->value));
  }
  return make_str(text + ")");
}

Ref compare_namespaces(CompareOp op, Value self, Value other) {
  if (!is_instance(other, simple_namespace_type)) return not_implemented();
  return compare(op, own_attributes(self), own_attributes(other));
}

Ref replace_attributes(const Args& arguments) {
  if (arguments.count != 1) return raise(type_error, {"__replace__() takes no positional arguments"});
  Ref copy = EML_TRY(call(type_of(arguments[0]), {}));
  if (!is_instance(copy, simple_namespace_type)) {
    return raise(type_error, {"expect types.SimpleNamespace type, but ", qualified_type_name(arguments[0]),
                              "() returned '", qualified_type_name(copy), "' object"});
  }
  EML_TRY(dict_update(side_dict(copy->object(), true), own_attributes(arguments[0])));
  store_keywords(copy, arguments);
  return copy;
}

constexpr MethodDef kMethods[] = {
    {"__reduce__",
     [](const Args& arguments) {
       return make_tuple({type_of(arguments[0]), make_tuple({}), own_attributes(arguments[0])});
     },
     Convention::NoArguments},
    {"__replace__", replace_attributes},
};

}  // namespace

Ref make_simple_namespace() { return Ref::adopt(allocate_instance(&simple_namespace_type)); }

constinit Type simple_namespace_type{{
    .name = "types.SimpleNamespace",
    .kind = Kind::Instance,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .construct = [](Type* type, const Args& /*arguments*/) { return Ref::adopt(allocate_instance(type)); },
    .initialize = initialize_namespace,
    .repr = namespace_repr,
    .hash = hash_unhashable,
    .compare = compare_namespaces,
    .has_dict = true,
}};

}  // namespace eml::rt
