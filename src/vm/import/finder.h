// Says which file a module's name stands for, without running anything.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/storage/archive.h"

namespace eml::vm {

// Where the modules in the binary appear to be. No such folder is on disk.
inline constexpr std::string_view kLibraryPrefix = "/<eml>";
inline constexpr std::string_view kLibraryFolder = "/<eml>/lib/python3.14";

// The rest of a path that is under kLibraryFolder.
std::optional<std::string_view> path_in_library(std::string_view path);

struct FoundModule {
  enum class Form : uint8_t {
    Missing,
    Native,
    Source,
    Namespace,
    Extension,  // compiled for CPython
    Unusual,    // bytecode alone, or a zip file is on the path: only importlib can tell
  };

  Form form = Form::Missing;
  std::string path;
  std::vector<std::string> folders;  // a package's `__path__`
};

struct ModuleFinder {
  Archive library;
  bool (*is_native)(std::string_view name) = nullptr;
  bool has_files = true;
  std::string open_folder;  // an absolute one whose modules may be read even without files, or empty
  // An EML program's translation could have any name, so `import numpy` in numpy.eml does not mean that file.
  std::string ignored_file;

  // A top-level module. The library is searched even if it is not among the folders.
  FoundModule find_top(std::string_view name, std::span<const std::string> folders) const;
  // `name` is the last part of a dotted one.
  FoundModule find_in(std::string_view name, std::span<const std::string> folders) const;
  // Only what takes precedence over every folder.
  FoundModule find_unhidable(std::string_view name) const;
  FoundModule find_in_library(std::string_view name) const;
  // The source file, if `name` would be found in this folder, the first on the path, and is no package.
  std::optional<std::string> find_plain_module(std::string_view name, const std::string& folder) const;

  bool may_read(std::string_view path) const;
  // Whether the binary carries CPython's library, and not just the stand-ins.
  bool has_python_library() const { return library.has_folder("importlib"); }
};

}  // namespace eml::vm
