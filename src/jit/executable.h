#pragma once

#include <asmjit/x86.h>

namespace eml::jit {

// Copies finished code into memory that is never writable and executable at once. Null if the system refuses.
const void* install(asmjit::CodeHolder& code);

// The hand-written code around compiled code. Compiled code is called with its frame in rbx and rt::state in r15,
// keeps those two, and may change every other register.
struct Stubs {
  // A C function of (registers, code address), which returns whatever that code does.
  const void* enter = nullptr;
  // These are called as compiled code is, with the vm::Code in rsi.
  const void* counted_call = nullptr;
  const void* interpret_call = nullptr;
  // Jumped to with the Exit pushed.
  const void* exit = nullptr;
};

// They are made on first use. `enter` is null if the system refuses executable memory.
const Stubs& stubs();

}  // namespace eml::jit
