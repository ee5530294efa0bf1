#pragma once

#include "jit/unit.h"

namespace eml::jit {

// What the exit stub pushes.
struct SavedRegisters {
  std::array<uint64_t, kMachineRegisters> machine;
};

// What machine code returns: a frame's result, or a vm::LoopExit.
struct ExitResult {
  uint64_t first;
  uint64_t second;
};

// Puts the frames as the interpreter keeps them, and has it finish them. A loop's own frame is left to its caller.
ExitResult take_exit(Exit* exit, const SavedRegisters* saved, Value* registers) noexcept;

// In jit.cpp: learns from an exit, and drops the unit if it is taken often.
void note_exit(Exit& exit, const Value* frame_registers);

// While guards are made to fail, how many more will pass.
extern constinit int32_t guards_until_failure;

}  // namespace eml::jit
