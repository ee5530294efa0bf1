// Assignment in all its forms, and recognising `x + more => x`, which may grow x in place.
#include <algorithm>

#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

using Event = TraceSite::Event;

bool is_unpacking(const Node* target) { return target->is(Kind::Tuple) || target->is(Kind::List); }
bool is_addition(const Node* node) { return node->is(Kind::BinOp) && node->op == Op::Add; }

bool is_evidently_numeric(const Node* node) {
  if (node->is(Kind::BinOp)) return node->op != Op::Add && node->op != Op::Multiply && node->op != Op::Modulo;
  return node->is(Kind::Integer) || node->is(Kind::Float) || node->is(Kind::UnaryOp);
}

// Whether evaluating it certainly runs none of the program's code.
bool is_inert(const Node* node) {
  if (!is_unpacking(node)) return node->is(Kind::Name) || node->count == 0;
  return std::all_of(node->children().begin(), node->children().end(), is_inert);
}

}  // namespace

void Compiler::compile_assignment(Nodes targets, const Node* value) {
  const Node* first = targets[0];
  const int32_t mark = top_;
  if (targets.size() > 1) {
    push(value);
    for (const Node* target : targets) assign(target, {mark, target == targets.back()}, Event::Assign);
  } else if (is_unpacking(first) && is_unpacking(value) && first->count == value->count &&
             !has_starred(first->children()) && !has_starred(value->children())) {
    for (const Node* item : value->children()) push(item);
    assign_each(first->children(), mark, Event::Assign);
  } else {
    const int32_t before = here();
    assign(first, evaluate_growth(first, value, direct_register(first)), Event::Assign);
    // `x = x` moves nothing, nor does a value that went straight to `x`, but a debugger still stops at the line of `x`.
    if (here() == before ||
        (first->is(Kind::Name) && code_->spans.back().line != module_.program.source.line_of(first->range.begin))) {
      range_ = first->range;
      emit(Opcode::Nop);
    }
  }
  top_ = mark;
}

void Compiler::assign(const Node* target, Operand value, Event event) {
  const int32_t mark = top_;
  const eml::Range outer_range = std::exchange(range_, target->range);
  if (is_unpacking(target)) {
    unpack_to(target->children(), value);
    assign_each(target->children(), mark, event);
    top_ = mark;
    range_ = outer_range;
    return;
  }
  // A trace reports the value after the store, so the store must leave it.
  const Operand stored = module_.is_traced ? value.kept() : value;
  if (target->is(Kind::Name)) {
    store(resolve(target->text), stored);
  } else if (target->is(Kind::Attribute)) {
    const Operand receiver = evaluate(target->value());
    if (stored_on_self_ != nullptr && target->value()->is(Kind::Name) && target->value()->text == "self")
      stored_on_self_->push_back(target->text);
    range_ = range_at_name(target, target->range);
    emit(Opcode::SetAttribute, module_.is_traced ? receiver.kept() : receiver, stored,
         attribute_site(attribute_name(target->text)));
    if (module_.is_traced) trace({.event = Event::ClassWrite, .name = std::string(target->text)}, {receiver, stored});
  } else {
    const Operand container = evaluate(target->value());
    emit(Opcode::SetItem, container, evaluate(target->index()), stored);
  }
  range_ = outer_range;
  trace_store(target, value, event);
  top_ = mark;
}

// Pushes one temporary for each target.
void Compiler::unpack_to(Nodes targets, Operand value) {
  const int32_t mark = top_;
  const auto count = static_cast<int32_t>(targets.size());
  if (const auto before = static_cast<int64_t>(starred_position(targets)); before < count) {
    value = apply_helper(Helper::UnpackStarred,
                         {value, constant(Value::small(before)), constant(Value::small(count - before - 1))});
  }
  top_ = mark;
  emit(Opcode::Unpack, allocate(count), value, count);
}

void Compiler::assign_each(Nodes targets, int32_t first, Event event) {
  for (const Node* target : targets)
    assign(target->is(Kind::Starred) ? target->value() : target, {first++, true}, event);
}

Operand Compiler::add(Operand left, const Node* right, int32_t destination, int32_t mark, uint32_t path,
                      bool in_place) {
  const bool is_one_item = right->is(Kind::List) && right->count == 1 && !right->children()[0]->is(Kind::Starred);
  const Operand added = evaluate(is_one_item ? right->children()[0] : right);
  const Operand place = result(destination, mark);
  Instruction& instruction = emit(is_one_item ? Opcode::AddItem : Opcode::Add, place.index, left, added, path);
  if (in_place) instruction.flags |= Instruction::kInPlace;
  return place;
}

Operand Compiler::evaluate_growth(const Node* target, const Node* value, int32_t destination) {
  std::vector<Node*> added;
  const Node* base = value;
  std::vector<const Node*> sums;
  for (; is_addition(base); base = base->left()) {
    sums.push_back(base);
    added.push_back(base->right());
  }
  if (added.empty() || !same_tree(base, target)) return evaluate(value, destination);
  if (added.size() > 1 && std::any_of(added.begin(), added.end(), is_evidently_numeric))
    return evaluate(value, destination);
  std::reverse(added.begin(), added.end());
  SlotPath path;
  const uint32_t place = append_path(target, path) ? add_path(std::move(path)) : 0;
  const int32_t mark = top_;
  range_ = value->range;
  const Operand left = evaluate(base);
  if (added.size() == 1) return add(left, added[0], destination, mark, place, false);

  range_.end = sums.back()->range.end;
  emit(Opcode::AddFirst, mark, left, evaluate(added[0]), deferral_for(target, Nodes(added).subspan(1)));
  for (const Node* next : Nodes(added).subspan(1)) {
    top_ = mark;
    allocate(2);
    sums.pop_back();
    range_.end = sums.back()->range.end;
    emit(Opcode::AddNext, mark, {}, evaluate(next));
  }
  const Operand sum = result(destination, mark);
  emit(Opcode::AddLast, sum.index, mark, {}, place);
  return sum;
}

Deferral Compiler::deferral_for(const Node* target, Nodes later) {
  if (std::all_of(later.begin(), later.end(), is_inert)) return Deferral::AnyLists;
  if (direct_register(target) == kAnywhere) return Deferral::NoLists;
  bool is_mentioned = false;
  for (Node* operand : later) {
    walk(operand,
         [&](const Node* node) { return !(is_mentioned |= node->is(Kind::Name) && node->text == target->text); });
  }
  return is_mentioned ? Deferral::NoLists : Deferral::UnsharedLists;
}

bool Compiler::append_variable_path(const Symbol* symbol, SlotPath& path) {
  using Action = PathStep::Action;
  const Variable& found = variable(symbol);
  if (scope_->kind == ScopeKind::Class || scope_->kind == ScopeKind::Annotation) return false;
  if (found.storage == Storage::Global) {
    path.push_back({Action::Global, global_site(symbol->name, tries_locals(symbol))});
  } else if (found.frame != frame_) {
    path.push_back({Action::Free, cell_number(symbol)});
  } else {
    path.push_back({found.storage == Storage::Cell ? Action::Cell : Action::Register, found.index});
  }
  return true;
}

bool Compiler::append_path(const Node* node, SlotPath& path) {
  using Action = PathStep::Action;
  const auto then = [&](PathStep step) {
    path.push_back(step);
    return true;
  };
  if (Ref known = constant_value(node)) return then({Action::Constant, constant(std::move(known)).index});
  switch (node->kind) {
    case Kind::Name: return !node->has(kBuiltin) && append_variable_path(resolve(node->text), path);
    case Kind::Attribute:
      return append_path(node->value(), path) && then({Action::Attribute, attribute_site(attribute_name(node->text))});
    case Kind::Subscript:
      return append_path(node->value(), path) && append_path(node->index(), path) && then({Action::Item});
    case Kind::BinOp:
      if (node->op != Op::Add && node->op != Op::Subtract && node->op != Op::Multiply && node->op != Op::Modulo &&
          node->op != Op::FloorDivide)
        return false;
      return append_path(node->left(), path) && append_path(node->right(), path) &&
             then({Action::Arithmetic, static_cast<int32_t>(binary_op_of(node->op))});
    case Kind::Call:
      return is_call_of(node, KnownBuiltin::Len) && node->args().size() == 1 && node->keywords().empty() &&
             append_path(node->callee(), path) && append_path(node->args()[0], path) && then({Action::Length});
    case Kind::Tuple:
      return std::all_of(node->children().begin(), node->children().end(),
                         [&](const Node* item) { return append_path(item, path); }) &&
             then({Action::Tuple, static_cast<int32_t>(node->count)});
    default: return false;
  }
}

uint32_t Compiler::add_path(SlotPath path) {
  if (code_->paths.size() == UINT16_MAX) return 0;
  code_->paths.push_back(std::move(path));
  return static_cast<uint32_t>(code_->paths.size());
}

void Compiler::compile_augmented(const Node* node) {
  using Action = PathStep::Action;
  const Node* target = node->target();
  const int32_t mark = top_;
  const auto step_for = [&](Operand operand) {
    return PathStep{operand.index >= 0 ? Action::Register : Action::Constant, operand.index};
  };
  const bool is_name = target->is(Kind::Name);
  const bool is_attribute = target->is(Kind::Attribute);
  const Operand container = is_name ? Operand() : evaluate(target->value());
  const Operand key = target->is(Kind::Subscript) ? evaluate(target->index()) : Operand();
  const int32_t old_mark = top_;
  const Operand old = is_name ? evaluate(target) : Operand(allocate(), true);
  const bool may_grow = node->op == Op::Add && old.is_temporary && !is_evidently_numeric(node->value());
  SlotPath path;
  range_ = target->range;
  if (is_attribute) {
    emit(Opcode::GetAttribute, old.index, container.kept(), attribute_site(attribute_name(target->text)));
    if (may_grow) path = {step_for(container), {Action::Attribute, attribute_site(attribute_name(target->text))}};
  } else if (!is_name) {
    emit(Opcode::GetItem, old.index, container.kept(), key.kept());
    path = {step_for(container), step_for(key), {Action::Item}};
  } else if (!append_path(target, path)) {
    path.clear();
  }

  range_ = node->range;
  Operand updated;
  if (node->op == Op::Add) {
    updated = add(old, node->value(), direct_register(target), old_mark,
                  may_grow && !path.empty() ? add_path(std::move(path)) : 0, true);
  } else {
    const Operand operand = evaluate(node->value());
    updated = result(direct_register(target), old_mark);
    emit(opcode_of(node->op), updated.index, old, operand).flags |= Instruction::kInPlace;
  }

  const Operand stored = module_.is_traced ? updated.kept() : updated;
  range_ = target->range;
  if (is_name) {
    store(resolve(target->text), stored);
  } else if (is_attribute) {
    emit(Opcode::SetAttribute, module_.is_traced ? container.kept() : container, stored,
         attribute_site(attribute_name(target->text)));
    if (module_.is_traced) trace({.event = Event::ClassWrite, .name = std::string(target->text)}, {container, stored});
  } else {
    emit(Opcode::SetItem, container, key, stored);
  }
  if (module_.is_traced)
    trace({.event = Event::Augment, .name = trace_name(target), .detail = std::string(spelling_of(node->op))},
          {updated});
  top_ = mark;
}

void Compiler::compile_delete(const Node* target) {
  if (is_unpacking(target)) {
    for (const Node* item : target->children()) compile_delete(item);
    return;
  }
  range_ = target->range;
  if (target->is(Kind::Name)) {
    unbind(resolve(target->text), true);
  } else {
    const int32_t mark = push(target->value());
    if (target->is(Kind::Attribute)) {
      push_copy(constant_name(attribute_name(target->text)));
    } else {
      push(target->index());
    }
    top_ = call_helper(target->is(Kind::Attribute) ? Helper::DeleteAttribute : Helper::DeleteItem, mark).index;
  }
  if (module_.is_traced) trace({.event = Event::Delete, .name = trace_name(target)});
}

}  // namespace eml::vm
