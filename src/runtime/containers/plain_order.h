#pragma once

#include "runtime/containers/containers.h"
#include "runtime/numbers/numbers.h"

// The order of numbers, strs and tuples of them, which needs no dispatch and cannot fail.
namespace eml::rt {

enum class Verdict : uint8_t { No, Yes, Unknown };

[[gnu::always_inline]] inline Verdict scalar_less(Value left, Value right) {
  if (left.is_small() && right.is_small()) return static_cast<Verdict>(left.as_small() < right.as_small());
  if (left.is_immediate_float() && right.is_immediate_float()) {
    return static_cast<Verdict>(left.as_immediate_float() < right.as_immediate_float());
  }
  if (left.is_exactly<Str>() && right.is_exactly<Str>()) {
    return static_cast<Verdict>(str_compare(left.as<Str>(), right.as<Str>()) < 0);
  }
  if (is_exact_int(left) && is_exact_int(right)) return static_cast<Verdict>(compare_ints(left, right) < 0);
  if (left.is_exactly<Bytes>() && right.is_exactly<Bytes>()) {
    return static_cast<Verdict>(left.as<Bytes>()->bytes() < right.as<Bytes>()->bytes());
  }
  return Verdict::Unknown;
}

// For a value that will be compared soon, and may be anywhere in memory.
inline void prefetch(Value value) {
  if (!value.is_object()) return;
  __builtin_prefetch(value.object());
  __builtin_prefetch(value.object() + 2);
}

// For a walk that is at `index`. The objects of a long list are often scattered, as after sorting.
inline void prefetch_ahead(std::span<const Value> items, size_t index) {
  constexpr size_t kLeastLong = 2048;
  constexpr size_t kDistance = 8;
  if (index >= kLeastLong && index + kDistance < items.size()) prefetch(items[index + kDistance]);
}

// `left < right`
[[gnu::always_inline]] inline Verdict plain_less(Value left, Value right) {
  if (!compares_as_tuple(left) || !compares_as_tuple(right)) return scalar_less(left, right);
  const Tuple* ours = left.as<Tuple>();
  const Tuple* theirs = right.as<Tuple>();
  for (uint32_t i = 0; i < ours->size && i < theirs->size; ++i) {
    const Value low = ours->items()[i];
    const Value high = theirs->items()[i];
    if (low == high) continue;
    if (low.is_small() && high.is_small()) return static_cast<Verdict>(low.as_small() < high.as_small());
    if (low.is_immediate_float() && high.is_immediate_float()) {
      if (low.as_immediate_float() == high.as_immediate_float()) continue;
      return static_cast<Verdict>(low.as_immediate_float() < high.as_immediate_float());
    }
    if (!low.is_exactly<Str>() || !high.is_exactly<Str>()) return Verdict::Unknown;
    if (const int order = str_compare(low.as<Str>(), high.as<Str>())) return static_cast<Verdict>(order < 0);
  }
  return static_cast<Verdict>(ours->size < theirs->size);
}

}  // namespace eml::rt
