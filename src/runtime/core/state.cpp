#include "runtime/core/state.h"

#include "runtime/core/errors.h"
#include "runtime/core/hooks.h"
#include "runtime/core/interpreter_lock.h"
#include "runtime/core/sampling.h"
#include "runtime/heap/heap_walk.h"

namespace eml::rt {

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"  // only its address is taken
constinit State state{.handled = &state.outermost_handled};
#pragma GCC diagnostic pop

constinit Hooks hooks;

void request(Request reason) {
  __atomic_or_fetch(&state.requests, static_cast<uint32_t>(reason), __ATOMIC_RELAXED);
  state.stack_limit = 0;
}

Status serve_requests() {
  // In this order, a signal between the two lines is not lost.
  state.stack_limit = state.stack_end;
  const uint32_t requests = __atomic_exchange_n(&state.requests, 0, __ATOMIC_RELAXED);
  const auto wanted = [requests](Request reason) { return (requests & static_cast<uint32_t>(reason)) != 0; };
  if (wanted(kSampleRequest)) stack_sampler();
  if (wanted(Request::Collect)) collect_on_request();
  if (wanted(Request::SwitchThread) && interpreter_lock.hand_over != nullptr) interpreter_lock.hand_over();
  if (wanted(Request::Signal)) EML_TRY(signal_server());
  if (wanted(Request::Interrupt)) return raise_with(keyboard_interrupt, Value::absent());
  return Ok{};
}

}  // namespace eml::rt
