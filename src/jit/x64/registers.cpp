// A linear scan over the blocks in order. When registers run out, the value whose next use is furthest gives up its
// own, and gets a second chance when it is used again. Each edge then moves values to where its target expects them.
#include "jit/x64/registers.h"

namespace eml::jit::x64 {
namespace {

using Mask = uint32_t;
using Holders = std::array<Node*, kRegisterCount>;

template <size_t Count>
constexpr Mask mask_of(const std::array<Gp, Count>& registers) {
  Mask mask = 0;
  for (const Gp gp : registers) mask |= Mask{1} << static_cast<int>(gp);
  return mask;
}

constexpr Mask kKept = mask_of(kKeptInCalls);
constexpr Mask kGeneral = kKept | mask_of(kLostInCalls);
constexpr Mask kVectors = ~Mask{0} << (kFirstVector + 2);
constexpr uint32_t kNever = UINT32_MAX / 2;
constexpr int kLeftFreeInLoops = 2;

constexpr Mask bit(Register r) { return r == kAtHome ? 0 : Mask{1} << r; }
Register lowest(Mask mask) { return static_cast<Register>(std::countr_zero(mask)); }
Mask class_of(const Node* value) { return value->form == Form::Real ? kVectors : kGeneral; }

bool wants_register(const Node* node, size_t input) {
  if (makes_call(node) || node->is(Op::New) || node->is(Op::Retain) || node->is(Op::Release) || node->is(Op::Return))
    return false;
  if (!node->inputs[input]->is_fixed()) return true;
  const bool is_access =
      (node->op >= Op::Load && node->op <= Op::Exchange) || (node->has_test() && node->test >= Test::Holds);
  if (input == 0) return !is_access;
  return node->is(Op::Find) || node->is(Op::MultiplyModulo) || node->is(Op::Calculate) ||
         (node->has_test() && node->test == Test::SameText);
}

class Allocator {
 public:
  explicit Allocator(Graph& graph)
      : graph_(graph), liveness_(graph), values_(graph.node_count()), blocks_(graph.blocks.size()) {
    result_.placements.resize(graph.node_count());
  }

  Allocation run() {
    survey();
    for (Block* block : graph_.blocks) {
      enter(block);
      allocate(block);
      blocks_[block->index].at_end = holders_;
    }
    for (const Block* block : graph_.blocks) {
      if (block->successors.size() == 1) connect(block, block->successors[0]);
    }
    assign_slots();
    return std::move(result_);
  }

 private:
  // Positions are the ids of nodes, which are in order.
  struct ValueInfo {
    std::vector<uint32_t> uses;  // where a register would help
    uint32_t first = 0;
    uint32_t last = 0;
    Node* phi = nullptr;  // one that it goes into
    Register now = kAtHome;
    bool is_spilled = false;
  };
  struct BlockInfo {
    Holders at_start{};
    Holders at_end{};
  };

  static uint32_t start_of(const Block* block) {
    return (block->phis.empty() ? block->nodes : block->phis).front()->id;
  }
  static uint32_t end_of(const Block* block) { return block->nodes.back()->id; }
  Register register_of(const Node* value) const { return value->is_fixed() ? kAtHome : values_[value->id].now; }

  void survey() {
    for (const Node* node : liveness_.nodes()) values_[node->id].first = values_[node->id].last = node->id;
    for (const Block* block : graph_.blocks) {
      for (const Node* node : block->nodes) {
        for_each_use(node, [&](const Node* value) { values_[value->id].last = node->id; });
        if (block->is_cold) continue;
        if (makes_call(node)) calls_.push_back(node->id);
        for (const Node* input : node->inputs) {
          if (!input->is_fixed()) values_[input->id].uses.push_back(node->id);
        }
      }
      liveness_.at_end(block).for_each([&](size_t id) { values_[id].last = end_of(block); });
      if (block->successors.size() != 1) continue;
      const size_t position = block->successors[0]->position_of(block);
      for (Node* phi : block->successors[0]->phis) {
        ValueInfo& info = values_[phi->id];
        info.first = std::min(info.first, end_of(block));
        info.last = std::max(info.last, end_of(block));
        if (phi->inputs[position]->is_fixed()) continue;
        values_[phi->inputs[position]->id].phi = phi;
        if (!block->is_cold && (phi->id > end_of(block) || !info.uses.empty()))
          values_[phi->inputs[position]->id].uses.push_back(end_of(block));
      }
    }
  }

  uint32_t use_from(const Node* value, uint32_t position) const {
    const std::vector<uint32_t>& uses = values_[value->id].uses;
    const auto found = std::lower_bound(uses.begin(), uses.end(), position);
    return found != uses.end() ? *found : kNever;
  }

  // How far it is to the value's next use, going round the loops that it is needed in.
  uint32_t distance(const Node* value) const {
    const uint32_t next = use_from(value, position_);
    for (const Loop* loop = block_->loop; loop != nullptr && value->id < start_of(loop->header); loop = loop->outer) {
      const uint32_t end = end_of(loop->last);
      const uint32_t again = use_from(value, start_of(loop->header));
      if (next <= end) break;
      if (again < position_) return end - position_ + again - start_of(loop->header);
    }
    const bool leaves_loop = block_->loop != nullptr && next > end_of(block_->loop->last);
    return next - position_ + (leaves_loop ? graph_.node_count() : 0);
  }

  bool outlasts_call(const Node* value) const {
    const auto call = std::upper_bound(calls_.begin(), calls_.end(), position_);
    return call != calls_.end() &&
           (use_from(value, *call + 1) != kNever || (block_->loop != nullptr && *call < end_of(block_->loop->last) &&
                                                     value->id < start_of(block_->loop->header)));
  }

  void hold(Register r, Node* value) {
    holders_[r] = value;
    taken_ |= bit(r);
    values_[value->id].now = r;
  }

  void drop(const Node* value) {
    const Register r = std::exchange(values_[value->id].now, kAtHome);
    if (r != kAtHome) holders_[r] = nullptr;
    taken_ &= ~bit(r);
  }

  void evict(const Node* value) {
    values_[value->id].is_spilled = true;
    drop(value);
  }

  template <class Visit>
  void for_each_held(Mask among, Visit visit) {
    for (Mask rest = taken_ & among; rest != 0; rest &= rest - 1) visit(holders_[lowest(rest)]);
  }

  Node* least_needed(Mask among) {
    Node* worst = nullptr;
    uint64_t furthest = 0;
    for_each_held(among, [&](Node* value) {
      const uint64_t score = uint64_t{distance(value)} * (values_[value->id].is_spilled ? 3 : 2) + 1;
      if (score > furthest) worst = value;
      furthest = std::max(furthest, score);
    });
    return worst;
  }

  Register choose(const Node* value, Mask reserved, Mask hint = 0) {
    const Mask allowed = class_of(value) & ~reserved;
    if ((allowed & ~taken_) == 0) evict(least_needed(allowed));
    const Mask free = allowed & ~taken_;
    if (value->is_fixed()) return lowest(free);
    const Node* phi = values_[value->id].phi;
    for (int hops = 0; hops < 2 && phi != nullptr && phi->id > value->id; ++hops) phi = values_[phi->id].phi;
    const Mask of_phi = phi != nullptr ? bit(result_.placements[phi->id].result) : 0;
    const Mask suited = outlasts_call(value) ? kKept : ~kKept;
    for (const Mask wish : {of_phi, hint & suited, suited & kKept, hint, suited}) {
      if ((free & wish) != 0) return lowest(free & wish);
    }
    return lowest(free);
  }

  void inherit(const Block* from, const NodeSet& live) {
    for_each_held(~Mask{0}, [&](const Node* value) { drop(value); });
    const Holders& held = blocks_[from->index].at_end;
    for (Register r = 0; r < kRegisterCount; ++r) {
      if (held[r] != nullptr && live.has(held[r])) hold(r, held[r]);
    }
  }

  // Gives registers to what the loop uses first, and takes them from what it does not use.
  void enter_loop(const Block* header) {
    const uint32_t end = end_of(header->loop->last);
    const auto call = std::lower_bound(calls_.begin(), calls_.end(), position_);
    const bool has_call = call != calls_.end() && *call < end;
    std::vector<Node*> wanted(header->phis);
    liveness_.at_start(header).for_each([&](size_t id) {
      Node* value = liveness_.nodes()[id];
      const bool would_be_lost = header->loop->has_hot_call || (has_call && (bit(register_of(value)) & kKept) == 0);
      if (use_from(value, position_) > end || would_be_lost) {
        evict(value);
      } else {
        wanted.push_back(value);
      }
    });
    const auto rank = [&](const Node* value) {
      return use_from(value, position_) + (value->block == header ? 0 : graph_.node_count());
    };
    std::sort(wanted.begin(), wanted.end(),
              [&](const Node* a, const Node* b) { return std::pair(rank(a), a->id) < std::pair(rank(b), b->id); });
    std::array<int, 2> room = {std::popcount(kGeneral) - kLeftFreeInLoops, std::popcount(kVectors) - kLeftFreeInLoops};
    std::erase_if(wanted, [&](const Node* value) {
      const bool fits = rank(value) < kNever && room[value->form == Form::Real ? 1 : 0]-- > 0;
      if (!fits) evict(value);
      return !fits;
    });
    for (Node* value : wanted) {
      if (register_of(value) == kAtHome) hold(choose(value, 0), value);
    }
  }

  void enter_merge(const Block* block, const Block* from) {
    const Holders& held = blocks_[from->index].at_end;
    const size_t position = block->position_of(from);
    // What another way in would have to load, and nothing uses soon, is left at home.
    for (const Block* other : block->predecessors) {
      const Holders& there = blocks_[other->index].at_end;
      for_each_held(other->is_cold ? 0 : ~Mask{0}, [&](const Node* value) {
        if (use_from(value, position_) > end_of(block) && std::find(there.begin(), there.end(), value) == there.end())
          evict(value);
      });
    }
    for (Node* phi : block->phis) {
      const auto r = static_cast<Register>(std::find(held.begin(), held.end(), phi->inputs[position]) - held.begin());
      if (r != kRegisterCount && holders_[r] == nullptr) hold(r, phi);
    }
    for (Node* phi : block->phis) {
      if (register_of(phi) != kAtHome) continue;
      const bool is_used = !values_[phi->id].uses.empty();
      if (is_used && (class_of(phi) & ~taken_) != 0) {
        hold(choose(phi, 0), phi);
      } else {
        evict(phi);
      }
    }
  }

  void enter(const Block* block) {
    block_ = block;
    position_ = start_of(block);
    if (block->predecessors.empty()) return;
    const auto is_warm = [&](const Block* other) { return other->index < block->index && !other->is_cold; };
    const auto warm = std::find_if(block->predecessors.begin(), block->predecessors.end(), is_warm);
    const Block* from = warm != block->predecessors.end() ? *warm : block->predecessors[0];
    inherit(from, liveness_.at_start(block));
    if (block->is_header()) {
      enter_loop(block);
    } else if (block->predecessors.size() > 1 || !block->phis.empty()) {
      enter_merge(block, from);
    }
    for (const Node* phi : block->phis) result_.placements[phi->id].result = register_of(phi);
    blocks_[block->index].at_start = holders_;
  }

  void place_inputs(const Node* node, Placement& placement) {
    Mask reserved = 0;
    for (const Node* input : node->inputs) reserved |= bit(register_of(input));
    transfers_.clear();
    for (size_t i = 0; i < node->inputs.size(); ++i) {
      Node* input = node->inputs[i];
      Register& r = placement.uses[i] = register_of(input);
      if (r != kAtHome || !wants_register(node, i)) continue;
      r = choose(input, reserved);
      reserved |= bit(r);
      if (!input->is_fixed()) hold(r, input);
      transfers_.push_back({input, kAtHome, r});
    }
    placement.before = graph_.copy(transfers_);
    busy_ = reserved;
  }

  void allocate(Node* node, std::span<Node* const> dying) {
    Placement& placement = result_.placements[node->id];
    size_t count = node->inputs.size();
    for_each_exit_value(node, [&](const Node* /*value*/) { ++count; });
    placement.uses = graph_.array<Register>(count);
    place_inputs(node, placement);
    const auto is_dying = [&](const Node* value) {
      return std::find(dying.begin(), dying.end(), value) != dying.end();
    };
    const Mask lost = !makes_call(node) ? 0 : node->is(Op::CallFunction) ? ~Mask{0} : ~kKept;
    for_each_held(lost, [&](const Node* value) { is_dying(value) ? drop(value) : evict(value); });
    placement.holds_vectors = ((taken_ | busy_) & kVectors) != 0;

    Mask shareable = 0;
    for (size_t i = node->inputs.size(); i-- > 0;) {
      if (node->inputs[i]->is_fixed() || is_dying(node->inputs[i])) shareable |= bit(placement.uses[i]);
    }
    if (node->form != Form::Nothing && (class_of(node) & (shareable | ~taken_)) == 0)
      evict(least_needed(class_of(node) & (node->is(Op::New) ? ~Mask{0} : ~busy_)));
    count = node->inputs.size();
    for_each_exit_value(node, [&](const Node* value) {
      // Whoever reveals a frame can read only the stack.
      Register& r = placement.uses[count++] = node->runs_code() ? kAtHome : register_of(value);
      if (r == kAtHome && !value->is_fixed()) values_[value->id].is_spilled = true;
    });
    for_each_held(shareable, [&](const Node* value) { drop(value); });
    if (node->form != Form::Nothing) {
      const Mask first = node->inputs.empty() ? 0 : bit(placement.uses[0]) & shareable;
      hold(placement.result = choose(node, 0, first != 0 ? first : shareable), node);
    }
    for (const Node* value : dying) drop(value);
  }

  void allocate(const Block* block) {
    NodeSet live = liveness_.at_end(block);
    deaths_.clear();
    death_counts_.clear();
    for (size_t i = block->nodes.size(); i-- > 0;) {
      const auto use = [&](Node* value) {
        if (live.add(value)) deaths_.push_back(value);
      };
      death_counts_.push_back(deaths_.size());
      use(block->nodes[i]);
      for_each_use(block->nodes[i], use);
    }
    for (Node* node : block->nodes) {
      position_ = node->id;
      allocate(node, std::span(deaths_).subspan(death_counts_.back()));
      deaths_.resize(death_counts_.back());
      death_counts_.pop_back();
    }
  }

  void connect(const Block* from, const Block* to) {
    const Holders& held = blocks_[from->index].at_end;
    const auto source = [&](const Node* value) {
      const auto r = static_cast<Register>(std::find(held.begin(), held.end(), value) - held.begin());
      return r == kRegisterCount ? kAtHome : r;
    };
    transfers_.clear();
    for (Register r = 0; r < kRegisterCount; ++r) {
      Node* value = blocks_[to->index].at_start[r];
      if (value != nullptr && value->block != to && held[r] != value) transfers_.push_back({value, source(value), r});
    }
    const size_t position = to->position_of(from);
    for (Node* phi : to->phis) {
      Node* input = phi->inputs[position];
      const Register r = result_.placements[phi->id].result;
      if (r == kAtHome ? input != phi : source(input) != r) transfers_.push_back({input, source(input), r, phi});
    }
    result_.placements[end_of(from)].before = graph_.copy(transfers_);
  }

  void assign_slots() {
    std::vector<uint32_t> spilled;
    for (uint32_t id = 0; id < values_.size(); ++id) {
      if (values_[id].is_spilled) spilled.push_back(id);
    }
    std::sort(spilled.begin(), spilled.end(),
              [&](uint32_t a, uint32_t b) { return values_[a].first < values_[b].first; });
    std::vector<uint32_t> busy_until;
    for (const uint32_t id : spilled) {
      auto slot =
          std::find_if(busy_until.begin(), busy_until.end(), [&](uint32_t end) { return end < values_[id].first; });
      if (slot == busy_until.end()) slot = busy_until.emplace(slot);
      *slot = values_[id].last;
      result_.placements[id].slot = static_cast<int32_t>(slot - busy_until.begin());
    }
    result_.slot_count = static_cast<int32_t>(busy_until.size());
  }

  Graph& graph_;
  const Liveness liveness_;
  std::vector<ValueInfo> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<uint32_t> calls_;
  Allocation result_;

  const Block* block_ = nullptr;
  uint32_t position_ = 0;
  Holders holders_{};
  Mask taken_ = 0;
  Mask busy_ = 0;  // the registers of this node's inputs
  std::vector<Transfer> transfers_;
  std::vector<Node*> deaths_;
  std::vector<size_t> death_counts_;
};

}  // namespace

Allocation allocate_registers(Graph& graph) { return Allocator(graph).run(); }

}  // namespace eml::jit::x64
