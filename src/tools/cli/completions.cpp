// Completion scripts for the shells, generated from the command tables.
#include "base/failure.h"
#include "base/text.h"
#include "tools/cli/help.h"

namespace eml::cli {
namespace {

// The words that a flag's value may be, separated by spaces. Empty for a placeholder such as FILE.
std::string choices_of(const Flag& flag) {
  return ascii_lower(std::string(flag.value)) == flag.value ? replaced(flag.value, '|', " ") : "";
}

// An alias counts as a command of its own.
std::vector<Command> commands_and_aliases() {
  std::vector<Command> commands;
  for (Command command : all_commands()) {
    commands.push_back(command);
    command.name = command.alias;
    if (!command.name.empty()) commands.push_back(command);
  }
  return commands;
}

std::string shell_quoted(std::string_view text) { return "'" + replaced(text, '\'', "'\\''") + "'"; }

std::string bash_completion() {
  std::string names;
  std::string flags;
  std::string choices;
  for (const Command& command : commands_and_aliases()) {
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
         choices,
         "  esac\n  if [[ $COMP_CWORD == 1 || ($previous == help && $COMP_CWORD == 2 && $word != -*) ]]; then\n    "
         "words='",
         names, "'\n  elif [[ $word == -* ]]; then\n    case ${COMP_WORDS[1]} in\n", flags,
         "    esac\n  fi\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n",
         "complete -o default -F _eml eml\n");
  return out;
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands_and_aliases()) {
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
    cases += command.name == "help" ? " '1:command:{_describe command names}' ;;\n" : " '*:file:_files' ;;\n";
  }
  std::string out;
  append(out, "#compdef eml\nlocal -a names=(\n", names, ")\nif ((CURRENT == 2)); then\n  _describe command names\n",
         "  return\nfi\nshift words\n((CURRENT--))\ncase $words[1] in\n", cases, "esac\n");
  return out;
}

std::string fish_completion() {
  std::string out;
  for (const Command& command : commands_and_aliases()) {
    append(out, "complete -c eml -f -n '__fish_use_subcommand; or __fish_seen_subcommand_from help' -a ", command.name,
           " -d ", shell_quoted(command.summary), '\n');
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

std::string completion_script(std::string_view shell) {
  if (shell == "bash") return bash_completion();
  if (shell == "zsh") return zsh_completion();
  if (shell == "fish") return fish_completion();
  throw Failure("no completions for '" + std::string(shell) + "': choose bash, zsh or fish");
}

}  // namespace eml::cli
