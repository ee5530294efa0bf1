#include "library/interpreter/lifetime.h"

#include "library/host.h"
#include "library/interpreter/builtins_module.h"
#include "library/interpreter/tracebacks.h"
#include "library/library.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/hooks.h"
#include "runtime/core/prelude.h"
#include "runtime/numbers/number_text.h"
#include "runtime/object/namespace.h"
#include "vm/execution.h"
#include "vm/import/modules.h"

namespace eml::rt {
namespace {

constexpr int kUsualMaxStrDigits = 4300;

constinit bool has_begun_finalizing = false;

InterpreterSettings& current_settings() {
  static auto* const settings = new InterpreterSettings;
  return *settings;
}

}  // namespace

const InterpreterSettings& interpreter_settings() { return current_settings(); }

void start_runtime(const vm::Options& machine, vm::ImportOptions imports, InterpreterSettings settings) {
  vm::start(machine);
  has_begun_finalizing = false;
  int_max_str_digits = settings.max_str_digits < 0 ? kUsualMaxStrDigits : settings.max_str_digits;
  imports.optimize = settings.optimize;
  imports.finder.is_native = is_native_module;
  imports.fill_native_module = [](std::string_view name, Module* module) {
    return fill_module(module, *find_native_module(name));
  };
  current_settings() = std::move(settings);

  const Ref builtins = make_builtins_module();
  set_default_builtins(builtins.as<Module>()->variables());
  vm::attach_to_runtime();
  hooks.import_module = vm::import_module;
  hooks.make_cache = make_cache;
  hooks.report_unraisable = call_unraisable_hook;
  vm::start_imports(std::move(imports), builtins.as<Module>());
  reset_system();
  reset_codec_registry(current_settings().dev_mode);
}

Status finish_runtime() {
  EML_TRY(wind_down());
  EML_TRY(flush_streams());
  has_begun_finalizing = true;
  vm::finalize_modules();
  return Ok{};
}

bool is_finalizing() { return has_begun_finalizing; }

}  // namespace eml::rt
