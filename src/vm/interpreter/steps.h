#pragma once

#include "vm/interpreter/core.h"

// The whole meaning of each instruction, on registers in memory. The interpreter and machine code handle the common
// cases themselves, and come here for the rest.
namespace eml::vm {

// After Raise, every register still holds a value.
enum class Flow : uint8_t { Next, Jump, Raise };

using GeneralStep = Flow (*)(Frame* frame, const Instruction* instruction) noexcept;

// Null for Nop, Jump, Loop, Return, Raise, Yield, Delegate and Mark. The caller has set the frame's position or site.
extern const std::array<GeneralStep, kOpcodeCount> kGeneralSteps;

// One instruction in one frame.
struct Step {
  Value* registers;
  const Instruction& instruction;
  Code* code;
  Frame* frame;

  Value a() const { return read_operand(registers, code->constants, instruction.a); }
  Value b() const { return read_operand(registers, code->constants, instruction.b); }
  Value c() const { return read_operand(registers, code->constants, instruction.c); }

  void consume() const {
    if (instruction.has(Instruction::kConsumeC)) replace(registers[instruction.c], Value::absent());
    if (instruction.has(Instruction::kConsumeB)) replace(registers[instruction.b], Value::absent());
    if (instruction.has(Instruction::kConsumeA)) replace(registers[instruction.a], Value::absent());
  }
  void consume_run(int32_t first, int32_t count) const {
    release_registers(registers + first, registers + first + count);
  }

  // Each of these ends the step, and consumes its operands unless it failed.
  Flow write(Ref result) const {
    if (!result) return Flow::Raise;
    consume();
    replace(registers[instruction.a], result.take());
    return Flow::Next;
  }
  Flow done(Status status) const {
    if (!status.ok()) return Flow::Raise;
    consume();
    return Flow::Next;
  }
  Flow branch(Result<bool> test) const {
    if (!test.ok()) return Flow::Raise;
    consume();
    return *test != instruction.has(Instruction::kNegate) ? Flow::Jump : Flow::Next;
  }
};

// In concatenation.cpp.
Flow step_add(const Step& step);
Flow step_add_item(const Step& step);
Flow step_add_first(const Step& step);
Flow step_add_next(const Step& step);
Flow step_add_last(const Step& step);
// Two strings or two lists. `left` may move, and `place`, if not null, holds it too.
void append_in_place(Value& left, Value right, Value* place);

// In iteration.cpp.
Flow step_range_start(const Step& step);
Flow step_iter_start(const Step& step);
Flow step_for_next(const Step& step);
Flow step_for_pair(const Step& step);
Flow step_unpack(const Step& step);
// As a tuple, with a list in place of the starred target.
Ref unpack_starred(Value iterable, int64_t before, int64_t after);

// In variables.cpp.
Flow step_check_bound(const Step& step);
Flow step_load_global(const Step& step);
Flow step_store_global(const Step& step);
Flow step_load_cell(const Step& step);
Flow step_load_free(const Step& step);
// Value::exhausted() if the mapping lacks the name.
Ref find_in_mapping(Value mapping, Str* name);
// Of the frame that runs a Helper, borrowed. The locals of a function are None.
Value running_globals();
Value running_locals();
Ref find_builtin_of(const Frame* frame, Str* name);

// A range's bounds and step are counted in registers only below this size, so that adding two never overflows.
inline constexpr int64_t kMostCounted = int64_t{1} << 61;
// A dict loop's progress is its position, with the number of items seen above it.
inline constexpr int kDictSeenShift = 31;

// The caller stores an owned value in every item before anything else can fail.
inline Ref make_unfilled_list(uint32_t count) {
  Ref result = Ref::adopt(rt::allocate<List>(rt::list_type));
  auto* list = result.as<List>();
  if (count != 0) list->items = static_cast<Value*>(rt::allocate_buffer(count * sizeof(Value)));
  list->size = list->capacity = count;
  return result;
}

// Of an exact string or list, between bounds that are small ints or None.
Ref plain_slice(Value container, Value lower, Value upper);

rt::Failure raise_not_defined(Str* name);

// Unlike is_exactly<Dict>(), it stays true once code has run in the dict, which may happen during a loop over it.
inline bool has_dict_type(Value value) { return rt::type_of(value) == &rt::dict_type; }

}  // namespace eml::vm
