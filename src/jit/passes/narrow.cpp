// Hashes and random number generators make big ints only to cut them down again. The big ones stay in the graph for
// the states' sake, and are later removed like any other allocation.
#include "jit/passes/passes.h"
#include "runtime/numbers/numbers.h"

namespace eml::jit {
namespace {

using rt::BinaryOp;

constexpr int kWordBits = 64;

bool calculates(const Node* node, BinaryOp op) {
  return node->is(Op::Calculate) && node->immediate == static_cast<int64_t>(op);
}

// A constant int from 0 to 2^64 - 1.
std::optional<uint64_t> unsigned_constant(const Node* node) {
  if (node->is_small_constant() && node->immediate >= 0) return node->value().as_small();
  if (!node->is_constant() || node->types != kBigInt) return {};
  const auto* number = node->value().as<rt::BigInt>();
  return number->signed_size == 1 ? std::optional(number->limbs()[0]) : std::nullopt;
}

// The mask that takes the remainder by a constant power of two.
std::optional<uint64_t> mask_of_modulus(const Node* node) {
  if (const std::optional<uint64_t> modulus = unsigned_constant(node))
    return std::has_single_bit(*modulus) ? std::optional(*modulus - 1) : std::nullopt;
  if (!node->is_constant() || node->types != kBigInt) return {};
  const auto* number = node->value().as<rt::BigInt>();
  const bool is_word = number->signed_size == 2 && number->limbs()[0] == 0 && number->limbs()[1] == 1;
  return is_word ? std::optional(UINT64_MAX) : std::nullopt;
}

bool is_unsigned(Node* node) { return root_of(node)->is(Op::FromWord) || unsigned_constant(root_of(node)); }

bool is_short_shift(const Node* node) { return unsigned_constant(node->inputs[1]).value_or(kWordBits) < kWordBits; }

std::optional<Op> wrapping_form(const Node* node) {
  if (!node->is(Op::Calculate)) return {};
  switch (static_cast<BinaryOp>(node->immediate)) {
    case BinaryOp::Add: return Op::Add;
    case BinaryOp::Subtract: return Op::Subtract;
    case BinaryOp::Multiply: return Op::Multiply;
    case BinaryOp::And: return Op::And;
    case BinaryOp::Or: return Op::Or;
    case BinaryOp::Xor: return Op::Xor;
    case BinaryOp::ShiftLeft: return is_short_shift(node) ? std::optional(Op::ShiftLeft) : std::nullopt;
    default: return {};
  }
}

class Narrower {
 public:
  explicit Narrower(Graph& graph) : graph_(graph) {}

  bool rewrite_operations() {
    changed_ = false;
    for (Block* block : graph_.blocks) {
      const auto is_big = [](const Node* node) { return node->is(Op::Calculate); };
      if (std::none_of(block->nodes.begin(), block->nodes.end(), is_big)) continue;
      block_ = block;
      for (Node* node : std::exchange(block->nodes, {})) {
        for (Node*& input : node->inputs) input = resolved(input);
        if (is_big(node)) node->replacement = rewrite(node);
        changed_ |= node->replacement != nullptr;
        block->nodes.push_back(node);
      }
    }
    if (changed_) graph_.apply_replacements();
    return changed_;
  }

  // A loop's variable that only ever holds unsigned words is kept as one.
  bool rewrite_phis() {
    changed_ = false;
    for (const Loop& loop : graph_.loops) {
      Block* header = loop.header;
      const auto poll = std::find_if(header->nodes.begin(), header->nodes.end(),
                                     [](const Node* node) { return !node->is(Op::Narrow); });
      State* state = (*poll)->state;
      for (size_t i = 0; i < header->phis.size() && state != nullptr; ++i) {
        Node* phi = header->phis[i];
        const bool fits = std::all_of(phi->inputs.begin(), phi->inputs.end(),
                                      [&](Node* input) { return root_of(input) == phi || is_unsigned(input); });
        if (fits && phi->may_be_counted()) rewrite_phi(phi, state);
      }
    }
    if (changed_) graph_.apply_replacements();
    return changed_;
  }

 private:
  Node* add(Op op, Form form, TypeSet types, std::initializer_list<Node*> inputs) {
    Node* node = graph_.make(op, form, types, inputs);
    node->block = block_;
    block_->nodes.push_back(node);
    return node;
  }

  Node* low_bits(Node* number, int depth = 0) {
    constexpr int kMostDepth = 6;
    Node* root = root_of(number);
    if (root->is(Op::FromWord)) return root->inputs[0];
    if (const std::optional<uint64_t> bits = unsigned_constant(root)) return graph_.word(static_cast<int64_t>(*bits));
    const std::optional<Op> op = depth < kMostDepth ? wrapping_form(root) : std::nullopt;
    if (!op) return add(Op::ToWord, Form::Word, 0, {number});
    Node* left = low_bits(root->inputs[0], depth + 1);
    return add(*op, Form::Word, 0,
               {left, op == Op::ShiftLeft ? root->inputs[1] : low_bits(root->inputs[1], depth + 1)});
  }

  Node* as_int(Node* word, uint64_t most, const Node* instead_of) {
    const bool is_small = most <= static_cast<uint64_t>(Value::kMaxInt);
    Node* number = add(Op::FromWord, Form::Tagged, is_small ? kSmall : instead_of->types, {word});
    if (number->may_be_counted()) number->state = instead_of->state;
    number->origin = instead_of->origin;
    return number;
  }

  Node* masked(Node* number, uint64_t mask, const Node* instead_of) {
    Node* word = low_bits(number);
    if (mask != UINT64_MAX) word = add(Op::And, Form::Word, 0, {word, graph_.word(static_cast<int64_t>(mask))});
    return as_int(word, mask, instead_of);
  }

  // The builder gives a remainder the type kSmall only once it knows the divisor to be small and positive.
  Node* wide_remainder(const Node* node) {
    Node* product = root_of(node->inputs[0]);
    Node* addend = graph_.small(0);
    if (calculates(product, BinaryOp::Add)) {
      const size_t which = calculates(root_of(product->inputs[0]), BinaryOp::Multiply) ? 0 : 1;
      addend = product->inputs[1 - which];
      product = root_of(product->inputs[which]);
    }
    if (node->types != kSmall || !calculates(product, BinaryOp::Multiply) ||
        (product->inputs[0]->types | product->inputs[1]->types | addend->types) != kSmall)
      return nullptr;
    return add(Op::MultiplyModulo, Form::Tagged, kSmall,
               {product->inputs[0], product->inputs[1], addend, node->inputs[1]});
  }

  Node* rewrite(Node* node) {
    Node* left = node->inputs[0];
    Node* right = node->inputs[1];
    switch (static_cast<BinaryOp>(node->immediate)) {
      case BinaryOp::And:
        if (const std::optional<uint64_t> mask = unsigned_constant(root_of(right))) return masked(left, *mask, node);
        if (const std::optional<uint64_t> mask = unsigned_constant(root_of(left))) return masked(right, *mask, node);
        return is_unsigned(left) || is_unsigned(right) ? masked(node, UINT64_MAX, node) : nullptr;
      case BinaryOp::Or:
      case BinaryOp::Xor: return is_unsigned(left) && is_unsigned(right) ? masked(node, UINT64_MAX, node) : nullptr;
      case BinaryOp::ShiftRight:
        if (!is_unsigned(left) || !is_short_shift(node)) return nullptr;
        return as_int(add(Op::ShiftRight, Form::Word, 0, {low_bits(left), right}),
                      UINT64_MAX >> right->value().as_small(), node);
      case BinaryOp::Modulo:
        if (const std::optional<uint64_t> mask = mask_of_modulus(root_of(right))) return masked(left, *mask, node);
        if (node->types == kSmall && is_unsigned(left))
          return as_int(add(Op::Modulo, Form::Word, 0, {low_bits(left), low_bits(right)}), 0, node);
        return wide_remainder(node);
      default: return nullptr;
    }
  }

  // The state at the loop's head is then to name the word, for which the int is only a form.
  void rewrite_phi(Node* phi, State* state) {
    Node* word = graph_.make(Op::Phi, Form::Word, 0, phi->inputs);
    Node* number = graph_.make(Op::FromWord, Form::Tagged, phi->types, {word});
    Node* unmade = graph_.make(Op::FromWord, Form::Tagged, phi->types, {word});
    for (Node*& input : word->inputs) input = root_of(input) == phi ? word : low_bits(input);
    for (Binding& binding : state->bindings) {
      if (binding.value == phi) binding.value = unmade;
    }
    unmade->flags |= Node::kVirtual;
    word->block = number->block = phi->block;
    number->state = state;
    number->origin = state->at;
    phi->block->phis.push_back(word);
    phi->block->nodes.insert(phi->block->nodes.begin(), number);
    phi->replacement = number;
    changed_ = true;
  }

  Graph& graph_;
  Block* block_ = nullptr;
  bool changed_ = false;
};

}  // namespace

void narrow_ints(Graph& graph) {
  Narrower narrower(graph);
  if (!narrower.rewrite_operations()) return;
  infer_types(graph);
  if (narrower.rewrite_phis()) narrower.rewrite_operations();
  fold(graph);
}

}  // namespace eml::jit
