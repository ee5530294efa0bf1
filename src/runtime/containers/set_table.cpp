// A set's hash table, and the algebra on it.
#include <algorithm>

#include "base/function_ref.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/plain_values.h"
#include "runtime/core/prelude.h"

namespace eml::rt {
namespace {

constexpr size_t kLeastTable = 8;
constexpr size_t kLinearProbes = 9;
constexpr int kPerturbShift = 5;
constexpr int64_t kRemovedHash = -1;

// Visits the places where a hash may be, until `visit` returns true.
template <class Visit>
[[gnu::always_inline]] inline SetEntry* probe(SetEntry* table, size_t mask, int64_t hash, Visit visit) {
  auto perturb = static_cast<size_t>(hash);
  for (size_t start = perturb & mask;; start = (start * 5 + 1 + (perturb >>= kPerturbShift)) & mask) {
    SetEntry* entry = table + start;
    for (const SetEntry* last = entry + (start + kLinearProbes <= mask ? kLinearProbes : 0); entry <= last; ++entry) {
      if (visit(*entry)) return entry;
    }
  }
}

[[gnu::always_inline]] inline void insert_distinct(Set* set, SetEntry entry) {
  *probe(set->table, set->mask, entry.hash, [](const SetEntry& place) { return place.key.is_absent(); }) = entry;
}

void resize(Set* set, size_t above) {
  const size_t size = std::max(kLeastTable, std::bit_ceil(above + 1));
  if (size > kMaxItems + 1) throw std::bad_alloc();
  auto* table = static_cast<SetEntry*>(allocate_buffer(size * sizeof(SetEntry)));
  std::fill_n(table, size, SetEntry{});
  SetEntry* old = std::exchange(set->table, table);
  const size_t old_size = size_t{std::exchange(set->mask, static_cast<uint32_t>(size - 1))} + 1;
  set->fill = set->size;
  if (old == nullptr) return;
  for (size_t i = 0; i < old_size; ++i) {
    if (is_live(old[i])) insert_distinct(set, old[i]);
  }
  free_buffer(old, old_size * sizeof(SetEntry));
}

void resize_for_use(Set* set) { resize(set, size_t{set->size} * (set->size > 50000 ? 2 : 4)); }

void reserve_for(Set* set, size_t extra) {
  const size_t mask = set->table == nullptr ? kLeastTable - 1 : set->mask;
  if ((set->fill + extra) * 5 >= mask * 3) {
    resize(set, (set->size + extra) * 2);
  } else if (set->table == nullptr) {
    resize(set, 0);
  }
}

[[gnu::noinline]] Result<SetEntry*> search_slowly(Set* set, Value key, int64_t hash) {
  for (;;) {
    if (set->table == nullptr) resize(set, 0);
    const SetEntry* table = set->table;
    const uint32_t mask = set->mask;
    SetEntry* removed = nullptr;
    Result<bool> equal = false;
    bool changed = false;
    SetEntry* found = probe(set->table, mask, hash, [&](SetEntry& entry) {
      if (entry.key.is_absent() || entry.key == key) return true;
      if (entry.hash == kRemovedHash) removed = &entry;
      if (entry.hash != hash) return false;
      const Ref candidate = entry.key;
      equal = same_or_equal(candidate, key);
      changed = set->table != table || set->mask != mask || entry.key != candidate.get() ||
                (removed != nullptr && is_live(*removed));
      return !equal.ok() || changed || *equal;
    });
    if (!equal.ok()) return Failure{};
    if (!changed) return found->key.is_absent() && removed != nullptr ? removed : found;
  }
}

// The entry that holds the key, or else the one where it belongs.
[[gnu::always_inline]] inline Result<SetEntry*> search(Set* set, Value key, int64_t hash) {
  if (set->table != nullptr) [[likely]] {
    SetEntry* removed = nullptr;
    SetEntry* found = probe(set->table, set->mask, hash, [&](SetEntry& entry) {
      if (entry.key.is_absent() || entry.hash == hash) return true;
      if (entry.hash == kRemovedHash) removed = &entry;
      return false;
    });
    if (found->key.is_absent()) return removed != nullptr ? removed : found;
    if (found->key == key) return found;
    if (plain_likeness(key, found->key) == Likeness::Equal) return found;
  }
  return search_slowly(set, key, hash);
}

[[gnu::always_inline]] inline Status add_hashed(Set* set, Value key, int64_t hash) {
  SetEntry* entry = EML_TRY(search(set, key, hash));
  if (is_live(*entry)) return Ok{};
  const bool was_unused = entry->key.is_absent();
  *entry = {retain(key), hash};
  ++set->size;
  if (was_unused && size_t{++set->fill} * 5 >= size_t{set->mask} * 3) resize_for_use(set);
  return Ok{};
}

[[gnu::noinline]] Status add(Set* set, Value key, int64_t hash) { return add_hashed(set, key, hash); }
[[gnu::noinline]] Result<bool> has_by_search(Set* set, Value key, int64_t hash) {
  return is_live(*EML_TRY(search(set, key, hash)));
}

// Most searches end at their first place.
[[gnu::always_inline]] inline Result<bool> has(Set* set, Value key, int64_t hash) {
  if (set->table == nullptr) return false;
  const Value first = set->table[static_cast<size_t>(hash) & set->mask].key;
  if (first == key) return true;
  return first.is_absent() ? false : has_by_search(set, key, hash);
}

// For a key that is known to be missing from a set that has had no removals.
[[gnu::always_inline]] inline void add_distinct(Set* set, Value key, int64_t hash) {
  if (set->table == nullptr) resize(set, 0);
  insert_distinct(set, {retain(key), hash});
  set->fill = ++set->size;
  if (size_t{set->fill} * 5 >= size_t{set->mask} * 3) resize_for_use(set);
}

Ref remove(Set* set, SetEntry* entry) {
  --set->size;
  return Ref::adopt(std::exchange(*entry, {Value::exhausted(), kRemovedHash}).key);
}

Result<bool> discard(Set* set, Value key, int64_t hash) {
  SetEntry* entry = EML_TRY(search(set, key, hash));
  if (!is_live(*entry)) return false;
  remove(set, entry);
  return true;
}

inline Result<int64_t> hash_element(Value key) {
  if (key.is_small()) return hash_small(key.as_small());
  Result<int64_t> hash = key.is_exactly<Tuple>() ? hash_tuple(key) : hash_of(key);
  return hash.ok() ? hash : explain_unhashable(key, "set element");
}

inline Result<int64_t> hash_for_lookup(Value key) {
  if (key.is<Set>() && type_of(key)->spec.hash == hash_unhashable) [[unlikely]]
    return hash_of(EML_TRY(frozenset_from(key)));
  return hash_element(key);
}

bool is_exact_dict(Value value) { return type_of(value) == &dict_type; }

Result<bool> each_of_iterable(Value items, FunctionRef<Result<bool>(Value, int64_t)> visit, bool explains) {
  size_t position = 0;
  if (is_exact_dict(items)) {
    while (const DictEntry* entry = items.as<Dict>()->next_entry(position)) {
      if (!EML_TRY(visit(Ref(entry->key), entry->hash))) return false;
    }
    return true;
  }
  const Ref iterator = EML_TRY(iterate(items));
  for (;;) {
    const Ref key = EML_TRY(next_item(iterator));
    if (key->is_exhausted()) return true;
    if (!EML_TRY(visit(key, EML_TRY(explains ? hash_element(key) : hash_of(key))))) return false;
    EML_TRY(poll());
  }
}

// Calls `Result<bool> visit(key, hash)` until it gives false. Sets and dicts already know their hashes.
template <class Visit>
[[gnu::always_inline]] inline Result<bool> each_element(Value items, Visit visit, bool explains = true) {
  if (!is_any_set(items)) return each_of_iterable(items, visit, explains);
  const auto* set = items.as<Set>();
  for (size_t i = 0; set->table != nullptr && i <= set->mask; ++i) {
    const SetEntry entry = set->table[i];
    if (is_live(entry) && !EML_TRY(visit(Ref(entry.key), entry.hash))) return false;
  }
  return true;
}

void copy_into_empty(Set* set, const Set* other) {
  const bool keeps_places = set->mask == other->mask && other->fill == other->size;
  for (size_t i = 0; i <= other->mask; ++i) {
    const SetEntry entry = other->table[i];
    if (!is_live(entry)) continue;
    retain(entry.key);
    if (keeps_places) {
      set->table[i] = entry;
    } else {
      insert_distinct(set, entry);
    }
  }
  set->size = set->fill = other->size;
}

Status remove_all(Set* set, Value other) {
  if (other == Value(set)) {
    set_clear(set);
    return Ok{};
  }
  const bool is_much_larger = is_any_set(other) && other.as<Set>()->size >> 3 > set->size;
  const Ref items = is_much_larger ? EML_TRY(set_intersection(set, other)) : Ref(other);
  EML_TRY(each_element(items, [&](Value key, int64_t hash) -> Result<bool> {
    EML_TRY(discard(set, key, hash));
    return true;
  }));
  if (set->fill - set->size > set->mask / 4) resize_for_use(set);
  return Ok{};
}

Status toggle_all(Set* set, Value other) {
  if (other == Value(set)) return remove_all(set, other);
  const Ref items = is_any_set(other) || is_exact_dict(other) ? Ref(other) : EML_TRY(frozenset_from(other));
  EML_TRY(each_element(items, [&](Value key, int64_t hash) -> Result<bool> {
    if (!EML_TRY(discard(set, key, hash))) EML_TRY(add(set, key, hash));
    return true;
  }));
  return Ok{};
}

Ref difference(Set* set, Value other) {
  const bool is_set = is_any_set(other);
  if (!(is_set || is_exact_dict(other)) || set->size >> 2 > (is_set ? other.as<Set>()->size : other.as<Dict>()->size)) {
    Ref result = set_copy(set);
    EML_TRY(remove_all(result.as<Set>(), other));
    return result;
  }
  Ref result = make_empty_set(set->kind);
  EML_TRY(each_element(set, [&](Value key, int64_t hash) -> Result<bool> {
    const bool is_shared =
        is_set ? EML_TRY(has(other.as<Set>(), key, hash)) : EML_TRY(dict_find(other.as<Dict>(), key, hash)) != nullptr;
    if (is_shared) return true;
    add_distinct(result.as<Set>(), key, hash);
    return true;
  }));
  return result;
}

}  // namespace

Ref make_set() { return Ref::adopt(allocate<Set>(set_type)); }
Ref make_empty_set(Kind kind) {
  return kind == Kind::Set ? make_set() : Ref::adopt(allocate<FrozenSet>(frozenset_type));
}

Ref frozenset_from(Value iterable) {
  if (iterable.is_exactly<FrozenSet>()) return iterable;
  Ref result = make_empty_set(Kind::FrozenSet);
  EML_TRY(set_update(result.as<Set>(), iterable));
  return result;
}

Ref set_copy(const Set* set) {
  Ref result = make_empty_set(set->kind);
  EML_TRY(set_update(result.as<Set>(), set));
  return result;
}

void dispose_set(Object* set) {
  const auto* self = static_cast<Set*>(set);
  if (self->table == nullptr) return;
  for (size_t i = 0; i <= self->mask; ++i) release(self->table[i].key);
  free_buffer(self->table, (size_t{self->mask} + 1) * sizeof(SetEntry));
}

void set_swap_tables(Set* left, Set* right) {
  std::swap(left->size, right->size);
  std::swap(left->fill, right->fill);
  std::swap(left->mask, right->mask);
  std::swap(left->table, right->table);
}

void set_clear(Set* set) { set_swap_tables(set, make_set().as<Set>()); }

Status set_add(Set* set, Value key) { return add_hashed(set, key, EML_TRY(hash_element(key))); }

Result<bool> set_contains(Set* set, Value key) { return has(set, key, EML_TRY(hash_for_lookup(key))); }

std::optional<bool> set_contains_plain(const Set* set, Value key) {
  const std::optional<int64_t> hash = key.is_small() ? hash_small(key.as_small()) : plain_hash(key);
  if (!hash) return std::nullopt;
  if (set->table == nullptr) return false;
  Likeness likeness = Likeness::Different;
  probe(set->table, set->mask, *hash, [&](const SetEntry& entry) {
    if (entry.key.is_absent()) return true;
    if (entry.hash == *hash) likeness = entry.key == key ? Likeness::Equal : plain_likeness(key, entry.key);
    return likeness != Likeness::Different;
  });
  if (likeness == Likeness::Unknown) return std::nullopt;
  return likeness == Likeness::Equal;
}

Result<bool> set_discard(Set* set, Value key) { return discard(set, key, EML_TRY(hash_for_lookup(key))); }

Ref set_pop(Set* set) {
  if (set->size == 0) return raise(key_error, {"pop from an empty set"});
  size_t position = set->finger & set->mask;
  while (!is_live(set->table[position])) position = (position + 1) & set->mask;
  set->finger = static_cast<uint32_t>(position + 1);
  return remove(set, &set->table[position]);
}

Status set_update(Set* set, Value iterable) {
  if (!is_any_set(iterable) && !is_exact_dict(iterable)) {
    return for_each_item(iterable, [&](const Ref& key) { return set_add(set, key); });
  }
  const size_t extra = is_any_set(iterable) ? iterable.as<Set>()->size : iterable.as<Dict>()->size;
  if (iterable == Value(set) || (extra == 0 && is_any_set(iterable))) return Ok{};
  reserve_for(set, extra);
  if (set->fill == 0 && is_any_set(iterable)) {
    copy_into_empty(set, iterable.as<Set>());
    return Ok{};
  }
  EML_TRY(each_element(iterable, [&](Value key, int64_t hash) -> Result<bool> {
    EML_TRY(add(set, key, hash));
    return true;
  }));
  return Ok{};
}

Ref set_intersection(Set* set, Value other) {
  if (other == Value(set)) return set_copy(set);
  Ref result = make_empty_set(set->kind);
  if (is_any_set(other) && other.as<Set>()->size > set->size) other = std::exchange(set, other.as<Set>());
  const auto keep_shared = [&](Value key, int64_t hash) -> Result<bool> {
    if (!EML_TRY(has(set, key, hash))) return true;
    EML_TRY(add(result.as<Set>(), key, hash));
    return result.as<Set>()->size < set->size;
  };
  EML_TRY(each_element(other, keep_shared, false));
  return result;
}

Ref set_combine(BinaryOp op, Set* set, Value other) {
  if (op == BinaryOp::And) return set_intersection(set, other);
  if (op == BinaryOp::Subtract) return difference(set, other);
  Ref result = make_empty_set(set->kind);
  EML_TRY(set_update(result.as<Set>(), op == BinaryOp::Or ? Value(set) : other));
  if (op == BinaryOp::Xor) EML_TRY(toggle_all(result.as<Set>(), set));
  if (op == BinaryOp::Or && other != Value(set)) EML_TRY(set_update(result.as<Set>(), other));
  return result;
}

Status set_update_by(BinaryOp op, Set* set, Value other) {
  if (op == BinaryOp::Or) return set_update(set, other);
  if (op == BinaryOp::Subtract) return remove_all(set, other);
  if (op == BinaryOp::Xor) return toggle_all(set, other);
  set_swap_tables(set, EML_TRY(set_intersection(set, other)).as<Set>());
  return Ok{};
}

Result<bool> is_subset(const Set* set, Set* other) {
  return set->size <= other->size && EML_TRY(set_has_each(other, set, true));
}

Result<bool> set_has_each(Set* set, Value items, bool wanted) {
  return each_element(items,
                      [&](Value key, int64_t hash) -> Result<bool> { return EML_TRY(has(set, key, hash)) == wanted; });
}

}  // namespace eml::rt
