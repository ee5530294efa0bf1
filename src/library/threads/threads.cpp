#include "library/threads/threads.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "library/collections/context_variables.h"
#include "library/host.h"
#include "library/system/callbacks.h"
#include "library/system/signals.h"
#include "library/system/system_call.h"
#include "library/threads/thread_types.h"
#include "platform/signals.h"
#include "platform/stack.h"
#include "platform/turn_lock.h"
#include "runtime/core/interpreter_lock.h"
#include "runtime/object/object_model.h"
#include "vm/interpreter/thread_state.h"
#include "vm/objects/traceback.h"

namespace eml::rt {
namespace {

// A thread's stack costs only address space until it is used, but a sandbox has little of that.
constexpr size_t kUsualStackBytes = size_t{256} << 20;
constexpr size_t kConfinedStackBytes = size_t{4} << 20;
// The system's own stack is needed only to get onto ours.
constexpr size_t kLandingStackBytes = size_t{256} << 10;

constinit Thread first_thread;
constinit Thread* main_thread = &first_thread;
constinit thread_local Thread* this_thread = nullptr;
constinit TurnLock turns;
constinit bool winds_down = false;
// Stopped threads can still wake, so the lock must go on changing hands.
constinit bool has_stopped_threads = false;

// All but the main one and those that were stopped.
std::vector<Thread*>& other_threads() {
  static auto* const threads = new std::vector<Thread*>;
  return *threads;
}

[[noreturn]] void park() {
  turns.give();
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  for (const uint32_t word = 0;;) wait_on_word(word, 0, Deadline(kForever));
}

Nanoseconds patience_now() {
  return std::max<Nanoseconds>(static_cast<Nanoseconds>(std::min(switch_interval, 1e6) * kSecond), 1000);
}

void suspend() {
  this_thread = running_thread;
  this_thread->patience = patience_now();
  this_thread->machine->suspend();
}

void acquire() {
  const int error = errno;
  turns.take(this_thread->patience, [] { request(Request::SwitchThread); });
  if (this_thread->is_stopped && this_thread->files_in_use == 0) park();
  running_thread = this_thread;
  running_thread->machine->resume();
  if (running_thread->is_stopped) request(Request::SwitchThread);
  // The request may have been served by a thread that could not run the handler.
  if (running_thread == main_thread && has_noted_signals()) request(Request::Signal);
  errno = error;
}

void release() {
  const int error = errno;
  suspend();
  turns.give();
  errno = error;
}

void hand_over() {
  suspend();
  if (this_thread->is_stopped) park();
  turns.hand_over();
  acquire();
}

// What a new thread is to do. It is freed by that thread, with the lock.
struct Task {
  Ref function;
  Ref arguments;
  Ref keywords;
  void (*finish)(Value token);
  Ref token;
};

// Lives on the stack of the starting thread, which waits for `outcome`.
struct Start {
  static constexpr uint32_t kReady = 1;
  static constexpr uint32_t kFailed = 2;

  Task* task;
  Thread* thread;
  size_t stack_bytes;
  uint32_t outcome = 0;

  void report(uint32_t result) {
    __atomic_store_n(&outcome, result, __ATOMIC_SEQ_CST);
    wake_one(outcome);
  }
};

void perform(const Task& task) {
  try {
    const Dict* keywords = task.keywords ? task.keywords.as<Dict>() : nullptr;
    if (call_with_keywords(task.function, task.arguments.as<Tuple>()->span(), keywords) || catch_exception(system_exit))
      return;
    if (!ignore_failure_of("thread started by", task.function).ok()) fail_main_thread(take_exception());
  } catch (const std::bad_alloc&) {
    vm::raise_out_of_memory();
    report_unraisable({"Exception ignored in a thread"});
  }
}

void release_belongings(Thread* thread) {
  forget_locals(thread);
  replace(thread->task, Value::absent());
  replace(thread->event_loop, Value::absent());
  release_thread_context();
}

void run_thread(Task* task, Thread* thread) {
  acquire();
  perform(*task);
  // Whoever joins the thread must find all that it held gone.
  task->function = task->arguments = task->keywords = {};
  release_belongings(thread);
  if (task->finish != nullptr) task->finish(task->token);
  delete task;
  thread->machine->retire();
  std::erase(other_threads(), thread);
  if (other_threads().empty() && !has_stopped_threads) interpreter_lock = {};
  turns.give();
}

void* enter_thread(void* data) {
  auto* start = static_cast<Start*>(data);
  try {
    run_on_large_stack(
        [&] {
          vm::ThreadState machine;
          Task* task = start->task;
          const std::unique_ptr<Thread> thread(this_thread = start->thread);
          thread->machine = &machine;
          std::exchange(start, nullptr)->report(Start::kReady);
          run_thread(task, thread.get());
        },
        start->stack_bytes);
  } catch (const std::bad_alloc&) {
    if (start == nullptr) throw;
    start->report(Start::kFailed);
  }
  return nullptr;
}

bool launch(Start& start) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes, kLandingStackBytes);
  const int error = pthread_create(&start.thread->identifier, &attributes, enter_thread, &start);
  pthread_attr_destroy(&attributes);
  if (error != 0) return false;
  while (__atomic_load_n(&start.outcome, __ATOMIC_SEQ_CST) == 0) wait_on_word(start.outcome, 0, Deadline(kForever));
  return start.outcome == Start::kReady;
}

}  // namespace

constinit Thread* running_thread = &first_thread;
constinit uint32_t process_generation = 1;
constinit double switch_interval = 0.005;
constinit size_t wanted_stack_bytes = 0;

bool is_main_thread() { return running_thread == main_thread; }
pthread_t main_thread_identifier() { return main_thread->identifier; }
size_t count_other_threads() { return other_threads().size(); }
bool is_winding_down() { return winds_down; }

std::vector<Thread*> all_threads() {
  std::vector<Thread*> threads = other_threads();
  threads.push_back(main_thread);
  return threads;
}

Result<pthread_t> to_live_thread(Value identifier) {
  const pthread_t wanted = EML_TRY(to_bit_mask(identifier));
  const auto matches = [&](const Thread* thread) { return thread->identifier == wanted; };
  if (std::ranges::any_of(all_threads(), matches)) return wanted;
  return raise_os_error(ESRCH);
}

Ref current_frames() {
  running_thread->machine = &vm::ThreadState::current();
  Ref frames = make_dict();
  for (const Thread* thread : all_threads()) {
    vm::Frame* frame = thread->machine->innermost_frame();
    if (frame != nullptr) EML_TRY(dict_set(frames.as<Dict>(), make_unsigned(thread->identifier), vm::object_of(frame)));
  }
  return frames;
}

Result<pthread_t> start_thread(Value function, Value arguments, Value keywords, void (*finish)(Value token),
                               Value token) {
  if (winds_down)
    return raise(*find_exception_type("PythonFinalizationError"), {"can't create new thread at interpreter shutdown"});
  // Threads take turns, so heaps of their own would only waste memory.
  mallopt(M_ARENA_MAX, 1);
  auto task = std::make_unique<Task>(Task{function, arguments, keywords, finish, token});
  auto thread = std::make_unique<Thread>();
  thread->patience = patience_now();
  other_threads().reserve(other_threads().size() + 1);
  running_thread->machine = &vm::ThreadState::current();
  Start start{task.get(), thread.get(),
              host().has_files ? std::max(kUsualStackBytes, wanted_stack_bytes * 2) : kConfinedStackBytes};
  if (!launch(start)) return raise(runtime_error, {"can't start new thread"});
  // The new thread owns both now, and waits for the lock.
  std::ignore = task.release();
  other_threads().push_back(thread.release());
  interpreter_lock = {release, acquire, hand_over};
  return other_threads().back()->identifier;
}

void stop_other_threads() {
  winds_down = true;
  has_stopped_threads |= !other_threads().empty();
  for (Thread* thread : std::exchange(other_threads(), {})) thread->is_stopped = true;
  finish_other_handles();
}

void become_only_thread() {
  new (&turns) TurnLock;
  interpreter_lock = {};
  has_stopped_threads = false;
  ++process_generation;
  // A pool's worker that a task forked is not in that task.
  replace(running_thread->task, Value::absent());
  std::vector<Thread*> lost = std::exchange(other_threads(), {});
  lost.push_back(std::exchange(main_thread, running_thread));
  std::erase(lost, running_thread);
  for (Thread* thread : lost) thread->is_stopped = true;
  finish_other_handles();
  for (const Thread* thread : lost) forget_locals(thread);
}

void reset_threads() {
  main_thread->identifier = pthread_self();
  stop_other_threads();
  release_belongings(main_thread);
  winds_down = false;
  wanted_stack_bytes = 0;
  switch_interval = 0.005;
}

}  // namespace eml::rt
