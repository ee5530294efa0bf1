#pragma once

#include "cli/command.h"
#include "engine/application.h"

namespace eml::cli {

// Prints the diagnostics on standard error. Returns whether the application can run.
bool report_diagnostics(const engine::Application& application);

int run_command(const Arguments& arguments);
int trace_command(const Arguments& arguments);
int case_command(const Arguments& arguments);

}  // namespace eml::cli
