// enumerate, zip, map and filter.
#include "library/builtins/builtins.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Status check_enumerate_arguments(const Args& arguments) {
  const size_t total = arguments.count + keyword_count(arguments);
  if (total != 1 && total != 2) {
    if (arguments.count == 0) return raise(type_error, {"enumerate() missing required argument 'iterable'"});
    return raise(type_error, {"enumerate() takes at most 2 arguments (", total, " given)"});
  }
  const bool is_swapped = keyword_count(arguments) == 2 && keyword_name(arguments, 0)->bytes() == "start";
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    const Str* name = keyword_name(arguments, i);
    if (name->bytes() == ((arguments.count + i == 0) != is_swapped ? "iterable" : "start")) continue;
    return raise(type_error, {"'", name, "' is an invalid keyword argument for enumerate()"});
  }
  return Ok{};
}

Ref construct_enumerate(Type* type, const Args& arguments) {
  if (type == &enumerate_type) EML_TRY(check_enumerate_arguments(arguments));
  const auto [iterable, start] = EML_TRY(parse_arguments(arguments, {"enumerate", 1}, {"iterable", "start"}));
  Ref index = start.is_absent() ? make_int(0) : EML_TRY(to_index(start));
  Ref iterator = EML_TRY(iterate(iterable));
  auto* enumerate = allocate_as<Enumerate>(enumerate_type, type);
  enumerate->iterator = std::move(iterator);
  enumerate->index = std::move(index);
  return Ref::adopt(enumerate);
}

Ref next_enumerated(Value self) {
  auto* enumerate = self.as<Enumerate>();
  Ref item = next_nested(enumerate->iterator);
  if (!item || item->is_exhausted()) return item;
  const Value index = enumerate->index;
  Ref following = index.is_small() ? make_int(index.as_small() + 1) : int_binary(BinaryOp::Add, index, Value::small(1));
  return make_pair(std::exchange(enumerate->index, std::move(following)), std::move(item));
}

Ref construct_parallel(Type& base, Type* type, const Args& arguments) {
  const size_t first = &base == &map_type ? 1 : 0;
  const auto [strict_flag] = EML_TRY(parse_arguments(keywords_only(arguments), {base.spec.name, 0, 0}, {"strict"}));
  const bool strict = EML_TRY(optional_flag(strict_flag));
  if (first == 1 && arguments.count < 2) return raise(type_error, {"map() must have at least two arguments."});
  Ref iterators = EML_TRY(iterate_each({arguments.values + first, arguments.count - first}));
  auto* parallel = allocate_as<Parallel>(base, type);
  if (first == 1) parallel->function = arguments[0];
  parallel->iterators = std::move(iterators);
  parallel->strict = strict;
  return Ref::adopt(parallel);
}

Failure raise_uneven(const Parallel* parallel, size_t position, std::string_view comparison) {
  return raise(value_error, {parallel->function ? "map" : "zip", "() argument ", position + 1, " is ", comparison,
                             " than argument", position == 1 ? " " : "s 1-", position});
}

Ref finish_parallel(const Parallel* parallel, size_t ended) {
  if (!parallel->strict) return exhausted();
  if (ended != 0) return raise_uneven(parallel, ended, "shorter");
  const std::span<const Value> iterators = parallel->iterators.as<Tuple>()->span();
  for (size_t i = 1; i < iterators.size(); ++i) {
    if (!EML_TRY(next_nested(iterators[i]))->is_exhausted()) return raise_uneven(parallel, i, "longer");
  }
  return exhausted();
}

Ref next_zipped(Value self) {
  const auto* parallel = self.as<Parallel>();
  const std::span<const Value> iterators = parallel->iterators.as<Tuple>()->span();
  if (iterators.empty()) return exhausted();
  Ref result = make_blank_tuple(iterators.size());
  for (size_t i = 0; i < iterators.size(); ++i) {
    Ref item = EML_TRY(next_nested(iterators[i]));
    if (item->is_exhausted()) return finish_parallel(parallel, i);
    result.as<Tuple>()->items()[i] = item.take();
  }
  return result;
}

Ref next_mapped(Value self) {
  const auto* parallel = self.as<Parallel>();
  const auto* iterators = parallel->iterators.as<Tuple>();
  Ref items = iterators->size == 1 ? next_nested(iterators->items()[0]) : next_zipped(self);
  if (!items || items->is_exhausted()) return items;
  const Value* values = iterators->size == 1 ? &items.slot() : items.as<Tuple>()->items();
  return end_on_stop(call(parallel->function, Args{values, iterators->size}));
}

Ref construct_filter(Type* type, const Args& arguments) {
  Ref filter = Ref::adopt(allocate_as<Adapter>(filter_type, type));
  EML_TRY(initialize_adapter(filter.as<Adapter>(), filter_type, arguments));
  return filter;
}

Ref reduce_enumerate(const Args& arguments) {
  const auto* enumerate = arguments[0].as<Enumerate>();
  return reduce_to_call(enumerate, {enumerate->iterator, enumerate->index});
}

Ref reduce_parallel(const Args& arguments) {
  const auto* parallel = arguments[0].as<Parallel>();
  const Ref given = parallel->function
                        ? EML_TRY(binary_op(BinaryOp::Add, make_tuple({parallel->function}), parallel->iterators))
                        : parallel->iterators;
  return parallel->strict ? make_tuple({parallel->type, given, Value::boolean(true)})
                          : make_tuple({parallel->type, given});
}

Ref set_strict(const Args& arguments) {
  arguments[0].as<Parallel>()->strict = EML_TRY(is_truthy(arguments[1]));
  return none();
}

Ref reduce_filter(const Args& arguments) {
  const auto* filter = arguments[0].as<Adapter>();
  return reduce_to_call(filter, {filter->function, filter->source});
}

constexpr MethodDef kEnumerateMethods[] = {reduce_method(reduce_enumerate), kClassGetItem};
constexpr MethodDef kParallelMethods[] = {reduce_method(reduce_parallel), setstate_method(set_strict)};
constexpr MethodDef kFilterMethods[] = {reduce_method(reduce_filter)};

}  // namespace

Ref next_nested(Value iterator) {
  // A list's iterator, by far the commonest, calls no other.
  if (iterator.object()->type != &list_iterator_type) EML_TRY(check_native_depth(" while iterating"));
  return next_item(iterator);
}

Ref end_on_stop(Ref result) { return !result && catch_exception(stop_iteration) ? exhausted() : std::move(result); }

Ref iterate_each(std::span<const Value> iterables) {
  Ref iterators = make_blank_tuple(iterables.size());
  for (size_t i = 0; i < iterables.size(); ++i)
    iterators.as<Tuple>()->items()[i] = EML_TRY(iterate(iterables[i])).take();
  return iterators;
}

Status initialize_adapter(Adapter* adapter, const Type& base, const Args& arguments) {
  if (adapter->type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, short_type_name(&base)));
  EML_TRY(check_count(arguments, short_type_name(&base), 2, 2));
  adapter->function = arguments[0];
  adapter->source = EML_TRY(iterate(arguments[1]));
  return Ok{};
}

Ref next_matching(const Adapter* adapter, bool wanted, bool allows_none) {
  for (;;) {
    Ref item = next_nested(adapter->source);
    if (!item || item->is_exhausted()) return item;
    Ref verdict = allows_none && adapter->function->is_none() ? item : call(adapter->function, {item});
    if (!verdict) return end_on_stop(std::move(verdict));
    if (EML_TRY(is_truthy(verdict)) == wanted) return item;
    EML_TRY(poll());
  }
}

constinit Type enumerate_type{
    iterator_spec<Enumerate>("enumerate", next_enumerated, construct_enumerate, table_of<kEnumerateMethods>)};
constinit Type zip_type{iterator_spec<Parallel>(
    "zip", next_zipped, [](Type* type, const Args& arguments) { return construct_parallel(zip_type, type, arguments); },
    table_of<kParallelMethods>)};
constinit Type map_type{iterator_spec<Parallel>(
    "map", next_mapped, [](Type* type, const Args& arguments) { return construct_parallel(map_type, type, arguments); },
    table_of<kParallelMethods>)};
constinit Type filter_type{iterator_spec<Adapter>(
    "filter", [](Value self) { return next_matching(self.as<Adapter>(), true); }, construct_filter,
    table_of<kFilterMethods>)};

}  // namespace eml::rt
