#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "tools/report/crystal.h"
#include "translate/translate.h"

namespace eml::report {

struct FunctionReport {
  const Node* node = nullptr;  // in Program::written
  std::string hash;
  std::vector<std::string> effects;
  std::size_t call_frequency = 0;
  std::size_t dependency_depth = 1;
  bool is_recursive = false;
  bool is_cached = false;

  bool is_cold() const { return node->has(kCold); }
  bool is_pure() const { return effects.empty(); }
  std::string_view temperature() const { return is_cold() ? "cold" : node->has(kHot) ? "hot" : "neutral"; }
  double risk() const;
  double score() const;
};

// Every function but methods, in the order that their bodies end. `program` was loaded with `keep_written`.
std::vector<FunctionReport> analyse_functions(const Program& program);

// Sets `is_cached` on each cold function, and counts it in `cache`.
void mark_cached(std::vector<FunctionReport>& functions, CrystalCache& cache);

// As `eml cts` lists them.
Json functions_json(const std::vector<FunctionReport>& functions);

}  // namespace eml::report
