// Calls that may run the program's code, and the general form of any instruction.
#include "jit/translator.h"
#include "vm/helpers.h"
#include "vm/steps.h"

namespace eml::jit {
namespace {

// These decide by a value's count, so every holder must have one.
bool reads_counts(Opcode opcode) {
  return opcode == Opcode::Add || (opcode >= Opcode::AddItem && opcode <= Opcode::AddLast);
}

TypeSet helper_result(vm::Helper helper) {
  switch (helper) {
    using enum vm::Helper;
    case DeleteClassName:
    case DeleteGlobal:
    case DeleteItem:
    case DeleteAttribute:
    case SetAdd:
    case SetUpdate:
    case ListExtend:
    case DictUpdate:
    case MergeKeywords: return kNone;
    case MakeFunction: return kFunction;
    case MakeSet: return kSet;
    case MakeDict:
    case FillDict: return kDict;
    case ListToTuple:
    case UnpackStarred: return kTuple;
    default: return kAnyValue;
  }
}

TypeSet result_of(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::MakeList: return kList;
    case Opcode::MakeTuple: return kTuple;
    case Opcode::MakeCell: return kOtherObject;
    case Opcode::MakeGenerator: return kGenerator;
    case Opcode::IsInstance: return kBool;
    case Opcode::Helper: return helper_result(static_cast<vm::Helper>(instruction.d));
    default: return kAnyType;
  }
}

}  // namespace

// Leaves nothing that the callee could spoil: it may free anything, and read the variables of `__main__`.
void Translator::before_call(bool to_compiled_code) {
  const std::vector<bool>& shared = unit_.code->shared;
  for (int32_t index = 0; index < std::ssize(shared); ++index) {
    if (shared[index]) commit(index);
  }
  own_all();
  spill(to_compiled_code);
  now_.classes_checked = false;
  now_.may_have_freed = true;
}

// The arguments are in place for a C function. It keeps rax.
void Translator::call_anything(const void* function) {
  a.lea(rax, x86::ptr(kFrame, frame().end() * 8));
  a.mov(global(&rt::state.stack_top), rax);
  if (frame().depth != 0) a.sub(global(&rt::state.calls_left), frame().depth);
  a.call(asmjit::imm(function));
  if (frame().depth != 0) a.add(global(&rt::state.calls_left), frame().depth);
}

void Translator::take_call_result(int32_t into) {
  a.cmp(rax, bits_of(Value::absent()));
  a.je(leave(ExitReason::Raise, position()));
  const Gp result = new_gp();
  a.mov(result, rax);
  define(into, result, kAnyValue, true);
}

void Translator::run_general() {
  const Instruction& current = instruction();
  const std::span<const Touch> touches = effects().touches(position());
  for (const Touch& touch : touches) {
    if (touch.writes || touch.consumes || reads_counts(current.opcode())) detach_aliases_of(slot(touch.index));
  }
  for (const Touch& touch : touches) commit(slot(touch.index));
  before_call(false);
  a.lea(x86::rdi, x86::ptr(kFrame, frame().base * 8));
  a.mov(x86::rsi, asmjit::imm(&current));
  a.mov(rdx, asmjit::imm(&code()));
  call_anything(reinterpret_cast<const void*>(vm::kGeneralSteps[static_cast<size_t>(current.opcode())]));

  for (const Touch& touch : touches) {
    if (touch.writes || touch.consumes) forget(slot(touch.index), Slot::unknown());
  }
  a.cmp(al, static_cast<int>(vm::Flow::Jump));
  a.ja(leave(ExitReason::Raise, position()));
  for (const Touch& touch : touches) {
    if (touch.consumes) forget(slot(touch.index));
  }
  for (const Touch& touch : touches) {
    if (touch.writes) forget(slot(touch.index), Slot::unknown(result_of(current)));
  }
  if (roles_of(current.opcode())[0] == Role::Jump) a.je(label_for(position() + current.a));
}

}  // namespace eml::jit
