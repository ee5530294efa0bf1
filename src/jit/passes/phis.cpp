#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

Node* resolved_root(Node* node) {
  for (node = resolved(node); node->is_alias();) node = resolved(node->inputs[0]);
  return node;
}

// The one value that the phi can be, or null.
Node* only_value(Graph& graph, Node* phi) {
  Node* only = nullptr;
  bool is_known_alike = true;
  for (Node* input : phi->inputs) {
    if (resolved_root(input) == phi) continue;
    if (only != nullptr && resolved_root(input) != resolved_root(only)) return nullptr;
    is_known_alike &= only == nullptr || only == resolved(input);
    only = resolved(input);
  }
  if (is_known_alike) return only;
  // Each way here has its own guards on it. What they agree on is still known.
  Node* narrow = graph.make(Op::Narrow, phi->form, phi->types, {resolved_root(only)});
  narrow->block = phi->block;
  phi->block->nodes.insert(phi->block->nodes.begin(), narrow);
  return narrow;
}

}  // namespace

void simplify_phis(Graph& graph) {
  bool has_changed_any = false;
  for (bool changed = true; std::exchange(changed, false);) {
    for (const Block* block : graph.blocks) {
      for (Node* phi : block->phis) {
        if (phi->replacement != nullptr) continue;
        phi->replacement = only_value(graph, phi);
        if (phi->replacement != nullptr) changed = has_changed_any = true;
      }
    }
  }
  if (has_changed_any) graph.apply_replacements();
}

}  // namespace eml::jit
