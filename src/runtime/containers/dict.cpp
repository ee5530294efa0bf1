// The dict type. The table itself is in dict_table.cpp.
#include "runtime/containers/dict_spec.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/protocols.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Null if the key is missing.
inline Result<DictEntry*> find(Value self, Value key) {
  auto* dict = self.as<Dict>();
  if ((dict->flags & Dict::kOtherKeys) == 0) {
    if (key.is_exactly<Str>()) return dict_find_str(dict, key.as<Str>());
    if (key.is_small()) return dict_find_small(dict, key);
  }
  return dict_find(dict, key);
}

Status store_hashed(Dict* dict, const Ref& key, int64_t hash, const Ref& value) {
  if (DictEntry* existing = EML_TRY(dict_find(dict, key, hash))) {
    dict_overwrite(dict, existing, value);
  } else {
    dict_insert_new(dict, key, hash, value);
  }
  return Ok{};
}

Status merge_table(Dict* dict, const Dict* source) {
  if (dict == source) return Ok{};
  if (dict->size == 0) {
    dict_copy_into(dict, source);
    return Ok{};
  }
  const uint32_t size = source->size;
  if (size > dict->size + dict->room) dict_reserve(dict, size);
  size_t position = 0;
  while (const DictEntry* entry = source->next_entry(position)) {
    EML_TRY(store_hashed(dict, entry->key, entry->hash, entry->value));
    if (source->size != size) return raise(runtime_error, {"dict mutated during update"});
  }
  return Ok{};
}

Status merge_mapping(Value dict, Value mapping, StoreItem store) {
  if (store == dict_set_item && is_plain_dict(mapping)) return merge_table(dict.as<Dict>(), mapping.as<Dict>());
  const Ref listed = EML_TRY(call_method(mapping, EML_NAME("keys"), {}));
  if (!is_iterable(listed)) {
    return raise(type_error, {type_name(mapping), ".keys() returned a non-iterable (type ", type_name(listed), ")"});
  }
  return for_each_item(EML_TRY(list_from(listed)),
                       [&](const Ref& key) -> Status { return store(dict, key, EML_TRY(get_item(mapping, key))); });
}

Ref pair_from(Value item, int64_t position) {
  if (is_exact_sequence(item)) return item;
  Ref pair = is_iterable(item) ? list_from(item) : raise(type_error, {"object is not iterable"});
  if (pair || !is_instance(state.exception, type_error)) return pair;
  return add_note_to_pending({"Cannot convert dictionary update sequence element #", position, " to a sequence"});
}

Status merge_pairs(Value dict, Value pairs, StoreItem store) {
  int64_t position = 0;
  return for_each_item(pairs, [&](const Ref& item) -> Status {
    const Ref pair = EML_TRY(pair_from(item, position));
    const std::span<const Value> parts = items_of(pair);
    if (parts.size() != 2) {
      return raise(value_error,
                   {"dictionary update sequence element #", position, " has length ", parts.size(), "; 2 is required"});
    }
    ++position;
    return store(dict, Ref(parts[0]), Ref(parts[1]));
  });
}

Status initialize_dict(Value self, const Args& arguments) {
  EML_TRY(check_count(arguments, "dict", 0, 1));
  return dict_update(self, arguments);
}

Ref copy_of(Value self) {
  if (is_plain_dict(self)) return dict_copy(self.as<Dict>());
  Ref copy = make_dict();
  EML_TRY(dict_merge(copy.as<Dict>(), self));
  return copy;
}

Ref dict_or(BinaryOp /*op*/, Value left, Value right) {
  if (!left.is<Dict>() || !right.is<Dict>()) return not_implemented();
  Ref result = EML_TRY(copy_of(left));
  EML_TRY(dict_update(result, right));
  return result;
}

Result<bool> have_equal_items(Dict* left, Dict* right) {
  if (left->size != right->size) return false;
  size_t position = 0;
  while (const DictEntry* entry = left->next_entry(position)) {
    const Ref value = entry->value;
    const Ref key = entry->key;
    const DictEntry* match = EML_TRY(dict_find(right, key, entry->hash));
    if (match == nullptr || !EML_TRY(items_equal(value, Ref(match->value)))) return false;
  }
  return true;
}

Ref get_method(const Args& arguments) {
  if (const DictEntry* entry = EML_TRY(find(arguments[0], arguments[1]))) return entry->value;
  return arguments.count == 3 ? arguments[2] : Value::none();
}

Ref setdefault_method(const Args& arguments) {
  return dict_set_default(arguments[0].as<Dict>(), arguments[1], arguments.count == 3 ? arguments[2] : Value::none());
}

Ref pop_method(const Args& arguments) {
  auto* dict = arguments[0].as<Dict>();
  if (dict->size != 0) {
    if (DictEntry* entry = EML_TRY(find(dict, arguments[1]))) return dict_remove(dict, entry);
  }
  if (arguments.count == 3) return arguments[2];
  return raise_key_error(arguments[1]);
}

Ref popitem_method(const Args& arguments) {
  auto* dict = arguments[0].as<Dict>();
  if (dict->size == 0) return raise(key_error, {"popitem(): dictionary is empty"});
  return pop_last_entry(dict);
}

Ref update_method(const Args& arguments) {
  EML_TRY(check_count(arguments.after_first(), "update", 0, 1));
  return none_after(dict_update(arguments[0], arguments.after_first()));
}

template <Type* View, DictPart Part>
Ref view_method(const Args& arguments) {
  return make_dict_view(*View, arguments[0], Part);
}

size_t dict_bytes(Value self) { return sizeof(Dict) + dict_table_bytes(self.as<Dict>()); }

constexpr MethodDef kDictMethods[] = {
    {"clear", dict_clear_method, Convention::NoArguments},
    {"copy", [](const Args& arguments) { return copy_of(arguments[0]); }, Convention::NoArguments},
    {"fromkeys",
     [](const Args& arguments) { return dict_from_keys(arguments[0], arguments[1], arguments.optional(2)); },
     Convention::Positional, 1, 2, Binding::Class},
    {"get", get_method, Convention::Positional, 1, 2},
    {"items", view_method<&dict_items_type, DictPart::Items>, Convention::NoArguments},
    {"keys", view_method<&dict_keys_type, DictPart::Keys>, Convention::NoArguments},
    {"pop", pop_method, Convention::Positional, 1, 2},
    {"popitem", popitem_method, Convention::NoArguments},
    {"setdefault", setdefault_method, Convention::Positional, 1, 2},
    {"update", update_method},
    {"values", view_method<&dict_values_type, DictPart::Values>, Convention::NoArguments},
    {"__reversed__", [](const Args& arguments) { return iterate_dict(arguments[0], DictPart::Keys, true); },
     Convention::NoArguments},
    sizeof_method<dict_bytes>(),
    kClassGetItem,
};

}  // namespace

Ref dict_get_item(Value self, Value key) {
  if (const DictEntry* entry = EML_TRY(find(self, key))) return entry->value;
  if (type_of(self) != &dict_type) {
    if (const Value* missing = find_in_type(type_of(self), EML_NAME("__missing__")))
      return call_attribute(*missing, self, {key});
  }
  return raise_key_error(key);
}

Status dict_set_item(Value self, Value key, Value value) {
  if (!value.is_absent()) return dict_set(self.as<Dict>(), key, value);
  DictEntry* entry = EML_TRY(find(self, key));
  if (entry == nullptr) return raise_key_error(key);
  dict_remove(self.as<Dict>(), entry);
  return Ok{};
}

Result<bool> dict_contains(Value self, Value key) { return EML_TRY(find(self, key)) != nullptr; }
Result<int64_t> dict_length(Value self) { return self.as<Dict>()->size; }
Ref dict_iterate(Value self) { return iterate_dict(self, DictPart::Keys, false); }

Ref dict_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("{...}");
  std::string text = "{";
  size_t position = 0;
  for (const char* separator = ""; const DictEntry* entry = self.as<Dict>()->next_entry(position); separator = ", ") {
    const Ref value = entry->value;
    EML_TRY(append_repr(text += separator, Ref(entry->key)));
    EML_TRY(append_repr(text += ": ", value));
  }
  return make_str(text += '}');
}

Ref dict_compare(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !other.is<Dict>()) return not_implemented();
  EML_TRY(check_native_depth(" in comparison"));
  return make_bool(EML_TRY(have_equal_items(self.as<Dict>(), other.as<Dict>())) == (op == CompareOp::Equal));
}

Ref dict_in_place(BinaryOp /*op*/, Value self, Value other) {
  EML_TRY(dict_update(self, other));
  return self;
}

Status dict_merge(Dict* dict, Value mapping) { return merge_mapping(dict, mapping, dict_set_item); }

Status dict_update(Value dict, Value source, StoreItem store) {
  const Type* type = type_of(source);
  const bool has_no_keys =
      is_exact_sequence(source) || (type->spec.next != nullptr && !type->spec.has_dict && !type->is_class);
  const bool is_mapping =
      source.is<Dict>() || (!has_no_keys && !EML_TRY(find_attribute(source, EML_NAME("keys")))->is_exhausted());
  return is_mapping ? merge_mapping(dict, source, store) : merge_pairs(dict, source, store);
}

Status dict_update(Value dict, const Args& arguments, StoreItem store) {
  if (arguments.count != 0) EML_TRY(dict_update(dict, arguments[0], store));
  for (size_t i = 0; i < keyword_count(arguments); ++i)
    EML_TRY(store(dict, keyword_name(arguments, i), keyword_value(arguments, i)));
  return Ok{};
}

Ref dict_set_default(Dict* dict, Value key, Value value) {
  const int64_t hash = EML_TRY(hash_dict_key(key));
  if (const DictEntry* entry = EML_TRY(dict_find(dict, key, hash))) return entry->value;
  dict_insert_new(dict, key, hash, value);
  return value;
}

Ref dict_clear_method(const Args& arguments) {
  dict_clear(arguments[0].as<Dict>());
  return none();
}

Ref dict_from_keys(Value type, Value keys, Value value) {
  Ref dict = EML_TRY(call(type, {}));
  if (value.is_absent()) value = Value::none();
  const Type* source = type_of(keys);
  size_t position = 0;
  // Dicts and sets already know their keys' hashes.
  if (type_of(dict) == &dict_type && source == &dict_type) {
    while (const DictEntry* entry = keys.as<Dict>()->next_entry(position))
      EML_TRY(store_hashed(dict.as<Dict>(), entry->key, entry->hash, value));
  } else if (type_of(dict) == &dict_type && (source == &set_type || source == &frozenset_type)) {
    while (const SetEntry* entry = next_set_entry(keys.as<Set>(), position))
      EML_TRY(store_hashed(dict.as<Dict>(), entry->key, entry->hash, value));
  } else {
    EML_TRY(for_each_item(keys, [&](const Ref& key) { return set_item(dict, key, value); }));
  }
  return dict;
}

constinit Type dict_type{[] {
  TypeSpec spec = dict_spec<Dict>("dict", nullptr, table_of<kDictMethods>);
  spec.initialize = initialize_dict;
  spec.binary = dict_or;
  return spec;
}()};

}  // namespace eml::rt
