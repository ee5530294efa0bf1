#pragma once

// Lets compiled code and caches assume a fact, and learn when it stops being true.
//
// Invariant: a watcher that was added, and not removed, is told exactly once: when the watchpoint fires or is
// destroyed. It is then no longer on the list, and must not call `remove` on a watchpoint that has told it, which may
// be gone.
#include <vector>

namespace eml::rt {

class Watchpoint;

struct Watcher {
  // Runs no Python code. It may remove watchers from any watchpoint, and destroy this watcher or others.
  virtual void on_broken() noexcept = 0;
  // Called just before `on_broken`, for a watcher that keeps a list of watchpoints to `remove` itself from.
  virtual void forget(Watchpoint&) noexcept {}

 protected:
  ~Watcher() = default;
};

// One word, which is zero while nobody watches: zeroed memory is a valid watchpoint.
class Watchpoint {
 public:
  constexpr Watchpoint() = default;
  Watchpoint(const Watchpoint&) = delete;
  Watchpoint& operator=(const Watchpoint&) = delete;
  ~Watchpoint() { fire(); }

  bool is_watched() const { return watchers_ != nullptr; }
  void add(Watcher* watcher);     // Once for each watcher.
  void remove(Watcher* watcher);  // Does nothing if the watcher is not there.
  // Tells every watcher. Afterwards the watchpoint can be watched again.
  void fire() {
    if (is_watched()) [[unlikely]]
      tell_watchers();
  }

 private:
  void tell_watchers();
  Watcher* take_last();

  std::vector<Watcher*>* watchers_ = nullptr;  // Never empty.
};

static_assert(sizeof(Watchpoint) == sizeof(void*));

}  // namespace eml::rt
