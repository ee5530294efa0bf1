#include "vm/interpreter/monitor.h"

#include "runtime/core/native.h"
#include "runtime/object/object_model.h"
#include "vm/interpreter/steps.h"
#include "vm/objects/traceback.h"

namespace eml::vm {
namespace {

constinit size_t function_count = 0;

bool is_heard(const Frame* frame) {
  const ThreadSettings& thread = core.thread;
  return !thread.is_in_monitor && !frame->code->is_hidden &&
         !(thread.trace_function.is_absent() && thread.profile_function.is_absent());
}

Ref call_monitor(Value function, Frame* frame, Str* event, Value argument) {
  const Ref held = function;  // It may uninstall itself.
  const Ref object = object_of(frame);
  core.thread.is_in_monitor = true;
  Ref result = rt::call(held, {object, event, argument});
  core.thread.is_in_monitor = false;
  return result;
}

// A function that raises is dropped.
Status profile(Frame* frame, Str* event, Value argument) {
  if (core.thread.profile_function.is_absent() || call_monitor(core.thread.profile_function, frame, event, argument))
    return Ok{};
  set_monitor(core.thread.profile_function, Value::absent());
  return rt::Failure{};
}

Status trace(Frame* frame, Str* event, Value argument) {
  if (core.thread.trace_function.is_absent()) return Ok{};
  FrameObject* object = object_of(frame);
  const Value function = event == EML_NAME("call") ? core.thread.trace_function : object->trace.get();
  if (function.is_absent() || function.is_none()) return Ok{};
  Ref next = call_monitor(function, frame, event, argument);
  const bool has_failed = !next;
  if (has_failed) set_monitor(core.thread.trace_function, Value::absent());
  if (!next->is_none()) object->trace = std::move(next);
  return has_failed ? Status(rt::Failure{}) : Ok{};
}

Status begin(Frame* frame, bool is_first) {
  FrameObject* object = object_of(frame);
  object->traced_line =
      is_first ? frame->code->first_line : spans_of(frame->code)[frame->code->index_of(frame->position)].line;
  object->owes_line = is_first;
  object->is_starting = true;
  Status status = trace(frame, EML_NAME("call"), Value::none());
  if (status.ok()) status = profile(frame, EML_NAME("call"), Value::none());
  object->is_starting = false;
  return status;
}

Status trace_line(Frame* frame, const Instruction* instruction) {
  FrameObject* object = frame->object;
  if (object == nullptr || !object->trace) return Ok{};
  const uint32_t line = spans_of(frame->code)[frame->code->index_of(instruction)].line;
  if (!instruction->has(Instruction::kSilent) &&
      (std::exchange(object->owes_line, false) || line != object->traced_line)) {
    object->traced_line = line;
    if (object->traces_lines) EML_TRY(trace(frame, EML_NAME("line"), Value::none()));
  }
  if (instruction->opcode() == Opcode::Loop) object->owes_line = true;
  return Ok{};
}

// Runs an event while an exception is pending, which a failure replaces.
template <class Event>
void despite_exception(Event event) noexcept {
  if (rt::is_fatal(state.exception)) return;
  Ref pending = rt::take_exception();
  try {
    if (event(pending.get()).ok()) rt::restore_exception(std::move(pending));
  } catch (const std::bad_alloc&) {
    core.thread.is_in_monitor = false;
    raise_out_of_memory();
  }
}

Result<Monitored> profile_call(Frame* frame, const Instruction* call) {
  const Value* window = frame->registers() + call->b;
  const bool has_self = window[0].is_object();
  Ref callee = window[has_self ? 0 : 1];
  if (!callee->is<rt::Builtin>()) return Monitored::Proceed;
  if (has_self) callee = EML_TRY(rt::bind_attribute(callee, window[1], rt::type_of(window[1])));
  EML_TRY(profile(frame, EML_NAME("c_call"), callee));
  if (kGeneralSteps[static_cast<int>(Opcode::Call)](frame, call) == Flow::Raise) {
    despite_exception([&](Value /*exception*/) { return profile(frame, EML_NAME("c_exception"), callee); });
    return rt::Failure{};
  }
  EML_TRY(profile(frame, EML_NAME("c_return"), callee));
  return Monitored::Done;
}

Result<Monitored> monitor(Frame* frame, Instruction* instruction) {
  const Code* code = frame->code;
  const bool is_first = std::exchange(frame->position, instruction) == instruction && code->index_of(instruction) == 0;
  // The call that only makes a generator is not reported.
  const bool is_fused = code->is_fusible && frame->registers()[1].is_true();
  if (code->has(kSuspends) && !is_fused && code->index_of(instruction) < code->entries[0].target)
    return Monitored::Proceed;
  if (is_first) EML_TRY(begin(frame, true));
  EML_TRY(trace_line(frame, instruction));
  // A generator expression that was fused with its consumer would make fewer events.
  if (instruction->opcode() == Opcode::JumpIfBuiltin && is_consumer(static_cast<KnownBuiltin>(instruction->d)))
    return Monitored::Done;
  if (instruction->opcode() == Opcode::Return)
    EML_TRY(monitor_leave(frame, Ref(read_operand(frame->registers(), code->constants, instruction->b))));
  if (instruction->opcode() == Opcode::Call && !core.thread.profile_function.is_absent())
    return profile_call(frame, instruction);
  return Monitored::Proceed;
}

}  // namespace

void set_monitor(Value& slot, Value function) {
  function_count += (function.is_absent() ? 0 : 1) - (slot.is_absent() ? 0 : 1);
  if (std::exchange(core.is_monitored, function_count != 0) != (function_count != 0)) refresh_dispatch();
  for (Frame* frame = function.is_absent() ? nullptr : state.frame; frame != nullptr; frame = frame->caller)
    reveal(frame);
  replace(slot, retain(function));
}

Monitored monitor_instruction(Frame* frame, Instruction* instruction) noexcept {
  if (!is_heard(frame)) return Monitored::Proceed;
  try {
    Result<Monitored> outcome = monitor(frame, instruction);
    return outcome.ok() ? *outcome : Monitored::Raise;
  } catch (const std::bad_alloc&) {
    core.thread.is_in_monitor = false;
    raise_out_of_memory();
    return Monitored::Raise;
  }
}

Status monitor_resume(Frame* frame) {
  if (!is_heard(frame)) return Ok{};
  const auto event = [&](Value /*exception*/) {
    return begin(frame, frame->position->opcode() == Opcode::MakeGenerator);
  };
  if (state.exception.is_absent()) return event({});
  despite_exception(event);
  return Ok{};
}

Status monitor_leave(Frame* frame, Value result) {
  if (!is_heard(frame)) return Ok{};
  EML_TRY(trace(frame, EML_NAME("return"), result));
  return profile(frame, EML_NAME("return"), result);
}

void monitor_exception(Frame* frame) noexcept {
  if (!is_heard(frame)) return;
  despite_exception([&](Value exception) {
    const Ref traceback = rt::or_none(exception.as<rt::Exception>()->traceback);
    return trace(frame, EML_NAME("exception"), rt::make_tuple({rt::type_of(exception), exception, traceback}));
  });
}

void monitor_unwind(Frame* frame) noexcept {
  despite_exception([&](Value /*exception*/) { return monitor_leave(frame, Value::none()); });
}

}  // namespace eml::vm
