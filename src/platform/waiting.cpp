#include "platform/waiting.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>

namespace eml {

timespec to_timespec(Nanoseconds time) {
  const Nanoseconds fraction = time % kSecond;
  return fraction >= 0 ? timespec{time / kSecond, fraction} : timespec{time / kSecond - 1, fraction + kSecond};
}

timeval to_timeval(Nanoseconds time) {
  const timespec exact = to_timespec(std::min(time, INT64_MAX - 999) + 999);
  return {exact.tv_sec, exact.tv_nsec / 1000};
}

Nanoseconds read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return to_nanoseconds(now);
}

Deadline::Deadline(Nanoseconds length) : end_(length < 0 ? kForever : 0) {
  if (length > 0 && __builtin_add_overflow(read_clock(CLOCK_MONOTONIC), length, &end_)) end_ = INT64_MAX;
}

Nanoseconds Deadline::left() const {
  return end_ <= 0 ? end_ : std::max<Nanoseconds>(end_ - read_clock(CLOCK_MONOTONIC), 0);
}

int Deadline::milliseconds_left() const {
  const Nanoseconds time = left();
  return static_cast<int>(time <= 0 ? time : std::min<Nanoseconds>((time - 1) / kMillisecond + 1, INT_MAX));
}

const timespec* Deadline::end(timespec& place) const { return is_endless() ? nullptr : &(place = to_timespec(end_)); }

int sleep_until(const Deadline& deadline) {
  timespec end{};
  errno = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, deadline.end(end), nullptr);
  return errno == 0 ? 0 : -1;
}

int wait_for_descriptors(pollfd* watched, size_t count, const Deadline& deadline) {
  const timespec left = to_timespec(deadline.left());
  return ppoll(watched, count, deadline.is_endless() ? nullptr : &left, nullptr);
}

int wait_for_descriptor(int descriptor, int events, const Deadline& deadline) {
  pollfd watched{descriptor, static_cast<int16_t>(events), 0};
  return wait_for_descriptors(&watched, 1, deadline);
}

int wait_on_word(const uint32_t& word, uint32_t seen, const Deadline& deadline) {
  timespec end{};
  const long result =
      syscall(SYS_futex, &word, FUTEX_WAIT_BITSET_PRIVATE, seen, deadline.end(end), nullptr, FUTEX_BITSET_MATCH_ANY);
  return result == 0 || errno == EAGAIN ? 0 : -1;
}

void wake_one(const uint32_t& word) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1); }

}  // namespace eml
