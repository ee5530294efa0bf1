// `eml build`, and the start of what it builds.
#pragma once

#include "tools/cli/command.h"

namespace eml::cli {

int build_command(const Arguments& arguments);

// If this process is a built program: runs it on the whole command line, and gives its exit status.
std::optional<int> run_if_built(std::span<const std::string_view> words);

}  // namespace eml::cli
