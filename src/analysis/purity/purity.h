#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/scopes.h"

namespace eml {

struct FunctionFacts {
  const Node* node = nullptr;
  std::vector<std::string_view> callees;  // the listed functions that its own body calls by plain name
  std::vector<std::string> effects;       // empty exactly when it is pure
};

// Every `def` but methods, in the order that their bodies end.
std::vector<FunctionFacts> analyse_purity(const Scopes& scopes);

void warn_of_impure_cold_functions(const Scopes& scopes, Diagnostics& diagnostics);

}  // namespace eml
