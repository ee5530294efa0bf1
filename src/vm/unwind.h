#pragma once

#include "vm/code.h"

namespace eml::vm {

// Makes the pending exception what `raise value` raises. Returns whether it is being raised again.
bool begin_raise(Value value, bool again) noexcept;

// Takes the pending exception to the handler for this instruction, and returns where that starts.
// If there is none, it releases the frame and returns null.
Instruction* unwind(Code* code, Value* registers, const Instruction* instruction, bool again) noexcept;

Status serve_requests() noexcept;

}  // namespace eml::vm
