#include "library/posix/posix.h"

namespace eml::rt {

Result<Path> Path::from(std::string_view function, std::string_view argument, Value value, int options,
                        Value directory) {
  Path path;
  if (!is_absent_or_none(directory)) {
    if (!has_index(directory))
      return raise(type_error, {"argument should be integer or None, not ", type_name(directory)});
    path.directory = EML_TRY(to_c<int>(directory));
  }
  if (is_absent_or_none(value) && (options & kOrNone) != 0) {
    path.bytes = ".";
    return path;
  }
  if (has_index(value) && (options & kOrDescriptor) != 0) {
    if (path.directory != AT_FDCWD) return raise(value_error, {function, ": can't specify both dir_fd and fd"});
    if (value.is_bool()) EML_TRY(warn("RuntimeWarning", {"bool is used as a file descriptor"}));
    path.descriptor = EML_TRY(to_c<int>(value));
    path.is_descriptor = true;
    path.name = value;
    return path;
  }
  if (!value.is<Str>() && !value.is<Bytes>()) {
    const Value* method = find_in_type(type_of(value), EML_NAME("__fspath__"));
    constexpr std::string_view kChoices[] = {" or os.PathLike", ", os.PathLike or integer", ", os.PathLike or None",
                                             ", os.PathLike, integer or None"};
    if (method == nullptr || method->is_none()) {
      return raise(type_error, {function, ": ", argument, " should be string, bytes", kChoices[options], ", not ",
                                type_name(value)});
    }
  }
  path.name = EML_TRY(file_system_path(value));
  Result<std::string> bytes = to_system_bytes(path.name);
  if (!bytes.ok()) {
    if (type_of(state.exception) != &value_error) return Failure{};
    take_exception();
    return raise(value_error, {function, ": embedded null character in ", argument});
  }
  path.bytes = std::move(*bytes);
  return path;
}

Result<int> Path::link_flags(std::string_view function, Value follows) const {
  if (EML_TRY(optional_flag(follows, true))) return 0;
  if (is_descriptor) return raise(value_error, {function, ": cannot use fd and follow_symlinks together"});
  return AT_SYMLINK_NOFOLLOW;
}

Ref make_int_unless_errno(FunctionRef<int64_t()> call) {
  errno = 0;
  const int64_t result = call();
  return result == -1 && errno != 0 ? raise_os_error(errno) : make_int(result);
}

Status TextArray::add(Value path_like) {
  add_text(EML_TRY(to_system_bytes(path_like)));
  return Ok{};
}

Result<TextArray> TextArray::from(Value iterable) {
  TextArray array;
  EML_TRY(for_each(iterable, [&](const Ref& item) { return array.add(item); }));
  return array;
}

char** TextArray::pointers() {
  pointers_.clear();
  for (std::string& text : texts_) pointers_.push_back(text.data());
  pointers_.push_back(nullptr);
  return pointers_.data();
}

}  // namespace eml::rt
