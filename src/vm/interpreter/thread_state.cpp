#include "vm/interpreter/thread_state.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "platform/stack.h"
#include "runtime/core/hooks.h"
#include "vm/interpreter/monitor.h"

namespace eml::vm {
namespace {

constexpr size_t kMostStackBytes = size_t{1} << 30;
constexpr size_t kLeastStackBytes = size_t{1} << 20;
// Arguments are bound, and machine code inlines calls, before the limit is checked.
constexpr size_t kStackSlack = size_t{128} << 10;
constexpr int64_t kRecursionLimit = 1000;

constinit ThreadState* running = nullptr;

std::vector<ThreadState*>& listed() {
  static auto* const threads = new std::vector<ThreadState*>;
  return *threads;
}

void release_settings(ThreadSettings& settings) {
  set_monitor(settings.trace_function, Value::absent());
  set_monitor(settings.profile_function, Value::absent());
  replace(settings.first_iteration_hook, Value::absent());
  replace(settings.finalizer_hook, Value::absent());
  settings.origin_tracking_depth = 0;
}

}  // namespace

// Pages cost nothing until they are touched.
ThreadState::ThreadState() {
  const size_t native_room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack_limit;
  for (stack_bytes_ = std::clamp(std::bit_ceil(native_room), kLeastStackBytes, kMostStackBytes);; stack_bytes_ /= 2) {
    void* memory =
        mmap(nullptr, stack_bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    stack_top_ = stack_ = static_cast<Value*>(memory);
    if (memory != MAP_FAILED) break;
    if (stack_bytes_ <= kLeastStackBytes) throw std::bad_alloc();
  }
  // What is left below this is for natives, which check the stack less often than calls do.
  settings_.native_stack_limit = stack_limit + native_room / 8;
}

ThreadState::~ThreadState() {
  EML_ASSERT(running != this);
  munmap(stack_, stack_bytes_);
}

ThreadState& ThreadState::current() { return *running; }

const std::vector<ThreadState*>& ThreadState::all() { return listed(); }

void ThreadState::resume() {
  if (!std::exchange(is_listed_, true)) listed().push_back(this);
  running = this;
  state.stack_top = stack_top_;
  state.frame = frame_;
  state.calls_left = state.recursion_limit - depth_;
  state.exception = std::exchange(exception_, Value::absent());
  state.handled = handled_;
  core.thread = settings_;
  state.stack_end = reinterpret_cast<uintptr_t>(stack_) + stack_bytes_ - kStackSlack;
  // In this order, a request made meanwhile is not lost.
  state.stack_limit = state.stack_end;
  if (state.requests != 0) state.stack_limit = 0;
}

void ThreadState::suspend() {
  if (rt::hooks.before_cleanup != nullptr) rt::hooks.before_cleanup();
  EML_ASSERT(running == this);
  stack_top_ = state.stack_top;
  frame_ = state.frame;
  depth_ = state.recursion_limit - state.calls_left;
  exception_ = std::exchange(state.exception, Value::absent());
  handled_ = state.handled;
  settings_ = core.thread;
  running = nullptr;
}

void ThreadState::retire() {
  EML_ASSERT(state.frame == nullptr);
  release_settings(core.thread);
  replace(outermost_handled_.exception, Value::absent());
  replace(state.exception, Value::absent());
  std::erase(listed(), this);
  suspend();
}

void start_main_thread() {
  static ThreadState* main_thread = nullptr;
  if (running != nullptr) running->retire();
  delete main_thread;
  main_thread = nullptr;
  main_thread = new ThreadState;
  state.recursion_limit = kRecursionLimit;
  main_thread->resume();
  refresh_dispatch();
}

}  // namespace eml::vm
