#pragma once

#include <vector>

#include "runtime/heap.h"

// What the allocator and the collector know of each other.
namespace eml::rt {

// A run of cells of one size for objects that can form cycles.
struct TrackedBlock {
  char* begin;
  char* end;
  size_t cell_bytes;
};

// Precedes memory from malloc. Tracked objects are linked.
struct alignas(16) LargeHeader {
  LargeHeader* previous;
  LargeHeader* next;
  size_t bytes;
  bool tracked;
};

struct HeapMap {
  std::vector<TrackedBlock> blocks;
  LargeHeader* large_objects = nullptr;
  size_t footprint = 0;  // bytes in pools and from malloc
  size_t collect_above = size_t{8} << 20;
};

HeapMap& heap_map();

template <class Visit>
void for_each_tracked(Visit visit) {
  for (const TrackedBlock& block : heap_map().blocks) {
    for (char* cell = block.begin; cell != block.end; cell += block.cell_bytes) {
      auto* object = reinterpret_cast<Object*>(cell);
      if (object->kind != Kind::Free) visit(object);
    }
  }
  for (LargeHeader* header = heap_map().large_objects; header != nullptr; header = header->next) {
    visit(reinterpret_cast<Object*>(header + 1));
  }
}

// Half-freed objects exist while this is true.
bool is_destroying();
// The slot that holds the side dict of an object that has one.
Value& side_dict_slot(Object* object);
void collect_on_request();

}  // namespace eml::rt
