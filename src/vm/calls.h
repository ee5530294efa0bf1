#pragma once

#include "vm/core.h"
#include "vm/function.h"

// The Call instruction, in the two halves around the callee's run.
namespace eml::vm {

// Either a frame to run, or with a null `code` the call's owned result, which is absent on failure.
struct PreparedCall {
  Code* code;
  union {
    Value* registers;
    uint64_t result;
  };
};

// Binds the window for a function of the program, or calls anything else outright and releases the window.
PreparedCall prepare_call(Value* window, const Instruction* call, const Code* caller) noexcept;

// The `__init__` of a class that makes plain Instances, or null.
Function* plain_initializer(Type* type);

// Whether a native function can be called with no checks on this many arguments, a method's receiver included.
bool fits_convention(const rt::Builtin* builtin, size_t count, bool has_keywords);

// For an `__init__` that failed, or returned anything but None, which this releases.
void refuse_initializer_result(Value result) noexcept;
Value finish_construction(Value* window, Value result) noexcept;

// Releases the part of the window below the callee's frame, and returns the call's result.
inline Value finish_call(Value* window, const Value* callee_registers, Value result) {
  if (window[0].is_exactly<Instance>()) [[unlikely]]
    return finish_construction(window, result);
  const Value callee = callee_registers[-1];
  window[0] = window[1] = Value::absent();
  release(callee);
  return result;
}

// Makes the caller's frame the innermost again. Whatever the callee left in its temporaries is stale.
inline void return_to(const Code* caller, Value* registers, Value* callee_registers) {
  state.stack_top = registers + caller->frame_size;
  blank_registers(callee_registers, state.stack_top);
}

}  // namespace eml::vm
