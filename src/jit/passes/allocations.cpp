// The builder has already turned each store into a fresh object into a new version of that object. So what is left to
// find here is the objects that nothing changes or passes on: their fields are known, and only states need them.
#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

enum class Use : uint8_t { Hidden, Read, Real };

class Remover {
 public:
  explicit Remover(Graph& graph) : graph_(graph) {}

  void run() {
    constexpr int kMostRounds = 4;
    remove_dead_code(graph_);
    find_uses();
    for (int round = 0; round < kMostRounds && seal_objects(); ++round) {
      fold(graph_);
      remove_dead_code(graph_);
      find_uses();
    }
    for (Node* node : candidates_) {
      if (uses_[node->id] != Use::Hidden) continue;
      node->flags |= Node::kVirtual;
      node->state = nullptr;
      for (Node*& input : node->inputs) input = root_of(input);
    }
    for (Block* block : graph_.blocks) {
      std::erase_if(block->nodes, [](Node* node) { return root_of(node)->has(Node::kVirtual); });
      for (Node* node : block->nodes) {
        if (node->is(Op::Settle) || node->is(Op::Return)) let_go_of_parts(node);
        if (node->is(Op::Narrow) && root_of(node->inputs.back())->has(Node::kVirtual))
          node->inputs = node->inputs.first(1);
      }
    }
    graph_.for_each_state([&](State& state) { list_values(state); });
  }

 private:
  void note(Node* input, Use use) {
    Use& known = uses_[root_of(input)->id];
    known = std::max(known, use);
  }

  void find_uses() {
    uses_.assign(graph_.node_count(), Use::Hidden);
    candidates_.clear();
    graph_.for_each_node([&](Node* node) {
      if (can_be_virtual(node)) return candidates_.push_back(node);
      if (node->is(Op::Settle) || node->is(Op::Narrow)) return;
      const bool reads = node->is(Op::Load) || (node->has_test() && node->test >= Test::Holds);
      for (Node* input : node->is(Op::Return) ? node->inputs.first(1) : node->inputs)
        note(input, reads ? Use::Read : Use::Real);
    });
    // Whatever can be got out of another object may be changed. Parts come before what holds them.
    for (size_t i = candidates_.size(); i-- > 0;) {
      if (uses_[candidates_[i]->id] == Use::Hidden) continue;
      for (Node* part : candidates_[i]->inputs) note(part, Use::Real);
    }
  }

  // Whether some reads can now be folded.
  bool seal_objects() {
    bool has_sealed = false;
    for (Node* node : candidates_) {
      if (uses_[node->id] != Use::Read || !node->has(Node::kEscaped)) continue;
      node->flags &= ~Node::kEscaped;
      has_sealed = true;
    }
    return has_sealed;
  }

  void add_parts(Node* value) {
    if (!root_of(value)->has(Node::kVirtual)) return values_.push_back(value);
    const std::span<Node*> parts = root_of(value)->inputs;
    // In the order in which freeing it would let go of them.
    for (size_t i = 0; i < parts.size(); ++i) {
      Node* part = parts[value->types == kInstance ? i : parts.size() - 1 - i];
      if (std::exchange(part->mark, mark_) != mark_) add_parts(part);
    }
  }

  void let_go_of_parts(Node* node) {
    values_.clear();
    for (Node* input : node->inputs) {
      mark_ = graph_.fresh_mark();
      add_parts(input);
    }
    if (!std::equal(values_.begin(), values_.end(), node->inputs.begin(), node->inputs.end()))
      node->inputs = graph_.copy(values_);
  }

  void list_values(State& state) {
    values_.clear();
    mark_ = graph_.fresh_mark();
    for (Binding& binding : state.bindings) {
      if (binding.value == nullptr) continue;
      binding.value = root_of(binding.value);
      if (std::exchange(binding.value->mark, mark_) != mark_) add_parts(binding.value);
    }
    std::erase_if(values_, [](const Node* value) { return value->is_fixed(); });
    state.values = graph_.copy(values_);
  }

  Graph& graph_;
  std::vector<Use> uses_;
  std::vector<Node*> candidates_;
  std::vector<Node*> values_;
  uint32_t mark_ = 0;
};

}  // namespace

void remove_allocations(Graph& graph) { Remover(graph).run(); }

}  // namespace eml::jit
