#include "jit/support/continuations.h"

#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"
#include "vm/interpreter/calls.h"

namespace eml::jit {

namespace {

using rt::Ref, vm::Flow, vm::Opcode, vm::Step;

// What calling a class does once `__new__` has returned.
Ref finish_creation(const Step& step, Ref object) {
  const vm::Instruction& call = step.instruction;
  const Value* window = step.registers + call.b;
  const auto initialize = rt::type_of(object)->spec.initialize;
  if (initialize == nullptr || !rt::is_instance(object, *window[1].as<Type>())) return object;
  const auto* names = call.c != 0 ? step.code->constants[call.c].as<rt::Tuple>() : nullptr;
  EML_TRY(initialize(object, {window + 2, size_t{call.d} - (names != nullptr ? names->size : 0), names}));
  return object;
}

// What the whole operation gives, given what its special method has.
Ref complete(const Step& step, Continuation continuation, Ref result) {
  const vm::Instruction& instruction = step.instruction;
  switch (continuation) {
    using enum Continuation;
    case Create: return finish_creation(step, std::move(result));
    case Operator:
      if (!result->is_not_implemented()) return result;
      return rt::raise_unsupported(vm::binary_op_of(instruction.opcode()), step.b(), step.c(),
                                   instruction.has(vm::Instruction::kInPlace));
    case Comparison:
      if (!result->is_not_implemented()) return result;
      return rt::compare_reflected(instruction.opcode() == Opcode::Compare ? static_cast<rt::CompareOp>(instruction.d)
                                                                           : vm::comparison_of(instruction.opcode()),
                                   step.b(), step.c());
    case Truth: return rt::make_bool(EML_TRY(rt::truth_from_method(result)));
    case Length: return rt::make_int(EML_TRY(rt::length_from_method(result)));
    default: return result;
  }
}

Flow finish(const Step& step, Continuation continuation, Ref result) {
  const vm::Instruction& instruction = step.instruction;
  const Opcode opcode = instruction.opcode();
  if (continuation == Continuation::Item) {
    if (!result) return rt::catch_exception(rt::stop_iteration) ? Flow::Jump : Flow::Raise;
    rt::replace(step.registers[instruction.c], result.take());
    return Flow::Next;
  }
  if (!result && continuation == Continuation::Fallback)
    rt::note_missing_attribute(step.b(), step.code->attributes[static_cast<size_t>(instruction.c)].name);
  if (result) result = complete(step, continuation, std::move(result));
  if (opcode == Opcode::Call) step.consume_run(instruction.b, instruction.d + 2);
  if (opcode == Opcode::Helper) step.consume_run(instruction.b, instruction.c);
  if (!result) return Flow::Raise;
  if (continuation == Continuation::Discard) return step.done(rt::Ok{});
  if (opcode < Opcode::JumpIfLess || opcode > Opcode::JumpIfTrue) return step.write(std::move(result));
  const rt::Result<bool> truth = rt::is_truthy(std::exchange(result, {}));
  return step.branch(truth);
}

}  // namespace

Flow finish_instruction(vm::Frame* frame, Continuation continuation, Value result) noexcept {
  const Step step{frame->registers(), *frame->position, frame->code, frame};
  if (continuation == Continuation::Construct)
    result = vm::finish_construction(step.registers + step.instruction.b, result);
  try {
    return finish(step, continuation, Ref::adopt(result));
  } catch (const std::bad_alloc&) {
    vm::raise_out_of_memory();
    return Flow::Raise;
  }
}

}  // namespace eml::jit
