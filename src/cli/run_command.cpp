#include "cli/run_command.h"

#include <unistd.h>

#include "base/files.h"
#include "cli/source_commands.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "engine/python.h"
#include "engine/sandbox.h"

namespace eml::cli {
namespace {

int run_in_sandbox(const Arguments& arguments, std::vector<std::string> program_arguments) {
  if (arguments.value("engine") == "python")
    throw Failure("--sandbox has no Python, so it cannot go with --engine=python");
  if (arguments.has("profile")) throw Failure("--profile cannot go with --sandbox");
  engine::Application application(load_program(engine::read_source(arguments.file()), dialect_of(arguments.file())),
                                  std::nullopt);
  if (!report_diagnostics(application)) return 1;
  const engine::SandboxResult result = engine::run_sandboxed(application, {.arguments = std::move(program_arguments)});
  write_standard_output(result.output);
  write_standard_error(result.errors + result.outcome.report);
  return result.outcome.status;
}

}  // namespace

bool report_diagnostics(const engine::Application& application) {
  const std::string plain = application.render_diagnostics(false);
  if (!plain.empty()) write_standard_error(wants_color(STDERR_FILENO) ? application.render_diagnostics(true) : plain);
  return application.ok();
}

int run_command(const Arguments& arguments) {
  const std::vector<std::string> program_arguments(arguments.operands.begin() + 1, arguments.operands.end());
  cache_path(arguments);  // Only checked: the cache has no effect on a run.
  if (arguments.has("sandbox")) return run_in_sandbox(arguments, program_arguments);
  const jit::Mode jit = engine::jit_mode(arguments.value("jit").value_or(""));
  engine::Application application = engine::Application::load(arguments.file());
  if (!report_diagnostics(application)) return 1;

  const std::string choice = arguments.value("engine").value_or("auto");
  const auto refusal = choice == "python" ? std::nullopt : engine::find_refusal(application);
  if (refusal && choice == "native") throw Failure(refusal->describe());
  if (refusal || choice == "python") {
    const std::string reason = refusal ? refusal->describe() + ", and " : "";
    if (arguments.has("profile")) throw Failure(reason + "--profile needs the native engine");
    const auto python = engine::find_python();
    if (!python) throw Failure(reason + engine::no_python_message());
    engine::become_python(*python, application, program_arguments);
  }

  engine::catch_interrupts();
  const engine::Outcome outcome = engine::run_native(
      application, {.host = {.arguments = program_arguments}, .jit = jit, .profile = arguments.has("profile")});
  write_standard_error(outcome.report + outcome.profile);
  return outcome.status;
}

}  // namespace eml::cli
