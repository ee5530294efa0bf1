#include "vm/compiler/constants.h"

#include <bit>

#include "base/text.h"
#include "translate/translate.h"
#include "vm/compiler/annotation_text.h"

namespace eml::vm {
namespace {

// Every level of a long sum asks whether it is constant, so each may look only this deep.
constexpr int kFoldDepth = 12;
// CPython's bound, which decides whether a set display counts as constant.
constexpr int64_t kMostFoldedBits = 128;

int64_t bit_length(Value number) {
  if (number.is_small()) return std::bit_width(static_cast<uint64_t>(std::abs(number.as_small())));
  const auto* big = number.as<rt::BigInt>();
  const int64_t limbs = std::abs(big->signed_size);
  return 64 * (limbs - 1) + static_cast<int64_t>(std::bit_width(big->limbs()[limbs - 1]));
}

bool is_number(Value value) {
  return value.is_small() || value.is<rt::BigInt>() || rt::is_float(value) || value.is<rt::Complex>();
}

bool stays_small(BinaryOp op, Value left, Value right) {
  if (!rt::is_int(left) || !rt::is_int(right)) return true;
  if (op == BinaryOp::Multiply) return bit_length(left) + bit_length(right) <= kMostFoldedBits;
  if (op != BinaryOp::Power && op != BinaryOp::ShiftLeft) return true;
  if (!right.is_small() || right.as_small() > kMostFoldedBits) return false;
  return (op == BinaryOp::Power ? bit_length(left) * std::max<int64_t>(right.as_small(), 0)
                                : bit_length(left) + right.as_small()) <= kMostFoldedBits;
}

// An operation that fails is left to fail when it runs.
Ref quietly(Ref result) {
  if (!result) release(rt::take_exception().take());
  return result;
}

Ref fold(const Node* node, int depth);

Ref fold_items(Nodes items, int depth) {
  Ref values;
  for (const Node* item : items) {
    Ref value = fold(item, depth);
    if (!value) return {};
    if (!values) values = rt::make_list();
    rt::list_append(values.as<List>(), std::move(value));
  }
  return values ? rt::make_tuple(values.as<List>()->span()) : rt::make_tuple({});
}

Ref fold_unary(const Node* node, int depth) {
  const Ref operand = node->op == Op::Not ? Ref() : fold(node->value(), depth);
  if (!is_number(operand)) return {};
  return quietly(rt::unary_op(unary_op_of(node->op), operand));
}

Ref fold_binary(const Node* node, int depth) {
  const Ref right = fold(node->right(), depth);
  const Ref left = is_number(right) ? fold(node->left(), depth) : Ref();
  const BinaryOp op = binary_op_of(node->op);
  return is_number(left) && stays_small(op, left, right) ? quietly(rt::binary_op(op, left, right)) : Ref();
}

// Only what could be a name is kept for good, so that the texts in code made by `exec` go with it.
Ref text_constant(std::string_view text) {
  const auto suits_name = [](char letter) {
    return letter == '_' || (letter >= '0' && letter <= '9') || ((letter | 32) >= 'a' && (letter | 32) <= 'z');
  };
  return std::all_of(text.begin(), text.end(), suits_name) ? rt::intern(text)
                                                           : rt::share_str(rt::make_str(text).as<rt::Str>());
}

Ref fold(const Node* node, int depth) {
  switch (node->kind) {
    case Kind::String: return text_constant(node->text);
    case Kind::UnaryOp: return depth == 0 ? Ref() : fold_unary(node, depth - 1);
    case Kind::BinOp: return depth == 0 ? Ref() : fold_binary(node, depth - 1);
    case Kind::Tuple: return depth == 0 ? Ref() : fold_items(node->children(), depth - 1);
    default: return node->kind >= Kind::Integer && node->kind <= Kind::Ellipsis ? literal_value(node) : Ref();
  }
}

// Docstrings lose the indentation that their later lines share.
std::string dedent(std::string_view raw) {
  std::string text;
  size_t column = 0;
  for (const char byte : raw) {
    const size_t width = byte == '\t' ? 8 - column % 8 : 1;
    text.append(width, byte == '\t' ? ' ' : byte);
    if (!continues_character(byte)) column = byte == '\n' || byte == '\r' ? 0 : column + width;
  }
  const auto indent_at = [&](size_t start) {
    return std::min(text.find_first_not_of(' ', start), text.size()) - start;
  };
  size_t margin = text.size();
  for (size_t end = text.find('\n'); end != std::string::npos && end + 1 < text.size();
       end = text.find('\n', end + 1)) {
    if (text[end + 1 + indent_at(end + 1)] != '\n') margin = std::min(margin, indent_at(end + 1));
  }
  if (margin == text.size()) margin = 0;
  std::string result;
  for (size_t start = 0; start < text.size();) {
    start += start == 0 ? indent_at(0) : std::min(margin, indent_at(start));
    const size_t end = std::min(text.find('\n', start), text.size()) + 1;
    result.append(text, start, end - start);
    start = end;
  }
  return result;
}

}  // namespace

BinaryOp binary_op_of(Op op) {
  switch (op) {
    case Op::Subtract: return BinaryOp::Subtract;
    case Op::Multiply: return BinaryOp::Multiply;
    case Op::MatrixMultiply: return BinaryOp::MatMul;
    case Op::Divide: return BinaryOp::TrueDivide;
    case Op::FloorDivide: return BinaryOp::FloorDivide;
    case Op::Modulo: return BinaryOp::Modulo;
    case Op::Power: return BinaryOp::Power;
    case Op::ShiftLeft: return BinaryOp::ShiftLeft;
    case Op::ShiftRight: return BinaryOp::ShiftRight;
    case Op::BitOr: return BinaryOp::Or;
    case Op::BitXor: return BinaryOp::Xor;
    case Op::BitAnd: return BinaryOp::And;
    default: return BinaryOp::Add;
  }
}

UnaryOp unary_op_of(Op op) {
  if (op == Op::Negate) return UnaryOp::Negative;
  return op == Op::Plus ? UnaryOp::Positive : UnaryOp::Invert;
}

Ref constant_value(const Node* node) { return fold(node, kFoldDepth); }

Ref constant_items(Nodes items) { return fold_items(items, kFoldDepth); }

Ref docstring_of(Nodes body) {
  if (body.empty() || !body[0]->is(Kind::Expr) || !body[0]->value()->is(Kind::String)) return {};
  return rt::make_str(dedent(body[0]->value()->text));
}

}  // namespace eml::vm
