// Finds an application's modules by their dotted names, and their imports, without running anything.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "engine/application.h"
#include "engine/import_uses.h"

namespace eml::engine {

class ModuleIndex {
 public:
  explicit ModuleIndex(Application& application)
      : application_(application), finder_(application.finder(application.folder().has_value())) {}

  const vm::ModuleFinder& finder() const { return finder_; }
  // The result lasts as long as this does.
  const vm::FoundModule& find(const std::string& name);
  // Whether its top-level package is native or in the library.
  bool is_carried(const std::string& name);
  // These two are for a module that has source. The second is what its relative imports start from.
  std::vector<ImportUse> uses_in(const std::string& name);
  std::string package_of(const std::string& name);

 private:
  Application& application_;
  const vm::ModuleFinder finder_;
  ImportUseCache cache_;
  std::unordered_map<std::string, vm::FoundModule> found_;
};

// The name that `module`, which may have leading dots, has in `package`. Empty if the dots lead out of that.
std::string absolute_name(const std::string& package, const std::string& module);

// Whether a package can do without what it imports here: a compiled accelerator, or its test runner.
bool is_dispensable_to_package(const ImportUse& use, std::string_view top);

// Whether `use`, in `file`, asks of the standard module `name` only what we have, though Python's does much more.
bool takes_only_native_part(const ImportUse& use, const std::string& name, const std::string& file, bool is_own);

}  // namespace eml::engine
