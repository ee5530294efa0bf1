#pragma once

#include <optional>

#include "runtime/containers/containers.h"
#include "runtime/containers/dict_probe.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/operations.h"
#include "runtime/numbers/numbers.h"
#include "runtime/strings/str.h"

// Hashing and equality for small ints, strings, None and tuples of them, which need no dispatch and cannot fail.
namespace eml::rt {

enum class Likeness : uint8_t { Different, Equal, Unknown };

inline Likeness scalar_likeness(Value left, Value right) {
  if (left == right) return Likeness::Equal;
  const auto is_plain = [](Value value) { return value.is_small() || value.is_exactly<Str>() || value.is_none(); };
  if (!is_plain(left) || !is_plain(right)) return Likeness::Unknown;
  const bool same_text = left.is_object() && right.is_object() && str_equal(left.as<Str>(), right.as<Str>());
  return same_text ? Likeness::Equal : Likeness::Different;
}

// As containers compare their items, so a value equals itself.
[[gnu::always_inline]] inline Likeness plain_likeness(Value left, Value right) {
  if (!left.is_exactly<Tuple>() || !right.is_exactly<Tuple>()) return scalar_likeness(left, right);
  const Tuple* first = left.as<Tuple>();
  const Tuple* second = right.as<Tuple>();
  if (first->size != second->size) return Likeness::Unknown;
  for (uint32_t i = 0; i < first->size; ++i) {
    if (first->items()[i] == second->items()[i]) continue;
    const Likeness likeness = scalar_likeness(first->items()[i], second->items()[i]);
    if (likeness != Likeness::Equal) return likeness;
  }
  return Likeness::Equal;
}

struct Set;
std::optional<bool> set_contains_plain(const Set* set, Value key);

// `hash_other` is for what is neither a small int nor a str. If it gives nothing, so does this.
template <class HashOther>
[[gnu::always_inline]] inline std::optional<TupleHash> accumulate_hashes(std::span<const Value> items,
                                                                         HashOther hash_other) {
  TupleHash total;
  for (const Value item : items) {
    if (item.is_small()) {
      total.add(hash_small(item.as_small()));
    } else if (item.is_exactly<Str>()) {
      total.add(hash_str(item.as<Str>()));
    } else if (const std::optional<int64_t> hash = hash_other(item)) {
      total.add(*hash);
    } else {
      return std::nullopt;
    }
  }
  return total;
}

[[gnu::always_inline]] inline std::optional<int64_t> plain_tuple_hash(Tuple* tuple) {
  if (tuple->hash != Tuple::kUnhashed) return tuple->hash;
  const std::optional<TupleHash> total = accumulate_hashes(
      tuple->span(), [](Value item) { return item.is_object() ? std::nullopt : std::optional(*hash_of(item)); });
  if (!total) return std::nullopt;
  return tuple->hash = total->of_tuple(tuple->size);
}

[[gnu::always_inline]] inline std::optional<int64_t> plain_hash(Value value) {
  if (value.is_small()) return hash_small(value.as_small());
  if (value.is_exactly<Str>()) return hash_str(value.as<Str>());
  return value.is_exactly<Tuple>() ? plain_tuple_hash(value.as<Tuple>()) : std::nullopt;
}

// The entry, or null if the key is missing; nothing if only dict_find can tell.
[[gnu::always_inline]] inline std::optional<DictEntry*> dict_find_plain(const Dict* dict, Value key) {
  if ((dict->flags & Dict::kOtherKeys) == 0) {
    if (key.is_small()) return dict_find_small(dict, key);
    if (key.is_exactly<Str>()) return dict_find_str(dict, key.as<Str>());
  }
  const std::optional<int64_t> hash = plain_hash(key);
  if (!hash) return std::nullopt;
  Likeness likeness = Likeness::Different;
  DictEntry* found = probe_dict(dict, *hash, [&](const DictEntry& entry) {
    if (entry.hash != *hash || entry.key.is_absent()) return false;
    likeness = plain_likeness(entry.key, key);
    return likeness != Likeness::Different;
  });
  return likeness != Likeness::Unknown ? std::optional(found) : std::nullopt;
}

}  // namespace eml::rt
