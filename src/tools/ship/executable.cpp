#include "tools/ship/executable.h"

#include <sys/stat.h>

#include <cerrno>
#include <deque>

#include "base/files.h"
#include "base/storage/mount.h"
#include "base/text.h"
#include "engine/built_program.h"
#include "engine/native.h"
#include "engine/project_layout.h"
#include "platform/payload.h"
#include "runtime/core/prelude.h"
#include "vm/execution.h"
#include "vm/import/module_code.h"

namespace eml::ship {
namespace {

// Modules are compiled under the paths that they will have, so that the code is just what an import would make.
std::string pack_with_code(std::span<const CarriedFile> carried) {
  std::deque<std::string> texts;
  std::vector<ArchiveFile> files;
  for (const CarriedFile& file : carried) {
    auto contents = read_regular_file(file.source);
    if (const int error = errno; !contents) throw Failure("cannot read " + file.source, error);
    files.push_back({file.path, texts.emplace_back(std::move(*contents))});
  }
  engine::Application application(load_program(Source(), Dialect::Python),
                                  join_path(kMountPoint, engine::built::kOwnFolder));
  engine::start_machine(application, {});
  for (size_t i = 0; i < files.size(); ++i) {
    if (!engine::is_source_name(files[i].path)) continue;
    if (const rt::Ref code = vm::compile_module_source(join_path(kMountPoint, files[i].path), files[i].contents)) {
      files[i].code = texts.emplace_back(vm::serialize_code(code));
      continue;
    }
    // Any other file may be data, or for another Python. An import of it will meet the same error.
    const engine::Outcome failure = engine::take_outcome();
    if (carried[i].is_required)
      throw Failure("cannot compile " + carried[i].source + "\n" + std::string(trim_end(failure.report)));
  }
  if (!rt::flush_streams().ok()) rt::take_exception();
  files.push_back({engine::built::kMainRecord, carried.front().path});
  return pack_archive(std::move(files));
}

}  // namespace

void write_executable(const std::string& path, std::span<const CarriedFile> files) {
  const std::string bytes = executable_with_payload(pack_with_code(files));
  AtomicFile file(path);
  file.write(bytes);
  // Whoever may read it may run it.
  struct stat status{};
  if (fstat(file.descriptor(), &status) == 0 && S_ISREG(status.st_mode) &&
      fchmod(file.descriptor(), (status.st_mode & 0777) | (status.st_mode & 0444) >> 2) != 0) {
    const int error = errno;
    throw Failure("cannot make " + path + " executable", error);
  }
  file.commit();
}

std::optional<std::string> mount_own_files() {
  const auto payload = map_own_payload();
  if (!payload) return std::nullopt;
  own_executable();  // while a relative path still leads to it
  mount(Archive(*payload));
  return join_path(kMountPoint, read_file(join_path(kMountPoint, engine::built::kMainRecord)));
}

}  // namespace eml::ship
