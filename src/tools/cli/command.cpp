#include "tools/cli/command.h"

#include <algorithm>
#include <charconv>

#include "base/files.h"
#include "engine/project_layout.h"

namespace eml::cli {
namespace {

constexpr Flag kHelpFlag{"help", "", "", 'h'};

bool looks_like_flag(std::string_view word) { return word.size() > 1 && word[0] == '-'; }

// One dash is as good as two.
const Flag* find_flag(const Command& command, std::string_view word) {
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  const std::string_view name = word.substr(0, word.find('='));
  const auto matches = [&](const Flag& flag) {
    return name == flag.name || (name.size() == 1 && name[0] == flag.letter);
  };
  for (const Flag& flag : command.flags) {
    if (matches(flag)) return &flag;
  }
  return matches(kHelpFlag) ? &kHelpFlag : nullptr;
}

[[noreturn]] void misuse(const Command& command, const std::string& problem) {
  throw Failure(problem + " (see `eml " + std::string(command.name) + " --help`)");
}

// Reads the flag at words[index], and its value, and moves past them.
std::string take_value(const Command& command, const Flag& flag, std::span<const std::string_view> words,
                       size_t& index) {
  const std::string_view word = words[index++];
  const std::string name = "--" + std::string(flag.name);
  const size_t equals = word.find('=');
  std::string value;
  if (equals != std::string_view::npos) {
    if (flag.value.empty()) misuse(command, name + " takes no value");
    value = word.substr(equals + 1);
  } else if (flag.value.empty() || flag.value_is_optional) {
    return value;
  } else if (index < words.size() && !looks_like_flag(words[index])) {
    value = words[index++];
  }
  if (value.empty()) misuse(command, name + " needs a value: " + std::string(flag.value));
  if (flag.value.find('|') != std::string_view::npos) {
    const std::string choices = '|' + std::string(flag.value) + '|';
    if (value.find('|') != std::string::npos || choices.find('|' + value + '|') == std::string::npos) {
      misuse(command, name + " must be one of " + std::string(flag.value) + ", not '" + value + "'");
    }
  }
  return value;
}

void check_operands(const Command& command, const std::vector<std::string>& operands) {
  const Operands kind = command.operands;
  if (operands.empty() && kind != Operands::None && kind != Operands::AtMostOne && kind != Operands::Any &&
      kind != Operands::LaunchOrNone) {
    misuse(command, std::string(command.name) + " needs a file");
  }
  const bool single = kind == Operands::One || kind == Operands::AtMostOne;
  if (const size_t most = single ? 1 : 0; (single || kind == Operands::None) && operands.size() > most) {
    misuse(command, "unexpected argument '" + operands[most] + "'");
  }
}

}  // namespace

std::vector<Command> all_commands() {
  std::vector<Command> commands(running_commands().begin(), running_commands().end());
  commands.insert(commands.end(), source_commands().begin(), source_commands().end());
  return commands;
}

const Command* find_command(std::string_view name) {
  for (const std::span<const Command> table : {running_commands(), source_commands()}) {
    for (const Command& command : table) {
      if (!name.empty() && (name == command.name || name == command.alias)) return &command;
    }
  }
  return nullptr;
}

std::optional<std::string> Arguments::value(std::string_view flag) const {
  const auto found = std::find_if(flags.rbegin(), flags.rend(), [&](const auto& given) { return given.first == flag; });
  if (found == flags.rend()) return std::nullopt;
  return found->second;
}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  std::vector<std::string> all;
  for (const auto& [name, given] : flags) {
    if (name == flag) all.push_back(given);
  }
  return all;
}

std::optional<uint64_t> Arguments::number(std::string_view flag) const {
  const auto text = value(flag);
  if (!text) return std::nullopt;
  uint64_t number = 0;
  const char* end = text->data() + text->size();
  if (const auto [stop, error] = std::from_chars(text->data(), end, number); error != std::errc() || stop != end) {
    throw Failure("--" + std::string(flag) + " must be a whole number, not '" + *text + "'");
  }
  return number;
}

Arguments parse_arguments(const Command& command, std::span<const std::string_view> words) {
  Arguments arguments;
  const auto lacks_what_it_needs = [&](const Flag& flag) { return !flag.needs.empty() && !arguments.has(flag.needs); };
  size_t index = 0;
  while (index < words.size()) {
    const std::string_view word = words[index];
    if (word == "--") {
      ++index;
      break;
    }
    const Flag* flag = looks_like_flag(word) ? find_flag(command, word) : nullptr;
    // After a program's file, the first word that is not one of our flags starts the program's own arguments.
    if (command.operands == Operands::Program && !arguments.operands.empty() &&
        (!flag || flag == &kHelpFlag || flag->only_precedes_file || lacks_what_it_needs(*flag)))
      break;
    if (flag && flag->replaces_file) {
      const size_t equals = word.find('=');
      if (equals == std::string_view::npos && ++index == words.size())
        misuse(command, std::string(word) + " needs a value: " + std::string(flag->value));
      arguments.flags.emplace_back(flag->name, "");
      arguments.operands.emplace_back(equals == std::string_view::npos ? words[index] : word.substr(equals + 1));
      ++index;
      break;
    }
    if (flag) {
      arguments.flags.emplace_back(flag->name, take_value(command, *flag, words, index));
    } else if (looks_like_flag(word)) {
      misuse(command, "unknown flag " + std::string(word));
    } else {
      arguments.operands.emplace_back(words[index++]);
    }
  }
  if (command.operands == Operands::Launch || command.operands == Operands::LaunchOrNone) {
    if (auto module = arguments.value(kModuleFlag.name)) {
      arguments.operands.insert(arguments.operands.begin(), std::move(*module));
    } else if (arguments.operands.size() > 1) {
      misuse(command, "unexpected argument '" + arguments.operands[1] + "'; the program's own go after `--`");
    }
  }
  for (const std::string_view word : words.subspan(index)) arguments.operands.emplace_back(word);
  if (arguments.has("help")) return arguments;
  for (const Flag& flag : command.flags) {
    if (arguments.has(flag.name) && lacks_what_it_needs(flag))
      misuse(command, "--" + std::string(flag.name) + " goes with --" + std::string(flag.needs));
  }
  check_operands(command, arguments.operands);
  return arguments;
}

void refuse_to_overwrite(std::string_view flag, const std::string& path, const std::string& input) {
  if (is_same_file(path, input)) throw Failure("--" + std::string(flag) + " would overwrite the input file " + path);
}

void refuse_to_write_over_source(std::string_view flag, const std::string& path, const std::string& input) {
  refuse_to_overwrite(flag, path, input);
  if (engine::is_source_name(path))
    throw Failure("--" + std::string(flag) + " " + path + " is named like a source file");
}

void deliver(const Arguments& arguments, std::string_view payload) {
  const std::string path = arguments.value("out").value_or("-");
  if (path == "-") {
    write_standard_output(payload);
    return;
  }
  for (const std::string& input : arguments.operands) refuse_to_overwrite("out", path, input);
  write_file(path, payload);
  write_standard_output("wrote " + path + "\n");
}

void deliver_json(const Arguments& arguments, std::string_view json) {
  deliver(arguments, json);
  if (arguments.value("out").value_or("-") == "-") write_standard_output("\n");
}

}  // namespace eml::cli
