#pragma once

#include <string>
#include <vector>

#include "translate/translate.h"

namespace eml::report {

// Statements of a Python program that one assignment could replace.
struct Rewrite {
  Range range;
  std::string replacement;  // Python
  std::string variable;     // the one that it assigns
  std::string description;
  const Node* function = nullptr;  // the top-level function that holds it, if one does
};

// In source order. None overlaps another.
std::vector<Rewrite> find_rewrites(const Program& python);

}  // namespace eml::report
