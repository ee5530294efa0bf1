#include "tools/cli/help.h"

#include <algorithm>

#include "base/text.h"
#include "base/version.h"

namespace eml::cli {
namespace {

struct Variable {
  std::string_view name;
  std::string_view help;
};

constexpr Variable kVariables[] = {
    {"EML_PYTHON", "the Python for programs that cannot run natively (default: the environment's, or one on PATH)"},
    {"EML_JIT", "off, on or always: the default of `run --jit`"},
    {"EML_JIT_DUMP", "what the JIT prints: log, all, build, or the name of one pass"},
    {"EML_STUDIO_PORT", "the default of `studio --port`"},
    {"NO_COLOR", "no colour, even on a terminal"},
};

constexpr std::string_view kPurpose = "run, translate and trace EML, a notation over Python";
constexpr std::string_view kConventions =
    "Flags go before or after the file, and a FILE of - is standard input. With no command, a terminal gets the REPL.";

void append_row(std::string& out, std::string_view term, size_t width, std::string_view text) {
  append(out, "  ", term, std::string(std::max(width, term.size() + 2) - term.size(), ' '), text, '\n');
}

std::string flag_usage(const Flag& flag) {
  std::string text;
  if (flag.letter) append(text, '-', flag.letter, ", ");
  append(text, "--", flag.name);
  if (flag.value_is_optional) {
    append(text, "[=", flag.value, ']');
  } else if (!flag.value.empty()) {
    append(text, ' ', flag.value);
  }
  return text;
}

std::string command_usage(const Command& command) {
  std::string text;
  append(text, "eml ", command.name, command.flags.empty() ? "" : " [FLAGS]", command.usage.empty() ? "" : " ",
         command.usage);
  return text;
}

std::string roff(std::string_view text) { return "\\&" + replaced(replaced(text, '\\', "\\e"), '-', "\\-"); }

}  // namespace

std::string general_help() {
  std::string out;
  append(out, "eml: ", kPurpose, "\n\nUsage: eml COMMAND [FLAGS] [FILE]\n\nCommands:\n");
  for (const Command& command : all_commands()) append_row(out, command.name, 13, command.summary);
  out += "\nEnvironment:\n";
  for (const Variable& variable : kVariables) append_row(out, variable.name, 17, variable.help);
  append(out, '\n', kConventions,
         "\n`eml COMMAND --help` lists a command's flags, and `eml --version` prints the version.\n");
  return out;
}

std::string command_help(const Command& command) {
  std::string out;
  append(out, "eml ", command.name, ": ", command.summary, "\n\nUsage: ", command_usage(command), '\n');
  if (!command.alias.empty()) append(out, "Also:  eml ", command.alias, '\n');
  if (!command.flags.empty()) out += "\nFlags:\n";
  size_t width = 0;
  for (const Flag& flag : command.flags) width = std::max(width, flag_usage(flag).size() + 2);
  for (const Flag& flag : command.flags) append_row(out, flag_usage(flag), width, flag.help);
  return out;
}

std::string man_page() {
  std::string out;
  append(out, ".TH EML 1 \"\" \"eml ", version(), "\"\n.SH NAME\neml \\- ", kPurpose,
         "\n.SH SYNOPSIS\n.B eml\n.I COMMAND\n[\\fIFLAGS\\fR] [\\fIFILE\\fR]\n.SH DESCRIPTION\n", roff(kConventions),
         "\n.SH COMMANDS\n");
  for (const Command& command : all_commands()) {
    append(out, ".SS ", roff(command_usage(command)), '\n', roff(command.summary), '\n');
    for (const Flag& flag : command.flags) append(out, ".TP\n.B ", roff(flag_usage(flag)), '\n', roff(flag.help), '\n');
  }
  out += ".SH ENVIRONMENT\n";
  for (const Variable& variable : kVariables) append(out, ".TP\n.B ", variable.name, '\n', roff(variable.help), '\n');
  out += ".SH EXIT STATUS\n0 on success and 1 on any failure. \\fBeml run\\fR exits with the program's status.\n";
  return out;
}

}  // namespace eml::cli
