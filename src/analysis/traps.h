#pragma once

#include "analysis/scopes.h"

namespace eml {

// Warns where `^` evidently means something else than its writer thought: a local that hides the variable to be added
// to, a list that is replaced and not extended, and a power that looks like an exclusive or.
void warn_of_traps(const Source& source, const Scopes& scopes, Diagnostics& diagnostics);

}  // namespace eml
