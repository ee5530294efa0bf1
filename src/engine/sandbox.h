// Runs a program that someone else wrote, in a child process that has no files, environment or Python.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/application.h"
#include "engine/outcome.h"
#include "trace/writer.h"

namespace eml::engine {

struct SandboxLimits {
  static constexpr int64_t kSteps = 2000000;
  static constexpr int kSeconds = 5;
  static constexpr size_t kMemoryBytes = size_t{256} << 20;
  static constexpr size_t kOutputBytes = size_t{1} << 20;
  static constexpr size_t kTraceBytes = size_t{64} << 20;
};

struct SandboxOptions {
  std::vector<std::string> arguments;
  std::optional<trace::Options> trace;
  size_t max_trace_bytes = SandboxLimits::kTraceBytes;
};

// After a breach, each part holds what came before it.
struct SandboxResult {
  Outcome outcome;
  std::string output;
  std::string errors;
  std::string trace;  // Whole lines.
  uint64_t event_count = 0;
};

// The application must be ok(). One that needs Python ends as Refused.
SandboxResult run_sandboxed(Application& application, const SandboxOptions& options = {});

}  // namespace eml::engine
