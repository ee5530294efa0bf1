#include "cli/help.h"

#include <algorithm>

#include "base/failure.h"
#include "base/version.h"

namespace eml::cli {
namespace {

struct Variable {
  std::string_view name;
  std::string_view help;
};

constexpr Variable kVariables[] = {
    {"EML_PYTHON", "the Python for programs that cannot run natively (default python3, then python)"},
    {"EML_JIT", "off, on or always: the default of `run --jit`"},
    {"EML_STUDIO_PORT", "the default of `studio --port`"},
    {"NO_COLOR", "no colour, even on a terminal"},
};

constexpr std::string_view kPurpose = "run, translate and trace EML, a notation over Python";
constexpr std::string_view kConventions =
    "Flags go before or after the file, and a FILE of - is standard input. With no command, a terminal gets the REPL.";

std::vector<Command> all_commands() {
  std::vector<Command> commands(running_commands().begin(), running_commands().end());
  commands.insert(commands.end(), source_commands().begin(), source_commands().end());
  return commands;
}

template <class... Parts>
void append(std::string& out, const Parts&... parts) {
  ((out += parts), ...);
}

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

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char& character : text) out += character == from ? to : std::string_view(&character, 1);
  return out;
}

std::string roff(std::string_view text) { return "\\&" + replaced(replaced(text, '\\', "\\e"), '-', "\\-"); }

std::string shell_quoted(std::string_view text) { return "'" + replaced(text, '\'', "'\\''") + "'"; }

// The choices of a flag's value, separated by spaces; empty if it has none.
std::string choices_of(const Flag& flag) {
  return flag.value.find('|') == std::string_view::npos ? "" : replaced(flag.value, '|', " ");
}

std::string bash_completion() {
  std::string names;
  std::string flags;
  std::string choices;
  for (const Command& command : all_commands()) {
    append(names, command.name, ' ');
    append(flags, "      ", command.name, ") words='--help");
    for (const Flag& flag : command.flags) {
      append(flags, " --", flag.name);
      if (const std::string values = choices_of(flag); !values.empty()) {
        append(choices, "    ", command.name, ":--", flag.name, ") words='", values, "' ;;\n");
      }
    }
    flags += "' ;;\n";
  }
  std::string out;
  append(out, "_eml() {\n  local word=${COMP_WORDS[COMP_CWORD]#=} previous=${COMP_WORDS[COMP_CWORD-1]} words=\n",
         "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n", "  case ${COMP_WORDS[1]}:$previous in\n",
         choices, "  esac\n  if ((COMP_CWORD == 1)); then\n    words='", names,
         "'\n  elif [[ $word == -* ]]; then\n    case ${COMP_WORDS[1]} in\n", flags,
         "    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n",
         "complete -o default -F _eml eml\n");
  return out;
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    append(names, "  ", shell_quoted(std::string(command.name) + ':' + std::string(command.summary)), '\n');
    append(cases, "  ", command.name, ") _arguments");
    for (const Flag& flag : command.flags) {
      std::string specification;
      const std::string values = choices_of(flag);
      append(specification, "--", flag.name, flag.value.empty() ? "" : "=", flag.value_is_optional ? "-" : "", '[',
             replaced(flag.help, ']', "\\]"), ']');
      if (!flag.value.empty()) append(specification, ":value:", values.empty() ? "_files" : '(' + values + ')');
      append(cases, ' ', shell_quoted(specification));
    }
    cases += " '*:file:_files' ;;\n";
  }
  std::string out;
  append(out, "#compdef eml\nlocal -a names=(\n", names, ")\nif ((CURRENT == 2)); then\n  _describe command names\n",
         "  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n", cases, "esac\n");
  return out;
}

std::string fish_completion() {
  std::string out;
  for (const Command& command : all_commands()) {
    append(out, "complete -c eml -f -n __fish_use_subcommand -a ", command.name, " -d ", shell_quoted(command.summary),
           '\n');
    for (const Flag& flag : command.flags) {
      append(out, "complete -c eml -n '__fish_seen_subcommand_from ", command.name, "' -l ", flag.name);
      if (const std::string values = choices_of(flag); !values.empty()) {
        append(out, " -x -a '", values, "'");
      } else if (!flag.value.empty() && !flag.value_is_optional) {
        out += " -r";
      }
      append(out, " -d ", shell_quoted(flag.help), '\n');
    }
  }
  return out;
}

}  // namespace

const Command* find_command(std::string_view name) {
  for (const std::span<const Command> table : {running_commands(), source_commands()}) {
    for (const Command& command : table) {
      if (!name.empty() && (name == command.name || name == command.alias)) return &command;
    }
  }
  return nullptr;
}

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

std::string completion_script(std::string_view shell) {
  if (shell == "bash") return bash_completion();
  if (shell == "zsh") return zsh_completion();
  if (shell == "fish") return fish_completion();
  throw Failure("no completions for '" + std::string(shell) + "': choose bash, zsh or fish");
}

}  // namespace eml::cli
