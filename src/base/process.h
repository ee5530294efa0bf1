// Child processes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace eml {

struct ChildOptions {
  std::string_view input;        // The child's standard input.
  double seconds = 0;            // The child is killed after this long; 0 for no limit.
  size_t max_output = SIZE_MAX;  // The child is killed once it has written more than this, over all its streams.
};

struct ChildResult {
  std::string output;
  std::string errors;
  std::string report;  // What the child wrote to kReportDescriptor.
  int status = 0;      // The exit status, or 128 plus the signal.
  int signal = 0;      // The signal that ended it, or 0.
  bool timed_out = false;
  bool flooded = false;  // It passed max_output.
};

// In a child of run_child, a third stream to the parent. It is closed on exec.
inline constexpr int kReportDescriptor = 3;

// Runs `body` in a forked copy of this process, captures what it writes and waits for it. The child exits with what
// `body` returns, and dies with its parent. Throws Failure if it cannot start.
ChildResult run_child(FunctionRef<int()> body, const ChildOptions& options = {});

// The same for a program, looked up on PATH. The status is 127 if there is none.
ChildResult run_program(const std::vector<std::string>& command, const ChildOptions& options = {});

// Replaces this process with a program, looked up on PATH. Throws Failure if it cannot.
[[noreturn]] void replace_process(const std::vector<std::string>& command);

}  // namespace eml
