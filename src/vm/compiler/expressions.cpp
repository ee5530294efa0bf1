// Expressions. A value goes to `destination` only once nothing can fail or read the old one, as that may be a variable.
#include "vm/compiler/compiler.h"
#include "vm/core.h"

namespace eml::vm {
namespace {

Conversion conversion_of(Op op) {
  if (op == Op::None) return Conversion::None;
  return op == Op::Str ? Conversion::Str : op == Op::Repr ? Conversion::Repr : Conversion::Ascii;
}

}  // namespace

Operand Compiler::evaluate(const Node* node, int32_t destination) {
  const int32_t mark = top_;
  const uint32_t outer_offset = std::exchange(offset_, node->range.begin);
  Ref known = constant_value(node);
  const Operand value =
      deliver(known ? constant(std::move(known)) : evaluate_form(node, destination), destination, mark);
  offset_ = outer_offset;
  return value;
}

Operand Compiler::evaluate_form(const Node* node, int32_t destination) {
  const int32_t mark = top_;
  switch (node->kind) {
    case Kind::Name: return load_name(node, destination);
    case Kind::BinOp:
      if (node->op == Op::Add) return add(evaluate(node->left()), node->right(), destination, mark, 0, false);
      return operation(opcode_of(node->op), node->left(), node->right(), destination);
    case Kind::UnaryOp: return evaluate_unary(node, destination);
    case Kind::BoolOp: return evaluate_logic(node);
    case Kind::Compare: return evaluate_comparison(node, destination);
    case Kind::IfExp: return evaluate_choice(node, destination);
    case Kind::Call: return evaluate_call(node, destination);
    case Kind::Subscript: return evaluate_subscript(node, destination);
    case Kind::Attribute: {
      const Operand receiver = evaluate(node->value());
      const Operand place = result(destination, mark);
      offset_ = std::max(node->name_at, offset_);
      emit(Opcode::GetAttribute, place.index, receiver, attribute_site(attribute_name(node->text)));
      return place;
    }
    case Kind::Slice:
      for (const Node* part : node->children()) push_or_none(part);
      return call_helper(Helper::MakeSlice, mark, destination);
    case Kind::List: return evaluate_sequence(node->children(), Opcode::MakeList, destination);
    case Kind::Tuple: return evaluate_sequence(node->children(), Opcode::MakeTuple, destination);
    case Kind::Set: return evaluate_set(node);
    case Kind::Dict: return evaluate_dict(node);
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp: return evaluate_comprehension(node, node->kind);
    case Kind::GeneratorExp:
      allocate();
      make_closure(node, "<genexpr>");
      push(node->generators()[0]->iterable());
      call_helper(Helper::Iterate, top_ - 1);
      return close_window(mark, destination);
    case Kind::Lambda: return make_closure(node, "<lambda>");
    case Kind::JoinedStr: return evaluate_text(node, destination);
    case Kind::NamedExpr:
      push(node->value());
      assign(node->target(), mark, TraceSite::Event::Assign);
      return {mark, true};
    case Kind::Yield: return evaluate_yield(node);
    case Kind::YieldFrom: return evaluate_yield_from(node);
    default: return gap(name_of(node->kind));
  }
}

int32_t Compiler::push(const Node* node) {
  const int32_t mark = top_;
  return settle(evaluate(node), mark);
}

void Compiler::push_or_none(const Node* node) {
  if (node != nullptr) {
    push(node);
  } else {
    push_copy(constant(Value::none()));
  }
}

Operand Compiler::operation(Opcode opcode, const Node* left, const Node* right, int32_t destination, uint32_t d) {
  const int32_t mark = top_;
  const Operand first = evaluate(left);
  const Operand second = right != nullptr ? evaluate(right) : Operand();
  const Operand place = result(destination, mark);
  emit(opcode, place.index, first, second, d);
  return place;
}

Operand Compiler::evaluate_unary(const Node* node, int32_t destination) {
  if (node->op == Op::Not) return evaluate_by_branching(node, destination);
  return operation(Opcode::Unary, node->value(), nullptr, destination, static_cast<uint32_t>(unary_op_of(node->op)));
}

Operand Compiler::evaluate_subscript(const Node* node, int32_t destination) {
  const Node* index = node->index();
  if (!index->is(Kind::Slice) || index->step() != nullptr)
    return operation(Opcode::GetItem, node->value(), index, destination);
  const int32_t mark = top_;
  const Operand container = evaluate(node->value());
  const int32_t bounds = top_;
  push_or_none(index->lower());
  push_or_none(index->upper());
  const Operand place = result(destination, mark);
  emit(Opcode::GetSlice, place.index, container, bounds);
  return place;
}

Operand Compiler::evaluate_text(const Node* node, int32_t destination) {
  const int32_t mark = top_;
  if (node->count == 0) return constant_name("");
  if (node->count == 1 && node->children()[0]->is(Kind::String)) return evaluate(node->children()[0]);
  for (const Node* part : node->children()) {
    if (part->is(Kind::String)) {
      push(part);
      continue;
    }
    const int32_t field = top_;
    Operand value = evaluate(part->value());
    Conversion conversion = conversion_of(part->op);
    const Node* format = part->format();
    // The conversion comes before any fields inside the format.
    if (conversion != Conversion::None && format != nullptr && format->count != 0) {
      emit(Opcode::Format, result(kAnywhere, field).index, value, constant_name(""),
           std::exchange(conversion, Conversion::None));
      value = {field, true};
    }
    const Operand spec = format != nullptr ? evaluate(format) : constant_name("");
    emit(Opcode::Format, result(kAnywhere, field).index, value, spec, conversion);
  }
  if (node->count == 1) return {mark, true};
  const Operand place = result(destination, mark);
  emit(Opcode::Join, place.index, mark, static_cast<int32_t>(node->count));
  return place;
}

// Yields the top temporary, which then holds whatever is sent.
void Compiler::emit_yield(int32_t place, bool delegates) {
  if (trace_record_ != kNoRegister && !delegates) trace({.event = TraceSite::Event::Yield}, {trace_record_, place});
  const int32_t entry = add_entry({.target = static_cast<uint32_t>(here()) + 1,
                                   .place = Entry::Place::Resume,
                                   .delegates = delegates,
                                   .receiver = place,
                                   .saved = place});
  emit(Opcode::Yield, place, {place, true}, entry);
  if (handler_ != kNoHandler && !code_->is_library) core.finalizers_matter = true;
  if (delegates) return;
  mark_line();
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Resume}, {trace_record_});
}

Operand Compiler::evaluate_yield(const Node* node) {
  push_or_none(node->value());
  emit_yield(top_ - 1, false);
  return {top_ - 1, true};
}

Operand Compiler::evaluate_yield_from(const Node* node) {
  const int32_t iterator = call_helper(Helper::Iterate, push(node->value())).index;
  push_copy(constant(Value::none()));
  const int32_t entry = loop_head();
  Label returned;
  jump(returned, Opcode::Delegate, iterator);
  emit_yield(iterator + 1, true);
  loop_back(entry);
  bind(returned);
  return {settle({iterator + 1, true}, iterator), true};
}

Operand Compiler::gap(std::string_view what) {
  return apply_helper(Helper::Gap, {constant_name("`" + std::string(what) + "`")});
}

}  // namespace eml::vm
