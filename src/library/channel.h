#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "library/host.h"

namespace eml::rt {

// The bytes behind a file object: a descriptor with its buffers, or memory.
class Channel {
 public:
  virtual ~Channel() = default;

  // Bytes not yet read, waiting for more only if there are none. Empty at the end.
  virtual Result<std::string_view> peek() = 0;
  virtual void consume(size_t count) = 0;
  virtual Status write(std::string_view bytes) = 0;
  virtual Status flush() { return Ok{}; }
  // For a file that is being freed, where nothing can be raised: flush_streams() reports a failure later.
  virtual void write_last(std::string_view bytes) noexcept = 0;
  virtual Result<int64_t> seek(int64_t offset, int whence) = 0;
  virtual Result<int64_t> tell() = 0;
  virtual Status truncate(int64_t size) = 0;
  virtual Status close() { return Ok{}; }
  virtual int descriptor() const { return -1; }  // negative for memory
  virtual bool is_seekable() const { return true; }
  virtual bool is_terminal() const { return false; }

  // Appends up to `limit` bytes, and fewer only at the end or, with `one_line`, after a line feed.
  Status read(std::string& out, size_t limit, bool one_line = false);
};

class MemoryChannel final : public Channel {
 public:
  explicit MemoryChannel(std::string_view content) : content_(content) {}

  std::string_view content() const { return content_; }
  Result<std::string_view> peek() override { return content().substr(std::min(position_, content_.size())); }
  void consume(size_t count) override { position_ += count; }
  Status write(std::string_view bytes) override;
  void write_last(std::string_view bytes) noexcept override;
  Result<int64_t> seek(int64_t offset, int whence) override;
  Result<int64_t> tell() override { return static_cast<int64_t>(position_); }
  Status truncate(int64_t size) override;

 private:
  std::string content_;
  size_t position_ = 0;
};

inline constexpr size_t kDefaultBufferSize = size_t{128} * 1024;

// Writes wait until more than `buffer_size` bytes have gathered. The descriptors 0 to 2 obey host().
std::unique_ptr<Channel> make_descriptor_channel(int descriptor, bool owned, size_t buffer_size);
// The sink that stands in for a descriptor, if any.
OutputSink* sink_for(int descriptor);

// Raises the first failure of a write_last(), once.
Status report_lost_writes();

}  // namespace eml::rt
