// Loops. Those over range(), enumerate(), zip() and a dict's views are run with none of those objects made, if the
// callee turns out to be the builtin. If it does not, the same loop runs over an iterator.
#include <algorithm>

#include "runtime/containers/set.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

constexpr int32_t kLoopRegisters = 3;
constexpr size_t kMostZipped = 6;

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

// With the callee and the arguments that `quick` needs in the window, compiles both ways to start the loop.
void Compiler::start_either(const Node* call, KnownBuiltin builtin, int32_t window, FunctionRef<void()> general,
                            FunctionRef<void()> quick) {
  Label is_builtin;
  Label started;
  const int32_t filled = top_;
  jump_if_builtin(is_builtin, window + 1, builtin);
  for (const Node* argument : call->args().subspan(static_cast<size_t>(filled - window - 2))) push(argument);
  close_window(window, kAnywhere, push_keyword_values(call->keywords()));
  call_helper(Helper::Iterate, window);
  general();
  jump(started);
  bind(is_builtin);
  top_ = filled;
  quick();
  bind(started);
}

LoopShape Compiler::start_counting(const Node* call) {
  const int32_t first = open_window(call->callee());
  const auto count = static_cast<int32_t>(call->args().size());
  for (const Node* argument : call->args()) push(argument);
  start_either(
      call, KnownBuiltin::Range, first, [] {},
      [&] {
        emit(Opcode::Move, first, count == 1 ? constant_int(0) : Operand(first + 2, true));
        emit(Opcode::Move, first + 1, {first + (count == 1 ? 2 : 3), true});
        emit(Opcode::Move, first + 2, count == 3 ? Operand(first + 4, true) : constant_int(1));
        emit(Opcode::RangeStart, first);
      });
  top_ = first + kLoopRegisters;
  return count < 3 ? LoopShape::CountsByOne : LoopShape::Any;
}

// Pushes the state of each source, and then `mark`, or None if the callee is not the builtin.
void Compiler::start_parallel(const Node* call, KnownBuiltin builtin, int32_t sources, Operand mark) {
  const int32_t first = open_window(call->callee());
  const int32_t last = first + sources * kLoopRegisters;
  for (int32_t i = 0; i < sources; ++i) push(call->args()[static_cast<size_t>(i)]);
  start_either(
      call, builtin, first, [&] { emit(Opcode::Move, last, constant_none()); },
      [&] {
        emit(Opcode::Clear, first + 1, {}, 1);
        for (int32_t i = sources; i-- > 0;) {
          if (i != 1) emit(Opcode::Move, first + i * kLoopRegisters, {first + 2 + i, true});
        }
        for (int32_t state = first; state < last; state += kLoopRegisters) emit(Opcode::IterStart, state);
        emit(Opcode::Move, last, mark);
      });
  top_ = first;
  allocate(last + 1 - first);
}

// Pushes the items of the sources that start_parallel() has just pushed, after their count for enumerate().
void Compiler::next_in_parallel(OpenLoop& loop, int32_t width, bool counts) {
  const int32_t items = allocate(width);
  const int32_t mark = items - 1;
  Label general;
  Label fetched;
  jump(general, Opcode::JumpIfIs, mark, constant_none());
  for (int32_t state = loop.first, item = items + (counts ? 1 : 0); state < mark; state += kLoopRegisters)
    jump(loop.done, Opcode::ForNext, state, item++);
  if (counts) {
    emit(Opcode::Move, items, mark);
    emit(Opcode::Add, mark, mark, constant_int(1));
  }
  jump(fetched);
  bind(general);
  jump(loop.done, Opcode::ForNext, loop.first, items);
  emit(Opcode::Unpack, items, {items, true}, width);
  bind(fetched);
  loop.held = top_;
}

// Pushes the next item of the asynchronous iterator at loop.first.
void Compiler::next_awaited(OpenLoop& loop) {
  const int32_t item = top_;
  const int32_t handler = open_handler(item);
  delegate(apply_helper(Helper::AsyncNext, {loop.first}).index);
  Label fetched;
  jump(fetched);
  begin_handler(handler);
  push_copy(item);
  apply_helper(Helper::ExceptionClass, {constant_name("StopAsyncIteration")});
  jump(loop.done, Opcode::JumpIfTrue, call_helper(Helper::ExceptionMatches, item + 1));
  raise_again(item);
  bind(fetched);
  loop.held = top_ = item + 1;
}

// Pushes a loop's three registers. A null iterable is a generator expression's parameter.
LoopShape Compiler::start_iteration(const Node* iterable, bool wants_pairs) {
  const int32_t first = top_;
  const Nodes arguments = is_plain_call(iterable) ? iterable->args() : Nodes{};
  if (!arguments.empty() && arguments.size() <= 3 && is_call_of(iterable, KnownBuiltin::Range))
    return start_counting(iterable);
  const Node* view = is_plain_call(iterable) && arguments.empty() && iterable->callee()->is(Kind::Attribute)
                         ? iterable->callee()
                         : nullptr;
  LoopShape shape = LoopShape::Any;
  if (view != nullptr && view->text == (wants_pairs ? "items" : "values")) {
    shape = wants_pairs ? LoopShape::DictItems : LoopShape::DictValues;
    Label start;
    jump(start, Opcode::JumpIfDict, push(view->value()));
    emit(Opcode::LoadMethod, first, {first, true}, attribute_site(view->text));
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
  // What is already an iterator is not asked for one again.
  emit(Opcode::IterStart, first, {}, {}, iterable == nullptr || shape != LoopShape::Any ? 1 : 0);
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
Compiler::OpenLoop Compiler::open_loop(const Node* header, const Node* iterable, const Scope* target_scope,
                                       TraceSite::Event event) {
  OpenLoop loop{.first = top_};
  const Node* target = header->target();
  const auto width = static_cast<int32_t>(width_of(target));
  const bool is_async = header->has(kAsync);
  const Ref start =
      !is_async && width == 2 && is_call_of(iterable, KnownBuiltin::Enumerate) ? first_index(iterable) : Ref();
  const bool zips = !is_async && width > 1 && is_plain_call(iterable) && std::ssize(iterable->args()) == width &&
                    iterable->args().size() <= kMostZipped && is_call_of(iterable, KnownBuiltin::Zip);
  const eml::Range outer_range = std::exchange(range_, header->iterable()->range);
  LoopShape shape = LoopShape::Any;
  if (is_async && iterable == nullptr) {
    push_copy(0);
  } else if (is_async) {
    call_helper(Helper::AsyncIterate, push(iterable));
  } else if (zips) {
    start_parallel(iterable, KnownBuiltin::Zip, width, constant_int(0));
  } else if (start) {
    start_parallel(iterable, KnownBuiltin::Enumerate, 1, constant(start));
  } else {
    shape = start_iteration(iterable, width == 2);
  }
  scope_ = target_scope;
  loop.trail_size = module_.bound_trail.size();
  loop.entry = loop_head();
  mark_line();
  const int32_t items = top_;
  if (is_async) {
    next_awaited(loop);
    assign(target, {items, true}, event);
  } else if (zips || start) {
    next_in_parallel(loop, width, !zips);
    assign_each(target->children(), items, event);
  } else {
    next_into(loop, loop.first, shape, target, event);
  }
  top_ = items;
  range_ = outer_range;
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
  range_ = node->range;
  close_loop(loop);
  drop_to(loop.first);
  compile_block(node->orelse());
  forget_bound_since(loop.trail_size);
  reachable_ |= end.is_used();
  bind(end);
}

void Compiler::compile_for(const Node* node) {
  OpenLoop loop = open_loop(node, node->iterable(), scope_, TraceSite::Event::Bind);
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
