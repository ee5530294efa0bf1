#include "library/io/file_io.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "library/io/bytes_builder.h"
#include "library/system/descriptors.h"
#include "library/system/lent_files.h"
#include "library/system/library_files.h"
#include "library/system/signals.h"
#include "library/system/system_call.h"
#include "runtime/bytes/buffer.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Result<int64_t> to_count(int64_t result) { return result == -EAGAIN ? kWouldBlock : check_result(result); }

Ref count_or_none(int64_t count) { return count == kWouldBlock ? none() : make_int(count); }

Result<FileStream*> open_file(Value self) {
  if (self.as<FileStream>()->descriptor < 0) return raise_closed(false);
  return self.as<FileStream>();
}

Status check_readable(FileStream* file) {
  if (!EML_TRY(open_file(file))->is_readable) return raise_unsupported("File not open for reading");
  return Ok{};
}

Status check_writable(FileStream* file) {
  if (!EML_TRY(open_file(file))->is_writable) return raise_unsupported("File not open for writing");
  return Ok{};
}

Status let_go(FileStream* file) {
  const int descriptor = std::exchange(file->descriptor, -1);
  if (descriptor < 0 || !file->closes_descriptor) return Ok{};
  count_scarce_resource(-1);
  EML_TRY(check_result(try_close(descriptor)));
  return Ok{};
}

// Returns the flags for open().
Result<int> apply_mode(FileStream* file, const std::string& mode) {
  char access = 0;
  bool updates = false;
  bool is_ambiguous = false;
  for (const char letter : mode) {
    if (letter == '+') {
      is_ambiguous |= std::exchange(updates, true);
    } else if (std::string_view("rwax").find(letter) != std::string_view::npos) {
      is_ambiguous |= std::exchange(access, letter) != 0;
    } else if (letter != 'b') {
      return raise(value_error, {"invalid mode: ", mode});
    }
  }
  if (access == 0 || is_ambiguous) {
    return raise(value_error, {"Must have exactly one of create/read/write/append mode and at most one plus"});
  }
  file->is_readable = access == 'r' || updates;
  file->is_writable = access != 'r' || updates;
  file->is_created = access == 'x';
  file->appends = access == 'a';
  const int direction = updates ? O_RDWR : (access == 'r' ? O_RDONLY : O_WRONLY);
  const int creation = access == 'w' ? O_TRUNC : (access == 'a' ? O_APPEND : O_EXCL);
  return O_CLOEXEC | direction | (access == 'r' ? 0 : O_CREAT | creation);
}

Result<int> open_path(Value name, int flags, Value opener) {
  const std::string path = EML_TRY(to_system_bytes(name));
  if (const int lent = find_lent_file(path); lent >= 0 && (flags & O_ACCMODE) == O_RDONLY) return open_lent_file(lent);
  EML_TRY(admit((flags & O_CREAT) != 0 ? Reach::Changes : Reach::Looks, name));
  if (is_absent_or_none(opener)) {
    if (const auto carried = open_library_file(path, flags))
      return *carried >= 0 ? Result<int>(*carried) : raise_os_error(errno, name);
    return static_cast<int>(EML_TRY(system_call([&] { return ::open(path.c_str(), flags, 0666); }, name)));
  }
  const Ref given = EML_TRY(call(opener, {name, Value::small(flags)}));
  if (!is_int(given)) return raise(type_error, {"expected integer from opener"});
  const int descriptor = EML_TRY(to_c<int>(given));
  if (descriptor < 0) return raise(value_error, {"opener returned ", descriptor});
  EML_TRY(set_inheritable(descriptor, false));
  return descriptor;
}

Status inspect(FileStream* file, Value name) {
  struct stat status{};
  if (describe_descriptor(file->descriptor, status) != 0) {
    if (errno == EBADF) return raise_os_error(errno);
    return Ok{};
  }
  if (S_ISDIR(status.st_mode)) return raise_os_error(EISDIR, name);
  file->is_regular = S_ISREG(status.st_mode);
  file->may_be_terminal = S_ISCHR(status.st_mode);
  if (status.st_blksize > 1) file->block_size = status.st_blksize;
  if (file->appends && lseek(file->descriptor, 0, SEEK_END) < 0 && errno != ESPIPE) return raise_os_error(errno);
  return Ok{};
}

Status initialize_file(Value self, const Args& arguments) {
  const auto [name, mode, closes, opener] =
      EML_TRY(parse_arguments(arguments, {"FileIO", 1}, {"file", "mode", "closefd", "opener"}));
  const std::string letters = mode.is_absent() ? "r" : EML_TRY(to_c_text("FileIO", mode, "argument 'mode'"));
  const bool closes_descriptor = EML_TRY(optional_flag(closes, true));
  auto* file = self.as<FileStream>();
  EML_TRY(let_go(file));
  if (name.is_bool()) EML_TRY(warn("RuntimeWarning", {"bool is used as a file descriptor"}));
  const int64_t number = has_index(name) ? EML_TRY(to_offset(name, nullptr)) : INT64_MAX;
  const bool is_path = number > INT32_MAX || number < INT32_MIN;
  if (!is_path && number < 0) return raise(value_error, {"negative file descriptor"});
  const int flags = EML_TRY(apply_mode(file, letters));
  if (is_path && !closes_descriptor) return raise(value_error, {"Cannot use closefd=False with file name"});
  if (!is_path) EML_TRY(admit_descriptor(static_cast<int>(number), Reach::Looks));
  file->descriptor = is_path ? EML_TRY(open_path(name, flags, opener)) : static_cast<int>(number);
  file->closes_descriptor = closes_descriptor;
  file->can_seek = -1;
  file->was_closed = false;
  // A subclass may watch its attributes being set.
  if (inspect(file, name).ok() && set_attribute(self, EML_NAME("name"), name).ok()) {
    if (closes_descriptor) count_scarce_resource(1);
    return Ok{};
  }
  if (is_path && is_lent(file->descriptor)) forget_lent(file->descriptor);
  if (is_path) ::close(file->descriptor);
  file->descriptor = -1;
  return Failure{};
}

Ref read(const Args& arguments) {
  auto* file = arguments[0].as<FileStream>();
  const size_t limit = EML_TRY(to_size_limit(arguments.optional(1)));
  if (limit == kNoLimit) return file->read_rest({});
  BytesBuilder bytes;
  const int64_t count = EML_TRY(file->read(bytes.reserve(limit)));
  if (count == kWouldBlock) return none();
  bytes.advance(count);
  return bytes.finish();
}

Ref read_into(const Args& arguments) {
  const Buffer target = EML_TRY(Buffer::write(arguments[1], "readinto"));
  return count_or_none(EML_TRY(arguments[0].as<FileStream>()->read({target.data(), target.size()})));
}

Ref write(const Args& arguments) {
  const Buffer data = EML_TRY(Buffer::read(arguments[1]));
  const int64_t count = EML_TRY(arguments[0].as<FileStream>()->write(data.bytes()));
  // A signal can cut a write short.
  if (std::cmp_less(count, data.size())) EML_TRY(run_signal_handlers());
  return count_or_none(count);
}

Ref seek(const Args& arguments) {
  const int whence = EML_TRY(to_c<int>(arguments.optional(2), SEEK_SET));
  FileStream* file = EML_TRY(open_file(arguments[0]));
  return int_after(file->seek(EML_TRY(to_c<int64_t>(arguments[1])), whence));
}

Ref truncate(const Args& arguments) {
  auto* file = arguments[0].as<FileStream>();
  EML_TRY(check_writable(file));
  const Value given = arguments.optional(1);
  const int64_t size = is_absent_or_none(given) ? EML_TRY(file->seek(0, SEEK_CUR)) : EML_TRY(to_c<int64_t>(given));
  const int descriptor = file->descriptor;
  if (is_hidden(descriptor)) return raise_os_error(EINVAL);
  EML_TRY(admit(Reach::Changes));
  EML_TRY(system_call([&] { return ftruncate(descriptor, size); }));
  return make_int(size);
}

void warn_if_open(const FileStream* file, Value source) {
  if (file->descriptor < 0 || !file->closes_descriptor) return;
  std::string description;
  if (append_repr(description, source).ok() && warn("ResourceWarning", {"unclosed file ", description}).ok()) return;
  if (is_instance(state.exception, *find_exception_type("Warning"))) {
    report_unraisable({"Exception ignored while finalizing file ", description});
  } else {
    take_exception();
  }
}

Ref close(const Args& arguments) {
  auto* file = arguments[0].as<FileStream>();
  const bool flushes = !file->was_closed && !is_plain(file, file_io_type);
  Ref earlier = !flushes || call_method(file, EML_NAME("flush"), {}) ? Ref() : take_exception();
  file->was_closed = true;
  if (file->is_finalizing) warn_if_open(file, file);
  return chain_failure(std::move(earlier), none_after(let_go(file)));
}

Ref is_a_terminal(const Args& arguments) {
  const FileStream* file = EML_TRY(open_file(arguments[0]));
  return make_bool(is_terminal(file->descriptor));
}

std::string_view mode_of(const FileStream* file) {
  if (file->is_created) return file->is_readable ? "xb+" : "xb";
  if (file->appends) return file->is_readable ? "ab+" : "ab";
  if (file->is_readable) return file->is_writable ? "rb+" : "rb";
  return "wb";
}

Ref file_repr(Value self) {
  const auto* file = self.as<FileStream>();
  std::string text = join_pieces({"<", type_name(self)});
  if (file->descriptor < 0) return make_str(text + " [closed]>");
  const size_t bare = text.size();
  EML_TRY(append_attribute_repr(text, self, EML_NAME("name")));
  if (text.size() == bare) text += join_pieces({" fd=", file->descriptor});
  return make_str(
      join_pieces({text, " mode='", mode_of(file), "' closefd=", file->closes_descriptor ? "True>" : "False>"}));
}

template <auto Member>
Ref get_when_open(const Args& arguments) {
  return make_bool(EML_TRY(open_file(arguments[0]))->*Member);
}

Ref is_seekable(const Args& arguments) { return make_bool(EML_TRY(arguments[0].as<FileStream>()->is_seekable())); }
Ref file_number(const Args& arguments) { return make_int(EML_TRY(open_file(arguments[0]))->descriptor); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"read", read, Convention::Positional, 0, 1},
    {"readall", [](const Args& arguments) { return arguments[0].as<FileStream>()->read_rest({}); }, kNone},
    of_one("readinto", read_into),
    of_one("write", write),
    {"seek", seek, Convention::Positional, 1, 2},
    {"tell", [](const Args& arguments) { return int_after(arguments[0].as<FileStream>()->seek(0, SEEK_CUR)); }, kNone},
    {"truncate", truncate, Convention::Positional, 0, 1},
    {"close", close, kNone},
    {"seekable", is_seekable, kNone},
    {"readable", get_when_open<&FileStream::is_readable>, kNone},
    {"writable", get_when_open<&FileStream::is_writable>, kNone},
    {"fileno", file_number, kNone},
    {"isatty", is_a_terminal, kNone},
    {"_isatty_open_only", is_a_terminal, kNone},
    of_one("_dealloc_warn",
           [](const Args& arguments) {
             warn_if_open(arguments[0].as<FileStream>(), arguments[1]);
             return none();
           }),
    kRefusePickling,
};

constexpr PropertyDef kProperties[] = {
    {"closed", [](Value self) { return make_bool(self.as<FileStream>()->descriptor < 0); }},
    {"closefd", [](Value self) { return make_bool(self.as<FileStream>()->closes_descriptor); }},
    {"mode", [](Value self) { return make_str(mode_of(self.as<FileStream>())); }},
    {"name",
     [](Value self) -> Ref {
       return self.as<FileStream>()->name ? self.as<FileStream>()->name : raise_no_attribute(self, EML_NAME("name"));
     },
     set_member_of<&FileStream::name>},
    {"_blksize", [](Value self) { return make_int(self.as<FileStream>()->block_size); }},
    kFinalizing,
};

}  // namespace

Result<int64_t> FileStream::read(std::span<char> target) {
  for (;;) {
    EML_TRY(check_readable(this));
    const int number = descriptor;
    const int64_t count =
        EML_TRY(to_count(EML_TRY(try_read(number, target, is_regular ? Reach::Looks : Reach::Changes))));
    if (count != kWouldBlock || !waits_anyway) return count;
    EML_TRY(waiting_call([&] { return wait_for_descriptor(number, POLLIN, Deadline(kForever)); }));
  }
}

Result<int64_t> FileStream::write(std::string_view bytes) {
  EML_TRY(check_writable(this));
  return to_count(EML_TRY(try_write(descriptor, bytes)));
}

Result<int64_t> FileStream::seek(int64_t offset, int whence) {
  EML_TRY(open_file(this));
  if (is_lent(descriptor)) return check_result(seek_lent(descriptor, offset, whence));
  if (is_hidden(descriptor)) return raise_os_error(ESPIPE);
  return check_errno(lseek(descriptor, offset, whence));
}

Result<bool> FileStream::is_seekable() {
  EML_TRY(open_file(this));
  if (can_seek < 0)
    can_seek = is_lent(descriptor) || (!is_hidden(descriptor) && lseek(descriptor, 0, SEEK_CUR) >= 0) ? 1 : 0;
  return can_seek != 0;
}

size_t FileStream::size_left() const {
  struct stat status{};
  if (!is_regular || is_hidden(descriptor) || fstat(descriptor, &status) != 0) return 0;
  // For a small file, a little spare room costs less than asking for the position.
  if (status.st_size <= static_cast<int64_t>(kDefaultBufferSize)) return status.st_size;
  return std::max<int64_t>(status.st_size - lseek(descriptor, 0, SEEK_CUR), 0);
}

Ref FileStream::read_rest(std::string_view start) {
  EML_TRY(check_readable(this));
  BytesBuilder all;
  // One byte more lets the read that finds the end use the same room.
  const size_t expected = start.size() + size_left() + 1;
  all.reserve(expected);
  all.append(start);
  for (;;) {
    const int64_t count = EML_TRY(read(
        all.reserve(all.size() < expected && is_regular && expected > 1 ? expected - all.size() : kDefaultBufferSize)));
    if (count == kWouldBlock && all.size() == 0) return none();
    if (count <= 0) return all.finish();
    all.advance(count);
  }
}

Ref make_standard_file(int descriptor, Value name) {
  const int flags = is_hidden(descriptor) ? 0 : fcntl(descriptor, F_GETFL);
  if (flags < 0) return none();
  auto* file = allocate<FileStream>(file_io_type);
  file->descriptor = descriptor;
  file->is_readable = descriptor == STDIN_FILENO;
  file->is_writable = !file->is_readable;
  file->closes_descriptor = false;
  file->waits_anyway = (flags & O_NONBLOCK) != 0;
  file->name = name;
  return Ref::adopt(file);
}

constinit Type file_io_type{stream_spec<FileStream, &file_io_type>({
    .name = "_io.FileIO",
    .base = &raw_base_type,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .initialize = initialize_file,
    .repr = file_repr,
})};

}  // namespace eml::rt
