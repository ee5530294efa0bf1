#pragma once

#include <vector>

#include "runtime/heap/side_records.h"

// What the allocator and the collector know of each other.
namespace eml::rt {

// Precedes memory from malloc. Objects that the collector visits are linked.
struct alignas(16) LargeHeader {
  LargeHeader* previous;
  LargeHeader* next;
  SideRecord* record;
  size_t bytes : 63;
  size_t is_linked : 1;
};

struct HeapMap {
  std::vector<Block*> blocks;
  std::vector<Block*> young_blocks;      // new since the last collection, or with cells that it freed
  LargeHeader* large_objects = nullptr;  // the newest first
  size_t young_large_objects = 0;        // at most this many of them are new
  size_t footprint = 0;                  // bytes in blocks and from malloc
  size_t collect_above = size_t{8} << 20;
};

HeapMap& heap_map();

// Whether the collector visits it.
inline bool is_collectable(const Object* object) {
  return (object->flags & (Object::kTracked | Object::kHasSideDict)) != 0;
}

// Here and below, `visit` must not allocate or free objects.
template <class Visit>
void for_each_collectable_in(std::span<Block* const> blocks, Visit visit) {
  for (Block* block : blocks) {
    if (!block->tracked && block->records == nullptr) continue;
    const size_t cell_bytes = block->cell_bytes();
    char* cell = block->cells();
    for (size_t i = 0, count = block->carved; i < count; ++i, cell += cell_bytes) {
      auto* object = reinterpret_cast<Object*>(cell);
      if (block->tracked ? object->kind != Kind::Free : block->records[i].serial != 0) visit(object);
    }
  }
}

template <class Visit>
void for_each_collectable(Visit visit) {
  for_each_collectable_in(heap_map().blocks, visit);
  for (LargeHeader* header = heap_map().large_objects; header != nullptr; header = header->next) {
    if (auto* object = reinterpret_cast<Object*>(header + 1); object->kind != Kind::Free) visit(object);
  }
}

// Sets aside the blocks whose cells are all free, for any size to use.
void reclaim_blocks() noexcept;
// Gives the memory of most such blocks back to the system.
void release_spare_blocks() noexcept;

// Runs TypeSpec::finalize, and reports what it raises.
void run_finalizer(Object* object) noexcept;
// Reports the pending exception as "Exception ignored while <action> <repr of culprit>".
void report_cleanup_failure(std::string_view action, Value culprit);
void collect_on_request();

// Lets the program's code run in the middle of freeing objects or of raising an exception.
class CleanupScope {
 public:
  CleanupScope() noexcept;
  CleanupScope(const CleanupScope&) = delete;
  CleanupScope& operator=(const CleanupScope&) = delete;
  ~CleanupScope();

 private:
  Value exception_;
  int depth_;
  void* postponed_;
};

}  // namespace eml::rt
