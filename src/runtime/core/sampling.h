// How a profiler's timer has the call stack looked at, which is safe only between instructions.
#pragma once

#include "runtime/core/state.h"

namespace eml::rt {

inline constexpr Request kSampleRequest{32};
// Serves it.
using StackSampler = void (*)();
inline constinit StackSampler stack_sampler = nullptr;

}  // namespace eml::rt
