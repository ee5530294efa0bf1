#include "tools/cli/run_command.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "base/split.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "engine/project_layout.h"
#include "engine/python.h"
#include "library/system/first_errors.h"
#include "library/system/signals.h"
#include "platform/signals.h"
#include "tools/cli/sandbox_flags.h"
#include "tools/cli/source_commands.h"

namespace eml::cli {
namespace {

engine::Start start_of(const Arguments& arguments) {
  if (arguments.has("command")) return engine::Start::Command;
  if (arguments.has("module")) return engine::Start::Module;
  const std::string& path = arguments.file();
  if (is_directory(path) && !engine::find_source(path, "__main__"))
    throw Failure("cannot run " + path + ", which holds no __main__.eml or __main__.py", EISDIR);
  return holds_main_module(arguments.file()) ? engine::Start::Folder : engine::Start::File;
}

Dialect dialect_for(const Arguments& arguments) {
  if (arguments.has("eml") && !arguments.has("command")) throw Failure("--eml goes with -c");
  if (start_of(arguments) == engine::Start::File) return dialect_of(arguments.file());
  return arguments.has("eml") ? Dialect::Eml : Dialect::Python;
}

[[noreturn]] void hand_over(const engine::Python& python, engine::Application& application,
                            const std::vector<std::string>& arguments) {
  write_standard_error(engine::version_notice(python));
  engine::become_python(python, application, arguments);
}

// What a program can change in this process before it does anything irreversible, and Python would inherit.
class Surroundings {
 public:
  Surroundings() : folder_(absolute_path(".")) {
    for (char** entry = environ; entry && *entry; ++entry) variables_.push_back(*entry);
  }

  void restore() const {
    if (chdir(folder_.c_str()) != 0) throw Failure("cannot return to " + folder_, errno);
    clearenv();
    for (char* entry : variables_) putenv(entry);
  }

 private:
  std::string folder_;
  std::vector<char*> variables_;
};

int run_and_save_stacks(engine::Application& application, NativeRun run, const std::string& path) {
  AtomicFile file(absolute_path(path));  // The program may change the working folder.
  std::string stacks;
  run.folded_stacks = &stacks;
  const pid_t process = getpid();
  const int status = run_application(application, run);
  if (getpid() != process) return status;
  file.write(stacks);
  file.commit();
  return status;
}

class OutputForwarder final : public ChildListener {
 public:
  void on_output(ChildResult& so_far) override {
    write_standard_output(std::exchange(so_far.output, ""));
    write_standard_error(std::exchange(so_far.errors, ""));
  }
};

int run_in_sandbox(const Arguments& arguments, std::vector<std::string> program_arguments) {
  if (arguments.value("engine") == "python")
    throw Failure("--sandbox has no Python, so it cannot go with --engine=python");
  if (arguments.has("profile")) throw Failure("--profile cannot go with --sandbox");
  const engine::Start start = start_of(arguments);
  if (start == engine::Start::Module || start == engine::Start::Folder)
    throw Failure("--sandbox runs one file, or the code after -c");
  OutputForwarder forwarder;
  engine::SandboxOptions options = sandbox_options(arguments);
  options.arguments = std::move(program_arguments);
  options.relays_input = arguments.has("stdin");
  options.listener = &forwarder;
  if (options.relays_input && start == engine::Start::File && arguments.file() == "-")
    throw Failure("--stdin cannot go with a program that is itself read from standard input");
  const Dialect dialect = dialect_for(arguments);
  Source source =
      start == engine::Start::File ? engine::read_source(arguments.file()) : Source("<string>", arguments.file());
  engine::Application application(load_program(std::move(source), dialect), std::nullopt);
  if (!report_diagnostics(application)) return 1;
  const engine::Outcome outcome = engine::run_sandboxed(application, options).outcome;
  write_standard_error(outcome.report);
  return outcome.status;
}

}  // namespace

bool report_diagnostics(const engine::Application& application) {
  const std::string plain = application.render_diagnostics(false);
  if (!plain.empty()) write_standard_error(wants_color(STDERR_FILENO) ? application.render_diagnostics(true) : plain);
  return application.ok();
}

engine::Application load_module_to_run(const std::string& name, const LoadOptions& options) {
  auto application = engine::Application::prepare(engine::Start::Module, name, Dialect::Python, {}, true);
  application.load_entry(options);
  return application;
}

engine::Application load_launched(const Arguments& arguments, const LoadOptions& options) {
  return arguments.has(kModuleFlag.name) ? load_module_to_run(arguments.file(), options)
                                         : engine::Application::load(arguments.file(), options);
}

bool holds_main_module(const std::string& path) {
  return path != "-" && (is_directory(path) || path.ends_with(".pyz") || path.ends_with(".zip"));
}

int run_application(engine::Application& application, const NativeRun& run) {
  const Surroundings surroundings;
  const auto restart = [&](const std::string& gap) {
    surroundings.restore();
    // Such as "module numpy is not available natively".
    const std::vector<std::string_view> words = split(gap, " .");
    const std::string module(words.size() > 1 && words[0] == "module" ? words[1] : "");
    if (const auto python = engine::find_python(application, module)) hand_over(*python, application, run.arguments);
  };
  const FunctionRef<void(const std::string&)> on_gap = restart;
  application.asks_python_for_packages = run.may_restart;
  rt::catch_interrupts();
  const engine::Outcome outcome = engine::run_native(application, {.host = {.arguments = run.arguments},
                                                                   .jit = run.jit,
                                                                   .profile = run.profile,
                                                                   .folded_stacks = run.folded_stacks,
                                                                   .dumps_ir = run.dumps_ir,
                                                                   .reporting = engine::Reporting::AsPython,
                                                                   .restart = run.may_restart ? &on_gap : nullptr});
  if (outcome.ending == engine::Ending::Gap) rt::restore_first_errors();
  write_standard_error(outcome.report + outcome.profile);
  if (run.dies_of_interrupt && outcome.ending == engine::Ending::Raised && outcome.status == kInterruptedStatus) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  return outcome.status;
}

int run_command(const Arguments& arguments) {
  const std::vector<std::string> program_arguments = arguments.program_arguments();
  cache_path(arguments);  // Only checked: the cache has no effect on a run.
  if (arguments.has("sandbox")) return run_in_sandbox(arguments, program_arguments);
  const jit::Mode jit = engine::jit_mode(arguments.value("jit").value_or(""));
  engine::Application application =
      engine::Application::prepare(start_of(arguments), arguments.file(), dialect_for(arguments), {}, true);
  if (!report_diagnostics(application)) return 1;

  const std::string choice = arguments.value("engine").value_or("auto");
  const bool profile = arguments.has("profile");
  if (choice == "python" && profile) throw Failure("--profile needs the native engine");
  if (choice == "python") {
    const auto python = engine::find_python(application);
    if (!python) throw Failure(engine::no_python_message());
    hand_over(*python, application, program_arguments);
  }
  const bool is_free = choice == "auto" && !profile;
  if (const auto refusal =
          is_free ? engine::find_need_for_python(application) : engine::find_notation_refusal(application)) {
    if (!is_free) throw Failure(refusal->describe() + (profile ? ", and --profile needs the native engine" : ""));
    if (const auto python = engine::find_python(application, refusal->module))
      hand_over(*python, application, program_arguments);
    // Without a Python, the program may still get by, unless it is sure to make that import.
    if (const auto certain = engine::find_refusal(application))
      throw Failure(certain->describe() + ", and " + engine::no_python_message());
  }
  const NativeRun run{program_arguments, jit, profile, is_free, arguments.has("dump-ir")};
  const std::string stacks_path = arguments.value("profile").value_or("");
  if (stacks_path.empty()) return run_application(application, run);
  refuse_to_write_over_source("profile", stacks_path, arguments.file());
  return run_and_save_stacks(application, run, stacks_path);
}

}  // namespace eml::cli
