#pragma once

#include "runtime/core/ref.h"

namespace eml::rt {

// A new, filled `builtins`.
Ref make_builtins_module();

}  // namespace eml::rt
