#include "jit/passes/passes.h"

namespace eml::jit {

void infer_types(Graph& graph) {
  struct Open {
    Node* node;
    TypeSet at_most;
  };
  std::vector<Open> open;
  graph.for_each_node([&](Node* node) {
    if (node->form == Form::Tagged && (node->is(Op::Phi) || node->is_alias()))
      open.push_back({node, std::exchange(node->types, 0)});
  });
  for (bool changed = true; std::exchange(changed, false);) {
    for (const auto [node, at_most] : open) {
      TypeSet types = 0;
      for (const Node* input : node->is_alias() ? node->inputs.first(1) : node->inputs) types |= input->types;
      changed |= std::exchange(node->types, types & at_most) != (types & at_most);
    }
  }
}

}  // namespace eml::jit
