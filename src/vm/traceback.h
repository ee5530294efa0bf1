#pragma once

#include "vm/code.h"
#include "vm/machine.h"

namespace eml::vm {

// Notes that the pending exception has reached this instruction.
void add_traceback(const Code* code, const Instruction* instruction) noexcept;

// CPython's tracebacks hold the frames that they left, which delays the cleanup of generators in them.
void keep_in_traceback(std::span<const Value> variables) noexcept;

Location locate(const Code* code, uint32_t offset);

}  // namespace eml::vm
