#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/ref.h"
#include "vm/import/finder.h"

namespace eml::rt {
struct Module;
}

namespace eml::vm {

struct SearchPath {
  std::vector<std::string> folders;        // sys.path
  std::vector<std::string> startup_lines;  // the `import` lines of .pth files
  std::string environment;                 // the folder of the virtual or conda environment, or empty
};

// What the import system asks of whoever runs the program. Each question comes only when its answer is needed.
class ImportContext {
 public:
  virtual ~ImportContext() = default;
  virtual const SearchPath& search_path() = 0;
  // Whether the file is the user's own, and not a package's or the library's.
  virtual bool is_own_file(std::string_view path) = 0;
  // The co_filename for the module at this path.
  virtual std::string shown_name(const std::string& path) = 0;
  // Whether to take it for a gap that this top-level module, which is nowhere on our path, cannot be imported.
  virtual bool does_python_have(std::string_view name, bool for_own_file) = 0;
  // The text of a program that the engine has read, by its co_filename; null if there is none.
  virtual const std::string* source_text(std::string_view filename) = 0;
};

struct ImportOptions {
  ModuleFinder finder;
  ImportContext* context = nullptr;  // needed as soon as anything is imported
  rt::Status (*fill_native_module)(std::string_view name, rt::Module* module) = nullptr;
  int optimize = 0;
};

}  // namespace eml::vm
