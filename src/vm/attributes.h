#pragma once

#include "vm/code.h"

// Inline caches for attributes. A class is its instances' shape, so one comparison validates a lookup.
namespace eml::vm {

// The receiver's type, or for a class or module, whose attributes are its own, the receiver.
inline uintptr_t lookup_key(Value receiver) {
  if (receiver.is<Type>() || receiver.is<rt::Module>()) return receiver.bits();
  return reinterpret_cast<uintptr_t>(rt::type_of(receiver));
}
inline bool is_identity_key(uintptr_t key) { return Value::from_bits(key).is_object(); }

// Each holds until the next rt::class_changed().
Lookup resolve_load(uintptr_t key, Str* name);
Lookup resolve_store(uintptr_t key, Str* name);
Lookup resolve_super(uintptr_t key, Type* after, Str* name);

void forget_lookups();

// Where plain data is kept under this name, or null if reading, or with `for_store` also writing, is more than that.
Value* attribute_place(Value receiver, Str* name, bool for_store);
Value* attribute_place(Value receiver, const PathStep& step, bool for_store);

}  // namespace eml::vm
