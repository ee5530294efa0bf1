#pragma once

#include "runtime/containers/set.h"

// Operations on whole sets. Each walks its operands in the order that CPython does, which decides the result's order.
namespace eml::rt {

struct FrozenSet : Set {
  static constexpr Kind kKind = Kind::FrozenSet;
  int64_t hash = -1;  // until computed
};

inline bool is_live(const SetEntry& entry) { return !entry.key.is_absent() && !entry.key.is_exhausted(); }

// The first live entry at or after `position`, which moves past it; null at the end.
inline const SetEntry* next_set_entry(const Set* set, size_t& position) {
  while (set->table != nullptr && position <= set->mask) {
    const SetEntry* entry = &set->table[position++];
    if (is_live(*entry)) return entry;
  }
  return nullptr;
}

Ref make_empty_set(Kind kind);  // Kind::Set or Kind::FrozenSet
Ref set_copy(const Set* set);   // of the same kind
void set_clear(Set* set);
void set_swap_tables(Set* left, Set* right);
void dispose_set(Object* set);
// Whether it was there. A set as the key stands for the equal frozenset.
Result<bool> set_discard(Set* set, Value key);
Ref set_pop(Set* set);

Ref set_intersection(Set* set, Value other);
// The operators are -, &, | and ^, and `other` is any iterable.
Ref set_combine(BinaryOp op, Set* set, Value other);
Status set_update_by(BinaryOp op, Set* set, Value other);
Result<bool> is_subset(const Set* set, Set* other);
// Whether the set's having each item of `items` is always `wanted`.
Result<bool> set_has_each(Set* set, Value items, bool wanted);

}  // namespace eml::rt
