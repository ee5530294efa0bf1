// The dispatch loop. Calls between the program's own functions stay inside it.
#if defined(__GNUC__) && !defined(__clang__)
// GCC would merge the handlers' final jumps into a few, which the processor then cannot tell apart.
#pragma GCC optimize("no-crossjumping", "no-gcse", "no-tree-tail-merge")
#endif

#include "vm/calls.h"
#include "vm/fast_paths.h"
#include "vm/steps.h"
#include "vm/unwind.h"

// NOLINTBEGIN(*-macro-parentheses, *-avoid-goto, *-function-size)
#define A read_operand(registers, constants, ip->a)
#define B read_operand(registers, constants, ip->b)
#define C read_operand(registers, constants, ip->c)
#define DISPATCH() goto* kLabels[ip->code]
#define NEXT()  \
  do {          \
    ++ip;       \
    DISPATCH(); \
  } while (false)
#define JUMP()   \
  do {           \
    ip += ip->a; \
    DISPATCH();  \
  } while (false)
#define BRANCH(test)                                     \
  do {                                                   \
    if ((test) != ip->has(Instruction::kNegate)) JUMP(); \
    NEXT();                                              \
  } while (false)
#define WRITE(owned)                  \
  do {                                \
    replace(registers[ip->a], owned); \
    NEXT();                           \
  } while (false)
// For results that hold no count, from operands that hold none.
#define WRITE_OR_GENERAL(...)            \
  do {                                   \
    const Value number = __VA_ARGS__;    \
    if (number.is_absent()) [[unlikely]] \
      goto general;                      \
    WRITE(number);                       \
  } while (false)

namespace eml::vm {
namespace {

[[gnu::always_inline]] inline void consume(Value* registers, const Instruction* ip) {
  if (!ip->has(Instruction::kConsumeA | Instruction::kConsumeB | Instruction::kConsumeC)) return;
  if (ip->has(Instruction::kConsumeC)) replace(registers[ip->c], Value::absent());
  if (ip->has(Instruction::kConsumeB)) replace(registers[ip->b], Value::absent());
  if (ip->has(Instruction::kConsumeA)) replace(registers[ip->a], Value::absent());
}

[[gnu::always_inline]] inline Value take_b(Value* registers, const Value* constants, const Instruction* ip) {
  return ip->has(Instruction::kConsumeB) ? std::exchange(registers[ip->b], Value::absent()) : retain(B);
}

[[gnu::always_inline]] inline Value take_c(Value* registers, const Value* constants, const Instruction* ip) {
  return ip->has(Instruction::kConsumeC) ? std::exchange(registers[ip->c], Value::absent()) : retain(C);
}

[[gnu::always_inline]] inline bool below_limit(const Value* top) {
  return reinterpret_cast<uintptr_t>(top) < state.stack_limit;
}

}  // namespace

Value interpret(Code* code, Value* registers, Instruction* ip, bool raising) noexcept {
#define EML_LABEL(name, a, b, c) &&on_##name,
#define EML_WATCH(name, a, b, c) &&watched,
  struct Labels {
    const void* plain[Instruction::kWatched];
    const void* watched[kOpcodeCount];
  };
  static const Labels kTable = {{EML_OPCODES(EML_LABEL)}, {EML_OPCODES(EML_WATCH)}};
  const auto* const kLabels = reinterpret_cast<const void* const*>(&kTable);

  const CallRecord* const first_record = core.next_record;
  const Value* constants = code->constants;
  Value result;
  Value* callee_registers = nullptr;
  Code* callee = nullptr;
  bool raised_again = false;
  state.stack_top = registers + code->frame_size;
  if (raising) goto raise;
  DISPATCH();

watched:
  core.tier.on_watched(code, ip, registers);
  goto* kLabels[static_cast<int>(ip->opcode())];

on_Move:
  WRITE(take_b(registers, constants, ip));

on_Clear:
  release_registers(registers + ip->a, registers + ip->a + ip->c);
  NEXT();

on_CheckBound:
  if (registers[ip->a].is_absent()) goto general;
  NEXT();

on_LoadGlobal: {
  const Value value = *code->globals[ip->c].address;
  if (value.is_absent()) goto general;
  WRITE(retain(value));
}

on_StoreGlobal:
  replace(*code->globals[ip->c].address, take_b(registers, constants, ip));
  NEXT();

on_LoadCell: {
  const Value value = registers[ip->b].as<Cell>()->value;
  if (value.is_absent()) goto general;
  WRITE(retain(value));
}

on_StoreCell:
  replace(registers[ip->a].as<Cell>()->value.slot(), take_b(registers, constants, ip));
  NEXT();

#define EML_ARITHMETIC(name) on_##name : WRITE_OR_GENERAL(fast::arithmetic<BinaryOp::name>(B, C));
  EML_ARITHMETIC(Add)
  EML_ARITHMETIC(Subtract)
  EML_ARITHMETIC(Multiply)
  EML_ARITHMETIC(TrueDivide)
  EML_ARITHMETIC(FloorDivide)
  EML_ARITHMETIC(Modulo)
  EML_ARITHMETIC(Power)
  EML_ARITHMETIC(ShiftLeft)
  EML_ARITHMETIC(ShiftRight)
  EML_ARITHMETIC(And)
  EML_ARITHMETIC(Or)
  EML_ARITHMETIC(Xor)

on_AddItem: {
  const Value left = B;
  if (ip->a != ip->b || !left.is_exactly<List>() || left == C) goto general;
  List* list = left.as<List>();
  if (list->references != 1 || list->size == list->capacity) goto general;
  list->items[list->size++] = take_c(registers, constants, ip);
  NEXT();
}

on_AddFirst: {
  const Value sum = fast::arithmetic<BinaryOp::Add>(B, C);
  if (sum.is_absent()) goto general;
  registers[ip->a + 1] = Value::small(0);
  WRITE(sum);
}

on_AddNext:
  WRITE_OR_GENERAL(fast::arithmetic<BinaryOp::Add>(registers[ip->a], C));

on_AddLast:
  if (registers[ip->b].is_object()) goto general;
  WRITE(registers[ip->b]);

on_Len: {
  const Value length = fast::length(B);
  if (length.is_absent()) goto general;
  consume(registers, ip);
  WRITE(length);
}

on_ToInt:
  WRITE_OR_GENERAL(fast::truncate(B));

on_Min:
on_Max: {
  const Value first = B;
  const Value second = C;
  const bool is_min = ip->opcode() == Opcode::Min;
  bool beaten = false;
  if (!fast::compare_numbers<CompareOp::Less>(is_min ? second : first, is_min ? first : second, beaten)) goto general;
  WRITE(beaten ? second : first);
}

on_Compare: {
  const Value left = B;
  const Value right = C;
  if (!fast::both_small(left, right)) goto general;
  // One bit for each of less, equal and greater, in the order of CompareOp.
  constexpr uint32_t kOutcomes = 0b110'100'101'010'011'001;
  const int outcome =
      (fast::doubled(left) >= fast::doubled(right) ? 1 : 0) + (fast::doubled(left) > fast::doubled(right) ? 1 : 0);
  WRITE(Value::boolean((kOutcomes >> (3 * ip->d + outcome) & 1) != 0));
}

on_Jump:
  JUMP();

on_Loop: {
  Entry& entry = code->entries[ip->c];
  if (!below_limit(registers) && !serve_requests().ok()) [[unlikely]]
    goto raise;
  ip += ip->a;
  if (!pass_entry(code, entry, registers)) [[likely]]
    DISPATCH();
  const LoopExit exit = core.tier.run_loop(registers, entry.native);
  state.stack_top = registers + code->frame_size;
  ip = exit.next;
  if (exit.raising) goto raise;
  DISPATCH();
}

#define EML_COMPARISON(name)                                             \
  on_JumpIf##name : {                                                    \
    bool answer = false;                                                 \
    if (fast::compare_numbers<CompareOp::name>(B, C, answer)) [[likely]] \
      BRANCH(answer);                                                    \
    goto compare_objects;                                                \
  }
  EML_COMPARISON(Less)
  EML_COMPARISON(LessEqual)
  EML_COMPARISON(Equal)
  EML_COMPARISON(NotEqual)
  EML_COMPARISON(Greater)
  EML_COMPARISON(GreaterEqual)

compare_objects: {
  const Value left = B;
  const Value right = C;
  const bool wants_equal = ip->opcode() == Opcode::JumpIfEqual;
  if (!(wants_equal || ip->opcode() == Opcode::JumpIfNotEqual) || !left.is_exactly<Str>() || !right.is_exactly<Str>())
    goto general;
  const bool equal =
      left == right ||
      (left.as<Str>()->length == right.as<Str>()->length &&
       left.as<Str>()->narrow()[0] == right.as<Str>()->narrow()[0] && rt::str_equal(left.as<Str>(), right.as<Str>())) ||
      (left.as<Str>()->length | right.as<Str>()->length) == 0;
  consume(registers, ip);
  BRANCH(equal == wants_equal);
}

on_JumpIfIs: {
  const bool same = B == C;
  consume(registers, ip);
  BRANCH(same);
}

on_JumpIfTrue: {
  const Value value = B;
  if (value.is_bool()) [[likely]]
    BRANCH(value.is_true());
  if (value.is_small()) BRANCH(value.bits() != 0);
  if (value.is_none()) BRANCH(false);
  goto general;
}

on_ForNext: {
  Value* const loop = registers + ip->b;
  Value item = loop[0];
  if (item.is_small()) {
    const int64_t step = fast::doubled(loop[2]);
    if (step > 0 ? fast::doubled(item) >= fast::doubled(loop[1]) : fast::doubled(item) <= fast::doubled(loop[1]))
      JUMP();
    loop[0] = fast::from_doubled(fast::doubled(item) + step);
  } else {
    item = fast::sequence_item(item.object(), loop[1].bits() >> 1);
    if (item.is_absent()) goto general;
    if (item.is_exhausted()) JUMP();
    loop[1] = fast::from_doubled(fast::doubled(loop[1]) + 2);
    retain(item);
  }
  replace(registers[ip->c], item);
  NEXT();
}

on_SumAdd:
  if (!fast::both_small(registers[ip->a], B) || registers[ip->a + 2] != Value::small(0)) goto general;
  WRITE_OR_GENERAL(fast::on_ints<BinaryOp::Add>(fast::doubled(registers[ip->a]), fast::doubled(B)));

on_GetItem: {
  const Value item = retain(fast::item(B, C));
  if (item.is_absent()) [[unlikely]]
    goto general;
  consume(registers, ip);
  WRITE(item);
}

on_SetItem: {
  Value* place = fast::item_place(A, B);
  if (place == nullptr) [[unlikely]]
    goto general;
  replace(*place, take_c(registers, constants, ip));
  consume(registers, ip);
  NEXT();
}

on_GetAttribute: {
  const Value receiver = B;
  const Lookup* lookup = fast::find_lookup(code->attributes[ip->c], receiver, Lookup::Way::Slot);
  if (lookup == nullptr) [[unlikely]]
    goto general;
  const Value value = retain(receiver.as<Instance>()->slots()[lookup->slot]);
  if (value.is_absent()) [[unlikely]]
    goto general;
  consume(registers, ip);
  WRITE(value);
}

on_SetAttribute: {
  const Value receiver = A;
  const Lookup* lookup = fast::find_lookup(code->attributes[ip->c], receiver, Lookup::Way::Slot);
  if (lookup == nullptr) [[unlikely]]
    goto general;
  replace(receiver.as<Instance>()->slots()[lookup->slot], take_b(registers, constants, ip));
  consume(registers, ip);
  NEXT();
}

on_LoadMethod: {
  const Lookup* lookup = fast::find_lookup(code->attributes[ip->c], B, Lookup::Way::Method);
  if (lookup == nullptr) [[unlikely]]
    goto general;
  registers[ip->a + 1] = take_b(registers, constants, ip);
  registers[ip->a] = retain(lookup->value);
  NEXT();
}

on_ListAppend: {
  List* list = registers[ip->a].as<List>();
  if (list->size == list->capacity) goto general;
  list->items[list->size++] = take_b(registers, constants, ip);
  NEXT();
}

on_Call: {
  Value* const window = registers + ip->b;
  const int has_self = window[0].is_object() ? 1 : 0;
  const Value function = window[1 - has_self];
  if (function.is_exactly<Function>() && ip->c == 0 && function.as<Function>()->code->simple_arity == ip->d + has_self)
      [[likely]] {
    callee = function.as<Function>()->code;
    callee_registers = window + 2 - has_self;
  } else {
    const PreparedCall call = prepare_call(window, ip, code);
    if (call.code == nullptr) {
      result = Value::from_bits(call.result);
      goto called;
    }
    callee = call.code;
    callee_registers = call.registers;
  }
  if (callee->entry.countdown <= 0 || state.calls_left <= 0 || core.next_record == core.records_end ||
      !below_limit(callee_registers + callee->frame_size)) [[unlikely]] {
    result = run_call(callee, callee_registers);
    goto returned;
  }
  --callee->entry.countdown;
  --state.calls_left;
  *core.next_record++ = {code, ip, registers};
  code = callee;
  constants = code->constants;
  registers = callee_registers;
  state.stack_top = registers + code->frame_size;
  blank_registers(registers + code->bound_count, registers + code->frame_size);
  ip = code->instructions.data();
  DISPATCH();
}

on_Return:
  result = take_b(registers, constants, ip);
  for (int32_t i = ip->c; i > code->kept_count;) release(registers[--i]);
leave: {
  if (core.next_record == first_record) return result;
  const CallRecord& record = *--core.next_record;
  ++state.calls_left;
  callee_registers = registers;
  code = record.code;
  constants = code->constants;
  registers = record.registers;
  ip = record.call;
}
returned:
  return_to(code, registers, callee_registers);
  result = finish_call(registers + ip->b, callee_registers, result);
called:
  if (result.is_absent()) [[unlikely]]
    goto raise;
  WRITE(result);

on_Raise:
  raised_again = begin_raise(B, ip->d != 0);
  goto raise;

on_Yield:
  result = take_b(registers, constants, ip);
  core.suspended_at = &code->entries[ip->c];
  return result;

on_Mark:
  core.current_line = B.bits();
  NEXT();

  // clang-format off
on_MakeCell: on_MatMul: on_Unary: on_ToFloat: on_ToStr: on_Ord: on_IsInstance: on_JumpIfIn: on_RangeStart:
on_IterStart: on_JumpIfDict: on_ForPair: on_SumEnd: on_GetSlice: on_LoadSuper: on_MakeList: on_MakeTuple: on_Join:
on_Helper: on_Unpack: on_Format: on_MakeGenerator: on_Delegate: on_Step:
  // clang-format on
general: {
  const Flow flow = kGeneralSteps[static_cast<int>(ip->opcode())](registers, ip, code);
  if (flow == Flow::Next) NEXT();
  if (flow == Flow::Jump) JUMP();
}

raise:
  ip = unwind(code, registers, ip, std::exchange(raised_again, false));
  if (ip != nullptr) DISPATCH();
  result = Value::absent();
  goto leave;
}

}  // namespace eml::vm
// NOLINTEND(*-macro-parentheses, *-avoid-goto, *-function-size)
