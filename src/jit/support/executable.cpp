#include "jit/support/executable.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

namespace eml::jit {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kAlignment = 64;
constexpr size_t kRegionBytes = size_t{1} << 20;
// Within this distance of our own code, calls into the runtime are direct.
constexpr uintptr_t kPreferredDistance = uintptr_t{3} << 29;

struct Pool {
  std::vector<std::span<uint8_t>> free;  // in order of address, with no two adjacent
  size_t pieces_in_use = 0;
  uintptr_t next_region = (reinterpret_cast<uintptr_t>(&make_executable) + kPreferredDistance) & ~(kPage - 1);
};

Pool& pool() {
  static auto* const only = new Pool;
  return *only;
}

constexpr size_t round_up(size_t bytes, size_t unit) { return (bytes + unit - 1) & ~(unit - 1); }

bool add_region(size_t least) {
  const size_t size = std::max(kRegionBytes, round_up(least, kPage));
  void* mapped = mmap(reinterpret_cast<void*>(pool().next_region), size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return false;
  pool().next_region += size;
  ++pool().pieces_in_use;
  free_executable({static_cast<uint8_t*>(mapped), size});
  return true;
}

std::span<uint8_t> reserve(size_t bytes) {
  std::vector<std::span<uint8_t>>& free = pool().free;
  // Giving memory back must not fail.
  free.reserve(std::bit_ceil(free.size() + pool().pieces_in_use + 2));
  for (;;) {
    const auto found = std::find_if(free.begin(), free.end(), [&](auto room) { return room.size() >= bytes; });
    if (found != free.end()) {
      const std::span<uint8_t> taken = std::exchange(*found, found->subspan(bytes)).first(bytes);
      if (found->empty()) free.erase(found);
      ++pool().pieces_in_use;
      return taken;
    }
    if (!add_region(bytes)) return {};
  }
}

bool protect(std::span<uint8_t> memory, int access) {
  const size_t before = reinterpret_cast<uintptr_t>(memory.data()) % kPage;
  return mprotect(memory.data() - before, before + memory.size(), access) == 0;
}

}  // namespace

// Other code may share the first and last page. None of it runs meanwhile, as this thread holds the interpreter's lock.
std::span<uint8_t> make_executable(size_t bytes, FunctionRef<void(uint8_t* memory)> fill) {
  const std::span<uint8_t> memory = reserve(round_up(bytes, kAlignment));
  if (!memory.empty() && protect(memory, PROT_READ | PROT_WRITE)) {
    fill(memory.data());
    if (protect(memory, PROT_READ | PROT_EXEC)) return memory;
  }
  free_executable(memory);
  return {};
}

void free_executable(std::span<uint8_t> memory) noexcept {
  if (memory.empty()) return;
  --pool().pieces_in_use;
  std::vector<std::span<uint8_t>>& free = pool().free;
  auto after = std::find_if(free.begin(), free.end(), [&](auto room) { return room.data() > memory.data(); });
  if (after != free.end() && memory.data() + memory.size() == after->data()) {
    memory = {memory.data(), memory.size() + after->size()};
    after = free.erase(after);
  }
  if (after != free.begin() && after[-1].data() + after[-1].size() == memory.data()) {
    after[-1] = {after[-1].data(), after[-1].size() + memory.size()};
  } else {
    free.insert(after, memory);
  }
}

}  // namespace eml::jit
