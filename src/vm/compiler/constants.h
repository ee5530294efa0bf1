#pragma once

#include "syntax/tree.h"
#include "vm/bytecode/code.h"

namespace eml::vm {

BinaryOp binary_op_of(Op op);
UnaryOp unary_op_of(Op op);  // of any but `not`
inline Opcode opcode_of(Op op) {
  return static_cast<Opcode>(static_cast<int>(Opcode::Add) + static_cast<int>(binary_op_of(op)));
}

// The value of a literal, or of arithmetic on literals or a tuple of them; empty for anything else.
Ref constant_value(const Node* node);
// A tuple of the items' values, if all are constant.
Ref constant_items(Nodes items);
// Of the body of a module, class or function; empty if it has none.
Ref docstring_of(Nodes body);

}  // namespace eml::vm
