// Lists, tuples, sets and dicts, written out or as comprehensions.
#include <algorithm>

#include "runtime/set.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

// A longer display is built item by item, which keeps frames small.
constexpr size_t kMostAtOnce = 24;

bool is_short_and_plain(Nodes items) { return items.size() <= kMostAtOnce && !has_starred(items); }

// For a record: a dict from each key to None, which a copy of needs no hashing.
Ref distinct_text_keys(Nodes items) {
  const auto has_text_key = [](const Node* item) { return item->key() != nullptr && item->key()->is(Kind::String); };
  if (items.empty() || items.size() > kMostAtOnce || !std::all_of(items.begin(), items.end(), has_text_key)) return {};
  Ref keys = rt::make_dict();
  for (const Node* item : items) rt::dict_set_str(keys.as<Dict>(), rt::intern(item->key()->text), Value::none());
  return keys.as<Dict>()->size == items.size() ? keys : Ref();
}

}  // namespace

Operand Compiler::evaluate_sequence(Nodes items, Opcode make, int32_t destination) {
  const int32_t mark = top_;
  if (is_short_and_plain(items)) {
    for (const Node* item : items) push(item);
    const Operand place = result(destination, mark);
    emit(make, place.index, mark, static_cast<int32_t>(items.size()));
    return place;
  }
  emit(Opcode::MakeList, allocate(), mark, 0);
  if (Ref known = constant_items(items)) {
    perform_helper(Helper::ListExtend, {mark, constant(std::move(known))});
    items = {};
  }
  for (const Node* item : items) {
    if (item->is(Kind::Starred)) {
      perform_helper(Helper::ListExtend, {mark, evaluate(item->value())});
    } else {
      emit(Opcode::ListAppend, mark, evaluate(item));
    }
    top_ = mark + 1;
  }
  return make == Opcode::MakeTuple ? call_helper(Helper::ListToTuple, mark, destination) : Operand(mark, true);
}

Operand Compiler::evaluate_set(const Node* node) {
  const int32_t mark = top_;
  const Nodes items = node->children();
  // CPython copies three or more constants from a frozenset, which can change their order.
  const Ref known = items.size() > 2 ? constant_items(items) : Ref();
  const bool at_once = !known && is_short_and_plain(items);
  for (const Node* item : at_once ? items : Nodes{}) push(item);
  const Operand set = call_helper(Helper::MakeSet, mark);
  if (known) perform_helper(Helper::SetUpdate, {mark, constant(rt::frozenset_from(known))});
  for (const Node* item : known || at_once ? Nodes{} : items) {
    const bool spread = item->is(Kind::Starred);
    perform_helper(spread ? Helper::SetUpdate : Helper::SetAdd, {mark, evaluate(spread ? item->value() : item)});
    top_ = mark + 1;
  }
  return set;
}

Operand Compiler::evaluate_dict(const Node* node) {
  const int32_t mark = top_;
  Nodes items = node->children();
  if (Ref keys = distinct_text_keys(items)) {
    push_copy(constant(std::move(keys)));
    for (const Node* item : items) push(item->value());
    return call_helper(Helper::FillDict, mark);
  }
  for (size_t count = 0; count < kMostAtOnce / 2 && !items.empty() && items[0]->key() != nullptr; ++count) {
    push(items[0]->key());
    push(items[0]->value());
    items = items.subspan(1);
  }
  const Operand dict = call_helper(Helper::MakeDict, mark);
  for (const Node* item : items) {
    if (item->key() == nullptr) {
      perform_helper(Helper::DictUpdate, {mark, evaluate(item->value())});
    } else {
      const Operand key = evaluate(item->key());
      emit(Opcode::SetItem, mark, key, evaluate(item->value()));
    }
    top_ = mark + 1;
  }
  return dict;
}

void Compiler::nest_loops(const Node* node, size_t level, bool reports_items, FunctionRef<void()> each) {
  const Nodes generators = node->generators();
  const int32_t mark = top_;
  if (level == generators.size()) {
    each();
    top_ = mark;
    return;
  }
  const Node* generator = generators[level];
  const Scope* inner = module_.program.scopes->scope_of(node);
  // A real generator expression is handed its first iterator.
  const Node* iterable = level == 0 && inner == frame_ ? nullptr : generator->iterable();
  OpenLoop loop = open_loop(generator->target(), iterable, inner,
                            reports_items ? TraceSite::Event::Assign : TraceSite::Event::Bind);
  const int32_t outer_handler = handler_;
  if (level == 0 && inner != frame_ && node->is(Kind::GeneratorExp)) {
    code_->handlers[open_handler(kNoRegister)].converts_stop = true;
  }
  count_step();
  Label skip;
  for (const Node* condition : generator->conditions()) branch(condition, false, skip);
  nest_loops(node, level + 1, reports_items, each);
  bind(skip);
  handler_ = outer_handler;
  close_loop(loop);
  drop_to(mark);
}

// Runs a comprehension's loops in this frame. `each` may jump to `left_early`.
void Compiler::comprehend(const Node* node, bool reports_items, FunctionRef<void()> each, Label* left_early) {
  const Scope* outer = scope_;
  const Scope* inner = module_.program.scopes->scope_of(node);
  for (const Symbol* symbol : inner->symbols) {
    if (variable(symbol).storage != Storage::Cell) continue;
    emit(Opcode::Clear, variable(symbol).index, {}, 1);
    emit(Opcode::MakeCell, variable(symbol).index);
  }
  int32_t deepest = top_;
  nest_loops(node, 0, reports_items, [&] {
    deepest = top_;
    each();
  });
  if (left_early != nullptr) {
    bind(*left_early);
    emit(Opcode::Clear, top_, {}, deepest - top_);
  }
  for (const Symbol* symbol : inner->symbols) emit(Opcode::Clear, variable(symbol).index, {}, 1);
  scope_ = outer;
}

Operand Compiler::evaluate_comprehension(const Node* node, Kind collects) {
  const int32_t mark = top_;
  if (collects == Kind::ListComp) {
    emit(Opcode::MakeList, allocate(), mark, 0);
  } else {
    call_helper(collects == Kind::SetComp ? Helper::MakeSet : Helper::MakeDict, mark);
  }
  comprehend(node, true, [&] {
    if (collects == Kind::ListComp) {
      emit(Opcode::ListAppend, mark, evaluate(node->value()));
    } else if (collects == Kind::SetComp) {
      perform_helper(Helper::SetAdd, {mark, evaluate(node->value())});
    } else {
      const Operand key = evaluate(node->key());
      emit(Opcode::SetItem, mark, key, evaluate(node->value()));
    }
  });
  return {mark, true};
}

Operand Compiler::evaluate_sum(const Node* call, int32_t destination) {
  const Node* generator = call->args()[0];
  const bool is_reported = module_.traced && call->has(kFromSum);
  const int32_t count = top_;
  const int32_t sum = count + (is_reported ? 1 : 0);
  while (top_ < sum + 3) push_copy(constant(Value::small(0)));
  comprehend(generator, !call->has(kFromSum), [&] {
    emit(Opcode::SumAdd, sum, evaluate(generator->value()));
    if (is_reported) emit(Opcode::Add, count, count, constant(Value::small(1)));
  });
  const Operand total = result(is_reported ? kAnywhere : destination, sum);
  emit(Opcode::SumEnd, total.index, sum);
  if (is_reported) {
    trace({.event = TraceSite::Event::Sum, .name = trace_name(generator->generators()[0]->target())},
          {count, total.kept()});
  }
  return total;
}

Operand Compiler::evaluate_any_or_all(const Node* generator, bool stops_on) {
  const int32_t answer = top_;
  push_copy(constant(Value::boolean(!stops_on)));
  Label decided;
  comprehend(
      generator, true,
      [&] {
        Label undecided;
        // The builtin tests the value, even if working that out has tested it already.
        const Node* item = generator->value();
        if (item->is(Kind::Compare) && item->comparisons().size() == 1) {
          branch(item, !stops_on, undecided);
        } else {
          jump(undecided, Opcode::JumpIfTrue, evaluate(item), {}, !stops_on);
        }
        emit(Opcode::Move, answer, constant(Value::boolean(stops_on)));
        jump(decided);
        bind(undecided);
      },
      &decided);
  return {answer, true};
}

}  // namespace eml::vm
