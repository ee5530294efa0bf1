#pragma once

#include <cstdint>
#include <span>

#include "base/function_ref.h"

namespace eml::jit {

// Memory for machine code, which is writable only while `fill` runs, and is not executable then.
// Empty if the system refuses.
std::span<uint8_t> make_executable(size_t bytes, FunctionRef<void(uint8_t* memory)> fill);
void free_executable(std::span<uint8_t> memory) noexcept;

}  // namespace eml::jit
