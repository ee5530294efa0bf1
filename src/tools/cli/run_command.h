#pragma once

#include "engine/native.h"
#include "tools/cli/command.h"

namespace eml::cli {

// Prints the diagnostics on standard error. Returns whether the application can run.
bool report_diagnostics(const engine::Application& application);

// The file or module that a command with Operands::Launch names. Throws Failure.
engine::Application load_launched(const Arguments& arguments, const LoadOptions& options = {});
engine::Application load_module_to_run(const std::string& name, const LoadOptions& options = {});

// Whether the path is a folder or a zip file, which is run by its `__main__`.
bool holds_main_module(const std::string& path);

struct NativeRun {
  std::vector<std::string> arguments;
  jit::Mode jit = jit::Mode::On;
  bool profile = false;
  bool may_restart = false;  // in Python, at a gap that comes before anything irreversible
  bool dumps_ir = false;
  bool dies_of_interrupt = false;  // by SIGINT, as Python does, and not with a status
  std::string* folded_stacks = nullptr;
};
// Runs it on the process's own streams, and returns the exit status.
int run_application(engine::Application& application, const NativeRun& run);

int run_command(const Arguments& arguments);
int trace_command(const Arguments& arguments);
int case_command(const Arguments& arguments);

}  // namespace eml::cli
