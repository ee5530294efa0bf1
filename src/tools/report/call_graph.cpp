#include "tools/report/call_graph.h"

#include <algorithm>

#include "base/limits.h"

namespace eml::report {
namespace {

// Tarjan's algorithm. A group of functions that all reach each other comes after every group that it calls.
class Groups {
 public:
  explicit Groups(const CallGraph& graph) : group_of(graph.size(), kNone), graph_(graph), depth_(graph.size(), kNone) {
    for (std::size_t function = 0; function < graph.size(); ++function) visit(function);
  }

  std::vector<std::vector<std::size_t>> members;
  std::vector<std::size_t> group_of;

 private:
  static constexpr std::size_t kNone = ~std::size_t{0};

  // The lowest place on the stack that `function` reaches.
  std::size_t visit(std::size_t function) {
    if (group_of[function] != kNone) return kNone;
    if (depth_[function] != kNone) return depth_[function];
    std::size_t lowest = depth_[function] = stack_.size();
    stack_.push_back(function);
    for (const std::size_t callee : graph_[function]) lowest = std::min(lowest, visit(callee));
    if (lowest < depth_[function]) return lowest;
    members.emplace_back(stack_.begin() + static_cast<std::ptrdiff_t>(lowest), stack_.end());
    for (const std::size_t member : members.back()) group_of[member] = members.size() - 1;
    stack_.resize(lowest);
    return kNone;
  }

  const CallGraph& graph_;
  std::vector<std::size_t> depth_;
  std::vector<std::size_t> stack_;
};

// A chain never comes back to a group that it has left, so only the part inside one group needs a search.
class ChainSearch {
 public:
  explicit ChainSearch(const CallGraph& graph)
      : graph_(graph), groups_(graph), longest_(graph.size()), onward_(graph.size()), on_chain_(graph.size()) {}

  std::vector<std::size_t> run() {
    std::size_t searches = 1;
    for (const auto& group : groups_.members) searches += group.size() - 1;
    for (const auto& group : groups_.members) {
      ceiling_ = 0;
      for (const std::size_t function : group) {
        for (const std::size_t callee : graph_[function])
          onward_[function] = std::max(onward_[function], longest_[callee]);
        ceiling_ = std::max(ceiling_, group.size() + onward_[function]);
      }
      for (const std::size_t function : group) {
        steps_ = std::min(limits::kCallChainSteps, limits::kCallChainStepsPerFile / searches);
        extend(function, 1, longest_[function]);
      }
    }
    return longest_;
  }

 private:
  void extend(std::size_t last, std::size_t length, std::size_t& best) {
    best = std::max(best, length + onward_[last]);
    on_chain_[last] = 1;
    for (const std::size_t callee : graph_[last]) {
      if (steps_ == 0 || best == ceiling_) break;
      --steps_;
      if (on_chain_[callee] == 0 && groups_.group_of[callee] == groups_.group_of[last])
        extend(callee, length + 1, best);
    }
    on_chain_[last] = 0;
  }

  const CallGraph& graph_;
  Groups groups_;
  std::vector<std::size_t> longest_;
  std::vector<std::size_t> onward_;  // the longest chain that a call out of the function's group starts
  std::vector<char> on_chain_;
  std::size_t ceiling_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

std::vector<bool> find_recursive(const CallGraph& graph) {
  const Groups groups(graph);
  std::vector<bool> recursive(graph.size());
  for (std::size_t function = 0; function < graph.size(); ++function) {
    recursive[function] =
        groups.members[groups.group_of[function]].size() > 1 || std::ranges::count(graph[function], function) > 0;
  }
  return recursive;
}

std::vector<std::size_t> longest_chains(const CallGraph& graph) { return ChainSearch(graph).run(); }

}  // namespace eml::report
