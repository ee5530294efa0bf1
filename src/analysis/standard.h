#pragma once

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

namespace eml {

// Reports each construct that EML 1.0 does not have. `module` is EML as written, before or after its declarations are
// resolved. `dialect` is that of `source`.
void report_additions(Node* module, const Source& source, Dialect dialect, const Layout& layout,
                      Diagnostics& diagnostics);

}  // namespace eml
