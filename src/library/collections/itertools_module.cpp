// itertools, apart from tee and the combinatoric iterators.
#include <algorithm>

#include "library/builtins/builtins.h"
#include "library/collections/collections.h"
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

// The next item of an inner iterator. At its end or on failure, the enclosing function returns the same.
#define EML_NEXT(iterator)                                      \
  __extension__({                                               \
    Ref eml_item = next_nested(Ref(iterator));                  \
    if (!eml_item || eml_item->is_exhausted()) return eml_item; \
    std::move(eml_item);                                        \
  })

namespace eml::rt {
namespace {

// The state of any of these iterators. Each says what it keeps in the fields that are not Adapter's.
struct Tool : Adapter {
  Ref held;
  Ref extra;
  int64_t position = 0;
  int64_t limit = 0;
  int64_t step = 0;

  void traverse(Visitor visitor) {
    Adapter::traverse(visitor);
    visitor(held);
    visitor(extra);
  }
};

Ref make_tool(Type* type) { return Ref::adopt(allocate<Tool>(*type)); }

template <Status (*Prepare)(Tool*, const Args&)>
Ref construct(Type* type, const Args& arguments) {
  Ref tool = make_tool(type);
  EML_TRY(Prepare(tool.as<Tool>(), arguments));
  return tool;
}

template <Ref (*Next)(Tool*)>
Ref next(Value self) {
  return Next(self.as<Tool>());
}

template <Status (*Prepare)(Tool*, const Args&), Ref (*Next)(Tool*)>
constexpr TypeSpec tool_spec(std::string_view name, decltype(TypeSpec::repr) repr = nullptr,
                             decltype(TypeSpec::methods) methods = nullptr) {
  TypeSpec spec = iterator_spec<Tool>(name, next<Next>, construct<Prepare>, methods);
  spec.repr = repr;
  return spec;
}

Status check_plain_arguments(const Tool* tool, const Args& arguments, std::string_view name, size_t least,
                             size_t most) {
  if (tool->type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, name));
  return check_count(arguments, name, least, most);
}

Status read_from(Tool* tool, Value iterable) {
  tool->source = EML_TRY(iterate(iterable));
  return Ok{};
}

Status prepare_adapter(Tool* tool, const Args& arguments) {
  return initialize_adapter(tool, *builtin_base_of(tool->type), arguments);
}

// `held` is the total, and `extra` the initial value until it has been given out.
Status prepare_accumulate(Tool* tool, const Args& arguments) {
  const auto [iterable, function, initial] =
      EML_TRY(parse_arguments(arguments, {"accumulate", 1, 2}, {"iterable", "func", "initial"}));
  if (!function.is_none()) tool->function = function;
  if (!initial.is_none()) tool->extra = initial;
  return read_from(tool, iterable);
}

Ref next_accumulate(Tool* tool) {
  if (tool->extra) return tool->held = std::move(tool->extra);
  Ref item = EML_NEXT(tool->source);
  if (const Ref total = tool->held)
    item = end_on_stop(tool->function ? call(tool->function, {total, item}) : binary_op(BinaryOp::Add, total, item));
  if (item && !item->is_exhausted()) tool->held = item;
  return item;
}

// `limit` is the size of a batch, and `step` is 1 when strict.
Status prepare_batched(Tool* tool, const Args& arguments) {
  const auto [iterable, size, strict] =
      EML_TRY(parse_arguments(arguments, {"batched", 2, 2}, {"iterable", "n", "strict"}));
  tool->limit = EML_TRY(to_int64(size));
  tool->step = EML_TRY(optional_flag(strict)) ? 1 : 0;
  if (tool->limit < 1) return raise(value_error, {"n must be at least one"});
  return read_from(tool, iterable);
}

Ref next_batched(Tool* tool) {
  const Ref list = make_list();
  auto* batch = list.as<List>();
  while (tool->source && batch->size < tool->limit) {
    Ref item = next_nested(Ref(tool->source));
    if (!item) {
      tool->source = Ref();
      return item;
    }
    if (item->is_exhausted()) break;
    list_append(batch, std::move(item));
    EML_TRY(poll());
  }
  if (batch->size == tool->limit || (batch->size != 0 && tool->step == 0)) return make_tuple(batch->span());
  tool->source = Ref();
  return batch->size == 0 ? exhausted() : raise(value_error, {"batched(): incomplete batch"});
}

// `source` yields the iterables, and `held` is the iterator being read.
Status prepare_chain(Tool* tool, const Args& arguments) {
  EML_TRY(check_plain_arguments(tool, arguments, "chain", 0, kAnyCount));
  return read_from(tool, make_tuple({arguments.values, arguments.count}));
}

Ref chain_from_iterable(const Args& arguments) {
  Ref chain = make_tool(arguments[0].as<Type>());
  EML_TRY(read_from(chain.as<Tool>(), arguments[1]));
  return chain;
}

Ref next_chain(Tool* tool) {
  for (;;) {
    if (tool->held) {
      Ref item = next_nested(Ref(tool->held));
      if (!item->is_exhausted()) return item;
      tool->held = Ref();
    }
    if (!tool->source) return exhausted();
    Ref following = next_nested(Ref(tool->source));
    if (following && !following->is_exhausted()) following = iterate(following);
    if (!following || following->is_exhausted()) {
      tool->source = Ref();
      return following;
    }
    tool->held = std::move(following);
    EML_TRY(poll());
  }
}

constexpr MethodDef kChainMethods[] = {
    {"from_iterable", chain_from_iterable, Convention::OneArgument, 0, 0, Binding::Class}, kClassGetItem};

// `held` yields the selectors.
Status prepare_compress(Tool* tool, const Args& arguments) {
  const auto [data, selectors] = EML_TRY(parse_arguments(arguments, {"compress", 2}, {"data", "selectors"}));
  EML_TRY(read_from(tool, data));
  tool->held = EML_TRY(iterate(selectors));
  return Ok{};
}

Ref next_compress(Tool* tool) {
  for (;;) {
    Ref item = EML_NEXT(tool->source);
    const Ref selector = EML_NEXT(tool->held);
    if (EML_TRY(is_truthy(selector))) return item;
    EML_TRY(poll());
  }
}

// `held` is the next number, and `extra` the step.
Status prepare_count(Tool* tool, const Args& arguments) {
  const auto [start, step] = EML_TRY(parse_arguments(arguments, {"count"}, {"start", "step"}));
  tool->held = start.is_absent() ? Value::small(0) : start;
  tool->extra = step.is_absent() ? Value::small(1) : step;
  if (!acts_as_number(tool->held) || !acts_as_number(tool->extra)) return raise(type_error, {"a number is required"});
  if (tool->held->is_bool() && is_int(tool->extra) && compare_ints(tool->extra, Value::small(1)) == 0) {
    tool->held = make_int(tool->held->is_true() ? 1 : 0);
  }
  return Ok{};
}

Ref next_count(Tool* tool) {
  Ref number = tool->held;
  const bool is_small = number->is_small() && tool->extra->is_small();
  tool->held = is_small ? make_int(number->as_small() + tool->extra->as_small())
                        : EML_TRY(binary_op(BinaryOp::Add, number, tool->extra));
  return number;
}

Ref repr_with(Value self, Value first, Value second) {
  std::string text = join_pieces({short_type_name(type_of(self)), "("});
  EML_TRY(append_repr(text, first));
  if (!second.is_absent()) EML_TRY(append_repr(text += ", ", second));
  return make_str(text += ')');
}

Ref count_repr(Value self) {
  const Value step = self.as<Tool>()->extra;
  return repr_with(self, self.as<Tool>()->held,
                   is_int(step) && compare_ints(step, Value::small(1)) == 0 ? Value::absent() : step);
}

// `held` is a List of the items seen.
Status prepare_cycle(Tool* tool, const Args& arguments) {
  EML_TRY(check_plain_arguments(tool, arguments, "cycle", 1, 1));
  tool->held = make_list();
  return read_from(tool, arguments[0]);
}

Ref next_cycle(Tool* tool) {
  auto* seen = tool->held.as<List>();
  if (tool->source) {
    Ref item = EML_TRY(next_nested(Ref(tool->source)));
    if (!item->is_exhausted()) {
      list_append(seen, item);
      return item;
    }
    tool->source = Ref();
  }
  if (seen->size == 0) return exhausted();
  if (tool->position >= seen->size) tool->position = 0;
  return seen->items[tool->position++];
}

// In these two, `position` becomes 1 when the predicate first fails.
Ref next_dropwhile(Tool* tool) {
  if (tool->position != 0) return next_nested(tool->source);
  Ref item = next_matching(tool, false, false);
  if (item && !item->is_exhausted()) tool->position = 1;
  return item;
}

Ref next_takewhile(Tool* tool) {
  if (tool->position != 0) return exhausted();
  Ref item = EML_NEXT(tool->source);
  Ref verdict = call(tool->function, {item});
  if (!verdict) return end_on_stop(std::move(verdict));
  if (EML_TRY(is_truthy(verdict))) return item;
  tool->position = 1;
  return exhausted();
}

Ref next_filterfalse(Tool* tool) { return next_matching(tool, false); }

Ref next_starmap(Tool* tool) {
  const Ref item = EML_NEXT(tool->source);
  const Ref arguments = EML_TRY(tuple_from(item));
  return end_on_stop(call(tool->function, Args{arguments.as<Tuple>()->items(), arguments.as<Tuple>()->size}));
}

// `held` is the (key, item) read ahead, `extra` the current group's key, and `position` counts the groups.
Status prepare_groupby(Tool* tool, const Args& arguments) {
  const auto [iterable, key] = EML_TRY(parse_arguments(arguments, {"groupby", 1}, {"iterable", "key"}));
  if (!key.is_none()) tool->function = key;
  return read_from(tool, iterable);
}

Ref read_ahead(Tool* groups) {
  Ref item = EML_NEXT(groups->source);
  Ref key = groups->function ? end_on_stop(call(groups->function, {item})) : item;
  if (!key || key->is_exhausted()) return key;
  return groups->held = make_pair(std::move(key), std::move(item));
}

// A group's `source` is its groupby, and its `position` the number that it was given.
Ref next_in_group(Tool* group) {
  auto* groups = group->source.as<Tool>();
  if (groups->position != group->position) return exhausted();
  Ref ahead = groups->held ? groups->held : read_ahead(groups);
  if (!ahead || ahead->is_exhausted()) return ahead;
  if (!EML_TRY(items_equal(group->extra, items_of(ahead)[0]))) return exhausted();
  groups->held = Ref();
  return items_of(ahead)[1];
}

constinit Type group_type{iterator_spec<Tool>("itertools._grouper", next<next_in_group>)};

Ref next_groupby(Tool* tool) {
  ++tool->position;
  Ref ahead = tool->held;
  while (!ahead || (tool->extra && EML_TRY(items_equal(Ref(tool->extra), items_of(ahead)[0])))) {
    ahead = read_ahead(tool);
    if (!ahead || ahead->is_exhausted()) return ahead;
    EML_TRY(poll());
  }
  Ref group = make_tool(&group_type);
  group.as<Tool>()->source = tool;
  group.as<Tool>()->extra = tool->extra = items_of(ahead)[0];
  group.as<Tool>()->position = tool->position;
  return make_pair(tool->extra, std::move(group));
}

// -1 for anything that is not an index in range.
Result<int64_t> slice_argument(Value value, int64_t fallback) {
  if (is_absent_or_none(value)) return fallback;
  Result<int64_t> index = to_offset(value, &overflow_error);
  return index.ok() || !catch_exception(base_exception) ? index : -1;
}

// `position` counts the items read, and `held` is how many to skip before the next.
Status prepare_islice(Tool* tool, const Args& arguments) {
  EML_TRY(check_plain_arguments(tool, arguments, "islice", 2, 4));
  tool->limit = EML_TRY(slice_argument(arguments[arguments.count == 2 ? 1 : 2], INT64_MAX));
  if (tool->limit == -1)
    return raise(value_error, {"Stop argument for islice() must be None or an integer: 0 <= x <= sys.maxsize."});
  const int64_t start = arguments.count == 2 ? 0 : EML_TRY(slice_argument(arguments[1], 0));
  if (start < 0 || tool->limit < 0)
    return raise(value_error, {"Indices for islice() must be None or an integer: 0 <= x <= sys.maxsize."});
  tool->step = EML_TRY(slice_argument(arguments.optional(3), 1));
  if (tool->step < 1) return raise(value_error, {"Step for islice() must be a positive integer or None."});
  tool->held = Value::small(std::min(start, Value::kMaxInt));
  return read_from(tool, arguments[0]);
}

// For an iterator whose first end or failure is final.
template <Ref (*Next)(Tool*, const Ref& source)>
Ref next_until_end(Tool* tool) {
  if (!tool->source) return exhausted();
  Ref item = Next(tool, Ref(tool->source));
  if (!item || item->is_exhausted()) tool->source = Ref();
  return item;
}

Ref next_islice(Tool* tool, const Ref& source) {
  for (int64_t skip = tool->held->as_small(); skip > 0; --skip, ++tool->position) {
    EML_NEXT(source);
    EML_TRY(poll());
  }
  if (tool->position >= tool->limit) return exhausted();
  Ref item = EML_NEXT(source);
  tool->held = Value::small(std::min({tool->step - 1, tool->limit - ++tool->position, Value::kMaxInt}));
  return item;
}

// `held` is the previous item.
Status prepare_pairwise(Tool* tool, const Args& arguments) {
  EML_TRY(check_plain_arguments(tool, arguments, "pairwise", 1, 1));
  return read_from(tool, arguments[0]);
}

Ref next_pairwise(Tool* tool, const Ref& source) {
  if (!tool->held) {
    tool->held = EML_NEXT(source);
    if (!tool->source) return exhausted();
  }
  Ref previous = tool->held;
  Ref item = EML_NEXT(source);
  tool->held = item;
  return make_pair(std::move(previous), std::move(item));
}

// `limit` is how many times are left, or -1 for ever.
Status prepare_repeat(Tool* tool, const Args& arguments) {
  const auto [object, times] = EML_TRY(parse_arguments(arguments, {"repeat", 1}, {"object", "times"}));
  tool->held = object;
  tool->limit = times.is_absent() ? -1 : std::max<int64_t>(0, EML_TRY(to_int64(times)));
  return Ok{};
}

Ref next_repeat(Tool* tool) {
  if (tool->limit == 0) return exhausted();
  if (tool->limit > 0) --tool->limit;
  return tool->held;
}

Ref repeat_repr(Value self) {
  const auto* tool = self.as<Tool>();
  return repr_with(self, tool->held, tool->limit < 0 ? Ref() : make_int(tool->limit));
}

Ref repeats_left(const Args& arguments) {
  const int64_t left = arguments[0].as<Tool>()->limit;
  return left >= 0 ? make_int(left) : raise(type_error, {"len() of unsized object"});
}

constexpr MethodDef kRepeatMethods[] = {length_hint_method(repeats_left)};

// `held` is a Tuple of iterators, each None once it ends, `limit` counts the others, and `extra` fills in.
Status prepare_zip_longest(Tool* tool, const Args& arguments) {
  tool->extra = none();
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (keyword_name(arguments, i)->bytes() != "fillvalue")
      return raise(type_error, {"zip_longest() got an unexpected keyword argument"});
    tool->extra = keyword_value(arguments, i);
  }
  tool->held = EML_TRY(iterate_each({arguments.values, arguments.count}));
  tool->limit = static_cast<int64_t>(arguments.count);
  return Ok{};
}

Ref next_zip_longest(Tool* tool) {
  auto* iterators = tool->held.as<Tuple>();
  Ref result = make_blank_tuple(iterators->size);
  for (size_t i = 0; i < iterators->size && tool->limit > 0; ++i) {
    Value& iterator = iterators->items()[i];
    Ref item = iterator.is_none() ? tool->extra : next_nested(Ref(iterator));
    if (!item) {
      tool->limit = 0;
      return item;
    }
    if (item->is_exhausted()) {
      --tool->limit;
      replace(iterator, Value::none());
      item = tool->extra;
    }
    result.as<Tuple>()->items()[i] = item.take();
  }
  return tool->limit > 0 ? result : exhausted();
}

constinit Type tool_types[] = {
    Type(tool_spec<prepare_accumulate, next_accumulate>("itertools.accumulate")),
    Type(tool_spec<prepare_batched, next_batched>("itertools.batched")),
    Type(tool_spec<prepare_chain, next_chain>("itertools.chain", nullptr, table_of<kChainMethods>)),
    Type(tool_spec<prepare_compress, next_compress>("itertools.compress")),
    Type(tool_spec<prepare_count, next_count>("itertools.count", count_repr)),
    Type(tool_spec<prepare_cycle, next_cycle>("itertools.cycle")),
    Type(tool_spec<prepare_adapter, next_dropwhile>("itertools.dropwhile")),
    Type(tool_spec<prepare_adapter, next_filterfalse>("itertools.filterfalse")),
    Type(tool_spec<prepare_groupby, next_groupby>("itertools.groupby")),
    Type(tool_spec<prepare_islice, next_until_end<next_islice>>("itertools.islice")),
    Type(tool_spec<prepare_pairwise, next_until_end<next_pairwise>>("itertools.pairwise")),
    Type(tool_spec<prepare_repeat, next_repeat>("itertools.repeat", repeat_repr, table_of<kRepeatMethods>)),
    Type(tool_spec<prepare_adapter, next_starmap>("itertools.starmap")),
    Type(tool_spec<prepare_adapter, next_takewhile>("itertools.takewhile")),
    Type(tool_spec<prepare_zip_longest, next_zip_longest>("itertools.zip_longest")),
};

constexpr MethodDef kFunctions[] = {{"tee", make_tees, Convention::Positional, 1, 2}};

Status populate(Module* module) {
  for (Type& type : tool_types) add_type_to_module(module, type);
  for (Type* type : {&product_type, &permutations_type, &combinations_type, &combinations_with_replacement_type,
                     &tee_type, &tee_block_type, &group_type})
    add_type_to_module(module, *type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef itertools_module{"itertools", kFunctions, populate};

}  // namespace eml::rt
