// What we know of modules by their names alone.
#pragma once

#include <string_view>

namespace eml::vm {

// CPython's sys.stdlib_module_names, with spaces between them.
std::string_view standard_module_names();
bool is_standard_name(std::string_view name);
// CPython has it built in or frozen, so no file takes its place.
bool is_unhidable(std::string_view name);
// A standard module whose absence is an ImportError and no gap.
bool is_dispensable(std::string_view name);
// A compiled package that other packages use only to run faster.
bool is_accelerator_package(std::string_view name);
// These take dotted names. The first is for standard modules that cannot be imported without a compiled one that we
// lack, and the second adds those that can, but exist to use one.
bool is_wrapper_of_what_only_python_has(std::string_view name);
bool is_used_for_what_only_python_has(std::string_view name);

inline std::string_view top_package(std::string_view name) { return name.substr(0, name.find('.')); }

}  // namespace eml::vm
