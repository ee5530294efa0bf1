#pragma once

#include <span>

#include "runtime/core/ref.h"

// The two stable sorts behind list.sort. Both only permute their items, even when they fail.
namespace eml::rt {

struct SortItem {
  Value key;
  Value value;
};

// Makes the comparisons that CPython makes, in the same order, since a program can count them or answer inconsistently.
Status merge_sort(std::span<SortItem> items);
// For items that are their own keys. Meanwhile the array may hold one twice, and another not at all.
Status merge_sort(std::span<Value> items);

// Sorts `values` by `keys`, which may be the same array, without comparing objects. That needs keys of one totally
// ordered kind: small ints and floats, narrow strs, or tuples whose columns are each of one such kind.
// Returns false, having changed nothing, if they are not, or if the order is so nearly right that merging is quicker.
bool try_radix_sort(const Value* keys, std::span<Value> values);

}  // namespace eml::rt
