#pragma once

#include <span>
#include <string_view>

#include "runtime/object/objects.h"

// The native modules. Each is made when it is imported, so that a run starts at once.
namespace eml::rt {

// What `builtins` held under this name when the run started, borrowed; absent if nothing.
Value find_builtin(std::string_view name);

struct ModuleDef {
  std::string_view name;
  std::span<const MethodDef> functions;
  Status (*populate)(Module* module) = nullptr;  // adds the types and constants
};

// Null if there is none. A module written in EML is in embedded/modules, and may import a native `_name`.
const ModuleDef* find_native_module(std::string_view name);
inline bool is_native_module(std::string_view name) { return find_native_module(name) != nullptr; }
std::span<const ModuleDef* const> native_modules();
Status fill_module(Module* module, const ModuleDef& definition);

// functools.cache(function), which `@cold` means.
Ref make_cache(Value function);

}  // namespace eml::rt
