#pragma once

#include "jit/ir/graph.h"

namespace eml::jit {

// A set of nodes, by their ids.
class NodeSet {
 public:
  explicit NodeSet(size_t limit = 0) : words_((limit + 63) / 64) {}

  bool has(const Node* node) const { return (words_[node->id / 64] >> node->id % 64 & 1) != 0; }
  // Whether it is new.
  bool add(const Node* node) {
    const bool is_new = !has(node);
    words_[node->id / 64] |= uint64_t{1} << node->id % 64;
    return is_new;
  }
  void remove(const Node* node) { words_[node->id / 64] &= ~(uint64_t{1} << node->id % 64); }
  void add_all(const NodeSet& other) {
    for (size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
  }
  bool operator==(const NodeSet&) const = default;

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t word = words_[i]; word != 0; word &= word - 1)
        visit(i * 64 + static_cast<size_t>(std::countr_zero(word)));
    }
  }

 private:
  std::vector<uint64_t> words_;
};

// The values that a node needs only if it leaves, or if its frame is revealed.
template <class Visit>
void for_each_exit_value(const Node* node, Visit visit) {
  if (node->state == nullptr) return;
  for (Node* value : node->state->values) visit(value);
  for (Node* value : node->owned) visit(value);
}

template <class Visit>
void for_each_use(const Node* node, Visit visit) {
  const auto unless_fixed = [&](Node* value) {
    if (!value->is_fixed()) visit(value);
  };
  for (Node* input : node->inputs) unless_fixed(input);
  for_each_exit_value(node, unless_fixed);
}

// Which values are still needed where. It renumbers the graph, whose states must have their `values`.
class Liveness {
 public:
  explicit Liveness(Graph& graph);

  const std::vector<Node*>& nodes() const { return nodes_; }
  // Without the block's own phis.
  const NodeSet& at_start(const Block* block) const { return at_start_[block->index]; }
  // With what its successor's phis take from it.
  NodeSet at_end(const Block* block) const;

 private:
  std::vector<Node*> nodes_;
  std::vector<NodeSet> at_start_;
};

}  // namespace eml::jit
