// The dispatch loop. Calls between the program's own functions stay inside it.
#if defined(__GNUC__) && !defined(__clang__)
// GCC would merge the handlers' final jumps into a few, which the processor then cannot tell apart.
#pragma GCC optimize("no-crossjumping", "no-gcse", "no-tree-tail-merge")
#endif

#include "vm/bytecode/helpers.h"
#include "vm/interpreter/calls.h"
#include "vm/interpreter/fast_paths.h"
#include "vm/interpreter/monitor.h"
#include "vm/interpreter/steps.h"
#include "vm/interpreter/unwind.h"
#include "vm/objects/generator.h"

// NOLINTBEGIN(*-macro-parentheses, *-avoid-goto, *-function-size)
#define A read_operand(registers, constants, ip->a)
#define B read_operand(registers, constants, ip->b)
#define C read_operand(registers, constants, ip->c)
#define FRAME (reinterpret_cast<Frame*>(registers) - 1)
#define DISPATCH() goto* dispatch_table[ip->code]
#define NEXT()  \
  do {          \
    ++ip;       \
    DISPATCH(); \
  } while (false)
#define ENTER_FRAME(frame)            \
  do {                                \
    registers = (frame)->registers(); \
    code = FRAME->code;               \
    constants = code->constants;      \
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
#define REPLACE(slot, owned) replace_at(FRAME, ip, slot, owned)
#define WRITE(owned)                  \
  do {                                \
    REPLACE(registers[ip->a], owned); \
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

// By Instruction::code. It is rewritten to send every instruction to the monitor, so that having none costs nothing.
constinit const void* dispatch_table[Instruction::kWatched + kOpcodeCount];

// A finalizer may ask for the frame's line, which is noted only if something is freed.
[[gnu::always_inline]] inline void release_at(Frame* frame, Instruction* ip, Value value) {
  if (!value.is_object() || --value.object()->references != 0) return;
  frame->position = ip;
  rt::destroy(value.object());
}

[[gnu::always_inline]] inline void replace_at(Frame* frame, Instruction* ip, Value& slot, Value owned) {
  release_at(frame, ip, std::exchange(slot, owned));
}

[[gnu::always_inline]] inline void consume(Value* registers, Instruction* ip) {
  if (!ip->has(Instruction::kConsumeA | Instruction::kConsumeB | Instruction::kConsumeC)) return;
  if (ip->has(Instruction::kConsumeC)) REPLACE(registers[ip->c], Value::absent());
  if (ip->has(Instruction::kConsumeB)) REPLACE(registers[ip->b], Value::absent());
  if (ip->has(Instruction::kConsumeA)) REPLACE(registers[ip->a], Value::absent());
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

void refresh_dispatch() { interpret(nullptr, nullptr, false); }

Value interpret(Frame* const base, Instruction* ip, bool raising) noexcept {
#define EML_LABEL(name, a, b, c) &&on_##name,
  static const void* const kLabels[] = {EML_OPCODES(EML_LABEL)};
  if (base == nullptr) [[unlikely]] {
    for (int i = 0; i < kOpcodeCount; ++i) {
      dispatch_table[i] = core.is_monitored ? &&monitored : kLabels[i];
      dispatch_table[Instruction::kWatched + i] = core.is_monitored ? &&monitored : &&watched;
    }
    return Value::absent();
  }

  Value* registers = state.frame->registers();
  Code* code = state.frame->code;
  const Value* constants = code->constants;
  Value result;
  Function* callee = nullptr;
  int32_t filled = 0;
  bool raised_again = false;
  if (raising) goto raise;
  DISPATCH();

watched:
  core.tier.on_watched(FRAME, ip);
  goto* kLabels[static_cast<int>(ip->opcode())];

monitored:
  switch (monitor_instruction(FRAME, ip)) {
    case Monitored::Proceed: goto* kLabels[static_cast<int>(ip->opcode())];
    case Monitored::Raise: goto raise;
    case Monitored::Done: break;
  }

on_Nop:
  NEXT();

on_Move:
  WRITE(take_b(registers, constants, ip));

on_Clear:
  FRAME->position = ip;
  release_registers(registers + ip->a, registers + ip->a + ip->c);
  NEXT();

on_CheckBound:
  if (registers[ip->a].is_absent()) goto general;
  NEXT();

on_LoadGlobal: {
  const Value value = *code->globals[ip->c].cell->address;
  if (value.is_absent()) goto general;
  WRITE(retain(value));
}

on_StoreGlobal: {
  Value* const place = code->globals[ip->c].cell->writable;
  if (place == nullptr) goto general;
  REPLACE(*place, take_b(registers, constants, ip));
  NEXT();
}

on_LoadFree: {
  const Value value = FRAME->function->cell_value(ip->c);
  if (value.is_absent()) goto general;
  WRITE(retain(value));
}

on_StoreFree:
  REPLACE(FRAME->function->cell_value(ip->c).slot(), take_b(registers, constants, ip));
  NEXT();

on_LoadClosure:
  WRITE(retain(FRAME->function->cells()[ip->c]));

on_LoadCell: {
  const Value value = registers[ip->b].as<Cell>()->value;
  if (value.is_absent()) goto general;
  WRITE(retain(value));
}

on_StoreCell:
  REPLACE(registers[ip->a].as<Cell>()->value.slot(), take_b(registers, constants, ip));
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
  if (list->references != 1 || list->size == list->capacity || (list->flags & List::kIdentified) != 0) goto general;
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
  if (state.requests != 0) [[unlikely]] {
    FRAME->position = ip;
    if (!serve_requests().ok()) goto raise;
  }
  ip += ip->a;
  if (!pass_entry(FRAME, entry)) [[likely]]
    DISPATCH();
  Frame* const frame = FRAME;
  const NativeExit exit = core.tier.run(frame, entry.native);
  result = exit.value;
  if (exit.next == nullptr) goto leave;
  ENTER_FRAME(state.frame);
  ip = exit.next;
  if (result.is_absent()) goto raise;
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
  const Value truth = fast::truth(value);
  if (truth.is_absent()) goto general;
  consume(registers, ip);
  BRANCH(truth.is_true());
}

on_JumpIfIn: {
  const Value answer = fast::contains(C, B);
  if (answer.is_absent()) goto general;
  consume(registers, ip);
  BRANCH(answer.is_true());
}

on_JumpIfDict:
  BRANCH(B.is_exactly<Dict>());

on_IterStart: {
  Value* const loop = registers + ip->a;
  if ((!loop[0].is_exactly<List>() && !loop[0].is_exactly<Tuple>()) || rt::is_packed_list(loop[0])) goto general;
  loop[1] = loop[2] = Value::small(0);
  NEXT();
}

on_Unpack: {
  const Value source = B;
  if (!source.is_exactly<Tuple>() || source.as<Tuple>()->size != static_cast<uint32_t>(ip->c)) goto general;
  take_b(registers, constants, ip);
  for (int32_t i = 0; i < ip->c; ++i) registers[ip->a + i] = retain(source.as<Tuple>()->items()[i]);
  release_at(FRAME, ip, source);
  NEXT();
}

on_JumpIfBuiltin:
  BRANCH(B == core.known_builtins[ip->d]);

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
    if (item.is_absent()) {
      if (loop[0].object()->type != &generator_type) goto general;
      FRAME->position = ip;
      item = advance_generator(loop[0].as<Generator>());
      if (item.is_absent()) goto raise;
    } else {
      loop[1] = fast::from_doubled(fast::doubled(loop[1]) + 2);
      retain(item);
    }
    if (item.is_exhausted()) JUMP();
  }
  REPLACE(registers[ip->c], item);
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
  REPLACE(*place, take_c(registers, constants, ip));
  consume(registers, ip);
  NEXT();
}

on_GetAttribute: {
  const Value receiver = B;
  const Value value = retain(quick_load(code->attributes[ip->c], receiver));
  if (!value.is_absent()) [[likely]] {
    consume(registers, ip);
    WRITE(value);
  }
  const Value getter = quick_getter(code->attributes[ip->c], receiver);
  if (getter.is_absent() || getter.as<Function>()->code->simple_arity != 1) goto general;
  callee = retain(getter).as<Function>();
  next_frame()->registers()[0] = take_b(registers, constants, ip);
  filled = 1;
  goto enter;
}

on_SetAttribute: {
  const Value value = retain(B);
  FRAME->position = ip;
  if (!quick_store(code->attributes[ip->c], A, value)) [[unlikely]] {
    release(value);
    goto general;
  }
  consume(registers, ip);
  NEXT();
}

on_LoadMethod: {
  const Value method = quick_method(code->attributes[ip->c], B);
  if (method.is_absent()) [[unlikely]]
    goto general;
  registers[ip->a + 1] = take_b(registers, constants, ip);
  registers[ip->a] = retain(method);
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
  Value* const function = window + 1 - has_self;
  filled = ip->d + has_self;
  if (function->is_exactly<Function>() && ip->c == 0 && function->as<Function>()->code->simple_arity == filled)
      [[likely]] {
    callee = std::exchange(*function, Value::absent()).as<Function>();
    Value* const parameters = next_frame()->registers();
    for (int32_t i = 0; i < filled; ++i) parameters[i] = std::exchange(function[1 + i], Value::absent());
    goto enter;
  }
  FRAME->position = ip;
  if (*function == known_builtin(KnownBuiltin::Len) && filled == 1 && ip->c == 0) {
    result = fast::length(function[1]);
    if (!result.is_absent()) {
      release_registers(function, function + 2);
      WRITE(result);
    }
  }
  const PreparedCall call = prepare_call(window, ip, code);
  result = call.result;
  if (call.function == nullptr) goto called;
  callee = call.function;
  filled = callee->code->parameter_count();
}
enter: {
  FRAME->position = ip;
  Frame* const frame = next_frame();
  Code* const next = callee->code;
  if (next->entry.countdown <= 0 || state.calls_left <= 0 || !below_limit(frame->registers() + next->frame_size))
      [[unlikely]] {
    result = run_call(callee, filled);
    goto returned;
  }
  --next->entry.countdown;
  push_frame(frame, callee, next);
  registers = frame->registers();
  code = next;
  constants = code->constants;
  blank_registers(registers + filled, registers + code->frame_size);
  ip = code->instructions.data();
  DISPATCH();
}

on_Return:
  result = take_b(registers, constants, ip);
  FRAME->position = ip;
  end_frame(FRAME, ip->c);
leave:
  if (FRAME == base) return result;
  pop_frame(FRAME);
  ENTER_FRAME(state.frame);
  ip = FRAME->position;
returned:
  if (ip->opcode() == Opcode::Call) result = finish_call(registers + ip->b, result);
called:
  if (result.is_absent()) [[unlikely]]
    goto raise;
  WRITE(result);

on_Raise:
  FRAME->position = ip;
  raised_again = begin_raise(B, ip->d != 0);
  goto raise;

on_Yield:
  FRAME->position = ip;
  return take_b(registers, constants, ip);

on_Delegate:
  FRAME->position = ip;
  return Value::none();

on_Helper: {
  // Every `except` clause runs these two.
  Value* const arguments = registers + ip->b;
  if (static_cast<Helper>(ip->d) == Helper::SwapHandled) {
    const Value next = std::exchange(arguments[0], Value::absent());
    const Value before = std::exchange(state.handled->exception, next.is_none() ? Value::absent() : next);
    WRITE(before.is_absent() ? Value::none() : before);
  }
  if (static_cast<Helper>(ip->d) != Helper::ExceptionMatches || arguments[1] != Value(rt::type_of(arguments[0])))
    goto general;
  release_registers(arguments, arguments + 2);
  WRITE(Value::boolean(true));
}
on_Mark:
  core.current_line = 2 * static_cast<uintptr_t>(ip->c) + 2;
  NEXT();

  // clang-format off
on_MakeCell: on_MatMul: on_Unary: on_RangeStart: on_ForPair: on_SumEnd: on_GetSlice: on_LoadSuper: on_MakeList:
on_MakeTuple: on_Join: on_MakeFunction: on_Format: on_MakeGenerator: on_Step:
  // clang-format on
general: {
  FRAME->position = ip;
  const Flow flow = kGeneralSteps[static_cast<int>(ip->opcode())](FRAME, ip);
  if (flow == Flow::Next) NEXT();
  if (flow == Flow::Jump) JUMP();
}

raise:
  FRAME->position = ip;
  ip = unwind(FRAME, std::exchange(raised_again, false));
  if (ip != nullptr) DISPATCH();
  result = Value::absent();
  goto leave;
}

}  // namespace eml::vm
// NOLINTEND(*-macro-parentheses, *-avoid-goto, *-function-size)
