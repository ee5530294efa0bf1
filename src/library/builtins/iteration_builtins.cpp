// The builtin functions that consume iterables.
#include "library/builtins/builtins.h"
#include "runtime/containers/plain_order.h"
#include "runtime/containers/protocols.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/compensated_sum.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"
#include "vm/objects/generator_types.h"

namespace eml::rt {
namespace {

// any() stops at the first true item, and all() at the first false one.
template <bool Decisive>
Ref any_or_all(const Args& arguments) {
  const Ref iterator = EML_TRY(iterate(arguments[0]));
  for (;;) {
    const Ref item = EML_TRY(next_item(iterator));
    if (item->is_exhausted()) return make_bool(!Decisive);
    if ((item->is_bool() ? item->is_true() : EML_TRY(is_truthy(item))) == Decisive) return make_bool(Decisive);
    EML_TRY(poll());
  }
}

template <CompareOp Op>
inline Result<bool> beats(Value candidate, Value best) {
  const Value low = Op == CompareOp::Less ? candidate : best;
  const Value high = Op == CompareOp::Less ? best : candidate;
  if (const Verdict verdict = plain_less(low, high); verdict != Verdict::Unknown) return verdict == Verdict::Yes;
  return compare_truth(Op, candidate, best);
}

// The extreme of items that are all small ints or all immediate floats, else absent.
template <CompareOp Op>
Value extreme_number(std::span<const Value> items) {
  const auto scan = [&](auto is_number, auto number) {
    Value best = items[0];
    auto best_number = (best.*number)();
    for (const Value item : items) {
      if (!(item.*is_number)()) return Value::absent();
      if (Op == CompareOp::Less ? (item.*number)() < best_number : (item.*number)() > best_number) {
        best = item;
        best_number = (item.*number)();
      }
    }
    return best;
  };
  if (items.empty()) return Value::absent();
  if (items[0].is_small()) return scan(&Value::is_small, &Value::as_small);
  return scan(&Value::is_immediate_float, &Value::as_immediate_float);
}

template <CompareOp Op>
[[gnu::flatten]] Value extreme_number_in(Value sequence) {
  if (is_exact_sequence(sequence)) return extreme_number<Op>(items_of(sequence));
  if (!sequence.is_exactly<Set>() && !sequence.is_exactly<FrozenSet>()) return Value::absent();
  Value best;
  size_t position = 0;
  while (const SetEntry* entry = next_set_entry(sequence.as<Set>(), position)) {
    if (!entry->key.is_small()) return Value::absent();
    if (best.is_absent() || ordering_satisfies(Op, entry->key.as_small() - best.as_small())) best = entry->key;
  }
  return best;
}

template <CompareOp Op>
Ref extreme(const Args& arguments) {
  constexpr const char* kName = Op == CompareOp::Less ? "min" : "max";
  if (arguments.count >= 2 && arguments.names == nullptr) {
    Value best = arguments[0];
    for (size_t i = 1; i < arguments.count; ++i) best = EML_TRY(beats<Op>(arguments[i], best)) ? arguments[i] : best;
    return best;
  }
  if (arguments.count == 1 && arguments.names == nullptr) {
    if (const Value best = extreme_number_in<Op>(arguments[0]); !best.is_absent()) return best;
  }
  EML_TRY(check_count(arguments, kName, 1, kAnyCount));
  const auto options = EML_TRY(parse_arguments(keywords_only(arguments), {kName, 0, 0}, {"key", "default"}));
  const Value key_function = options[0];
  const Value fallback = options[1];
  if (arguments.count > 1 && !fallback.is_absent()) {
    return raise(type_error, {"Cannot specify a default for ", kName, "() with multiple positional arguments"});
  }
  const Ref items = arguments.count == 1 ? Ref(arguments[0]) : make_tuple({arguments.values, arguments.count});
  Ref best;
  Ref best_key;
  EML_TRY(for_each_item(items, [&](Ref item) -> Status {
    Ref key = is_absent_or_none(key_function) ? item : EML_TRY(call(key_function, {item}));
    if (best && !EML_TRY(beats<Op>(key, best_key))) return Ok{};
    best = std::move(item);
    best_key = std::move(key);
    return Ok{};
  }));
  if (best || !fallback.is_absent()) return best ? best : Ref(fallback);
  return raise(value_error, {kName, "() iterable argument is empty"});
}

// Apart from its caller, with the two halves apart too, so that the compiler keeps each in a register of its own.
[[gnu::noinline]] size_t add_floats(std::span<const Value> items, double& total, double& error) {
  CompensatedSum running{total, error};
  size_t count = 0;
  for (; count < items.size() && items[count].is_immediate_float(); ++count)
    running.add(items[count].as_immediate_float());
  total = running.total;
  error = running.error;
  return count;
}

class RunningSum {
 public:
  explicit RunningSum(Value start) : sum_(begin_sum(start)) {}
  RunningSum(const RunningSum&) = delete;
  RunningSum& operator=(const RunningSum&) = delete;
  ~RunningSum() {
    release(sum_.total);
    release(sum_.compensation);
  }

  Status add(Value item) {
    int64_t total = 0;
    if (is_in(SumPhase::Int) && sum_.total.is_small() && item.is_small() &&
        !__builtin_add_overflow(static_cast<int64_t>(sum_.total.bits()), static_cast<int64_t>(item.bits()), &total)) {
      sum_.total = Value::from_bits(total);
      return Ok{};
    }
    return add_to_sum(sum_, item);
  }

  // Adds the leading items that keep the total in registers, and returns how many there were.
  size_t add_run(std::span<const Value> items) {
    size_t count = 0;
    if (is_in(SumPhase::Int) && sum_.total.is_small()) {
      auto total = static_cast<int64_t>(sum_.total.bits());
      for (int64_t next = 0; count < items.size() && items[count].is_small() &&
                             !__builtin_add_overflow(total, static_cast<int64_t>(items[count].bits()), &next);
           ++count) {
        total = next;
      }
      sum_.total = Value::from_bits(total);
    } else if (is_in(SumPhase::Float)) {
      CompensatedSum running{float_value(sum_.total), float_value(sum_.compensation)};
      count = add_floats(items, running.total, running.error);
      replace(sum_.total, make_float(running.total).take());
      replace(sum_.compensation, make_float(running.error).take());
    }
    return count;
  }

  Ref result() const { return finish_sum(sum_); }

 private:
  bool is_in(SumPhase phase) const { return sum_.phase == Value::small(static_cast<int64_t>(phase)); }

  Sum sum_;
};

Ref builtin_sum(const Args& arguments) {
  const auto [items, start] = EML_TRY(parse_arguments(arguments, {"sum", 1}, {"", "start"}));
  const bool is_sequence = is_exact_sequence(items);
  const Ref source = is_sequence ? Ref(items) : EML_TRY(iterate(items));
  if (start.is<Str>()) return raise(type_error, {"sum() can't sum strings [use ''.join(seq) instead]"});
  if (start.is<Bytes>()) return raise(type_error, {"sum() can't sum bytes [use b''.join(seq) instead]"});
  if (is_bytearray(start)) {
    return raise(type_error, {"sum() can't sum bytearray [use b''.join(seq) instead]"});
  }
  RunningSum sum(start.is_absent() ? Value::small(0) : start);
  for (size_t i = 0; is_sequence && i < items_of(source).size(); ++i) {
    i += sum.add_run(items_of(source).subspan(i));
    if (i < items_of(source).size()) EML_TRY(sum.add(Ref(items_of(source)[i])));
  }
  while (!is_sequence) {
    const Ref item = EML_TRY(next_item(source));
    if (item->is_exhausted()) break;
    EML_TRY(sum.add(item));
    EML_TRY(poll());
  }
  return sum.result();
}

Ref builtin_sorted(const Args& arguments) {
  EML_TRY(check_count(arguments, "sorted", 1, 1));
  Ref list = EML_TRY(list_from(arguments[0]));
  EML_TRY(list_sort(list.as<List>(), keywords_only(arguments)));
  return list;
}

// The source of this Adapter is the sentinel.
Ref next_until_sentinel(Value self) {
  auto* adapter = self.as<Adapter>();
  if (!adapter->function) return exhausted();
  Ref item = EML_TRY(end_on_stop(call(Ref(adapter->function), {})));
  if (!item->is_exhausted() && adapter->function && !EML_TRY(same_or_equal(adapter->source, item))) return item;
  adapter->function = Ref();
  return exhausted();
}

Ref reduce_callable_iterator(const Args& arguments) {
  const Ref iter = EML_TRY(import_attribute("builtins", "iter"));
  const auto* adapter = arguments[0].as<Adapter>();
  return make_pair(iter,
                   adapter->function ? make_pair(adapter->function, adapter->source) : make_tuple({make_tuple({})}));
}

constexpr MethodDef kCallableIteratorMethods[] = {reduce_method(reduce_callable_iterator)};

constinit Type callable_iterator_type{
    iterator_spec<Adapter>("callable_iterator", next_until_sentinel, nullptr, table_of<kCallableIteratorMethods>)};

Ref builtin_iter(const Args& arguments) {
  if (arguments.count == 1) return iterate(arguments[0]);
  if (type_of(arguments[0])->spec.call == nullptr) return raise(type_error, {"iter(v, w): v must be callable"});
  auto* adapter = allocate<Adapter>(callable_iterator_type);
  adapter->function = arguments[0];
  adapter->source = arguments[1];
  return Ref::adopt(adapter);
}

Ref builtin_next(const Args& arguments) {
  Type* type = type_of(arguments[0]);
  if (type->spec.next == nullptr) return raise(type_error, {"'", type->spec.name, "' object is not an iterator"});
  if (arguments.count == 2) {
    Ref item = next_item(arguments[0]);
    return item->is_exhausted() ? Ref(arguments[1]) : item;
  }
  // A class's own StopIteration reaches the caller.
  if (type->is_class) return call_attribute(*find_in_type(type, EML_NAME("__next__")), arguments[0], {});
  if (type == &vm::generator_type) return vm::item_or_stop(vm::send(arguments[0].as<vm::Generator>(), Value::none()));
  return next_or_stop(arguments[0], type->spec.next);
}

constexpr MethodDef kFunctions[] = {
    {"all", any_or_all<false>, Convention::OneArgument},
    {"any", any_or_all<true>, Convention::OneArgument},
    {"iter", builtin_iter, Convention::Positional, 1, 2},
    {"max", extreme<CompareOp::Greater>},
    {"min", extreme<CompareOp::Less>},
    {"next", builtin_next, Convention::Positional, 1, 2},
    {"sorted", builtin_sorted},
    {"sum", builtin_sum},
};

}  // namespace

std::span<const MethodDef> iteration_builtins() { return kFunctions; }

}  // namespace eml::rt
