#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

namespace eml {

struct DeclarationOptions {
  Dialect dialect = Dialect::Eml;
  bool warn_of_traps = false;
};

// Decides, in source order, what each `x^+v` means, so that no Overlay is left. Sets kDeclares, kUndeclared and each
// function's temperature. `declared` holds the module's names before, and after.
void resolve_declarations(Node* module, const Layout& layout, const DeclarationOptions& options, Arena& arena,
                          std::vector<std::string>& declared, Diagnostics& diagnostics);

}  // namespace eml
