#include "platform/signals.h"

#include <poll.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <csignal>

namespace eml {

constinit volatile SignalSettings signal_settings;

namespace {

static_assert(NSIG <= 65);
constinit uint64_t noted = 0;

constexpr uint64_t bit_of(int number) { return uint64_t{1} << (number - 1); }

void handle_signal(int number) {
  const int error = errno;
  const bool repeats = (__atomic_load_n(&noted, __ATOMIC_SEQ_CST) & bit_of(number)) != 0;
  if (number == SIGINT && repeats && signal_settings.repeated_interrupt_exits) _exit(kInterruptedStatus);
  note_signal(number);
  errno = error;
}

}  // namespace

SignalAction signal_action(int number) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_DFL) return SignalAction::Default;
  if (action.sa_handler == SIG_IGN) return SignalAction::Ignore;
  return action.sa_handler == handle_signal ? SignalAction::Note : SignalAction::Foreign;
}

int set_signal_action(int number, SignalAction action) {
  struct sigaction setting{};
  setting.sa_handler = action == SignalAction::Ignore ? SIG_IGN : SIG_DFL;
  if (action == SignalAction::Note) setting.sa_handler = handle_signal;
  return sigaction(number, &setting, nullptr);
}

int set_signal_restarts(int number, bool restarts) {
  struct sigaction action{};
  if (sigaction(number, nullptr, &action) != 0) return -1;
  action.sa_flags = restarts ? action.sa_flags | SA_RESTART : action.sa_flags & ~SA_RESTART;
  return sigaction(number, &action, nullptr);
}

void note_signal(int number) {
  __atomic_or_fetch(&noted, bit_of(number), __ATOMIC_SEQ_CST);
  if (const auto on_noted = signal_settings.on_noted) on_noted();
  // This comes last, so that whoever it wakes finds the signal.
  const auto byte = static_cast<unsigned char>(number);
  const int descriptor = signal_settings.wakeup_descriptor;
  if (descriptor >= 0 && write(descriptor, &byte, 1) < 0 && (errno != EAGAIN || signal_settings.reports_full_wakeup)) {
    signal_settings.wakeup_error = errno;
  }
}

bool has_noted_signals() { return __atomic_load_n(&noted, __ATOMIC_SEQ_CST) != 0; }

int take_noted_signal() {
  const uint64_t waiting = __atomic_load_n(&noted, __ATOMIC_SEQ_CST);
  if (waiting == 0) return 0;
  const int number = std::countr_zero(waiting) + 1;
  __atomic_and_fetch(&noted, ~bit_of(number), __ATOMIC_SEQ_CST);
  return number;
}

bool wait_unless_signalled(int descriptor) {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  pollfd watched{descriptor, POLLIN, 0};
  while (!has_noted_signals() && ppoll(&watched, 1, nullptr, &usual) < 0 && errno == EINTR) continue;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return !has_noted_signals();
}

}  // namespace eml
