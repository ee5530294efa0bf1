#pragma once

#include <cstdint>

#include "syntax/tree.h"

namespace eml {

// Loosest first. The parser and the printer share this table, in both dialects.
// clang-format off
enum class Precedence : std::uint8_t {
  Yield, Tuple, Named, Test, Or, And, Not, Compare, BitOr, BitXor, BitAnd, Shift, Sum, Term, Unary, Power, Await, Primary,
};
// clang-format on

constexpr Precedence tighter(Precedence precedence) {
  return static_cast<Precedence>(static_cast<int>(precedence) + 1);
}

constexpr Precedence precedence_of(Op op) {
  switch (op) {
    case Op::Or: return Precedence::Or;
    case Op::And: return Precedence::And;
    case Op::Not: return Precedence::Not;
    case Op::BitOr: return Precedence::BitOr;
    case Op::BitXor: return Precedence::BitXor;
    case Op::BitAnd: return Precedence::BitAnd;
    case Op::ShiftLeft:
    case Op::ShiftRight: return Precedence::Shift;
    case Op::Add:
    case Op::Subtract: return Precedence::Sum;
    case Op::Multiply:
    case Op::MatrixMultiply:
    case Op::Divide:
    case Op::FloorDivide:
    case Op::Modulo: return Precedence::Term;
    case Op::Invert:
    case Op::Plus:
    case Op::Negate: return Precedence::Unary;
    case Op::Power: return Precedence::Power;
    default: return Precedence::Compare;
  }
}

inline Precedence precedence_of(const Node* node) {
  switch (node->kind) {
    case Kind::Yield:
    case Kind::YieldFrom: return Precedence::Yield;
    case Kind::Tuple: return Precedence::Tuple;
    case Kind::NamedExpr: return Precedence::Named;
    case Kind::Lambda:
    case Kind::IfExp: return Precedence::Test;
    case Kind::BoolOp:
    case Kind::BinOp:
    case Kind::UnaryOp: return precedence_of(node->op);
    case Kind::Compare: return Precedence::Compare;
    case Kind::Await: return Precedence::Await;
    default: return Precedence::Primary;
  }
}

// Whether `node` needs parentheses where nothing looser than `lowest` may stand.
inline bool is_too_loose(const Node* node, Precedence lowest) {
  // `:=` stands bare only in the places that ask for it, and not wherever a tuple may.
  return node->is(Kind::NamedExpr) ? lowest != Precedence::Named : precedence_of(node) < lowest;
}

}  // namespace eml
