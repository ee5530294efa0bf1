// Child processes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace eml {

struct ChildResult;

// Lets the parent do other work while it waits for a child.
class ChildListener {
 public:
  virtual ~ChildListener() = default;
  // The child has written more. What this leaves in the result stays there. Its time does not count against the child.
  virtual void on_output(ChildResult& /*so_far*/) {}
  // One more descriptor to wait for, or -1.
  virtual int watched_descriptor() const { return -1; }
  // Called at the start and whenever that descriptor is readable. False kills the child.
  virtual bool goes_on(bool /*is_readable*/) { return true; }
};

enum class ChildInput : uint8_t {
  Text,     // ChildOptions::input
  Shared,   // this process's standard input
  Relayed,  // the same through a pipe, so that the child cannot reach what is behind it
};

struct ChildOptions {
  std::string_view input;        // The child's standard input.
  double seconds = 0;            // The child is killed after this long; 0 for no limit.
  size_t max_output = SIZE_MAX;  // The child is killed once it has written more than this, over all its streams.
  ChildInput input_from = ChildInput::Text;
  ChildListener* listener = nullptr;
};

struct ChildResult {
  std::string output;
  std::string errors;
  std::string report;  // What the child wrote to kReportDescriptor.
  int status = 0;      // The exit status, or 128 plus the signal.
  int signal = 0;      // The signal that ended it, or 0.
  bool timed_out = false;
  bool flooded = false;      // It passed max_output.
  bool was_stopped = false;  // by the listener
};

// In a child of run_child, a third stream to the parent. It is closed on exec.
inline constexpr int kReportDescriptor = 3;

// Runs `body` in a forked copy of this process, captures what it writes and waits for it. The child exits with what
// `body` returns, and dies with its parent. Throws Failure if it cannot start.
ChildResult run_child(FunctionRef<int()> body, const ChildOptions& options = {});

// The same for a program, looked up on PATH. The status is 127 if there is none.
ChildResult run_program(const std::vector<std::string>& command, const ChildOptions& options = {});

// From `first` to `last`, both included. It is safe between fork and exec.
void close_descriptors(unsigned first, unsigned last);

// Replaces this process with a program, looked up on PATH. Throws Failure if it cannot.
[[noreturn]] void replace_process(const std::vector<std::string>& command);

}  // namespace eml
