// Loops. Those over range(), enumerate(), zip() and a dict's views are run with none of those objects made.
#include <algorithm>

#include "runtime/set.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

constexpr int32_t kLoopRegisters = 3;

// How many items the target unpacks, or 0 unless that is a fixed number.
size_t width_of(const Node* target) {
  return (target->is(Kind::Tuple) || target->is(Kind::List)) && !has_starred(target->children()) ? target->count : 0;
}

bool is_plain_call(const Node* node) {
  return node != nullptr && node->is(Kind::Call) && node->keywords().empty() && !has_starred(node->args());
}

// The first index of `enumerate(items)`, `enumerate(items, 1)` or `enumerate(items, start=1)`; else empty.
Ref first_index(const Node* call) {
  const Nodes arguments = call->args();
  const Nodes keywords = call->keywords();
  if (arguments.empty() || has_starred(arguments) || arguments.size() + keywords.size() > 2) return {};
  if (!keywords.empty() && keywords[0]->text != "start") return {};
  if (arguments.size() + keywords.size() == 1) return Value::small(0);
  Ref start = constant_value(keywords.empty() ? arguments[1] : keywords[0]->value());
  return start->is_small() ? start : Ref();
}

}  // namespace

int32_t Compiler::loop_head() {
  return add_entry({.target = static_cast<uint32_t>(here()), .place = Entry::Place::Loop, .saved = top_});
}

// Pushes a loop's three registers. A null iterable is a generator expression's parameter.
LoopShape Compiler::start_iteration(const Node* iterable, bool wants_pairs) {
  const int32_t first = top_;
  const Nodes arguments = is_plain_call(iterable) ? iterable->args() : Nodes{};
  if (!arguments.empty() && arguments.size() <= 3 && is_builtin(iterable->callee(), "range")) {
    if (arguments.size() == 1) push_copy(constant(Value::small(0)));
    for (const Node* argument : arguments) push(argument);
    if (arguments.size() < 3) push_copy(constant(Value::small(1)));
    emit(Opcode::RangeStart, first);
    return arguments.size() < 3 ? LoopShape::CountsByOne : LoopShape::Any;
  }
  const Node* view = is_plain_call(iterable) && arguments.empty() && iterable->callee()->is(Kind::Attribute)
                         ? iterable->callee()
                         : nullptr;
  LoopShape shape = LoopShape::Any;
  if (view != nullptr && view->text == (wants_pairs ? "items" : "values")) {
    shape = wants_pairs ? LoopShape::DictItems : LoopShape::DictValues;
    Label start;
    jump(start, Opcode::JumpIfDict, push(view->value()));
    emit(Opcode::LoadMethod, first, {first, true}, attribute_site(rt::intern(view->text)));
    allocate();
    close_window(first, kAnywhere);
    // Whatever the method gave must not be taken for the dict itself.
    call_helper(Helper::Iterate, first);
    bind(start);
  } else if (iterable == nullptr) {
    push_copy(0);
  } else if (Ref known =
                 iterable->is(Kind::List) || iterable->is(Kind::Set) ? constant_items(iterable->children()) : Ref()) {
    push_copy(constant(iterable->is(Kind::Set) ? rt::frozenset_from(known) : std::move(known)));
  } else {
    push(iterable);
  }
  allocate(kLoopRegisters - 1);
  emit(Opcode::IterStart, first);
  return shape;
}

void Compiler::next_into(OpenLoop& loop, int32_t state, LoopShape shape, const Node* target, TraceSite::Event event) {
  const int32_t mark = top_;
  if (shape == LoopShape::DictItems) {
    jump(loop.done, Opcode::ForPair, state, allocate(2));
    assign_each(target->children(), mark, event);
  } else {
    const Operand item = result(direct_register(target), mark);
    jump(loop.done, Opcode::ForNext, state, item.index).d = static_cast<uint16_t>(shape);
    assign(target, item, event);
  }
  top_ = mark;
}

// The iterable belongs to the current scope, and the target to `target_scope`, which then becomes current.
Compiler::OpenLoop Compiler::open_loop(const Node* target, const Node* iterable, const Scope* target_scope,
                                       TraceSite::Event event) {
  OpenLoop loop{.first = top_};
  const size_t width = width_of(target);
  const bool is_call = iterable != nullptr && iterable->is(Kind::Call);
  const Ref start =
      is_call && width == 2 && is_builtin(iterable->callee(), "enumerate") ? first_index(iterable) : Ref();
  const bool zips =
      width > 1 && is_plain_call(iterable) && iterable->args().size() == width && is_builtin(iterable->callee(), "zip");
  LoopShape shape = LoopShape::Any;
  if (zips) {
    for (const Node* source : iterable->args()) {
      push(source);
      allocate(kLoopRegisters - 1);
    }
    for (int32_t state = loop.first; state < top_; state += kLoopRegisters) emit(Opcode::IterStart, state);
  } else {
    shape = start_iteration(start ? iterable->args()[0] : iterable, !start && width == 2);
    if (start) push_copy(constant(start));
  }
  scope_ = target_scope;
  loop.trail_size = module_.bound_trail.size();
  loop.entry = loop_head();
  mark_line();
  const int32_t items = top_;
  if (zips) {
    for (int32_t state = loop.first; state < items; state += kLoopRegisters)
      jump(loop.done, Opcode::ForNext, state, allocate());
    loop.held = top_;
    assign_each(target->children(), items, event);
  } else if (start) {
    const int32_t counter = items - 1;
    jump(loop.done, Opcode::ForNext, loop.first, allocate(2) + 1).d = static_cast<uint16_t>(shape);
    emit(Opcode::Move, items, counter);
    emit(Opcode::Add, counter, counter, constant(Value::small(1)));
    assign_each(target->children(), items, event);
  } else {
    next_into(loop, loop.first, shape, target, event);
  }
  top_ = items;
  return loop;
}

// Leaves the loop's registers allocated, for the caller to drop.
void Compiler::close_loop(OpenLoop& loop) {
  loop_back(loop.entry);
  forget_bound_since(loop.trail_size);
  bind(loop.done);
  top_ = std::max(top_, loop.held);
  reachable_ = true;
}

void Compiler::compile_loop_body(const Node* node, OpenLoop& loop) {
  Label end;
  enclosures_.push_back({Enclosure::Form::Loop, node, loop.first, handler_, loop.entry, &end, top_});
  compile_block(node->body());
  enclosures_.pop_back();
  offset_ = node->range.begin;
  close_loop(loop);
  drop_to(loop.first);
  compile_block(node->orelse());
  forget_bound_since(loop.trail_size);
  reachable_ |= end.is_used();
  bind(end);
}

void Compiler::compile_for(const Node* node) {
  OpenLoop loop = open_loop(node->target(), node->iterable(), scope_, TraceSite::Event::Bind);
  compile_loop_body(node, loop);
}

void Compiler::compile_while(const Node* node) {
  OpenLoop loop{.first = top_, .entry = loop_head()};
  mark_line();
  branch(node->test(), false, loop.done);
  loop.trail_size = module_.bound_trail.size();
  compile_loop_body(node, loop);
}

}  // namespace eml::vm
