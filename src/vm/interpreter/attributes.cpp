#include "vm/interpreter/attributes.h"

#include "runtime/core/prelude.h"
#include "runtime/object/descriptors.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::vm {
namespace {

using rt::Attributes, rt::Instance, rt::Kind, rt::Ref, rt::Shape, rt::Str, rt::Type, rt::Value;
using Way = Lookup::Way;

// ---- Working out what a name means.

Lookup with_value(Way way, Value value) {
  Lookup lookup{.way = way};
  lookup.value = value;
  return lookup;
}

Lookup at_index(Way way, size_t index) { return {.index = static_cast<uint32_t>(index), .way = way}; }

Attributes* attributes_in(Value receiver) {
  return receiver.is_object() && !receiver.is<Type>() ? rt::attributes_held_by(receiver.object()) : nullptr;
}

Lookup keyed(Value receiver, Lookup lookup) {
  const Attributes* attributes = attributes_in(receiver);
  Type* type = receiver.is<Type>() ? receiver.as<Type>() : rt::type_of(receiver);
  lookup.shape = attributes != nullptr ? attributes->shape : rt::details_of(type).shapes.front();
  lookup.key = lookup_key(receiver);
  return lookup;
}

// Whether reading starts with what the built-in type does, and whether that is all.
enum class Reading : uint8_t { Plain, ThenFallback, Custom };

Reading reading_of(Type* type) {
  const auto get = type->spec.get_attribute;
  const Kind kind = type->spec.kind;
  const Type* native = kind == Kind::Type ? &rt::type_type : kind == Kind::Module ? &rt::module_type : &rt::object_type;
  if (get == nullptr) return native == &rt::object_type ? Reading::Plain : Reading::Custom;
  if (get == native->spec.get_attribute) return kind == Kind::Module ? Reading::ThenFallback : Reading::Plain;
  return type->is_class && rt::only_adds_getattr(type, native) ? Reading::ThenFallback : Reading::Custom;
}

bool writes_plainly(const Type* type) {
  const auto set = type->spec.set_attribute;
  if (type->spec.kind == Kind::Type) return set == rt::type_type.spec.set_attribute;
  return set == nullptr || set == rt::default_set_attribute;
}

bool is_data_descriptor(const Value* found) {
  return found != nullptr && rt::type_of(*found)->spec.descriptor_set != nullptr;
}

// Whether binding it to an instance of `type` only puts the receiver before the arguments.
bool is_method(Value value, const Type* type) {
  if (rt::type_of(value) == &rt::method_descriptor_type) return rt::is_subtype(type, value.as<rt::Builtin>()->owner);
  if (rt::type_of(value) == &rt::slot_wrapper_type) return rt::is_subtype(type, value.as<rt::SlotWrapper>()->owner);
  return value.has_kind(Kind::Function) || rt::type_of(value)->spec.descriptor_get == rt::bind_as_method;
}

Lookup at_position(Value receiver, const Shape* shape, uint32_t position) {
  return at_index(receiver.is<Instance>() && position < shape->first_spilled() ? Way::Slot : Way::Position, position);
}

// General if it is not a `__slots__` member that the receiver has room for.
Lookup member_lookup(Value receiver, Value descriptor) {
  const Attributes* attributes = attributes_in(receiver);
  if (rt::type_of(descriptor) != &rt::member_descriptor_type || attributes == nullptr) return {};
  const auto* member = descriptor.as<rt::Member>();
  return rt::is_instance(receiver, *member->owner.as<Type>()) ? at_position(receiver, attributes->shape, member->index)
                                                              : Lookup{};
}

Lookup data_descriptor_lookup(Value receiver, Value descriptor, Reading reading) {
  const Type* kind = rt::type_of(descriptor);
  if (kind == &rt::member_descriptor_type) return member_lookup(receiver, descriptor);
  if (const int64_t field = rt::tuple_field_index(descriptor);
      field >= 0 && field <= UINT32_MAX && receiver.is<rt::Tuple>()) {
    return at_index(Way::TupleField, static_cast<size_t>(field));
  }
  // From the others, an AttributeError would have to lead to the fallback.
  if (reading != Reading::Plain || kind->spec.descriptor_get == nullptr) return {};
  if (kind == &rt::property_type && descriptor.as<rt::Property>()->getter->has_kind(Kind::Function)) {
    return with_value(Way::Property, descriptor.as<rt::Property>()->getter);
  }
  if (kind == &rt::getset_descriptor_type &&
      rt::is_instance(receiver, *descriptor.as<rt::GetSet>()->owner.as<Type>())) {
    Lookup lookup{.way = Way::NativeGetter};
    lookup.getter = descriptor.as<rt::GetSet>()->definition->get;
    return lookup;
  }
  return with_value(Way::Descriptor, descriptor);
}

Lookup wrapper_lookup(Value attribute) {
  const Type* kind = rt::type_of(attribute);
  if (kind != &rt::staticmethod_type && kind != &rt::classmethod_type) return {};
  const Value function = attribute.as<rt::MethodWrapper>()->function;
  if (kind == &rt::staticmethod_type) return with_value(Way::Constant, function);
  return function.has_kind(Kind::Function) ? with_value(Way::ClassMethod, function) : Lookup{};
}

// For what a class and its instances read alike.
Lookup shared_lookup(Type* type, Str* name, Value* found) {
  if (rt::type_of(*found)->spec.descriptor_get != nullptr) return wrapper_lookup(*found);
  if (!rt::is_varying(type, name)) return with_value(Way::Constant, *found);
  Lookup lookup{.way = Way::Variable};
  lookup.address = found;
  return lookup;
}

Lookup class_lookup(Type* type, Str* name, const Value* in_metaclass) {
  Value* found = rt::find_in_type(type, name);
  if (found == nullptr) {
    return in_metaclass != nullptr && is_method(*in_metaclass, type->type) ? with_value(Way::Method, *in_metaclass)
                                                                           : Lookup{};
  }
  const bool reads_as_itself = is_method(*found, type) || rt::type_of(*found) == &rt::property_type;
  return reads_as_itself ? with_value(Way::Constant, *found) : shared_lookup(type, name, found);
}

size_t entry_index(const rt::Dict* dict, const rt::DictEntry* entry) {
  return entry != nullptr ? static_cast<size_t>(entry - dict->entries) : 0;
}

Lookup load_lookup(Value receiver, Str* name) {
  Type* type = rt::type_of(receiver);
  Value* found = rt::find_in_type(type, name);
  const Reading reading = reading_of(type);
  if (reading == Reading::Custom) return {};
  if (is_data_descriptor(found)) return data_descriptor_lookup(receiver, *found, reading);
  if (receiver.is<Type>()) return class_lookup(receiver.as<Type>(), name, found);
  if (receiver.has_kind(Kind::Module)) return at_index(Way::ModuleEntry, 0);
  if (const Attributes* attributes = attributes_in(receiver)) {
    const Shape* shape = attributes->shape;
    if (shape->is_dictionary) {
      return found != nullptr && is_method(*found, type) ? with_value(Way::MethodOrOwn, *found)
                                                         : at_index(Way::Dictionary, 0);
    }
    if (const uint32_t position = shape->find(name); position != Shape::kNowhere)
      return at_position(receiver, shape, position);
  }
  if (found == nullptr) {
    const Value* fallback =
        reading == Reading::ThenFallback ? rt::find_in_type(type, EML_NAME("__getattr__")) : nullptr;
    return fallback != nullptr && fallback->has_kind(Kind::Function) ? with_value(Way::Missing, *fallback) : Lookup{};
  }
  if (is_method(*found, type)) return with_value(Way::Method, *found);
  const Lookup shared = shared_lookup(type, name, found);
  return shared.way == Way::General && reading == Reading::Plain ? with_value(Way::Descriptor, *found) : shared;
}

Lookup store_lookup(Value receiver, Str* name) {
  Type* type = rt::type_of(receiver);
  const Value* found = rt::find_in_type(type, name);
  if (is_data_descriptor(found)) {
    if (rt::type_of(*found) == &rt::property_type && found->as<rt::Property>()->setter->has_kind(Kind::Function)) {
      return with_value(Way::Property, found->as<rt::Property>()->setter);
    }
    if (receiver.is<Type>()) return {};
    const Lookup member = member_lookup(receiver, *found);
    return member.way != Way::General ? member : with_value(Way::Descriptor, *found);
  }
  if (receiver.is<Type>()) {
    // Storing on a class leaves an inherited value alone.
    rt::DictEntry* own = rt::dict_find_str(rt::attributes_of(receiver.as<Type>()), name);
    const Lookup lookup = own != nullptr ? shared_lookup(receiver.as<Type>(), name, &own->value) : Lookup{};
    return lookup.way == Way::Variable ? lookup : Lookup{};
  }
  const Attributes* attributes = attributes_in(receiver);
  if (attributes == nullptr || !type->spec.has_dict || receiver.has_kind(Kind::Module)) return {};
  Shape* shape = attributes->shape;
  if (shape->is_dictionary) return at_index(Way::Dictionary, 0);
  if (const uint32_t position = shape->find(name); position != Shape::kNowhere)
    return at_position(receiver, shape, position);
  Shape* next = rt::shape_with(shape, name);
  if (next == nullptr) return {};
  Lookup lookup = at_index(receiver.is<Instance>() && !next->has_spill() ? Way::AddSlot : Way::AddPosition,
                           shape->declared + shape->count);
  lookup.next = next;
  return lookup;
}

Lookup super_lookup(Type* start, Value self, Str* name) {
  const bool is_on_class = self.is<Type>() && rt::is_subtype(self.as<Type>(), start);
  Type* type = is_on_class ? self.as<Type>() : rt::type_of(self);
  const Value* found = rt::find_in_type_after(start, type, name);
  if (found == nullptr || name->bytes() == "__class__") return {};
  if (is_method(*found, type)) return with_value(is_on_class ? Way::Constant : Way::Method, *found);
  if (rt::native_constructor_owner(*found) != nullptr) return with_value(Way::Constant, *found);
  return self.is<Type>() == is_on_class ? wrapper_lookup(*found) : Lookup{};
}

// ---- Remembering it.

template <bool IsStore>
SharedLookup& shared_lookup_for(uint64_t key, const Str* name) {
  return shared_lookups[IsStore]
                       [(key / 2 * SharedLookup::kKeyFactor + SharedLookup::share_of(name)) % SharedLookup::kCount];
}

Lookup& remember(AttributeSite& site, const Lookup& lookup) {
  if (site.first.is_current()) {
    if (!site.others) site.others = std::make_unique<Lookup[]>(AttributeSite::kMostOthers);
    size_t place = 0;
    while (place < site.other_count && site.others[place].is_current()) ++place;
    if (place == AttributeSite::kMostOthers) {
      site.is_megamorphic = true;
      --place;
    }
    site.other_count = static_cast<uint8_t>(std::max<size_t>(site.other_count, place + 1));
    site.others[place] = site.first;
  }
  return site.first = lookup;
}

template <bool IsStore>
[[gnu::noinline]] Lookup& look_up_afresh(AttributeSite& site, Value receiver) {
  const Lookup lookup = IsStore ? resolve_store(receiver, site.name) : resolve_load(receiver, site.name);
  if (!site.is_megamorphic) return remember(site, lookup);
  if (!site.first.is_current()) site.first = lookup;
  SharedLookup& shared = shared_lookup_for<IsStore>(lookup.key, site.name);
  ++site.name->references;
  if (Str* old = std::exchange(shared.name, site.name)) release(old);
  return *new (shared.storage) Lookup(lookup);
}

// It holds until the program's code runs.
template <bool IsStore>
[[gnu::always_inline]] inline Lookup& look_up(AttributeSite& site, Value receiver) {
  const uint64_t key = lookup_key(receiver);
  if (site.is_megamorphic) {
    SharedLookup& shared = shared_lookup_for<IsStore>(key, site.name);
    if (shared.name == site.name && shared.lookup().key == key) return shared.lookup();
  } else if (const Lookup* known = site.find(key)) {
    return const_cast<Lookup&>(*known);
  }
  return look_up_afresh<IsStore>(site, receiver);
}

// ---- Using it.

// Looks first where the name was last time.
Value* entry_place(Lookup& lookup, const rt::Dict* dict, Str* name) {
  if (lookup.index < dict->used && dict->entries[lookup.index].key == Value(name))
    return &dict->entries[lookup.index].value;
  rt::DictEntry* entry = rt::dict_find_str(dict, name);
  lookup.index = static_cast<uint32_t>(entry_index(dict, entry));
  return entry != nullptr ? &entry->value : nullptr;
}

// Null unless the lookup names a place, and that is filled.
[[gnu::always_inline]] inline Value* data_place(Lookup& lookup, Value receiver, Str* name) {
  Value* place = nullptr;
  switch (lookup.way) {
    case Way::Slot: place = receiver.as<Instance>()->slots() + lookup.index; break;
    case Way::Position: place = &rt::place_at(*attributes_in(receiver), lookup.index); break;
    case Way::Dictionary: return entry_place(lookup, rt::dictionary_of(*attributes_in(receiver)), name);
    case Way::ModuleEntry: return entry_place(lookup, receiver.as<rt::Module>()->variables(), name);
    case Way::Variable: return lookup.address;
    default: return nullptr;
  }
  return place->is_absent() ? nullptr : place;
}

Value class_of(Value receiver) { return receiver.is<Type>() ? receiver : Value(rt::type_of(receiver)); }

bool is_shadowed(Value receiver, Str* name) {
  return rt::dict_find_str(rt::dictionary_of(*attributes_in(receiver)), name) != nullptr;
}

[[gnu::always_inline]] inline Ref load(Lookup& lookup, Value receiver, Str* name) {
  switch (lookup.way) {
    case Way::Constant: return lookup.value;
    case Way::Method:
    case Way::Descriptor: return rt::bind_attribute(lookup.value, receiver, rt::type_of(receiver));
    case Way::ClassMethod: return rt::make_bound_method(lookup.value, class_of(receiver));
    case Way::Property: return rt::call(Ref(lookup.value), {receiver});
    case Way::NativeGetter: return lookup.getter(receiver);
    case Way::Missing: {
      Ref result = rt::call(Ref(lookup.value), {receiver, name});
      if (!result) rt::note_missing_attribute(receiver, name);
      return result;
    }
    case Way::TupleField:
      if (lookup.index < receiver.as<rt::Tuple>()->size) return receiver.as<rt::Tuple>()->items()[lookup.index];
      break;
    case Way::Dictionary:
      if (rt::reclaim_dict(*attributes_in(receiver))) break;
      [[fallthrough]];
    default:
      if (const Value* place = data_place(lookup, receiver, name)) return *place;
  }
  return rt::get_attribute(receiver, name);
}

const Lookup& look_up_super(AttributeSite& site, Value start, Value self) {
  static constexpr Lookup kGeneral{};
  if (!start.is<Type>()) return kGeneral;
  Type* type = start.as<Type>();
  if (site.super_version != type->version) site = {.name = site.name, .super_version = type->version};
  if (const Lookup* known = site.find(lookup_key(self))) return *known;
  if (type->version == 0) return kGeneral;
  return remember(site, keyed(self, super_lookup(type, self, site.name)));
}

Ref load_through_super(Value start, Value self, Str* name) {
  return rt::get_attribute(EML_TRY(rt::call(&rt::super_type, {start, self})), name);
}

}  // namespace

constinit SharedLookup shared_lookups[2][SharedLookup::kCount] = {};

Lookup resolve_load(Value receiver, Str* name) { return keyed(receiver, load_lookup(receiver, name)); }
Lookup resolve_store(Value receiver, Str* name) {
  return writes_plainly(rt::type_of(receiver)) ? resolve_plain_store(receiver, name) : keyed(receiver, {});
}
Lookup resolve_plain_store(Value receiver, Str* name) { return keyed(receiver, store_lookup(receiver, name)); }

Value plain_load(AttributeSite& site, Value receiver) {
  Lookup& lookup = look_up<false>(site, receiver);
  if (lookup.way == Way::Constant) return lookup.value;
  const Value* place = lookup.way != Way::Dictionary ? data_place(lookup, receiver, site.name) : nullptr;
  return place != nullptr ? *place : Value::absent();
}

Value plain_method(AttributeSite& site, Value receiver) {
  const Lookup& lookup = look_up<false>(site, receiver);
  return lookup.way == Way::Method ? lookup.value : Value::absent();
}

Ref load_attribute(AttributeSite& site, Value receiver) {
  return load(look_up<false>(site, receiver), receiver, site.name);
}

rt::Status store_attribute(AttributeSite& site, Value receiver, Value value) {
  if (value.is_absent()) return rt::set_attribute(receiver, site.name, value);
  const Lookup& lookup = look_up<true>(site, receiver);
  switch (lookup.way) {
    case Way::Slot:
    case Way::Position: replace(rt::place_at(*attributes_in(receiver), lookup.index), retain(value)); break;
    case Way::AddSlot:
    case Way::AddPosition: rt::append_attribute(*attributes_in(receiver), lookup.next, value); break;
    case Way::Dictionary:
      rt::reclaim_dict(*attributes_in(receiver));
      rt::store_own_attribute(receiver, site.name, value);
      break;
    case Way::Property: EML_TRY(rt::call(Ref(lookup.value), {receiver, value})); break;
    case Way::Descriptor: return rt::type_of(lookup.value)->spec.descriptor_set(Ref(lookup.value), receiver, value);
    case Way::Variable:
      if (rt::is_plain_data(value)) {
        replace(*lookup.address, retain(value));
        break;
      }
      [[fallthrough]];
    default: return rt::set_attribute(receiver, site.name, value);
  }
  return rt::Ok{};
}

Callee load_method(AttributeSite& site, Value receiver) {
  Lookup& lookup = look_up<false>(site, receiver);
  if (lookup.way == Way::Method) return {lookup.value, receiver};
  if (lookup.way == Way::ClassMethod) return {lookup.value, class_of(receiver)};
  if (lookup.way == Way::MethodOrOwn && !is_shadowed(receiver, site.name)) {
    rt::reclaim_dict(*attributes_in(receiver));
    return {lookup.value, receiver};
  }
  return {load(lookup, receiver, site.name), {}};
}

Callee load_super(AttributeSite& site, Value start, Value self) {
  const Lookup& lookup = look_up_super(site, start, self);
  switch (lookup.way) {
    case Way::Method: return {lookup.value, self};
    case Way::ClassMethod: return {lookup.value, class_of(self)};
    case Way::Constant: return {lookup.value, {}};
    default: return {load_through_super(start, self, site.name), {}};
  }
}

Ref load_super_attribute(AttributeSite& site, Value start, Value self) {
  const Lookup& lookup = look_up_super(site, start, self);
  if (lookup.way == Way::Constant) return lookup.value;
  if (lookup.way == Way::Method) return rt::bind_attribute(lookup.value, self, rt::type_of(self));
  return load_through_super(start, self, site.name);
}

Value* attribute_place(AttributeSite& site, Value receiver, bool for_store) {
  if (!for_store) {
    Lookup& lookup = look_up<false>(site, receiver);
    if (lookup.way != Way::Constant) return data_place(lookup, receiver, site.name);
    // Only read, so the class's own entry will do.
    Value* found = rt::find_in_type(class_of(receiver).as<Type>(), site.name);
    return found != nullptr && *found == lookup.value ? found : nullptr;
  }
  if (reading_of(rt::type_of(receiver)) == Reading::Custom) return nullptr;
  Lookup& lookup = look_up<true>(site, receiver);
  if (lookup.way == Way::Dictionary && rt::dictionary_of(*attributes_in(receiver))->is_watched()) return nullptr;
  return data_place(lookup, receiver, site.name);
}

}  // namespace eml::vm
