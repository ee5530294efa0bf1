#pragma once

#include "runtime/core/ref.h"

namespace eml::vm {
struct Frame;
}

namespace eml::rt {

// The exception that an `except` block is handling. Each running generator adds a link of its own.
struct HandledException {
  Value exception;  // owned; absent outside a handler
  HandledException* outer = nullptr;
};

// An unused heap cell. Its first word overlays Object::references and Object::kind, which is Kind::Free.
struct FreeCell {
  uint64_t header;
  FreeCell* next;
};

inline constexpr size_t kCellUnit = 16;
inline constexpr size_t kLargestCell = 512;
inline constexpr size_t kSizeClasses = kLargestCell / kCellUnit + 1;

// Reasons to stop at the next safe point.
enum class Request : uint8_t { Interrupt = 1, Collect = 2, Finalize = 4, Signal = 8, SwitchThread = 16 };

// Everything that is global to a run, in one block, which machine code reaches through one register.
struct State {
  // Frames must start below this. A request lowers it to zero, so that one comparison checks for both.
  volatile uintptr_t stack_limit = 0;
  uintptr_t stack_end = 0;    // what stack_limit is while nothing is requested
  int64_t calls_left = 1000;  // the recursion limit less the current depth
  int64_t recursion_limit = 1000;
  int64_t steps_left = 0;
  Value* stack_top = nullptr;  // where the next call from native code puts its frame
  vm::Frame* frame = nullptr;  // the innermost one that is running
  Value exception;             // owned; the one being raised, or absent
  HandledException* handled = nullptr;
  HandledException outermost_handled;
  volatile uint32_t requests = 0;
  FreeCell* free_cells[2][kSizeClasses] = {};  // by whether tracked, then by size class
};

extern constinit State state;

// Safe to call from a signal handler.
void request(Request reason);
// Raises KeyboardInterrupt, collects cycles or runs finalizers, as requested.
Status serve_requests();
// Any native loop that the program can make endless calls this.
inline Status poll() {
  if (state.requests != 0) [[unlikely]]
    return serve_requests();
  return Ok{};
}

}  // namespace eml::rt
