#include "runtime/heap.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/heap_walk.h"

namespace eml::rt {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kChunk = 2 * kHugePage;
constexpr int kMostBlockDoublings = 3;

char* chunk_next = nullptr;
char* chunk_end = nullptr;
uint8_t refills[2][kSizeClasses];

void account(size_t bytes) {
  HeapMap& map = heap_map();
  map.footprint += bytes;
  if (map.footprint > map.collect_above) request(Request::Collect);
}

// Page faults cost more than filling the memory does.
void prefer_huge_pages(void* memory, size_t bytes) {
  const auto begin = reinterpret_cast<uintptr_t>(memory) & ~(kPage - 1);
  madvise(reinterpret_cast<void*>(begin), reinterpret_cast<uintptr_t>(memory) + bytes - begin, MADV_HUGEPAGE);
}

char* take_block(size_t bytes) {
  if (static_cast<size_t>(chunk_end - chunk_next) < bytes) {
    // The first chunk has small pages, so that a short run touches little.
    const bool first = chunk_end == nullptr;
    void* mapped = mmap(nullptr, kChunk + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) throw std::bad_alloc();
    const size_t lead = -reinterpret_cast<uintptr_t>(mapped) & (kHugePage - 1);
    chunk_next = static_cast<char*>(mapped) + lead;
    chunk_end = chunk_next + kChunk;
    if (lead != 0) munmap(mapped, lead);
    munmap(chunk_end, kHugePage - lead);
    if (!first) prefer_huge_pages(chunk_next, kChunk);
  }
  return std::exchange(chunk_next, chunk_next + bytes);
}

LargeHeader* header_of(const void* memory) { return static_cast<LargeHeader*>(const_cast<void*>(memory)) - 1; }

LargeHeader* reallocate(LargeHeader* old, size_t bytes) {
  if (bytes > PTRDIFF_MAX - sizeof(LargeHeader)) throw std::bad_alloc();
  auto* header = static_cast<LargeHeader*>(std::realloc(old, sizeof(LargeHeader) + bytes));
  if (header == nullptr) throw std::bad_alloc();
  if (bytes >= 2 * kChunk) prefer_huge_pages(header, sizeof(LargeHeader) + bytes);
  header->bytes = bytes;
  account(bytes);
  return header;
}

void* resize_large(void* memory, size_t bytes) {
  const size_t old_bytes = large_size(memory);
  LargeHeader* header = reallocate(header_of(memory), bytes);
  heap_map().footprint -= old_bytes;
  return header + 1;
}

}  // namespace

HeapMap& heap_map() {
  // Never destroyed: objects are still freed while the process exits.
  static auto* const map = new HeapMap;
  return *map;
}

FreeCell* refill_pool(bool tracked, size_t size_class) {
  uint8_t& doublings = refills[tracked][size_class];
  const size_t cell_bytes = size_class * kCellUnit;
  const size_t block_bytes = kPage << doublings;
  char* const begin = take_block(block_bytes);
  char* const end = begin + block_bytes / cell_bytes * cell_bytes;
  if (tracked) heap_map().blocks.push_back({begin, end, cell_bytes});
  if (doublings < kMostBlockDoublings) ++doublings;
  account(block_bytes);
  for (char* cell = begin; cell != end; cell += cell_bytes) {
    new (cell) FreeCell{0, cell + cell_bytes == end ? nullptr : reinterpret_cast<FreeCell*>(cell + cell_bytes)};
  }
  return reinterpret_cast<FreeCell*>(begin);
}

void* allocate_large(size_t bytes, bool tracked) {
  LargeHeader* header = reallocate(nullptr, bytes);
  header->tracked = tracked;
  if (tracked) {
    header->previous = nullptr;
    header->next = std::exchange(heap_map().large_objects, header);
    if (header->next != nullptr) header->next->previous = header;
  }
  return header + 1;
}

void free_large(void* memory) noexcept {
  LargeHeader* header = header_of(memory);
  if (header->tracked) {
    (header->previous != nullptr ? header->previous->next : heap_map().large_objects) = header->next;
    if (header->next != nullptr) header->next->previous = header->previous;
  }
  heap_map().footprint -= header->bytes;
  std::free(header);
}

size_t large_size(const void* memory) { return header_of(memory)->bytes; }

void* resize_buffer(void* memory, size_t old_bytes, size_t new_bytes) {
  if (old_bytes > kLargestCell && new_bytes > kLargestCell) return resize_large(memory, new_bytes);
  void* moved = allocate_buffer(new_bytes);
  if (old_bytes != 0) {
    std::memcpy(moved, memory, std::min(old_bytes, new_bytes));
    free_buffer(memory, old_bytes);
  }
  return moved;
}

Object* grow_object(Object* object, size_t bytes) {
  auto* moved = static_cast<Object*>(resize_buffer(object, room_of(object), bytes));
  moved->size_class = bytes <= kLargestCell ? static_cast<uint8_t>(size_class_for(bytes)) : 0;
  return moved;
}

Value keep_forever(Ref value) {
  // The list is for leak checkers, which cannot follow a tagged pointer.
  static auto* const kept = new std::vector<Object*>;
  if (!kPooled && value->is_object()) kept->push_back(value->object());
  return value.take();
}

}  // namespace eml::rt
