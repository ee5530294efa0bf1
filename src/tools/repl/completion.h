#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace eml::repl {

struct Completion {
  std::vector<std::string> choices;  // Sorted.
  std::string insertion;             // What they all share, beyond what is typed.
};

// Completes the keyword, variable, builtin or `variable.attribute` at the end of `typed`.
Completion complete(std::string_view typed);

}  // namespace eml::repl
