// Comprehensions, which run in the frame around them, and generator expressions, which have their own.
//
// A generator expression that is given straight to a builtin such as `sum` is fusible: if the callee turns out to be
// that builtin, its code is called as a plain function that does the builtin's work in place of each yield.
#include <algorithm>

#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

// A generator expression's second parameter, if it is fusible.
constexpr int32_t kIsFused = 1;

// In the order of Consumer, from Sum.
constexpr KnownBuiltin kConsumers[] = {KnownBuiltin::Sum,   KnownBuiltin::Any,   KnownBuiltin::All, KnownBuiltin::Next,
                                       KnownBuiltin::Min,   KnownBuiltin::Max,   KnownBuiltin::Set, KnownBuiltin::List,
                                       KnownBuiltin::Tuple, KnownBuiltin::Sorted};
static_assert(std::ranges::all_of(kConsumers, is_consumer));

KnownBuiltin builtin_of(Consumer consumer) { return kConsumers[static_cast<size_t>(consumer) - 1]; }

// Its state is the best item, and whether there has been one.
bool is_extreme(Consumer consumer) { return consumer == Consumer::Min || consumer == Consumer::Max; }

// How many registers it keeps its work in.
int32_t state_size(Consumer consumer, bool counts) {
  if (consumer == Consumer::Sum) return counts ? 4 : 3;
  return is_extreme(consumer) ? 2 : consumer != Consumer::None ? 1 : 0;
}

}  // namespace

bool is_asynchronous(const Node* expression) {
  const Nodes generators = expression->generators();
  const Node* first = generators[0];
  return first->has(kAsync) || awaits(expression->value()) || awaits(first->target()) ||
         awaits(first->slot(Field::Conditions)) || std::any_of(generators.begin() + 1, generators.end(), awaits);
}

Consumer consumer_of(const Node* call) {
  const Nodes arguments = call->args();
  // A fused call runs before any other argument could be evaluated.
  const bool has_default =
      arguments.size() == 2 && is_call_of(call, KnownBuiltin::Next) && constant_value(arguments[1]);
  if ((arguments.size() != 1 && !has_default) || !arguments[0]->is(Kind::GeneratorExp) || !call->keywords().empty() ||
      is_asynchronous(arguments[0]))
    return Consumer::None;
  const Node* callee = call->callee();
  if (callee->is(Kind::Attribute) && callee->text == "join" && callee->value()->is(Kind::String)) return Consumer::Join;
  for (size_t i = 0; i < std::size(kConsumers); ++i) {
    if (is_call_of(call, kConsumers[i])) return static_cast<Consumer>(i + 1);
  }
  return Consumer::None;
}

void Compiler::nest_loops(const Node* node, size_t level, TraceSite::Event event, FunctionRef<void()> each) {
  const Nodes generators = node->generators();
  const int32_t mark = top_;
  if (level == generators.size()) {
    range_ = node->value()->range;
    each();
    top_ = mark;
    return;
  }
  const Node* generator = generators[level];
  const Scope* inner = module_.program.scopes->scope_of(node);
  // A generator expression is handed its first iterator.
  OpenLoop loop = open_loop(generator, level == 0 && inner == frame_ ? nullptr : generator->iterable(), inner, event);
  count_step();
  Label skip;
  for (const Node* condition : generator->conditions()) branch(condition, false, skip);
  nest_loops(node, level + 1, event, each);
  bind(skip);
  close_loop(loop);
  drop_to(mark);
}

Operand Compiler::evaluate_comprehension(const Node* node) {
  const int32_t mark = top_;
  if (node->is(Kind::ListComp)) {
    emit(Opcode::MakeList, allocate(), mark, 0);
  } else {
    call_helper(node->is(Kind::SetComp) ? Helper::MakeSet : Helper::MakeDict, mark);
  }
  const Scope* outer = scope_;
  const Scope* inner = module_.program.scopes->scope_of(node);
  for (const Symbol* symbol : inner->symbols) {
    if (variable(symbol).storage != Storage::Cell) continue;
    emit(Opcode::Clear, variable(symbol).index, {}, 1);
    emit(Opcode::MakeCell, variable(symbol).index);
  }
  // A frame that goes on after an exception must not still show these variables.
  const bool may_be_caught = handler_ != kNoHandler;
  const int32_t handler = may_be_caught ? open_handler(top_) : kNoHandler;
  nest_loops(node, 0, TraceSite::Event::Assign, [&] {
    if (node->is(Kind::ListComp)) {
      emit(Opcode::ListAppend, mark, evaluate(node->value()));
    } else if (node->is(Kind::SetComp)) {
      perform_helper(Helper::SetAdd, {mark, evaluate(node->value())});
    } else {
      const Operand key = evaluate(node->key());
      emit(Opcode::SetItem, mark, key, evaluate(node->value()));
    }
  });
  const auto unbind_variables = [&] {
    for (const Symbol* symbol : inner->symbols) emit(Opcode::Clear, variable(symbol).index, {}, 1);
  };
  if (may_be_caught) {
    Label end;
    jump(end);
    begin_handler(handler);
    unbind_variables();
    raise_again(--top_);
    bind(end);
  }
  unbind_variables();
  scope_ = outer;
  return {mark, true};
}

// Opens the window of the call that makes the generator.
int32_t Compiler::open_generator_expression(const Node* node, const Node* consuming_call) {
  const int32_t window = allocate();
  const Scope* scope = module_.program.scopes->scope_of(node);
  const Node* first = node->generators()[0];
  make_closure(nested(scope, "<genexpr>").compile_generator_expression(consuming_call), scope, top_);
  const int32_t source = push(first->iterable());
  const eml::Range outer_range = std::exchange(range_, first->iterable()->range);
  call_helper(first->has(kAsync) ? Helper::AsyncIterate : Helper::IterateLazily, source);
  range_ = outer_range;
  return window;
}

Operand Compiler::evaluate_consuming_call(const Node* node, int32_t destination) {
  const Consumer consumer = consumer_of(node);
  const int32_t window = open_window(node->callee());
  const int32_t inner = open_generator_expression(node->args()[0], node);
  // The head of the window is free, and remembers the decision, which a trace function may have a part in.
  if (consumer != Consumer::Join) {
    Label decided;
    emit(Opcode::Move, window, constant_bool(true));
    jump_if_builtin(decided, window + 1, builtin_of(consumer));
    emit(Opcode::Move, window, constant_bool(false));
    bind(decided);
  }
  push_copy(consumer != Consumer::Join ? Operand(window) : constant_bool(true));
  const Operand made = close_window(inner, kAnywhere);
  // These read a whole list before they do anything that the program could see.
  if (consumer > Consumer::List) return close_window(window, destination);
  Label fused;
  Label end;
  jump(fused, Opcode::JumpIfTrue, window);
  if (node->args().size() == 2) push(node->args()[1]);
  trace_call_site(node->callee(), window);
  const Operand place = close_window(window, destination);
  jump(end);
  bind(fused);
  emit(Opcode::Clear, window + 1, {}, 1);
  emit(Opcode::Move, place.index, made);
  bind(end);
  return place;
}

void Compiler::start_consumer(Consumer consumer, int32_t state) {
  if (consumer == Consumer::Sum || is_extreme(consumer)) {
    for (int32_t i = state; i < code_->variable_count; ++i) emit(Opcode::Move, i, constant_int(0));
  } else if (consumer == Consumer::Set) {
    call_helper(Helper::MakeSet, top_, state);
  } else if (consumer >= Consumer::List) {
    emit(Opcode::MakeList, state, top_, 0);
  }
}

// Does the builtin's work on the top temporary.
void Compiler::feed_consumer(Consumer consumer, int32_t state, bool counts) {
  const Operand item{top_ - 1, true};
  const int32_t first = here();
  if (consumer == Consumer::Sum) {
    emit(Opcode::SumAdd, state, item);
    if (counts) emit(Opcode::Add, state + 3, state + 3, constant_int(1));
  } else if (consumer == Consumer::Set) {
    perform_helper(Helper::SetAdd, {state, item});
  } else if (consumer >= Consumer::List) {
    emit(Opcode::ListAppend, state, item);
  } else if (is_extreme(consumer)) {
    Label takes;
    Label fed;
    jump(takes, Opcode::JumpIfTrue, state + 1, {}, false);
    jump(takes, consumer == Consumer::Min ? Opcode::JumpIfLess : Opcode::JumpIfGreater, item.kept(), state);
    emit(Opcode::Clear, item.index, {}, 1);
    jump(fed);
    bind(takes);
    emit(Opcode::Move, state, item);
    emit(Opcode::Move, state + 1, constant_int(1));
    bind(fed);
  } else if (consumer == Consumer::Next) {
    emit_return(item);
  } else {
    Label undecided;
    jump(undecided, Opcode::JumpIfTrue, item, {}, consumer == Consumer::All);
    emit_return(constant_bool(consumer == Consumer::Any));
    bind(undecided);
  }
  flag_since(first, Instruction::kOfConsumer | Instruction::kSilent);
}

void Compiler::finish_consumer(const Node* call, int32_t state, bool counts) {
  const Consumer consumer = consumer_of(call);
  const int32_t first = here();
  Operand answer =
      consumer == Consumer::Any || consumer == Consumer::All ? constant_bool(consumer == Consumer::All) : state;
  if (consumer == Consumer::Sum) {
    answer = result(kAnywhere, top_);
    emit(Opcode::SumEnd, answer.index, state);
  }
  if (call->args().size() == 2) {
    answer = constant(constant_value(call->args()[1]));
  } else if (is_extreme(consumer) || consumer == Consumer::Next) {
    Label has_item;
    if (is_extreme(consumer)) jump(has_item, Opcode::JumpIfTrue, state + 1);
    perform_helper(Helper::RefuseEmpty, {constant_int(static_cast<int64_t>(builtin_of(consumer)))});
    bind(has_item);
  }
  if (counts) {
    trace({.event = TraceSite::Event::Sum, .name = trace_name(frame_->node->generators()[0]->target())},
          {state + 3, answer.kept()});
  }
  emit_return(answer);
  flag_since(first, Instruction::kOfConsumer | Instruction::kSilent);
}

Ref Compiler::compile_generator_expression(const Node* consuming_call) {
  const Node* node = frame_->node;
  const Consumer consumer = consuming_call != nullptr ? consumer_of(consuming_call) : Consumer::None;
  const bool is_notation = consuming_call != nullptr && consuming_call->has(kFromSum);
  const bool counts = is_notation && module_.is_traced;
  code_->code_flags |= is_asynchronous(node) ? kAsyncGenerator : kGenerator;
  code_->is_fusible = consumer != Consumer::None;
  code_->positional_count = code_->is_fusible ? 2 : 1;
  add_variable(".0");
  if (code_->is_fusible) add_variable({});
  const int32_t state = lay_out_frame(state_size(consumer, counts));
  Label started;
  if (code_->is_fusible) {
    Label suspends;
    jump(suspends, Opcode::JumpIfTrue, kIsFused, {}, false);
    start_consumer(consumer, state);
    jump(started);
    bind(suspends);
  }
  begin_generator();
  bind(started);
  nest_loops(node, 0, is_notation ? TraceSite::Event::Bind : TraceSite::Event::Assign, [&] {
    const int32_t item = push(node->value());
    Label fused;
    Label next;
    if (code_->is_fusible) jump(fused, Opcode::JumpIfTrue, kIsFused);
    emit_yield(item);
    emit(Opcode::Clear, item, {}, 1);
    if (!code_->is_fusible) return;
    jump(next);
    bind(fused);
    feed_consumer(consumer, state, counts);
    bind(next);
  });
  range_ = node->range;
  Label fused;
  if (code_->is_fusible) jump(fused, Opcode::JumpIfTrue, kIsFused).flags |= Instruction::kSilent;
  emit_return(constant_none(), true);
  bind(fused);
  if (code_->is_fusible) finish_consumer(consuming_call, state, counts);
  return finish();
}

}  // namespace eml::vm
