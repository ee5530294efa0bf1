#include "tools/cli/build_command.h"

#include "base/files.h"
#include "engine/environment.h"
#include "engine/project_layout.h"
#include "platform/payload.h"
#include "tools/cli/python_command.h"
#include "tools/cli/run_command.h"
#include "tools/ship/executable.h"

namespace eml::cli {
namespace {

std::string main_file_of(const std::string& path) {
  if (path == "-") throw Failure("build needs a file, and cannot read standard input");
  if (!is_directory(path)) {
    if (holds_main_module(path)) throw Failure("cannot build the zip file " + path + "; unpack it first");
    return path;
  }
  if (auto file = engine::find_source(path, "__main__")) return std::move(*file);
  throw Failure("cannot build " + path + ", which holds no __main__.eml or __main__.py");
}

}  // namespace

int build_command(const Arguments& arguments) {
  const std::string main = main_file_of(arguments.file());
  const std::string out = arguments.value("out").value_or(
      stem_of(main == arguments.file() ? arguments.file() : real_path(arguments.file())));
  if (out == "-") throw Failure("--out must name a file, as an executable cannot go to standard output");
  refuse_to_overwrite("out", out, own_executable());

  // PYTHONSAFEPATH must not hide the modules beside the program, which a built one always finds.
  engine::Application application = engine::Application::prepare(engine::Start::File, main, dialect_of(main), {}, true);
  application.search_own_folder();
  if (!report_diagnostics(application)) return 1;
  ship::Contents contents =
      ship::gather_contents(application, {arguments.values("include"), arguments.values("exclude")});
  // An earlier build may lie in a folder that is carried, but nothing else there may be replaced.
  std::erase_if(contents.files, [&](const ship::CarriedFile& file) {
    if (!is_same_file(file.source, out)) return false;
    if (!read_file(out, 0).starts_with("\177ELF")) refuse_to_overwrite("out", out, file.source);
    return true;
  });
  for (const std::string& note : contents.notes) write_standard_error("eml: warning: " + note + "\n");
  ship::write_executable(out, contents.files);
  write_standard_output("wrote " + out + "\n");
  return 0;
}

std::optional<int> run_if_built(std::span<const std::string_view> words) {
  const std::optional<std::string> main = ship::mount_own_files();
  if (!main) return std::nullopt;
  if (!words.empty() && engine::is_python_command(words[0])) return python_command(words);
  engine::Application application = engine::Application::prepare(
      engine::Start::File, *main, dialect_of(*main), {.original_arguments = {words.begin(), words.end()}}, false);
  if (!words.empty()) application.command_name = words[0];
  words = words.subspan(words.empty() ? 0 : 1);
  return run_application(
      application, {.arguments = {words.begin(), words.end()}, .jit = engine::jit_mode(), .dies_of_interrupt = true});
}

}  // namespace eml::cli
