// GMP's own memory. GMP cannot recover from a failed allocation, so its blocks are listed, and a failure frees them
// all. That is safe because no GMP number outlives the operation that the std::bad_alloc ends.
#include "runtime/heap/gmp_memory.h"

#include <cstdlib>
#include <new>

#include "runtime/numbers/big_int.h"

namespace eml::rt {
namespace {

struct Block {
  Block* older;
  Block* newer;
};

constinit Block* newest = nullptr;
constinit bool is_settled = false;

Block* unlist(void* memory) {
  Block* block = static_cast<Block*>(memory) - 1;
  if (block->older != nullptr) block->older->newer = block->newer;
  (block->newer != nullptr ? block->newer->older : newest) = block->older;
  return block;
}

void* resize_block(Block* unlisted, size_t bytes) {
  auto* block = static_cast<Block*>(std::realloc(unlisted, sizeof(Block) + bytes));
  if (block == nullptr) {
    std::free(unlisted);
    while (newest != nullptr) std::free(std::exchange(newest, newest->older));
    ++gmp_failures;
    throw std::bad_alloc();
  }
  *block = {std::exchange(newest, block), nullptr};
  if (block->older != nullptr) block->older->newer = block;
  return block + 1;
}

}  // namespace

constinit size_t gmp_failures = 0;

void leave_gmp_to_host() { is_settled = true; }

void prepare_gmp() {
  if (std::exchange(is_settled, true)) return;
  mp_set_memory_functions([](size_t bytes) { return resize_block(nullptr, bytes); },
                          [](void* memory, size_t, size_t bytes) { return resize_block(unlist(memory), bytes); },
                          [](void* memory, size_t) { std::free(unlist(memory)); });
}

}  // namespace eml::rt
