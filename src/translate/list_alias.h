#pragma once

#include "translate/translate.h"

namespace eml {

// Renames each variable that the program binds as `list` to `lst`, and reports collisions. Whether it renamed any.
// `bound_earlier` says that earlier input to a REPL bound the module's `list`.
bool alias_list(Program& program, bool bound_earlier);

}  // namespace eml
