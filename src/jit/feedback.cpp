#include "jit/feedback.h"

#include <algorithm>

#include "vm/attributes.h"
#include "vm/calls.h"
#include "vm/fast_paths.h"

namespace eml::jit {
namespace {

constexpr uint8_t kRunsToWatch = 40;

// An instruction's result is read when the one after it is watched.
const Instruction* last_watched = nullptr;

void warm_up_callee(Value function) {
  if (function.is_exactly<vm::Function>()) warm_up(function.as<vm::Function>()->code);
}

void note_callee(Feedback& feedback, Value callee) {
  Value identity = callee;
  if (callee.is_exactly<vm::Function>()) {
    identity = vm::disguise(callee.as<vm::Function>()->code);
  } else if (!callee.is_exactly<Type>() && !(callee.is_exactly<rt::Builtin>() && !callee.as<rt::Builtin>()->receiver)) {
    feedback.has_other_callees = true;
    return;
  }
  if (std::find(feedback.callees.begin(), feedback.callees.end(), identity) != feedback.callees.end()) return;
  const vm::Function* initializer = callee.is<Type>() ? vm::plain_initializer(callee.as<Type>()) : nullptr;
  warm_up_callee(initializer != nullptr ? initializer : callee);
  if (feedback.callees.size() == Feedback::kMostCallees) {
    feedback.has_other_callees = true;
  } else {
    feedback.callees.push_back(rt::keep_forever(identity));
  }
}

// The operands are the window's head and the first two arguments.
void observe_call(Feedback& feedback, const Value* window, size_t count) {
  feedback.operands[0].note(window[0].is_object() ? window[0] : Value::absent());
  for (size_t i = 0; i < std::min<size_t>(count, 2); ++i) feedback.operands[i + 1].note(window[2 + i]);
  note_callee(feedback, window[window[0].is_object() ? 0 : 1]);
}

void note_replaced(Feedback& feedback, const Value* place) {
  if (place == nullptr || !place->is_object()) return;
  feedback.counted = true;
  feedback.frees |= place->object()->references == 1;
}

void observe_loop(Code* code, uint32_t head, const Value* registers) {
  std::vector<Seen>& seen = code->profile->loops[head].registers;
  seen.resize(static_cast<size_t>(code->profile->effects.loops().at(head).registers_in_use));
  for (size_t i = 0; i < seen.size(); ++i) seen[i].note(registers[i]);
}

void observe_operands(Code* code, const Instruction& instruction, const Value* registers, Feedback& feedback) {
  const std::array operands = {instruction.a, instruction.b, instruction.c};
  const auto operand = [&](size_t i) { return vm::read_operand(registers, code->constants, operands[i]); };
  std::array<Seen, 3>& seen = feedback.operands;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (roles_of(instruction.opcode())[i] == Role::Read) seen[i].note(operand(i));
  }
  switch (instruction.opcode()) {
    using enum Opcode;
    case Loop:
      observe_loop(code, static_cast<uint32_t>(code->index_of(&instruction) + instruction.a), registers);
      break;
    case Call: observe_call(feedback, registers + instruction.b, instruction.d); break;
    case IterStart:
    case SumAdd: seen[0].note(operand(0)); break;
    case RangeStart:
      for (size_t i = 0; i < 3; ++i) seen[i].note(registers[instruction.a + i]);
      break;
    case ForNext:
    case ForPair:
    case SumEnd: seen[1].note(operand(1)); break;
    case AddNext: seen[1].note(operand(0)); break;
    case AddLast: seen[1].note(operand(1)); break;
    case SetItem: note_replaced(feedback, vm::fast::item_place(operand(0), operand(1))); break;
    case SetAttribute:
      note_replaced(feedback, vm::attribute_place(operand(0), code->attributes[instruction.c].name, true));
      break;
    case StoreGlobal: note_replaced(feedback, code->globals[instruction.c].address); break;
    case StoreCell: note_replaced(feedback, &operand(0).as<vm::Cell>()->value.slot()); break;
    case GetAttribute: {
      const vm::Lookup lookup = vm::resolve_load(vm::lookup_key(operand(1)), code->attributes[instruction.c].name);
      if (lookup.way == vm::Lookup::Way::Property) warm_up_callee(lookup.value);
      break;
    }
    default:
      if (seen[1].types == kInstance && seen[1].type != nullptr)
        warm_up_callee(operator_method(seen[1].type, instruction));
  }
}

void note_result(Code* code, const Instruction& instruction, const Value* registers) {
  const std::array<Role, 3> roles = roles_of(instruction.opcode());
  const bool adds = instruction.opcode() == Opcode::AddFirst || instruction.opcode() == Opcode::AddNext;
  if (roles[0] != Role::Write && roles[2] != Role::Write && !adds) return;
  code->profile->instructions[code->index_of(&instruction)].result |=
      type_set_of(registers[roles[2] == Role::Write ? instruction.c : instruction.a]);
}

}  // namespace

Profile& warm_up(Code* code) {
  if (code->profile == nullptr) {
    code->profile = new Profile(*code);
    for (uint32_t position = 0; position < code->instructions.size(); ++position) watch(code, position);
  }
  return *code->profile;
}

void watch(Code* code, uint32_t position) {
  if (position >= code->instructions.size()) return;
  code->instructions[position].code |= Instruction::kWatched;
  code->profile->instructions[position].runs_to_watch = kRunsToWatch;
}

size_t knowledge_of(const Code* code, uint32_t position) {
  const Feedback& feedback = code->profile->instructions[position];
  size_t knowledge =
      feedback.result + feedback.callees.size() + (feedback.has_other_callees ? 1 : 0) + (feedback.counted ? 1 : 0);
  for (const Seen& seen : feedback.operands)
    knowledge += seen.types + (seen.types != 0 && seen.type == nullptr ? 1 : 0);
  const Instruction& instruction = code->instructions[position];
  if (instruction.opcode() >= Opcode::GetAttribute && instruction.opcode() <= Opcode::LoadSuper) {
    knowledge += code->attributes[instruction.c].others.size();
  }
  return knowledge;
}

Value operator_method(Type* type, const Instruction& instruction) {
  static constexpr std::array<std::string_view, 13> kNames = {
      "add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lshift", "rshift", "and", "or", "xor", "matmul"};
  const auto find = [&](std::string_view prefix, std::string_view name) {
    const Value* found = rt::find_in_type(type, rt::intern(rt::join_pieces({prefix, name, "__"})));
    return found != nullptr ? *found : Value::absent();
  };
  if (instruction.opcode() == Opcode::GetItem) return find("__", "getitem");
  if (instruction.opcode() < Opcode::Add || instruction.opcode() > Opcode::MatMul) return Value::absent();
  const std::string_view name = kNames[static_cast<size_t>(vm::binary_op_of(instruction.opcode()))];
  return instruction.has(Instruction::kInPlace) && !find("__i", name).is_absent() ? Value::absent() : find("__", name);
}

void observe(Code* code, Instruction* instruction, const Value* registers) noexcept {
  const size_t position = code->index_of(instruction);
  Feedback& feedback = code->profile->instructions[position];
  if (position != 0 && last_watched == instruction - 1) note_result(code, instruction[-1], registers);
  last_watched = instruction;
  feedback.reached = true;
  if (--feedback.runs_to_watch == 0) instruction->code &= ~Instruction::kWatched;
  try {
    observe_operands(code, *instruction, registers, feedback);
  } catch (const std::bad_alloc&) {
    feedback.has_other_callees = true;  // knowing less only costs speed
  }
}

}  // namespace eml::jit
