#include "jit/exits.h"

#include <algorithm>

#include "jit/runtime_calls.h"
#include "vm/calls.h"
#include "vm/generator.h"
#include "vm/steps.h"

namespace eml::jit {
namespace {

using Form = Slot::Form;

void restore_slots(const Exit& exit, const SavedRegisters& saved, Value* registers) {
  for (const auto& [index, slot] : exit.slots) {
    Value& place = registers[index];
    if (slot.is(Form::Empty)) place = Value::absent();
    if (slot.is(Form::Constant)) place = retain(slot.constant);
    if (!slot.is(Form::Held)) continue;
    if (slot.machine != kNowhere) place = Value::from_bits(saved.machine[slot.machine]);
    if (slot.unboxed) place = box_float(std::bit_cast<double>(place.bits()));
    if (slot.is_borrowed()) retain(place);
  }
  for (const auto& [index, slot] : exit.slots) {
    if (slot.is(Form::Alias)) registers[index] = retain(registers[slot.root]);
  }
}

// The operands were such that no reflected method could take over.
void refuse_operands(const vm::Step& step) {
  try {
    rt::raise_unsupported(vm::binary_op_of(step.instruction.opcode()), step.b(), step.c(),
                          step.instruction.has(Instruction::kInPlace));
  } catch (const std::bad_alloc&) {
    vm::raise_out_of_memory();
  }
}

// Completes the instruction that called an inlined frame. Returns whether it raised.
bool complete_call(const Frame& callee, Value* registers, Value result) {
  Code* code = callee.caller->code;
  const vm::Step step{registers + callee.caller->base, code->instructions[callee.call], code};
  vm::return_to(code, step.registers, registers + callee.base);
  const Opcode opcode = step.instruction.opcode();
  if (opcode == Opcode::Call) {
    result = vm::finish_call(step.registers + step.instruction.b, registers + callee.base, result);
  } else if (result.is_not_implemented() && opcode <= Opcode::MatMul) {
    refuse_operands(step);
    return true;
  }
  return step.write(rt::Ref::adopt(result)) == vm::Flow::Raise;
}

}  // namespace

ExitResult take_exit(Exit* exit, const SavedRegisters* saved, Value* registers) noexcept {
  restore_slots(*exit, *saved, registers);
  const Frame* frame = exit->frame;
  note_exit(*exit, registers + frame->base);
  rt::state.calls_left -= frame->depth;
  rt::state.stack_top = registers + frame->end();
  if (vm::core.finalizers_matter) run_waiting_finalizers();

  Instruction* next = &frame->code->instructions[exit->position];
  bool raising = exit->reason == ExitReason::Raise;
  for (; frame->caller != nullptr; frame = frame->caller) {
    const Value result = vm::interpret(frame->code, registers + frame->base, next, raising);
    ++rt::state.calls_left;
    raising = complete_call(*frame, registers, result);
    next = &frame->caller->code->instructions[frame->call + (raising ? 0 : 1)];
  }
  if (exit->unit->entry->place == vm::Entry::Place::Loop) return {reinterpret_cast<uint64_t>(next), raising ? 1U : 0U};
  return {vm::interpret(frame->code, registers, next, raising).bits(), 0};
}

}  // namespace eml::jit
