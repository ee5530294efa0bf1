#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace eml::jit {

enum class Mode : uint8_t { Off, On, Always };

struct Settings {
  Mode mode = Mode::Off;
  bool fails_guards = false;  // now and then for no reason, which tests the way back
  // The pass after which each unit's IR is written to standard error; or "all"; or "log", for a line on each unit that
  // is compiled or dropped; or empty.
  std::string_view dump;
};

// Attaches the JIT to the machine. On other processors, or where the system refuses executable memory, programs
// stay in the interpreter.
void enable(const Settings& wanted);
// Whether Settings::dump can be this.
bool can_dump(std::string_view name);

// Samples the running program on a CPU-time timer. Sampling its call stacks too slows it a little.
void start_profile(bool with_stacks);
// Stops sampling, and says where the time went, by function and line, and what stayed interpreted.
std::string finish_profile();
// The stacks of the finished profile, as flame graph tools read them: "outer;inner COUNT" on each line.
std::string folded_stacks();

}  // namespace eml::jit
