#pragma once

#include "runtime/core/ref.h"

// Threads take turns: only the one that holds the interpreter lock may touch an object or rt::state.
namespace eml::rt {

// How the lock changes hands. These are null while there is only one thread. They keep errno.
struct InterpreterLock {
  void (*release)() = nullptr;
  void (*acquire)() = nullptr;
  void (*hand_over)() = nullptr;  // serves Request::SwitchThread
};

inline constinit InterpreterLock interpreter_lock;
// Serves Request::Signal.
using SignalServer = Status (*)();
inline constinit SignalServer signal_server = nullptr;

// Lets other threads run for as long as it lives, around a call that may block or take long. Memory that the call
// uses must be kept from moving or being freed: hold a reference to what is immutable, and a Buffer of the rest.
class Unlocked {
 public:
  Unlocked() : acquire_(interpreter_lock.acquire) {
    if (acquire_) [[unlikely]]
      interpreter_lock.release();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    if (acquire_) [[unlikely]]
      acquire_();
  }

 private:
  void (*const acquire_)();
};

}  // namespace eml::rt
