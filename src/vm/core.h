#pragma once

#include "vm/code.h"
#include "vm/machine.h"

// The machine's own state, and the functions that its parts and the JIT share.
namespace eml::vm {

// A call that the interpreter has under way.
struct CallRecord {
  Code* code;
  Instruction* call;
  Value* registers;
};

// Where machine code for a loop stopped.
struct LoopExit {
  Instruction* next;
  bool raising;
};

// What a JIT offers the interpreter.
struct Tier {
  int32_t first_countdown = INT32_MAX;
  // An entry's countdown has run out. It sets the countdown again, or the entry's machine code.
  void (*on_hot)(Code* code, Entry* entry, Value* registers) = nullptr;
  void (*on_watched)(Code* code, Instruction* instruction, const Value* registers) = nullptr;
  // Runs a call or a resumed generator until it returns or yields.
  Value (*run_frame)(Value* registers, const void* native) = nullptr;
  LoopExit (*run_loop)(Value* registers, const void* native) = nullptr;
};

// One line of one function, for the profiler.
struct LineSite {
  const Code* code;
  uint32_t line;
};

struct Core {
  Options options;
  Tier tier;
  Value* stack = nullptr;
  CallRecord* next_record = nullptr;
  CallRecord* records_end = nullptr;
  uintptr_t native_stack_limit = 0;
  Entry* suspended_at = nullptr;  // set by a yield, as its frame returns
  // Some generator can have cleanup to run when it is freed, so programs can see exactly when that is.
  bool finalizers_matter = false;
  bool postpone_finalizers = false;  // set while machine code frees something
  bool marks_lines = false;
  // The LineSite being run, plus 1 if by machine code.
  volatile uintptr_t current_line = 0;
};

extern constinit Core core;

// Runs a whole frame from `next`, or raises the pending exception there. Every register holds a value, and the call
// has been counted against the recursion limit. Returns the owned result, or absent; the registers are then released.
Value interpret(Code* code, Value* registers, Instruction* next, bool raising) noexcept;

// Each of these runs a frame whose first bound_count registers are filled, and releases them.
// The first counts the call, the second expects it counted, and the third also keeps out of machine code.
Value run_call(Code* code, Value* registers) noexcept;
Value run_counted_call(Code* code, Value* registers) noexcept;
Value interpret_call(Code* code, Value* registers) noexcept;

// Counts one pass through an entry, and says whether it has machine code.
inline bool pass_entry(Code* code, Entry& entry, Value* registers) {
  if (--entry.countdown >= 0) return false;
  if (entry.native == nullptr) {
    entry.countdown = INT32_MAX;
    if (core.tier.on_hot != nullptr) core.tier.on_hot(code, &entry, registers);
  }
  if (entry.native != nullptr) entry.countdown = 0;
  return entry.native != nullptr;
}

// Raises RecursionError unless a frame that ends at `top` is allowed.
Status check_frame(const Value* top);

// Turns running out of memory into MemoryError.
[[gnu::cold]] rt::Failure raise_out_of_memory() noexcept;

// From the top down, as CPython empties a frame, so an inner loop's generator is closed before an outer one's.
inline void release_registers(const Value* begin, Value* end) {
  while (end > begin) rt::replace(*--end, Value::absent());
}

// It may write a few registers past `end`, where nothing lives.
inline void blank_registers(Value* begin, const Value* end) {
  do {
    begin[0] = begin[1] = begin[2] = begin[3] = Value::absent();
    begin += 4;
  } while (begin < end);
}

// Static data as a constant operand. Its address is even, so it passes for a small int.
template <class T>
Value disguise(const T* pointer) {
  return Value::from_bits(reinterpret_cast<uint64_t>(pointer));
}
template <class T>
T* undisguise(Value value) {
  return reinterpret_cast<T*>(value.bits());
}

}  // namespace eml::vm
