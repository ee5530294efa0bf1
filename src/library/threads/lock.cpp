#include "library/threads/lock.h"

#include <cerrno>

#include "library/system/signals.h"
#include "library/threads/threads.h"
#include "runtime/core/interpreter_lock.h"

namespace eml::rt {

Result<bool> Lock::wait(Nanoseconds timeout) {
  const Deadline deadline(timeout);
  for (;;) {
    // Handlers run while this thread is not counted as a waiter, since they may use this lock.
    EML_TRY(run_signal_handlers());
    if (try_acquire()) return true;
    ++waiters_;
    const uint32_t seen = releases_;
    int error = 0;
    {
      const Unlocked unlocked;
      if (wait_on_word(releases_, seen, deadline) != 0) error = errno;
    }
    --waiters_;
    claimed_in_ = 0;
    if (std::exchange(is_handed_over_, false) || try_acquire()) return true;
    if (error == ETIMEDOUT || deadline.left() == 0) return false;
    if (error == 0) claimed_in_ = process_generation;
  }
}

void Lock::release_to_waiter() {
  if (is_handed_over_) return;  // it is already on its way to one
  is_held_ = is_handed_over_ = std::exchange(claimed_in_, 0) == process_generation;
  __atomic_add_fetch(&releases_, 1, __ATOMIC_RELAXED);
  wake_one(releases_);
}

}  // namespace eml::rt
