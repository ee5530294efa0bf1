#pragma once

#include "vm/objects/function.h"

// Frames are linked from state.frame. A call's frame is on the stack at state.stack_top, and a generator's is inside
// the generator. The registers follow the frame, and each holds a value: an owned one, or no object at all.
namespace eml::vm {

struct FrameObject;

// What machine code says of the call that it is in. The JIT extends it with where the values are.
struct NativeSite {
  Instruction* position = nullptr;  // in the frame's own code
  bool has_inlined_frames = false;
};

struct Frame {
  Frame* caller;
  Function* function;     // owned; null once the frame has ended
  Code* code;             // the function's, when it was called
  Instruction* position;  // the last instruction that could run other code; where a generator is suspended
  // Not null while machine code runs the frame. `position` and the registers are then stale, and inlined calls have no
  // frames, until Tier::reveal.
  const NativeSite* native_site;
  FrameObject* object;  // owned; made only when the program asks, or for a traceback

  Value* registers() { return reinterpret_cast<Value*>(this + 1); }
  Value* end() { return registers() + code->frame_size; }
};

// From the top down, as CPython empties a frame, so an inner loop's generator is closed before an outer one's.
inline void release_registers(const Value* begin, Value* end) {
  while (end > begin) rt::replace(*--end, Value::absent());
}

// For a frame on the stack: it may write a few registers past `end`, where nothing lives.
inline void blank_registers(Value* begin, const Value* end) {
  do {
    begin[0] = begin[1] = begin[2] = begin[3] = Value::absent();
    begin += 4;
  } while (begin < end);
}

// Where the next call's frame goes. Its arguments are put there first.
inline Frame* next_frame() { return reinterpret_cast<Frame*>(state.stack_top); }

// Makes it the innermost frame and counts the call. It takes over a count of the function.
inline void push_frame(Frame* frame, Function* function, Code* code) {
  EML_ASSERT(frame == next_frame() && code->encoded_body.empty());
  *frame = {state.frame, function, code, code->instructions.data(), nullptr, nullptr};
  state.frame = frame;
  state.stack_top = frame->registers() + code->frame_size;
  --state.calls_left;
}

// For an ending frame that has an object: gives it the variables if anything else holds it, and lets go of it.
void detach_frame_object(Frame* frame) noexcept;

// Unlinks a frame that returns or raises, and releases what it holds, which is in its first `in_use` registers.
inline void end_frame(Frame* frame, int32_t in_use) {
  EML_ASSERT(state.frame == frame && frame->native_site == nullptr);
  state.frame = frame->caller;
  if (frame->object != nullptr) [[unlikely]]
    detach_frame_object(frame);
  Function* const function = std::exchange(frame->function, nullptr);
  for (int32_t i = in_use; i > 0;) release(frame->registers()[--i]);
  release(function);
}

// Undoes the rest of push_frame(), after end_frame().
inline void pop_frame(Frame* frame) {
  state.stack_top = reinterpret_cast<Value*>(frame);
  ++state.calls_left;
}

// The innermost frame that programs can see, and the one that called it; null if there is none.
Frame* visible_frame();
Frame* visible_caller(Frame* frame);
Instruction* position_of(const Frame* frame);
// Brings the frame's registers up to date, and has the interpreter go on with it.
void reveal(Frame* frame);

}  // namespace eml::vm
