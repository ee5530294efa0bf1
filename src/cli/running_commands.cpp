// The commands that run programs, and those that describe the command line.
#include <cstdlib>

#include "base/files.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/run_command.h"
#include "mcp/server.h"
#include "repl/repl.h"
#include "studio/studio.h"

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

int repl_command(const Arguments& /*arguments*/) { return repl::run(); }

int mcp_command(const Arguments& /*arguments*/) {
  mcp::serve();
  return 0;
}

int studio_command(const Arguments& arguments) {
  const char* variable = std::getenv("EML_STUDIO_PORT");
  const std::string text = arguments.value("port").value_or(variable && *variable ? variable : "5179");
  if (text.size() > 5 || text.find_first_not_of("0123456789") != std::string::npos || std::stoi(text) > UINT16_MAX) {
    throw Failure("the port must be a number from 0 to 65535, not '" + text + "'");
  }
  studio::serve(static_cast<uint16_t>(std::stoi(text)));
  return 0;
}

constexpr Flag kRunFlags[] = {
    {"engine", "auto|native|python", "where to run; auto uses Python only for what cannot run natively"},
    {"jit", "off|on|always", "when to compile to machine code; always means at first use"},
    {"profile", "", "report where the time went, on standard error"},
    {"sandbox", "", "run without files or Python, and with limits on steps, time, memory and output"},
    {"cache", "FILE", "accepted for compatibility: the crystal cache has no effect on a run", 0, true},
};

constexpr Flag kTraceFlags[] = {
    kOutFlag,
    {"run", "", "also run the translation under Python, and compare the output"},
    {"deterministic", "", "fix every timestamp, so that traces can be compared"},
    {"max-steps", "N", "stop after N statements and comprehension items"},
    {"only", "TYPES", "write only these event types, such as call,return"},
    {"max-value", "CHARS", "cut each value to this many characters"},
};

constexpr Flag kCaseFlags[] = {kOutFlag, {"check", "PAGE", "rerun a page, and fail if any part of it is stale"}};

constexpr Flag kStudioFlags[] = {{"port", "N", "the port on 127.0.0.1 (default 5179); 0 picks a free one"}};

constexpr Flag kHelpFlags[] = {
    {"man", "", "print the man page"},
    {"completions", "bash|zsh|fish", "print a shell's completion script"},
};

constexpr Command kCommands[] = {
    {"run", "FILE [ARGS]", "run an EML or Python program", Operands::Program, kRunFlags, run_command},
    {"trace", "FILE", "run a program and write its events as JSON lines", Operands::One, kTraceFlags, trace_command},
    {"case", "[FILE]", "write or check the one-page account of a program", Operands::AtMostOne, kCaseFlags,
     case_command},
    {"repl", "", "run EML a line at a time", Operands::None, {}, repl_command},
    {"studio", "", "serve the browser studio on this machine", Operands::None, kStudioFlags, studio_command},
    {"mcp", "", "serve the tools for agents on standard input and output", Operands::None, {}, mcp_command},
    {"help", "[COMMAND]", "describe the commands", Operands::AtMostOne, kHelpFlags, help_command},
};

}  // namespace

std::span<const Command> running_commands() { return kCommands; }

}  // namespace eml::cli
