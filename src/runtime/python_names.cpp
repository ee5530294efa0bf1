#include "runtime/python_names.h"

#include <cstring>
#include <string>

namespace eml::rt {
namespace {

#include "runtime/python_names.inc"

bool owner_has(std::span<const PythonNames> table, std::string_view owner, std::string_view name) {
  for (const PythonNames& row : table) {
    if (row.owner == owner) return row.has(name);
  }
  return false;
}

}  // namespace

bool PythonNames::has(std::string_view name) const {
  if (name.find(' ') != std::string_view::npos) return false;
  const std::string word = ' ' + std::string(name) + ' ';
  return memmem(names.data(), names.size(), word.data(), word.size()) != nullptr;
}

std::span<const PythonNames> cpython_types() { return kTypes; }

bool cpython_type_has(std::string_view type_name, std::string_view attribute) {
  return owner_has(kTypes, type_name, attribute);
}

std::span<const PythonNames> cpython_modules() { return kModules; }

bool cpython_module_has(std::string_view module, std::string_view attribute) {
  return owner_has(kModules, module, attribute);
}

}  // namespace eml::rt
