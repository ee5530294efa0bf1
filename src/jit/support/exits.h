#pragma once

#include "jit/support/unit.h"

// From machine code back to the interpreter's frames.
namespace eml::jit {

// What lies just below a unit's stack pointer while it leaves, or frees an object.
struct SavedRegisters {
  uint64_t words[32];
  uint64_t stack_bytes;  // take_exit() says here how much of the stack is the unit's
  const void* return_address;

  uint64_t* stack() { return reinterpret_cast<uint64_t*>(this + 1); }
};

// A generator's unit keeps these at the bottom of its stack.
inline constexpr int32_t kWorkAreaWord = 0;
inline constexpr int32_t kFrameWord = 1;

// Revealing a frame cannot fail, so the memory for it is taken when a unit is installed.
void reserve_for_exits();
// Rebuilds the frames, and runs those of inlined calls to their end; and the frame itself if the unit runs a call.
vm::NativeExit take_exit(Site* site, SavedRegisters* saved, vm::Frame* frame) noexcept;
// Destroys an object where finalizers may run, and says whether the code must now leave.
bool destroy_at_site(Site* site, SavedRegisters* saved, vm::Frame* frame, Value object) noexcept;
// Must precede anything that could look at frames in the middle of that. The code then leaves.
void show_releasing_frame() noexcept;
// Destroys an object as a call returns, or one that cannot have a finalizer. `top` is past all frames that are in use.
void destroy_unseen(Value object, vm::Frame* frame, Value* top) noexcept;
// Runs a call from machine code, which has filled in `caller`, the parameters, and `function` with no count.
Value interpret_call(vm::Frame* frame) noexcept;

// See Tier::reveal. The second takes the link that leads to the frame.
void reveal_frame(vm::Frame* frame) noexcept;
void reveal_at(vm::Frame*& link) noexcept;

}  // namespace eml::jit
