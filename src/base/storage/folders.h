#pragma once

#include <string>

#include "base/failure.h"
#include "base/function_ref.h"

namespace eml {

// Calls `visit` with the path of each entry that is not hidden, in order of name, and goes into each folder for which
// it returns true. A link is never a folder. What cannot be read goes to `fail`, and the walk carries on.
void walk_folder(const std::string& folder, FunctionRef<bool(const std::string& path, bool is_folder)> visit,
                 FunctionRef<void(const Failure&)> fail);

}  // namespace eml
