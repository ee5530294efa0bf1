#pragma once

#include <pthread.h>

#include <vector>

#include "library/threads/lock.h"
#include "runtime/object/type.h"

namespace eml::vm {
class ThreadState;
}

// The program's threads. They are the system's, and take turns under the interpreter lock.
namespace eml::rt {

struct Thread {
  pthread_t identifier = 0;
  vm::ThreadState* machine = nullptr;
  Nanoseconds patience = 0;  // the switch interval, copied so that it can be read without the lock
  int files_in_use = 0;
  // It will not run again, but to finish with a file. Such a Thread is never freed.
  bool is_stopped = false;
  // What asyncio is running on it. Owned, or absent.
  Value event_loop;
  Value task;
};

// The one that holds the interpreter lock.
extern constinit Thread* running_thread;
// Grows by one in the child of each fork. It is never 0.
extern constinit uint32_t process_generation;
// How long, in seconds, a thread waits for its turn before it asks for it.
extern constinit double switch_interval;

bool is_main_thread();
pthread_t main_thread_identifier();
std::vector<Thread*> all_threads();
// Leaving out the main one.
size_t count_other_threads();
// An int as an identifier; ProcessLookupError unless that thread is running.
Result<pthread_t> to_live_thread(Value identifier);
// sys._current_frames()
Ref current_frames();

// Calls function(*arguments, **keywords) on a new thread, and then `finish(token)`. `keywords` may be absent.
Result<pthread_t> start_thread(Value function, Value arguments, Value keywords, void (*finish)(Value token),
                               Value token);
// What the program asked of threading.stack_size(), or 0.
extern constinit size_t wanted_stack_bytes;

// For the rest of the run, only this thread runs and no other can start.
void stop_other_threads();
bool is_winding_down();
// In the child of a fork.
void become_only_thread();
void reset_threads();

}  // namespace eml::rt
