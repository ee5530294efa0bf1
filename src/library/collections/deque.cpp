// collections.deque, as a ring buffer.
#include <algorithm>
#include <utility>

#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Deque : Object {
  static constexpr size_t kUnbounded = SIZE_MAX;

  Value* items = nullptr;
  size_t capacity = 0;  // zero or a power of two
  size_t head = 0;
  size_t size = 0;
  size_t limit = kUnbounded;
  uint64_t changes = 0;

  Deque() = default;
  Deque(const Deque&) = delete;
  Deque& operator=(const Deque&) = delete;
  ~Deque() {
    for (size_t i = 0; i < size; ++i) release(at(i));
    if (capacity != 0) free_buffer(items, capacity * sizeof(Value));
  }

  Value& at(size_t index) const { return items[(head + index) & (capacity - 1)]; }
  void traverse(Visitor visitor) const {
    for (size_t i = 0; i < size; ++i) visitor(at(i));
  }

  [[gnu::noinline]] void grow() {
    const size_t larger = std::max<size_t>(8, capacity * 2);
    if (capacity > kMaxItems) throw std::bad_alloc();
    items = static_cast<Value*>(resize_buffer(items, capacity * sizeof(Value), larger * sizeof(Value)));
    std::copy_n(items, head, items + capacity);
    capacity = larger;
  }

  // A deque that has drained gives its storage back.
  void shrink_if_sparse() {
    constexpr size_t kLeastShrunk = 256;
    if (size >= capacity / 8 || capacity < kLeastShrunk) [[likely]]
      return;
    const size_t smaller = capacity / 4;
    auto* fresh = static_cast<Value*>(allocate_buffer(smaller * sizeof(Value)));
    for (size_t i = 0; i < size; ++i) fresh[i] = at(i);
    free_buffer(std::exchange(items, fresh), std::exchange(capacity, smaller) * sizeof(Value));
    head = 0;
  }

  // The deque must not be empty.
  template <bool Left>
  Ref pop() {
    const Value item = at(Left ? 0 : size - 1);
    if (Left) head = (head + 1) & (capacity - 1);
    --size;
    ++changes;
    return Ref::adopt(item);
  }

  template <bool Left>
  void push(Ref item) {
    if (size == capacity) grow();
    if (Left) head = (head - 1) & (capacity - 1);
    at(Left ? 0 : size) = item.take();
    ++changes;
    if (++size > limit) pop<!Left>();
  }

  void rotate(int64_t steps) {
    if (size <= 1) return;
    const auto length = static_cast<int64_t>(size);
    steps = (steps % length + length) % length;
    if (steps > length / 2) steps -= length;
    Value* const ring = items;
    const size_t mask = capacity - 1;
    size_t first = head;
    for (; steps > 0; --steps, --first) ring[(first - 1) & mask] = ring[(first - 1 + length) & mask];
    for (; steps < 0; ++steps, ++first) ring[(first + length) & mask] = ring[first & mask];
    head = first & mask;
    ++changes;
  }

  Ref remove_at(size_t index) {
    const bool is_near_front = index < size / 2;
    move_item(index, is_near_front ? 0 : size - 1);
    return is_near_front ? pop<true>() : pop<false>();
  }

  // Those in between shift by one, a stretch of adjacent ones at a time.
  void move_item(size_t from, size_t to) const {
    const Value item = at(from);
    while (from != to) {
      Value* hole = &at(from);
      const auto place = static_cast<size_t>(hole - items);
      const bool is_forward = from < to;
      const size_t count = is_forward ? std::min(to - from, capacity - 1 - place) : std::min(from - to, place);
      const size_t step = std::max<size_t>(count, 1);
      from = is_forward ? from + step : from - step;
      if (count == 0) {
        *hole = at(from);
      } else if (is_forward) {
        std::copy(hole + 1, hole + 1 + count, hole);
      } else {
        std::copy_backward(hole - count, hole, hole + 1);
      }
    }
    at(to) = item;
  }

  Ref to_list() const {
    Ref list = make_list();
    list_reserve(list.as<List>(), size);
    for (size_t i = 0; i < size; ++i) list_append(list.as<List>(), at(i));
    return list;
  }

  void clear() {
    // The copy keeps the items alive until the deque is empty.
    const Ref held = to_list();
    while (size != 0) pop<false>();
    if (capacity != 0) free_buffer(std::exchange(items, nullptr), std::exchange(capacity, 0) * sizeof(Value));
    head = 0;
  }
};

Deque* receiver(const Args& arguments) { return arguments[0].as<Deque>(); }
Failure raise_mutated(Type& type = runtime_error) { return raise(type, {"deque mutated during iteration"}); }

template <bool Left>
Status extend(Deque* deque, Value iterable) {
  const Ref source = iterable == Value(deque) ? deque->to_list() : Ref(iterable);
  return for_each_item(source, [&](Ref item) -> Status {
    if (deque->limit != 0) deque->push<Left>(std::move(item));
    return Ok{};
  });
}

Status initialize_deque(Value self, const Args& arguments) {
  const auto [iterable, maxlen] = EML_TRY(parse_arguments(arguments, {"deque"}, {"iterable", "maxlen"}));
  auto* deque = self.as<Deque>();
  size_t limit = Deque::kUnbounded;
  if (!is_absent_or_none(maxlen)) {
    if (!is_int(maxlen)) return raise(type_error, {"an integer is required"});
    const int64_t given = EML_TRY(to_int64(maxlen));
    if (given < 0) return raise(value_error, {"maxlen must be non-negative"});
    limit = given;
  }
  if (deque->size != 0) deque->clear();
  deque->limit = limit;
  return iterable.is_absent() ? Ok{} : extend<false>(deque, iterable);
}

Ref limit_of(Value self) {
  const size_t limit = self.as<Deque>()->limit;
  return limit == Deque::kUnbounded ? none() : make_int(static_cast<int64_t>(limit));
}

Ref copy_of(Value self) {
  if (type_of(self) == &deque_type) {
    const auto* deque = self.as<Deque>();
    Ref copy = Ref::adopt(allocate<Deque>(deque_type));
    copy.as<Deque>()->limit = deque->limit;
    for (size_t i = 0; i < deque->size; ++i) copy.as<Deque>()->push<false>(deque->at(i));
    return copy;
  }
  const Ref limit = limit_of(self);
  Ref copy = EML_TRY(limit->is_none() ? call(type_of(self), {self}) : call(type_of(self), {self, limit}));
  if (is_instance(copy, deque_type)) return copy;
  return raise(type_error, {type_name(self), "() must return a deque, not ", type_name(copy)});
}

Ref deque_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("[...]");
  std::string text = join_pieces({short_type_name(type_of(self)), "("});
  EML_TRY(append_repr(text, EML_TRY(list_from(self))));
  if (self.as<Deque>()->limit != Deque::kUnbounded) text += join_pieces({", maxlen=", self.as<Deque>()->limit});
  return make_str(text += ')');
}

Ref deque_compare(CompareOp op, Value self, Value other) {
  if (!is_instance(other, deque_type)) return not_implemented();
  EML_TRY(check_native_depth(" in comparison"));
  const auto* left = self.as<Deque>();
  const auto* right = other.as<Deque>();
  if (is_equality(op) && left->size != right->size) return make_bool(op == CompareOp::NotEqual);
  const uint64_t changes = left->changes + right->changes;
  for (size_t i = 0; i < left->size && i < right->size; ++i) {
    const Ref ours = left->at(i);
    const Ref theirs = right->at(i);
    if (!EML_TRY(items_equal(ours, theirs))) return make_bool(EML_TRY(compare_truth(op, ours, theirs)));
    if (left->changes + right->changes != changes) return raise_mutated();
  }
  return make_bool(ordering_satisfies(op, static_cast<int64_t>(left->size - right->size)));
}

Ref repeat_in_place(Value self, int64_t times) {
  auto* deque = self.as<Deque>();
  const Ref items = deque->to_list();
  if (times <= 0) deque->clear();
  if (deque->size == 0 || times <= 1) return self;
  // More copies than it takes to fill the deque would change nothing.
  if (std::cmp_greater(times, deque->limit / deque->size)) times = static_cast<int64_t>(deque->limit / deque->size) + 1;
  repeated_size(deque->size, times);
  for (int64_t i = 1; i < times; ++i) EML_TRY(extend<false>(deque, items));
  return self;
}

Ref deque_in_place(BinaryOp op, Value self, Value other) {
  if (op == BinaryOp::Multiply) return repeat_in_place(self, EML_TRY(to_offset(other, &overflow_error)));
  EML_TRY(extend<false>(self.as<Deque>(), other));
  return self;
}

Ref deque_concatenate(Value self, Value other) {
  if (!is_instance(other, deque_type))
    return raise(type_error, {"can only concatenate deque (not \"", type_name(other), "\") to deque"});
  return deque_in_place(BinaryOp::Add, EML_TRY(copy_of(self)), other);
}

Result<size_t> position_of(const Deque* deque, Value key) {
  if (!key.is_small() && !has_index(key))
    return raise(type_error, {"sequence index must be integer, not '", type_name(key), "'"});
  const int64_t index = key.is_small() ? key.as_small() : EML_TRY(to_offset(key, &index_error));
  const size_t position = index < 0 ? index + deque->size : index;
  if (position >= deque->size) return raise(index_error, {"deque index out of range"});
  return position;
}

Ref deque_get_item(Value self, Value key) { return self.as<Deque>()->at(EML_TRY(position_of(self.as<Deque>(), key))); }

Status deque_set_item(Value self, Value key, Value value) {
  auto* deque = self.as<Deque>();
  const size_t position = EML_TRY(position_of(deque, key));
  if (value.is_absent()) {
    deque->remove_at(position);
  } else {
    replace(deque->at(position), retain(value));
  }
  return Ok{};
}

// The position of the first equal item in [start, stop), or -1.
Result<int64_t> find(const Deque* deque, Value item, size_t start, size_t stop, Type& on_change = runtime_error) {
  const uint64_t changes = deque->changes;
  for (size_t i = start; i < std::min(stop, deque->size); ++i) {
    const bool is_equal = EML_TRY(items_equal(Ref(deque->at(i)), item));
    if (deque->changes != changes) return raise_mutated(on_change);
    if (is_equal) return static_cast<int64_t>(i);
  }
  return -1;
}

struct DequeIterator : Object {
  Ref deque;
  size_t left = 0;
  uint64_t changes = 0;

  void traverse(Visitor visitor) { visitor(deque); }
};

template <bool Reverse>
Ref next_in_deque(Value self) {
  auto* iterator = self.as<DequeIterator>();
  // A reversed iterator that has given its last item no longer minds changes.
  if (!iterator->deque->is_object() || (Reverse && iterator->left == 0)) return exhausted();
  const auto* deque = iterator->deque.as<Deque>();
  if (deque->changes != iterator->changes) {
    iterator->left = 0;
    return raise_mutated();
  }
  if (iterator->left == 0) return exhausted();
  const size_t left = iterator->left--;
  return deque->at(Reverse ? left - 1 : deque->size - left);
}

Ref iterate_deque(Type& type, Value self, int64_t skipped = 0) {
  const auto* deque = self.as<Deque>();
  auto* iterator = allocate<DequeIterator>(type);
  iterator->deque = self;
  iterator->left = deque->size - std::clamp<int64_t>(skipped, 0, static_cast<int64_t>(deque->size));
  iterator->changes = deque->changes;
  return Ref::adopt(iterator);
}

Ref construct_iterator(Type* type, const Args& arguments) {
  EML_TRY(check_positional(arguments, short_type_name(type), 1, 2));
  if (!is_instance(arguments[0], deque_type))
    return raise(type_error, {"argument 1 must be collections.deque, not ", type_name(arguments[0])});
  return iterate_deque(*type, arguments[0], arguments.count == 2 ? EML_TRY(to_int64(arguments[1])) : 0);
}

Ref reduce_deque_iterator(const Args& arguments) {
  const auto* iterator = arguments[0].as<DequeIterator>();
  const auto taken = static_cast<int64_t>(iterator->deque.as<Deque>()->size - iterator->left);
  return reduce_to_call(iterator, {iterator->deque, make_int(taken)});
}

constexpr MethodDef kIteratorMethods[] = {
    length_hint_method([](const Args& a) { return make_int(static_cast<int64_t>(a[0].as<DequeIterator>()->left)); }),
    reduce_method(reduce_deque_iterator),
};

template <bool Reverse>
constexpr TypeSpec deque_iterator_spec(std::string_view name) {
  TypeSpec spec =
      iterator_spec<DequeIterator>(name, next_in_deque<Reverse>, construct_iterator, table_of<kIteratorMethods>);
  spec.subclassable = false;
  return spec;
}

template <bool Left>
Ref append_method(const Args& arguments) {
  receiver(arguments)->push<Left>(arguments[1]);
  return none();
}

template <bool Left>
Ref pop_method(const Args& arguments) {
  if (receiver(arguments)->size == 0) return raise(index_error, {"pop from an empty deque"});
  receiver(arguments)->shrink_if_sparse();
  return receiver(arguments)->pop<Left>();
}

template <bool Left>
Ref extend_method(const Args& arguments) {
  return none_after(extend<Left>(receiver(arguments), arguments[1]));
}

Ref clear_method(const Args& arguments) {
  receiver(arguments)->clear();
  return none();
}

Ref copy_method(const Args& arguments) { return copy_of(arguments[0]); }

Ref count_method(const Args& arguments) {
  for (int64_t count = 0, position = 0;; ++count, ++position) {
    position = EML_TRY(find(receiver(arguments), arguments[1], position, SIZE_MAX));
    if (position < 0) return make_int(count);
  }
}

Ref index_method(const Args& arguments) {
  const Deque* deque = receiver(arguments);
  const int64_t start = EML_TRY(search_bound(arguments.optional(2), 0));
  const int64_t stop = EML_TRY(search_bound(arguments.optional(3), INT64_MAX));
  const int64_t position =
      EML_TRY(find(deque, arguments[1], clamp_search_bound(start, deque->size), clamp_search_bound(stop, deque->size)));
  return position >= 0 ? make_int(position) : raise(value_error, {"deque.index(x): x not in deque"});
}

Ref insert_method(const Args& arguments) {
  Deque* deque = receiver(arguments);
  const int64_t index = EML_TRY(to_int64(arguments[1]));
  if (deque->size == deque->limit) return raise(index_error, {"deque already at its maximum size"});
  const size_t position = std::min(clamp_search_bound(index, deque->size), deque->size);
  if (position < deque->size / 2) {
    deque->push<true>(arguments[2]);
    deque->move_item(0, position);
  } else {
    deque->push<false>(arguments[2]);
    deque->move_item(deque->size - 1, position);
  }
  return none();
}

Ref remove_method(const Args& arguments) {
  const int64_t position = EML_TRY(find(receiver(arguments), arguments[1], 0, SIZE_MAX, index_error));
  if (position < 0) return raise(value_error, {"deque.remove(x): x not in deque"});
  receiver(arguments)->remove_at(position);
  return none();
}

Ref reverse_method(const Args& arguments) {
  Deque* deque = receiver(arguments);
  for (size_t i = 0; i < deque->size / 2; ++i) std::swap(deque->at(i), deque->at(deque->size - 1 - i));
  ++deque->changes;
  return none();
}

Ref rotate_method(const Args& arguments) {
  receiver(arguments)->rotate(arguments.count == 1 ? 1 : EML_TRY(to_int64(arguments[1])));
  return none();
}

Ref reduce_deque(const Args& arguments) {
  const Value self = arguments[0];
  const Ref state = EML_TRY(state_of(self));
  const Ref limit = limit_of(self);
  return make_tuple({type_of(self), limit->is_none() ? make_tuple({}) : make_pair(make_tuple({}), limit), state,
                     EML_TRY(iterate(self))});
}

size_t deque_bytes(Value self) { return sizeof(Deque) + self.as<Deque>()->capacity * sizeof(Value); }

constexpr MethodDef kDequeMethods[] = {
    {"append", append_method<false>, Convention::OneArgument},
    {"appendleft", append_method<true>, Convention::OneArgument},
    {"clear", clear_method, Convention::NoArguments},
    {"copy", copy_method, Convention::NoArguments},
    {"count", count_method, Convention::OneArgument},
    {"extend", extend_method<false>, Convention::OneArgument},
    {"extendleft", extend_method<true>, Convention::OneArgument},
    {"index", index_method, Convention::Positional, 1, 3},
    {"insert", insert_method, Convention::Positional, 2, 2},
    {"pop", pop_method<false>, Convention::NoArguments},
    {"popleft", pop_method<true>, Convention::NoArguments},
    {"remove", remove_method, Convention::OneArgument},
    {"reverse", reverse_method, Convention::NoArguments},
    {"rotate", rotate_method, Convention::Positional, 0, 1},
    {"__copy__", copy_method, Convention::NoArguments},
    {"__reversed__", [](const Args& arguments) { return iterate_deque(deque_reverse_iterator_type, arguments[0]); },
     Convention::NoArguments},
    reduce_method(reduce_deque),
    sizeof_method<deque_bytes>(),
    kClassGetItem,
};
constexpr PropertyDef kDequeProperties[] = {{"maxlen", limit_of}};

}  // namespace

constinit Type deque_iterator_type{deque_iterator_spec<false>("collections._deque_iterator")};
constinit Type deque_reverse_iterator_type{deque_iterator_spec<true>("collections._deque_reverse_iterator")};

constinit Type deque_type{{
    .name = "collections.deque",
    .subclassable = true,
    .methods = table_of<kDequeMethods>,
    .properties = table_of<kDequeProperties>,
    .dispose = dispose_as<Deque>,
    .traverse = traverse_as<Deque>,
    .construct = construct_empty<Deque, &deque_type>,
    .initialize = initialize_deque,
    .repr = deque_repr,
    .hash = hash_unhashable,
    .compare = deque_compare,
    .in_place = deque_in_place,
    .in_place_ops = op_mask(BinaryOp::Add, BinaryOp::Multiply),
    .concatenate = deque_concatenate,
    .repeat = [](Value self, int64_t times) -> Ref { return repeat_in_place(EML_TRY(copy_of(self)), times); },
    .length = [](Value self) -> Result<int64_t> { return static_cast<int64_t>(self.as<Deque>()->size); },
    .get_item = deque_get_item,
    .set_item = deque_set_item,
    .contains = [](Value self, Value item) -> Result<bool> {
      return EML_TRY(find(self.as<Deque>(), item, 0, SIZE_MAX)) >= 0;
    },
    .iterate = [](Value self) { return iterate_deque(deque_iterator_type, self); },
    .has_weak_references = true,
    .collection = Collection::Sequence,
}};

}  // namespace eml::rt
