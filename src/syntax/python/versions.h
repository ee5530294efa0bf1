#pragma once

#include <optional>

#include "base/diagnostic.h"
#include "syntax/tree.h"

namespace eml {

// The first use of syntax that Python 3.`minor` does not have.
std::optional<PythonFault> first_newer_syntax(const Source& source, Node* module, int minor);

}  // namespace eml
