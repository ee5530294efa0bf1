// Commands are rows of constant tables. Parsing, help, the man page and shell completions all come from these rows.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace eml::cli {

struct Flag {
  std::string_view name;   // Without dashes.
  std::string_view value;  // What help calls the value, or its choices as "a|b|c", which are enforced. Empty for none.
  std::string_view help;
  char letter = 0;                 // The short form.
  bool value_is_optional = false;  // Then only `--name=value` gives one, and the next word is never taken.
  // For Operands::Program. Such a flag may not follow the file, or takes its place: the program gets every later word.
  bool only_precedes_file = false;
  bool replaces_file = false;
  std::string_view needs = {};  // Another flag. After the file, this one is the program's unless that came first.
};

inline constexpr Flag kOutFlag{"out", "FILE", "write to FILE instead of standard output", 'o'};
inline constexpr Flag kCacheFlag{"cache", "FILE", "use a crystal cache (default .eml-cache/crystal.json)", 0, true};

inline constexpr Flag kModuleFlag{"module", "NAME", "run a module or package in place of FILE", 'm'};

enum class Operands : uint8_t {
  None,
  One,
  AtMostOne,
  OneOrMore,
  Any,
  Program,  // A file, then the program's own arguments.
  // A file, or the name that kModuleFlag gives, and after `--` the program's own arguments. They become the operands.
  Launch,
  LaunchOrNone,
};

// A command line that has been checked against its Command.
class Arguments {
 public:
  bool has(std::string_view flag) const { return value(flag).has_value(); }
  // The last value given for `flag`; empty for a flag given without one.
  std::optional<std::string> value(std::string_view flag) const;
  // Every value given for it, in order.
  std::vector<std::string> values(std::string_view flag) const;
  // Throws Failure unless the value is a whole number.
  std::optional<uint64_t> number(std::string_view flag) const;
  const std::string& file() const { return operands.front(); }
  std::vector<std::string> program_arguments() const { return {operands.begin() + 1, operands.end()}; }

  std::vector<std::string> operands;
  std::vector<std::pair<std::string_view, std::string>> flags;
};

struct Command {
  std::string_view name;
  std::string_view usage;    // Its operands as help shows them, such as "FILE...".
  std::string_view summary;  // One line, lower case, no full stop.
  Operands operands;
  std::span<const Flag> flags;
  int (*run)(const Arguments&);  // Returns the exit status, or throws Failure.
  std::string_view alias = {};
};

std::span<const Command> running_commands();
std::span<const Command> source_commands();
std::vector<Command> all_commands();
// By name or alias.
const Command* find_command(std::string_view name);

// `words` follow the command's name. `--help` is accepted everywhere. Throws Failure.
Arguments parse_arguments(const Command& command, std::span<const std::string_view> words);

// Throws Failure if `path`, given for `flag`, is the file `input`.
void refuse_to_overwrite(std::string_view flag, const std::string& path, const std::string& input);

// The same, and also if `path` is named like a source file.
void refuse_to_write_over_source(std::string_view flag, const std::string& path, const std::string& input);

// Sends a command's result to standard output, or replaces the `--out` file, which may not be an operand, and prints
// "wrote FILE".
void deliver(const Arguments& arguments, std::string_view payload);
// The same for JSON text, which gains a final newline on standard output only.
void deliver_json(const Arguments& arguments, std::string_view json);

}  // namespace eml::cli
