// How a buffered stream uses its window and its raw stream.
#include "library/io/buffered.h"

#include <unistd.h>

#include <cstring>

#include "library/io/bytes_builder.h"
#include "library/io/file_io.h"
#include "library/system/signals.h"
#include "library/threads/threads.h"
#include "runtime/bytes/buffer.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr std::string_view kWriteBlocks = "write could not complete without blocking";
// A read of a given size asks for no more memory than this beyond what it has got.
constexpr size_t kLargestStep = size_t{16} << 20;

FileStream* plain_file(Value raw) { return is_plain(raw, file_io_type) ? raw.as<FileStream>() : nullptr; }

Result<int64_t> check_count(std::string_view method, Value result, size_t most) {
  if (result.is_none()) return kWouldBlock;
  Result<int64_t> count = to_offset(result, &value_error);
  if (!count.ok()) {
    Ref cause = take_exception();
    raise(os_error, {"raw ", method, "() failed"});
    state.exception.as<Exception>()->cause = std::move(cause);
    return Failure{};
  }
  if (*count >= 0 && static_cast<size_t>(*count) <= most) return count;
  return raise(os_error,
               {"raw ", method, "() returned invalid length ", *count, " (should have been between 0 and ", most, ")"});
}

}  // namespace

Result<BufferedTurn> BufferedTurn::take(BufferedStream* stream) {
  if (stream->user == running_thread) {
    return raise(runtime_error, {"reentrant call inside ", EML_TRY(repr_of(stream)).as<Str>()});
  }
  // The user may be a thread that will never run again: one that the end of the run stopped, or that a fork lost.
  while (!EML_TRY(stream->lock.acquire(kSecond / 4))) {
    if (stream->user != nullptr && stream->user->is_stopped) break;
  }
  stream->user = running_thread;
  ++running_thread->files_in_use;
  BufferedTurn turn;
  turn.stream_ = stream;
  if (stream->stage == WrappingStream::Stage::Ready) return turn;
  return raise(value_error, {"raw stream has been detached"});
}

BufferedTurn::~BufferedTurn() {
  if (stream_ == nullptr) return;
  --running_thread->files_in_use;
  if (stream_->user != running_thread) return;
  stream_->user = nullptr;
  stream_->lock.release();
}

// Only a FileIO sees our memory. Any other stream could keep a view of it.
Result<int64_t> BufferedStream::read_raw(std::span<char> target) {
  const Ref raw = inner;
  int64_t count = 0;
  if (FileStream* file = plain_file(raw)) {
    count = EML_TRY(file->read(target));
  } else {
    target = target.first(std::min(target.size(), std::max(capacity, kLargestStep / 16)));
    if (!scratch || EML_TRY(bytes_of(scratch)).size() != target.size()) {
      scratch = EML_TRY(call(&bytearray_type, {make_int(std::ssize(target))}));
    }
    const Buffer landing = EML_TRY(Buffer::read(scratch));
    const Ref result = EML_TRY(call_uninterrupted(raw, EML_NAME("readinto"), {EML_TRY(make_memoryview(scratch))}));
    count = EML_TRY(check_count("readinto", result, target.size()));
    if (count > 0) std::memcpy(target.data(), landing.data(), count);
  }
  if (count > 0 && raw_position >= 0) raw_position += count;
  return count;
}

Result<int64_t> BufferedStream::write_raw(std::string_view bytes) {
  const Ref raw = inner;
  int64_t count = 0;
  if (FileStream* file = plain_file(raw)) {
    count = EML_TRY(file->write(bytes));
    if (file->appends) raw_position = -1;
  } else {
    bytes = bytes.substr(0, std::max(capacity, kLargestStep));
    const Ref view = EML_TRY(make_memoryview(make_bytes(bytes)));
    count = EML_TRY(check_count("write", EML_TRY(call_uninterrupted(raw, EML_NAME("write"), {view})), bytes.size()));
  }
  if (count > 0 && raw_position >= 0) raw_position += count;
  return count;
}

Result<int64_t> BufferedStream::remember_position(Value result) {
  const int64_t place = EML_TRY(to_offset(result, &value_error));
  if (place < 0) return raise(os_error, {"Raw stream returned invalid position ", place});
  return raw_position = place;
}

Result<int64_t> BufferedStream::seek_raw(int64_t offset, int whence) {
  if (FileStream* file = plain_file(inner)) return raw_position = EML_TRY(file->seek(offset, whence));
  return remember_position(
      EML_TRY(call_method(Ref(inner), EML_NAME("seek"), {make_int(offset), Value::small(whence)})));
}

Result<int64_t> BufferedStream::tell_raw() {
  if (FileStream* file = plain_file(inner)) return raw_position = EML_TRY(file->seek(0, SEEK_CUR));
  return remember_position(EML_TRY(call_method(Ref(inner), EML_NAME("tell"), {})));
}

Status BufferedStream::move_raw_to(size_t offset) {
  if (offset != raw_offset) EML_TRY(seek_raw(static_cast<int64_t>(offset - raw_offset), SEEK_CUR));
  raw_offset = offset;
  return Ok{};
}

// False if it would have to wait.
Result<bool> BufferedStream::write_unwritten() {
  while (unwritten_start != unwritten_end) {
    EML_TRY(move_raw_to(unwritten_start));
    const int64_t count = EML_TRY(write_raw({window.get() + unwritten_start, unwritten_end - unwritten_start}));
    if (count == kWouldBlock) return false;
    raw_offset = unwritten_start += count;
    // A signal can cut a write short.
    if (unwritten_start != unwritten_end) EML_TRY(run_signal_handlers());
  }
  return true;
}

Status BufferedStream::settle() {
  if (!EML_TRY(write_unwritten())) return raise_would_block(kWriteBlocks, Value::small(0));
  const Status moved = move_raw_to(position);
  empty_window();
  return moved;
}

Result<int64_t> BufferedStream::fill() {
  if (position != filled) return static_cast<int64_t>(filled - position);
  EML_TRY(settle());
  const int64_t count = EML_TRY(read_raw({window.get(), capacity}));
  if (count > 0) raw_offset = filled = count;
  return count;
}

Result<int64_t> BufferedStream::read_into(std::span<char> target, bool is_once) {
  size_t done = 0;
  for (bool has_read = false;; has_read = true) {
    const std::string_view ready = take(std::min(filled - position, target.size() - done));
    copy_bytes(target.data() + done, ready.data(), ready.size());
    done += ready.size();
    const size_t left = target.size() - done;
    if (left == 0 || (is_once && (has_read || (done != 0 && left <= capacity)))) break;
    int64_t count = 0;
    if (left >= capacity) {
      EML_TRY(settle());
      count = EML_TRY(read_raw(target.subspan(done, is_once ? left : left - left % capacity)));
      if (count > 0) done += count;
    } else {
      count = EML_TRY(fill());
    }
    if (count == kWouldBlock && done == 0) return kWouldBlock;
    if (count <= 0) break;
  }
  return static_cast<int64_t>(done);
}

Ref BufferedStream::read(size_t count) {
  BytesBuilder bytes;
  while (bytes.size() < count) {
    const std::span<char> room = bytes.reserve(std::min(count - bytes.size(), kLargestStep));
    const int64_t got = EML_TRY(read_into(room, false));
    if (got == kWouldBlock) return bytes.size() == 0 ? none() : bytes.finish();
    bytes.advance(got);
    if (got < std::ssize(room)) break;
  }
  return bytes.finish();
}

Ref BufferedStream::read_once(size_t count) {
  if (position != filled || count == 0) return make_bytes(take(std::min(count, filled - position)));
  EML_TRY(settle());
  BytesBuilder bytes;
  bytes.advance(std::max<int64_t>(EML_TRY(read_raw(bytes.reserve(std::min(count, kLargestStep)))), 0));
  return bytes.finish();
}

Ref BufferedStream::read_all() {
  const std::string_view ready = take(filled - position);
  EML_TRY(settle());
  raw_position = -1;
  const Ref raw = inner;
  if (FileStream* file = plain_file(raw)) return file->read_rest(ready);
  const bool has_readall = !EML_TRY(find_attribute(raw, EML_NAME("readall")))->is_exhausted();
  Str* method = has_readall ? EML_NAME("readall") : EML_NAME("read");
  BytesBuilder all;
  all.append(ready);
  for (;;) {
    Ref part = EML_TRY(call_method(raw, method, {}));
    if (!part->is_none() && !part->is<Bytes>()) return raise(type_error, {method, "() should return bytes"});
    const bool is_last = has_readall || part->is_none() || part.as<Bytes>()->length == 0;
    if (is_last && all.size() == 0) return part;
    if (!part->is_none()) all.append(part.as<Bytes>()->bytes());
    if (is_last) return all.finish();
    EML_TRY(poll());
  }
}

Ref BufferedStream::read_line(size_t limit) {
  BytesBuilder line;
  while (line.size() < limit && EML_TRY(fill()) > 0) {
    const std::string_view ready = unread().substr(0, limit - line.size());
    const size_t line_feed = ready.find('\n');
    line.append(take(std::min(line_feed, ready.size() - 1) + 1));
    if (line_feed != kNotFound) break;
  }
  return line.finish();
}

void BufferedStream::put(std::string_view bytes) {
  EML_ASSERT(position + bytes.size() <= capacity);
  if (bytes.empty()) return;
  copy_bytes(window.get() + position, bytes.data(), bytes.size());
  if (unwritten_start == unwritten_end) unwritten_start = unwritten_end = position;
  unwritten_start = std::min(unwritten_start, position);
  position += bytes.size();
  unwritten_end = std::max(unwritten_end, position);
  filled = std::max(filled, position);
}

// The raw stream takes no more for now, so the window takes what it can of `bytes`.
Status BufferedStream::keep_unwritten(std::string_view bytes, size_t written) {
  const size_t dropped = std::min({unwritten_start, position, raw_offset});
  std::memmove(window.get(), window.get() + dropped, filled - dropped);
  for (size_t* offset : {&position, &filled, &unwritten_start, &unwritten_end, &raw_offset}) *offset -= dropped;
  const std::string_view kept = bytes.substr(0, capacity - position);
  put(kept);
  if (kept.size() == bytes.size()) return Ok{};
  return raise_would_block(kWriteBlocks, make_int(static_cast<int64_t>(written + kept.size())));
}

Status BufferedStream::write(std::string_view bytes) {
  const size_t total = bytes.size();
  const size_t too_many = writes_through ? 1 : capacity;
  if (total >= too_many || position + total > capacity) {
    if (!EML_TRY(write_unwritten())) return keep_unwritten(bytes, 0);
    EML_TRY(settle());
    while (bytes.size() >= too_many) {
      const int64_t count = EML_TRY(write_raw(bytes));
      if (count == kWouldBlock) return keep_unwritten(bytes, total - bytes.size());
      bytes.remove_prefix(count);
      if (!bytes.empty()) EML_TRY(run_signal_handlers());
    }
  }
  put(bytes);
  return Ok{};
}

Result<int64_t> BufferedStream::seek(int64_t offset, int whence) {
  if (!EML_TRY(write_unwritten())) return raise_would_block(kWriteBlocks, Value::small(0));
  if (whence == SEEK_CUR && __builtin_add_overflow(offset, static_cast<int64_t>(position - raw_offset), &offset)) {
    return raise_os_error(EINVAL);
  }
  const int64_t place = EML_TRY(seek_raw(offset, whence));
  empty_window();
  return place;
}

}  // namespace eml::rt
