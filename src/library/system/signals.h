#pragma once

#include <csignal>

#include "runtime/core/ref.h"

// The program's handlers of signals, which run on the main thread.
namespace eml::rt {

// Makes Ctrl-C raise KeyboardInterrupt. A second one, while the first is still waiting, ends the process.
void catch_interrupts();

// Runs the handlers of the signals that have come. Unlike poll(), it runs no finalizer and no other thread.
Status run_signal_handlers();

// Acts as if the signal had come, if the program handles it.
Status simulate_signal(Value number);

// Waits for something to read, while other threads run. False as soon as a signal waits to be handled.
[[nodiscard]] bool wait_for_input(int descriptor);

// From an iterable of signal numbers.
Result<sigset_t> to_signal_set(Value numbers);

// Has the main thread raise a fatal exception that ended another, waking it if it waits.
void fail_main_thread(Ref exception);
Status raise_if_thread_failed();

// In the child of a fork, which must not handle its parent's.
void forget_noted_signals();
// Puts back the actions that the program replaced.
void reset_signals();

}  // namespace eml::rt
