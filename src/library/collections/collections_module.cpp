// _collections: the types of the other files here, and what Counter and namedtuple stand on.
#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Ref count_elements(const Args& arguments) {
  const Value counts = arguments[0];
  const auto inherits = [&](Str* name) {
    const Value own = *find_in_type(type_of(counts), name);
    return own == *find_in_type(&dict_type, name);
  };
  const bool is_plain = counts.is<Dict>() && !counts.as<Dict>()->is_watched() && inherits(EML_NAME("get")) &&
                        inherits(EML_NAME("__setitem__"));
  constexpr Value kOne = Value::small(1);
  return none_after(for_each_item(arguments[1], [&](const Ref& key) -> Status {
    Ref count;
    if (is_plain) {
      const int64_t hash = key->is_small() || key->is_exactly<Str>() ? *hash_dict_key(key) : EML_TRY(hash_of(key));
      DictEntry* entry = EML_TRY(dict_find(counts.as<Dict>(), key, hash));
      if (entry == nullptr) {
        dict_insert_new(counts.as<Dict>(), key, hash, kOne);
        return Ok{};
      }
      if (entry->value.is_small()) {
        entry->value = make_int(entry->value.as_small() + 1).take();
        return Ok{};
      }
      count = entry->value;
    } else {
      count = EML_TRY(call_method(counts, EML_NAME("get"), {key, Value::small(0)}));
    }
    return set_item(counts, key, EML_TRY(binary_op(BinaryOp::Add, count, kOne)));
  }));
}

constexpr MethodDef kFunctions[] = {of_two("_count_elements", count_elements)};

Status populate(Module* module) {
  for (Type* type : {&deque_type, &deque_iterator_type, &deque_reverse_iterator_type, &default_dict_type,
                     &ordered_dict_type, &tuple_field_type}) {
    add_type_to_module(module, *type);
  }
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef collections_module{"_collections", kFunctions, populate};

}  // namespace eml::rt
