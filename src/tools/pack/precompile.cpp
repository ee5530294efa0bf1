// A step of the build: `precompile SOURCES ARCHIVE` copies an archive, adding the code of each module.
#include <deque>

#include "base/files.h"
#include "library/interpreter/lifetime.h"
#include "platform/stack.h"
#include "runtime/core/prelude.h"
#include "vm/execution.h"
#include "vm/import/module_code.h"
#include "vm/import/options.h"

namespace eml {
namespace {

void precompile(const std::string& source, const std::string& target) {
  const std::string bytes = read_file(source);
  const Archive archive(bytes);
  rt::start_runtime({}, {.finder = {.library = archive, .has_files = false}}, {});
  std::deque<std::string> codes;
  std::vector<ArchiveFile> files;
  for (size_t i = 0; i < archive.size(); ++i) {
    ArchiveFile& file = files.emplace_back(archive[i]);
    if (!file.path.ends_with(".py") && !file.path.ends_with(".eml")) continue;
    const rt::Ref code = vm::load_module_code(join_path(vm::kLibraryFolder, file.path));
    if (!code) {
      const rt::Ref reason = rt::str_of(rt::take_exception());
      throw Failure("cannot compile " + std::string(file.path) + (reason ? ": " + to_utf8(reason.as<rt::Str>()) : ""));
    }
    file.code = codes.emplace_back(vm::serialize_code(code));
  }
  write_file(target, pack_archive(std::move(files)));
}

}  // namespace
}  // namespace eml

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw eml::Failure("usage: precompile SOURCES ARCHIVE");
    eml::run_on_large_stack([&] { eml::precompile(argv[1], argv[2]); });
    return 0;
  } catch (const std::exception& error) {
    eml::write_standard_error(std::string("precompile: ") + error.what() + "\n");
    return 1;
  }
}
