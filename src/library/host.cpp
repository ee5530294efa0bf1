#include "library/host.h"

#include "library/io/standard_streams.h"
#include "library/io/stream.h"
#include "library/system/callbacks.h"
#include "library/system/descriptors.h"
#include "library/system/signals.h"
#include "library/threads/threads.h"

namespace eml::rt {
namespace {

Status wait_for_threads() {
  const Value modules = sys_variable(EML_NAME("modules"));
  const DictEntry* threading = modules.is<Dict>() ? dict_find_str(modules.as<Dict>(), EML_NAME("threading")) : nullptr;
  if (threading == nullptr || threading->value.is_none()) return Ok{};
  if (call_method(Ref(threading->value), EML_NAME("_shutdown"), {})) return Ok{};
  return ignore_unless_fatal({"Exception ignored on threading shutdown"});
}

}  // namespace

Host& host() {
  static auto* const instance = new Host;
  return *instance;
}

Status wind_down() {
  const bool is_whole = wait_for_threads().ok() && run_exit_functions().ok() && flush_replaced_streams().ok();
  stop_other_threads();
  if (!is_whole) return Failure{};
  return raise_if_thread_failed();
}

Status flush_streams() {
  if (!is_winding_down()) EML_TRY(flush_replaced_streams());
  return flush_open_files();
}

void reset_system() {
  reset_threads();
  reset_signals();
  reset_callbacks();
  reset_standard_streams();
  reset_descriptors();
}

}  // namespace eml::rt
