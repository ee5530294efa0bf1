#include "platform/memory_map.h"

#include <sys/mman.h>

#include <utility>

#include "base/invariant.h"

namespace eml {

int MemoryMap::adopt(void* memory, size_t size) {
  if (memory == MAP_FAILED) return -1;
  data_ = static_cast<char*>(memory);
  size_ = size;
  return 0;
}

int MemoryMap::map(size_t size, int protection, int flags, int descriptor, int64_t offset) {
  EML_ASSERT(data_ == nullptr);
  return adopt(mmap(nullptr, size, protection, flags, descriptor, offset), size);
}

int MemoryMap::resize(size_t size) { return adopt(mremap(data_, size_, size, MREMAP_MAYMOVE), size); }

void MemoryMap::unmap() {
  if (data_ != nullptr) munmap(std::exchange(data_, nullptr), std::exchange(size_, 0));
}

int MemoryMap::write_back(size_t start, size_t size) const { return msync(data_ + start, size, MS_SYNC); }

int MemoryMap::advise(size_t start, size_t size, int advice) const { return madvise(data_ + start, size, advice); }

}  // namespace eml
