#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

class Folder {
 public:
  explicit Folder(Graph& graph) : graph_(graph), newest_(graph.node_count(), kNoFact) {}

  // Whether the shape of the graph has changed.
  bool run() {
    for (Block* block : graph_.blocks) {
      if (block->index != 0 && block->predecessors.empty()) {
        while (!block->successors.empty()) graph_.unlink(block, block->successors.back());
        continue;
      }
      for (size_t i = 0; i < block->nodes.size(); ++i) visit(block, i);
    }
    return has_cut_edges_;
  }

 private:
  static constexpr uint32_t kNoFact = UINT32_MAX;
  static constexpr int kMostSearched = 40;

  // Something that has been computed from a value, or found out about it, in all the blocks that `block` dominates.
  struct Fact {
    Node* node;
    const Block* block;
    bool holds;  // for a test, without its negation
    uint32_t older;
  };

  // A fact is kept with the first of its inputs that is not a constant, if there is one.
  uint32_t& facts_about(const Node* node) {
    const Node* key = root_of(node->inputs[0]);
    if (key->is_fixed() && node->inputs.size() > 1 && !node->is(Op::Narrow)) key = root_of(node->inputs[1]);
    if (key->id >= newest_.size()) newest_.resize(graph_.node_count(), kNoFact);
    return newest_[key->id];
  }

  void record(Node* node, const Block* block, bool holds = true) {
    uint32_t& newest = facts_about(node);
    facts_.push_back({node, block, holds, newest});
    newest = static_cast<uint32_t>(facts_.size() - 1);
  }

  template <class Matches>
  const Fact* find(const Node* node, Matches matches) {
    int searched = 0;
    for (uint32_t i = facts_about(node); i != kNoFact && searched++ < kMostSearched; i = facts_[i].older) {
      if (facts_[i].block->dominates(node->block) && matches(facts_[i])) return &facts_[i];
    }
    return nullptr;
  }

  struct Verdict {
    bool outcome;
    Node* witness;
  };

  std::optional<Verdict> judge(const Node* node) {
    const bool negated = node->has(Node::kNegated);
    bool holds = false;
    const Fact* fact = find(node, [&](const Fact& known) {
      holds = known.holds;
      if (node->reads() == 0 && node->repeats(known.node)) return true;
      if (node->test != Test::Types || !known.node->is_alias() || root_of(known.node) != root_of(node->inputs[0]))
        return false;
      const TypeSet types = known.node->types & node->inputs[0]->types;
      holds = is_within(types, static_cast<TypeSet>(node->immediate));
      return holds || (types & node->immediate) == 0;
    });
    if (fact == nullptr) return {};
    return Verdict{holds != negated, fact->node->is_alias() ? fact->node : nullptr};
  }

  void visit_guard(Block* block, size_t index) {
    Node* guard = block->nodes[index];
    const std::optional<bool> outcome = decide(guard);
    const std::optional<Verdict> verdict = outcome ? Verdict{*outcome, guard->inputs[0]} : judge(guard);
    if (!verdict) return record(guard, block, !guard->has(Node::kNegated));
    if (outcome == true && is_within(guard->inputs[0]->types, guard->types)) {
      guard->replacement = guard->inputs[0];
    } else if (verdict->outcome) {
      retire_guard(graph_, guard, verdict->witness);
    } else {
      guard->op = Op::Exit;
      guard->form = Form::Nothing;
      guard->inputs = {};
      block->nodes.resize(index + 1);
      while (!block->successors.empty()) graph_.unlink(block, block->successors.back());
      has_cut_edges_ = true;
    }
  }

  void visit_branch(Node* branch) {
    std::optional<bool> outcome = decide(branch);
    if (const std::optional<Verdict> verdict = outcome ? std::nullopt : judge(branch)) outcome = verdict->outcome;
    if (outcome) {
      settle_branch(graph_, branch, *outcome);
      has_cut_edges_ = true;
    } else {
      record(branch, branch->block->successors[0], !branch->has(Node::kNegated));
      record(branch, branch->block->successors[1], branch->has(Node::kNegated));
    }
  }

  void visit(Block* block, size_t index) {
    Node* node = block->nodes[index];
    for (Node*& input : node->inputs) input = resolved(input);
    if (node->is_alias() && node->form == Form::Tagged) node->types &= node->inputs[0]->types;
    if (node->is(Op::Guard)) return visit_guard(block, index);
    if (node->is(Op::Branch)) return visit_branch(node);
    if (node->is(Op::Narrow)) return record(node, block);
    if (!node->is_pure() || node->inputs.empty()) return;
    node->replacement = simplify(graph_, node);
    if (node->replacement != nullptr || node->reads() != 0 || node->is(Op::Test)) return;
    const Fact* same = find(node, [&](const Fact& known) {
      return node->repeats(known.node) && is_within(known.node->types, node->types);
    });
    if (same != nullptr) {
      node->replacement = same->node;
    } else {
      record(node, block);
    }
  }

  Graph& graph_;
  std::vector<Fact> facts_;
  std::vector<uint32_t> newest_;
  bool has_cut_edges_ = false;
};

}  // namespace

void fold(Graph& graph) {
  constexpr int kMostRounds = 3;
  for (int round = 0; round < kMostRounds; ++round) {
    const bool has_cut_edges = Folder(graph).run();
    if (has_cut_edges) graph.analyze();
    graph.apply_replacements();
    if (!has_cut_edges) return;
    simplify_phis(graph);
    infer_types(graph);
  }
}

}  // namespace eml::jit
