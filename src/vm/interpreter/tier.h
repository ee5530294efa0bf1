#pragma once

#include "vm/interpreter/frame.h"

namespace eml::vm {

// How machine code stopped. With a null `next`, the frame has yielded or has had its end_frame(), and `value` is the
// owned result, or absent for an exception. Otherwise the interpreter goes on at `next` in state.frame, which may be
// that of an inlined call, pushed as the Call instruction would have; an absent `value` then means to raise there.
struct NativeExit {
  Value value;
  Instruction* next;
};

// What a JIT offers the interpreter.
struct Tier {
  int32_t first_countdown = INT32_MAX;
  // An entry's countdown has run out. It sets the countdown again, or the entry's machine code.
  void (*on_hot)(Frame* frame, Entry* entry) = nullptr;
  void (*on_watched)(Frame* frame, Instruction* instruction) = nullptr;
  // An exception has reached the position of a frame whose Code has a profile.
  void (*on_exception)(Frame* frame) = nullptr;
  // Runs state.frame, whose registers are all filled, from an entry.
  NativeExit (*run)(Frame* frame, const void* native) = nullptr;
  // Runs machine code, which leaves state.frame and state.stack_top anywhere. At a Code::call_target it runs a whole
  // call, and gives only `value`; the frame has only `caller`, the parameters, and `function` with no count. At an
  // Entry::resumption it does as `run`.
  NativeExit (*enter)(Frame* frame, const void* target) = nullptr;
  // For a frame with a native_site: fills in its position and registers, links the frames of inlined calls between it
  // and its callee (or as state.frame), and clears native_site. Its machine code leaves when the current call returns.
  void (*reveal)(Frame* frame) = nullptr;
  // The Code, which has a profile and no frame, is about to be freed or linked to other globals.
  void (*discard)(Code* code) = nullptr;
};

}  // namespace eml::vm
