#include "jit/ir/graph.h"

namespace eml::jit {
namespace {

// The form that an operation wants of an input, if it has a rule.
std::optional<Form> wanted_form(const Node* node, size_t input) {
  if (node->is(Op::Phi)) return node->form;
  if (node->op >= Op::RealAdd && node->op <= Op::Box) return node->is(Op::IntToReal) ? Form::Tagged : Form::Real;
  if (node->has_test() && node->test >= Test::RealEqual && node->test <= Test::Finite) return Form::Real;
  if (node->op >= Op::Add && node->op <= Op::Maximum) return node->form;
  if (node->is(Op::Unbox) || node->is(Op::CallFunction) || node->is(Op::Retain) || node->is(Op::Release))
    return Form::Tagged;
  return node->consumes(input) && !node->is(Op::New) ? std::optional(Form::Tagged) : std::nullopt;
}

bool needs_state(const Node* node) {
  switch (node->op) {
    case Op::Guard:
    case Op::Index:
    case Op::RealToInt:
    case Op::Box:
    case Op::Append:
    case Op::AddItem:
    case Op::New:
    case Op::Exit: return true;
    default: return node->runs_code();
  }
}

class Verifier {
 public:
  explicit Verifier(Graph& graph) : graph_(graph), defined_(graph.fresh_mark()) {}

  std::string run() {
    for (block_index_ = 0; block_index_ < graph_.blocks.size(); ++block_index_)
      check_block(graph_.blocks[block_index_]);
    for (block_index_ = 0; block_index_ < graph_.blocks.size(); ++block_index_) {
      const Block* block = graph_.blocks[block_index_];
      for (const Node* phi : block->phis) {
        for (size_t i = 0; i < phi->inputs.size() && problem_.empty(); ++i)
          check_use(phi->inputs[i], block->predecessors[i]);
      }
    }
    return problem_;
  }

 private:
  void require(bool holds, const char* rule) {
    if (!holds && problem_.empty()) problem_ = "b" + std::to_string(block_index_) + ": " + rule;
  }

  void check_use(const Node* value, const Block* where) {
    require(value->replacement == nullptr, "a replaced value is still used");
    if (value->has(Node::kVirtual)) {
      for (const Node* part : value->inputs) check_use(part, where);
    } else if (!value->is_fixed()) {
      require(value->form != Form::Nothing, "a node with no result is used");
      require(value->mark == defined_ && value->block->dominates(where), "a value is used where it is not defined");
    }
  }

  void check_node(Node* node, const Block* block) {
    require(node->block == block, "a node is not in its block");
    require(node->state != nullptr || !needs_state(node), "a node that can leave has no state");
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      require(!node->inputs[i]->has(Node::kVirtual), "a removed allocation is used");
      require(wanted_form(node, i).value_or(node->inputs[i]->form) == node->inputs[i]->form,
              "an input has the wrong form");
      if (!node->is(Op::Phi)) check_use(node->inputs[i], block);
    }
    const bool reads_object = node->is(Op::Load) || (node->has_test() && node->test == Test::Holds) ||
                              (node->has_test() && node->test == Test::HasFlag);
    require(!reads_object || node->inputs[0]->form != Form::Real, "an unboxed float is read as an object");
    if (node->state != nullptr) {
      for (const Binding& binding : node->state->bindings) {
        if (binding.value != nullptr) check_use(binding.value, block);
      }
    }
    node->mark = defined_;
  }

  void check_block(const Block* block) {
    require(block->index == block_index_ && !block->nodes.empty(), "a block is misplaced or empty");
    for (Node* phi : block->phis) {
      require(phi->inputs.size() == block->predecessors.size(), "a phi does not match its predecessors");
      check_node(phi, block);
    }
    for (Node* node : block->nodes) {
      require(node->is_terminator() == (node == block->nodes.back()), "a block does not end with its terminator");
      check_node(node, block);
    }
    if (!problem_.empty()) return;
    const Op last = block->nodes.back()->op;
    require(block->successors.size() == (last == Op::Branch ? 2 : last == Op::Jump ? 1 : 0), "wrong successors");
    for (const Block* next : block->successors) {
      require(next->position_of(block) < next->predecessors.size(), "an edge has only one end");
      require(last != Op::Branch || next->predecessors.size() == 1, "an edge has no room for code");
      require(next->index > block->index || next->dominates(block), "a jump back is not to a loop's header");
    }
  }

  Graph& graph_;
  uint32_t defined_;
  size_t block_index_ = 0;
  std::string problem_;
};

}  // namespace

std::string verify(Graph& graph) { return Verifier(graph).run(); }

}  // namespace eml::jit
