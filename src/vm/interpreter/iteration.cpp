// Loops and unpacking. Ranges, lists, tuples, strings and dicts are walked with no iterator object.
#include <cstdlib>

#include "runtime/containers/packed_list.h"
#include "runtime/core/native.h"
#include "vm/interpreter/steps.h"

namespace eml::vm {
namespace {

bool is_countable(Value bound) { return bound.is_small() && std::abs(bound.as_small()) < kMostCounted; }

bool can_count(Value start, Value stop, Value step) {
  return is_countable(start) && is_countable(stop) && is_countable(step) && step.as_small() != 0;
}

Flow start_iterator(Value* loop, Value iterable) {
  Ref iterator = rt::iterate(iterable);
  if (!iterator) return Flow::Raise;
  release_registers(loop + 1, loop + 3);
  replace(loop[0], iterator.take());
  return Flow::Next;
}

// Null at the end.
Result<const rt::DictEntry*> next_entry(Value* loop) {
  const auto* dict = loop[0].as<Dict>();
  if (dict->size != loop[2].as_small()) return raise(rt::runtime_error, {"dictionary changed size during iteration"});
  const int64_t seen = loop[1].as_small() >> kDictSeenShift;
  auto position = static_cast<size_t>(loop[1].as_small() - (seen << kDictSeenShift));
  const rt::DictEntry* entry = dict->next_entry(position);
  if (entry != nullptr && seen == dict->size)
    return raise(rt::runtime_error, {"dictionary keys changed during iteration"});
  loop[1] = Value::small(((seen + 1) << kDictSeenShift) + static_cast<int64_t>(position));
  return entry;
}

Ref next_in_loop(Value* loop, LoopShape shape) {
  const Value source = loop[0];
  if (source.is_small()) {
    const int64_t step = loop[2].as_small();
    const int64_t stop = loop[1].as_small();
    if (step > 0 ? source.as_small() >= stop : source.as_small() <= stop) return rt::exhausted();
    loop[0] = Value::small(source.as_small() + step);
    return source;
  }
  const auto take_index = [&](uint32_t size) {
    const int64_t index = loop[1].as_small();
    loop[1] = Value::small(index + 1);
    return index < size ? index : -1;
  };
  switch (source.object()->exact) {
    case rt::Kind::List: {
      const int64_t index = take_index(source.as<List>()->size);
      return index < 0 ? Value::exhausted() : source.as<List>()->items[index];
    }
    case rt::Kind::Tuple: {
      const int64_t index = take_index(source.as<Tuple>()->size);
      return index < 0 ? Value::exhausted() : source.as<Tuple>()->items()[index];
    }
    case rt::Kind::Str: {
      const int64_t index = take_index(source.as<Str>()->length);
      return index < 0 ? rt::exhausted() : rt::make_character(source.as<Str>()->at(static_cast<size_t>(index)));
    }
    default: break;
  }
  if (!has_dict_type(source)) return rt::next_item(source);
  const rt::DictEntry* entry = EML_TRY(next_entry(loop));
  if (entry == nullptr) return rt::exhausted();
  return shape == LoopShape::DictValues ? entry->value : entry->key;
}

Ref iterate_to_unpack(Value iterable) {
  if (rt::is_iterable(iterable)) return rt::iterate(iterable);
  return raise(rt::type_error, {"cannot unpack non-iterable ", rt::type_name(iterable), " object"});
}

rt::Failure too_few(int64_t expected, int64_t got, bool starred) {
  return raise(rt::value_error,
               {"not enough values to unpack (expected ", starred ? "at least " : "", expected, ", got ", got, ")"});
}

rt::Failure too_many(Value iterable, int64_t expected) {
  std::string got;
  if (iterable.is_exactly<List>() || iterable.is_exactly<Tuple>() || has_dict_type(iterable)) {
    got = rt::join_pieces({", got ", *rt::length_of(iterable)});
  }
  return raise(rt::value_error, {"too many values to unpack (expected ", expected, got, ")"});
}

// The caller keeps `iterable` alive, as it may be in one of the targets.
Status unpack(Value iterable, Value* targets, int32_t count) {
  std::span<const Value> items;
  if (iterable.is_exactly<Tuple>()) items = iterable.as<Tuple>()->span();
  if (iterable.is_exactly<List>()) items = iterable.as<List>()->span();
  if (items.size() == static_cast<size_t>(count) && count != 0) {
    for (int32_t i = 0; i < count; ++i) replace(targets[i], retain(items[i]));
    return Ok{};
  }
  const Ref iterator = EML_TRY(iterate_to_unpack(iterable));
  for (int32_t i = 0; i < count; ++i) {
    Ref item = EML_TRY(rt::next_item(iterator));
    if (item->is_exhausted()) return too_few(count, i, false);
    replace(targets[i], item.take());
  }
  if (!EML_TRY(rt::next_item(iterator))->is_exhausted()) return too_many(iterable, count);
  return Ok{};
}

}  // namespace

Flow step_range_start(const Step& step) {
  Value* const loop = step.registers + step.instruction.a;
  if (can_count(loop[0], loop[1], loop[2])) return Flow::Next;
  const Ref range = rt::call(&rt::range_type, Args{loop, 3});
  return range ? start_iterator(loop, range) : Flow::Raise;
}

Flow step_iter_start(const Step& step) {
  Value* const loop = step.registers + step.instruction.a;
  const Value source = loop[0];
  if (rt::is_packed_list(source)) rt::unpack_list(source.object());
  if (source.is_exactly<List>() || source.is_exactly<Tuple>() || source.is_exactly<Str>() || has_dict_type(source)) {
    loop[1] = Value::small(0);
    loop[2] = Value::small(source.is<Dict>() ? source.as<Dict>()->size : 0);
    return Flow::Next;
  }
  const auto* range = source.is_exactly<rt::Range>() ? source.as<rt::Range>() : nullptr;
  if (range == nullptr && step.instruction.d != 0 && rt::type_of(source)->spec.next != nullptr) return Flow::Next;
  if (range == nullptr || !can_count(range->start, range->stop, range->step)) return start_iterator(loop, source);
  loop[1] = range->stop;
  loop[2] = range->step;
  replace(loop[0], range->start);
  return Flow::Next;
}

Flow step_for_next(const Step& step) {
  Ref item = next_in_loop(step.registers + step.instruction.b, static_cast<LoopShape>(step.instruction.d));
  if (!item) return Flow::Raise;
  if (item->is_exhausted()) return Flow::Jump;
  replace(step.registers[step.instruction.c], item.take());
  return Flow::Next;
}

Flow step_for_pair(const Step& step) {
  Value* const loop = step.registers + step.instruction.b;
  Value* const targets = step.registers + step.instruction.c;
  if (has_dict_type(loop[0])) {
    Result<const rt::DictEntry*> entry = next_entry(loop);
    if (!entry.ok()) return Flow::Raise;
    if (*entry == nullptr) return Flow::Jump;
    targets[0] = retain((*entry)->key);
    targets[1] = retain((*entry)->value);
    return Flow::Next;
  }
  const Ref item = next_in_loop(loop, LoopShape::Any);
  if (item->is_exhausted()) return Flow::Jump;
  return item && unpack(item, targets, 2).ok() ? Flow::Next : Flow::Raise;
}

Flow step_unpack(const Step& step) {
  const Ref iterable = step.b();
  step.consume();
  return unpack(iterable, step.registers + step.instruction.a, step.instruction.c).ok() ? Flow::Next : Flow::Raise;
}

Ref unpack_starred(Value iterable, int64_t before, int64_t after) {
  const Ref all = EML_TRY(rt::list_from(EML_TRY(iterate_to_unpack(iterable))));
  const std::span<const Value> items = all.as<List>()->span();
  const auto size = static_cast<int64_t>(items.size());
  if (size < before + after) return too_few(before + after, size, true);
  const Ref middle = rt::make_list({items.begin() + before, items.end() - after});
  std::vector<Value> parts(items.begin(), items.begin() + before);
  parts.push_back(middle);
  parts.insert(parts.end(), items.end() - after, items.end());
  return rt::make_tuple(parts);
}

}  // namespace eml::vm
