#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

struct Pass {
  std::string_view name;
  void (*run)(Graph& graph);
  bool needs_loop = false;
};

constexpr Pass kPasses[] = {
    {"phis", simplify_phis},
    {"types", infer_types},
    {"forward", forward_loads},
    {"fold", fold},
    {"narrow", narrow_ints},
    {"hoist", hoist, true},
    {"forward", forward_loads, true},
    {"fold", fold, true},
    {"allocations", remove_allocations},
    {"dead", remove_dead_code},
    {"counts", place_counts},
};

}  // namespace

void optimize(Graph& graph, FunctionRef<void(std::string_view pass)> on_done) {
  for (const Pass& pass : kPasses) {
    if (pass.needs_loop && graph.loops.empty()) continue;
    pass.run(graph);
    on_done(pass.name);
  }
}

bool is_pass(std::string_view name) {
  return std::any_of(std::begin(kPasses), std::end(kPasses), [&](const Pass& pass) { return pass.name == name; });
}

void retire_guard(Graph& graph, Node* guard, Node* witness) {
  Node* const input = guard->inputs[0];
  for (const Node* link = witness; link != nullptr; link = link->is_alias() ? link->inputs[0] : nullptr) {
    if (link == input && is_within(witness->types, guard->types)) {
      guard->replacement = witness;
      return;
    }
  }
  // What depends on the guard must go on depending on both.
  guard->op = Op::Narrow;
  guard->state = nullptr;
  guard->region = 0;
  guard->inputs = graph.array<Node*>(witness != nullptr ? 2 : 1);
  guard->inputs.back() = witness;
  guard->inputs[0] = input;
}

void settle_branch(Graph& graph, Node* branch, bool outcome) {
  graph.unlink(branch->block, branch->block->successors[outcome ? 1 : 0]);
  branch->op = Op::Jump;
  branch->inputs = {};
}

}  // namespace eml::jit
