#pragma once

#include "platform/waiting.h"
#include "runtime/core/ref.h"

namespace eml::rt {

// A lock between the program's threads. The interpreter lock guards it, so it costs nothing until one has to wait.
class Lock {
 public:
  bool is_held() const { return is_held_; }
  bool try_acquire() { return !std::exchange(is_held_, true); }
  // False if the time runs out. It fails if the handler of a signal raises meanwhile.
  Result<bool> acquire(Nanoseconds timeout = kForever) {
    if (try_acquire()) return true;
    if (timeout == 0) return false;
    return wait(timeout);
  }
  void release() {
    if (waiters_ == 0) [[likely]] {
      is_held_ = false;
    } else {
      release_to_waiter();
    }
  }

 private:
  Result<bool> wait(Nanoseconds timeout);
  void release_to_waiter();

  uint32_t releases_ = 0;  // the word that waiters sleep on
  uint32_t waiters_ = 0;
  // A waiter that was woken in vain claims the next release, so that it cannot starve. The claim names a process,
  // since a child of fork() has lost the waiters.
  uint32_t claimed_in_ = 0;
  bool is_held_ = false;
  bool is_handed_over_ = false;  // held, for whichever waiter wakes first
};

}  // namespace eml::rt
