#include "library/channel.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/descriptor.h"
#include "library/interrupts.h"
#include "runtime/errors.h"
#include "runtime/str.h"

namespace eml::rt {
namespace {

constinit int lost_write_error = 0;

// Repeats a system call that a signal interrupted, unless the signal raises.
template <class Call>
Result<int64_t> system_call(Call call) {
  for (;;) {
    const int64_t result = call();
    if (result >= 0) return result;
    if (errno != EINTR) return raise_os_error(errno);
    EML_TRY(poll_interrupt());
  }
}

class DescriptorChannel final : public Channel {
 public:
  DescriptorChannel(int descriptor, bool owned, size_t buffer_size)
      : descriptor_(descriptor), owned_(owned), buffer_size_(buffer_size) {}
  DescriptorChannel(const DescriptorChannel&) = delete;
  DescriptorChannel& operator=(const DescriptorChannel&) = delete;
  ~DescriptorChannel() override {
    write_last({});
    if (owned_) ::close(descriptor_);
  }

  Result<std::string_view> peek() override {
    if (!unread_.empty() || lacks_input()) return unread_;
    EML_TRY(flush());
    if (!input_) input_ = std::make_unique_for_overwrite<char[]>(kReadSize);
    if (!wait_for_input(descriptor_)) EML_TRY(poll_interrupt());
    const int64_t count = EML_TRY(system_call([&] { return ::read(descriptor_, input_.get(), kReadSize); }));
    unread_ = {input_.get(), static_cast<size_t>(count)};
    return unread_;
  }
  void consume(size_t count) override { unread_.remove_prefix(count); }

  Status write(std::string_view bytes) override {
    if (OutputSink* sink = sink_for(descriptor_)) {
      sink->write(bytes);
      return Ok{};
    }
    if (!unread_.empty() && is_seekable()) EML_TRY(seek(0, SEEK_CUR));
    if (output_.size() + bytes.size() > buffer_size_) EML_TRY(flush());
    if (bytes.size() > buffer_size_) return write_now(bytes);
    output_ += bytes;
    return Ok{};
  }

  // What could not be written stays, so that closing the file fails too.
  Status flush() override {
    std::string_view rest = output_;
    const Status status = write_now(rest);
    output_.erase(0, output_.size() - rest.size());
    return status;
  }

  void write_last(std::string_view bytes) noexcept override {
    for (const std::string_view part : {std::string_view(output_), bytes}) {
      const int error = part.empty() ? 0 : write_all(descriptor_, part);
      if (lost_write_error == 0) lost_write_error = error;
    }
    output_.clear();
  }

  Result<int64_t> seek(int64_t offset, int whence) override {
    EML_TRY(flush());
    if (whence == SEEK_CUR && __builtin_sub_overflow(offset, unread_.size(), &offset)) return raise_os_error(EINVAL);
    const int64_t position = EML_TRY(system_call([&] { return lseek(descriptor_, offset, whence); }));
    unread_ = {};
    return position;
  }

  Result<int64_t> tell() override {
    return EML_TRY(system_call([&] { return lseek(descriptor_, 0, SEEK_CUR); })) + std::ssize(output_) -
           std::ssize(unread_);
  }

  Status truncate(int64_t size) override {
    EML_TRY(seek(0, SEEK_CUR));
    EML_TRY(system_call([&] { return ftruncate(descriptor_, size); }));
    return Ok{};
  }

  Status close() override {
    const Status flushed = flush();
    output_ = std::string();
    if (std::exchange(owned_, false) && ::close(descriptor_) != 0 && errno != EINTR && flushed.ok()) {
      return raise_os_error(errno);
    }
    return flushed;
  }

  int descriptor() const override { return descriptor_; }
  bool is_seekable() const override { return is_real() && lseek(descriptor_, 0, SEEK_CUR) >= 0; }
  bool is_terminal() const override { return is_real() && isatty(descriptor_) != 0; }

 private:
  static constexpr size_t kReadSize = size_t{64} * 1024;

  bool lacks_input() const { return descriptor_ == STDIN_FILENO && !host().has_input; }
  bool is_real() const { return !lacks_input() && sink_for(descriptor_) == nullptr; }

  // Leaves in `bytes` what was not written.
  Status write_now(std::string_view& bytes) const {
    while (!bytes.empty()) {
      bytes.remove_prefix(EML_TRY(system_call([&] { return ::write(descriptor_, bytes.data(), bytes.size()); })));
      // A signal can also cut a write short.
      if (!bytes.empty()) EML_TRY(poll_interrupt());
    }
    return Ok{};
  }

  int descriptor_;
  bool owned_;
  size_t buffer_size_;
  std::unique_ptr<char[]> input_;
  std::string_view unread_;
  std::string output_;
};

}  // namespace

Host& host() {
  static auto* const instance = new Host;
  return *instance;
}

OutputSink* sink_for(int descriptor) {
  if (descriptor == STDOUT_FILENO) return host().output;
  return descriptor == STDERR_FILENO ? host().errors : nullptr;
}

Status Channel::read(std::string& out, size_t limit, bool one_line) {
  while (limit != 0) {
    std::string_view bytes = EML_TRY(peek()).substr(0, limit);
    if (bytes.empty()) break;
    const size_t line_feed = one_line ? bytes.find('\n') : std::string_view::npos;
    if (line_feed != std::string_view::npos) bytes = bytes.substr(0, limit = line_feed + 1);
    if (out.size() + bytes.size() > Str::kMaxLength) throw std::bad_alloc();
    out += bytes;
    consume(bytes.size());
    limit -= bytes.size();
    EML_TRY(poll_interrupt());
  }
  return Ok{};
}

Status MemoryChannel::write(std::string_view bytes) {
  if (bytes.empty()) return Ok{};
  if (position_ + bytes.size() > Str::kMaxLength) throw std::bad_alloc();
  if (position_ > content_.size()) content_.resize(position_);
  content_.replace(position_, bytes.size(), bytes);
  position_ += bytes.size();
  return Ok{};
}

void MemoryChannel::write_last(std::string_view bytes) noexcept {
  try {
    (void)write(bytes);
  } catch (const std::bad_alloc&) {
    lost_write_error = ENOMEM;
  }
}

Result<int64_t> MemoryChannel::seek(int64_t offset, int whence) {
  if (whence == SEEK_SET && offset < 0) return raise(value_error, {"negative seek value ", offset});
  const size_t origin = whence == SEEK_SET ? 0 : (whence == SEEK_CUR ? position_ : content_.size());
  if (__builtin_add_overflow(offset, origin, &offset)) return raise(overflow_error, {"new position too large"});
  position_ = std::max<int64_t>(offset, 0);
  return tell();
}

Status MemoryChannel::truncate(int64_t size) {
  if (size < 0) return raise(value_error, {"negative size value ", size});
  content_.resize(std::min<size_t>(size, content_.size()));
  return Ok{};
}

std::unique_ptr<Channel> make_descriptor_channel(int descriptor, bool owned, size_t buffer_size) {
  return std::make_unique<DescriptorChannel>(descriptor, owned, buffer_size);
}

Status report_lost_writes() {
  if (lost_write_error != 0) return raise_os_error(std::exchange(lost_write_error, 0));
  return Ok{};
}

}  // namespace eml::rt
