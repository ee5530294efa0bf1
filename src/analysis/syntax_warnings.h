#pragma once

#include <vector>

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

// The SyntaxWarnings of CPython, in its words.
namespace eml {

struct SyntaxWarning {
  std::string message;
  Range range;
  std::string as_error;  // the message, if it differs when a filter makes an error of the warning
};

// Those that reading the text gives.
std::vector<SyntaxWarning> spelling_warnings(const Source& source, const Layout& layout);
// Those that compiling the tree gives.
std::vector<SyntaxWarning> meaning_warnings(const Node* module);

}  // namespace eml
