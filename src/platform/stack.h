// A stack deep enough for recursion over any accepted source, and a check for recursion that input can make endless.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"

namespace eml {

// Calls `body` on this thread, on a stack of 1 GiB that costs memory only as it is used, or a smaller one if the system
// refuses. Exceptions pass through. A nested call stays on the same stack.
void run_on_large_stack(FunctionRef<void()> body, size_t most_bytes = size_t{1} << 30);

// The lowest address that a frame should reach; 256 KiB of stack lie below it, for reporting the overflow.
// It is 0 outside run_on_large_stack.
extern constinit thread_local uintptr_t stack_limit;

inline bool stack_is_low() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_limit; }

// Lets the stack grow by no more than `bytes` from here.
void limit_stack_growth(size_t bytes);

}  // namespace eml
