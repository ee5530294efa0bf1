// A value is owned, and then holds one count from its definition to its last use, or else it is borrowed from wherever
// it was read, and costs nothing. It may stay borrowed only if nothing that could free it happens while it is needed.
//
// A variable's value is used by the Settle that lets go of it, so it lives just as long as in the interpreter. The
// Release there has a state, so that finalizers can run, look at the frames and change anything.
#include "jit/ir/liveness.h"
#include "jit/passes/passes.h"

namespace eml::jit {
namespace {

template <class Range>
bool includes(const Range& nodes, const Node* node) {
  return std::find(nodes.begin(), nodes.end(), node) != nodes.end();
}

// What the guards have shown of each value, once they no longer stand for it.
class Narrowings {
 public:
  explicit Narrowings(Graph& graph) {
    for (Block* block : graph.blocks) {
      size_t kept = 0;
      for (Node* node : block->nodes) {
        if (!node->inputs.empty()) node->given = node->inputs[0]->types;
        if (!node->is(Op::Narrow)) block->nodes[kept++] = node;
        if (node->is_alias() && node->types != root_of(node)->types) add(node, block, kept, node->types);
        if (node->is(Op::Branch) && node->test == Test::Types) {
          const bool negated = node->has(Node::kNegated);
          add(node->inputs[0], block->successors[negated ? 1 : 0], 0, static_cast<TypeSet>(node->immediate));
          add(node->inputs[0], block->successors[negated ? 0 : 1], 0, ~static_cast<TypeSet>(node->immediate));
        }
      }
      block->nodes.resize(kept);
    }
    graph.for_each_node([](Node* node) {
      for (Node*& input : node->inputs) input = root_of(input);
      if (node->is(Op::Guard)) node->form = Form::Nothing;
    });
  }

  // Just before node `index` of the block.
  TypeSet types_at(const Node* value, const Block* block, size_t index) const {
    TypeSet types = value->form == Form::Tagged ? value->types : 0;
    const auto found = (types & kCounted) != 0 ? facts_.find(value) : facts_.end();
    if (found == facts_.end()) return types;
    for (const Fact& fact : found->second) {
      if (fact.block == block ? fact.from <= index : fact.block->dominates(block)) types &= fact.types;
    }
    return types;
  }

 private:
  struct Fact {
    const Block* block;
    size_t from;
    TypeSet types;
  };

  void add(Node* value, const Block* block, size_t from, TypeSet types) {
    if (root_of(value)->may_be_counted()) facts_[root_of(value)].push_back({block, from, types});
  }

  std::unordered_map<const Node*, std::vector<Fact>> facts_;
};

class Counter {
 public:
  explicit Counter(Graph& graph)
      : graph_(graph), narrowings_(graph), liveness_(graph), owned_(graph.node_count()), lives_(graph.blocks.size()) {}

  void run() {
    for (Node* node : liveness_.nodes()) {
      const Node* holder = holder_of(node);
      const bool chooses_stable = node->is(Op::Phi) && std::all_of(node->inputs.begin(), node->inputs.end(), is_stable);
      if (node->is(Op::Character) || chooses_stable || (holder != nullptr && is_stable(holder)))
        node->flags |= Node::kStable;
      if (node->gives_count()) owned_.add(node);
    }
    for (const Block* block : graph_.blocks) find_lives(block);
    while (std::exchange(changed_, false)) {
      for (Block* block : graph_.blocks) walk(block);
    }
    places_ = true;
    for (Block* block : graph_.blocks) walk(block);
    EML_ASSERT(!changed_);
  }

 private:
  struct Death {
    size_t index;
    Node* value;
  };
  struct Lives {
    std::vector<Node*> entering;
    std::vector<Node*> dead_on_entry;
    std::vector<Death> deaths;  // the last first
  };

  static bool is_stable(const Node* node) { return node->is_fixed() || node->has(Node::kStable); }
  static bool is_tracked(const Node* node) { return node->may_be_counted() && !is_stable(node); }
  // The object that holds this value for as long as it lives itself.
  static const Node* holder_of(const Node* node) {
    const bool is_part = node->is(Op::Load) && node->region == 0 && node->inputs[0]->form == Form::Tagged;
    return is_part ? node->inputs[0] : nullptr;
  }

  void find_lives(const Block* block) {
    Lives& lives = lives_[block->index];
    NodeSet live = liveness_.at_end(block);
    if (block->successors.size() == 1) live = liveness_.at_start(block->successors[0]);
    for (size_t i = block->nodes.size(); i-- > 0;) {
      Node* node = block->nodes[i];
      const auto use = [&](Node* value) {
        if (is_tracked(value) && live.add(value)) lives.deaths.push_back({i, value});
      };
      use(node);
      for_each_use(node, use);
      if (node->is(Op::Jump)) for_each_phi(block, [&](const Node* /*phi*/, Node* input) { use(input); });
    }
    const Block* before = block->predecessors.size() == 1 ? block->predecessors[0] : nullptr;
    const bool follows_branch = before != nullptr && before->successors.size() == 2;
    const NodeSet& needed = liveness_.at_start(block);
    NodeSet arriving = follows_branch ? liveness_.at_end(before) : needed;
    if (follows_branch) for_each_use(before->nodes.back(), [&](const Node* value) { arriving.add(value); });
    arriving.for_each([&](size_t id) {
      Node* value = liveness_.nodes()[id];
      if (!is_tracked(value)) return;
      lives.entering.push_back(value);
      if (!needed.has(value)) lives.dead_on_entry.push_back(value);
    });
    for (Node* phi : block->phis) {
      if (!is_tracked(phi)) continue;
      lives.entering.push_back(phi);
      if (!live.has(phi)) lives.dead_on_entry.push_back(phi);
    }
  }

  template <class Visit>
  static void for_each_phi(const Block* block, Visit visit) {
    const Block* next = block->successors[0];
    const size_t position = next->position_of(block);
    for (const Node* phi : next->phis) visit(phi, phi->inputs[position]);
  }

  TypeSet counted_types(const Node* value) const { return narrowings_.types_at(value, block_, index_) & kCounted; }
  bool is_owned(const Node* value) const { return is_tracked(value) && owned_.has(value); }

  Node* add(Op op, Node* value) {
    Node* node = graph_.make(op, Form::Nothing, 0, {value});
    node->block = block_;
    node->given = narrowings_.types_at(value, block_, index_);
    out_.push_back(node);
    return node;
  }

  void retain(Node* value) {
    if (places_ && counted_types(value) != 0) add(Op::Retain, value);
  }

  // A value that was read is counted as late as its block allows, when guards may have shown that it need not be.
  void retain_pending() {
    for (Node* value : pending_) retain(value);
    pending_.clear();
  }

  void list_owned(Node* node, std::span<Node* const> more = {}) {
    if (!places_) return;
    std::vector<Node*> held(more.begin(), more.end());
    // What the frames have let go of comes first, in its order.
    for (Node* value : dying_) {
      if (includes(live_, value)) held.push_back(value);
    }
    for (Node* value : live_) {
      if (!includes(dying_, value)) held.push_back(value);
    }
    const auto has_no_count = [&](const Node* value) {
      return !is_owned(value) || includes(pending_, value) || counted_types(value) == 0;
    };
    held.erase(std::remove_if(held.begin() + static_cast<ptrdiff_t>(more.size()), held.end(), has_no_count),
               held.end());
    node->owned = graph_.copy(held);
  }

  // Objects of these types may be freed here.
  void endanger(TypeSet types) {
    retain_pending();
    for (const Node* value : live_) {
      if (owned_.has(value) || (counted_types(value) & types) == 0 || includes(live_, holder_of(value))) continue;
      owned_.add(value);
      changed_ = true;
    }
  }

  void release(Node* value, const Node* settle) {
    if (std::erase(live_, value) == 0 || !owned_.has(value)) return;
    const TypeSet types = counted_types(value);
    if (std::erase(pending_, value) != 0 || types == 0) return;
    const bool is_leaf = is_within(types, kLeaves);
    endanger(is_leaf ? types : kCounted);
    if (!places_) return;
    Node* node = add(Op::Release, value);
    if (settle == nullptr || is_leaf) return;
    node->state = settle->state;
    node->origin = settle->origin;
    list_owned(node);
  }

  void release_dying() {
    std::erase_if(live_, [&](const Node* value) { return !owned_.has(value) && includes(dying_, value); });
    for (Node* value : dying_) release(value, nullptr);
  }

  // Puts first the values that the frames let go of here, each where its last holder does, and says how many they are.
  size_t put_dying_in_order(std::span<Node* const> dropped, const State* state) {
    auto next = dying_.begin();
    for (size_t i = 0; i < dropped.size(); ++i) {
      if (includes(dropped.subspan(i + 1), dropped[i]) || (state != nullptr && includes(state->values, dropped[i])))
        continue;
      if (const auto found = std::find(next, dying_.end(), dropped[i]); found != dying_.end())
        std::iter_swap(next++, found);
    }
    return static_cast<size_t>(next - dying_.begin());
  }

  void visit_settle(Node* node) {
    const size_t count = put_dying_in_order(node->inputs, node->state);
    if (places_) node->inputs = {};
    if (node->has(Node::kAfterCall)) {
      list_owned(node);
      out_.push_back(node);
    }
    for (size_t i = 0; i < count; ++i) release(dying_[i], node);
    release_dying();
  }

  void release_variables(Node* end) {
    const auto count = static_cast<ptrdiff_t>(put_dying_in_order(end->inputs.subspan(1), nullptr));
    const std::span<Node*> others(dying_.begin() + count, dying_.end());
    std::erase_if(live_, [&](const Node* value) { return !owned_.has(value) && includes(others, value); });
    for (Node* value : dying_) release(value, nullptr);
    if (places_) end->inputs = end->inputs.first(1);
  }

  // Finds a count for the value: its own, if it is not needed again.
  void hand_over(Node* value, bool may_give_own) {
    if (counted_types(value) == 0) return;
    if (may_give_own && is_owned(value) && includes(dying_, value) && !includes(given_, value)) {
      given_.push_back(value);
    } else {
      retain(value);
      copies_.push_back(value);
    }
  }

  bool is_needed_during(const Node* node, const Node* value) const {
    if (!node->is(Op::Call) && !node->is(Op::CallFunction)) return false;
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      if (node->inputs[i] == value && !node->consumes(i)) return true;
    }
    return node->runs_code() && includes(node->state->values, value);
  }

  void visit(Node* node) {
    given_.clear();
    copies_.clear();
    if (!node->is_pure() || node->gives_count()) retain_pending();
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      if (node->consumes(i)) hand_over(node->inputs[i], !is_needed_during(node, node->inputs[i]));
    }
    if (node->is(Op::Jump)) {
      for_each_phi(block_, [&](const Node* phi, Node* input) {
        if (is_tracked(phi) && is_owned(input) && counted_types(input) != 0) changed_ |= owned_.add(phi);
        if (is_owned(phi)) hand_over(input, true);
      });
    }
    // A check leaves before anything is taken from it, and a call that runs code only after.
    if (node->state != nullptr && !node->runs_code()) list_owned(node, copies_);
    std::erase_if(live_, [&](const Node* value) {
      const bool is_spent = !owned_.has(value) && includes(copies_, value) && includes(dying_, value);
      return includes(given_, value) || (is_spent && !is_needed_during(node, value));
    });
    if (node->runs_code()) {
      endanger(kCounted);
      list_owned(node);
    } else if (node->is(Op::AddItem) || (node->is(Op::Call) && node->consumed != 0)) {
      endanger(node->types & kCounted);  // it may reuse its operand, so the count must tell of every holder
    }
    if (node->is(Op::Return)) release_variables(node);
    if (node->is(Op::Jump)) release_dying();
    out_.push_back(node);
    if (node->is_terminator()) return;
    if (is_tracked(node)) live_.push_back(node);
    if (is_owned(node) && !node->gives_count()) pending_.push_back(node);
    ++index_;
    release_dying();
  }

  void walk(Block* block) {
    const Lives& lives = lives_[block->index];
    block_ = block;
    index_ = 0;
    out_.clear();
    live_ = lives.entering;
    dying_ = lives.dead_on_entry;
    release_dying();
    size_t next_death = lives.deaths.size();
    for (size_t i = 0; i < block->nodes.size(); ++i) {
      index_ = i;
      dying_.clear();
      while (next_death != 0 && lives.deaths[next_death - 1].index == i)
        dying_.push_back(lives.deaths[--next_death].value);
      block->nodes[i]->is(Op::Settle) ? visit_settle(block->nodes[i]) : visit(block->nodes[i]);
    }
    if (places_) block->nodes = out_;
  }

  Graph& graph_;
  const Narrowings narrowings_;
  const Liveness liveness_;
  NodeSet owned_;
  std::vector<Lives> lives_;
  bool changed_ = true;
  bool places_ = false;  // the last walk, once it is known what is owned

  Block* block_ = nullptr;
  size_t index_ = 0;
  std::vector<Node*> out_;
  std::vector<Node*> live_;
  std::vector<Node*> dying_;
  std::vector<Node*> pending_;
  std::vector<Node*> given_;
  std::vector<Node*> copies_;
};

}  // namespace

void place_counts(Graph& graph) { Counter(graph).run(); }

}  // namespace eml::jit
