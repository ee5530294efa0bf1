#pragma once

#include <chrono>

#include "runtime/ref.h"

// Waiting without missing a Ctrl-C.
namespace eml::rt {

// poll(), less the finalizers: they could use the very file that is being read or written.
Status poll_interrupt();

// Both return false as soon as a Ctrl-C is pending, and leave it pending.
[[nodiscard]] bool wait_for_input(int descriptor);
[[nodiscard]] bool wait_for_time(std::chrono::nanoseconds length);

}  // namespace eml::rt
