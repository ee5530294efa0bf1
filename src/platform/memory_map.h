#pragma once

#include <cstddef>
#include <cstdint>

namespace eml {

// Mapped memory that a program asked for. What can fail returns -1 with errno.
class MemoryMap {
 public:
  MemoryMap() = default;
  MemoryMap(const MemoryMap&) = delete;
  MemoryMap& operator=(const MemoryMap&) = delete;
  ~MemoryMap() { unmap(); }

  // As mmap().
  int map(size_t size, int protection, int flags, int descriptor, int64_t offset);
  int resize(size_t size);  // it may move
  void unmap();
  int write_back(size_t start, size_t size) const;
  int advise(size_t start, size_t size, int advice) const;

  char* data() const { return data_; }  // null while nothing is mapped
  size_t size() const { return size_; }

 private:
  int adopt(void* memory, size_t size);

  char* data_ = nullptr;
  size_t size_ = 0;
};

}  // namespace eml
