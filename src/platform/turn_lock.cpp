#include "platform/turn_lock.h"

#include <cerrno>

namespace eml {

void TurnLock::take(Nanoseconds patience, void (*ask)()) {
  pthread_mutex_lock(&mutex_);
  if (is_taken_) {
    ++waiting_;
    while (is_taken_) {
      const uint64_t turn = contested_turns_;
      timespec end{};
      Deadline(patience).end(end);
      int error = 0;
      while (is_taken_ && error != ETIMEDOUT) error = pthread_cond_clockwait(&given_, &mutex_, CLOCK_MONOTONIC, &end);
      if (is_taken_ && turn == contested_turns_) ask();
    }
    --waiting_;
    ++contested_turns_;
    pthread_cond_broadcast(&taken_);
  }
  is_taken_ = true;
  pthread_mutex_unlock(&mutex_);
}

void TurnLock::give() {
  pthread_mutex_lock(&mutex_);
  is_taken_ = false;
  if (waiting_ != 0) pthread_cond_signal(&given_);
  pthread_mutex_unlock(&mutex_);
}

void TurnLock::hand_over() {
  pthread_mutex_lock(&mutex_);
  is_taken_ = false;
  if (waiting_ != 0) {
    pthread_cond_signal(&given_);
    for (const uint64_t turn = contested_turns_; turn == contested_turns_;) pthread_cond_wait(&taken_, &mutex_);
  }
  pthread_mutex_unlock(&mutex_);
}

}  // namespace eml
