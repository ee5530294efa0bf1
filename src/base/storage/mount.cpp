#include "base/storage/mount.h"

#include <sys/stat.h>

#include <string>

#include "base/split.h"
#include "base/storage/content_hash.h"

namespace eml {
namespace {

// The start of 1980, before which a zip file cannot date its members, and a day more for any time zone.
constexpr time_t kFileTime = 315619200;

constinit ArchiveFolder mounted{kMountPoint, {}};

// The path within the archive. There are no links, so ".." can be worked out from the text.
std::optional<std::string> inner_path(const ArchiveFolder& folder, std::string_view path) {
  if (folder.archive.size() == 0 || !path.starts_with(folder.place)) return std::nullopt;
  path.remove_prefix(folder.place.size());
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

void mount(Archive archive) { mounted.archive = archive; }

bool is_mounted() { return mounted.archive.size() != 0; }

const ArchiveFolder& mounted_folder() { return mounted; }

bool ArchiveFolder::contains(std::string_view path) const { return inner_path(*this, path).has_value(); }

std::optional<ArchiveFile> ArchiveFolder::find_file(std::string_view path) const {
  const auto inner = inner_path(*this, path);
  return inner && !path.ends_with('/') ? archive.find(*inner) : std::nullopt;
}

std::optional<std::vector<std::string_view>> ArchiveFolder::list_folder(std::string_view path) const {
  const auto inner = inner_path(*this, path);
  if (!inner || !archive.has_folder(*inner)) return std::nullopt;
  return archive.list_folder(*inner);
}

bool ArchiveFolder::describe(std::string_view path, struct stat& status) const {
  const auto inner = inner_path(*this, path);
  if (!inner) return false;
  const auto file = find_file(path);
  if (!file && !archive.has_folder(*inner)) return false;
  status = {};
  status.st_mode = file ? S_IFREG | 0444 : S_IFDIR | 0555;
  status.st_nlink = 1;
  status.st_ino = hash_content(std::string(place) + *inner).low >> 2;
  status.st_size = file ? static_cast<off_t>(file->contents.size()) : 0;
  status.st_atime = status.st_mtime = status.st_ctime = kFileTime;
  return true;
}

}  // namespace eml
