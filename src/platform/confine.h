#pragma once

#include <cstddef>

namespace eml::engine {

// For good: the process may grow by only `memory_bytes` and use only `seconds` of processor time, and the kernel
// refuses it files, processes and any socket but an unnamed pair. This holds even if a program finds a fault in the
// runtime. False if the kernel has no filter of system calls: then only limits hold, which also forbid threads and
// pipes.
bool confine_process(size_t memory_bytes, int seconds);

}  // namespace eml::engine
