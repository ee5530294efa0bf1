#pragma once

#include "vm/interpreter/core.h"

namespace eml::vm {

// One thread's stack of frames, and its share of the machine's state while another thread runs.
class ThreadState {
 public:
  // Make it on its own thread, where stack_limit (platform/stack.h) is set. It touches nothing shared.
  ThreadState();
  ThreadState(const ThreadState&) = delete;
  ThreadState& operator=(const ThreadState&) = delete;
  ~ThreadState();

  // The thread that holds the lock. The first is made by start_main_thread().
  static ThreadState& current();
  // Those that have run and not retired.
  static const std::vector<ThreadState*>& all();
  // Call these with the lock: on taking it, on giving it up, and in place of the last suspend().
  void resume();
  void suspend();
  void retire();

  // Whether the frame is a call's on this thread, and not a generator's.
  bool has_on_stack(const Frame* frame) const {
    return reinterpret_cast<uintptr_t>(frame) - reinterpret_cast<uintptr_t>(stack_) < stack_bytes_;
  }
  Frame*& innermost_frame() { return this == &current() ? state.frame : frame_; }
  ThreadSettings& settings() { return this == &current() ? core.thread : settings_; }

 private:
  Value* stack_ = nullptr;
  size_t stack_bytes_ = 0;
  Value* stack_top_ = nullptr;
  Frame* frame_ = nullptr;
  int64_t depth_ = 0;
  Value exception_;
  rt::HandledException outermost_handled_;
  rt::HandledException* handled_ = &outermost_handled_;
  ThreadSettings settings_;
  bool is_listed_ = false;
};

// Makes this thread the machine's only one, with no frames and the usual recursion limit.
void start_main_thread();

}  // namespace eml::vm
