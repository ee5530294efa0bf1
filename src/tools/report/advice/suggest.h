#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"

namespace eml::report {

struct Candidate {
  std::string source;      // "deterministic" or "rules"
  std::string confidence;  // "exact", "checked by running" or "not checked"
  std::vector<std::string> notes;
  std::string eml;
};

struct Suggestions {
  std::vector<Candidate> candidates;  // the surest first
  std::vector<std::string> rejected;  // rewrites that changed what the program does
  Diagnostics diagnostics;
};

// EML for a Python file: its exact translation, and that with loops rewritten. The checks run it in the sandbox.
Suggestions suggest(const Source& python);

// Every candidate in full.
std::string describe(const Source& python, const Suggestions& suggestions);
// A patch from the file to its last candidate that is exact or was checked. There must be one.
std::string suggested_patch(const Source& python, const Suggestions& suggestions);

}  // namespace eml::report
