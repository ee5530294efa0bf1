#pragma once

#include <string_view>

#include "translate/translate.h"

namespace eml {

inline constexpr std::string_view kHotRemark = "# @hot: dynamic state — not cached";
inline constexpr std::string_view kFreshPrefix = "_eml_";

// Rewrites `program.module` into plain Python, in place, and builds `program.scopes`. Declarations are resolved.
void expand(Program& program, const LoadOptions& options);

// Where the module's own top-level `import functools` or `import numpy as np` binds `name`, if nothing else does.
// Null otherwise.
const Node* plain_import_of(const Program& program, std::string_view name);

// The Python that a program with @temporal_loop starts with.
std::string_view temporal_runtime();

}  // namespace eml
