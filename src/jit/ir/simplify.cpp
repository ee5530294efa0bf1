// What can be told of one node from its inputs. The builder asks as it goes, and so does the pass that folds.
#include "jit/ir/graph.h"
#include "runtime/strings/str.h"

namespace eml::jit {
namespace {

// An immutable field of an object that is known now.
std::optional<int64_t> read_constant(const Node* base, const Node* node) {
  if (!base->is_constant() || base->form != Form::Tagged || !base->value().is_object() || node->region != 0) return {};
  const char* place = reinterpret_cast<const char*>(base->value().object()) + node->offset;
  if (node->width == Width::Byte) return *reinterpret_cast<const uint8_t*>(place);
  if (node->width == Width::Count) return *reinterpret_cast<const uint32_t*>(place);
  return *reinterpret_cast<const int64_t*>(place);
}

// The word at an offset of a New that is not one of its inputs.
std::optional<int64_t> read_image(const Node* object, int32_t offset, Width width) {
  const std::vector<uint64_t>& image = object->recipe->image;
  if (static_cast<size_t>(offset) >= image.size() * sizeof(uint64_t)) return {};
  const uint64_t bits = image[static_cast<size_t>(offset) / 8] >> (offset % 8 * 8);
  return width == Width::Byte ? bits & 0xFF : width == Width::Count ? bits & 0xFFFFFFFF : bits;
}

bool is_unchanged_new(const Node* base, const Node* node) {
  return base->is(Op::New) && (node->region == 0 || !base->has(Node::kEscaped));
}

Node* loaded_constant(Graph& graph, int64_t bits, Width width) {
  switch (width) {
    case Width::Value: return graph.constant(Value::from_bits(static_cast<uint64_t>(bits)));
    case Width::Word: return graph.word(bits);
    case Width::Object: return graph.constant(reinterpret_cast<const rt::Object*>(bits));
    default: return graph.small(bits);
  }
}

std::optional<bool> decide_memory(const Node* node, const Node* base) {
  const std::optional<int64_t> bits =
      is_unchanged_new(base, node) ? read_image(base, node->offset, node->width) : read_constant(base, node);
  if (!bits) return {};
  return node->test == Test::Holds ? *bits == node->immediate : (*bits & node->immediate) != 0;
}

std::optional<bool> decide_plainly(const Node* node) {
  Node* left = root_of(node->inputs[0]);
  if (node->test == Test::Types) {
    const TypeSet types = node->inputs[0]->types & left->types;
    const auto wanted = static_cast<TypeSet>(node->immediate);
    if (is_within(types, wanted)) return true;
    return (types & wanted) == 0 ? std::optional(false) : std::nullopt;
  }
  if (node->test >= Test::Holds) return decide_memory(node, left);
  if (node->test == Test::Finite) return left->is(Op::IntToReal) ? std::optional(true) : std::nullopt;
  Node* right = root_of(node->inputs[1]);
  if (node->test == Test::Same || node->test == Test::SameText) {
    if (left == right) return true;
    if (left->form == Form::Tagged && (node->inputs[0]->types & types_ever(node->inputs[1]->types)) == 0) return false;
  }
  if (!left->is_constant() || !right->is_constant()) return {};
  switch (node->test) {
    case Test::Less: return left->immediate < right->immediate;
    case Test::LessEqual: return left->immediate <= right->immediate;
    case Test::Below: return static_cast<uint64_t>(left->immediate) < static_cast<uint64_t>(right->immediate);
    case Test::RealEqual: return left->real() == right->real();
    case Test::RealLess: return left->real() < right->real();
    case Test::RealLessEqual: return left->real() <= right->real();
    case Test::Same: return false;
    default: return {};
  }
}

Node* fold_ints(Graph& graph, Op op, int64_t left, int64_t right) {
  int64_t result = 0;
  switch (op) {
    case Op::Add: result = left + right; break;
    case Op::Subtract: result = left - right; break;
    case Op::Multiply:
      if (__builtin_mul_overflow(left, right, &result)) return nullptr;
      break;
    case Op::And: result = left & right; break;
    case Op::Or: result = left | right; break;
    case Op::Xor: result = left ^ right; break;
    case Op::Minimum: result = std::min(left, right); break;
    case Op::Maximum: result = std::max(left, right); break;
    case Op::FloorDivide:
    case Op::Modulo:
      if (left < 0 || right <= 0) return nullptr;
      result = op == Op::Modulo ? left % right : left / right;
      break;
    default: return nullptr;
  }
  return Value::fits_small(result) ? graph.small(result) : nullptr;
}

Node* simplify_ints(Graph& graph, Node* node) {
  const Node* left = root_of(node->inputs[0]);
  const Node* right = root_of(node->inputs[1]);
  if (node->form != Form::Tagged || !right->is_small_constant()) return nullptr;
  const int64_t number = right->value().as_small();
  if (left->is_small_constant()) return fold_ints(graph, node->op, left->value().as_small(), number);
  const bool changes_nothing =
      node->is(Op::Add) || node->is(Op::Subtract) ? number == 0 : node->is(Op::Multiply) && number == 1;
  return changes_nothing ? node->inputs[0] : nullptr;
}

Node* simplify_load(Graph& graph, Node* node) {
  Node* base = root_of(node->inputs[0]);
  if (node->inputs.size() != 1 || !node->is_pure()) return nullptr;
  if (is_unchanged_new(base, node)) return field_of(graph, base, node->offset, node->width);
  // An item may lie behind a check of the length that is bound to fail, so only sizes are read here.
  const std::optional<int64_t> bits = node->width == Width::Count ? read_constant(base, node) : std::nullopt;
  return bits ? graph.small(*bits) : nullptr;
}

}  // namespace

Node* field_of(Graph& graph, const Node* object, int32_t offset, Width width) {
  const std::vector<int32_t>& offsets = object->recipe->offsets;
  if (const auto found = std::find(offsets.begin(), offsets.end(), offset); found != offsets.end())
    return resolved(object->inputs[static_cast<size_t>(found - offsets.begin())]);
  const std::optional<int64_t> bits = read_image(object, offset, width);
  return bits ? loaded_constant(graph, *bits, width) : nullptr;
}

std::optional<bool> decide(const Node* node) {
  const std::optional<bool> outcome = decide_plainly(node);
  return outcome && node->has(Node::kNegated) ? !*outcome : outcome;
}

Node* simplify(Graph& graph, Node* node) {
  if (node->inputs.empty()) return nullptr;
  Node* first = root_of(node->inputs[0]);
  if (node->op >= Op::Add && node->op <= Op::ShiftRight) return simplify_ints(graph, node);
  switch (node->op) {
    case Op::Test: {
      const std::optional<bool> outcome = decide(node);
      return outcome ? graph.constant(Value::boolean(*outcome)) : nullptr;
    }
    case Op::Index: {
      const Node* length = root_of(node->inputs[1]);
      const bool is_inside = first->is_constant() && length->is_constant() &&
                             static_cast<uint64_t>(first->immediate) < static_cast<uint64_t>(length->immediate);
      return is_inside ? first : nullptr;
    }
    case Op::BoolToInt: return first->is_constant() ? graph.small(first->value().is_true() ? 1 : 0) : nullptr;
    case Op::CharacterCode: return first->is(Op::Character) ? first->inputs[0] : nullptr;
    case Op::IntToReal:
      return first->is_small_constant() ? graph.real(static_cast<double>(first->value().as_small())) : nullptr;
    case Op::Box: {
      if (first->is(Op::Unbox) && is_within(first->inputs[0]->types, node->types)) return first->inputs[0];
      const Value boxed = Value::try_float(first->real());
      return first->is_constant() && boxed.is_immediate_float() ? graph.constant(boxed) : nullptr;
    }
    case Op::Unbox:
      if (first->is(Op::Box)) return first->inputs[0];
      return first->is_constant() && first->types == kFloat ? graph.real(first->value().as_immediate_float()) : nullptr;
    case Op::ToWord:
      if (first->is(Op::FromWord)) return first->inputs[0];
      return first->is_small_constant() ? graph.word(first->value().as_small()) : nullptr;
    case Op::Load: return simplify_load(graph, node);
    default: return nullptr;
  }
}

}  // namespace eml::jit
