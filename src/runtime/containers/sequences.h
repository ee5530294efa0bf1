#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>

#include "runtime/heap/heap.h"

namespace eml::rt {

inline constexpr size_t kMaxItems = (size_t{1} << 31) - 1;  // more is a MemoryError

// The items follow the object in its cell.
struct Tuple : Object {
  static constexpr Kind kKind = Kind::Tuple;
  static constexpr int64_t kUnhashed = -1;

  uint32_t size;
  int64_t hash = kUnhashed;  // whoever refills a tuple resets it

  Value* items() { return reinterpret_cast<Value*>(this + 1); }
  const Value* items() const { return reinterpret_cast<const Value*>(this + 1); }
  std::span<const Value> span() const { return {items(), size}; }
  void traverse(Visitor visitor) {
    for (uint32_t i = 0; i < size; ++i) visitor(items()[i]);
  }
};

// CPython's variant of xxHash. Programs see it through hash() and the order of sets.
class TupleHash {
 public:
  void add(int64_t item_hash) { total_ = std::rotl(total_ + static_cast<uint64_t>(item_hash) * kPrime2, 31) * kPrime1; }
  int64_t of_slice() const { return finish(total_); }
  int64_t of_tuple(size_t size) const { return finish(total_ + (size ^ (kPrime5 ^ 3527539))); }

 private:
  static constexpr uint64_t kPrime1 = 11400714785074694791ULL;
  static constexpr uint64_t kPrime2 = 14029467366897019727ULL;
  static constexpr uint64_t kPrime5 = 2870177450012600261ULL;

  static int64_t finish(uint64_t total) { return total == UINT64_MAX ? 1546275796 : static_cast<int64_t>(total); }

  uint64_t total_ = kPrime5;
};

struct List : Object {
  static constexpr Kind kKind = Kind::List;
  // id() has seen it, so `xs = xs + [x]` may not grow it in place.
  static constexpr uint8_t kIdentified = kKindFlag0;

  uint32_t size = 0;
  uint32_t capacity = 0;
  Value* items = nullptr;  // from allocate_buffer(capacity * sizeof(Value)); null if the capacity is 0

  std::span<const Value> span() const { return {items, size}; }
  void traverse(Visitor visitor) const {
    for (uint32_t i = 0; i < size; ++i) visitor(items[i]);
  }
};

struct Range : Object {
  static constexpr Kind kKind = Kind::Range;
  Ref start;  // exact ints of any size
  Ref stop;
  Ref step;
  Ref length;
};

struct Slice : Object {
  static constexpr Kind kKind = Kind::Slice;
  Ref start;  // None when left out
  Ref stop;
  Ref step;

  void traverse(Visitor visitor) {
    visitor(start);
    visitor(stop);
    visitor(step);
  }
};

extern constinit Type tuple_type, list_type, range_type, slice_type;

// The caller stores an owned value in every item before anything else can fail.
inline Tuple* allocate_tuple(size_t size) {
  if (size > kMaxItems) throw std::bad_alloc();
  auto* tuple = allocate<Tuple>(tuple_type, size * sizeof(Value));
  tuple->size = static_cast<uint32_t>(size);
  return tuple;
}
Ref make_tuple(std::span<const Value> items);
inline Ref make_tuple(std::initializer_list<Value> items) { return make_tuple({items.begin(), items.size()}); }
Ref tuple_from(Value iterable);

Ref make_list(std::span<const Value> items = {});
Ref list_from(Value iterable);
void list_reserve(List* list, size_t capacity);  // exactly, if it has less
void list_grow(List* list, size_t needed);       // geometrically, if it has less
inline void list_append(List* list, Ref item) {
  if (list->size == list->capacity) [[unlikely]]
    list_grow(list, size_t{list->size} + 1);
  list->items[list->size++] = item.take();
}
Status list_extend(List* list, Value iterable);
// `item in` an exact list or tuple. Vector instructions, chosen at run time, speed up the common cases.
Result<bool> sequence_contains(Value sequence, Value item);

Ref make_slice(Value start, Value stop, Value step);
struct SliceBounds {
  int64_t start;
  int64_t stop;
  int64_t step;
  int64_t count;
};

Result<int64_t> convert_slice_part(Value part);
[[gnu::cold]] Failure raise_zero_step();
// How many of start, start + step and so on come before stop.
int64_t count_steps(int64_t start, int64_t stop, int64_t step);

[[gnu::always_inline]] inline Result<int64_t> slice_part(Value part, int64_t fallback) {
  if (part.is_small()) return part.as_small();
  return part.is_none() ? fallback : convert_slice_part(part);
}

// Two steps, because the first can run __index__, which can change the length. They are inline to keep the bounds in
// registers: passed through memory, they cost more than a short slice does.
[[gnu::always_inline]] inline Result<SliceBounds> unpack_slice(const Slice* slice) {
  const int64_t given = EML_TRY(slice_part(slice->step, 1));
  if (given == 0) return raise_zero_step();
  const int64_t step = given < -INT64_MAX ? -INT64_MAX : given;
  const int64_t start = EML_TRY(slice_part(slice->start, step < 0 ? INT64_MAX : 0));
  const int64_t stop = EML_TRY(slice_part(slice->stop, step < 0 ? INT64_MIN : INT64_MAX));
  return SliceBounds{start, stop, step, 0};
}

[[gnu::always_inline]] inline void clamp_slice(SliceBounds& bounds, int64_t length) {
  const int64_t lower = bounds.step < 0 ? -1 : 0;
  const auto clamp = [&](int64_t index) {
    return index < 0 ? std::max(index + length, lower) : std::min(index, length + lower);
  };
  bounds.start = clamp(bounds.start);
  bounds.stop = clamp(bounds.stop);
  const bool is_by_one = bounds.step == 1 || bounds.step == -1;  // which needs no division
  bounds.count = is_by_one ? std::max<int64_t>((bounds.stop - bounds.start) * bounds.step, 0)
                           : count_steps(bounds.start, bounds.stop, bounds.step);
}

}  // namespace eml::rt
