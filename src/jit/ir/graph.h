#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <unordered_map>

#include "jit/ir/node.h"

namespace eml::jit {

struct Loop {
  Block* header;  // its first predecessor is the only way in
  Loop* outer = nullptr;
  Block* last = nullptr;  // in the graph's order
  std::vector<const Node*> writers;
  bool has_hot_call = false;

  bool contains(const Block* block) const;
  bool may_change(const Node* reader) const {
    return reader->reads() != 0 &&
           std::any_of(writers.begin(), writers.end(), [&](const Node* writer) { return writer->may_change(reader); });
  }
};

// Invariant: a Branch's successors have no other predecessor, so there is room for code on every edge.
struct Block {
  uint32_t index = kUnplaced;
  bool is_cold = false;
  std::vector<Node*> phis;
  std::vector<Node*> nodes;  // ending in a terminator
  std::vector<Block*> predecessors;
  std::vector<Block*> successors;  // for a Branch, the one where the test holds comes first
  // For a loop's header: the state on the way in, and how boldly guards may be moved there.
  State* entry_state = nullptr;
  uint8_t failed_hoists = 0;

  // These are filled by Graph::analyze().
  Block* dominator = nullptr;
  uint32_t first_number = 0;
  uint32_t subtree_size = 0;
  Loop* loop = nullptr;  // the innermost

  static constexpr uint32_t kUnplaced = UINT32_MAX;

  bool dominates(const Block* other) const { return other->first_number - first_number < subtree_size; }
  bool is_header() const { return loop != nullptr && loop->header == this; }
  size_t position_of(const Block* predecessor) const {
    return static_cast<size_t>(std::find(predecessors.begin(), predecessors.end(), predecessor) - predecessors.begin());
  }
};

inline bool Loop::contains(const Block* block) const {
  const Loop* inner = block != nullptr ? block->loop : nullptr;
  while (inner != nullptr && inner != this) inner = inner->outer;
  return inner == this;
}

class Graph {
 public:
  // Each block comes after its predecessors, but for the jumps back to a loop's header.
  std::vector<Block*> blocks;
  std::deque<Loop> loops;  // inner ones first

  Block* make_block() { return &block_storage_.emplace_back(); }
  void place(Block* block);
  void link(Block* from, Block* to);
  void unlink(Block* from, Block* to);

  // It is in no block yet.
  Node* make(Op op, Form form, TypeSet types, std::span<Node* const> inputs);
  Node* make(Op op, Form form, TypeSet types, std::initializer_list<Node*> inputs = {}) {
    return make(op, form, types, std::span(inputs.begin(), inputs.size()));
  }
  Node* constant(Value value) { return fixed(Op::Constant, Form::Tagged, static_cast<int64_t>(value.bits())); }
  Node* small(int64_t number) { return constant(Value::small(number)); }
  Node* real(double number) { return fixed(Op::Constant, Form::Real, std::bit_cast<int64_t>(number)); }
  Node* word(int64_t bits) { return fixed(Op::Constant, Form::Word, bits); }
  Node* pointer(const void* address) { return word(reinterpret_cast<int64_t>(address)); }
  Node* frame(int64_t place) { return fixed(Op::Frame, Form::Word, place); }

  // Room that lasts as long as the graph, for things with no destructor.
  template <class T>
  std::span<T> array(size_t count) {
    T* const items = static_cast<T*>(allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
    std::uninitialized_default_construct_n(items, count);
    return {items, count};
  }
  template <class T>
  std::span<T> copy(const std::vector<T>& items) {
    const std::span<T> room = array<T>(items.size());
    std::copy(items.begin(), items.end(), room.begin());
    return room;
  }

  uint32_t node_count() const { return node_count_; }
  size_t bytes_used() const { return bytes_used_; }
  // For Node::mark and State::mark.
  uint32_t fresh_mark() { return ++mark_; }

  // Drops the blocks that nothing reaches, and finds dominators and loops.
  void analyze();
  // Drops the nodes that have a replacement, and has everything use that instead.
  void apply_replacements();
  // Gives the nodes in blocks the numbers from 0, and returns them in that order.
  std::vector<Node*> renumber();

  template <class Visit>
  void for_each_node(Visit visit) {
    for (Block* block : blocks) {
      for (Node* phi : block->phis) visit(phi);
      for (Node* node : block->nodes) visit(node);
    }
  }
  template <class Visit>
  void for_each_state(Visit visit) {
    const uint32_t mark = fresh_mark();
    const auto once = [&](State* state) {
      if (state != nullptr && std::exchange(state->mark, mark) != mark) visit(*state);
    };
    for (Block* block : blocks) {
      once(block->entry_state);
      for (Node* node : block->nodes) once(node->state);
    }
  }

 private:
  void* allocate(size_t bytes);
  Node* fixed(Op op, Form form, int64_t bits);
  void drop_unreachable();
  void find_dominators();
  void find_loops();

  std::deque<Block> block_storage_;
  std::vector<std::unique_ptr<char[]>> chunks_;
  std::span<char> room_;
  size_t bytes_used_ = 0;
  std::unordered_map<int64_t, Node*> fixed_[4];
  uint32_t node_count_ = 0;
  uint32_t mark_ = 0;
};

// The outcome of a node's test, if its inputs decide it.
std::optional<bool> decide(const Node* node);
// A value that is already there and equals this node's, or null.
Node* simplify(Graph& graph, Node* node);
// What a New has at this offset, or null if that is not known.
Node* field_of(Graph& graph, const Node* object, int32_t offset, Width width);

// With no addresses in it, so that it is the same on every run.
std::string print(Graph& graph);
const char* name_of(Reason reason);
// What is wrong with the graph, or nothing.
std::string verify(Graph& graph);

}  // namespace eml::jit
