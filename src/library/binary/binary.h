#pragma once

#include <mutex>
#include <optional>

#include "runtime/bytes/buffer.h"
#include "runtime/core/interpreter_lock.h"
#include "runtime/core/native.h"
#include "runtime/numbers/numbers.h"

// What the modules on binary data share.
namespace eml::rt {

// Work on fewer bytes than this is over sooner than another thread could be let in.
inline constexpr size_t kLeastUnlockedBytes = 2048;

// Runs `work`, which may touch no object, and lets other threads run meanwhile if it is long.
template <class Work>
auto run_on_bytes(size_t size, Work work) {
  std::optional<Unlocked> unlocked;
  if (size >= kLeastUnlockedBytes) unlocked.emplace();
  return work();
}

// Keeps other threads out of an object whose method lets them run.
inline std::unique_lock<std::mutex> take_turn(std::mutex& mutex) {
  std::unique_lock turn(mutex, std::try_to_lock);
  if (!turn.owns_lock()) {
    const Unlocked unlocked;
    turn.lock();
  }
  return turn;
}

// An optional argument that CPython takes as a C int.
Result<int> to_optional_int(Value value, int fallback);
// The low 32 bits of an optional int.
Result<uint32_t> to_checksum(Value value, uint32_t fallback);
Ref crc32_of(const Args& arguments);

}  // namespace eml::rt
