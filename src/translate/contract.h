#pragma once

#include "translate/translate.h"

namespace eml {

struct ContractOptions {
  // Drop the imports and the temporal runtime that open the file, where expansion would seem to add them again.
  bool drops_prologue = false;
  bool restores_decorators = false;
  bool sums_anything = false;
};

// Rewrites a Python program's tree, in place, into the EML that expands to it. Returns whether it dropped a prologue:
// that is a guess, which the caller must check.
bool contract(Program& program, const ContractOptions& options);

}  // namespace eml
