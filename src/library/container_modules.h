#pragma once

#include "library/library.h"

// The native modules on containers and functions.
namespace eml::rt {

extern const ModuleDef kFunctoolsModule;

inline constexpr const ModuleDef* kContainerModules[] = {&kFunctoolsModule};

}  // namespace eml::rt
