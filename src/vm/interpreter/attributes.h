#pragma once

#include <memory>

#include "runtime/object/module.h"
#include "runtime/object/own_attributes.h"
#include "runtime/strings/str.h"

// Inline caches for attributes.
//
// Invariant: a Lookup is right for every receiver whose lookup_key() equals its key. Keys are never used again, so a
// stale Lookup merely never matches, and a site needs to own nothing.
namespace eml::vm {

// What a name means for one shape of receiver.
struct Lookup {
  static constexpr uint64_t kNoKey = UINT64_MAX;

  enum class Way : uint8_t {
    General,       // ask the runtime
    Slot,          // slots()[index] of an Instance; absent there (an unset `__slots__` member) means General
    Position,      // rt::place_at(attributes, index): in the spill, or beside an object that is not an Instance
    AddSlot,       // a store: fill slots()[index] of an Instance, which is absent, and set its shape to `next`
    AddPosition,   // a store: rt::append_attribute(attributes, next, value)
    Dictionary,    // look in the receiver's dict, where it was last entry `index`; else General
    ModuleEntry,   // entry `index` of the module's dict, if that has this name; else General
    Method,        // `value`, a function or another callable, takes the receiver as its first argument
    MethodOrOwn,   // likewise, unless the receiver's dict has the name
    ClassMethod,   // `value`, a function, takes the class
    Constant,      // `value`
    Variable,      // `*address`, plain data in a class. A store there must be of plain data too
    Property,      // call `value`, a function, with the receiver; for a store, with the new value as well
    Descriptor,    // `value`'s TypeSpec::descriptor_get or descriptor_set
    NativeGetter,  // `getter(receiver)`
    TupleField,    // item `index` of a named tuple, if it is that long
    Missing,       // call `value`, the function `__getattr__`, with the receiver and the name
  };

  uint64_t key = kNoKey;
  rt::Shape* shape = nullptr;  // the receiver's; for a class, and an object with no attributes, its type's blank one
  union {
    rt::Value value{};  // borrowed from the class
    rt::Value* address;
    rt::Shape* next;
    rt::Ref (*getter)(rt::Value self);
  };
  uint32_t index = 0;
  Way way = Way::General;

  // Whether it can still match. If not, its pointers may dangle. To rely on it without checking the key, guard an
  // Instance's shape (or else the type, and that there is no side record), and rt::watch_attribute(type(), name).
  // For a class, guard its identity, and watch the name on its metaclass too.
  bool is_current() const { return shape != nullptr && shape->key == (key & ~uint64_t{1}); }
  bool is_for_class() const { return (key & 1) != 0; }
  rt::Type* type() const { return shape->type; }  // the receiver's, or the receiver if is_for_class()
};

// One instruction's cache, which is also the JIT's feedback. It serves only loads, only stores, or only `super()`.
struct AttributeSite {
  static constexpr size_t kMostOthers = 5;

  rt::Str* name = nullptr;
  Lookup first;                      // the newest; its key is kNoKey until the site has run
  std::unique_ptr<Lookup[]> others;  // kMostOthers, once a second shape has come
  uint8_t other_count = 0;
  bool is_megamorphic = false;  // more shapes have come than fit
  uint64_t super_version = 0;   // of the class that `super()` started from

  const Lookup* find(uint64_t key) const {
    if (first.key == key) [[likely]]
      return &first;
    for (size_t i = 0; i < other_count; ++i) {
      if (others[i].key == key) return &others[i];
    }
    return nullptr;
  }
};

// Megamorphic sites share a table, which machine code reads too. An entry's place is half its key times kKeyFactor,
// plus the share of its name.
struct SharedLookup {
  static constexpr size_t kCount = 2048;
  static constexpr size_t kKeyFactor = 37;
  static size_t share_of(const rt::Str* name) { return (reinterpret_cast<uintptr_t>(name) >> 4) % kCount; }

  rt::Str* name;                                      // counted, so that no other string takes its address
  alignas(Lookup) std::byte storage[sizeof(Lookup)];  // which leaves the table all zeros, and out of the binary

  Lookup& lookup() { return *std::launder(reinterpret_cast<Lookup*>(storage)); }
};

extern constinit SharedLookup shared_lookups[2][SharedLookup::kCount];  // for loads, and for stores

// The key of the receiver's shape; else its type's version; or for a class, its own version plus one.
[[gnu::always_inline]] inline uint64_t lookup_key(rt::Value receiver) {
  if (!receiver.is_object()) [[unlikely]]
    return rt::type_of(receiver)->version;
  rt::Object* object = receiver.object();
  if (object->kind == rt::Kind::Instance) [[likely]]
    return static_cast<rt::Instance*>(object)->shape()->key;
  if (object->kind == rt::Kind::Type) return static_cast<rt::Type*>(object)->version + 1;
  const rt::Attributes* attributes = rt::has_side_record(object) ? rt::side_record(object).attributes : nullptr;
  return attributes != nullptr ? attributes->shape->key : object->type->version;
}

// The quick forms neither fail nor fill the cache. They give a borrowed value, or absent where the long form is needed.
[[gnu::always_inline]] inline rt::Value quick_load(const AttributeSite& site, rt::Value receiver) {
  const Lookup* lookup = site.find(lookup_key(receiver));
  if (lookup == nullptr) return rt::Value::absent();
  if (lookup->way == Lookup::Way::Slot) [[likely]]
    return receiver.as<rt::Instance>()->slots()[lookup->index];
  if (lookup->way == Lookup::Way::Constant) return lookup->value;
  if (lookup->way == Lookup::Way::ModuleEntry) {
    const rt::Dict* dict = receiver.as<rt::Module>()->variables();
    const bool is_there = lookup->index < dict->used && dict->entries[lookup->index].key == rt::Value(site.name);
    return is_there ? dict->entries[lookup->index].value : rt::Value::absent();
  }
  if (lookup->way == Lookup::Way::Position)
    return rt::place_at(*rt::attributes_held_by(receiver.object()), lookup->index);
  if (lookup->way == Lookup::Way::Variable) return *lookup->address;
  if (lookup->way == Lookup::Way::TupleField && lookup->index < receiver.as<rt::Tuple>()->size) {
    return receiver.as<rt::Tuple>()->items()[lookup->index];
  }
  return rt::Value::absent();
}

// Takes over `owned` only if it returns true. Releasing the old value can run the program's code.
[[gnu::always_inline]] inline bool quick_store(const AttributeSite& site, rt::Value receiver, rt::Value owned) {
  if (!receiver.is<rt::Instance>()) return false;
  auto* instance = receiver.as<rt::Instance>();
  const Lookup* lookup = site.find(instance->shape()->key);
  if (lookup == nullptr) return false;
  if (lookup->way == Lookup::Way::AddSlot) {
    instance->slots()[lookup->index] = owned;
    instance->attributes.shape = lookup->next;
    return true;
  }
  if (lookup->way != Lookup::Way::Slot) return false;
  rt::replace(instance->slots()[lookup->index], owned);
  return true;
}

[[gnu::always_inline]] inline rt::Value quick_way(const AttributeSite& site, rt::Value receiver, Lookup::Way way) {
  const Lookup* lookup = site.find(lookup_key(receiver));
  return lookup != nullptr && lookup->way == way ? lookup->value : rt::Value::absent();
}
// A function or native method to call with the receiver first.
[[gnu::always_inline]] inline rt::Value quick_method(const AttributeSite& site, rt::Value receiver) {
  return quick_way(site, receiver, Lookup::Way::Method);
}
// A property's function, to call with the receiver. At a site that stores, it is the setter.
[[gnu::always_inline]] inline rt::Value quick_getter(const AttributeSite& site, rt::Value receiver) {
  return quick_way(site, receiver, Lookup::Way::Property);
}

// These two also fill the cache, but run none of the program's code. They give absent where that is not enough.
rt::Value plain_load(AttributeSite& site, rt::Value receiver);
rt::Value plain_method(AttributeSite& site, rt::Value receiver);

rt::Ref load_attribute(AttributeSite& site, rt::Value receiver);
rt::Status store_attribute(AttributeSite& site, rt::Value receiver, rt::Value value);

// An attribute that is about to be called, with no bound method made for it.
struct Callee {
  rt::Ref function;  // empty on failure
  rt::Ref self;      // the first argument, or empty if there is none to add
};
Callee load_method(AttributeSite& site, rt::Value receiver);
// `super(start, self).name`, as a Callee and as a value. The site's Lookups are Method, ClassMethod, Constant or
// General.
Callee load_super(AttributeSite& site, rt::Value start, rt::Value self);
rt::Ref load_super_attribute(AttributeSite& site, rt::Value start, rt::Value self);

// Where plain data is kept under this name, or null if reading, or with `for_store` also writing, is more than that.
// It runs none of the program's code. The site serves only this function, with one value of `for_store`.
rt::Value* attribute_place(AttributeSite& site, rt::Value receiver, bool for_store);

// What a site would cache for this receiver.
Lookup resolve_load(rt::Value receiver, rt::Str* name);
Lookup resolve_store(rt::Value receiver, rt::Str* name);
// Likewise for object.__setattr__, which passes over a class's own.
Lookup resolve_plain_store(rt::Value receiver, rt::Str* name);

}  // namespace eml::vm
