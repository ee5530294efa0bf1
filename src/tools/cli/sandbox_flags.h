// The flags that `run --sandbox` and `mcp` share.
#pragma once

#include "engine/sandbox.h"
#include "tools/cli/command.h"

namespace eml::cli {

inline constexpr Flag kStepsFlag{"max-steps", "N", "in the sandbox, stop after N statements and comprehension items"};
inline constexpr Flag kTimeoutFlag{"timeout", "SECONDS", "in the sandbox, stop after this long (default 5)"};
inline constexpr Flag kMemoryFlag{"memory", "MIB", "in the sandbox, allow this much memory (default 256)"};
inline constexpr Flag kOutputFlag{"max-output", "BYTES", "in the sandbox, stop after this much output (default 1 MiB)"};
inline constexpr Flag kFileFlag{"file", "PATH", "let the sandbox read this file; may be repeated"};

// `run` shares its command line with the program, which may have flags of these names.
constexpr Flag only_with_sandbox(Flag flag) {
  flag.needs = "sandbox";
  return flag;
}

// Throws Failure.
engine::SandboxOptions sandbox_options(const Arguments& arguments);

}  // namespace eml::cli
