#include "analysis/purity/purity.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "analysis/purity/effects.h"

namespace eml {
namespace {

// What the functions that share one name have in common.
struct Named {
  bool is_hot = false;
  bool is_impure = false;
  std::vector<std::string_view> callers;
};
using Table = std::unordered_map<std::string_view, Named>;

void spread_taint(Table& table) {
  std::vector<const Named*> pending;
  for (const auto& [name, named] : table) {
    if (named.is_hot || named.is_impure) pending.push_back(&named);
  }
  while (!pending.empty()) {
    const Named* source = pending.back();
    pending.pop_back();
    for (const std::string_view name : source->callers) {
      Named& caller = table.at(name);
      if (!std::exchange(caller.is_impure, true)) pending.push_back(&caller);
    }
  }
}

}  // namespace

std::vector<FunctionFacts> analyse_purity(const Scopes& scopes) {
  std::vector<FunctionFacts> functions;
  Table table;
  for (const Scope& scope : scopes.scopes()) {
    if (scope.kind != ScopeKind::Function || scope.defined_in()->kind == ScopeKind::Class) continue;
    functions.push_back({scope.node});
    table[scope.node->text].is_hot |= scope.node->has(kHot);
  }
  std::ranges::sort(functions, {}, [](const FunctionFacts& facts) {
    return std::pair(facts.node->range.end, ~facts.node->range.begin);
  });
  const Bindings bindings(scopes);
  std::unordered_map<const Node*, std::vector<std::string_view>> reached;
  for (FunctionFacts& facts : functions) {
    OwnEffects own = read_effects(scopes, bindings, facts.node);
    facts.effects = std::move(own.effects);
    facts.callees = std::move(own.callees);
    reached[facts.node] = std::move(own.reached);
    table[facts.node->text].is_impure |= !facts.effects.empty();
    for (const std::string_view callee : reached[facts.node]) {
      if (callee != facts.node->text) table[callee].callers.push_back(facts.node->text);
    }
  }
  spread_taint(table);
  for (FunctionFacts& facts : functions) {
    for (const std::string_view callee : reached[facts.node]) {
      const Named& named = table[callee];
      if (callee == facts.node->text || (!named.is_hot && !named.is_impure)) continue;
      facts.effects.push_back("calls " + std::string(callee) + "(), which is " + (named.is_hot ? "@hot" : "impure"));
    }
    if (facts.effects.empty() && table[facts.node->text].is_impure) {
      facts.effects.emplace_back("shares its name with an impure function");
    }
  }
  return functions;
}

void warn_of_impure_cold_functions(const Scopes& scopes, Diagnostics& diagnostics) {
  const auto is_cold = [](const Scope& scope) { return scope.kind == ScopeKind::Function && scope.node->has(kCold); };
  if (std::ranges::none_of(scopes.scopes(), is_cold)) return;
  for (const FunctionFacts& facts : analyse_purity(scopes)) {
    if (!facts.node->has(kCold) || facts.effects.empty()) continue;
    const auto name_size = static_cast<std::uint32_t>(facts.node->has(kDisplayForm) ? 0 : facts.node->text.size());
    diagnostics.push_back({Code::ColdSideEffect,
                           {facts.node->name_at, facts.node->name_at + name_size},
                           "'" + std::string(facts.node->text) + "' is @cold, but " + facts.effects.front() +
                               "; a cached call skips that"});
  }
}

}  // namespace eml
