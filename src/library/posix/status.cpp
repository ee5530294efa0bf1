// stat() and its kin, and the contents of directories.
#include <dirent.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "library/posix/posix.h"
#include "library/record_type.h"
#include "library/system/lent_files.h"
#include "library/system/library_files.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr size_t kWholeTimes = 7;
constexpr std::string_view kStatusFields[] = {
    "st_mode",    "st_ino",    "st_dev",   "st_nlink", "st_uid",   "st_gid",      "st_size",     "",
    "",           "",          "st_atime", "st_mtime", "st_ctime", "st_atime_ns", "st_mtime_ns", "st_ctime_ns",
    "st_blksize", "st_blocks", "st_rdev"};

void complete_times(std::span<Value> fields) {
  for (size_t i = kWholeTimes; i < kWholeTimes + 3; ++i) {
    if (fields[i + 3].is_none()) fields[i + 3] = fields[i];
  }
}

constinit RecordType status_record{
    {.name = "os.stat_result", .fields = kStatusFields, .hidden = 9, .complete = complete_times}};

Ref as_seconds(const timespec& time) {
  return make_float(static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec));
}

Ref as_nanoseconds(const timespec& time) {
  if (std::abs(time.tv_sec) < INT64_MAX / kSecond) return make_int(to_nanoseconds(time));
  return int_binary(BinaryOp::Add, int_binary(BinaryOp::Multiply, make_int(time.tv_sec), make_int(kSecond)),
                    make_int(time.tv_nsec));
}

Ref make_status(const struct stat& status) {
  return status_record.make({make_int(status.st_mode), make_unsigned(status.st_ino), make_unsigned(status.st_dev),
                             make_unsigned(status.st_nlink), make_owner(status.st_uid), make_owner(status.st_gid),
                             make_int(status.st_size), make_int(status.st_atim.tv_sec), make_int(status.st_mtim.tv_sec),
                             make_int(status.st_ctim.tv_sec), as_seconds(status.st_atim), as_seconds(status.st_mtim),
                             as_seconds(status.st_ctim), as_nanoseconds(status.st_atim), as_nanoseconds(status.st_mtim),
                             as_nanoseconds(status.st_ctim), make_int(status.st_blksize), make_int(status.st_blocks),
                             make_unsigned(status.st_rdev)});
}

Ref status_of(const Path& path, int flags) {
  struct stat status{};
  if (!path.is_descriptor && describe_library_file(path.text(), status)) return make_status(status);
  EML_TRY(system_call(
      [&] {
        return path.is_descriptor ? describe_descriptor(path.descriptor, status)
                                  : fstatat(path.directory, path.text(), &status, flags);
      },
      path.name));
  return make_status(status);
}

Ref status_if_admitted(const Path& path, int flags) {
  if (const int lent = path.directory == AT_FDCWD ? find_lent_file(path.bytes) : -1; lent >= 0)
    return status_of({.descriptor = lent, .is_descriptor = true}, 0);
  EML_TRY(admit(Reach::Looks, path.name));
  return status_of(path, flags);
}

Ref file_status(const Args& arguments) {
  const auto [name, directory, follows] =
      EML_TRY(parse_arguments(arguments, {"stat", 1, 1}, {"path", "dir_fd", "follow_symlinks"}));
  const Path path = EML_TRY(Path::from("stat", "path", name, Path::kOrDescriptor, directory));
  return status_if_admitted(path, EML_TRY(path.link_flags("stat", follows)));
}

Ref link_status(const Args& arguments) {
  const auto [name, directory] = EML_TRY(parse_arguments(arguments, {"lstat", 1, 1}, {"path", "dir_fd"}));
  return status_if_admitted(EML_TRY(Path::from("lstat", "path", name, 0, directory)), AT_SYMLINK_NOFOLLOW);
}

Ref descriptor_status(const Args& arguments) {
  const auto [descriptor] = EML_TRY(parse_arguments(arguments, {"fstat", 1}, {"fd"}));
  return status_of({.descriptor = EML_TRY(to_descriptor(descriptor, Reach::Looks)), .is_descriptor = true}, 0);
}

constexpr std::string_view kVolumeFields[] = {"f_bsize", "f_frsize", "f_blocks", "f_bfree",   "f_bavail", "f_files",
                                              "f_ffree", "f_favail", "f_flag",   "f_namemax", "f_fsid"};
constinit RecordType volume_record{{.name = "os.statvfs_result", .fields = kVolumeFields, .hidden = 1}};

Ref status_of_volume(const Path& path) {
  struct statvfs volume{};
  EML_TRY(system_call(
      [&] { return path.is_descriptor ? fstatvfs(path.descriptor, &volume) : statvfs(path.text(), &volume); },
      path.name));
  const Ref fields = make_list();
  for (const uint64_t number :
       {volume.f_bsize, volume.f_frsize, volume.f_blocks, volume.f_bfree, volume.f_bavail, volume.f_files,
        volume.f_ffree, volume.f_favail, volume.f_flag, volume.f_namemax, volume.f_fsid}) {
    list_append(fields.as<List>(), make_unsigned(number));
  }
  return volume_record.make(fields.as<List>()->span());
}

Ref volume_status(const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {"statvfs", 1}, {"path"}));
  return status_of_volume(EML_TRY(Path::from("statvfs", "path", name, Path::kOrDescriptor)));
}

Ref descriptor_volume_status(const Args& arguments) {
  return status_of_volume({.descriptor = EML_TRY(to_c<int>(arguments[0])), .is_descriptor = true});
}

// An open directory. Entries are read while the interpreter lock is held, so no other thread can close it meanwhile.
class Listing {
 public:
  Listing() = default;
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;
  ~Listing() { close(); }

  Status open(const Path& path) {
    if (!path.is_descriptor && (mounted_ = list_library_folder(path.text()))) return Ok{};
    const int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NONBLOCK;
    const auto descriptor = static_cast<int>(EML_TRY(system_call(
        [&] { return path.is_descriptor ? fcntl(path.descriptor, F_DUPFD_CLOEXEC, 0) : ::open(path.text(), flags); },
        path.name)));
    rewinds_ = path.is_descriptor;
    if ((stream_ = fdopendir(descriptor)) != nullptr) return Ok{};
    const int error = errno;
    ::close(descriptor);
    return raise_os_error(error, path.name);
  }
  bool is_open() const { return stream_ != nullptr || mounted_; }
  // Null at the end.
  Result<const dirent*> next(Value name) {
    if (mounted_) return next_mounted();
    while (is_open()) {
      errno = 0;
      const dirent* entry = readdir(stream_);
      if (entry == nullptr) {
        const int error = errno;
        close();
        if (error != 0) return raise_os_error(error, name);
      } else if (const std::string_view text = entry->d_name; text != "." && text != "..") {
        return entry;
      }
    }
    return nullptr;
  }
  void close() {
    mounted_.reset();
    if (!is_open()) return;
    if (rewinds_) rewinddir(stream_);  // the program's descriptor shares the position
    closedir(std::exchange(stream_, nullptr));
  }

 private:
  // Its kind is left unknown, for stat() to tell.
  const dirent* next_mounted() {
    if (mounted_->empty()) {
      close();
      return nullptr;
    }
    static dirent entry;
    entry = {};
    mounted_->back().copy(entry.d_name, sizeof(entry.d_name) - 1);
    mounted_->pop_back();
    return &entry;
  }

  std::optional<std::vector<std::string_view>> mounted_;  // the names yet to come, in a folder of the binary
  DIR* stream_ = nullptr;
  bool rewinds_ = false;
};

Result<Path> to_directory(std::string_view function, const Args& arguments) {
  const auto [name] = EML_TRY(parse_arguments(arguments, {function}, {"path"}));
  return Path::from(function, "path", name, Path::kOrDescriptor | Path::kOrNone);
}

Ref list_directory(const Args& arguments) {
  const Path path = EML_TRY(to_directory("listdir", arguments));
  Listing listing;
  EML_TRY(listing.open(path));
  Ref names = make_list();
  while (const dirent* entry = EML_TRY(listing.next(path.name)))
    list_append(names.as<List>(), path.alike(entry->d_name));
  return names;
}

struct Entry : Object {
  Ref name;
  Ref path;
  int directory = AT_FDCWD;
  uint8_t file_kind = DT_UNKNOWN;
  uint64_t inode = 0;
  Ref own_status;  // these two are cached
  Ref target_status;
};

Ref fetch_status(const Entry* entry, int flags) {
  EML_TRY(admit(Reach::Looks));
  return status_of({.bytes = EML_TRY(to_system_bytes(entry->path)), .name = entry->path, .directory = entry->directory},
                   flags);
}

Result<bool> has_kind(Entry* entry, uint8_t kind, bool follows);

Ref entry_status(Entry* entry, bool follows) {
  if (follows && EML_TRY(has_kind(entry, DT_LNK, false))) {
    if (!entry->target_status) entry->target_status = fetch_status(entry, 0);
    return entry->target_status;
  }
  if (!entry->own_status) entry->own_status = fetch_status(entry, AT_SYMLINK_NOFOLLOW);
  return entry->own_status;
}

Result<bool> has_kind(Entry* entry, uint8_t kind, bool follows) {
  if (entry->file_kind != DT_UNKNOWN && (entry->file_kind != DT_LNK || !follows)) return entry->file_kind == kind;
  const Ref status = entry_status(entry, follows);
  if (status) return IFTODT(record_field(status, 0).as_small()) == kind;
  if (catch_exception(*find_exception_type("FileNotFoundError"))) return false;
  return Failure{};
}

Result<bool> follows_links(std::string_view function, const Args& arguments) {
  return optional_flag(EML_TRY(parse_arguments(arguments.after_first(), {function, 0, 0}, {"follow_symlinks"}))[0],
                       true);
}

template <uint8_t Kind>
Ref is_kind(const Args& arguments) {
  const bool follows = Kind != DT_LNK && EML_TRY(follows_links(Kind == DT_DIR ? "is_dir" : "is_file", arguments));
  return make_bool(EML_TRY(has_kind(arguments[0].as<Entry>(), Kind, follows)));
}

Ref get_entry_status(const Args& arguments) {
  return entry_status(arguments[0].as<Entry>(), EML_TRY(follows_links("stat", arguments)));
}

Ref entry_repr(Value self) {
  return make_str(join_pieces({"<DirEntry ", EML_TRY(repr_of(self.as<Entry>()->name)).as<Str>(), ">"}));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kEntryMethods[] = {
    {"is_dir", is_kind<DT_DIR>},
    {"is_file", is_kind<DT_REG>},
    {"is_symlink", is_kind<DT_LNK>, kNone},
    {"is_junction", [](const Args&) { return make_bool(false); }, kNone},
    {"stat", get_entry_status},
    {"inode", [](const Args& arguments) { return make_unsigned(arguments[0].as<Entry>()->inode); }, kNone},
    {"__fspath__", [](const Args& arguments) { return arguments[0].as<Entry>()->path; }, kNone},
    kClassGetItem,
};
constexpr PropertyDef kEntryProperties[] = {{"name", get_member_of<&Entry::name>, refuse_readonly},
                                            {"path", get_member_of<&Entry::path>, refuse_readonly}};

constinit Type entry_type{{
    .name = "posix.DirEntry",
    .methods = table_of<kEntryMethods>,
    .properties = table_of<kEntryProperties>,
    .dispose = dispose_as<Entry>,
    .repr = entry_repr,
}};

struct Scan : Object {
  Path path;
  Listing listing;
};

Ref next_entry(Value self) {
  const Path& path = self.as<Scan>()->path;
  const dirent* found = EML_TRY(self.as<Scan>()->listing.next(path.name));
  if (found == nullptr) return exhausted();
  Ref result = Ref::adopt(allocate<Entry>(entry_type));
  auto* entry = result.as<Entry>();
  entry->file_kind = found->d_type;
  entry->inode = found->d_ino;
  entry->name = path.alike(found->d_name);
  if (path.is_descriptor) {
    entry->directory = path.descriptor;
    entry->path = entry->name;
  } else {
    entry->path = path.alike(join_pieces({path.bytes, path.bytes.ends_with('/') ? "" : "/", found->d_name}));
  }
  return result;
}

Ref close_scan(const Args& arguments) {
  arguments[0].as<Scan>()->listing.close();
  return none();
}

Status finalize_scan(Value self) {
  if (!self.as<Scan>()->listing.is_open()) return Ok{};
  self.as<Scan>()->listing.close();
  return warn("ResourceWarning", {"unclosed scandir iterator ", EML_TRY(repr_of(self)).as<Str>()});
}

constexpr MethodDef kScanMethods[] = {
    {"__enter__", [](const Args& arguments) { return Ref(arguments[0]); }, kNone},
    {"__exit__", close_scan},
    {"close", close_scan, kNone},
};

constinit Type scan_type{{
    .name = "posix.ScandirIterator",
    .methods = table_of<kScanMethods>,
    .dispose = dispose_as<Scan>,
    .finalize = finalize_scan,
    .iterate = iterate_self,
    .next = next_entry,
}};

Ref scan_directory(const Args& arguments) {
  Ref result = Ref::adopt(allocate<Scan>(scan_type));
  auto* scan = result.as<Scan>();
  scan->path = EML_TRY(to_directory("scandir", arguments));
  EML_TRY(scan->listing.open(scan->path));
  return result;
}

constexpr SystemFunction kFunctions[] = {
    {"stat", file_status, Reach::Inside},
    {"lstat", link_status, Reach::Inside},
    {"fstat", descriptor_status, Reach::Inside},
    {"statvfs", volume_status, Reach::Looks},
    taking(1, "fstatvfs", descriptor_volume_status, Reach::Looks),
    {"listdir", list_directory, Reach::Looks},
    {"scandir", scan_directory, Reach::Looks},
};

}  // namespace

void add_status_functions(Module* module) {
  add_functions(module, "posix", kGuarded<kFunctions>);
  for (Type* type : {&status_record.type(), &volume_record.type(), &entry_type}) add_type_to_module(module, *type);
}

}  // namespace eml::rt
