#include "base/storage/folders.h"

#include <sys/stat.h>

#include <cerrno>
#include <vector>

#include "base/files.h"

namespace eml {

void walk_folder(const std::string& folder, FunctionRef<bool(const std::string& path, bool is_folder)> visit,
                 FunctionRef<void(const Failure&)> fail) {
  std::vector<std::string> names;
  try {
    names = list_directory(folder);
  } catch (const Failure& failure) {
    fail(failure);
  }
  for (const std::string& name : names) {
    if (name.starts_with('.')) continue;
    const std::string path = join_path(folder, name);
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0) {
      if (const int error = errno; error != ENOENT) fail(Failure("cannot read " + path, error));
    } else if (visit(path, S_ISDIR(status.st_mode)) && S_ISDIR(status.st_mode)) {
      walk_folder(path, visit, fail);
    }
  }
}

}  // namespace eml
