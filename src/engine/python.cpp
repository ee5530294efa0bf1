#include "engine/python.h"

#include <fcntl.h>

#include "base/embedded.h"
#include "base/files.h"
#include "engine/environment.h"
#include "engine/import_uses.h"
#include "platform/payload.h"
#include "vm/import/standard_modules.h"

namespace eml::engine {
namespace {

// The options of Python's that the settings came from, apart from the variables, which it reads itself.
std::vector<std::string> command_for(const Python& python, const rt::InterpreterSettings& settings) {
  std::vector<std::string> command{python.command, "-B"};
  for (const auto& [is_set, option] : {std::pair{settings.isolated, "-I"},
                                       {settings.ignore_environment, "-E"},
                                       {settings.no_site, "-S"},
                                       {settings.no_user_site, "-s"},
                                       {settings.is_unbuffered, "-u"},
                                       {settings.optimize > 0, "-O"},
                                       {settings.optimize > 1, "-O"}}) {
    if (is_set) command.emplace_back(option);
  }
  for (const std::string& option : settings.warning_options) command.push_back("-W" + option);
  for (const std::string& option : settings.x_options) command.push_back("-X" + option);
  return command;
}

// One text, with the file that it shares with the wheel in place of the line that imports that.
std::string launcher_source() {
  std::string source(*find_embedded("python/launch.py"));
  const size_t start = source.find("\nfrom translation import ") + 1;
  return source.replace(start, source.find('\n', start) - start, *find_embedded("python/translation.py"));
}

}  // namespace

std::string translation_record(const Program& program) {
  std::vector<uint32_t> line_map;
  const std::string python =
      program.dialect == Dialect::Python ? program.source.text() : to_python(program, {.line_map = &line_map});
  std::string lines;
  for (const uint32_t line : line_map) lines += std::to_string(line) + ' ';
  return program.source.text() + '\0' + python + '\0' + lines + '\0';
}

std::optional<Python> find_python(Application& application, const std::string& module) {
  std::vector<WantedModule> wanted;
  if (!module.empty() && !vm::is_standard_name(module)) wanted.push_back({module, true});
  const vm::ModuleFinder finder = application.finder(true);
  for (const Program* program : application.own_programs()) {
    for (const ImportUse& use : import_uses_of(*program)) {
      const std::string top(vm::top_package(use.module));
      if (top.empty() || vm::is_standard_name(top)) continue;
      const vm::FoundModule found = finder.find_top(top, application.search_path().folders);
      if (found.form != vm::FoundModule::Form::Source || !application.is_own_file(found.path))
        wanted.push_back({top, true});
    }
  }
  return best_python(application, wanted);
}

std::string no_python_message() {
  if (const std::string chosen(variable("EML_PYTHON")); !chosen.empty())
    return "the Python that EML_PYTHON names, " + chosen + ", does not run";
  return "no Python was found: install python3, or set EML_PYTHON";
}

std::string version_notice(const Python& python) {
  if (python.is_named || python.is_current()) return "";
  return "eml: running in Python " + python.version + " (" + python.command +
         "), whose results may differ from 3.14's; set EML_PYTHON to choose\n";
}

void become_python(const Python& python, Application& application, const std::vector<std::string>& arguments) {
  // The fields that embedded/python/launch.py reads, each ended by a NUL.
  constexpr const char* kStarts[] = {"file", "command", "module", "folder"};
  const std::string launcher = launcher_source();
  const bool has_folder =
      application.folder() && (!application.settings().safe_path || application.start() == Start::Folder);
  const std::string folder = application.folder().value_or("");
  std::string fields;
  for (const std::string& field :
       {launcher, own_executable(), std::string(kStarts[static_cast<int>(application.start())]),
        application.start() == Start::File ? application.main().source.name() : application.target(),
        std::string(has_folder ? "first" : ""), folder, folder.empty() ? "" : absolute_path(folder)})
    fields.append(field).push_back('\0');
  fields += translation_record(application.main());
  for (const Application::Module& module : application.modules()) {
    if (module.program->dialect == Dialect::Eml)
      fields += absolute_path(module.program->source.name()) + '\0' + translation_record(*module.program);
  }

  const Descriptor payload = memory_file(fields);
  fcntl(payload.number(), F_SETFD, 0);
  std::vector<std::string> command = command_for(python, application.settings());
  command.insert(command.end(), {"-c", launcher, std::to_string(payload.number())});
  command.insert(command.end(), arguments.begin(), arguments.end());
  replace_process(command);
}

ChildResult run_in_python(const Python& python, Application& application, const std::vector<std::string>& arguments,
                          const ChildOptions& options) {
  return run_child([&]() -> int { become_python(python, application, arguments); }, options);
}

}  // namespace eml::engine
