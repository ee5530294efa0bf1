// Expressions. A value goes to `destination` only once nothing can fail or read the old one, as that may be a variable.
#include "syntax/literals.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

Conversion conversion_of(Op op) {
  if (op == Op::None) return Conversion::None;
  return op == Op::Str ? Conversion::Str : op == Op::Repr ? Conversion::Repr : Conversion::Ascii;
}

// Whether an operand that needs no instruction has a line to itself, of which a trace function must still hear.
bool starts_line(const Source& source, const Code& code, eml::Range operand, eml::Range whole) {
  const uint32_t line = source.line_of(operand.begin);
  if (!code.spans.empty() && code.spans.back().line == line) return false;
  return source.line_of(whole.begin) != line || source.line_of(whole.end) != source.line_of(operand.end);
}

}  // namespace

Operand Compiler::evaluate(const Node* node, int32_t destination) {
  const int32_t mark = top_;
  const eml::Range outer_range = std::exchange(range_, node->range);
  const int32_t first = here();
  Ref known = constant_value(node);
  const Operand value =
      deliver(known ? constant(std::move(known)) : evaluate_form(node, destination), destination, mark);
  if (here() == first && starts_line(module_.program.source, *code_, range_, outer_range)) emit(Opcode::Nop);
  range_ = outer_range;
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
      range_ = range_at_name(node, node->range);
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
    case Kind::DictComp: return evaluate_comprehension(node);
    case Kind::GeneratorExp: open_generator_expression(node); return close_window(mark, destination);
    case Kind::Lambda: return evaluate_lambda(node);
    case Kind::TemplateStr: return evaluate_template(node, destination);
    case Kind::Await: return await(push(node->value()), AwaitRole::Await);
    case Kind::JoinedStr: return evaluate_text(node, destination);
    case Kind::NamedExpr:
      push(node->value());
      assign(node->target(), mark, TraceSite::Event::Assign);
      return {mark, true};
    case Kind::Yield: return evaluate_yield(node);
    default: EML_ASSERT(node->is(Kind::YieldFrom)); return evaluate_yield_from(node);
  }
}

int32_t Compiler::push(const Node* node) {
  const int32_t mark = top_;
  // A variable or a constant is copied on its own line.
  const eml::Range outer_range = std::exchange(range_, node->range);
  settle(evaluate(node), mark);
  range_ = outer_range;
  return mark;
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
    range_ = part->range;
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
  range_ = node->range;
  if (node->count == 1) return {mark, true};
  const Operand place = result(destination, mark);
  emit(Opcode::Join, place.index, mark, static_cast<int32_t>(node->count));
  return place;
}

Operand Compiler::evaluate_template(const Node* node, int32_t destination) {
  std::vector<Value> strings{EML_NAME("")};
  for (const Node* part : node->children()) {
    if (part->is(Kind::String)) {
      strings.back() = rt::intern(part->text);
    } else {
      strings.emplace_back(EML_NAME(""));
    }
  }
  const int32_t window = open_library_window("_templatelib", "_template");
  push_copy(constant(rt::make_tuple(strings)));
  const int32_t first = top_;
  for (const Node* part : node->children()) {
    if (part->is(Kind::String)) continue;
    const int32_t inner = open_library_window("_templatelib", "_interpolation");
    push(part->value());
    push_copy(constant_name(interpolation_text(part)));
    const char* letter = part->op == Op::Str ? "s" : part->op == Op::Repr ? "r" : "a";
    push_copy(part->op == Op::None ? constant_none() : constant_name(letter));
    settle(part->format() != nullptr ? evaluate(part->format()) : constant_name(""), inner + 5);
    close_window(inner, kAnywhere);
  }
  pack_tuple(first);
  return close_window(window, destination);
}

// Replaces the temporaries from `mark` with a tuple of them.
void Compiler::pack_tuple(int32_t mark) {
  const int32_t count = top_ - mark;
  emit(Opcode::MakeTuple, result(kAnywhere, mark).index, mark, count);
}

// A call or an attribute that spans lines is placed on the line of the attribute's name.
eml::Range Compiler::range_at_name(const Node* attribute, eml::Range whole) const {
  const Source& source = module_.program.source;
  const bool is_on_later_line =
      attribute->name_at < whole.end && attribute->name_at > source.line_range(source.line_of(whole.begin)).end;
  return is_on_later_line ? eml::Range{attribute->name_at, whole.end} : whole;
}

int32_t Compiler::resume_entry(int32_t place) {
  EML_ASSERT(place == top_ - 1);
  return add_entry(
      {.target = static_cast<uint32_t>(here()) + 1, .place = Entry::Place::Resume, .receiver = place, .saved = place});
}

// Yields the top temporary, which then holds whatever is sent.
void Compiler::emit_yield(int32_t place) {
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Yield}, {trace_record_, place});
  emit(Opcode::Yield, place, {place, true}, resume_entry(place));
  mark_line();
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Resume}, {trace_record_});
}

Operand Compiler::evaluate_yield(const Node* node) {
  push_or_none(node->value());
  emit_yield(top_ - 1);
  return {top_ - 1, true};
}

// Waits on the iterator that is the top temporary, which then holds its result.
Operand Compiler::delegate(int32_t place) {
  emit(Opcode::Delegate, place, {}, resume_entry(place));
  mark_line();
  return {place, true};
}

Operand Compiler::evaluate_yield_from(const Node* node) {
  return delegate(call_helper(Helper::YieldFromSource, push(node->value())).index);
}

Operand Compiler::await(int32_t place, AwaitRole role) {
  push_copy(constant_int(static_cast<int64_t>(role)));
  return delegate(call_helper(Helper::Awaitable, place).index);
}

}  // namespace eml::vm
