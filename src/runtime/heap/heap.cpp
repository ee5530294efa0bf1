// The allocator. Each size has a list of free cells, which is all that allocating and freeing touch. Now and then a
// sweep over those lists finds the blocks that are wholly free, so that another size, or the system, can have them.
#include "runtime/heap/heap.h"
#include "runtime/heap/outside_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/heap/collector.h"
#include "runtime/heap/heap_walk.h"

namespace eml::rt {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kChunk = 2 * kHugePage;
constexpr size_t kLeastSweepInterval = size_t{2} << 20;
constexpr size_t kSpareBlocksKept = 256;

struct Supply {
  char* chunk_next = nullptr;
  char* chunk_end = nullptr;
  size_t blocks_mapped = 0;
  std::vector<Block*> spare;     // free, and still in memory
  std::vector<Block*> released;  // free, and given back
  Block* carving[2][kSizeClasses] = {};
  size_t peak = 0;                           // of the footprint, since the last sweep
  size_t sweep_above = kLeastSweepInterval;  // a footprint
  uint64_t last_serial = 0;
};

// Never destroyed: objects are still freed while the process exits.
Supply& supply() {
  static auto* const instance = new Supply;
  return *instance;
}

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

void map_chunk(Supply& from) {
  // With room for every block in each list, a sweep cannot fail.
  const size_t blocks = from.blocks_mapped + kChunk / kBlockBytes;
  for (std::vector<Block*>* list : {&heap_map().blocks, &heap_map().young_blocks, &from.spare, &from.released}) {
    if (list->capacity() < blocks * 2) list->reserve(blocks * 4);
  }
  void* mapped = mmap(nullptr, kChunk + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) & (kHugePage - 1);
  from.chunk_next = static_cast<char*>(mapped) + lead;
  from.chunk_end = from.chunk_next + kChunk;
  if (lead != 0) munmap(mapped, lead);
  munmap(from.chunk_end, kHugePage - lead);
  // The heap begins with small pages, so that a short run touches little.
  const size_t small = from.blocks_mapped == 0 ? kHugePage : 0;
  prefer_huge_pages(from.chunk_next + small, kChunk - small);
  from.blocks_mapped = blocks;
}

Block* take_last(std::vector<Block*>& blocks) {
  Block* last = blocks.back();
  blocks.pop_back();
  return last;
}

void* take_block_memory(Supply& from) {
  if (from.spare.empty() && heap_map().footprint >= from.sweep_above) reclaim_blocks();
  if (!from.spare.empty()) return take_last(from.spare);
  if (!from.released.empty()) return take_last(from.released);
  if (from.chunk_next == from.chunk_end) map_chunk(from);
  return std::exchange(from.chunk_next, from.chunk_next + kBlockBytes);
}

Block* open_block(bool tracked, size_t size_class) {
  const auto reciprocal = static_cast<uint32_t>((size_t{1} << 16) / size_class + 1);
  auto* block =
      new (take_block_memory(supply())) Block{nullptr, reciprocal, 0, static_cast<uint8_t>(size_class), tracked};
  heap_map().blocks.push_back(block);
  heap_map().young_blocks.push_back(block);
  account(kBlockBytes);
  return block;
}

size_t record_bytes(const Block* block) { return block->capacity() * sizeof(SideRecord); }

// During a sweep, the bits of Block::reciprocal above the reciprocal count the free cells.
constexpr int kFreeCountShift = 20;
bool is_wholly_free(const Block* block) { return block->reciprocal >> kFreeCountShift == block->carved; }

// Unlinks the cells of wholly free blocks, and returns how many cells it has seen.
size_t sweep_free_list(FreeCell*& head) {
  size_t seen = 0;
  bool found_any = false;
  for (FreeCell* cell = head; cell != nullptr; cell = cell->next, ++seen) {
    Block* block = Block::of(cell);
    block->reciprocal += 1U << kFreeCountShift;
    found_any |= is_wholly_free(block);
  }
  for (FreeCell** link = &head; found_any && *link != nullptr;) {
    if (is_wholly_free(Block::of(*link))) {
      *link = (*link)->next;
    } else {
      link = &(*link)->next;
    }
  }
  return seen;
}

void close_block(Block* block) {
  Supply& to = supply();
  if (block->records != nullptr) heap_map().footprint -= record_bytes(block);
  std::free(block->records);
  heap_map().footprint -= kBlockBytes;
  Block*& carving = to.carving[block->tracked][block->size_class];
  if (carving == block) carving = nullptr;
  to.spare.push_back(block);
}

LargeHeader* header_of(const void* memory) { return static_cast<LargeHeader*>(const_cast<void*>(memory)) - 1; }

// Memory from malloc cannot reuse free blocks, so they go back to the system before it takes the process to a new peak.
void make_way_for(size_t bytes) {
  Supply& from = supply();
  const size_t held = heap_map().footprint + from.spare.size() * kBlockBytes + bytes;
  if (held <= from.peak) return;
  from.peak = held + held / 8 + kLeastSweepInterval;
  reclaim_blocks();
  release_spare_blocks();
}

LargeHeader* reallocate(LargeHeader* old, size_t bytes) {
  if (bytes > PTRDIFF_MAX - sizeof(LargeHeader)) throw std::bad_alloc();
  const size_t old_bytes = old != nullptr ? old->bytes : 0;
  if (kPooled && bytes > old_bytes && bytes < (size_t{1} << 40)) make_way_for(bytes - old_bytes);
  auto* header = static_cast<LargeHeader*>(std::realloc(old, sizeof(LargeHeader) + bytes));
  if (header == nullptr) throw std::bad_alloc();
  if (bytes >= kChunk) prefer_huge_pages(header, sizeof(LargeHeader) + bytes);
  header->bytes = bytes;
  heap_map().footprint -= old_bytes;
  account(bytes);
  return header;
}

void link_large(LargeHeader* header) {
  ++heap_map().young_large_objects;
  header->is_linked = 1;
  header->previous = nullptr;
  header->next = std::exchange(heap_map().large_objects, header);
  if (header->next != nullptr) header->next->previous = header;
}

}  // namespace

HeapMap& heap_map() {
  static auto* const map = new HeapMap;
  return *map;
}

// A page's worth at a time, so that a size that is little used touches little memory.
FreeCell* refill_pool(bool tracked, size_t size_class) {
  Block*& carving = supply().carving[tracked][size_class];
  if (carving == nullptr || carving->carved == carving->capacity()) carving = open_block(tracked, size_class);
  Block* const block = carving;
  const size_t cell_bytes = block->cell_bytes();
  const size_t page_end = (sizeof(Block) + (block->carved + 1) * cell_bytes + kPage - 1) & ~(kPage - 1);
  const size_t carved = (page_end - sizeof(Block)) / cell_bytes;
  char* const begin = block->cells() + block->carved * cell_bytes;
  char* const end = block->cells() + carved * cell_bytes;
  block->carved = static_cast<uint16_t>(carved);
  for (char* cell = begin; cell != end; cell += cell_bytes) {
    new (cell) FreeCell{0, cell + cell_bytes == end ? nullptr : reinterpret_cast<FreeCell*>(cell + cell_bytes)};
  }
  return reinterpret_cast<FreeCell*>(begin);
}

void reclaim_blocks() noexcept {
  size_t free_cells = 0;
  for (auto& lists : state.free_cells) {
    for (FreeCell*& head : lists) free_cells += sweep_free_list(head);
  }
  HeapMap& map = heap_map();
  const size_t before = map.footprint;
  std::erase_if(map.young_blocks, is_wholly_free);
  std::erase_if(map.blocks, [](Block* block) {
    const bool is_free = is_wholly_free(block);
    block->reciprocal &= (1U << kFreeCountShift) - 1;
    if (is_free) close_block(block);
    return is_free;
  });
  // Blocks are taken from the end: in the order of their addresses.
  std::sort(supply().spare.rbegin(), supply().spare.rend());
  // Allocation pays for the sweeps, even when they find nothing. What this one freed is used before the next.
  const size_t interval = std::max({kLeastSweepInterval, map.footprint / 16, free_cells * kCellUnit / 2});
  supply().sweep_above = std::max(before, map.footprint + interval);
}

void release_spare_blocks() noexcept {
  Supply& from = supply();
  if (from.spare.size() <= kSpareBlocksKept) return;
  const size_t count = from.spare.size() - kSpareBlocksKept;
  for (size_t first = 0, last = 0; first < count; first = ++last) {
    while (last + 1 < count && Block::of(reinterpret_cast<char*>(from.spare[last]) - 1) == from.spare[last + 1]) ++last;
    madvise(from.spare[last], (last - first + 1) * kBlockBytes, MADV_DONTNEED);
  }
  const auto end = from.spare.begin() + static_cast<ptrdiff_t>(count);
  from.released.insert(from.released.end(), from.spare.begin(), end);
  from.spare.erase(from.spare.begin(), end);
  from.peak = heap_map().footprint + heap_map().footprint / 8 + kLeastSweepInterval + kSpareBlocksKept * kBlockBytes;
  from.sweep_above = heap_map().footprint + std::max(kLeastSweepInterval, heap_map().footprint / 16);
}

void* allocate_large(size_t bytes, bool tracked) {
  LargeHeader* header = reallocate(nullptr, bytes);
  header->record = nullptr;
  header->is_linked = 0;
  if (!tracked) return header + 1;
  link_large(header);
  // Like a pool's cell, it stays marked as free if the object's constructor runs out of memory.
  return new (header + 1) FreeCell{0, nullptr};
}

void free_large(void* memory) noexcept {
  LargeHeader* header = header_of(memory);
  if (header->is_linked != 0) {
    (header->previous != nullptr ? header->previous->next : heap_map().large_objects) = header->next;
    if (header->next != nullptr) header->next->previous = header->previous;
    delete header->record;
  }
  heap_map().footprint -= header->bytes;
  std::free(header);
}

size_t large_size(const void* memory) { return header_of(memory)->bytes; }

void* resize_buffer(void* memory, size_t old_bytes, size_t new_bytes) {
  if (old_bytes > kLargestCell && new_bytes > kLargestCell) return reallocate(header_of(memory), new_bytes) + 1;
  void* moved = allocate_buffer(new_bytes);
  if (old_bytes != 0) {
    std::memcpy(moved, memory, std::min(old_bytes, new_bytes));
    free_buffer(memory, old_bytes);
  }
  return moved;
}

Object* grow_object(Object* object, size_t bytes) {
  EML_ASSERT(!is_collectable(object));
  auto* moved = static_cast<Object*>(resize_buffer(object, room_of(object), bytes));
  moved->size_class = bytes <= kLargestCell ? static_cast<uint8_t>(size_class_for(bytes)) : 0;
  return moved;
}

SideRecord& large_side_record(const Object* object) { return *header_of(object)->record; }

SideRecord& ensure_side_record(Object* object) {
  if (has_side_record(object)) return side_record(object);
  if (!kPooled || object->size_class == 0) {
    LargeHeader* header = header_of(object);
    if (header->record == nullptr) header->record = new SideRecord;
    if (header->is_linked == 0) link_large(header);
  } else if (Block* block = Block::of(object); block->records == nullptr) {
    block->records = static_cast<SideRecord*>(std::calloc(block->capacity(), sizeof(SideRecord)));
    if (block->records == nullptr) throw std::bad_alloc();
    account(record_bytes(block));
  }
  object->flags |= Object::kHasSideDict;
  SideRecord& record = side_record(object);
  record.serial = ++supply().last_serial;
  return record;
}

// The class can be part of a cycle with any instance, so each must be one that the collector visits.
void join_class(Object* object, Type* type) {
  object->type = type;
  ++type->references;
  if ((object->flags & Object::kTracked) != 0 && type->spec.finalize == nullptr) return;
  try {
    ensure_side_record(object);
  } catch (const std::bad_alloc&) {
    return;  // The object is not whole yet, so it cannot be dropped. At worst its cycles stay.
  }
}

void count_outside_memory(ptrdiff_t bytes) { account(static_cast<size_t>(bytes)); }

Value keep_forever(Ref value) {
  // The list is for leak checkers, which cannot follow a tagged pointer.
  static auto* const kept = new std::vector<Object*>;
  if (!kPooled && value->is_object()) kept->push_back(value->object());
  return value.take();
}

}  // namespace eml::rt
