#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

bool is_invariant(const Node* node, const Loop& loop) {
  // A Narrow with no witness stands for the branch that leads to it.
  if (!node->is_pure() || (node->is(Op::Narrow) && node->inputs.size() == 1)) return false;
  const auto is_inside = [&](const Node* input) { return loop.contains(input->block); };
  return std::none_of(node->inputs.begin(), node->inputs.end(), is_inside) && !loop.may_change(node);
}

// A check that is moved may fail where it would not have run. Each time one does, fewer are moved.
bool is_worth_risking(const Node* node, const Block* header, bool always_runs) {
  if (node->is(Op::Calculate) || node->is(Op::Call)) return false;
  if (node->state == nullptr) return true;
  const bool is_of_type = node->is(Op::Guard) && (node->test == Test::Types || node->test >= Test::Holds);
  return header->failed_hoists < (always_runs ? 2 : is_of_type ? 1 : 0);
}

void hoist_from(const Graph& graph, const Loop& loop) {
  const Block* header = loop.header;
  Block* before = header->predecessors[0];
  for (uint32_t i = header->index; i <= loop.last->index; ++i) {
    Block* block = graph.blocks[i];
    if (block->loop != &loop || block->is_cold) continue;
    const bool always_runs = std::all_of(header->predecessors.begin() + 1, header->predecessors.end(),
                                         [&](const Block* end) { return block->dominates(end); });
    size_t kept = 0;
    for (Node* node : block->nodes) {
      if (!is_invariant(node, loop) || !is_worth_risking(node, header, always_runs)) {
        block->nodes[kept++] = node;
        continue;
      }
      node->block = before;
      before->nodes.insert(before->nodes.end() - 1, node);
      if (node->state == nullptr) continue;
      node->state = header->entry_state;
      node->origin = node->state->at;
      if (node->reason != Reason::HeapFloat) node->reason = Reason::Hoisted;
    }
    block->nodes.resize(kept);
  }
}

}  // namespace

void hoist(Graph& graph) {
  for (const Loop& loop : graph.loops) hoist_from(graph, loop);
}

}  // namespace eml::jit
