#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/bindings.h"

namespace eml {

// What one function's own body does, apart from what the functions that it names do.
struct OwnEffects {
  std::vector<std::string> effects;
  std::vector<std::string_view> callees;  // the program's functions that it calls by plain name
  std::vector<std::string_view> reached;  // those, and the ones that it passes on or that its constructors call
};

OwnEffects read_effects(const Scopes& scopes, const Bindings& bindings, const Node* function);

}  // namespace eml
