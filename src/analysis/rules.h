#pragma once

#include "analysis/scopes.h"
#include "base/diagnostic.h"

namespace eml {

struct RuleOptions {
  bool allows_await = false;  // at the top level
  bool is_module = true;      // or else an opening string is no docstring
  bool keeps_docstrings = true;
};

// Reports what is grammatical, but what CPython would refuse to compile. `module` is expanded.
void check_rules(Node* module, const Scopes& scopes, Diagnostics& diagnostics, const RuleOptions& options = {});

// The same for the patterns of one Match.
void check_patterns(const Node* match, Diagnostics& diagnostics);

// How many statements the `from __future__` imports that open the module take, with any docstring before them.
std::size_t future_prologue(const Node* module);

}  // namespace eml
