#pragma once

#include "runtime/heap/heap.h"

namespace eml::rt {

struct SetEntry {
  Value key;  // absent if never used, Value::exhausted() once removed
  int64_t hash;
};

// A set or frozenset. It probes and grows exactly as CPython's does, because programs can see the order.
struct Set : Object {
  static constexpr Kind kKind = Kind::Set;  // a frozenset has Kind::FrozenSet

  uint32_t size = 0;
  uint32_t fill = 0;
  uint32_t mask = 0;
  uint32_t finger = 0;
  SetEntry* table = nullptr;

  void traverse(Visitor visitor) const {
    for (size_t i = 0; table != nullptr && i <= mask; ++i) visitor(table[i].key);
  }
};

extern constinit Type set_type, frozenset_type;

inline bool is_any_set(Value value) { return value.has_kind(Kind::Set) || value.has_kind(Kind::FrozenSet); }

Ref make_set();
Ref frozenset_from(Value iterable);
Status set_add(Set* set, Value key);
Status set_update(Set* set, Value iterable);
Result<bool> set_contains(Set* set, Value key);

}  // namespace eml::rt
