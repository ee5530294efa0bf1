// Signals are only noted when they come. Whoever caught them acts on them later, where that is safe.
#pragma once

#include <cstdint>

namespace eml {

// The exit status after a Ctrl-C.
inline constexpr int kInterruptedStatus = 130;

enum class SignalAction : uint8_t { Default, Ignore, Note, Foreign };

struct SignalSettings {
  void (*on_noted)() = nullptr;  // called inside the handler
  int wakeup_descriptor = -1;    // gets each signal's number as a byte
  bool reports_full_wakeup = true;
  int wakeup_error = 0;  // the errno of a failed write to it
  // Whether a SIGINT that finds the last one still waiting ends the process.
  bool repeated_interrupt_exits = false;
};
extern constinit volatile SignalSettings signal_settings;

SignalAction signal_action(int number);
// These return -1 with errno on failure. A noted signal interrupts system calls, unless they are set to restart.
int set_signal_action(int number, SignalAction action);
int set_signal_restarts(int number, bool restarts);

void note_signal(int number);
bool has_noted_signals();
// The lowest one, which is then forgotten; 0 if there is none.
int take_noted_signal();
// Waits for something to read. False as soon as a signal is noted, however close to the call it came.
bool wait_unless_signalled(int descriptor);

}  // namespace eml
