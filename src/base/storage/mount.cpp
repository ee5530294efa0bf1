#include "base/storage/mount.h"

#include <sys/stat.h>

#include <string>

#include "base/split.h"
#include "base/storage/content_hash.h"

namespace eml {
namespace {

// The start of 1980, before which a zip file cannot date its members, and a day more for any time zone.
constexpr time_t kFileTime = 315619200;

constinit Archive mounted;

// The path within the archive. There are no links, so ".." can be worked out from the text.
std::optional<std::string> inner_path(std::string_view path) {
  if (!is_mounted() || !path.starts_with(kMountPoint)) return std::nullopt;
  path.remove_prefix(kMountPoint.size());
  if (!path.empty() && path.front() != '/') return std::nullopt;
  std::string inner;
  for (const std::string_view part : split(path, "/")) {
    if (part == "..") {
      if (inner.empty()) return std::nullopt;
      const size_t slash = inner.rfind('/');
      inner.resize(slash == std::string::npos ? 0 : slash);
    } else if (!part.empty() && part != ".") {
      inner.append(inner.empty() ? "" : "/").append(part);
    }
  }
  return inner;
}

}  // namespace

void mount(Archive archive) { mounted = archive; }

bool is_mounted() { return mounted.size() != 0; }

bool is_under_mount(std::string_view path) { return inner_path(path).has_value(); }

std::optional<ArchiveFile> find_mounted_file(std::string_view path) {
  const auto inner = inner_path(path);
  return inner && !path.ends_with('/') ? mounted.find(*inner) : std::nullopt;
}

std::optional<std::vector<std::string_view>> list_mounted_folder(std::string_view path) {
  const auto inner = inner_path(path);
  if (!inner || !mounted.has_folder(*inner)) return std::nullopt;
  return mounted.list_folder(*inner);
}

bool describe_mounted(std::string_view path, struct stat& status) {
  const auto inner = inner_path(path);
  if (!inner) return false;
  const auto file = find_mounted_file(path);
  if (!file && !mounted.has_folder(*inner)) return false;
  status = {};
  status.st_mode = file ? S_IFREG | 0444 : S_IFDIR | 0555;
  status.st_nlink = 1;
  status.st_ino = hash_content(*inner).low >> 2;
  status.st_size = file ? static_cast<off_t>(file->contents.size()) : 0;
  status.st_atime = status.st_mtime = status.st_ctime = kFileTime;
  return true;
}

}  // namespace eml
