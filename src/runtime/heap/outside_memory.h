#pragma once

#include <cstddef>
#include <utility>

namespace eml::rt {

// Counts memory that an object has taken from malloc, or given back, toward the next collection.
void count_outside_memory(ptrdiff_t bytes);

// Counts some for as long as it lasts. A dead cycle that holds much such memory is then collected in good time.
class OutsideMemory {
 public:
  OutsideMemory() = default;
  OutsideMemory(const OutsideMemory&) = delete;
  OutsideMemory& operator=(const OutsideMemory&) = delete;
  ~OutsideMemory() { set(0); }

  void set(size_t bytes) {
    count_outside_memory(static_cast<ptrdiff_t>(bytes) - std::exchange(bytes_, static_cast<ptrdiff_t>(bytes)));
  }

 private:
  ptrdiff_t bytes_ = 0;
};

}  // namespace eml::rt
