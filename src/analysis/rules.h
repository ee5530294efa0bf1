#pragma once

#include "analysis/scopes.h"
#include "base/diagnostic.h"

namespace eml {

// Reports what is grammatical, but what CPython would refuse to compile. `module` is expanded.
void check_rules(Node* module, const Scopes& scopes, Diagnostics& diagnostics, bool allows_top_level_await = false);

// The same for the patterns of one Match.
void check_patterns(const Node* match, Diagnostics& diagnostics);

// How many statements the `from __future__` imports that open the module take, with any docstring before them.
std::size_t future_prologue(const Node* module);

}  // namespace eml
