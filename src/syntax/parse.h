#pragma once

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

namespace eml {

// The Module as written. It is never null: a statement with an error is reported and left out.
// `layout` and `diagnostics` start empty.
Node* parse(const Source& source, Dialect dialect, Arena& arena, Layout& layout, Diagnostics& diagnostics);

}  // namespace eml
