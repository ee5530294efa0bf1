#include "tools/cli/python_command.h"

#include <unistd.h>

#include "base/files.h"
#include "base/version.h"
#include "engine/environment.h"
#include "engine/python.h"
#include "engine/standard_library.h"
#include "tools/cli/run_command.h"

namespace eml::cli {
namespace {

constexpr int kUsageStatus = 2;
constexpr std::string_view kSwitches = "bBdEiIOPqRsSuv";
constexpr std::string_view kOptionsWithValues = "cmWX";
constexpr std::string_view kUsage =
    "usage: eml-python [-bBEiIOPqsSuV] [-W ARG] [-X OPTION] [-c CODE | -m MODULE | FILE | -] [ARGS]\n";

void apply_switch(char letter, rt::InterpreterSettings& settings) {
  settings.bytes_warning += letter == 'b';
  settings.optimize += letter == 'O';
  settings.verbose += letter == 'v';
  settings.dont_write_bytecode |= letter == 'B';
  settings.inspect |= letter == 'i';
  settings.quiet |= letter == 'q';
  settings.no_site |= letter == 'S';
  settings.is_unbuffered |= letter == 'u';
  settings.isolated |= letter == 'I';
  settings.ignore_environment |= letter == 'E' || letter == 'I';
  settings.no_user_site |= letter == 's' || letter == 'I';
  settings.safe_path |= letter == 'P' || letter == 'I';
}

int misuse(const std::string& problem) {
  write_standard_error(problem + "\n" + std::string(kUsage));
  return kUsageStatus;
}

int print(std::string_view text) {
  write_standard_output(text);
  return 0;
}

int start(engine::Start kind, std::string target, rt::InterpreterSettings settings,
          std::span<const std::string_view> rest) {
  if (kind == engine::Start::File && target == "-" && (settings.inspect || isatty(STDIN_FILENO))) {
    kind = engine::Start::Command;
    target.clear();
    settings.inspect = true;
  } else if (kind == engine::Start::File && target != "-") {
    if (!path_exists(target))
      return misuse("eml-python: can't open file '" + absolute_path(target) + "': No such file or directory");
    if (holds_main_module(target)) kind = engine::Start::Folder;
  }
  const Dialect dialect = kind == engine::Start::File && target.ends_with(".eml") ? Dialect::Eml : Dialect::Python;
  engine::Application application = engine::Application::prepare(kind, target, dialect, std::move(settings), false);
  return run_application(application, {.arguments = {rest.begin(), rest.end()},
                                       .jit = engine::jit_mode(),
                                       .may_restart = true,
                                       .dies_of_interrupt = true});
}

}  // namespace

bool is_python_command_line(std::span<const std::string_view> words) {
  if (words.empty()) return false;
  if (engine::is_python_command(words[0])) return true;
  // A tool may have resolved `sys.executable` to the binary itself.
  const std::string_view first = words.size() > 1 ? words[1] : "";
  return first.size() == 2 && first[0] == '-' && first != "-v" &&
         (kSwitches.find(first[1]) != std::string_view::npos ||
          kOptionsWithValues.find(first[1]) != std::string_view::npos);
}

int python_command(std::span<const std::string_view> words) {
  rt::InterpreterSettings settings{.original_arguments = {words.begin(), words.end()}};
  size_t index = 1;
  while (index < words.size() && words[index].size() > 1 && words[index][0] == '-') {
    const std::string_view word = words[index++];
    if (word == "--") break;
    if (word == "--help" || word == "-h") return print(kUsage);
    if (word == "--version" || word == "-V") return print("Python 3.14.0 (eml " + std::string(version()) + ")\n");
    for (size_t at = 1; at < word.size(); ++at) {
      const char letter = word[at];
      if (kSwitches.find(letter) != std::string_view::npos) {
        apply_switch(letter, settings);
        continue;
      }
      if (kOptionsWithValues.find(letter) == std::string_view::npos)
        return misuse("Unknown option: " + std::string(word));
      if (at + 1 == word.size() && index == words.size())
        return misuse(std::string("Argument expected for the -") + letter + " option");
      std::string value(at + 1 < word.size() ? word.substr(at + 1) : words[index++]);
      if (letter == 'c' || letter == 'm') {
        return start(letter == 'c' ? engine::Start::Command : engine::Start::Module, std::move(value),
                     std::move(settings), words.subspan(index));
      }
      (letter == 'W' ? settings.warning_options : settings.x_options).push_back(std::move(value));
      break;
    }
  }
  const std::string file(index < words.size() ? words[index++] : "-");
  return start(engine::Start::File, file, std::move(settings), words.subspan(index));
}

int print_translation_for_launcher(std::string_view path, std::span<const std::string_view> variables) {
  LoadOptions options{.declared = {variables.begin(), variables.end()}, .bound = {variables.begin(), variables.end()}};
  options.aliases_list = std::erase(options.bound, "list") != 0;
  std::erase(options.declared, "list");
  Source source = path == "<seams>" ? Source("<seams>", engine::bundled_source("seams").value_or(""))
                                    : engine::read_source(std::string(path));
  const auto program = load_program(std::move(source), Dialect::Eml, options);
  write_standard_output(program->ok() ? engine::translation_record(*program)
                                      : render(program->source, program->diagnostics));
  return program->ok() ? 0 : 1;
}

}  // namespace eml::cli
