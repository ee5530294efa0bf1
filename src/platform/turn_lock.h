#pragma once

#include <pthread.h>

#include <cstdint>

#include "platform/waiting.h"

namespace eml {

// A lock that is held for long stretches, and that a waiter asks for once it has waited long enough. So nothing needs
// a timer, and a holder that nobody waits for is never disturbed. It starts out taken.
class TurnLock {
 public:
  // Calls `ask` each time that one holder has kept it for `patience`.
  void take(Nanoseconds patience, void (*ask)());
  void give();
  // As give(), but if a thread is waiting, returns only once one has taken it.
  void hand_over();

 private:
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t given_ = PTHREAD_COND_INITIALIZER;
  pthread_cond_t taken_ = PTHREAD_COND_INITIALIZER;
  bool is_taken_ = true;
  int waiting_ = 0;
  uint64_t contested_turns_ = 0;  // how often it was taken by a thread that had to wait
};

}  // namespace eml
