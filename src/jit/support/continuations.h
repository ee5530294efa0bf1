#pragma once

#include "jit/ir/node.h"
#include "vm/interpreter/steps.h"

namespace eml::jit {

// Does the rest of the instruction that made an inlined call. It takes over the result, which is absent for an
// exception.
vm::Flow finish_instruction(vm::Frame* frame, Continuation continuation, Value result) noexcept;

}  // namespace eml::jit
