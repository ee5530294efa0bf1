#include "library/library.h"

#include "runtime/core/prelude.h"

namespace eml::rt {

#define EML_MODULE(name) extern constinit const ModuleDef name##_module;
#include "library/modules.inc"
#undef EML_MODULE

namespace {

constexpr const ModuleDef* kModules[] = {
#define EML_MODULE(name) &name##_module,
#include "library/modules.inc"
#undef EML_MODULE
};

}  // namespace

std::span<const ModuleDef* const> native_modules() { return kModules; }

const ModuleDef* find_native_module(std::string_view name) {
  for (const ModuleDef* module : kModules) {
    if (module->name == name) return module;
  }
  return nullptr;
}

Status fill_module(Module* module, const ModuleDef& definition) {
  for (const MethodDef& function : definition.functions)
    add_to_module(module, function.name, make_builtin(function, definition.name));
  return definition.populate != nullptr ? definition.populate(module) : Ok{};
}

}  // namespace eml::rt
