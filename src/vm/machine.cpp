#include "vm/machine.h"

#include <malloc.h>

#include <cstdlib>

#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "translate/translate.h"
#include "vm/compiler/source.h"
#include "vm/execution.h"
#include "vm/import/import_state.h"
#include "vm/import/module_code.h"
#include "vm/import/specs.h"
#include "vm/interpreter/thread_state.h"
#include "vm/interpreter/tracing.h"

namespace eml::vm {

constinit Core core;

namespace {

constexpr size_t kReserveBytes = size_t{1} << 20;

// Given back when memory runs out, so that there is enough to report it.
void* reserve = nullptr;
Value spare_memory_error;

void start_once() {
  // Growing lists would otherwise map and unmap memory again and again.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  spare_memory_error = rt::keep_forever(rt::exception_from(&rt::memory_error, "exceptions"));
  if (std::getenv("EML_GC_STRESS") != nullptr) rt::stress_collector();  // NOLINT(concurrency-mt-unsafe)
}

Dict* main_variables() { return imports().main.as<rt::Module>()->variables(); }

Ref run(const Program& program, CompileMode mode, const std::string& filename) {
  try {
    const CompileOptions options{.mode = mode,
                                 .optimize = imports().options.optimize,
                                 .allows_await = mode == CompileMode::Expression,
                                 .is_observed = true};
    if (program.ok()) EML_TRY(warn_of_syntax(program));
    const Ref globals = main_variables();
    const Ref code = EML_TRY(program.ok() ? compile_program(program, options)
                                          : compile_source(program.source, program.dialect, options));
    if (filename != program.source.name()) set_filename(code, path_to_str(filename));
    return evaluate_code(code, globals);
  } catch (const std::bad_alloc&) {
    return raise_out_of_memory();
  }
}

}  // namespace

void start(const Options& options) {
  if (spare_memory_error.is_absent()) start_once();
  if (reserve == nullptr) reserve = std::malloc(kReserveBytes);
  start_main_thread();
  core.options = options;
  core.tier = {};
  state.steps_left = options.max_steps;
  rt::hooks.on_cache_hit = options.observer != nullptr ? report_cache_hit : nullptr;
}

Status run_main(const Program& program, const std::string& filename, bool is_file) {
  if (is_file) {
    rt::dict_set_str(main_variables(), EML_NAME("__file__"), path_to_str(filename));
    rt::dict_set_str(main_variables(), EML_NAME("__cached__"), Value::none());
    // The loader needs classes that a program without imports would pay for at its start.
    if (imports().sys || program.source.text().find("__loader__") != std::string::npos) EML_TRY(describe_main());
  }
  EML_TRY(run(program, CompileMode::Module, filename));
  return Ok{};
}

Ref run_interactive(const Program& program) { return run(program, CompileMode::Expression, program.source.name()); }

std::vector<std::pair<std::string, Value>> interactive_variables() {
  std::vector<std::pair<std::string, Value>> variables;
  size_t position = 0;
  while (const rt::DictEntry* entry = main_variables()->next_entry(position)) {
    if (entry->key.is<Str>()) variables.emplace_back(rt::to_utf8(entry->key.as<Str>()), entry->value);
  }
  return variables;
}

rt::Failure raise_out_of_memory() noexcept {
  std::free(std::exchange(reserve, nullptr));
  try {
    return rt::raise_with(rt::memory_error, Value::absent());
  } catch (const std::bad_alloc&) {
    spare_memory_error.as<rt::Exception>()->traceback = {};
    return rt::restore_exception(spare_memory_error);
  }
}

}  // namespace eml::vm
