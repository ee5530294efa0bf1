#include "tools/report/functions.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "analysis/purity/purity.h"
#include "tools/report/ast.h"
#include "tools/report/call_graph.h"

namespace eml::report {
namespace {

// Functions that share a name share a number.
using Numbers = std::unordered_map<std::string_view, std::size_t>;

class CallCounter {
 public:
  CallCounter(const Numbers& numbers, const Node* module)
      : frequency(numbers.size()), graph(numbers.size()), numbers_(numbers) {
    visit(module);
    for (std::vector<std::size_t>& callees : graph) {
      std::ranges::sort(callees);
      callees.erase(std::ranges::unique(callees).begin(), callees.end());
    }
  }

  std::vector<std::size_t> frequency;
  CallGraph graph;

 private:
  void visit(const Node* node, bool is_member = false) {
    if (!node) return;
    if (node->is(Kind::ClassDef)) {
      std::vector<std::size_t> outer = std::exchange(callers_, {});
      ++class_depth_;
      visit(node->slot(Field::Body), true);
      --class_depth_;
      callers_ = std::move(outer);
    } else if (node->is(Kind::FunctionDef)) {
      for (const Node* param : node->params()) ++hidden_[param->text];
      if (!is_member) callers_.push_back(numbers_.at(node->text));
      visit(node->slot(Field::Body));
      if (!is_member) callers_.pop_back();
      for (const Node* param : node->params()) --hidden_[param->text];
    } else {
      if (node->is(Kind::Call) && node->callee()->is(Kind::Name)) count(node->callee()->text);
      for (const Node* child : node->children()) visit(child, is_member);
    }
  }

  void count(std::string_view name) {
    const auto callee = numbers_.find(name);
    if (callee == numbers_.end() || hidden_[name] > 0) return;
    if (class_depth_ == 0) ++frequency[callee->second];
    for (const std::size_t caller : callers_) graph[caller].push_back(callee->second);
  }

  const Numbers& numbers_;
  std::vector<std::size_t> callers_;
  std::unordered_map<std::string_view, int> hidden_;  // by parameters of the enclosing functions
  int class_depth_ = 0;
};

}  // namespace

double FunctionReport::risk() const { return node->has(kHot) ? 0.8 : !is_cold() ? 0.5 : is_pure() ? 0.2 : 0.6; }

double FunctionReport::score() const {
  const double calls = 1 - 1 / (1 + static_cast<double>(call_frequency));
  const double depth = 1 - 1 / static_cast<double>(dependency_depth);
  return std::floor(1000 * (0.4 * calls + 0.4 * risk() + 0.2 * depth) + 0.5) / 1000;
}

std::vector<FunctionReport> analyse_functions(const Program& program) {
  std::unordered_map<std::uint32_t, const Node*> written;
  walk(program.written, [&](const Node* node) {
    if (node->is(Kind::FunctionDef)) written[node->name_at] = node;
    return true;
  });
  std::vector<FunctionFacts> all = analyse_purity(*program.scopes);
  Numbers numbers;
  for (const FunctionFacts& facts : all) {
    numbers.try_emplace(facts.node->text, numbers.size());
    numbers.try_emplace(written.at(facts.node->name_at)->text, numbers.size());
  }
  CallGraph own_calls(numbers.size());
  for (const FunctionFacts& facts : all) {
    for (const std::string_view callee : facts.callees)
      own_calls[numbers.at(facts.node->text)].push_back(numbers.at(callee));
  }
  const CallCounter calls(numbers, program.written);
  const std::vector<std::size_t> chains = longest_chains(calls.graph);
  const std::vector<bool> recursive = find_recursive(own_calls);

  std::vector<FunctionReport> reports;
  for (FunctionFacts& facts : all) {
    const Node* node = written.at(facts.node->name_at);
    const std::size_t number = numbers.at(node->text);
    reports.push_back({node, crystal_key(logic_of(program, node)), std::move(facts.effects), calls.frequency[number],
                       chains[number], recursive[number]});
  }
  return reports;
}

void mark_cached(std::vector<FunctionReport>& functions, CrystalCache& cache) {
  for (FunctionReport& function : functions) function.is_cached = function.is_cold() && cache.record(function.hash);
}

Json functions_json(const std::vector<FunctionReport>& functions) {
  Json all = Json::array();
  for (const FunctionReport& function : functions) {
    all.push(Json::object({{"name", function.node->text},
                           {"temperature", function.temperature()},
                           {"pure", function.is_pure()},
                           {"astHash", function.hash},
                           {"sideEffects", function.effects},
                           {"importance", Json::object({{"callFrequency", function.call_frequency},
                                                        {"riskLevel", function.risk()},
                                                        {"dependencyDepth", function.dependency_depth},
                                                        {"score", function.score()}})},
                           {"cached", function.is_cached}}));
  }
  return all;
}

}  // namespace eml::report
