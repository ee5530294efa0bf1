// The functions of `posix` that work on files by name.
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <memory>

#include "library/posix/posix.h"
#include "library/system/library_files.h"
#include "runtime/bytes/buffer.h"

namespace eml::rt {
namespace {

constexpr size_t kLargestAttribute = 65536;

Ref check_access(const Args& arguments) {
  const auto [name, mode, directory, effective, follows] = EML_TRY(
      parse_arguments(arguments, {"access", 2, 2}, {"path", "mode", "dir_fd", "effective_ids", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("access", "path", name, 0, directory));
  const int wanted = EML_TRY(to_c<int>(mode));
  const int flags = EML_TRY(path.link_flags("access", follows)) | (EML_TRY(optional_flag(effective)) ? AT_EACCESS : 0);
  if (struct stat status{}; describe_library_file(path.text(), status))
    return make_bool((static_cast<mode_t>(wanted) & ~(status.st_mode & S_IRWXO)) == 0);
  return make_bool(EML_TRY(try_system_call([&] { return faccessat(path.directory, path.text(), wanted, flags); })) ==
                   0);
}

Ref change_directory(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"chdir", 1}, {"path"}));
  const Path path = EML_TRY(Path::from("chdir", "path", name, Path::kOrDescriptor));
  return none_after(
      system_call([&] { return path.is_descriptor ? fchdir(path.descriptor) : chdir(path.text()); }, path.name));
}

Ref change_root(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"chroot", 1}, {"path"}));
  const Path path = EML_TRY(Path::from("chroot", "path", name));
  return none_after(system_call([&] { return chroot(path.text()); }, path.name));
}

template <Ref (*Make)(std::string_view)>
Ref working_directory(const Args& /*arguments*/) {
  if (!host().has_files) return Make("/");  // Parts of the library ask as they are imported.
  const std::unique_ptr<char, void (*)(void*)> name(getcwd(nullptr, 0), std::free);
  return name ? Make(name.get()) : raise_os_error(errno);
}

Ref change_mode(const Args& arguments) {
  const auto [name, mode, directory, follows] =
      EML_TRY(parse_arguments(arguments, {"chmod", 2, 2}, {"path", "mode", "dir_fd", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("chmod", "path", name, Path::kOrDescriptor, directory));
  const int bits = EML_TRY(to_c<int>(mode));
  const int flags = EML_TRY(path.link_flags("chmod", follows));
  const int64_t result = EML_TRY(try_system_call([&] {
    return path.is_descriptor ? fchmod(path.descriptor, bits) : fchmodat(path.directory, path.text(), bits, flags);
  }));
  if (result == -ENOTSUP && flags != 0)
    return raise(not_implemented_error, {"chmod: follow_symlinks unavailable on this platform"});
  return result == 0 ? none() : raise_os_error(static_cast<int>(-result), path.name);
}

Ref set_owner(const Path& path, Value user, Value group, int flags) {
  const uid_t owner = EML_TRY(to_owner(user, "uid"));
  const gid_t team = EML_TRY(to_owner(group, "gid"));
  return none_after(system_call(
      [&] {
        return path.is_descriptor ? fchown(path.descriptor, owner, team)
                                  : fchownat(path.directory, path.text(), owner, team, flags);
      },
      path.name));
}

Ref change_owner(const Args& arguments) {
  const auto [name, user, group, directory, follows] =
      EML_TRY(parse_arguments(arguments, {"chown", 3, 3}, {"path", "uid", "gid", "dir_fd", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("chown", "path", name, Path::kOrDescriptor, directory));
  return set_owner(path, user, group, EML_TRY(path.link_flags("chown", follows)));
}

Ref change_link_owner(const Args& arguments) {
  const auto [name, user, group] = EML_TRY(parse_arguments(arguments, {"lchown", 3}, {"path", "uid", "gid"}));
  return set_owner(EML_TRY(Path::from("lchown", "path", name)), user, group, AT_SYMLINK_NOFOLLOW);
}

Ref make_link(const Args& arguments) {
  const auto [from, to, from_directory, to_directory, follows] = EML_TRY(
      parse_arguments(arguments, {"link", 2, 2}, {"src", "dst", "src_dir_fd", "dst_dir_fd", "follow_symlinks"}));
  const Path source = EML_TRY(Path::from("link", "src", from, 0, from_directory));
  const Path target = EML_TRY(Path::from("link", "dst", to, 0, to_directory));
  const int flags = EML_TRY(optional_flag(follows, true)) ? AT_SYMLINK_FOLLOW : 0;
  return none_after(
      system_call([&] { return linkat(source.directory, source.text(), target.directory, target.text(), flags); },
                  source.name, target.name));
}

Ref make_symbolic_link(const Args& arguments) {
  const auto [from, to, is_directory, directory] =
      EML_TRY(parse_arguments(arguments, {"symlink", 2, 3}, {"src", "dst", "target_is_directory", "dir_fd"}));
  const Path source = EML_TRY(Path::from("symlink", "src", from));
  const Path target = EML_TRY(Path::from("symlink", "dst", to, 0, directory));
  return none_after(
      system_call([&] { return symlinkat(source.text(), target.directory, target.text()); }, source.name, target.name));
}

Ref read_link(const Args& arguments) {
  const auto [name, directory] = EML_TRY(parse_arguments(arguments, {"readlink", 1, 1}, {"path", "dir_fd"}));
  const Path path = EML_TRY(Path::from("readlink", "path", name, 0, directory));
  char target[PATH_MAX];
  const size_t size =
      EML_TRY(system_call([&] { return readlinkat(path.directory, path.text(), target, sizeof(target)); }, path.name));
  return path.alike({target, size});
}

Ref move_file(std::string_view function, const Args& arguments) {
  const auto [from, to, from_directory, to_directory] =
      EML_TRY(parse_arguments(arguments, {function, 2, 2}, {"src", "dst", "src_dir_fd", "dst_dir_fd"}));
  const Path source = EML_TRY(Path::from(function, "src", from, 0, from_directory));
  const Path target = EML_TRY(Path::from(function, "dst", to, 0, to_directory));
  return none_after(
      system_call([&] { return renameat(source.directory, source.text(), target.directory, target.text()); },
                  source.name, target.name));
}

Ref remove_file(std::string_view function, const Args& arguments, int flags) {
  const auto [name, directory] = EML_TRY(parse_arguments(arguments, {function, 1, 1}, {"path", "dir_fd"}));
  const Path path = EML_TRY(Path::from(function, "path", name, 0, directory));
  return none_after(system_call([&] { return unlinkat(path.directory, path.text(), flags); }, path.name));
}

Ref make_file(std::string_view function, const Args& arguments, int (*make)(int, const char*, mode_t), int usual_mode) {
  const auto [name, mode, directory] =
      EML_TRY(parse_arguments(arguments, {function, 1, 2}, {"path", "mode", "dir_fd"}));
  const Path path = EML_TRY(Path::from(function, "path", name, 0, directory));
  const int bits = EML_TRY(to_c<int>(mode, usual_mode));
  return none_after(system_call([&] { return make(path.directory, path.text(), bits); }, path.name));
}

Result<dev_t> to_device(Value value) {
  return value == Value::small(-1) ? static_cast<dev_t>(-1) : to_c<uint64_t>(value);
}

Ref make_node(const Args& arguments) {
  const auto [name, mode, device, directory] =
      EML_TRY(parse_arguments(arguments, {"mknod", 1, 3}, {"path", "mode", "device", "dir_fd"}));
  const Path path = EML_TRY(Path::from("mknod", "path", name, 0, directory));
  const int bits = EML_TRY(to_c<int>(mode, 0600));
  const dev_t number = EML_TRY(to_device(device));
  return none_after(system_call([&] { return mknodat(path.directory, path.text(), bits, number); }));
}

Ref major_number(const Args& arguments) { return make_owner(major(EML_TRY(to_device(arguments[0])))); }
Ref minor_number(const Args& arguments) { return make_owner(minor(EML_TRY(to_device(arguments[0])))); }

Ref device_number(const Args& arguments) {
  const uint32_t high = EML_TRY(to_owner(arguments[0], "major"));
  const dev_t device = makedev(high, EML_TRY(to_owner(arguments[1], "minor")));
  return device == static_cast<dev_t>(-1) ? make_int(-1) : make_unsigned(device);
}

Ref truncate_file(const Args& arguments) {
  const auto [name, length] = EML_TRY(parse_arguments(arguments, {"truncate", 2}, {"path", "length"}));
  const Path path = EML_TRY(Path::from("truncate", "path", name, Path::kOrDescriptor));
  const auto size = EML_TRY(to_c<off_t>(length));
  return none_after(system_call(
      [&] { return path.is_descriptor ? ftruncate(path.descriptor, size) : truncate(path.text(), size); }, path.name));
}

Result<timespec> from_seconds(Value value) {
  if (is_float(value) || has_index(value)) return to_timestamp(value);
  return raise(type_error, {"argument must be int or float, not ", type_name(value)});
}

Result<timespec> from_nanoseconds(Value value) {
  const Ref parts = EML_TRY(binary_op(BinaryOp::DivMod, EML_TRY(to_index(value)), Value::small(kSecond)));
  return timespec{EML_TRY(to_timestamp(parts.as<Tuple>()->items()[0])).tv_sec,
                  parts.as<Tuple>()->items()[1].as_small()};
}

Ref set_times(const Args& arguments) {
  const auto [name, seconds, nanoseconds, directory, follows] =
      EML_TRY(parse_arguments(arguments, {"utime", 1, 2}, {"path", "times", "ns", "dir_fd", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("utime", "path", name, Path::kOrDescriptor, directory));
  const bool is_exact = !nanoseconds.is_absent();
  if (is_exact && !is_absent_or_none(seconds))
    return raise(value_error, {"utime: you may specify either 'times' or 'ns' but not both"});
  timespec times[] = {{0, UTIME_NOW}, {0, UTIME_NOW}};
  if (is_exact || !is_absent_or_none(seconds)) {
    const Value pair = is_exact ? nanoseconds : seconds;
    if (!pair.is_exactly<Tuple>() || pair.as<Tuple>()->size != 2) {
      return raise(type_error, {is_exact ? "utime: 'ns' must be a tuple of two ints"
                                         : "utime: 'times' must be either a tuple of two ints or None"});
    }
    for (size_t i = 0; i < 2; ++i)
      times[i] = EML_TRY((is_exact ? from_nanoseconds : from_seconds)(pair.as<Tuple>()->items()[i]));
  }
  const int flags = EML_TRY(path.link_flags("utime", follows));
  return none_after(system_call(
      [&] {
        return path.is_descriptor ? futimens(path.descriptor, times)
                                  : utimensat(path.directory, path.text(), times, flags);
      },
      path.name));
}

Ref open_descriptor(const Args& arguments) {
  const auto [name, given, mode, directory] =
      EML_TRY(parse_arguments(arguments, {"open", 2, 3}, {"path", "flags", "mode", "dir_fd"}));
  const Path path = EML_TRY(Path::from("open", "path", name, 0, directory));
  const int flags = EML_TRY(to_c<int>(given));
  const int bits = EML_TRY(to_c<int>(mode, 0777));
  if ((flags & (O_CREAT | O_TRUNC)) != 0) note_irreversible();
  return int_after(
      system_call([&] { return openat(path.directory, path.text(), flags | O_CLOEXEC, bits); }, path.name));
}

// Calls whichever of a family of three suits the path: by descriptor, on a link itself, or through it.
template <class ByDescriptor, class ByName, class... Rest>
Result<int64_t> call_on_attributes(std::string_view function, const Path& path, Value follows,
                                   ByDescriptor by_descriptor, ByName on_link, ByName through_link, Rest... rest) {
  const ByName by_name = EML_TRY(path.link_flags(function, follows)) != 0 ? on_link : through_link;
  return system_call(
      [&] { return path.is_descriptor ? by_descriptor(path.descriptor, rest...) : by_name(path.text(), rest...); },
      path.name);
}

Ref get_extended(const Args& arguments) {
  const auto [name, attribute, follows] =
      EML_TRY(parse_arguments(arguments, {"getxattr", 2, 2}, {"path", "attribute", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("getxattr", "path", name, Path::kOrDescriptor));
  const Path key = EML_TRY(Path::from("getxattr", "attribute", attribute));
  std::string value(kLargestAttribute, 0);
  value.resize(EML_TRY(call_on_attributes("getxattr", path, follows, fgetxattr, lgetxattr, getxattr, key.text(),
                                          value.data(), value.size())));
  return make_bytes(value);
}

Ref set_extended(const Args& arguments) {
  const auto [name, attribute, given, flags, follows] = EML_TRY(
      parse_arguments(arguments, {"setxattr", 3, 4}, {"path", "attribute", "value", "flags", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("setxattr", "path", name, Path::kOrDescriptor));
  const Path key = EML_TRY(Path::from("setxattr", "attribute", attribute));
  const Buffer value = EML_TRY(Buffer::read(given));
  return none_after(call_on_attributes("setxattr", path, follows, fsetxattr, lsetxattr, setxattr, key.text(),
                                       value.data(), value.size(), EML_TRY(to_c<int>(flags))));
}

Ref remove_extended(const Args& arguments) {
  const auto [name, attribute, follows] =
      EML_TRY(parse_arguments(arguments, {"removexattr", 2, 2}, {"path", "attribute", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("removexattr", "path", name, Path::kOrDescriptor));
  const Path key = EML_TRY(Path::from("removexattr", "attribute", attribute));
  return none_after(
      call_on_attributes("removexattr", path, follows, fremovexattr, lremovexattr, removexattr, key.text()));
}

Ref list_extended(const Args& arguments) {
  const auto [name, follows] = EML_TRY(parse_arguments(arguments, {"listxattr", 0, 1}, {"path", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("listxattr", "path", name, Path::kOrDescriptor | Path::kOrNone));
  std::string all(kLargestAttribute, 0);
  all.resize(EML_TRY(
      call_on_attributes("listxattr", path, follows, flistxattr, llistxattr, listxattr, all.data(), all.size())));
  Ref names = make_list();
  for (size_t start = 0; start < all.size(); start = all.find('\0', start) + 1)
    list_append(names.as<List>(), decode_system_text(&all[start]));
  return names;
}

// Applies `change` to the bytes of a path, or to the UTF-8 of its text, and makes the same kind of object from a part.
template <class Change>
Ref with_path_text(Value given, Change change) {
  const Ref path = EML_TRY(file_system_path(given));
  if (path->is<Bytes>()) return change(path.as<Bytes>()->bytes(), make_bytes);
  return path.as<Str>()->is_ascii() ? change(path.as<Str>()->bytes(), make_str)
                                    : change(to_utf8(path.as<Str>()), make_str);
}

// Exactly two slashes at the start are kept, as POSIX lets them have a meaning.
size_t root_length(std::string_view path) {
  if (!path.starts_with('/')) return 0;
  return path.starts_with("//") && !path.starts_with("///") ? 2 : 1;
}

Ref split_root(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"_path_splitroot_ex", 1}, {"p"}));
  return with_path_text(given, [](std::string_view path, Ref (*make)(std::string_view)) {
    return make_tuple({make({}), make(path.substr(0, root_length(path))), make(path.substr(root_length(path)))});
  });
}

std::string normalize(std::string_view path) {
  const size_t root = root_length(path);
  std::string result(path.substr(0, root));
  size_t fixed = root;  // the root and any leading "..", which no later ".." removes
  for (size_t start = root; start < path.size();) {
    const std::string_view part = path.substr(start, path.find('/', start) - start);
    start += part.size() + 1;
    if (part.empty() || part == ".") continue;
    if (part == ".." && result.size() > fixed) {
      const size_t slash = result.rfind('/');
      result.resize(slash == std::string::npos ? 0 : std::max(slash, fixed));
    } else if (part != ".." || root == 0) {
      result.append(result.size() > root ? "/" : "").append(part);
      if (part == "..") fixed = result.size();
    }
  }
  return result.empty() ? "." : result;
}

Ref normalize_path(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments, {"_path_normpath", 1}, {"path"}));
  return with_path_text(given,
                        [](std::string_view path, Ref (*make)(std::string_view)) { return make(normalize(path)); });
}

Ref to_path(const Args& arguments) {
  return file_system_path(EML_TRY(parse_arguments(arguments, {"fspath", 1}, {"path"}))[0]);
}

constexpr SystemFunction kFunctions[] = {
    {"access", check_access, Reach::Looks},
    {"chdir", change_directory, Reach::Looks},
    {"chroot", change_root},
    taking(0, "getcwd", working_directory<decode_system_text>, Reach::Inside),
    taking(0, "getcwdb", working_directory<make_bytes>, Reach::Inside),
    {"chmod", change_mode},
    {"chown", change_owner},
    {"lchown", change_link_owner},
    {"link", make_link},
    {"symlink", make_symbolic_link},
    {"readlink", read_link, Reach::Looks},
    {"rename", [](const Args& arguments) { return move_file("rename", arguments); }},
    {"replace", [](const Args& arguments) { return move_file("replace", arguments); }},
    {"unlink", [](const Args& arguments) { return remove_file("unlink", arguments, 0); }},
    {"remove", [](const Args& arguments) { return remove_file("remove", arguments, 0); }},
    {"rmdir", [](const Args& arguments) { return remove_file("rmdir", arguments, AT_REMOVEDIR); }},
    {"mkdir", [](const Args& arguments) { return make_file("mkdir", arguments, mkdirat, 0777); }},
    {"mkfifo", [](const Args& arguments) { return make_file("mkfifo", arguments, mkfifoat, 0666); }},
    {"mknod", make_node},
    taking(1, "major", major_number, Reach::Inside),
    taking(1, "minor", minor_number, Reach::Inside),
    taking(2, "makedev", device_number, Reach::Inside),
    {"truncate", truncate_file},
    {"utime", set_times},
    {"open", open_descriptor, Reach::Looks},
    {"getxattr", get_extended, Reach::Looks},
    {"setxattr", set_extended},
    {"removexattr", remove_extended},
    {"listxattr", list_extended, Reach::Looks},
    {"fspath", to_path, Reach::Inside},
    {"_path_splitroot_ex", split_root, Reach::Inside},
    {"_path_normpath", normalize_path, Reach::Inside},
};

}  // namespace

void add_path_functions(Module* module) { add_functions(module, "posix", kGuarded<kFunctions>); }

}  // namespace eml::rt
