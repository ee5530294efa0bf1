#include "base/storage/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "base/files.h"

// A file is the contents and then their hash under the key and the stamp, so one check finds it stale, damaged or
// misplaced.
namespace eml {
namespace {

std::string area_path(std::string_view area) {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (chosen && *chosen == '/') return join_path(chosen, "eml/" + std::string(area));
  return home && *home == '/' ? join_path(home, ".cache/eml/" + std::string(area)) : "";
}

bool make_private_folder(const std::string& path) {
  const auto make = [&] { return mkdir(path.c_str(), 0700) == 0 || errno == EEXIST; };
  return make() || (errno == ENOENT && make_private_folder(directory_name(path)) && make());
}

// Entries outlive the files and builds that they were for. One that is still wanted is soon written again.
void remove_old_entries(const std::string& folder) {
  constexpr time_t kLifetime = time_t{30} * 24 * 3600;
  try {
    for (const std::string& name : list_directory(folder)) {
      const std::string path = join_path(folder, name);
      struct stat status{};
      if (lstat(path.c_str(), &status) == 0 && status.st_mtime < std::time(nullptr) - kLifetime) unlink(path.c_str());
    }
  } catch (const Failure&) {
    return;
  }
}

}  // namespace

CacheEntry::CacheEntry(std::string_view area, std::string_view key, ContentHash stamp)
    : path_(area_path(area)), stamp_(hash_content(key, stamp)) {
  if (!path_.empty()) path_ += "/" + hash_content(key).hex();
}

std::optional<std::string> CacheEntry::read() const {
  // Damage can make a file too large to be read into memory.
  constexpr off_t kLargestEntry = off_t{256} << 20;
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0 || status.st_size > kLargestEntry) return std::nullopt;
  // Cached code runs as this user, so nobody else's will do.
  std::optional<std::string> bytes = read_regular_file(path_, &status);
  if (!bytes || status.st_uid != geteuid() || bytes->size() < sizeof(ContentHash)) return std::nullopt;
  const size_t size = bytes->size() - sizeof(ContentHash);
  if (!bytes->ends_with(hash_content(std::string_view(*bytes).substr(0, size), stamp_).bytes())) return std::nullopt;
  bytes->resize(size);
  return bytes;
}

void CacheEntry::write(std::string_view contents) const {
  if (path_.empty() || !make_private_folder(directory_name(path_))) return;
  const std::string temporary = path_ + "." + std::to_string(getpid());
  const Descriptor file(open(temporary.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600));
  const bool is_whole = file.is_open() && write_all(file.number(), contents) == 0 &&
                        write_all(file.number(), hash_content(contents, stamp_).bytes()) == 0;
  if (!is_whole || rename(temporary.c_str(), path_.c_str()) != 0) unlink(temporary.c_str());
  // About one write in 256 tidies up.
  if (path_.ends_with("00")) remove_old_entries(directory_name(path_));
}

std::string make_cache_area(std::string_view area) {
  std::string path = area_path(area);
  return !path.empty() && make_private_folder(path) ? path : "";
}

}  // namespace eml
