#pragma once

#include <deque>
#include <vector>

#include "jit/types.h"

// One piece of machine code, and what is needed to leave it for the interpreter at any point.
namespace eml::jit {

// Machine registers are numbered as the processor does, with the 16 vector registers after the 16 general ones.
inline constexpr int kFirstVector = 16;
inline constexpr int kMachineRegisters = 32;
inline constexpr int16_t kNowhere = -1;

inline constexpr int kMostInlineDepth = 5;

// What is known of one bytecode register at one point in the machine code.
struct Slot {
  enum class Form : uint8_t {
    Empty,     // unbound or dead; its memory holds rubbish
    Held,      // in a machine register, in its own memory, or both
    Constant,  // outlives the code
    Alias,     // the same value as the Held slot `root`, with no count of its own
  };

  Form form = Form::Empty;
  int16_t machine = kNowhere;
  bool in_memory = false;
  bool unboxed = false;  // a raw double, wherever it is
  // Otherwise it is borrowed from some container, and must be counted before anything can be freed.
  bool owned = false;
  bool is_character = false;  // one of rt::characters
  TypeSet types = kAbsent;
  int32_t root = 0;
  Value constant;
  Type* type = nullptr;  // its class, if known

  static Slot unknown(TypeSet types = kAnyType) {
    return {.form = Form::Held, .in_memory = true, .owned = true, .types = types};
  }

  bool operator==(const Slot&) const = default;
  bool is(Form other) const { return form == other; }
  bool may_be_object() const { return is(Form::Held) && !unboxed && (types & kCounted) != 0; }
  bool needs_release() const { return may_be_object() && owned; }
  bool is_borrowed() const { return may_be_object() && !owned; }
  // Whether its memory is already as the interpreter needs it.
  bool is_committed() const { return is(Form::Held) && in_memory && !unboxed && !is_borrowed(); }
};

// A frame that the unit runs. An inlined callee's registers are where they would be after a real call.
struct Frame {
  const Frame* caller = nullptr;
  Code* code = nullptr;
  int32_t base = 0;  // the slot of its first register
  int32_t depth = 0;
  uint32_t call = 0;  // the position in the caller: a Call, or an instruction that calls a special method or getter

  int32_t end() const { return base + code->frame_size; }
};

enum class ExitReason : uint8_t {
  Leave,      // nothing is wrong: the loop ended, a request waits, or the interpreter does this instruction
  Raise,      // the instruction has raised
  Unreached,  // this code had not run when the unit was compiled
  Guard,
  Frees,           // a store would free something while values are borrowed
  LoopType,        // `index` does not have the type that it had at the loop's head
  FirstIteration,  // likewise, but only as the loop starts
  ClassChanged,
};

struct Unit;

struct Exit {
  Unit* unit;
  const Frame* frame;
  uint32_t position;
  ExitReason reason;
  int32_t index = 0;
  uint32_t loop_head = 0;
  std::vector<std::pair<int32_t, Slot>> slots;  // those that are not committed
  size_t knowledge = 0;                         // see knowledge_of()
  uint32_t times_taken = 0;
};

struct Unit {
  Code* code;
  vm::Entry* entry;
  const void* start = nullptr;
  size_t size = 0;       // in bytecode instructions, inlined ones included
  size_t surprises = 0;  // exits taken because something was not as expected
  std::deque<Frame> frames;
  std::deque<Exit> exits;
};

// How much a compilation may take on trust. It shrinks as an entry is compiled again and again.
struct Trust {
  bool skips_unreached = true;
  bool speculates = true;  // otherwise a failed guard runs the general form of the instruction, and goes on
  bool runs_once = false;
  bool fails_guards = false;
};

}  // namespace eml::jit
