#pragma once

#include "jit/ir/node.h"
#include "runtime/containers/dict.h"
#include "vm/interpreter/core.h"

// The functions that machine code calls. Arguments are borrowed and results owned, unless it says otherwise.
namespace eml::jit {

using rt::Ref;

inline Value answer_of(Ref result) { return result.take(); }
inline Value answer_of(Value result) { return result; }
inline Value answer_of(bool truth) { return Value::boolean(truth); }
inline Value answer_of(rt::Failure /*unused*/) { return Value::absent(); }
inline Value answer_of(rt::Status status) { return status.ok() ? Value::none() : Value::absent(); }
inline Value answer_of(rt::Result<bool> truth) { return truth.ok() ? Value::boolean(*truth) : Value::absent(); }

// A function in the form that machine code needs: it throws nothing, and answers with one word, absent on failure.
template <auto Function>
struct Guarded;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Guarded<Function> {
  static Value call(Parameters... arguments) noexcept {
    try {
      return answer_of(Function(arguments...));
    } catch (const std::bad_alloc&) {
      return answer_of(vm::raise_out_of_memory());
    }
  }
  // For one that raises nothing. If memory runs out, the interpreter will try again and say so.
  static Value leaf(Parameters... arguments) noexcept {
    try {
      return answer_of(Function(arguments...));
    } catch (const std::bad_alloc&) {
      return Value::absent();
    }
  }
};

// ---- Leaves run none of the program's code and free nothing that holds anything. Where one cannot answer, it gives
// absent, having changed nothing.

Ref int_from_word(uint64_t word);
using IntOperation = Value (*)(Value left, Value right) noexcept;
IntOperation int_operation(rt::BinaryOp op);  // on exact ints
Value order_ints(Value left, Value right) noexcept;
Ref int_text(Value number);
// The divisor is not zero.
double float_remainder(double dividend, double divisor) noexcept;
double float_floor_quotient(double dividend, double divisor) noexcept;
Ref sum_total(const Value* sum, size_t count);

bool texts_equal(Value left, Value right) noexcept;
Value order_texts(Value left, Value right) noexcept;
Value text_contains(Value text, Value part) noexcept;
template <bool AtEnd>
Value text_has_affix(Value text, Value part) noexcept;
Ref call_text_method(rt::NativeFunction method, const Value* values, size_t count);
Ref join_texts(const Value* texts, size_t count);
// Two strings or two lists, joined. It takes over `left`, which grows in place if nothing else holds it but, unless
// `holder` is null, the place at `offset` from that.
Value grow(Value left, Value right, char* holder, int64_t offset);
Ref items_between(Value sequence, Value start, Value stop);  // as a list
Ref character_at(Value text, Value index);

rt::FreeCell* refill_cells(size_t size_class) noexcept;  // of the tracked pool
Value make_object(const Recipe* recipe, const Value* values, size_t count) noexcept;
Value make_list_from(const Recipe& recipe, const Value* values, size_t count);
Value make_dict_from(const Recipe& recipe, const Value* values, size_t count);  // with the keys of `detail`
Value make_range_from(const Recipe& recipe, const Value* values, size_t count);
Value make_slice_from(const Recipe& recipe, const Value* values, size_t count);
Value make_room(Value list);  // for one more item
// It takes over both. See Op::AddItem.
Value add_item(Value list, Value item, uint32_t other_holders);
template <uint32_t OtherHolders>
Value add_item_held(Value list, Value item) {
  return add_item(list, item, OtherHolders);
}

inline constexpr uintptr_t kUnsure = 1;
uintptr_t find_entry(Value dict, Value key) noexcept;  // see Op::Find
uintptr_t find_text_entry(Value dict, Value key) noexcept;
// Adds a key that find_entry() has found missing.
Value insert_entry(Value dict, Value key, Value value);
// These give a bool.
Value plain_contains(Value container, Value item) noexcept;
Value plain_equal(Value left, Value right) noexcept;
Value plain_isinstance(Value value, Value classes) noexcept;
// The classes that isinstance() is asked about.
inline std::span<const Value> members_of(const Value& classes) {
  return classes.is_exactly<rt::Tuple>() ? classes.as<rt::Tuple>()->span() : std::span(&classes, 1);
}
// Whether reading `__class__` of an instance surely gives the type itself.
bool is_what_it_seems(Type* type);

Value cached_attribute(vm::AttributeSite* site, Value receiver);
Value cached_method(vm::AttributeSite* site, Value receiver);
// Raises TypeError.
Value refuse_initializer_result(Value result) noexcept;

// ---- These may do anything, and give absent with an exception pending.

// Whether it jumps.
Value run_step(vm::Frame* frame, const vm::Instruction* instruction) noexcept;
inline Ref call_native(rt::NativeFunction function, const rt::Tuple* names, const Value* values, size_t count) {
  return function({values, count - (names != nullptr ? names->size : 0), names});
}
inline Ref call_value(Value callee, const rt::Tuple* names, const Value* values, size_t count) {
  return rt::call(callee, {values, count - (names != nullptr ? names->size : 0), names});
}
inline Ref call_getter(Ref (*getter)(Value self), Value self) { return getter(self); }
Value next_of_generator(Value generator) noexcept;
// Of an exact built-in sequence, which keeps no slice that it is given.
Ref get_slice(Value sequence, Value start, Value stop, Value step);
rt::Status set_slice(Value list, Value start, Value stop, Value step, Value items);
Ref length_of(Value value);
Ref format_field(Value value, Value spec);

}  // namespace eml::jit
