#pragma once

#include <iterator>

#include "vm/interpreter/tier.h"
#include "vm/machine.h"

// The machine's own state, and the functions that its parts and the JIT share.
namespace eml::vm {

// What the VM keeps for each thread, beside the thread's part of rt::State.
struct ThreadSettings {
  uintptr_t native_stack_limit = 0;
  // Owned, or absent.
  Value trace_function;
  Value profile_function;
  Value first_iteration_hook;
  Value finalizer_hook;
  int64_t origin_tracking_depth = 0;
  bool is_in_monitor = false;  // a trace or profile function is running
};

struct Core {
  Options options;
  Tier tier;
  ThreadSettings thread;
  Value known_builtins[std::size(kKnownBuiltinNames)];  // by KnownBuiltin; each lasts as long as the process
  // Some thread has a trace or profile function, so machine code is not entered.
  bool is_monitored = false;
  bool marks_lines = false;
  // 0, or 2 more than twice the number of the LineSite being run, plus 1 if by machine code.
  volatile uintptr_t current_line = 0;
};

extern constinit Core core;

inline Value known_builtin(KnownBuiltin which) { return core.known_builtins[static_cast<size_t>(which)]; }

// Runs state.frame from `next`, or raises the pending exception there, and goes on until `base` has yielded or has had
// its end_frame(). Returns the owned result, or absent. The frames above `base` are calls that it has under way.
Value interpret(Frame* base, Instruction* next, bool raising) noexcept;

// As run_call(), by way of a whole frame and the entry's countdown.
Value push_and_run(Function* function, int32_t filled) noexcept;

// Calls a function whose first registers are filled in next_frame(). It takes over those, and a count of the function.
[[gnu::always_inline]] inline Value run_call(Function* function, int32_t filled) noexcept {
  const void* target = function->code->call_target;
  if (target == nullptr || core.is_monitored) return push_and_run(function, filled);
  Frame* const frame = next_frame();
  frame->caller = state.frame;
  frame->function = function;
  const Value result = core.tier.enter(frame, target).value;
  state.frame = frame->caller;
  state.stack_top = reinterpret_cast<Value*>(frame);
  release(function);
  return result;
}

[[gnu::always_inline]] inline Value run_call(Function* function) {
  return run_call(function, function->code->parameter_count());
}
// For a frame just pushed that has failed the quick checks: serves requests, or raises RecursionError.
bool admit_frame() noexcept;

inline bool has_native_room() {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > core.thread.native_stack_limit;
}

// For an entry whose countdown has run out: whether to run its machine code.
bool is_ready(Frame* frame, Entry& entry) noexcept;
// Counts one pass through an entry, and says whether to run its machine code.
inline bool pass_entry(Frame* frame, Entry& entry) {
  if (entry.countdown > 0) {
    --entry.countdown;
    return false;
  }
  return (entry.native != nullptr && !core.is_monitored && has_native_room()) || is_ready(frame, entry);
}

// Runs a pushed or resumed frame from an entry until it yields or ends.
inline Value run_from(Frame* frame, Entry& entry) {
  if (!pass_entry(frame, entry)) return interpret(frame, frame->code->instructions.data() + entry.target, false);
  const NativeExit exit = core.tier.run(frame, entry.native);
  return exit.next == nullptr ? exit.value : interpret(frame, exit.next, exit.value.is_absent());
}

[[gnu::cold]] rt::Failure raise_too_deep();
// Raises a new exception whose cause is the pending one.
[[gnu::cold]] rt::Failure raise_from_pending(Type& type, std::initializer_list<rt::Piece> message);
// Turns running out of memory into MemoryError.
[[gnu::cold]] rt::Failure raise_out_of_memory() noexcept;

}  // namespace eml::vm
