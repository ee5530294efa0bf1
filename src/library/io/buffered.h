#pragma once

#include <memory>
#include <span>

#include "library/io/stream.h"
#include "library/threads/lock.h"

namespace eml::rt {

struct Thread;

// A BufferedReader, BufferedWriter or BufferedRandom. Its buffer is a window on the raw stream, which reading and
// writing share:  0 <= position <= filled <= capacity,  and the unwritten bytes lie within [0, filled).
struct BufferedStream : WrappingStream {
  bool is_readable = false;
  bool is_writable = false;
  bool writes_through = false;  // a host's sink gets each write at once
  size_t capacity = 0;
  size_t position = 0;
  size_t filled = 0;
  size_t unwritten_start = 0;
  size_t unwritten_end = 0;
  size_t raw_offset = 0;      // where the raw stream stands in the window
  int64_t raw_position = -1;  // and in the file, if that is known
  std::unique_ptr<char[]> window;
  // Held while the raw stream is in use, when other threads can run.
  Lock lock;
  Thread* user = nullptr;
  Ref scratch;  // the bytearray that a raw stream other than a FileIO reads into

  void traverse(Visitor visitor) {
    WrappingStream::traverse(visitor);
    visitor(scratch);
  }

  std::string_view unread() const { return {window.get() + position, filled - position}; }
  std::string_view take(size_t count) { return {window.get() + std::exchange(position, position + count), count}; }
  // Whether `count` bytes can be taken without the lock.
  bool has_ready(size_t count) const { return user == nullptr && count <= filled - position; }
  // Writes into the window, which has room.
  void put(std::string_view bytes);

  // The rest need a BufferedTurn.
  Ref read(size_t count);
  Ref read_once(size_t count);
  Ref read_all();
  Ref read_line(size_t limit);
  Result<int64_t> read_into(std::span<char> target, bool is_once);
  // Reads on if nothing is unread, and returns how much is: 0 at the end, or kWouldBlock.
  Result<int64_t> fill();
  Status write(std::string_view bytes);
  // Writes what is unwritten, moves the raw stream to the position, and empties the window.
  Status settle();
  Result<int64_t> seek(int64_t offset, int whence);
  Result<int64_t> tell_raw();

 private:
  Result<int64_t> read_raw(std::span<char> target);
  Result<int64_t> write_raw(std::string_view bytes);
  Result<int64_t> seek_raw(int64_t offset, int whence);
  Result<int64_t> remember_position(Value result);
  Status move_raw_to(size_t offset);
  Result<bool> write_unwritten();
  Status keep_unwritten(std::string_view bytes, size_t written);
  void empty_window() { position = filled = unwritten_start = unwritten_end = raw_offset = 0; }
};

// One thread's use of a BufferedStream.
class BufferedTurn {
 public:
  BufferedTurn() = default;
  BufferedTurn(BufferedTurn&& other) noexcept : stream_(std::exchange(other.stream_, nullptr)) {}
  ~BufferedTurn();

  static Result<BufferedTurn> take(BufferedStream* stream);

 private:
  BufferedStream* stream_ = nullptr;
};

// `type` is one of the three.
Ref make_buffered(Type& type, Value raw, int64_t size);

}  // namespace eml::rt
