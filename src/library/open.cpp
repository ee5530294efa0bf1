#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "library/files.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/operations.h"

namespace eml::rt {
namespace {

struct Mode {
  char access = 0;  // r, w, a or x
  bool updates = false;
  bool is_binary = false;

  int flags() const {
    const int direction = updates ? O_RDWR : (access == 'r' ? O_RDONLY : O_WRONLY);
    const int creation = access == 'w' ? O_TRUNC : (access == 'a' ? O_APPEND : O_EXCL);
    return O_CLOEXEC | direction | (access == 'r' ? 0 : O_CREAT | creation);
  }
  // As the `mode` of the binary file gives it.
  std::string_view name() const {
    if (access == 'x') return updates ? "xb+" : "xb";
    if (access == 'a') return updates ? "ab+" : "ab";
    if (updates) return "rb+";
    return access == 'r' ? "rb" : "wb";
  }
};

Result<Mode> parse_mode(const Str* given) {
  const std::string text = to_utf8(given);
  Mode mode;
  int accesses = 0;
  for (const char letter : text) {
    if (std::string_view("rwaxbt+").find(letter) == kNotFound || std::count(text.begin(), text.end(), letter) > 1) {
      return raise(value_error, {"invalid mode: '", given, "'"});
    }
    if (letter == '+') {
      mode.updates = true;
    } else if (letter == 'b') {
      mode.is_binary = true;
    } else if (letter != 't') {
      mode.access = letter;
      ++accesses;
    }
  }
  if (mode.is_binary && text.find('t') != kNotFound) {
    return raise(value_error, {"can't have text and binary mode at once"});
  }
  if (accesses > 1) return raise(value_error, {"must have exactly one of create/read/write/append mode"});
  return mode;
}

// A str, a bytes or an int.
Ref name_of_file(Value file) {
  if (file.is<Str>() || file.is<Bytes>() || has_index(file)) return file;
  const Ref method = EML_TRY(find_special(file, EML_NAME("__fspath__")));
  if (method->is_exhausted()) {
    return raise(type_error, {"expected str, bytes or os.PathLike object, not ", type_name(file)});
  }
  Ref path = EML_TRY(call(method, {}));
  if (path->is<Str>() || path->is<Bytes>()) return path;
  return raise(type_error,
               {"expected ", type_name(file), ".__fspath__() to return str or bytes, not ", type_name(path)});
}

Result<int> open_path(Value name, int flags) {
  const Ref encoded =
      name.is<Str>() ? EML_TRY(encode_str(name.as<Str>(), Value::absent(), EML_NAME("surrogateescape"))) : Ref(name);
  const std::string path(encoded.as<Bytes>()->bytes());
  if (path.find('\0') != kNotFound) return raise(value_error, {"embedded null byte"});
  for (;;) {
    const int descriptor = ::open(path.c_str(), flags, 0666);
    if (descriptor >= 0) return descriptor;
    if (errno != EINTR) return raise_os_error(errno, name);
    EML_TRY(poll());
  }
}

Result<std::unique_ptr<Channel>> open_channel(Value name, const Mode& mode, bool closes, size_t buffer_size) {
  if (!host().has_files) return raise_os_error(EACCES, name);
  int descriptor = 0;
  if (name.is<Str>() || name.is<Bytes>()) {
    if (!closes) return raise(value_error, {"Cannot use closefd=False with file name"});
    descriptor = EML_TRY(open_path(name, mode.flags()));
  } else {
    const int64_t number = EML_TRY(to_offset(name, nullptr));
    if (number > INT32_MAX || number < INT32_MIN) {
      return raise(type_error, {"expected str, bytes or os.PathLike object, not ", type_name(name)});
    }
    if (number < 0) return raise(value_error, {"negative file descriptor"});
    descriptor = static_cast<int>(number);
  }
  struct stat status{};
  if (fstat(descriptor, &status) != 0) return raise_os_error(errno);
  std::unique_ptr<Channel> channel = make_descriptor_channel(descriptor, closes, buffer_size);
  if (S_ISDIR(status.st_mode)) return raise_os_error(EISDIR, name);
  if (mode.access == 'a') lseek(descriptor, 0, SEEK_END);
  return channel;
}

}  // namespace

Ref builtin_open(const Args& arguments) {
  const auto [file, mode_argument, buffering_argument, encoding, errors, newline, closes_argument, opener] =
      EML_TRY(parse_arguments(arguments, {"open", 1},
                              {"file", "mode", "buffering", "encoding", "errors", "newline", "closefd", "opener"}));
  EML_TRY(check_codec_argument("open", "mode", mode_argument));
  const int64_t buffering = buffering_argument.is_absent() ? -1 : EML_TRY(to_c_int(buffering_argument));
  const std::pair<std::string_view, Value> text_arguments[] = {
      {"encoding", encoding}, {"errors", errors}, {"newline", newline}};
  for (const auto& [name, value] : text_arguments) EML_TRY(check_optional_str("open", name, value));
  const bool closes = EML_TRY(optional_flag(closes_argument, true));
  const Ref name = EML_TRY(name_of_file(file));
  Str* mode_text = mode_argument.is_absent() ? narrow_character('r') : mode_argument.as<Str>();
  const Mode mode = EML_TRY(parse_mode(mode_text));
  for (const auto& [argument, value] : text_arguments) {
    if (!mode.is_binary || is_absent_or_none(value)) continue;
    return raise(value_error, {"binary mode doesn't take ", argument[0] == 'e' ? "an " : "a ", argument, " argument"});
  }
  if (mode.access == 0) {
    return raise(value_error, {"Must have exactly one of create/read/write/append mode and at most one plus"});
  }
  if (!is_absent_or_none(opener)) return raise_gap({"open() with an opener"});
  // These are checked before the file is opened, which may empty it.
  if (!mode.is_binary) {
    if (buffering == 0) return raise(value_error, {"can't have unbuffered text I/O"});
    if (!find_newline(newline)) return raise(value_error, {"illegal newline value: ", newline.as<Str>()});
    EML_TRY(Codec::find(encoding, errors));
  }

  const size_t buffer_size = buffering < 0 || buffering == 1 ? kDefaultBufferSize : buffering;
  Ref binary = make_binary_file(EML_TRY(open_channel(name, mode, closes, buffer_size)), name, mode.name());
  if (mode.is_binary) return binary;
  const bool by_line = buffering == 1 || (buffering < 0 && binary.as<BinaryFile>()->channel->is_terminal());
  return make_text_file(binary, {encoding, errors, *find_newline(newline), by_line}, mode_text);
}

}  // namespace eml::rt
