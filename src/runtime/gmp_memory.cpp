// GMP's own memory. GMP cannot recover from a failed allocation, so its blocks are listed, and a failure frees them
// all. That is safe because no GMP number outlives the operation that the std::bad_alloc ends.
#include <cstdlib>
#include <new>

#include "runtime/big_int.h"

namespace eml::rt {
namespace {

struct Block {
  Block* older;
  Block* newer;
};

constinit Block* newest = nullptr;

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

void prepare_gmp() {
  static constinit bool prepared = false;
  if (std::exchange(prepared, true)) return;
  mp_set_memory_functions([](size_t bytes) { return resize_block(nullptr, bytes); },
                          [](void* memory, size_t, size_t bytes) { return resize_block(unlist(memory), bytes); },
                          [](void* memory, size_t) { std::free(unlist(memory)); });
}

}  // namespace eml::rt
