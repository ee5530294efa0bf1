#pragma once

#include "vm/interpreter/frame.h"

namespace eml::vm {

// Python's frame object. While its frame runs or is suspended it only points there. If it outlives the frame, it takes
// the variables into storage of its own, which follows it.
struct FrameObject : Object {
  Frame* frame = nullptr;
  Ref code;
  Ref function;
  Ref back;  // set once it has the variables
  Ref trace;
  Ref extra_locals;          // a Dict of the names written to f_locals that are no variables, or empty
  Ref overwritten;           // a List of what writes to f_locals replaced, which CPython keeps; or empty
  uint32_t traced_line = 0;  // of the last line event
  bool owes_line = false;    // the next line is reported even if it is that one
  bool is_starting = false;  // its call is being reported
  bool is_in_generator = false;
  bool is_cleared = false;
  bool traces_lines = true;
  bool traces_opcodes = false;
  Frame own;

  bool is_detached() const { return frame == &own; }
  // Stops pointing at the frame. Its own variables are then unbound.
  void detach_empty();
  void traverse(rt::Visitor visitor);
};

struct Traceback : Object {
  Ref next;
  Ref frame;              // a FrameObject
  int32_t last_byte = 0;  // tb_lasti: twice the instruction's index
  int32_t line = -1;      // unless given, it is looked up when asked for

  Code* code() const { return frame.as<FrameObject>()->code.as<Code>(); }
  void traverse(rt::Visitor visitor) {
    visitor(next);
    visitor(frame);
  }
};

extern constinit Type frame_type, frame_locals_type, traceback_type;

// Borrowed from the frame.
FrameObject* object_of(Frame* frame);
// The object of a call that has ended at this position. Its `back` is left to fill in.
Ref make_ended_frame(Function* function, Code* code, size_t position, std::span<const Ref> variables);
uint32_t line_of(const Frame* frame);
// The place of the instruction, or zeros if there is none.
SourceSpan span_of(const Traceback* traceback);
// f_locals, and what locals() gives: for a function a write-through view and a snapshot, else both the mapping itself.
Ref locals_view(FrameObject* frame);
Ref locals_snapshot(Frame* frame);

// Notes that the pending exception has reached this frame's position.
void add_traceback(Frame* frame) noexcept;
void extend_traceback(rt::Exception* exception, FrameObject* frame, size_t position);

}  // namespace eml::vm
