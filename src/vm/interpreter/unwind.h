#pragma once

#include "vm/interpreter/frame.h"

namespace eml::vm {

// Makes the pending exception what `raise value` raises. Returns whether it is being raised again.
bool begin_raise(Value value, bool again) noexcept;

// Takes the pending exception to the handler for the position of state.frame, and returns where that starts.
// If there is none, it calls end_frame() and returns null.
Instruction* unwind(Frame* frame, bool again) noexcept;

Status serve_requests() noexcept;

}  // namespace eml::vm
