// Comparisons and logic, as jumps wherever only their truth is wanted.
#include <algorithm>

#include "runtime/containers/set.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

bool is_rich(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }

CompareOp compare_op_of(Op op) {
  switch (op) {
    case Op::Less: return CompareOp::Less;
    case Op::LessEqual: return CompareOp::LessEqual;
    case Op::Equal: return CompareOp::Equal;
    case Op::NotEqual: return CompareOp::NotEqual;
    case Op::Greater: return CompareOp::Greater;
    default: return CompareOp::GreaterEqual;
  }
}

}  // namespace

// Jumps if the test's truth is `when`.
void Compiler::branch(const Node* test, bool when, Label& target) {
  const int32_t mark = top_;
  const eml::Range outer_range = std::exchange(range_, test->range);
  if (test->is(Kind::UnaryOp) && test->op == Op::Not) {
    branch(test->value(), !when, target);
  } else if (test->is(Kind::Compare)) {
    branch_on_comparison(test, when, target);
  } else if (test->is(Kind::BoolOp)) {
    const bool decisive = test->op == Op::Or;
    Label decided;
    size_t trail_size = 0;
    for (size_t i = 0; i < test->count; ++i) {
      const bool last = i + 1 == test->count;
      branch(test->children()[i], last ? when : decisive, last || decisive == when ? target : decided);
      if (i == 0) trail_size = module_.bound_trail.size();
    }
    forget_bound_since(trail_size);
    bind(decided);
  } else if (const Ref known = constant_value(test)) {
    emit(Opcode::Nop);
    if (*rt::is_truthy(known) == when) jump(target);
  } else {
    jump(target, Opcode::JumpIfTrue, evaluate(test), {}, when);
  }
  top_ = mark;
  range_ = outer_range;
}

void Compiler::jump_if(Op op, Operand left, Operand right, bool when, Label& target) {
  if (is_rich(op)) {
    jump(target, static_cast<Opcode>(static_cast<int>(Opcode::JumpIfLess) + static_cast<int>(compare_op_of(op))), left,
         right, when);
  } else {
    jump(target, op == Op::Is || op == Op::IsNot ? Opcode::JumpIfIs : Opcode::JumpIfIn, left, right,
         when == (op == Op::Is || op == Op::In));
  }
}

// A display of constants that is only searched is built once.
Operand Compiler::evaluate_comparand(const Node* comparison) {
  const Node* value = comparison->value();
  if ((comparison->op == Op::In || comparison->op == Op::NotIn) && (value->is(Kind::List) || value->is(Kind::Set))) {
    if (Ref items = constant_items(value->children()))
      return constant(value->is(Kind::Set) ? rt::frozenset_from(items) : std::move(items));
  }
  return evaluate(value);
}

void Compiler::branch_on_comparison(const Node* node, bool when, Label& target) {
  const Nodes links = node->comparisons();
  const int32_t mark = top_;
  Operand left = evaluate(node->left());
  Label failed;
  bool must_clear = false;
  size_t trail_size = 0;
  for (size_t i = 0; i + 1 < links.size(); ++i) {
    const Operand right = evaluate(links[i]->value());
    if (i == 0) trail_size = module_.bound_trail.size();
    jump_if(links[i]->op, left, right.kept(), false, failed);
    must_clear |= right.is_temporary;
    left = right;
  }
  const int32_t held = top_ - mark;
  jump_if(links.back()->op, left, evaluate_comparand(links.back()), when, target);
  if (links.size() == 1) return;
  forget_bound_since(trail_size);
  Label end;
  if (must_clear || !when) jump(end);
  bind(failed);
  if (must_clear) emit(Opcode::Clear, mark, {}, held);
  if (!when) jump(target);
  bind(end);
}

Operand Compiler::evaluate_by_branching(const Node* test, int32_t destination) {
  Label is_false;
  Label end;
  const int32_t mark = top_;
  if (test->is(Kind::UnaryOp)) {
    // As a value, `not` tests its operand's value, even if working that out has tested it already.
    jump(is_false, Opcode::JumpIfTrue, evaluate(test->value()));
  } else {
    branch(test, false, is_false);
  }
  const Operand place = result(destination, mark);
  emit(Opcode::Move, place.index, constant(Value::boolean(true)));
  jump(end);
  bind(is_false);
  emit(Opcode::Move, place.index, constant(Value::boolean(false)));
  bind(end);
  return place;
}

// A rich comparison can give any object, and a chain gives the first false one.
Operand Compiler::evaluate_comparison(const Node* node, int32_t destination) {
  const Nodes links = node->comparisons();
  if (links.size() == 1) {
    if (!is_rich(links[0]->op)) return evaluate_by_branching(node, destination);
    return operation(Opcode::Compare, node->left(), links[0]->value(), destination,
                     static_cast<uint32_t>(compare_op_of(links[0]->op)));
  }
  const int32_t answer = allocate();
  const int32_t left = push(node->left());
  Label end;
  size_t trail_size = 0;
  for (const Node* link : links) {
    const int32_t right = push(link->value());
    if (link == links[0]) trail_size = module_.bound_trail.size();
    if (is_rich(link->op)) {
      emit(Opcode::Compare, answer, left, right, compare_op_of(link->op));
    } else {
      Label holds;
      emit(Opcode::Move, answer, constant(Value::boolean(true)));
      jump_if(link->op, left, right, true, holds);
      emit(Opcode::Move, answer, constant(Value::boolean(false)));
      bind(holds);
    }
    settle({right, true}, left);
    if (link != links.back()) jump(end, Opcode::JumpIfTrue, answer, {}, false);
  }
  forget_bound_since(trail_size);
  bind(end);
  drop_to(left);
  return {answer, true};
}

Operand Compiler::evaluate_logic(const Node* node) {
  const int32_t place = allocate();
  Label end;
  evaluate_logic_into(node, place, end, end);
  bind(end);
  return {place, true};
}

// A value whose truth has been tested goes straight to where that leads, so that it is not tested again.
void Compiler::evaluate_logic_into(const Node* node, int32_t place, Label& if_true, Label& if_false) {
  if (!node->is(Kind::BoolOp)) {
    evaluate(node, place);
    return;
  }
  const bool is_or = node->op == Op::Or;
  size_t trail_size = SIZE_MAX;
  for (const Node* operand : node->children().first(node->count - 1)) {
    Label next;
    evaluate_logic_into(operand, place, is_or ? if_true : next, is_or ? next : if_false);
    trail_size = std::min(trail_size, module_.bound_trail.size());
    jump(is_or ? if_true : if_false, Opcode::JumpIfTrue, place, {}, is_or);
    bind(next);
  }
  evaluate_logic_into(node->children().back(), place, if_true, if_false);
  forget_bound_since(trail_size);
}

Operand Compiler::evaluate_choice(const Node* node, int32_t destination) {
  Label otherwise;
  Label end;
  branch(node->test(), false, otherwise);
  const Operand place = result(destination, top_);
  const size_t trail_size = module_.bound_trail.size();
  evaluate(node->left(), place.index);
  forget_bound_since(trail_size);
  jump(end);
  bind(otherwise);
  evaluate(node->right(), place.index);
  forget_bound_since(trail_size);
  bind(end);
  return place;
}

}  // namespace eml::vm
