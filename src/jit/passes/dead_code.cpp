#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

// A check stays even if nothing uses its result, as the program may be about to raise there.
bool is_needed_for_itself(const Node* node) {
  if (can_be_virtual(node)) return false;
  const bool only_overflows = node->op >= Op::Add && node->op <= Op::ShiftLeft;
  return !node->is_pure() || (node->state != nullptr && !only_overflows);
}

}  // namespace

void remove_dead_code(Graph& graph) {
  const uint32_t needed = graph.fresh_mark();
  std::vector<Node*> work;
  const auto need = [&](Node* node) {
    if (node != nullptr && std::exchange(node->mark, needed) != needed) work.push_back(node);
  };
  for (Block* block : graph.blocks) {
    block->entry_state = nullptr;
    for (Node* node : block->nodes) {
      if (is_needed_for_itself(node)) need(node);
    }
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) need(input);
    if (node->state == nullptr || std::exchange(node->state->mark, needed) == needed) continue;
    for (const Binding& binding : node->state->bindings) need(binding.value);
  }
  // A Narrow costs nothing, and tells the last pass which values need no count.
  const auto is_dead = [&](const Node* node) {
    return node->mark != needed && (!node->is(Op::Narrow) || root_of(node->inputs[0])->mark != needed);
  };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
    for (Node* node : block->nodes) {
      if (node->mark == needed) continue;
      node->inputs = node->inputs.first(1);
      node->inputs[0] = root_of(node->inputs[0]);
    }
  }
}

}  // namespace eml::jit
