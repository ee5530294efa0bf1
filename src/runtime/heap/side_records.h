#pragma once

#include "runtime/heap/heap.h"

// What only some objects need is kept beside them, and found from their address with no search: a block of cells gets
// an array of records when one of its objects first needs one. The collector visits every object that has a record.
namespace eml::rt {

struct Attributes;
struct WeakReference;

struct SideRecord {
  Attributes* attributes = nullptr;  // never for an Instance, which has its own
  WeakReference* weak_references = nullptr;
  uint64_t serial : 63 = 0;  // counts up from 1, to order the finalizers of a dead cycle
  uint64_t is_finalized : 1 = 0;
};

inline constexpr size_t kBlockBytes = 16384;

// The start of an aligned block of cells of one size.
struct alignas(16) Block {
  SideRecord* records;  // one for each cell, or null
  uint32_t reciprocal;  // of the size class, scaled by 2^16
  uint16_t carved;      // how many cells have been put to use
  uint8_t size_class;
  bool tracked;

  static Block* of(const void* cell) {
    return reinterpret_cast<Block*>(reinterpret_cast<uintptr_t>(cell) & ~(kBlockBytes - 1));
  }
  char* cells() { return reinterpret_cast<char*>(this + 1); }
  size_t cell_bytes() const { return size_class * kCellUnit; }
  size_t capacity() const { return (kBlockBytes - sizeof(Block)) / cell_bytes(); }
  size_t index_of(const void* cell) {
    return static_cast<size_t>(static_cast<const char*>(cell) - cells()) / kCellUnit * reciprocal >> 16;
  }
};

inline bool has_side_record(const Object* object) { return (object->flags & Object::kHasSideDict) != 0; }
SideRecord& large_side_record(const Object* object);
// For an object that has one.
inline SideRecord& side_record(const Object* object) {
  if (!kPooled || object->size_class == 0) return large_side_record(object);
  Block* block = Block::of(object);
  return block->records[block->index_of(object)];
}
// Makes one if there is none. The object must be on the heap.
SideRecord& ensure_side_record(Object* object);

}  // namespace eml::rt
