#include "library/system/library_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/storage/content_hash.h"
#include "base/storage/mount.h"
#include "vm/import/import_state.h"

namespace eml::rt {
namespace {

std::optional<ArchiveFile> find_file(std::string_view path) {
  const auto inner = vm::path_in_library(path);
  return inner ? vm::imports().options.finder.library.find(*inner) : std::nullopt;
}

}  // namespace

std::optional<int> open_library_file(std::string_view path, int flags) {
  const bool is_built_in = is_under_mount(path);
  const auto file = is_built_in ? find_mounted_file(path) : find_file(path);
  if (!file && !is_built_in) return std::nullopt;
  if (const bool writes = (flags & O_ACCMODE) != O_RDONLY; writes || !file) {
    errno = writes ? EROFS : list_mounted_folder(path) ? EISDIR : ENOENT;
    return -1;
  }
  try {
    return fcntl(memory_file(file->contents).number(), F_DUPFD_CLOEXEC, 0);
  } catch (const eml::Failure& failure) {
    errno = failure.error_number();
    return -1;
  }
}

bool describe_library_file(std::string_view path, struct stat& status) {
  const auto file = find_file(path);
  if (!file) return describe_mounted(path, status);
  status = {};
  status.st_mode = S_IFREG | 0444;
  status.st_nlink = 1;
  status.st_ino = hash_content(path).low >> 2;
  status.st_size = static_cast<off_t>(file->contents.size());
  return true;
}

}  // namespace eml::rt
