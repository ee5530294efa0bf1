#include "jit/ir/graph.h"

namespace eml::jit {

void* Graph::allocate(size_t bytes) {
  constexpr size_t kChunkBytes = 32768;
  bytes = (bytes + 7) & ~size_t{7};
  bytes_used_ += bytes;
  if (bytes > room_.size()) {
    const size_t size = std::max(bytes, kChunkBytes);
    room_ = {chunks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get(), size};
  }
  return std::exchange(room_, room_.subspan(bytes)).data();
}

Node* Graph::make(Op op, Form form, TypeSet types, std::span<Node* const> inputs) {
  Node* node = new (allocate(sizeof(Node))) Node{.op = op, .form = form, .types = types, .id = node_count_++};
  node->inputs = array<Node*>(inputs.size());
  std::copy(inputs.begin(), inputs.end(), node->inputs.begin());
  return node;
}

Node* Graph::fixed(Op op, Form form, int64_t bits) {
  Node*& node = fixed_[op == Op::Frame ? 0 : static_cast<size_t>(form)][bits];
  if (node == nullptr) {
    node = make(op, form, form == Form::Real ? kFloats : 0);
    node->immediate = bits;
    if (form == Form::Tagged) node->types = type_set_of(node->value());
  }
  return node;
}

void Graph::place(Block* block) {
  if (block->index != Block::kUnplaced) return;
  block->index = static_cast<uint32_t>(blocks.size());
  blocks.push_back(block);
}

void Graph::link(Block* from, Block* to) {
  from->successors.push_back(to);
  to->predecessors.push_back(from);
}

void Graph::unlink(Block* from, Block* to) {
  const auto position = static_cast<ptrdiff_t>(to->position_of(from));
  to->predecessors.erase(to->predecessors.begin() + position);
  for (Node* phi : to->phis) {
    std::shift_left(phi->inputs.begin() + position, phi->inputs.end(), 1);
    phi->inputs = phi->inputs.first(phi->inputs.size() - 1);
  }
  std::erase(from->successors, to);
}

void Graph::drop_unreachable() {
  size_t kept = 0;
  for (Block* block : blocks) {
    const auto is_earlier = [&](const Block* other) { return other->index < kept; };
    if (kept == 0 || std::any_of(block->predecessors.begin(), block->predecessors.end(), is_earlier)) {
      block->index = static_cast<uint32_t>(kept);
      blocks[kept++] = block;
    } else {
      block->index = Block::kUnplaced;
      while (!block->successors.empty()) unlink(block, block->successors.back());
    }
  }
  blocks.resize(kept);
}

void Graph::find_dominators() {
  for (Block* block : blocks) {
    Block* common = nullptr;
    bool has_warm_way_in = block->index == 0;
    for (Block* other : block->predecessors) {
      if (other->index >= block->index) continue;
      has_warm_way_in |= !other->is_cold;
      while (common != nullptr && common != other) {
        Block*& later = common->index > other->index ? common : other;
        later = later->dominator;
      }
      common = other;
    }
    block->dominator = common;
    block->is_cold |= !has_warm_way_in;
    block->subtree_size = 1;
    block->loop = nullptr;
  }
  for (size_t i = blocks.size(); i-- > 1;) blocks[i]->dominator->subtree_size += blocks[i]->subtree_size;
  std::vector<uint32_t> next_number(blocks.size());
  for (Block* block : blocks) {
    if (block->dominator != nullptr) {
      block->first_number = next_number[block->dominator->index];
      next_number[block->dominator->index] += block->subtree_size;
    }
    next_number[block->index] = block->first_number + 1;
  }
}

void Graph::find_loops() {
  loops.clear();
  std::vector<Block*> work;
  for (size_t i = blocks.size(); i-- > 0;) {
    Block* header = blocks[i];
    if (header->predecessors.empty() || header->predecessors.back()->index < i) continue;
    Loop* loop = header->loop = &loops.emplace_back(Loop{.header = header, .last = header});
    work.assign(header->predecessors.begin() + 1, header->predecessors.end());
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block->index > loop->last->index) loop->last = block;
      if (block->loop == nullptr) {
        block->loop = loop;
        work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
        continue;
      }
      Loop* inner = block->loop;
      while (inner->outer != nullptr) inner = inner->outer;
      if (inner == loop) continue;
      inner->outer = loop;
      work.push_back(inner->last);
      work.push_back(inner->header->predecessors[0]);
    }
  }
  for (Block* block : blocks) {
    if (block->loop == nullptr) continue;
    for (const Node* node : block->nodes) {
      if (node->writes() != 0) block->loop->writers.push_back(node);
      block->loop->has_hot_call |= node->runs_code() && !block->is_cold;
    }
  }
  for (const Loop& loop : loops) {
    if (loop.outer == nullptr) continue;
    loop.outer->writers.insert(loop.outer->writers.end(), loop.writers.begin(), loop.writers.end());
    loop.outer->has_hot_call |= loop.has_hot_call;
  }
}

void Graph::analyze() {
  drop_unreachable();
  find_dominators();
  find_loops();
}

void Graph::apply_replacements() {
  const auto is_replaced = [](const Node* node) { return node->replacement != nullptr; };
  for (Block* block : blocks) {
    std::erase_if(block->phis, is_replaced);
    std::erase_if(block->nodes, is_replaced);
  }
  for_each_node([](Node* node) {
    for (Node*& input : node->inputs) input = resolved(input);
  });
  for_each_state([](State& state) {
    for (Binding& binding : state.bindings) {
      if (binding.value == nullptr) continue;
      binding.value = resolved(binding.value);
      if (!binding.value->has(Node::kVirtual)) continue;
      for (Node*& part : binding.value->inputs) part = resolved(part);
    }
  });
}

std::vector<Node*> Graph::renumber() {
  std::vector<Node*> all;
  for_each_node([&](Node* node) {
    node->id = static_cast<uint32_t>(all.size());
    all.push_back(node);
  });
  node_count_ = static_cast<uint32_t>(all.size());
  return all;
}

}  // namespace eml::jit
