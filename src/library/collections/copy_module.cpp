// Copying plain containers and instances. embedded/modules/copy.eml handles whatever has hooks of its own.
#include <algorithm>
#include <array>
#include <vector>

#include "base/function_ref.h"
#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/type_details.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

bool is_atomic(Value value) {
  if (!value.is_object()) return true;
  const Kind kind = value.object()->exact;
  const Type* type = value.object()->type;
  return (kind >= Kind::BigInt && kind <= Kind::Bytes) || kind == Kind::Range || kind == Kind::Function ||
         kind == Kind::Code || value.is<Type>() || type == &builtin_function_type || type == &property_type ||
         type == &weak_reference_type;
}

// Whether the names of its slots, and `__dict__`, still lead to where an instance keeps them.
bool shows_its_storage(Type* type) {
  const Value* dict = find_in_type(type, EML_NAME("__dict__"));
  if (dict != nullptr && type_of(*dict) != &getset_descriptor_type) return false;
  size_t shown = 0;
  for (Type* base : details_of(type).mro) {
    size_t position = 0;
    while (const DictEntry* entry = base->is_class ? attributes_of(base)->next_entry(position) : nullptr) {
      if (type_of(entry->value) != &member_descriptor_type || !entry->key.is_exactly<Str>()) continue;
      shown += *find_in_type(type, entry->key.as<Str>()) == entry->value ? 1 : 0;
    }
  }
  return shown == details_of(type).declared_slots;
}

// Whether the class leaves copying to `object`.
bool has_no_hooks(Type* type) {
  static constinit std::array<uint64_t, 64> plain_versions{};
  uint64_t& plain_version = plain_versions[type->version / 2 % plain_versions.size()];
  if (type->version == plain_version && plain_version != 0) return true;
  if (!type->is_class || type->spec.construct != construct_object || type->spec.get_attribute != nullptr ||
      type->spec.set_attribute != nullptr) {
    return false;
  }
  for (Str* hook : {EML_NAME("__copy__"), EML_NAME("__deepcopy__"), EML_NAME("__reduce__"), EML_NAME("__reduce_ex__"),
                    EML_NAME("__getstate__"), EML_NAME("__setstate__"), EML_NAME("__getnewargs__"),
                    EML_NAME("__getnewargs_ex__")}) {
    const Value* found = find_in_type(type, hook);
    const Value own = found != nullptr ? *found : Value::absent();
    const Value* usual = find_in_type(&object_type, hook);
    if (own != (usual != nullptr ? *usual : Value::absent())) return false;
  }
  if (!shows_its_storage(type)) return false;
  plain_version = type->version;
  return true;
}

// `registries` are the dicts in which a program can give a type a copier.
Result<bool> is_plain_instance(Value value, std::span<const Value> registries) {
  if (!value.is<Instance>() || !has_no_hooks(type_of(value))) return false;
  for (const Value registry : registries) {
    if (EML_TRY(contains(registry, type_of(value)))) return false;
  }
  return own_attribute(value, EML_NAME("__deepcopy__")).is_absent() &&
         own_attribute(value, EML_NAME("__reduce_ex__")).is_absent();
}

// Such a dict can be met on its own too, so it must go through the memo.
bool shares_its_dict(Instance* instance) {
  return instance->shape()->is_dictionary && dictionary_of(instance->attributes)->references > 1;
}

// `copy_part` gives the copy of each attribute's value, and may change the original.
[[gnu::noinline]] Status fill_instance(Instance* copy, Instance* original, FunctionRef<Ref(Value)> copy_part) {
  for (size_t i = 0; i < original->shape()->declared; ++i) {
    if (!original->slots()[i].is_absent()) replace(copy->slots()[i], EML_TRY(copy_part(original->slots()[i])).take());
  }
  for (uint32_t i = 0; !original->shape()->is_dictionary; ++i) {
    const Shape* shape = original->shape();
    if (i >= shape->count) return Ok{};
    const Ref name = shape->name_at(i);
    store_own_attribute(copy, name.as<Str>(), EML_TRY(copy_part(place_at(original->attributes, shape->declared + i))));
  }
  const Ref attributes = own_attributes(original);
  size_t position = 0;
  while (const DictEntry* entry = attributes.as<Dict>()->next_entry(position)) {
    const Ref value = EML_TRY(copy_part(entry->value));
    if (entry->key.is_exactly<Str>()) {
      store_own_attribute(copy, entry->key.as<Str>(), value);
    } else {
      EML_TRY(dict_set(side_dict(copy, true), entry->key, value));
    }
  }
  return Ok{};
}

// The arguments are the value, a registry, and what to give if the value needs the general path.
Ref shallow_copy(const Args& arguments) {
  const Value value = arguments[0];
  if (is_atomic(value) || value.is_exactly<Tuple>() || value.is_exactly<FrozenSet>() || value.is<Slice>() ||
      type_of(value) == &super_type) {
    return value;
  }
  if (value.is_exactly<List>()) return make_list(value.as<List>()->span());
  if (type_of(value) == &dict_type) return dict_copy(value.as<Dict>());
  if (value.is_exactly<Set>()) return set_copy(value.as<Set>());
  if (!EML_TRY(is_plain_instance(value, {arguments.values + 1, 1}))) return arguments[2];
  Ref copy = Ref::adopt(allocate_instance(type_of(value)));
  EML_TRY(fill_instance(copy.as<Instance>(), value.as<Instance>(), [](Value part) { return Ref(part); }));
  return copy;
}

class DeepCopier {
 public:
  DeepCopier(Dict* memo, std::span<const Value> registries, Value fallback, std::span<const Value> shared_types)
      : memo_(memo),
        registries_(registries),
        fallback_(fallback),
        shared_types_(shared_types),
        is_memo_seen_(memo != nullptr) {
    if (memo_ == nullptr) memo_ = (own_memo_ = make_dict()).as<Dict>();
  }

  // `is_reached_once` says that whatever holds the value is copied only once.
  Ref copy(Value value, bool is_reached_once = true) {
    if (is_own_copy(value)) return value;
    const bool is_shared = is_memo_seen_ || !is_reached_once || value.object()->references > 1;
    if (is_shared) {
      if (const DictEntry* entry = dict_find_small(memo_, id_of(value))) return entry->value;
    }
    EML_TRY(check_native_depth(" while copying"));
    const Ref held = value;
    if (value.is_exactly<Tuple>()) return copy_tuple(value.as<Tuple>(), is_shared);
    Ref result;
    if (value.is_exactly<List>()) {
      result = remember(value, make_list(), is_shared);
      EML_TRY(fill_list(result.as<List>(), value.as<List>()));
    } else if (type_of(value) == &dict_type) {
      result = remember(value, dict_copy(value.as<Dict>()), is_shared);
      EML_TRY(fill_dict(result.as<Dict>(), value.as<Dict>()));
    } else if (value.is_exactly<Set>()) {
      const Ref elements = EML_TRY(copy(EML_TRY(list_from(value))));
      result = remember(value, make_set(), is_shared);
      EML_TRY(set_update(result.as<Set>(), elements));
    } else if (EML_TRY(is_plain_instance(value, registries_)) && !shares_its_dict(value.as<Instance>())) {
      result = remember(value, Ref::adopt(allocate_instance(type_of(value))), is_shared);
      if (!fill_flat_instance(result.as<Instance>(), value.as<Instance>()))
        EML_TRY(fill_instance(result.as<Instance>(), value.as<Instance>(), [&](Value part) { return copy(part); }));
    } else {
      reveal_memo();
      result = EML_TRY(call(fallback_, {value, memo_}));
      if (result.get() != value) remember(value, result, true);
    }
    return result;
  }

 private:
  static Value id_of(Value value) { return Value::small(static_cast<int64_t>(value.bits() - 1)); }

  bool is_own_copy(Value value) const {
    return is_atomic(value) ||
           std::find(shared_types_.begin(), shared_types_.end(), Value(type_of(value))) != shared_types_.end();
  }

  // The usual record holds nothing to copy, and all of it in its own slots, so its copy can take its shape at once.
  bool fill_flat_instance(Instance* result, Instance* original) const {
    Shape* shape = original->shape();
    if (shape->is_dictionary || shape->has_spill() || shape->capacity != result->shape()->capacity) return false;
    const std::span<const Value> values(original->slots(), shape->declared + shape->count);
    for (const Value value : values) {
      if (!is_own_copy(value)) return false;
    }
    for (size_t i = 0; i < values.size(); ++i) result->slots()[i] = retain(values[i]);
    result->attributes.shape = shape;
    return true;
  }

  // An object with one reference cannot be met again, so it is only noted, in case a hook asks for it later.
  Ref remember(Value original, Ref copy, bool is_shared) {
    if (!is_shared && !is_memo_seen_) {
      unshared_.emplace_back(original, copy);
      return copy;
    }
    (void)dict_set(memo_, id_of(original), copy);
    // The original must outlive the memo, or its id could be reused.
    if (!originals_) {
      const DictEntry* entry = dict_find_small(memo_, id_of(memo_));
      originals_ = entry != nullptr && entry->value.is_exactly<List>() ? Ref(entry->value) : make_list();
      (void)dict_set(memo_, id_of(memo_), originals_);
    }
    list_append(originals_.as<List>(), original);
    return copy;
  }

  void reveal_memo() {
    is_memo_seen_ = true;
    for (const auto& [original, copy] : std::exchange(unshared_, {})) remember(original, copy, true);
  }

  Ref copy_tuple(const Tuple* tuple, bool is_shared) {
    Ref result = make_blank_tuple(tuple->size);
    bool differs = false;
    for (size_t i = 0; i < tuple->size; ++i) {
      result.as<Tuple>()->items()[i] = EML_TRY(copy(tuple->items()[i], !is_shared)).take();
      differs |= result.as<Tuple>()->items()[i] != tuple->items()[i];
    }
    // A cycle through the tuple has copied it already.
    if (const DictEntry* entry = is_shared ? dict_find_small(memo_, id_of(tuple)) : nullptr) return entry->value;
    return differs ? remember(tuple, std::move(result), is_shared) : Ref(tuple);
  }

  Status fill_list(List* result, const List* list) {
    list_reserve(result, list->size);
    for (size_t i = 0; i < list->size; ++i) list_append(result, EML_TRY(copy(list->items[i])));
    return Ok{};
  }

  // `result` starts as a shallow copy, which is already right for atomic keys and values.
  Status fill_dict(Dict* result, const Dict* dict) {
    bool is_flat = true;
    for (size_t i = 0; i < dict->used; ++i)
      is_flat &= is_own_copy(dict->entries[i].key) && is_own_copy(dict->entries[i].value);
    if (is_flat) return Ok{};
    dict_clear(result);
    const size_t size = dict->size;
    dict_reserve(result, size);
    size_t position = 0;
    while (const DictEntry* entry = dict->next_entry(position)) {
      const Ref key = entry->key;
      const Ref value = EML_TRY(copy(entry->value));
      if (dict->size != size) return raise(runtime_error, {"dictionary changed size during iteration"});
      EML_TRY(dict_set(result, EML_TRY(copy(key)), value));
    }
    return Ok{};
  }

  Dict* memo_;
  std::span<const Value> registries_;
  Value fallback_;
  std::span<const Value> shared_types_;
  bool is_memo_seen_;
  Ref own_memo_;
  Ref originals_;
  std::vector<std::pair<Ref, Ref>> unshared_;
};

// The arguments are the value, a memo or None, two registries, the function that copies what this cannot,
// and any number of types whose instances are to be shared.
Ref deep_copy(const Args& arguments) {
  if (!arguments[1].is_none() && !arguments[1].is<Dict>()) return raise_gap({"a memo that is not a dict"});
  Dict* memo = arguments[1].is_none() ? nullptr : arguments[1].as<Dict>();
  return DeepCopier(memo, {arguments.values + 2, 2}, arguments[4], {arguments.values + 5, arguments.count - 5})
      .copy(arguments[0], false);
}

constexpr MethodDef kFunctions[] = {
    {"deep_copy", deep_copy, Convention::Positional, 5, 64},
    {"shallow_copy", shallow_copy, Convention::Positional, 3, 3},
};

}  // namespace

extern constinit const ModuleDef copy_module{"_copy", kFunctions};

}  // namespace eml::rt
