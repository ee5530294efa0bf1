#include "vm/interpreter/unwind.h"

#include "runtime/core/native.h"
#include "vm/interpreter/core.h"
#include "vm/interpreter/monitor.h"
#include "vm/objects/generator.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

// An exception that would pass for a generator's end becomes a RuntimeError as it leaves.
void convert_stop(const Frame* frame) noexcept {
  if (frame->position->has(Instruction::kOfConsumer) || frame->position->opcode() == Opcode::MakeGenerator) return;
  try {
    const bool is_plain = rt::is_instance(state.exception, rt::stop_iteration);
    if (!is_plain && !(frame->code->has(kAsyncGenerator) &&
                       rt::is_instance(state.exception, *rt::find_exception_type("StopAsyncIteration"))))
      return;
    raise_from_pending(rt::runtime_error,
                       {flavor_of(frame->code), " raised ", is_plain ? "StopIteration" : "StopAsyncIteration"});
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
}

// A frame that an exception ends keeps the line that raised it, and not that of the cleanup that passed it on.
void return_to_raise(Frame* frame) noexcept {
  const Ref& newest = state.exception.as<rt::Exception>()->traceback;
  if (!newest || newest.as<Traceback>()->frame.as<FrameObject>()->frame != frame) return;
  const auto index = static_cast<size_t>(newest.as<Traceback>()->last_byte / 2);
  if (index < frame->code->instructions.size()) frame->position = frame->code->instructions.data() + index;
}

}  // namespace

bool begin_raise(Value value, bool again) noexcept {
  try {
    if (again) {
      rt::restore_exception(value);
    } else if (Ref exception = rt::exception_from(value, "exceptions")) {
      rt::raise_instance(std::move(exception));
    }
  } catch (const std::bad_alloc&) {
    raise_out_of_memory();
  }
  return again;
}

Instruction* unwind(Frame* frame, bool again) noexcept {
  EML_ASSERT(state.exception.is<rt::Exception>());
  Code* code = frame->code;
  if (!again && code->profile != nullptr) core.tier.on_exception(frame);
  if (!again) add_traceback(frame);
  if (!again && core.is_monitored) monitor_exception(frame);
  const int32_t index = rt::is_fatal(state.exception) ? kNoHandler : code->handler_of[code->index_of(frame->position)];
  if (index == kNoHandler) {
    if (code->has(kSuspends)) convert_stop(frame);
    if (again && !code->has(kSuspends)) return_to_raise(frame);
    release_registers(frame->registers() + code->variable_count, frame->end());
    if (core.is_monitored) monitor_unwind(frame);
    end_frame(frame, code->variable_count);
    return nullptr;
  }
  const Handler& handler = code->handlers[index];
  release_registers(frame->registers() + handler.exception_register, frame->end());
  frame->registers()[handler.exception_register] = rt::take_exception().take();
  return code->instructions.data() + handler.target;
}

rt::Failure raise_from_pending(Type& type, std::initializer_list<rt::Piece> message) {
  const Ref cause = rt::take_exception();
  raise(type, message);
  auto* error = state.exception.as<rt::Exception>();
  error->cause = error->context = cause;
  error->suppress_context = true;
  return {};
}

Status serve_requests() noexcept {
  try {
    return rt::serve_requests();
  } catch (const std::bad_alloc&) {
    return raise_out_of_memory();
  }
}

}  // namespace eml::vm
