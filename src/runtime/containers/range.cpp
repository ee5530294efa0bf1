// range and slice, which both describe evenly spaced ints.
#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr Value kZero = Value::small(0);
constexpr Value kOne = Value::small(1);

// None of these can fail: the operands are ints, and no divisor is zero.
Ref plus(Value left, Value right) { return int_binary(BinaryOp::Add, left, right); }
Ref minus(Value left, Value right) { return int_binary(BinaryOp::Subtract, left, right); }
Ref times(Value left, Value right) { return int_binary(BinaryOp::Multiply, left, right); }
Ref quotient(Value left, Value right) { return int_binary(BinaryOp::FloorDivide, left, right); }
bool is_negative(Value number) { return compare_ints(number, kZero) < 0; }

Ref count_items(Value start, Value stop, Value step) {
  if (start.is_small() && stop.is_small() && step.is_small()) {
    return make_int(count_steps(start.as_small(), stop.as_small(), step.as_small()));
  }
  const Ref negated = quotient(minus(start, stop), step);
  return is_negative(negated) ? minus(kZero, negated) : Ref(kZero);
}

Ref make_range(Ref start, Ref stop, Ref step) {
  Ref length = count_items(start, stop, step);
  auto* range = allocate<Range>(range_type);
  range->start = std::move(start);
  range->stop = std::move(stop);
  range->step = std::move(step);
  range->length = std::move(length);
  return Ref::adopt(range);
}

Ref construct_range(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "range", 1, 3));
  Ref first = EML_TRY(to_index(arguments[0]));
  if (arguments.count == 1) return make_range(kZero, std::move(first), kOne);
  Ref stop = EML_TRY(to_index(arguments[1]));
  Ref step = arguments.count == 3 ? EML_TRY(to_index(arguments[2])) : Ref(kOne);
  if (step.get() == kZero) return raise(value_error, {"range() arg 3 must not be zero"});
  return make_range(std::move(first), std::move(stop), std::move(step));
}

Ref item_at(const Range* range, Value index) { return plus(range->start, times(index, range->step)); }

Ref range_repr(Value self) {
  const auto* range = self.as<Range>();
  std::string text = "range(";
  EML_TRY(append_repr(text, range->start));
  EML_TRY(append_repr(text += ", ", range->stop));
  if (range->step.get() != kOne) EML_TRY(append_repr(text += ", ", range->step));
  return make_str(text += ')');
}

// Ranges with the same items have the same one.
Ref canonical_form(Value self) {
  const auto* range = self.as<Range>();
  const Value length = range->length;
  return make_tuple({length, length == kZero ? Value::none() : range->start.get(),
                     length == kZero || length == kOne ? Value::none() : range->step.get()});
}

Ref range_compare(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !other.is<Range>()) return not_implemented();
  return compare_sequences(op, canonical_form(self), canonical_form(other));
}

Failure raise_bad_slice_index() {
  return raise(type_error, {"slice indices must be integers or None or have an __index__ method"});
}

// A slice's start, stop and step within a length of any size.
Result<std::array<Ref, 3>> slice_indices(const Slice* slice, Value length) {
  const auto read = [](Value part) -> Ref { return has_index(part) ? to_index(part) : raise_bad_slice_index(); };
  const Ref step = slice->step->is_none() ? Ref(kOne) : EML_TRY(read(slice->step));
  if (step.get() == kZero) return raise_zero_step();
  const bool descends = is_negative(step);
  const Ref lower = Value::small(descends ? -1 : 0);
  const Ref upper = plus(length, lower);
  const auto clamp = [&](Value part, const Ref& fallback) -> Ref {
    if (part.is_none()) return fallback;
    Ref index = EML_TRY(read(part));
    if (is_negative(index)) index = plus(index, length);
    return compare_ints(index, lower) < 0 ? lower : compare_ints(index, upper) > 0 ? upper : index;
  };
  const Ref start = EML_TRY(clamp(slice->start, descends ? upper : lower));
  const Ref stop = EML_TRY(clamp(slice->stop, descends ? lower : upper));
  return std::array{start, stop, step};
}

Ref range_get_item(Value self, Value key) {
  const auto* range = self.as<Range>();
  if (key.is_small() && is_small_range(range)) {
    const int64_t index = key.as_small() + (key.as_small() < 0 ? range->length->as_small() : 0);
    if (index >= 0 && index < range->length->as_small())
      return Value::small(range->start->as_small() + index * range->step->as_small());
  }
  if (key.is<Slice>()) {
    const auto [start, stop, step] = EML_TRY(slice_indices(key.as<Slice>(), range->length));
    return make_range(item_at(range, start), item_at(range, stop), times(step, range->step));
  }
  if (!has_index(key)) return raise(type_error, {"range indices must be integers or slices, not ", type_name(key)});
  Ref index = EML_TRY(to_index(key));
  if (is_negative(index)) index = plus(index, range->length);
  if (is_negative(index) || compare_ints(index, range->length) >= 0) {
    return raise(index_error, {"range object index out of range"});
  }
  return item_at(range, index);
}

bool is_plain_int(Value value) { return value.is_small() || value.is_bool() || value.is_exactly<BigInt>(); }

// The position of an equal item, or None.
Ref find_in_range(const Range* range, Value item) {
  if (is_plain_int(item)) {
    Ref index = quotient(minus(item, range->start), range->step);
    const bool is_inside = !is_negative(index) && compare_ints(index, range->length) < 0;
    return is_inside && compare_ints(item_at(range, index), item) == 0 ? index : none();
  }
  for (Ref index = kZero; compare_ints(index, range->length) < 0; index = plus(index, kOne)) {
    if (EML_TRY(same_or_equal(item_at(range, index), item))) return index;
    EML_TRY(poll());
  }
  return none();
}

Result<bool> range_contains(Value self, Value item) {
  const auto* range = self.as<Range>();
  if (item.is_small() && range->step.get() == kOne && is_small_range(range)) {
    return item.as_small() >= range->start->as_small() && item.as_small() < range->stop->as_small();
  }
  return !EML_TRY(find_in_range(range, item))->is_none();
}

Ref range_count(const Args& arguments) {
  if (is_plain_int(arguments[1])) return make_int(EML_TRY(range_contains(arguments[0], arguments[1])) ? 1 : 0);
  int64_t count = 0;
  EML_TRY(for_each(arguments[0], [&](const Ref& item) -> Status {
    count += EML_TRY(same_or_equal(item, arguments[1])) ? 1 : 0;
    return Ok{};
  }));
  return make_int(count);
}

Ref range_index(const Args& arguments) {
  Ref index = find_in_range(arguments[0].as<Range>(), arguments[1]);
  if (!index->is_none()) return index;
  const char* name = is_plain_int(arguments[1]) ? "range" : "sequence";
  return raise(value_error, {name, ".index(x): x not in ", name});
}

struct LongRangeIterator : Object {
  Ref next;
  Ref step;
  Ref left;
};

Ref next_small(Value self) {
  auto* iterator = self.as<RangeIterator>();
  if (iterator->left == 0) return exhausted();
  --iterator->left;
  return Ref::adopt(Value::small(std::exchange(iterator->next, iterator->next + iterator->step)));
}

Ref next_long(Value self) {
  auto* iterator = self.as<LongRangeIterator>();
  if (iterator->left.get() == kZero) return exhausted();
  iterator->left = minus(iterator->left, kOne);
  return std::exchange(iterator->next, plus(iterator->next, iterator->step));
}

Ref reduce_range_iterator(const Ref& next, const Ref& step, const Ref& left) {
  return reduce_iterator(make_range(next, plus(next, times(left, step)), step), none());
}

Ref reduce_small(const Args& arguments) {
  const auto* iterator = arguments[0].as<RangeIterator>();
  return reduce_range_iterator(make_int(iterator->next), make_int(iterator->step), make_int(iterator->left));
}

Ref reduce_long(const Args& arguments) {
  const auto* iterator = arguments[0].as<LongRangeIterator>();
  return reduce_range_iterator(iterator->next, iterator->step, iterator->left);
}

Ref skip_small(const Args& arguments) {
  auto* iterator = arguments[0].as<RangeIterator>();
  const int64_t wanted = EML_TRY(to_c_long(arguments[1]));
  const int64_t count = std::clamp<int64_t>(wanted, 0, iterator->left);
  iterator->next += count * iterator->step;
  iterator->left -= count;
  return none();
}

Ref skip_long(const Args& arguments) {
  auto* iterator = arguments[0].as<LongRangeIterator>();
  if (!is_exact_int(arguments[1])) return raise(type_error, {"state must be an int, not ", type_name(arguments[1])});
  if (is_negative(arguments[1])) return none();
  const Ref count = compare_ints(arguments[1], iterator->left) > 0 ? iterator->left.get() : arguments[1];
  iterator->next = plus(iterator->next, times(count, iterator->step));
  iterator->left = minus(iterator->left, count);
  return none();
}

constexpr MethodDef kLongIteratorMethods[] = {
    length_hint_method([](const Args& arguments) { return arguments[0].as<LongRangeIterator>()->left; }),
    reduce_method(reduce_long),
    setstate_method(skip_long),
};

constinit Type long_range_iterator_type{
    iterator_spec<LongRangeIterator>("longrange_iterator", next_long, nullptr, table_of<kLongIteratorMethods>)};

template <class T>
Ref reduce_bounds(const Args& arguments) {
  const auto* bounds = arguments[0].as<T>();
  return reduce_to_call(bounds, {bounds->start, bounds->stop, bounds->step});
}

Ref iterate_range(Value self, bool reverse) {
  const auto* range = self.as<Range>();
  if (is_small_range(range)) {
    auto* iterator = allocate<RangeIterator>(range_iterator_type);
    const int64_t step = range->step->as_small();
    iterator->left = range->length->as_small();
    iterator->next = range->start->as_small() + (reverse ? (iterator->left - 1) * step : 0);
    iterator->step = reverse ? -step : step;
    return Ref::adopt(iterator);
  }
  Ref result = Ref::adopt(allocate<LongRangeIterator>(long_range_iterator_type));
  auto* iterator = result.as<LongRangeIterator>();
  iterator->next = reverse ? item_at(range, minus(range->length, kOne)) : range->start;
  iterator->step = reverse ? minus(kZero, range->step) : range->step;
  iterator->left = range->length;
  return result;
}

constexpr MethodDef kRangeMethods[] = {
    {"count", range_count, Convention::OneArgument},
    {"index", range_index, Convention::OneArgument},
    {"__reversed__", [](const Args& arguments) { return iterate_range(arguments[0], true); }, Convention::NoArguments},
    reduce_method(reduce_bounds<Range>),
};
constexpr MethodDef kRangeIteratorMethods[] = {
    length_hint_method([](const Args& arguments) { return make_int(arguments[0].as<RangeIterator>()->left); }),
    reduce_method(reduce_small),
    setstate_method(skip_small),
};

template <class T>
constexpr PropertyDef kBounds[] = {
    {"start", get_member_of<&T::start>, refuse_readonly},
    {"stop", get_member_of<&T::stop>, refuse_readonly},
    {"step", get_member_of<&T::step>, refuse_readonly},
};

Ref construct_slice(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "slice", 1, 3));
  if (arguments.count == 1) return make_slice(Value::none(), arguments[0], Value::none());
  return make_slice(arguments[0], arguments[1], arguments.count == 3 ? arguments[2] : Value::none());
}

Ref parts_of(Value slice) {
  return make_tuple({slice.as<Slice>()->start, slice.as<Slice>()->stop, slice.as<Slice>()->step});
}

Ref slice_repr(Value self) {
  std::string text = "slice";
  EML_TRY(append_repr(text, parts_of(self)));
  return make_str(text);
}

Ref slice_compare(CompareOp op, Value self, Value other) {
  return other.is<Slice>() ? compare_sequences(op, parts_of(self), parts_of(other)) : not_implemented();
}

Ref indices_method(const Args& arguments) {
  const Ref length = EML_TRY(to_index(arguments[1]));
  if (is_negative(length)) return raise(value_error, {"length should not be negative"});
  const auto [start, stop, step] = EML_TRY(slice_indices(arguments[0].as<Slice>(), length));
  return make_tuple({start, stop, step});
}

constexpr MethodDef kSliceMethods[] = {{"indices", indices_method, Convention::OneArgument},
                                       reduce_method(reduce_bounds<Slice>)};

}  // namespace

Ref make_slice(Value start, Value stop, Value step) {
  auto* slice = allocate<Slice>(slice_type);
  slice->start = start;
  slice->stop = stop;
  slice->step = step;
  return Ref::adopt(slice);
}

Result<int64_t> convert_slice_part(Value part) {
  return has_index(part) ? to_offset(part, nullptr) : raise_bad_slice_index();
}

Failure raise_zero_step() { return raise(value_error, {"slice step cannot be zero"}); }

int64_t count_steps(int64_t start, int64_t stop, int64_t step) {
  if (step > 0 ? start >= stop : start <= stop) return 0;
  if (step == 1) return stop - start;
  if (step == -1) return start - stop;
  return (step > 0 ? (stop - start - 1) / step : (start - stop - 1) / -step) + 1;
}

constinit Type range_iterator_type{
    iterator_spec<RangeIterator>("range_iterator", next_small, nullptr, table_of<kRangeIteratorMethods>)};

constinit Type range_type{{
    .name = "range",
    .kind = Kind::Range,
    .methods = table_of<kRangeMethods>,
    .properties = table_of<kBounds<Range>>,
    .dispose = dispose_as<Range>,
    .construct = construct_range,
    .repr = range_repr,
    .hash = [](Value self) { return hash_tuple(canonical_form(self)); },
    .truth = [](Value self) -> Result<bool> { return self.as<Range>()->length.get() != kZero; },
    .compare = range_compare,
    .length = [](Value self) { return to_int64(self.as<Range>()->length); },
    .get_item = range_get_item,
    .contains = range_contains,
    .iterate = [](Value self) { return iterate_range(self, false); },
}};

constinit Type slice_type{{
    .name = "slice",
    .kind = Kind::Slice,
    .methods = table_of<kSliceMethods>,
    .properties = table_of<kBounds<Slice>>,
    .dispose = dispose_as<Slice>,
    .traverse = traverse_as<Slice>,
    .construct = construct_slice,
    .repr = slice_repr,
    .hash = hash_slice,
    .compare = slice_compare,
}};

}  // namespace eml::rt
