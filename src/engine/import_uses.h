// The imports that a file may make, as far as its text tells.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "translate/translate.h"

namespace eml::engine {

struct ImportUse {
  uint32_t line = 0;
  bool is_guarded = false;      // its failure is caught, and the file goes on without it
  bool is_conditional = false;  // it is in a function or a handler, or under a condition
  bool is_for_main = false;     // it is under `if __name__ == "__main__"`
  std::string module;           // with its leading dots; empty if the name is computed
  std::vector<std::string> names;

  bool is_certain() const { return !is_guarded && !is_conditional; }
};

// It leaves out what is only for type checkers or for other systems.
std::vector<ImportUse> import_uses_of(const Program& program);

// Reads them from files, and keeps them in the user's cache, one entry for each top-level package.
class ImportUseCache {
 public:
  ImportUseCache();
  ImportUseCache(const ImportUseCache&) = delete;
  ImportUseCache& operator=(const ImportUseCache&) = delete;
  ~ImportUseCache();

  // `package` names the entry. A file that cannot be read has none.
  std::vector<ImportUse> uses_of(const std::string& package, const std::string& path);

 private:
  struct Package;
  std::vector<Package> packages_;
};

}  // namespace eml::engine
