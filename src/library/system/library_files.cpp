#include "library/system/library_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/storage/mount.h"
#include "vm/import/import_state.h"

namespace eml::rt {
namespace {

ArchiveFolder folder_for(std::string_view path) {
  if (mounted_folder().contains(path)) return mounted_folder();
  return {vm::kLibraryFolder, vm::imports().options.finder.library};
}

}  // namespace

std::optional<int> open_library_file(std::string_view path, int flags) {
  const ArchiveFolder folder = folder_for(path);
  if (!folder.contains(path)) return std::nullopt;
  const auto file = folder.find_file(path);
  if (const bool writes = (flags & O_ACCMODE) != O_RDONLY; writes || !file) {
    errno = writes ? EROFS : folder.list_folder(path) ? EISDIR : ENOENT;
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
  return folder_for(path).describe(path, status);
}

std::optional<std::vector<std::string_view>> list_library_folder(std::string_view path) {
  return folder_for(path).list_folder(path);
}

}  // namespace eml::rt
