#pragma once

#include <optional>

#include "runtime/dict.h"
#include "runtime/numbers.h"
#include "runtime/sequences.h"
#include "runtime/str.h"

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
inline Likeness plain_likeness(Value left, Value right) {
  if (!left.is_exactly<Tuple>() || !right.is_exactly<Tuple>()) return scalar_likeness(left, right);
  const Tuple* first = left.as<Tuple>();
  const Tuple* second = right.as<Tuple>();
  if (first->size != second->size) return Likeness::Unknown;
  for (uint32_t i = 0; i < first->size; ++i) {
    const Likeness likeness = scalar_likeness(first->items()[i], second->items()[i]);
    if (likeness != Likeness::Equal) return likeness;
  }
  return Likeness::Equal;
}

struct Set;
std::optional<bool> set_contains_plain(const Set* set, Value key);

std::optional<int64_t> plain_hash(Value value);

// The entry, or null if the key is missing; nothing if only dict_find can tell.
std::optional<DictEntry*> dict_find_plain(const Dict* dict, Value key);

}  // namespace eml::rt
