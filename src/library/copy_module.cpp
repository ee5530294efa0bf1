// Copying plain containers and instances. embedded/modules/copy.eml handles whatever has hooks of its own.
#include <vector>

#include "base/function_ref.h"
#include "library/modules.h"
#include "runtime/containers.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

bool is_atomic(Value value) {
  if (!value.is_object()) return true;
  const Kind kind = value.object()->exact;
  return (kind >= Kind::BigInt && kind <= Kind::Bytes) || kind == Kind::Range || kind == Kind::Type ||
         kind == Kind::Function || type_of(value) == &builtin_function_type || type_of(value) == &property_type;
}

bool is_plain_instance(Value value) {
  Type* type = type_of(value);
  if (!value.is<Instance>() || type->spec.construct != construct_object || type->spec.get_attribute != nullptr ||
      !type->is_class)
    return false;
  for (Str* hook : {EML_NAME("__copy__"), EML_NAME("__deepcopy__"), EML_NAME("__reduce__"), EML_NAME("__reduce_ex__"),
                    EML_NAME("__getstate__"), EML_NAME("__setstate__"), EML_NAME("__getnewargs__"),
                    EML_NAME("__getnewargs_ex__")}) {
    if (find_in_type(type, hook) != nullptr) return false;
  }
  return true;
}

// What object.__getstate__ gives: the attributes or None, paired with those in `__slots__` if any is set.
Ref default_state(const Args& arguments) {
  const Ref attributes = own_attributes(arguments[0]);
  const Ref slots = make_dict();
  for (Str* name : details_of(type_of(arguments[0])).declared_slots) {
    if (DictEntry* entry = dict_find_str(attributes.as<Dict>(), name))
      dict_set_str(slots.as<Dict>(), name, dict_remove(attributes.as<Dict>(), entry));
  }
  const Ref others = attributes.as<Dict>()->size != 0 ? attributes : none();
  return slots.as<Dict>()->size != 0 ? make_pair(others, slots) : others;
}

Ref restore_attributes(const Args& arguments) {
  return none_after(dict_update(arguments[0], arguments[1], [](Value object, Value name, Value value) -> Status {
    Str* text = EML_TRY(to_attribute_name(name));
    if (!type_of(object)->spec.has_dict) return default_set_attribute(object, text, value);
    store_own_attribute(object, text, value);
    return Ok{};
  }));
}

// `copy_part` gives the copy of each attribute's value.
[[gnu::noinline]] Status fill_instance(Instance* copy, Instance* original, FunctionRef<Ref(Value)> copy_part) {
  for (size_t i = 0; i < original->slot_count(); ++i) {
    if (!original->slots()[i].is_absent()) replace(copy->slots()[i], EML_TRY(copy_part(original->slots()[i])).take());
  }
  if (!original->overflow->is_object()) return Ok{};
  const Ref overflow = original->overflow;
  size_t position = 0;
  while (const DictEntry* entry = overflow.as<Dict>()->next_entry(position)) {
    const Ref name = entry->key;
    store_own_attribute(copy, EML_TRY(to_attribute_name(name)), EML_TRY(copy_part(entry->value)));
  }
  return Ok{};
}

// Gives its second argument if the first needs the general path.
Ref shallow_copy(const Args& arguments) {
  const Value value = arguments[0];
  if (is_atomic(value) || value.is_exactly<Tuple>() || value.is<Slice>()) return value;
  if (value.is_exactly<List>()) return make_list(value.as<List>()->span());
  if (value.is_exactly<Dict>()) return dict_copy(value.as<Dict>());
  if (!is_plain_instance(value)) return arguments[1];
  Ref copy = Ref::adopt(allocate_instance(type_of(value)));
  EML_TRY(fill_instance(copy.as<Instance>(), value.as<Instance>(), [](Value part) { return Ref(part); }));
  return copy;
}

class DeepCopier {
 public:
  DeepCopier(Dict* memo, Value fallback) : memo_(memo), fallback_(fallback), is_memo_seen_(memo != nullptr) {
    if (memo_ == nullptr) memo_ = (own_memo_ = make_dict()).as<Dict>();
  }

  // `is_reached_once` says that whatever holds the value is copied only once.
  Ref copy(Value value, bool is_reached_once = true) {
    if (is_atomic(value)) return value;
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
    } else if (value.is_exactly<Dict>()) {
      result = remember(value, dict_copy(value.as<Dict>()), is_shared);
      EML_TRY(fill_dict(result.as<Dict>(), value.as<Dict>()));
    } else if (is_plain_instance(value)) {
      result = remember(value, Ref::adopt(allocate_instance(type_of(value))), is_shared);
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
      is_flat &= is_atomic(dict->entries[i].key) && is_atomic(dict->entries[i].value);
    if (is_flat) return Ok{};
    dict_clear(result);
    size_t position = 0;
    while (const DictEntry* entry = dict->next_entry(position)) {
      const Ref key = entry->key;
      const Ref value = EML_TRY(copy(entry->value));
      EML_TRY(dict_set(result, EML_TRY(copy(key)), value));
    }
    return Ok{};
  }

  Dict* memo_;
  Value fallback_;
  bool is_memo_seen_;
  Ref own_memo_;
  Ref originals_;
  std::vector<std::pair<Ref, Ref>> unshared_;
};

// The arguments are the value, a memo or None, and the function that copies what this cannot.
Ref deep_copy(const Args& arguments) {
  if (!arguments[1].is_none() && !arguments[1].is<Dict>()) return raise_gap({"a memo that is not a dict"});
  return DeepCopier(arguments[1].is_none() ? nullptr : arguments[1].as<Dict>(), arguments[2]).copy(arguments[0], false);
}

// A special method that the class defines, or None. Asking for one that only `object` has would be a gap.
Ref find_hook(const Args& arguments) {
  Ref hook = find_special(arguments[0], EML_TRY(to_attribute_name(arguments[1])));
  return hook->is_exhausted() ? none() : hook;
}

constexpr MethodDef kFunctions[] = {
    {"attributes", [](const Args& arguments) { return own_attributes(arguments[0]); }, Convention::OneArgument},
    {"deep_copy", deep_copy, Convention::Positional, 3, 3},
    {"default_state", default_state, Convention::OneArgument},
    {"find_hook", find_hook, Convention::Positional, 2, 2},
    {"is_plain_object", [](const Args& arguments) { return make_bool(arguments[0].is<Instance>()); },
     Convention::OneArgument},
    {"refuse",
     [](const Args& arguments) -> Ref { return raise_gap({"copying a '", type_name(arguments[0]), "' object"}); },
     Convention::OneArgument},
    {"restore_attributes", restore_attributes, Convention::Positional, 2, 2},
    {"shallow_copy", shallow_copy, Convention::Positional, 2, 2},
};

}  // namespace

constinit const ModuleDef copy_module{"_copy", kFunctions};

}  // namespace eml::rt
