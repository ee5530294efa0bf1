// Clocks, and the ways to wait. A signal ends each wait early, with -1 and EINTR.
#pragma once

#include <sys/time.h>

#include <cstdint>
#include <ctime>

struct pollfd;

namespace eml {

using Nanoseconds = int64_t;
inline constexpr Nanoseconds kSecond = 1'000'000'000;
inline constexpr Nanoseconds kMillisecond = 1'000'000;
inline constexpr Nanoseconds kForever = -1;

timespec to_timespec(Nanoseconds time);
inline Nanoseconds to_nanoseconds(const timespec& time) { return time.tv_sec * kSecond + time.tv_nsec; }
timeval to_timeval(Nanoseconds time);  // rounded up
inline Nanoseconds to_nanoseconds(const timeval& time) { return time.tv_sec * kSecond + time.tv_usec * 1000; }
Nanoseconds read_clock(clockid_t clock);

// The end of a wait, which stays the same however often the wait is interrupted.
class Deadline {
 public:
  explicit Deadline(Nanoseconds length);  // a negative one never ends

  bool is_endless() const { return end_ < 0; }
  Nanoseconds left() const;  // or kForever
  int milliseconds_left() const;
  // On CLOCK_MONOTONIC, stored in `place`; null if it is endless.
  const timespec* end(timespec& place) const;

 private:
  Nanoseconds end_;
};

int sleep_until(const Deadline& deadline);
// As poll(): how many are ready, which is 0 at the deadline.
int wait_for_descriptors(pollfd* watched, size_t count, const Deadline& deadline);
int wait_for_descriptor(int descriptor, int events, const Deadline& deadline);
// Waits for wake_one(), unless the word no longer holds `seen`. The deadline gives ETIMEDOUT.
int wait_on_word(const uint32_t& word, uint32_t seen, const Deadline& deadline);
void wake_one(const uint32_t& word);

}  // namespace eml
