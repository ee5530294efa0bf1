#pragma once

#include <span>
#include <string>

#include "analysis/scopes.h"

namespace eml {

struct LintOptions {
  std::span<const std::string> predefined;
  bool has_temporal_runtime = false;
};

// Warns of undefined names, calls that cannot match their function, and evident mistakes with `^+`.
void lint(const Scopes& scopes, const LintOptions& options, Diagnostics& diagnostics);

}  // namespace eml
