#pragma once

#include "jit/types.h"

// The functions that machine code calls. Arguments are borrowed and results owned.
namespace eml::jit {

// A leaf runs none of the program's code, raises nothing and frees nothing that could hold a borrowed value.
// Where it cannot answer it returns absent or null, having changed nothing, and the instruction is done another way.
Value box_float(double number) noexcept;
rt::FreeCell* refill_cells(size_t size_class) noexcept;  // of the tracked pool
Value new_list(size_t count) noexcept;                   // the caller fills in the items
Value grow_list(Value list) noexcept;
Value concatenate(Value left, Value right) noexcept;
Value append_text(Value left, Value right) noexcept;  // takes over `left`, unless it fails
Value slice_sequence(Value sequence, Value lower, Value upper) noexcept;
Value calculate(Value left, Value right, rt::BinaryOp op) noexcept;  // for exact ints and floats
Value int_text(Value number) noexcept;
int texts_equal(Value left, Value right) noexcept;
int order_texts(Value left, Value right) noexcept;
int text_contains(Value text, Value part) noexcept;
int has_class(Value value, const Type* type) noexcept;
// The divisor is not zero.
double float_remainder(double dividend, double divisor) noexcept;
double float_floor_quotient(double dividend, double divisor) noexcept;
// These three return a bool.
Value plain_set_contains(Value set, Value item) noexcept;
Value plain_contains(Value container, Value item) noexcept;
Value plain_equal(Value left, Value right) noexcept;

// The entry for a key, or null if there is none, or kUnsure if that takes more than a leaf may do.
inline constexpr uintptr_t kUnsure = 1;
uintptr_t find_entry(Value dict, Value key) noexcept;
Value insert_entry(Value dict, Value key) noexcept;  // with the value None; returns the entry's address

// Everything is counted when this is called, so it may free anything. Cleanup that runs code waits for a safe point.
void destroy_object(Value object) noexcept;
void run_waiting_finalizers() noexcept;

// These may do anything, and return absent with an exception pending.
Value call_builtin(const Value* arguments, size_t count, const rt::Tuple* names, rt::NativeFunction function) noexcept;
Value call_value(const Value* arguments, size_t count, const rt::Tuple* names, Value callee) noexcept;
Value next_of(Value iterator) noexcept;

}  // namespace eml::jit
