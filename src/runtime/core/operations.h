#pragma once

#include <initializer_list>
#include <string>

#include "runtime/core/state.h"
#include "runtime/object/type.h"

// The meaning of each operation on any value. The interpreter and the JIT add fast paths, and fall back to these.
namespace eml::rt {

Ref binary_op(BinaryOp op, Value left, Value right);
Ref in_place_op(BinaryOp op, Value left, Value right);
// The TypeError for operands that both returned NotImplemented.
[[gnu::cold]] Failure raise_unsupported(BinaryOp op, Value left, Value right, bool is_in_place);
Ref unary_op(UnaryOp op, Value operand);
Ref compare(CompareOp op, Value left, Value right);
Result<bool> compare_truth(CompareOp op, Value left, Value right);  // bool(left op right)
Result<bool> same_or_equal(Value left, Value right);                // as containers compare their items
Result<bool> is_truthy(Value value);
Result<int64_t> hash_of(Value value);
Result<int64_t> hash_unhashable(Value value);  // the TypeSpec::hash of list, dict and the like

// Rewords the TypeError of a failed hash: "cannot use 'list' as a <role> (...)".
[[gnu::cold]] Failure explain_unhashable(Value key, std::string_view role);
Ref repr_of(Value value);
Ref str_of(Value value);
Ref ascii_of(Value value);
Ref format_value(Value value, Str* spec);

Result<int64_t> length_of(Value value);
Ref get_item(Value container, Value key);
Status set_item(Value container, Value key, Value value);  // an absent value deletes
Result<bool> contains(Value container, Value item);

Ref iterate(Value iterable);
bool is_iterable(Value value);  // whether its type offers iteration at all
[[gnu::cold]] Failure raise_not_iterable(Value value);
// Value::exhausted() at the end. `iterator` came from iterate(), but its class may have lost `__next__` since.
inline Ref next_item(Value iterator) {
  const auto next = iterator.object()->type->spec.next;
  return next != nullptr ? next(iterator) : raise_not_iterable(iterator);
}
// Calls `Status visit(Ref item)` for each item.
template <class Visit>
Status for_each(Value iterable, Visit&& visit) {
  const Ref iterator = EML_TRY(iterate(iterable));
  for (;;) {
    Ref item = EML_TRY(next_item(iterator));
    if (item->is_exhausted()) return Ok{};
    EML_TRY(visit(std::move(item)));
    EML_TRY(poll());
  }
}

Ref get_attribute(Value object, Str* name);
// Value::exhausted() where get_attribute would raise AttributeError.
Ref find_attribute(Value object, Str* name);
Status set_attribute(Value object, Str* name, Value value);  // an absent value deletes
// What `object` does, for types that handle only some names themselves.
Ref default_get_attribute(Value object, Str* name);
Status default_set_attribute(Value object, Str* name, Value value);
// A special method, looked up on the type alone and bound; Value::exhausted() if there is none.
Ref find_special(Value object, Str* name);

Ref call(Value callee, const Args& arguments);
inline Ref call(Value callee, std::initializer_list<Value> arguments) {
  return call(callee, Args{arguments.begin(), arguments.size()});
}
Ref call_method(Value object, Str* name, std::initializer_list<Value> arguments);

// The module with this dotted name, and one of its attributes.
Ref import_module(std::string_view name);
Ref import_attribute(std::string_view module, std::string_view name);

Result<bool> isinstance(Value value, Value classes);
// dict.update's handling of a mapping: anything with `keys`.
Status dict_merge(Dict* dict, Value mapping);
// Whether a `match` statement takes it for a sequence or a mapping.
bool matches_as_sequence(Value value);
bool matches_as_mapping(Value value);

// The running total of sum(), with CPython's compensation for floats. It is plain data, so that compiled code can
// keep one in three registers: `total` is owned, and the others are immediate or owned floats.
enum class SumPhase : uint8_t { Int, Float, Complex, General };
struct Sum {
  Value total;         // starts as sum()'s `start`
  Value compensation;  // a float in the Float phase
  Value phase;         // a small int; in the Int phase, `total` is an exact int that fits in 64 bits
};
Sum begin_sum(Value start);
Status add_to_sum(Sum& sum, Value item);
Ref finish_sum(const Sum& sum);  // the caller still releases the fields

}  // namespace eml::rt
