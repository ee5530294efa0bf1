// The commands that run programs, and those that describe the command line.
#include "base/files.h"
#include "cli/command.h"
#include "cli/help.h"

namespace eml::cli {
namespace {

int help_command(const Arguments& arguments) {
  if (arguments.has("man")) {
    write_standard_output(man_page());
  } else if (const auto shell = arguments.value("completions")) {
    write_standard_output(completion_script(*shell));
  } else if (arguments.operands.empty()) {
    write_standard_output(general_help());
  } else if (const Command* command = find_command(arguments.file())) {
    write_standard_output(command_help(*command));
  } else {
    throw Failure("unknown command '" + arguments.file() + "'");
  }
  return 0;
}

constexpr Flag kHelpFlags[] = {
    {"man", "", "print the man page"},
    {"completions", "bash|zsh|fish", "print a shell's completion script"},
};

constexpr Command kCommands[] = {
    {"help", "[COMMAND]", "describe the commands", Operands::AtMostOne, kHelpFlags, help_command},
};

}  // namespace

std::span<const Command> running_commands() { return kCommands; }

}  // namespace eml::cli
