#pragma once

#include <cstring>
#include <string>

#include "runtime/containers/dict.h"
#include "runtime/containers/sequences.h"
#include "runtime/core/operations.h"
#include "runtime/strings/str.h"

// What the built-in containers share with each other and with the library.
namespace eml::rt {

// Copies values, and counts the new references.
void copy_values(Value* to, const Value* from, size_t count);
// Fills `to` with `times` copies of `items`.
void repeat_values(Value* to, std::span<const Value> items, size_t times);
// The size of a repeated sequence, or std::bad_alloc.
size_t repeated_size(size_t size, int64_t times);

// A list's or tuple's items, which hold only until the program's code runs.
inline std::span<const Value> items_of(Value sequence) {
  return sequence.is<List>() ? sequence.as<List>()->span() : sequence.as<Tuple>()->span();
}
inline bool is_exact_sequence(Value value) { return value.is_exactly<List>() || value.is_exactly<Tuple>(); }

// A tuple, or an instance of a subclass that compares as one, such as a named tuple.
inline bool compares_as_tuple(Value value) {
  return value.is_exactly<Tuple>() ||
         (value.is<Tuple>() && value.object()->type->spec.compare == tuple_type.spec.compare);
}

// As for_each, with no iterator for a list or tuple. `visit` takes a Ref.
template <class Visit>
Status for_each_item(Value iterable, Visit&& visit) {
  const bool is_sequence = is_exact_sequence(iterable);
  const Ref source = is_sequence ? Ref(iterable) : EML_TRY(iterate(iterable));
  for (size_t i = 0;; ++i) {
    if (is_sequence && i >= items_of(source).size()) return Ok{};
    Ref item = is_sequence ? Ref(items_of(source)[i]) : EML_TRY(next_item(source));
    if (item->is_exhausted()) return Ok{};
    EML_TRY(visit(std::move(item)));
    EML_TRY(poll());
  }
}

// same_or_equal and `left < right`, with the commonest cases inline.
inline Result<bool> items_equal(Value left, Value right) {
  if (left == right) return true;
  if (left.is_small() && right.is_small()) return false;
  return same_or_equal(left, right);
}
inline Result<bool> is_less(Value left, Value right) {
  if (left.is_small() && right.is_small()) return left.as_small() < right.as_small();
  return compare_truth(CompareOp::Less, left, right);
}

inline Ref make_pair(Ref first, Ref second) {
  Tuple* pair = allocate_tuple(2);
  pair->items()[0] = first.take();
  pair->items()[1] = second.take();
  return Ref::adopt(pair);
}
// A tuple of None, to fill in where filling can fail.
Ref make_blank_tuple(size_t size);
// An instance of `type`, which is tuple or a subclass.
Ref make_tuple_as(Type* type, std::span<const Value> items);
Result<int64_t> hash_tuple(Value tuple);
Result<int64_t> hash_slice(Value slice);
Result<int64_t> hash_values(std::span<const Value> values);  // the hash of a tuple of them

// Operations on a list or tuple, whichever it is.
Ref compare_sequences(CompareOp op, Value left, Value right);
// The position of the first equal item in [start, stop), or -1.
Result<int64_t> find_item(Value sequence, Value item, size_t start, size_t stop);
Ref sequence_count(const Args& arguments);
Ref sequence_index(const Args& arguments);
Status append_item_reprs(std::string& out, Value sequence);
// An index that counts from the end when negative; -1 if it is out of range. `name` is as in "list indices must be".
Result<int64_t> resolve_index(Value sequence, Value key, std::string_view name);
// An optional `start` or `stop` of an index() method, clamped to the length.
Result<int64_t> search_bound(Value bound, int64_t fallback);
size_t clamp_search_bound(int64_t bound, size_t length);

inline void swap_contents(List* left, List* right) {
  std::swap(left->size, right->size);
  std::swap(left->capacity, right->capacity);
  std::swap(left->items, right->items);
}
void list_shrink(List* list);
// Follows each removal, so that a list that has shrunk gives its storage back.
inline void list_shrink_if_sparse(List* list) {
  constexpr uint32_t kLeastShrunk = 64;
  if (list->size < list->capacity / 4 && list->capacity >= kLeastShrunk) [[unlikely]]
    list_shrink(list);
}
Status list_drain(List* list, Value iterator);           // appends what is left in it
void list_insert(List* list, size_t index, Value item);  // an index past the end appends
Status list_sort(List* list, const Args& keywords);      // as list.sort takes them

inline bool is_small_range(const Range* range) {
  return range->start->is_small() && range->stop->is_small() && range->step->is_small() && range->length->is_small();
}

// The TypeSpec operations of dict, which its subtypes share.
Ref dict_get_item(Value self, Value key);
Status dict_set_item(Value self, Value key, Value value);
Result<bool> dict_contains(Value self, Value key);
Result<int64_t> dict_length(Value self);
Ref dict_iterate(Value self);
Ref dict_repr(Value self);
Ref dict_compare(CompareOp op, Value self, Value other);
Ref dict_in_place(BinaryOp op, Value self, Value other);
// What dict.update does with one argument, and with all of them. `store` is called as dict_set_item is.
using StoreItem = Status (*)(Value dict, Value key, Value value);
Status dict_update(Value dict, Value source, StoreItem store = dict_set_item);
Status dict_update(Value dict, const Args& arguments, StoreItem store = dict_set_item);
Ref dict_set_default(Dict* dict, Value key, Value value);
Ref dict_clear_method(const Args& arguments);
Ref dict_from_keys(Value type, Value keys, Value value);  // an absent value means None
// Whether iterating over it yields the keys of its table.
inline bool is_plain_dict(Value value) { return value.is<Dict>() && type_of(value)->spec.iterate == dict_iterate; }

}  // namespace eml::rt
