#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/plain_values.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

[[gnu::always_inline]] inline Result<TupleHash> hash_items(std::span<const Value> values) {
  const std::optional<TupleHash> total = accumulate_hashes(values, [](Value value) -> std::optional<int64_t> {
    if (!check_native_depth(" while hashing").ok()) return std::nullopt;
    Result<int64_t> hash = hash_of(value);
    return hash.ok() ? std::optional(*hash) : std::nullopt;
  });
  if (!total) return Failure{};
  return *total;
}

Ref construct_tuple(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, "tuple"));
  EML_TRY(check_count(arguments, "tuple", 0, 1));
  Ref tuple = arguments.count == 0 ? make_tuple({}) : EML_TRY(tuple_from(arguments[0]));
  return type == &tuple_type ? tuple : make_tuple_as(type, tuple.as<Tuple>()->span());
}

Ref tuple_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("(...)");
  std::string text = "(";
  EML_TRY(append_item_reprs(text, self));
  return make_str(text += self.as<Tuple>()->size == 1 ? ",)" : ")");
}

Ref tuple_concatenate(Value self, Value other) {
  if (!other.is<Tuple>())
    return raise(type_error, {"can only concatenate tuple (not \"", type_name(other), "\") to tuple"});
  const auto* left = self.as<Tuple>();
  const auto* right = other.as<Tuple>();
  if (right->size == 0 && self.is_exactly<Tuple>()) return self;
  if (left->size == 0 && other.is_exactly<Tuple>()) return other;
  Tuple* result = allocate_tuple(size_t{left->size} + right->size);
  copy_values(result->items(), left->items(), left->size);
  copy_values(result->items() + left->size, right->items(), right->size);
  return Ref::adopt(result);
}

Ref tuple_repeat(Value self, int64_t times) {
  if (times == 1 && self.is_exactly<Tuple>()) return self;
  const size_t size = repeated_size(self.as<Tuple>()->size, times);
  if (size == 0) return make_tuple({});
  Tuple* result = allocate_tuple(size);
  repeat_values(result->items(), self.as<Tuple>()->span(), times);
  return Ref::adopt(result);
}

Ref tuple_get_item(Value self, Value key) {
  const auto* tuple = self.as<Tuple>();
  if (!key.is<Slice>()) {
    const int64_t index = EML_TRY(resolve_index(self, key, "tuple"));
    if (index < 0) return raise(index_error, {"tuple index out of range"});
    return tuple->items()[index];
  }
  SliceBounds bounds = EML_TRY(unpack_slice(key.as<Slice>()));
  clamp_slice(bounds, tuple->size);
  if (bounds.count == 0) return make_tuple({});
  if (bounds.step == 1 && bounds.count == tuple->size && self.is_exactly<Tuple>()) return self;
  Tuple* result = allocate_tuple(bounds.count);
  for (int64_t i = 0; i < bounds.count; ++i)
    result->items()[i] = retain(tuple->items()[bounds.start + i * bounds.step]);
  return Ref::adopt(result);
}

size_t tuple_bytes(Value self) { return sizeof(Tuple) + self.as<Tuple>()->size * sizeof(Value); }

constexpr MethodDef kTupleMethods[] = {
    {"count", sequence_count, Convention::OneArgument},
    {"index", sequence_index, Convention::Positional, 1, 3},
    {"__getnewargs__", [](const Args& arguments) { return make_tuple({make_tuple(items_of(arguments[0]))}); },
     Convention::NoArguments},
    sizeof_method<tuple_bytes>(),
    kClassGetItem,
};

Tuple* copy_to_tuple(std::span<const Value> items) {
  Tuple* tuple = allocate_tuple(items.size());
  for (size_t i = 0; i < items.size(); ++i) tuple->items()[i] = retain(items[i]);
  return tuple;
}

}  // namespace

Ref make_tuple(std::span<const Value> items) {
  if (!items.empty()) return Ref::adopt(copy_to_tuple(items));
  static constinit Value empty;
  if (empty.is_absent()) empty = keep_forever(Ref::adopt(allocate_tuple(0)));
  return empty;
}

Ref make_tuple_as(Type* type, std::span<const Value> items) {
  Tuple* tuple = copy_to_tuple(items);
  become_subclass(tuple, type);
  return Ref::adopt(tuple);
}

Ref make_blank_tuple(size_t size) {
  Tuple* tuple = allocate_tuple(size);
  for (size_t i = 0; i < size; ++i) tuple->items()[i] = Value::none();
  return Ref::adopt(tuple);
}

Ref tuple_from(Value iterable) {
  if (iterable.is_exactly<Tuple>()) return iterable;
  if (iterable.is_exactly<List>()) return make_tuple(iterable.as<List>()->span());
  // Unlike list(), tuple() does not ask a class for its length.
  const Ref items = make_list();
  EML_TRY(type_of(iterable)->is_class ? list_drain(items.as<List>(), EML_TRY(iterate(iterable)))
                                      : list_extend(items.as<List>(), iterable));
  auto* list = items.as<List>();
  if (list->size == 0) return make_tuple({});
  Tuple* tuple = allocate_tuple(list->size);
  std::copy_n(list->items, list->size, tuple->items());
  list->size = 0;
  return Ref::adopt(tuple);
}

Result<int64_t> hash_values(std::span<const Value> values) {
  return EML_TRY(hash_items(values)).of_tuple(values.size());
}

Result<int64_t> hash_tuple(Value tuple) {
  int64_t& hash = tuple.as<Tuple>()->hash;
  if (hash == Tuple::kUnhashed) hash = EML_TRY(hash_values(tuple.as<Tuple>()->span()));
  return hash;
}

Result<int64_t> hash_slice(Value slice) {
  const auto* parts = slice.as<Slice>();
  const Value values[] = {parts->start, parts->stop, parts->step};
  return EML_TRY(hash_items(values)).of_slice();
}

constinit Type tuple_type{{
    .name = "tuple",
    .kind = Kind::Tuple,
    .subclassable = true,
    .methods = table_of<kTupleMethods>,
    .traverse = traverse_as<Tuple>,
    .construct = construct_tuple,
    .repr = tuple_repr,
    .hash = hash_tuple,
    .compare = [](CompareOp op, Value self,
                  Value other) { return other.is<Tuple>() ? compare_sequences(op, self, other) : not_implemented(); },
    .concatenate = tuple_concatenate,
    .repeat = tuple_repeat,
    .length = [](Value self) -> Result<int64_t> { return self.as<Tuple>()->size; },
    .get_item = tuple_get_item,
    .contains = sequence_contains,
    .iterate = [](Value self) { return make_sequence_iterator(tuple_iterator_type, self); },
}};

}  // namespace eml::rt
