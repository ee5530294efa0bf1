#include "base/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "base/storage/folders.h"
#include "base/storage/mount.h"

namespace eml {
namespace {

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  if (!mounted_folder().describe(path, status) && stat(path.c_str(), &status) != 0) return std::nullopt;
  return status;
}

void make_directories(const std::string& path) {
  if (path_exists(path)) return;
  if (const std::string parent = directory_name(path); parent != path) make_directories(parent);
  if (mkdir(path.c_str(), 0777) != 0 && errno != EEXIST) throw Failure("cannot create " + path, errno);
}

std::string temporary_name(const std::string& target) {
  return join_path(directory_name(target), ".eml-" + std::to_string(getpid()) + ".tmp");
}

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  if (const auto mounted = mounted_folder().find_file(path)) return std::string(mounted->contents);
  const bool is_input = path == "-";
  const Descriptor file(is_input ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  long count = file.is_open() ? 1 : -1;
  while (count > 0 && bytes.size() <= limit) count = read_some(file.number(), bytes);
  if (count < 0) {
    const int error = errno;
    throw Failure("cannot read " + (is_input ? "standard input" : path), error);
  }
  return bytes;
}

std::optional<std::string> read_regular_file(const std::string& path, struct stat* status) {
  struct stat own{};
  if (!status) status = &own;
  if (const auto mounted = mounted_folder().find_file(path); mounted && mounted_folder().describe(path, *status))
    return std::string(mounted->contents);
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() || fstat(file.number(), status) != 0) return std::nullopt;
  if (!S_ISREG(status->st_mode)) {
    errno = S_ISDIR(status->st_mode) ? EISDIR : EINVAL;
    return std::nullopt;
  }
  std::string bytes(status->st_size, '\0');
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.number(), bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count == 0) bytes.resize(done);
    if (count > 0) done += count;
  }
  return bytes;
}

AtomicFile::AtomicFile(std::string path) : path_(std::move(path)) {
  if (path_.ends_with('/')) fail(EISDIR);
  const auto existing = status_of(path_);
  if (existing && !S_ISREG(existing->st_mode)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_.is_open()) fail(errno);
    return;
  }
  if (existing && access(path_.c_str(), W_OK) != 0) fail(errno);
  target_ = real_path(path_);
  const std::string folder = directory_name(target_);
  make_directories(folder);
  // A file without a name leaves nothing behind even if the process is killed. Naming it later needs /proc.
  if (is_directory("/proc/self/fd")) file_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file_.is_open()) {
    temporary_ = temporary_name(target_);
    file_ = Descriptor(open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    if (!file_.is_open()) fail(errno);
  }
  if (!existing) return;
  // Only root may give a file away. For anyone else it becomes theirs.
  std::ignore = fchown(file_.number(), existing->st_uid, existing->st_gid);
  fchmod(file_.number(), existing->st_mode & 07777);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (const int error = write_all(file_.number(), bytes)) fail(error);
}

void AtomicFile::commit() {
  if (target_.empty()) return;
  // Some file systems report a full disk only now, and the old contents must outlive that.
  if (path_exists(target_) && fdatasync(file_.number()) != 0 && errno != EINVAL) fail(errno);
  if (temporary_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.number());
    const std::string name = temporary_name(target_);
    if (linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(errno);
    temporary_ = name;
  }
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail(errno);
  temporary_.clear();
}

void AtomicFile::fail(int error_number) const { throw Failure("cannot write " + path_, error_number); }

void write_file(const std::string& path, std::string_view contents) {
  AtomicFile file(path);
  file.write(contents);
  file.commit();
}

Descriptor open_for_append(const std::string& path) {
  make_directories(directory_name(path));
  Descriptor file(open(path.c_str(), O_CREAT | O_APPEND | O_WRONLY | O_CLOEXEC, 0666));
  if (!file.is_open()) throw Failure("cannot write " + path, errno);
  return file;
}

void write_standard_output(std::string_view text) {
  if (const int error = write_all(STDOUT_FILENO, text)) throw Failure("cannot write to standard output", error);
}

void write_standard_error(std::string_view text) { write_all(STDERR_FILENO, text); }

bool wants_color(int descriptor) {
  const char* no_color = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  return isatty(descriptor) && !(no_color && *no_color) && !(terminal && std::string_view(terminal) == "dumb");
}

bool path_exists(const std::string& path) { return status_of(path).has_value(); }

bool is_directory(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISDIR(status->st_mode);
}

bool is_regular_file(const std::string& path) {
  const auto status = status_of(path);
  return status && S_ISREG(status->st_mode);
}

bool is_same_file(const std::string& first, const std::string& second) {
  const auto a = status_of(first == "-" ? "/dev/stdin" : first);
  const auto b = status_of(second == "-" ? "/dev/stdin" : second);
  return a && b && S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

std::string real_path(const std::string& path) {
  char resolved[PATH_MAX];
  return realpath(path.c_str(), resolved) ? resolved : path;
}

std::string absolute_path(const std::string& path) {
  char current[PATH_MAX];
  if (path.starts_with('/') || !getcwd(current, sizeof(current))) return path;
  std::string_view rest = path;
  while (rest.starts_with("./")) rest.remove_prefix(2);
  return rest.empty() || rest == "." ? current : join_path(current, rest);
}

std::vector<std::string> list_directory(const std::string& path) {
  DIR* directory = opendir(path.c_str());
  if (!directory) throw Failure("cannot read " + path, errno);
  std::vector<std::string> names;
  while (const dirent* entry = readdir(directory)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(directory);
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> find_files(const std::string& folder, std::string_view suffix) {
  std::vector<std::string> found;
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (!is_folder && path.ends_with(suffix) && is_regular_file(path)) found.push_back(path);
    return true;
  };
  walk_folder(folder, visit, [](const Failure& failure) { throw Failure(failure); });
  return found;
}

std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string stem_of(std::string_view path) {
  const std::string name = base_name(path);
  const size_t dot = name.rfind('.');
  return dot == 0 ? name : name.substr(0, dot);
}

std::string directory_name(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string join_path(std::string_view folder, std::string_view name) {
  std::string path(folder);
  if (!path.empty() && !path.ends_with('/')) path += '/';
  return path.append(name);
}

}  // namespace eml
