#pragma once

#include <span>
#include <string_view>

#include "runtime/objects.h"

// The builtins and native modules. Everything here is made on first use, so that a run starts at once.
namespace eml::rt {

// A function, type or constant of `builtins`, which is immortal; absent if we have none of that name.
Value find_builtin(std::string_view name);

struct ModuleDef {
  std::string_view name;
  std::span<const MethodDef> functions;
  Status (*populate)(Module* module) = nullptr;  // adds the types and constants
};

// Null if there is none. A module written in EML is in embedded/modules, and may import a native `_name`.
const ModuleDef* find_native_module(std::string_view name);
Ref load_native_module(const ModuleDef& definition);

// functools.cache(function), which `@cold` means.
Ref make_cache(Value function);

}  // namespace eml::rt
