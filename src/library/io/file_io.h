#pragma once

#include <span>

#include "library/io/stream.h"

// FileIO, and what its wrappers do to it without going through its methods.
namespace eml::rt {

// The count of a read or write that would have had to wait.
inline constexpr int64_t kWouldBlock = -1;

struct FileStream : IoBase {
  int descriptor = -1;
  bool is_readable = false;
  bool is_writable = false;
  bool is_created = false;
  bool appends = false;
  bool closes_descriptor = true;
  bool is_regular = false;
  bool may_be_terminal = true;
  // Standard input that came non-blocking, unasked. Reads wait, since the program would take no data for the end.
  bool waits_anyway = false;
  int8_t can_seek = -1;  // unknown until tried
  int64_t block_size = kDefaultBufferSize;
  Ref name;

  void traverse(Visitor visitor) { visitor(name); }

  Result<int64_t> read(std::span<char> target);
  Result<int64_t> write(std::string_view bytes);
  Result<int64_t> seek(int64_t offset, int whence);
  Result<bool> is_seekable();
  // What is left in a regular file, else 0.
  size_t size_left() const;
  // `start` and then all that is left; None if that is nothing so far.
  Ref read_rest(std::string_view start);
};

// For the descriptor 0, 1 or 2, which it leaves open; None if that is closed.
Ref make_standard_file(int descriptor, Value name);

}  // namespace eml::rt
