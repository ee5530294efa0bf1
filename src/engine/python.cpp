#include "engine/python.h"

#include <fcntl.h>

#include <cstdlib>

#include "base/embedded.h"
#include "base/files.h"

namespace eml::engine {
namespace {

constexpr double kVersionSeconds = 20;

const char* chosen_python() {
  const char* python = std::getenv("EML_PYTHON");
  return python && *python ? python : nullptr;
}

// The fields that embedded/python/launch.py reads, each ended by a NUL.
void append_module(std::string& payload, std::string_view name, const Program& program) {
  std::vector<uint32_t> line_map;
  const std::string& source = program.source.text();
  const std::string python = program.dialect == Dialect::Python ? source : to_python(program, {.line_map = &line_map});
  std::string lines;
  for (const uint32_t line : line_map) lines += std::to_string(line) + ' ';
  for (const std::string_view field :
       std::initializer_list<std::string_view>{name, program.source.name(), source, python, lines}) {
    payload.append(field).push_back('\0');
  }
}

}  // namespace

std::optional<std::string> find_python() {
  const char* chosen = chosen_python();
  for (const std::string& candidate :
       chosen ? std::vector<std::string>{chosen} : std::vector<std::string>{"python3", "python"}) {
    if (run_program({candidate, "--version"}, {.seconds = kVersionSeconds}).status == 0) return candidate;
  }
  return std::nullopt;
}

std::string no_python_message() {
  if (const char* chosen = chosen_python())
    return "the Python that EML_PYTHON names, " + std::string(chosen) + ", does not run";
  return "no Python was found: install python3, or set EML_PYTHON";
}

void become_python(const std::string& python, const Application& application,
                   const std::vector<std::string>& arguments) {
  const Program& main = application.main();
  std::string modules;
  for (const Application::Module& module : application.modules()) {
    if (module.program->dialect == Dialect::Eml && !(module.is_bundled && is_standard_module(module.name))) {
      append_module(modules, module.name, *module.program);
    }
  }

  std::vector<std::string> command{python, "-B"};
  Descriptor payload;
  if (main.dialect == Dialect::Python && modules.empty() && is_regular_file(main.source.name())) {
    command.insert(command.end(), {"--", main.source.name()});
  } else {
    std::string first;
    append_module(first, "__main__", main);
    payload = memory_file(first + modules);
    fcntl(payload.number(), F_SETFD, 0);
    command.insert(command.end(), {"-c", std::string(*find_embedded("python/launch.py")),
                                   std::to_string(payload.number()), real_path(application.folder().value_or("."))});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  replace_process(command);
}

ChildResult run_in_python(const std::string& python, const Application& application, const ChildOptions& options) {
  return run_child([&]() -> int { become_python(python, application); }, options);
}

}  // namespace eml::engine
