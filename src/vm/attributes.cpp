#include "vm/attributes.h"

#include <algorithm>

#include "runtime/descriptors.h"
#include "vm/function.h"
#include "vm/steps.h"

namespace eml::vm {
namespace {

using Way = Lookup::Way;

std::vector<AttributeSite*>& filled_sites() {
  static auto* const sites = new std::vector<AttributeSite*>;
  return *sites;
}

bool reads_plainly(const Type* type) {
  return type->spec.get_attribute == nullptr || type->spec.get_attribute == rt::default_get_attribute;
}
bool writes_plainly(const Type* type) {
  return type->spec.set_attribute == nullptr || type->spec.set_attribute == rt::default_set_attribute;
}

// A class's own instances can gain a __get__ later, but that is a class_changed() too.
bool is_plain_data(Value value) { return rt::type_of(value)->spec.descriptor_get == nullptr; }
bool is_data_descriptor(const Value* found) {
  return found != nullptr && rt::type_of(*found)->spec.descriptor_set != nullptr && !rt::is_slot_member(*found);
}

Lookup slot_lookup(Type* type, Str* name) {
  if (type->spec.kind != rt::Kind::Instance || type->details == nullptr) return {};
  const std::vector<Str*>& layout = type->details->layout;
  const auto slot = static_cast<size_t>(std::find(layout.begin(), layout.end(), name) - layout.begin());
  if (slot == layout.size()) return {};
  const bool always_fits = sizeof(Instance) + (slot + 1) * sizeof(Value) <= type->first_size_class * rt::kCellUnit;
  return {.way = always_fits ? Way::Slot : Way::LateSlot, .slot = static_cast<uint32_t>(slot)};
}

bool is_method(Value value, Type* receiver) {
  if (rt::type_of(value) == &rt::method_descriptor_type) {
    const auto* builtin = value.as<rt::Builtin>();
    return builtin->definition->binding == rt::Binding::Instance && rt::is_subtype(receiver, builtin->owner);
  }
  return value.is_exactly<Function>();
}

// For what a class and its instances read alike.
Lookup shared_lookup(Value* found) {
  const Type* type = rt::type_of(*found);
  if (type == &rt::staticmethod_type) return {.way = Way::Constant, .value = found->as<rt::MethodWrapper>()->function};
  if (type == &rt::classmethod_type && found->as<rt::MethodWrapper>()->function->is_exactly<Function>()) {
    return {.way = Way::ClassMethod, .value = found->as<rt::MethodWrapper>()->function};
  }
  return is_plain_data(*found) ? Lookup{.way = Way::Variable, .address = found} : Lookup{};
}

Lookup lookup_on_class(Type* type, Str* name) {
  if (!type->is_class || name->bytes().starts_with("__") || rt::find_in_type(&rt::type_type, name) != nullptr)
    return {};
  Value* found = rt::find_in_type(type, name);
  if (found == nullptr) return {};
  return found->is_exactly<Function>() ? Lookup{.way = Way::Constant, .value = *found} : shared_lookup(found);
}

Lookup lookup_on_instance(Type* type, Str* name) {
  if (!reads_plainly(type)) return {};
  Value* found = rt::find_in_type(type, name);
  if (is_data_descriptor(found)) {
    if (const int64_t field = rt::tuple_field_index(*found); field >= 0 && type->spec.kind == rt::Kind::Tuple) {
      return {.way = Way::TupleField, .slot = static_cast<uint32_t>(field)};
    }
    // An AttributeError from the getter needs nothing more, as there is no __getattr__.
    if (rt::type_of(*found) != &rt::property_type) return {};
    const Value getter = found->as<rt::Property>()->getter;
    return getter.is_exactly<Function>() ? Lookup{.way = Way::Property, .value = getter} : Lookup{};
  }
  if (const Lookup slot = slot_lookup(type, name); slot.way != Way::General || found == nullptr) return slot;
  const bool may_be_hidden = type->spec.kind == rt::Kind::Instance ? type->instances_overflow : type->spec.has_dict;
  if (is_method(*found, type)) return {.way = may_be_hidden ? Way::MethodOrOwn : Way::Method, .value = *found};
  return may_be_hidden ? Lookup{} : shared_lookup(found);
}

Lookup keyed(uintptr_t key, Lookup lookup) {
  lookup.key = key;
  return lookup;
}

template <class Resolve>
const Lookup& cached(AttributeSite& site, uintptr_t key, Resolve resolve) {
  if (const Lookup* known = site.find(key)) return *known;
  const Lookup lookup = resolve(key, site.name);
  if (site.first.key == 0) {
    filled_sites().push_back(&site);
    return site.first = lookup;
  }
  if (site.others.size() == AttributeSite::kMostOthers) site.others.pop_back();
  return site.others.emplace_back(lookup);
}

AttributeSite& site_of(const Step& step) { return step.code->attributes[step.instruction.c]; }

Value* slot_place(const Lookup& lookup, Value receiver) {
  if (lookup.way != Way::Slot && lookup.way != Way::LateSlot) return nullptr;
  auto* instance = receiver.as<Instance>();
  return lookup.slot < instance->slot_count() ? instance->slots() + lookup.slot : nullptr;
}

Value* own_place(Value receiver, Str* name) {
  if (!receiver.is_object()) return nullptr;
  const Dict* dict = nullptr;
  if (!receiver.is<Instance>()) {
    dict = rt::side_dict(receiver.object(), false);
  } else if (receiver.as<Instance>()->overflow) {
    dict = receiver.as<Instance>()->overflow.as<Dict>();
  }
  rt::DictEntry* entry = dict != nullptr ? rt::dict_find_str(dict, name) : nullptr;
  return entry != nullptr ? &entry->value : nullptr;
}

Ref load(const Lookup& lookup, Value receiver, Str* name) {
  if (const Value* place = slot_place(lookup, receiver); place != nullptr && !place->is_absent()) return *place;
  if (lookup.way == Way::Variable && !lookup.address->is_absent()) return *lookup.address;
  if (lookup.way == Way::Constant) return lookup.value;
  if (lookup.way == Way::Property) return rt::call(Ref(lookup.value), {receiver});
  if (lookup.way == Way::TupleField && lookup.slot < receiver.as<Tuple>()->size)
    return receiver.as<Tuple>()->items()[lookup.slot];
  return rt::get_attribute(receiver, name);
}

Flow fill_window(const Step& step, Ref first, Ref second) {
  if (!second) return Flow::Raise;
  step.consume();
  replace(step.registers[step.instruction.a], first.take());
  replace(step.registers[step.instruction.a + 1], second.take());
  return Flow::Next;
}

}  // namespace

Lookup resolve_load(uintptr_t key, Str* name) {
  if (!is_identity_key(key)) return keyed(key, lookup_on_instance(reinterpret_cast<Type*>(key), name));
  const Value receiver = Value::from_bits(key);
  if (receiver.is<Type>()) return keyed(key, lookup_on_class(receiver.as<Type>(), name));
  Value* address = rt::module_variable(receiver.as<rt::Module>(), name, false);
  return {.key = key, .way = address != nullptr ? Way::Variable : Way::General, .address = address};
}

Lookup resolve_store(uintptr_t key, Str* name) {
  if (is_identity_key(key)) {
    // Storing on a class leaves an inherited value alone.
    const Value owner = Value::from_bits(key);
    const Lookup lookup = resolve_load(key, name);
    const bool is_own =
        lookup.way == Way::Variable &&
        (!owner.is<Type>() || rt::dict_find_str(owner.as<Type>()->details->attributes.as<Dict>(), name) != nullptr);
    return is_own ? lookup : Lookup{.key = key};
  }
  auto* type = reinterpret_cast<Type*>(key);
  if (!writes_plainly(type) || is_data_descriptor(rt::find_in_type(type, name))) return {.key = key};
  return keyed(key, slot_lookup(type, name));
}

Lookup resolve_super(uintptr_t key, Type* after, Str* name) {
  auto* type = reinterpret_cast<Type*>(key);
  if (is_identity_key(key) || !type->is_class) return {.key = key};
  const std::vector<Type*>& order = type->details->mro;
  auto next = std::find(order.begin(), order.end(), after);
  if (next == order.end()) return {.key = key};
  for (++next; next != order.end() && (*next)->is_class; ++next) {
    if (const rt::DictEntry* entry = rt::dict_find_str((*next)->details->attributes.as<Dict>(), name)) {
      return {
          .key = key, .way = entry->value.is_exactly<Function>() ? Way::Method : Way::General, .value = entry->value};
    }
  }
  return {.key = key};
}

void forget_lookups() {
  for (AttributeSite* site : filled_sites()) *site = {.name = site->name};
  filled_sites().clear();
}

Value* attribute_place(Value receiver, Str* name, bool for_store) {
  const uintptr_t key = lookup_key(receiver);
  if (is_identity_key(key)) return (for_store ? resolve_store(key, name) : resolve_load(key, name)).address;
  const Lookup lookup = resolve_load(key, name);
  Type* type = rt::type_of(receiver);
  if (!reads_plainly(type) || (for_store && !writes_plainly(type)) || is_data_descriptor(rt::find_in_type(type, name)))
    return nullptr;
  if (Value* place = slot_place(lookup, receiver)) return place;
  if (Value* place = own_place(receiver, name)) return place;
  return for_store ? nullptr : lookup.address;
}

Value* attribute_place(Value receiver, const PathStep& step, bool for_store) {
  if (receiver.is_exactly<Instance>() && receiver.object()->type == step.type && step.epoch == state.class_epoch) {
    return receiver.as<Instance>()->slots() + step.slot;
  }
  Value* place = attribute_place(receiver, step.value.as<Str>(), for_store);
  const Lookup lookup = place != nullptr && receiver.is_exactly<Instance>()
                            ? slot_lookup(receiver.object()->type, step.value.as<Str>())
                            : Lookup{};
  if (lookup.way == Way::Slot) {
    step.type = receiver.object()->type;
    step.epoch = state.class_epoch;
    step.slot = lookup.slot;
  }
  return place;
}

Flow step_get_attribute(const Step& step) {
  AttributeSite& site = site_of(step);
  return step.write(load(cached(site, lookup_key(step.b()), resolve_load), step.b(), site.name));
}

Flow step_set_attribute(const Step& step) {
  AttributeSite& site = site_of(step);
  const Value receiver = step.a();
  const uintptr_t key = lookup_key(receiver);
  const Lookup* known = site.find(key);
  if (Value* place = known != nullptr ? slot_place(*known, receiver) : nullptr) {
    replace(*place, retain(step.b()));
    return step.done(Ok{});
  }
  if (known != nullptr && known->way == Way::Variable && known->address->is_small() && step.b().is_small()) {
    *known->address = step.b();
    return step.done(Ok{});
  }
  // The store comes first, as it may be what adds the name to the layout.
  const Status stored = rt::set_attribute(receiver, site.name, step.b());
  if (stored.ok()) cached(site, key, resolve_store);
  return step.done(stored);
}

Flow step_load_method(const Step& step) {
  AttributeSite& site = site_of(step);
  const Value receiver = step.b();
  const Lookup& lookup = cached(site, lookup_key(receiver), resolve_load);
  if (lookup.way == Way::Method || (lookup.way == Way::MethodOrOwn && own_place(receiver, site.name) == nullptr)) {
    return fill_window(step, lookup.value, receiver);
  }
  if (lookup.way == Way::ClassMethod)
    return fill_window(step, lookup.value, receiver.is<Type>() ? receiver : Value(rt::type_of(receiver)));
  return fill_window(step, {}, load(lookup, receiver, site.name));
}

Flow step_load_super(const Step& step) {
  AttributeSite& site = site_of(step);
  const Value owner = step.a();
  const Value self = step.registers[step.instruction.a + 1];
  if (owner.is<Type>() && (site.first.key == 0 || site.after == owner.as<Type>())) {
    site.after = owner.as<Type>();
    const Lookup& lookup =
        cached(site, lookup_key(self), [&](uintptr_t key, Str* name) { return resolve_super(key, site.after, name); });
    if (lookup.way == Way::Method) return fill_window(step, lookup.value, self);
  }
  const Ref proxy = rt::call(&rt::super_type, {owner, self});
  return proxy ? fill_window(step, {}, rt::get_attribute(proxy, site.name)) : Flow::Raise;
}

}  // namespace eml::vm
