#pragma once

#include <cstdint>
#include <string>

namespace eml::jit {

enum class Mode : uint8_t { Off, On, Always };

// Attaches the JIT to the machine. On other processors, or where the system refuses executable memory, programs
// stay in the interpreter. With `fail_guards`, guards fail now and then for no reason, which tests the way back.
void enable(Mode mode, bool fail_guards = false);

// Samples the running program on a CPU-time timer.
void start_profile();
// Stops sampling, and says where the time went, by function and line, and what stayed interpreted.
std::string finish_profile();

}  // namespace eml::jit
