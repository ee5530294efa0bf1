#include "analysis/purity.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace eml {
namespace {

constexpr auto kImpureNames = std::to_array<std::string_view>(
    {"print",       "open",    "input",     "requests",  "eval",         "exec",    "write",  "read",
     "random",      "randint", "randrange", "uniform",   "choice",       "choices", "sample", "shuffle",
     "getrandbits", "gauss",   "time",      "monotonic", "perf_counter", "sleep",   "now",    "today"});

// What the functions that share one name have in common.
struct Named {
  bool is_hot = false;
  bool is_impure = false;
  std::vector<std::string_view> callers;
};
using Table = std::unordered_map<std::string_view, Named>;

class BodyReader {
 public:
  BodyReader(const Scopes& scopes, const Table& table, FunctionFacts& facts)
      : scopes_(scopes), scope_(scopes.scope_of(facts.node)), table_(table), facts_(facts) {}

  void read() {
    walk(facts_.node->slot(Field::Body), [&](const Node* node) {
      if (node->is(Kind::Call)) call(node->callee());
      if (node->has_field(Field::Targets)) store(node->slot(Field::Targets));
      if (node->has_field(Field::Target) && !node->is(Kind::Comprehension)) store(node->target());
      return !node->is_definition();
    });
  }

 private:
  void add(const std::string& effect) {
    if (effects_.insert(effect).second) facts_.effects.push_back(effect);
  }

  void call(const Node* callee) {
    const std::string name(callee->text);
    if (callee->has(kBuiltin)) {
      if (name == "print") add("prints");
    } else if (callee->is(Kind::Attribute)) {
      const Node* object = callee->value();
      if (!object->has(kBuiltin))
        add("calls " + std::string(object->is(Kind::Name) ? object->text : "…") + "." + name + "()");
    } else if (callee->is(Kind::Name) && table_.contains(name)) {
      if (callees_.insert(callee->text).second) facts_.callees.push_back(callee->text);
    } else if (callee->is(Kind::Name) && std::ranges::find(kImpureNames, name) != kImpureNames.end()) {
      add("calls " + name + "()");
    }
  }

  void store(const Node* target) {
    if (!target) return;
    const Node* root = target;
    while (root->is(Kind::Attribute) || root->is(Kind::Subscript)) root = root->value();
    if (const Symbol* symbol = root->is(Kind::Name) ? scopes_.resolve(scope_, root->text) : nullptr) {
      if (symbol->owner != scope_ || (root != target && symbol->is_parameter)) {
        add((root == target ? "assigns the outer variable " : "stores into ") + std::string(root->written_text()));
      }
    } else if (root == target) {
      for (const Node* item : target->children()) store(item);
    }
  }

  const Scopes& scopes_;
  const Scope* scope_;
  const Table& table_;
  FunctionFacts& facts_;
  std::unordered_set<std::string> effects_;
  std::unordered_set<std::string_view> callees_;
};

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
  for (FunctionFacts& facts : functions) {
    BodyReader(scopes, table, facts).read();
    table[facts.node->text].is_impure |= !facts.effects.empty();
    for (const std::string_view callee : facts.callees) {
      if (callee != facts.node->text) table[callee].callers.push_back(facts.node->text);
    }
  }
  spread_taint(table);
  for (FunctionFacts& facts : functions) {
    for (const std::string_view callee : facts.callees) {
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
