#pragma once

#include "vm/interpreter/core.h"

// The Call instruction, in the two halves around the callee's run.
namespace eml::vm {

// Either a function whose parameters are now bound in next_frame(), with a count for that frame, or with a null
// `function` the call's owned result, which is absent on failure.
struct PreparedCall {
  Function* function;
  Value result;
};

// Consumes the window: binds it for a function of the program, or calls anything else outright. For a class with such
// an `__init__`, the new instance is left in window[0].
PreparedCall prepare_call(Value* window, const Instruction* call, const Code* caller) noexcept;

// The `__init__` of a class that makes plain Instances, or null.
Function* plain_initializer(Type* type);

// Whether a native function can be called with no checks on this many arguments, a method's receiver included.
bool fits_convention(const rt::Builtin* builtin, size_t count, bool has_keywords);

// For an `__init__` that failed, or returned anything but None, which this releases.
void refuse_initializer_result(Value result) noexcept;
Value finish_construction(Value* window, Value result) noexcept;

// The Call's result, given the callee's.
inline Value finish_call(Value* window, Value result) {
  return window[0].is_object() ? finish_construction(window, result) : result;
}

}  // namespace eml::vm
