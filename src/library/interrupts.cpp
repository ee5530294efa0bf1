#include "library/interrupts.h"

#include <poll.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "runtime/errors.h"

namespace eml::rt {
namespace {

constexpr auto kInterrupt = static_cast<uint32_t>(Request::Interrupt);

bool is_interrupted() { return (state.requests & kInterrupt) != 0; }

// Returns 0 or an errno. Ctrl-C is held back between the check and the wait, so it cannot fall between them.
int wait_once(int descriptor, const timespec* limit) {
  sigset_t interrupt;
  sigset_t usual;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, &usual);
  pollfd watched{descriptor, POLLIN, 0};
  int error = EINTR;
  if (!is_interrupted()) error = ppoll(&watched, 1, limit, &usual) >= 0 ? 0 : errno;
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return error;
}

}  // namespace

Status poll_interrupt() {
  if (!is_interrupted()) return Ok{};
  __atomic_and_fetch(&state.requests, ~kInterrupt, __ATOMIC_RELAXED);
  return raise_with(keyboard_interrupt, Value::absent());
}

bool wait_for_input(int descriptor) {
  while (!is_interrupted()) {
    if (wait_once(descriptor, nullptr) != EINTR) break;
  }
  return !is_interrupted();
}

bool wait_for_time(std::chrono::nanoseconds length) {
  using std::chrono::steady_clock;
  const auto start = steady_clock::now();
  for (auto left = length; left.count() > 0 && !is_interrupted(); left = length - (steady_clock::now() - start)) {
    // Linux lets a poll run over by up to a 200th of its length, so each aims a little short.
    const int64_t step = (left - left / 128).count();
    const timespec limit{step / std::nano::den, step % std::nano::den};
    const int error = wait_once(-1, &limit);
    if (error != 0 && error != EINTR) nanosleep(&limit, nullptr);  // the sandbox refuses ppoll
  }
  return !is_interrupted();
}

}  // namespace eml::rt
