#pragma once

#include "library/interpreter/settings.h"
#include "runtime/object/module.h"

namespace eml::rt {

// The attributes of `sys` that describe this engine, the platform and the command line.
Status add_sys_facts(Module* sys);
Ref make_sys_flags(const InterpreterSettings& settings);

}  // namespace eml::rt
