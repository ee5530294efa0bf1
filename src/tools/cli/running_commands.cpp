// The commands that run programs, and those that describe the command line.
#include <cstdlib>

#include "base/embedded.h"
#include "base/files.h"
#include "tools/cli/build_command.h"
#include "tools/cli/command.h"
#include "tools/cli/help.h"
#include "tools/cli/run_command.h"
#include "tools/cli/sandbox_flags.h"
#include "tools/mcp/server.h"
#include "tools/repl/repl.h"
#include "tools/studio/studio.h"

namespace eml::cli {
namespace {

int help_command(const Arguments& arguments) {
  if (arguments.has("man")) {
    write_standard_output(man_page());
  } else if (arguments.has("licenses")) {
    write_standard_output(*find_embedded("LICENSES.txt"));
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

int repl_command(const Arguments& arguments) {
  if (arguments.operands.empty()) return repl::run();
  if (arguments.file() == "-") throw Failure("the REPL reads standard input, so its file cannot be -");
  engine::Application application = engine::Application::load(arguments.file());
  return report_diagnostics(application) ? repl::run(std::move(application), arguments.program_arguments()) : 1;
}

int mcp_command(const Arguments& arguments) {
  mcp::serve({.sandbox = sandbox_options(arguments), .limits_python_steps = arguments.has(kStepsFlag.name)});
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
    {"module", "NAME", "run a module or package in place of FILE", 'm', false, true, true},
    {"command", "CODE", "run Python code in place of FILE", 'c', false, true, true},
    {"eml", "", "take the code after -c for EML", 0, false, true},
    {"engine", "auto|native|python", "where to run; auto uses Python only for what cannot run natively"},
    {"jit", "off|on|always", "when to compile to machine code; always means at first use"},
    {"dump-ir", "", "print the JIT's optimised form of what it compiles, on standard error"},
    {"profile", "FILE", "report where the time went, on standard error; write folded stacks to FILE", 0, true},
    {"sandbox", "", "run without files or Python, and with limits on steps, time, memory and output"},
    only_with_sandbox(kStepsFlag),
    only_with_sandbox(kTimeoutFlag),
    only_with_sandbox(kMemoryFlag),
    only_with_sandbox(kOutputFlag),
    only_with_sandbox(kFileFlag),
    only_with_sandbox({"stdin", "", "pass standard input to the sandbox"}),
    {"cache", "FILE", "accepted for compatibility: the crystal cache has no effect on a run", 0, true},
};

constexpr Flag kBuildFlags[] = {
    {"out", "APP", "the executable to write; by default FILE's name without its suffix", 'o'},
    {"include", "NAME", "add a module that only a computed import finds, or a data file or folder; may be repeated"},
    {"exclude", "NAME", "leave a module out, and accept imports of it; may be repeated"},
};

constexpr Flag kTraceFlags[] = {
    kModuleFlag,
    kOutFlag,
    {"run", "", "also run the translation under Python, and compare the output"},
    {"deterministic", "", "fix every timestamp, so that traces can be compared"},
    {"max-steps", "N", "stop after N statements and comprehension items"},
    {"only", "TYPES", "write only these event types, such as call,return"},
    {"max-value", "CHARS", "cut each value to this many characters"},
};

constexpr Flag kCaseFlags[] = {
    kModuleFlag, kOutFlag, {"check", "PAGE", "rerun a page, and fail if any part of it is stale"}};

constexpr Flag kMcpFlags[] = {kStepsFlag, kTimeoutFlag, kMemoryFlag, kOutputFlag, kFileFlag};

constexpr Flag kStudioFlags[] = {{"port", "N", "the port on 127.0.0.1 (default 5179); 0 picks a free one"}};

constexpr Flag kHelpFlags[] = {
    {"man", "", "print the man page"},
    {"licenses", "", "print the licences of eml and of all that it holds"},
    {"completions", "bash|zsh|fish", "print a shell's completion script"},
};

constexpr Command kCommands[] = {
    {"run", "FILE [ARGS]", "run an EML or Python program", Operands::Program, kRunFlags, run_command},
    {"build", "FILE", "make a program into one executable", Operands::One, kBuildFlags, build_command},
    {"trace", "FILE [-- ARGS]", "run a program and write its events as JSON lines", Operands::Launch, kTraceFlags,
     trace_command},
    {"case", "[FILE [-- ARGS]]", "write or check the one-page account of a program", Operands::LaunchOrNone, kCaseFlags,
     case_command},
    {"repl",
     "[FILE [-- ARGS]]",
     "run EML a line at a time, after FILE if there is one",
     Operands::LaunchOrNone,
     {},
     repl_command},
    {"studio", "", "serve the browser studio on this machine", Operands::None, kStudioFlags, studio_command},
    {"mcp", "", "serve the tools for agents on standard input and output", Operands::None, kMcpFlags, mcp_command},
    {"help", "[COMMAND]", "describe the commands", Operands::AtMostOne, kHelpFlags, help_command},
};

}  // namespace

std::span<const Command> running_commands() { return kCommands; }

}  // namespace eml::cli
