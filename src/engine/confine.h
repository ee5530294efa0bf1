#pragma once

#include <cstddef>

namespace eml::engine {

// For good: the process may grow by only `memory_bytes` and use only `seconds` of processor time, and the kernel
// refuses it new files, sockets and processes. This holds even if a program finds a fault in the runtime.
void confine_process(size_t memory_bytes, int seconds);

}  // namespace eml::engine
