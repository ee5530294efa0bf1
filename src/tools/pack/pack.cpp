// A step of the build: `pack ARCHIVE FOLDER...` gathers the modules of each folder, the earlier ones winning.
#include <algorithm>
#include <deque>
#include <unordered_set>

#include "base/files.h"
#include "base/storage/archive.h"

namespace eml {
namespace {

// Packages that need Tk or pip, CPython's tests and build data, and what was installed beside its library.
constexpr std::string_view kLeftOut[] = {"idlelib/",       "tkinter/",       "turtle",       "ensurepip/",
                                         "test/",          "config-",        "lib-dynload/", "_sysconfigdata_",
                                         "site-packages/", "dist-packages/", "sitecustomize"};

void pack(const std::string& target, const std::vector<std::string>& folders) {
  std::deque<std::string> texts;
  std::unordered_set<std::string_view> names;
  std::vector<ArchiveFile> files;
  for (const std::string& folder : folders) {
    for (const std::string& path : find_files(folder, "")) {
      const std::string_view name = texts.emplace_back(path.substr(folder.size() + 1));
      if (!name.ends_with(".py") && !name.ends_with(".eml") && name != "LICENSE.txt") continue;
      const auto is_under = [&](std::string_view prefix) { return name.starts_with(prefix); };
      if (&folder != &folders.front() && std::any_of(std::begin(kLeftOut), std::end(kLeftOut), is_under)) continue;
      if (!names.insert(name).second) continue;
      files.push_back({name, texts.emplace_back(read_file(path))});
    }
  }
  write_file(target, pack_archive(std::move(files)));
}

}  // namespace
}  // namespace eml

int main(int argc, char** argv) {
  try {
    if (argc < 3) throw eml::Failure("usage: pack ARCHIVE FOLDER...");
    eml::pack(argv[1], {argv + 2, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    eml::write_standard_error(std::string("pack: ") + error.what() + "\n");
    return 1;
  }
}
