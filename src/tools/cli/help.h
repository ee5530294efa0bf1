// Every description of the command line, generated from the command tables.
#pragma once

#include <string>
#include <string_view>

#include "tools/cli/command.h"

namespace eml::cli {

std::string general_help();
std::string command_help(const Command& command);
std::string man_page();
// `shell` is bash, zsh or fish.
std::string completion_script(std::string_view shell);

}  // namespace eml::cli
