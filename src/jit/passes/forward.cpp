#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

// What a read would give. For a test, `value` is the guard that has passed.
struct Known {
  Node* read;
  Node* value;

  bool operator==(const Known&) const = default;
};
using Memory = std::vector<Known>;

constexpr size_t kMostKnown = 48;

class Forwarder {
 public:
  explicit Forwarder(Graph& graph) : graph_(graph), at_end_(graph.blocks.size()) {}

  void run() {
    for (Block* block : graph_.blocks) {
      enter(block);
      for (Node* node : block->nodes) {
        visit(node);
        has_replaced_ |= node->replacement != nullptr;
      }
      at_end_[block->index] = std::move(memory_);
    }
    if (has_replaced_) graph_.apply_replacements();
  }

 private:
  // Each way in has looked for the same key, so the entry is whichever it found.
  void merge_finds(Block* block) {
    for (const Known& first : at_end_[block->predecessors[0]->index]) {
      if (!first.read->is(Op::Find) || recall(first.read, memory_) != nullptr) continue;
      std::vector<Node*> entries;
      entries.reserve(block->predecessors.size());
      for (const Block* before : block->predecessors) entries.push_back(recall(first.read, at_end_[before->index]));
      if (std::find(entries.begin(), entries.end(), nullptr) != entries.end()) continue;
      Node* phi = graph_.make(Op::Phi, Form::Word, 0, entries);
      phi->block = block;
      block->phis.push_back(phi);
      remember(first.read, phi);
    }
  }

  void enter(Block* block) {
    memory_ = block->index != 0 ? at_end_[block->predecessors[0]->index] : Memory();
    if (block->is_header()) {
      std::erase_if(memory_, [&](const Known& known) { return block->loop->may_change(known.read); });
      return;
    }
    for (size_t i = 1; i < block->predecessors.size(); ++i) {
      const Memory& other = at_end_[block->predecessors[i]->index];
      std::erase_if(memory_,
                    [&](const Known& known) { return std::find(other.begin(), other.end(), known) == other.end(); });
    }
    if (block->predecessors.size() > 1) merge_finds(block);
  }

  void remember(Node* read, Node* value) {
    if (memory_.size() == kMostKnown) memory_.erase(memory_.begin());
    memory_.push_back({read, value});
  }

  Node* recall(const Node* read) const { return recall(read, memory_); }

  static Node* recall(const Node* read, const Memory& memory) {
    for (const Known& known : memory) {
      if (read->repeats(known.read)) return known.value;
    }
    return nullptr;
  }

  // A Load of the place that the node tests or writes.
  Node* load_of(const Node* node, size_t address_inputs) {
    const Form form = node->width == Width::Word ? Form::Word : Form::Tagged;
    Node* load = graph_.make(Op::Load, form, kAnyType, node->inputs.first(address_inputs));
    load->offset = node->offset;
    load->width = node->width;
    load->region = node->region;
    return load;
  }

  void visit_guard(Node* guard) {
    Node* earlier = recall(guard);
    if (earlier != nullptr && earlier->has(Node::kNegated) == guard->has(Node::kNegated))
      return retire_guard(graph_, guard, earlier);
    if (guard->test == Test::Holds && guard->width == Width::Word && !guard->has(Node::kNegated)) {
      if (recall(load_of(guard, 1)) == graph_.word(guard->immediate)) return retire_guard(graph_, guard, nullptr);
    }
    remember(guard, guard);
  }

  void visit_write(Node* node) {
    const bool is_store = (node->is(Op::Store) || node->is(Op::Exchange)) && node->region != kVolatile;
    Node* load = is_store ? load_of(node, node->inputs.size() - 1) : nullptr;
    if (const Node* old = node->is(Op::Exchange) && is_store ? recall(load) : nullptr) {
      node->types &= old->types;
      if (!node->may_be_counted()) node->types = kImmediate;
    }
    std::erase_if(memory_, [&](const Known& known) { return node->may_change(known.read); });
    if (is_store) remember(load, node->inputs.back());
  }

  void visit(Node* node) {
    for (Node*& input : node->inputs) input = resolved(input);
    if (node->writes() != 0) return visit_write(node);
    if (!node->is_pure() || node->is(Op::Test)) return;
    if (node->is(Op::Guard)) {
      if (node->reads() != 0) visit_guard(node);
    } else if (node->reads() != 0 || node->is(Op::Index)) {
      node->replacement = recall(node);
      if (node->replacement == nullptr) remember(node, node);
    }
  }

  Graph& graph_;
  std::vector<Memory> at_end_;
  Memory memory_;
  bool has_replaced_ = false;
};

}  // namespace

void forward_loads(Graph& graph) { Forwarder(graph).run(); }

}  // namespace eml::jit
