#pragma once

#include <memory>

#include "jit/effects.h"

// What the interpreter has seen. Once code is warm, each instruction is watched for its next few runs, and again
// whenever machine code meets something there that it did not expect.
namespace eml::jit {

// The types of the values seen in one place, and their class if they all had the same one.
struct Seen {
  TypeSet types = 0;
  Type* type = nullptr;

  void note(Value value) {
    Type* actual = value.is_object() ? value.object()->type : nullptr;
    type = types == 0 || type == actual ? actual : nullptr;
    types |= type_set_of(value);
  }
};

struct Feedback {
  static constexpr size_t kMostCallees = 5;

  // Usually operands a, b and c; see observe() for the rest.
  std::array<Seen, 3> operands;
  TypeSet result = 0;
  uint8_t runs_to_watch = 0;
  bool has_failed = false;  // a guard did, and watching again did not explain it
  bool reached = false;
  bool frees = false;    // a store has dropped the last reference to the old value
  bool counted = false;  // a store has replaced an object
  bool has_other_callees = false;
  // A disguised Code for a function, or else the class or builtin itself.
  std::vector<Value> callees;
};

struct LoopFeedback {
  std::vector<Seen> registers;      // as each iteration ends
  bool starts_differently = false;  // so its first iteration is best compiled apart
};

struct Profile {
  explicit Profile(const Code& code) : instructions(code.instructions.size()), effects(code) {}

  std::vector<Feedback> instructions;
  std::map<uint32_t, LoopFeedback> loops;
  Effects effects;
};

// Starts watching all of the code, unless that has been done.
Profile& warm_up(Code* code);
void watch(Code* code, uint32_t position);
// A number that changes whenever more is learnt about this instruction.
size_t knowledge_of(const Code* code, uint32_t position);

// The special method that this instruction calls first on an instance of the class, or absent.
Value operator_method(Type* type, const Instruction& instruction);

void observe(Code* code, Instruction* instruction, const Value* registers) noexcept;

}  // namespace eml::jit
