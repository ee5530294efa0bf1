// The attributes that CPython 3.14 has, which tell a real AttributeError or NameError from a gap in this runtime.
#pragma once

#include <span>
#include <string_view>

namespace eml::rt {

struct PythonNames {
  std::string_view owner;
  std::string_view names;  // Each has a space before and after it.

  bool has(std::string_view name) const;
};

// Types are named as "list" or "collections.Counter". A row leaves out what the type inherits from a type of
// `builtins`, so walk the MRO.
std::span<const PythonNames> cpython_types();
bool cpython_type_has(std::string_view type_name, std::string_view attribute);

// For `builtins` and the standard modules that we offer.
std::span<const PythonNames> cpython_modules();
bool cpython_module_has(std::string_view module, std::string_view attribute);

}  // namespace eml::rt
