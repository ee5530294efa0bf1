// Runs a program that someone else wrote, in a child process that has no files, environment or Python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/application.h"
#include "engine/outcome.h"
#include "platform/process.h"
#include "trace/writer.h"

namespace eml::engine {

struct SandboxLimits {
  int64_t steps = 2000000;  // 0 for no limit
  double seconds = 5;
  size_t memory_bytes = size_t{256} << 20;
  size_t output_bytes = size_t{1} << 20;
  size_t trace_bytes = size_t{64} << 20;
};

struct SandboxOptions {
  std::vector<std::string> arguments;
  std::optional<trace::Options> trace;  // Without it, the run has no events.
  SandboxLimits limits;
  std::vector<std::string> files;  // The paths of those that the program may read.
  std::string input;
  bool relays_input = false;  // This process's standard input takes the place of `input`.
  bool wants_value = false;   // See Outcome::value.
  ChildListener* listener = nullptr;
  void (*on_start)() = nullptr;  // Called in the child before the program's first statement, to watch it.
};

// After a breach, each part holds what came before it.
struct SandboxResult {
  Outcome outcome;
  std::string output;
  std::string errors;
  std::string trace;  // Whole lines.
  uint64_t event_count = 0;
};

// An application that needs Python ends as Refused. It must be ok(), unless it is Python and is not traced: then it
// raises its SyntaxError.
SandboxResult run_sandboxed(Application& application, const SandboxOptions& options = {});

}  // namespace eml::engine
