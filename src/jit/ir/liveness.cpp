#include "jit/ir/liveness.h"

namespace eml::jit {

// In SSA one backward sweep is enough, if what a loop needs from outside is then made live all through it.
Liveness::Liveness(Graph& graph) : nodes_(graph.renumber()), at_start_(graph.blocks.size(), NodeSet(nodes_.size())) {
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    const Block* block = graph.blocks[i];
    NodeSet live = at_end(block);
    for (size_t j = block->nodes.size(); j-- > 0;) {
      live.remove(block->nodes[j]);
      for_each_use(block->nodes[j], [&](const Node* value) { live.add(value); });
    }
    for (const Node* phi : block->phis) live.remove(phi);
    at_start_[i] = std::move(live);
  }
  for (const Block* block : graph.blocks) {
    const Loop* around = block->is_header() ? block->loop->outer : block->loop;
    if (around != nullptr) at_start_[block->index].add_all(at_start(around->header));
  }
}

NodeSet Liveness::at_end(const Block* block) const {
  NodeSet live(nodes_.size());
  for (const Block* next : block->successors) {
    live.add_all(at_start(next));
    const size_t position = next->phis.empty() ? 0 : next->position_of(block);
    for (const Node* phi : next->phis) {
      if (!phi->inputs[position]->is_fixed()) live.add(phi->inputs[position]);
    }
  }
  return live;
}

}  // namespace eml::jit
