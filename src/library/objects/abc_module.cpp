// `_abc`: the registries and caches behind abc.ABCMeta.
#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

// Goes up with each registration, which can turn any cached "no" into a "yes".
constinit int64_t registrations = 0;

// Classes, which it does not keep alive: a Dict from each one's address to a weak reference to it.
class ClassSet {
 public:
  bool has(Value type) const {
    const DictEntry* entry = table_->is<Dict>() ? dict_find_small(table_.as<Dict>(), key_of(type)) : nullptr;
    return entry != nullptr && entry->value.as<WeakReference>()->target() == type;
  }
  Status add(Value type) {
    const Ref reference = EML_TRY(make_weak_reference(type));
    if (!table_) table_ = make_dict();
    if (table_.as<Dict>()->size >= prune_at_) prune();
    return dict_set(table_.as<Dict>(), key_of(type), reference);
  }
  void clear() { table_ = Ref(); }
  // A List of the references that are alive.
  Ref references() const {
    Ref list = make_list();
    size_t position = 0;
    while (const DictEntry* entry = table_->is<Dict>() ? table_.as<Dict>()->next_entry(position) : nullptr) {
      if (!entry->value.as<WeakReference>()->target().is_absent()) list_append(list.as<List>(), entry->value);
    }
    return list;
  }

 private:
  static constexpr uint32_t kLeastPrune = 16;

  static Value key_of(Value type) { return Value::small(static_cast<int64_t>(type.bits() >> 3)); }
  void prune() {
    size_t position = 0;
    while (DictEntry* entry = table_.as<Dict>()->next_entry(position)) {
      if (entry->value.as<WeakReference>()->target().is_absent()) dict_remove(table_.as<Dict>(), entry);
    }
    prune_at_ = 2 * table_.as<Dict>()->size + kLeastPrune;
  }

  Ref table_;
  uint32_t prune_at_ = kLeastPrune;
};

// It holds only weak references without callbacks, so it is in no cycle.
struct AbcData : Object {
  ClassSet registry;
  ClassSet subclasses;
  ClassSet strangers;
  int64_t strangers_version = registrations;
};

constinit Type abc_data_type{{.name = "_abc._abc_data", .dispose = dispose_as<AbcData>}};

Ref data_of(Value abc) {
  const Value* own = abc.is<Type>() ? find_in_type(abc.as<Type>(), EML_NAME("_abc_impl")) : nullptr;
  Ref data = own != nullptr ? Ref(*own) : EML_TRY(get_attribute(abc, EML_NAME("_abc_impl")));
  return type_of(data) == &abc_data_type ? data : raise(type_error, {"_abc_impl is set to a wrong type"});
}

Status compute_abstract_methods(Value abc) {
  const Ref names = make_list();
  const Ref items = EML_TRY(
      list_from(EML_TRY(call_method(EML_TRY(get_attribute(abc, EML_NAME("__dict__"))), EML_NAME("items"), {}))));
  for (const Value item : items.as<List>()->span()) {
    const Ref pair = EML_TRY(tuple_from(item));
    if (items_of(pair).size() != 2) return raise(type_error, {"items() returned item which size is not 2"});
    if (EML_TRY(is_abstract_method(items_of(pair)[1]))) list_append(names.as<List>(), items_of(pair)[0]);
  }
  const Ref bases = EML_TRY(get_attribute(abc, EML_NAME("__bases__")));
  if (!bases->is<Tuple>()) return raise(type_error, {"__bases__ is not a tuple"});
  for (const Value base : items_of(bases)) {
    const Ref inherited = EML_TRY(find_attribute(base, EML_NAME("__abstractmethods__")));
    if (inherited->is_exhausted()) continue;
    EML_TRY(for_each(inherited, [&](const Ref& name) -> Status {
      const Ref method = EML_TRY(find_attribute(abc, EML_TRY(to_attribute_name(name))));
      if (!method->is_exhausted() && EML_TRY(is_abstract_method(method))) list_append(names.as<List>(), name);
      return Ok{};
    }));
  }
  return set_attribute(abc, EML_NAME("__abstractmethods__"), EML_TRY(frozenset_from(names)));
}

// `__abc_tpflags__` says how `match` treats the instances.
Status take_collection_flags(Type* type) {
  constexpr int64_t kSequence = 1 << 5;
  constexpr int64_t kMapping = 1 << 6;
  const DictEntry* entry = dict_find_str(attributes_of(type), EML_NAME("__abc_tpflags__"));
  if (entry == nullptr) return Ok{};
  const int64_t flags = entry->value.is_small() ? entry->value.as_small() & (kSequence | kMapping) : 0;
  if (flags == (kSequence | kMapping)) {
    return raise(type_error, {"__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING"});
  }
  if (flags != 0) type->spec.collection = flags == kSequence ? Collection::Sequence : Collection::Mapping;
  store_class_attribute(type, EML_NAME("__abc_tpflags__"), Value::absent());
  return Ok{};
}

Ref initialize(const Args& arguments) {
  const Value abc = arguments[0];
  EML_TRY(compute_abstract_methods(abc));
  EML_TRY(set_attribute(abc, EML_NAME("_abc_impl"), Ref::adopt(allocate<AbcData>(abc_data_type))));
  if (abc.is<Type>()) EML_TRY(take_collection_flags(abc.as<Type>()));
  return none();
}

void spread_collection(Type* type, Collection collection) {
  if (collection == Collection::Neither || !type->is_class || type->spec.collection == collection) return;
  for (Type* member : family_of(type)) member->spec.collection = collection;
  revoke(type, nullptr);
}

Ref register_subclass(const Args& arguments) {
  const Value abc = arguments[0];
  const Value subclass = arguments[1];
  if (!subclass.is<Type>()) return raise(type_error, {"Can only register classes"});
  if (EML_TRY(issubclass(subclass, abc))) return subclass;
  if (EML_TRY(issubclass(abc, subclass))) return raise(runtime_error, {"Refusing to create an inheritance cycle"});
  EML_TRY(EML_TRY(data_of(abc)).as<AbcData>()->registry.add(subclass));
  ++registrations;
  if (abc.is<Type>()) spread_collection(subclass.as<Type>(), collection_of(abc.as<Type>()));
  return subclass;
}

Result<bool> decide_subclass(Value abc, const AbcData* data, Value subclass) {
  const Ref verdict = EML_TRY(call_method(abc, EML_NAME("__subclasshook__"), {subclass}));
  if (verdict->is_bool()) return verdict->is_true();
  if (!verdict->is_not_implemented()) {
    return raise(assertion_error, {"__subclasshook__ must return either False, True, or NotImplemented"});
  }
  if ((abc.is<Type>() && is_subtype(subclass.as<Type>(), abc.as<Type>())) || data->registry.has(subclass)) return true;
  const Ref registered = data->registry.references();
  for (const Value reference : items_of(registered)) {
    const Ref type = reference.as<WeakReference>()->target();
    if (type && EML_TRY(issubclass(subclass, type))) return true;
  }
  const Ref heirs = EML_TRY(call_method(abc, EML_NAME("__subclasses__"), {}));
  if (!heirs->is<List>()) return raise(type_error, {"__subclasses__() must return a list"});
  for (size_t i = 0; i < heirs.as<List>()->size; ++i) {
    if (EML_TRY(issubclass(subclass, Ref(heirs.as<List>()->items[i])))) return true;
  }
  return false;
}

Ref check_subclass(const Args& arguments) {
  const Value subclass = arguments[1];
  if (!subclass.is<Type>()) return raise(type_error, {"issubclass() arg 1 must be a class"});
  const Ref held = EML_TRY(data_of(arguments[0]));
  auto* data = held.as<AbcData>();
  if (data->subclasses.has(subclass)) return make_bool(true);
  if (std::exchange(data->strangers_version, registrations) != registrations) data->strangers.clear();
  if (data->strangers.has(subclass)) return make_bool(false);
  const bool is_subclass = EML_TRY(decide_subclass(arguments[0], data, subclass));
  EML_TRY((is_subclass ? data->subclasses : data->strangers).add(subclass));
  return make_bool(is_subclass);
}

Ref check_instance(const Args& arguments) {
  const Value abc = arguments[0];
  const Ref held = EML_TRY(data_of(abc));
  const auto* data = held.as<AbcData>();
  const Ref actual = type_of(arguments[1]);
  const Ref claimed =
      is_honest_about_class(actual.as<Type>()) ? actual : EML_TRY(get_attribute(arguments[1], EML_NAME("__class__")));
  if (data->subclasses.has(claimed)) return make_bool(true);
  const bool are_same = claimed.get() == actual.get();
  if (are_same && data->strangers_version == registrations && data->strangers.has(claimed)) return make_bool(false);
  Ref result = EML_TRY(call_method(abc, EML_NAME("__subclasscheck__"), {claimed}));
  return are_same || EML_TRY(is_truthy(result)) ? result : call_method(abc, EML_NAME("__subclasscheck__"), {actual});
}

Ref get_dump(const Args& arguments) {
  const Ref held = EML_TRY(data_of(arguments[0]));
  const auto* data = held.as<AbcData>();
  const Ref dump = make_list();
  for (const ClassSet* classes : {&data->registry, &data->subclasses, &data->strangers}) {
    list_append(dump.as<List>(), EML_TRY(call(&set_type, {classes->references()})));
  }
  list_append(dump.as<List>(), make_int(data->strangers_version));
  return tuple_from(dump);
}

template <ClassSet AbcData::*... Sets>
Ref reset(const Args& arguments) {
  const Ref data = EML_TRY(data_of(arguments[0]));
  ((data.as<AbcData>()->*Sets).clear(), ...);
  return none();
}

constexpr MethodDef kFunctions[] = {
    of_one("_abc_init", initialize),
    of_two("_abc_register", register_subclass),
    of_two("_abc_instancecheck", check_instance),
    of_two("_abc_subclasscheck", check_subclass),
    of_one("_get_dump", get_dump),
    of_one("_reset_registry", reset<&AbcData::registry>),
    of_one("_reset_caches", reset<&AbcData::subclasses, &AbcData::strangers>),
    {"get_cache_token", [](const Args& /*arguments*/) { return make_int(registrations); }, Convention::NoArguments},
};

}  // namespace

extern constinit const ModuleDef abc_module{"_abc", kFunctions};

}  // namespace eml::rt
