#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/packed_list.h"
#include "runtime/containers/protocols.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

[[gnu::always_inline]] inline Ref make_list_with_room(size_t capacity) {
  Ref result = Ref::adopt(allocate<List>(list_type));
  if (capacity > kMaxItems) throw std::bad_alloc();
  if (capacity != 0) result.as<List>()->items = static_cast<Value*>(allocate_buffer(capacity * sizeof(Value)));
  result.as<List>()->capacity = static_cast<uint32_t>(capacity);
  return result;
}

// The list must have the room.
void append_values(List* list, const Value* values, size_t count) {
  copy_values(list->items + list->size, values, count);
  list->size += static_cast<uint32_t>(count);
}

void move_values(Value* to, const Value* from, size_t count) {
  if (count != 0) std::memmove(to, from, count * sizeof(Value));
}

void clear(List* list) { swap_contents(list, make_list().as<List>()); }

Ref remove_at(List* list, size_t index) {
  const Value item = list->items[index];
  move_values(list->items + index, list->items + index + 1, --list->size - index);
  Ref removed = Ref::adopt(item);
  list_shrink_if_sparse(list);
  return removed;
}

Status extend_by_range(List* list, const Range* range) {
  list_grow(list, list->size + static_cast<size_t>(range->length->as_small()));
  for (int64_t i = 0; i < range->length->as_small(); ++i) {
    list->items[list->size + i] = Value::small(range->start->as_small() + i * range->step->as_small());
  }
  list->size += static_cast<uint32_t>(range->length->as_small());
  return Ok{};
}

void extend_by_dict(List* list, const Dict* dict, Value DictEntry::* part) {
  list_grow(list, size_t{list->size} + dict->size);
  size_t position = 0;
  while (const DictEntry* entry = dict->next_entry(position)) list->items[list->size++] = retain(entry->*part);
}

// Whether it was a dict, a view of keys or values, or a set, whose tables can be read without an iterator.
bool try_extend_by_table(List* list, Value iterable) {
  const Type* type = type_of(iterable);
  if (type == &dict_type) {
    extend_by_dict(list, iterable.as<Dict>(), &DictEntry::key);
  } else if (type == &dict_keys_type || type == &dict_values_type) {
    extend_by_dict(list, iterable.as<DictView>()->dict.as<Dict>(),
                   type == &dict_keys_type ? &DictEntry::key : &DictEntry::value);
  } else if (type == &set_type || type == &frozenset_type) {
    list_grow(list, size_t{list->size} + iterable.as<Set>()->size);
    size_t position = 0;
    while (const SetEntry* entry = next_set_entry(iterable.as<Set>(), position))
      list->items[list->size++] = retain(entry->key);
  } else {
    return false;
  }
  return true;
}

Status initialize_list(Value self, const Args& arguments) {
  if (type_of(self)->spec.construct == list_type.spec.construct) EML_TRY(reject_keywords(arguments, "list"));
  EML_TRY(check_count(arguments, "list", 0, 1));
  if (self.as<List>()->size != 0) clear(self.as<List>());
  return arguments.count == 0 ? Ok{} : list_extend(self.as<List>(), arguments[0]);
}

Ref list_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("[...]");
  std::string text = "[";
  EML_TRY(append_item_reprs(text, self));
  return make_str(text += ']');
}

Ref list_concatenate(Value self, Value other) {
  if (!other.is<List>())
    return raise(type_error, {"can only concatenate list (not \"", type_name(other), "\") to list"});
  Ref result = make_list_with_room(size_t{self.as<List>()->size} + other.as<List>()->size);
  for (const Value part : {self, other})
    append_values(result.as<List>(), part.as<List>()->items, part.as<List>()->size);
  return result;
}

Ref list_repeat(Value self, int64_t times) {
  const size_t size = repeated_size(self.as<List>()->size, times);
  Ref result = make_list_with_room(size);
  if (size >= kLeastPacked && list_size(self) == 1 && self.as<List>()->items[0].is_bool()) {
    fill_packed(result.as<List>(), self.as<List>()->items[0].is_true());
    return result;
  }
  if (size != 0) repeat_values(result.as<List>()->items, self.as<List>()->span(), times);
  result.as<List>()->size = static_cast<uint32_t>(size);
  return result;
}

Ref list_in_place(BinaryOp op, Value self, Value other) {
  auto* list = self.as<List>();
  if (op == BinaryOp::Add) {
    EML_TRY(list_extend(list, other));
    return self;
  }
  const int64_t times = EML_TRY(to_offset(other, &overflow_error));
  const size_t size = repeated_size(list->size, times);
  if (size == 0) {
    clear(list);
    return self;
  }
  list_reserve(list, size);
  repeat_values(list->items + list->size, list->span(), times - 1);
  list->size = static_cast<uint32_t>(size);
  return self;
}

Ref list_get_item(Value self, Value key) {
  if (const uint8_t* item = packed_item(self, key)) return make_bool(*item != 0);
  const auto* list = self.as<List>();
  if (!key.is<Slice>()) {
    const int64_t index = EML_TRY(resolve_index(self, key, "list"));
    if (index < 0) return raise(index_error, {"list index out of range"});
    return list->items[index];
  }
  SliceBounds bounds = EML_TRY(unpack_slice(key.as<Slice>()));
  clamp_slice(bounds, list->size);
  if (bounds.step == 1) return make_list(list->span().subspan(bounds.start, bounds.count));
  Ref result = make_list_with_room(bounds.count);
  auto* part = result.as<List>();
  for (int64_t i = 0; i < bounds.count; ++i) part->items[i] = retain(list->items[bounds.start + i * bounds.step]);
  part->size = static_cast<uint32_t>(bounds.count);
  return result;
}

// Holds replaced items until the list is whole again, as freeing one can run the program's code.
class Discards {
 public:
  void add(Value owned) {
    if (!owned.is_object()) return;
    if (owned.object()->references > 1) return release(owned);
    if (!list_) list_ = make_list();
    list_append(list_.as<List>(), Ref::adopt(owned));
  }

 private:
  Ref list_;
};

void replace_range(List* list, size_t start, size_t count, std::span<const Value> items) {
  list_grow(list, list->size - count + items.size());
  Discards discards;
  for (size_t i = start; i < start + count; ++i) {
    if (list->items[i].is_object()) discards.add(std::exchange(list->items[i], Value::none()));
  }
  if (count != items.size()) {
    move_values(list->items + start + items.size(), list->items + start + count, list->size - start - count);
  }
  copy_values(list->items + start, items.data(), items.size());
  list->size = static_cast<uint32_t>(list->size - count + items.size());
  list_shrink_if_sparse(list);
}

void delete_strided(List* list, SliceBounds bounds) {
  if (bounds.count == 0) return;
  if (bounds.step < 0) {
    bounds.start += (bounds.count - 1) * bounds.step;
    bounds.step = -bounds.step;
  }
  Discards discards;
  int64_t removed = 0;
  for (int64_t i = bounds.start; i < list->size; ++i) {
    const Value item = std::exchange(list->items[i], Value::none());
    if (removed < bounds.count && i - bounds.start == removed * bounds.step) {
      discards.add(item);
      ++removed;
    } else {
      list->items[i - removed] = item;
    }
  }
  list->size -= static_cast<uint32_t>(removed);
  list_shrink_if_sparse(list);
}

Status assign_slice(List* list, const Slice* slice, Value value) {
  SliceBounds bounds = EML_TRY(unpack_slice(slice));
  Ref source = value;
  if (value == Value(list)) {
    source = make_list(list->span());
  } else if (source && !is_exact_sequence(value)) {
    if (!is_iterable(value)) return raise(type_error, {"must assign iterable to extended slice"});
    source = EML_TRY(list_from(value));
  }
  clamp_slice(bounds, list->size);
  const std::span<const Value> items = source ? items_of(source) : std::span<const Value>();
  if (bounds.step == 1) {
    replace_range(list, bounds.start, bounds.count, items);
  } else if (!source) {
    delete_strided(list, bounds);
  } else if (static_cast<int64_t>(items.size()) != bounds.count) {
    return raise(value_error,
                 {"attempt to assign sequence of size ", items.size(), " to extended slice of size ", bounds.count});
  } else {
    Discards discards;
    for (int64_t i = 0; i < bounds.count; ++i) {
      discards.add(std::exchange(list->items[bounds.start + i * bounds.step], retain(items[i])));
    }
  }
  return Ok{};
}

Status list_set_item(Value self, Value key, Value value) {
  if (uint8_t* item = packed_item(self, key); item != nullptr && value.is_bool()) {
    *item = value.is_true() ? 1 : 0;
    return Ok{};
  }
  auto* list = self.as<List>();
  if (key.is<Slice>()) return assign_slice(list, key.as<Slice>(), value);
  const int64_t index = EML_TRY(resolve_index(self, key, "list"));
  if (index < 0) return raise(index_error, {"list assignment index out of range"});
  if (value.is_absent()) {
    remove_at(list, index);
  } else {
    replace(list->items[index], retain(value));
  }
  return Ok{};
}

Ref append_method(const Args& arguments) {
  list_append(arguments[0].as<List>(), arguments[1]);
  return none();
}

Ref clear_method(const Args& arguments) {
  clear(arguments[0].as<List>());
  return none();
}

Ref extend_method(const Args& arguments) { return none_after(list_extend(arguments[0].as<List>(), arguments[1])); }

Ref insert_method(const Args& arguments) {
  auto* list = arguments[0].as<List>();
  const int64_t index = EML_TRY(to_int64(arguments[1]));
  list_insert(list, clamp_search_bound(index, list->size), arguments[2]);
  return none();
}

Ref pop_method(const Args& arguments) {
  auto* list = arguments[0].as<List>();
  if (arguments.count == 1 && list->size != 0) return remove_at(list, list->size - 1);
  int64_t index = arguments.count == 1 ? -1 : EML_TRY(to_int64(arguments[1]));
  if (list->size == 0) return raise(index_error, {"pop from empty list"});
  if (index < 0) index += list->size;
  if (index < 0 || index >= list->size) return raise(index_error, {"pop index out of range"});
  return remove_at(list, index);
}

Ref remove_method(const Args& arguments) {
  auto* list = arguments[0].as<List>();
  const int64_t position = EML_TRY(find_item(list, arguments[1], 0, SIZE_MAX));
  if (position < 0) return raise(value_error, {"list.remove(x): x not in list"});
  if (position < list->size) remove_at(list, position);
  return none();
}

Ref reverse_method(const Args& arguments) {
  auto* list = arguments[0].as<List>();
  std::reverse(list->items, list->items + list->size);
  return none();
}

Ref reversed_method(const Args& arguments) {
  return make_sequence_iterator(list_reverse_iterator_type, arguments[0], int64_t{arguments[0].as<List>()->size} - 1);
}

size_t list_bytes(Value self) { return sizeof(List) + self.as<List>()->capacity * sizeof(Value); }

constexpr MethodDef kListMethods[] = {
    {"append", append_method, Convention::OneArgument},
    {"clear", clear_method, Convention::NoArguments},
    {"copy", [](const Args& arguments) { return make_list(arguments[0].as<List>()->span()); }, Convention::NoArguments},
    {"count", sequence_count, Convention::OneArgument},
    {"extend", extend_method, Convention::OneArgument},
    {"index", sequence_index, Convention::Positional, 1, 3},
    {"insert", insert_method, Convention::Positional, 2, 2},
    {"pop", pop_method, Convention::Positional, 0, 1},
    {"remove", remove_method, Convention::OneArgument},
    {"reverse", reverse_method, Convention::NoArguments},
    {"sort",
     [](const Args& arguments) { return none_after(list_sort(arguments[0].as<List>(), arguments.after_first())); }},
    {"__reversed__", reversed_method, Convention::NoArguments},
    sizeof_method<list_bytes>(),
    kClassGetItem,
};

}  // namespace

Ref make_list(std::span<const Value> items) {
  Ref result = make_list_with_room(items.size());
  if (!items.empty()) append_values(result.as<List>(), items.data(), items.size());
  return result;
}

Ref list_from(Value iterable) {
  if (is_exact_sequence(iterable)) return make_list(items_of(iterable));
  Ref result = make_list();
  EML_TRY(list_extend(result.as<List>(), iterable));
  return result;
}

void list_reserve(List* list, size_t capacity) {
  if (capacity <= list->capacity) return;
  if (capacity > kMaxItems) throw std::bad_alloc();
  const size_t bytes = capacity * sizeof(Value);
  list->items = static_cast<Value*>(
      list->capacity == 0 ? allocate_buffer(bytes) : resize_buffer(list->items, list->capacity * sizeof(Value), bytes));
  list->capacity = static_cast<uint32_t>(capacity);
}

void list_grow(List* list, size_t needed) {
  if (needed <= list->capacity) return;
  // Short lists double. Room in a long one that is never written costs no memory, but a middling one's does.
  const size_t capacity = list->capacity;
  const size_t grown = capacity < 32 ? std::max<size_t>(4, capacity * 2) : capacity + capacity / 2;
  list_reserve(list, std::max(needed, std::min(grown, kMaxItems)));
}

void list_shrink(List* list) {
  const size_t capacity = size_t{list->size} + list->size / 2 + 4;
  list->items =
      static_cast<Value*>(resize_buffer(list->items, list->capacity * sizeof(Value), capacity * sizeof(Value)));
  list->capacity = static_cast<uint32_t>(capacity);
}

void list_insert(List* list, size_t index, Value item) {
  index = std::min<size_t>(index, list->size);
  list_grow(list, size_t{list->size} + 1);
  move_values(list->items + index + 1, list->items + index, list->size++ - index);
  list->items[index] = retain(item);
}

Status list_extend(List* list, Value iterable) {
  if (is_exact_sequence(iterable) || iterable == Value(list)) {
    const size_t count = items_of(iterable).size();
    list_grow(list, list->size + count);
    append_values(list, items_of(iterable).data(), count);
    return Ok{};
  }
  if (iterable.is<Range>() && is_small_range(iterable.as<Range>())) return extend_by_range(list, iterable.as<Range>());
  if (try_extend_by_table(list, iterable)) return Ok{};
  const Ref iterator = EML_TRY(iterate(iterable));
  // A class's hint is asked for, as it can tell, but not believed.
  const Type* type = type_of(iterable);
  if (type->is_class || type->spec.length != nullptr) {
    const int64_t hint = EML_TRY(length_hint_of(iterable, 0));
    if (!type->is_class) list_grow(list, list->size + static_cast<size_t>(hint));
  }
  return list_drain(list, iterator);
}

Status list_drain(List* list, Value iterator) {
  for (;;) {
    Ref item = EML_TRY(next_item(iterator));
    if (item->is_exhausted()) return Ok{};
    list_append(list, std::move(item));
    EML_TRY(poll());
  }
}

constinit Type list_type{{
    .name = "list",
    .kind = Kind::List,
    .subclassable = true,
    .methods = table_of<kListMethods>,
    .traverse = traverse_as<List>,
    .construct = construct_empty<List, &list_type>,
    .initialize = initialize_list,
    .repr = list_repr,
    .hash = hash_unhashable,
    .compare = [](CompareOp op, Value self,
                  Value other) { return other.is<List>() ? compare_sequences(op, self, other) : not_implemented(); },
    .in_place = list_in_place,
    .in_place_ops = op_mask(BinaryOp::Add, BinaryOp::Multiply),
    .concatenate = list_concatenate,
    .repeat = list_repeat,
    .length = [](Value self) -> Result<int64_t> { return list_size(self); },
    .get_item = list_get_item,
    .set_item = list_set_item,
    .contains = sequence_contains,
    .iterate = [](Value self) { return make_sequence_iterator(list_iterator_type, self); },
}};

}  // namespace eml::rt
