#pragma once

#include <array>
#include <vector>

#include "vm/names.h"
#include "vm/opcodes.h"

namespace eml {
struct Program;
}

namespace eml::jit {
struct Profile;
}

namespace eml::vm {

inline constexpr int32_t kNoHandler = -1;
inline constexpr int32_t kNoRegister = -1;

struct Origin {
  uint32_t offset;  // in the source
  int32_t handler;
};

struct Handler {
  uint32_t target = 0;
  int32_t exception_register = kNoRegister;  // it and those above are released first
  // For an inlined generator expression, which has no code here: StopIteration becomes RuntimeError and goes on.
  bool converts_stop = false;
  int32_t outer = kNoHandler;
};

// A place where machine code can take over: the start of a function, a loop's head, or where a generator resumes.
struct Entry {
  enum class Place : uint8_t { Call, Loop, Resume };

  int32_t countdown = 0;  // passes until the JIT is next asked; it stays at 0 once there is machine code
  uint32_t target = 0;
  const void* native = nullptr;
  Place place = Place::Call;
  uint8_t compilations = 0;
  bool warm = false;
  bool delegates = false;          // Resume: inside `yield from`
  int32_t receiver = kNoRegister;  // Resume: where a sent value goes
  int32_t saved = 0;               // Loop and Resume: how many registers are in use
  uint32_t end = 0;                // Loop: the instruction after its last jump back
};

struct GlobalSite {
  Value* address;
  Str* name;
  Value builtin;        // what the name means while the variable is unbound, or absent
  bool stable = false;  // it never changes once it is bound
};

// What an attribute's name means for one type of receiver, or for one class or module.
struct Lookup {
  enum class Way : uint8_t {
    General,      // ask the runtime
    Slot,         // of an Instance; absent there means General
    LateSlot,     // likewise, but older instances may be too small to have it
    Method,       // `value` takes the receiver as its first argument
    MethodOrOwn,  // likewise, unless the receiver's own dict has the name
    ClassMethod,  // `value` takes the class
    Constant,     // `value`
    Variable,     // `*address`; absent there means General
    Property,     // the result of calling `value`
    TupleField,   // item `slot` of a named tuple
  };

  uintptr_t key = 0;  // see lookup_key()
  Way way = Way::General;
  uint32_t slot = 0;
  Value value;  // borrowed from the class
  Value* address = nullptr;
};

struct AttributeSite {
  static constexpr size_t kMostOthers = 15;

  Str* name = nullptr;
  Lookup first;  // its key is 0 until the site has run
  std::vector<Lookup> others;
  Type* after = nullptr;  // for LoadSuper, the class whose successors the lookups searched

  const Lookup* find(uintptr_t key) const {
    if (first.key == key) [[likely]]
      return &first;
    for (const Lookup& other : others) {
      if (other.key == key) return &other;
    }
    return nullptr;
  }
};

// How to find, without running the program's code, the place that an assignment is about to store into.
// The steps are in postfix order.
struct PathStep {
  enum class Action : uint8_t { Register, Cell, Address, Constant, Attribute, Item, Arithmetic, Length, Tuple };

  Action action;
  int32_t number = 0;  // a register, a BinaryOp or a count
  Value value;         // a constant or a name
  Value* address = nullptr;
  // For an attribute, where it was last found.
  mutable Type* type = nullptr;
  mutable uint64_t epoch = 0;
  mutable uint32_t slot = 0;
};
using SlotPath = std::vector<PathStep>;

// A compiled function, class body or module. It is never freed.
struct Code {
  Entry entry;
  const void* call_target = nullptr;  // what machine code calls
  const Value* constants = nullptr;   // the end of constant_storage, for negative operands
  int32_t frame_size = 0;
  int32_t bound_count = 0;    // registers that the caller fills: parameters, then captured cells
  int32_t simple_arity = -1;  // the argument count that needs no binding at all
  int32_t variable_count = 0;
  int32_t kept_count = 0;  // registers that outlive the frame: the variables of `__main__`

  // Parameters are in this order: positional, keyword-only, *args, **kwargs.
  int32_t positional_count = 0;
  int32_t positional_only_count = 0;
  int32_t keyword_only_count = 0;
  int32_t cell_count = 0;
  bool has_varargs = false;
  bool has_varkeywords = false;
  bool is_generator = false;
  bool is_library = false;
  std::vector<Str*> parameter_names;

  std::vector<Instruction> instructions;
  std::vector<Origin> origins;
  std::vector<Value> constant_storage;
  std::vector<Handler> handlers;
  std::vector<Entry> entries;
  std::vector<GlobalSite> globals;
  std::vector<AttributeSite> attributes;
  std::vector<SlotPath> paths;  // numbered from 1

  // For `__main__`: which variables other code reads through their address, and which are bound only once.
  std::vector<bool> shared;
  std::vector<bool> stable;

  Str* name = nullptr;
  Str* qualified_name = nullptr;
  Value doc = Value::none();
  rt::Module* module = nullptr;
  const Program* program = nullptr;
  jit::Profile* profile = nullptr;

  size_t index_of(const Instruction* instruction) const {
    return static_cast<size_t>(instruction - instructions.data());
  }
  int32_t parameter_count() const { return bound_count - cell_count; }
};

// These opcodes are in the order of the runtime's operators.
constexpr BinaryOp binary_op_of(Opcode opcode) {
  return static_cast<BinaryOp>(static_cast<int>(opcode) - static_cast<int>(Opcode::Add));
}
constexpr CompareOp comparison_of(Opcode opcode) {
  return static_cast<CompareOp>(static_cast<int>(opcode) - static_cast<int>(Opcode::JumpIfLess));
}

inline Value read_operand(const Value* registers, const Value* constants, int32_t operand) {
  return (operand < 0 ? constants : registers)[operand];
}

}  // namespace eml::vm
