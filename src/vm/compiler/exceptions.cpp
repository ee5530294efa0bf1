// `try`, `with` and `raise`. Entering a protected block costs nothing: each instruction knows its handler.
// A `finally` block is compiled once for each way of reaching it.
#include "vm/compiler/compiler.h"

namespace eml::vm {

// Protects what is compiled from here on, until handler_ is set back.
int32_t Compiler::open_handler(int32_t exception_register) {
  code_->handlers.push_back({.exception_register = exception_register, .outer = handler_});
  return handler_ = static_cast<int32_t>(code_->handlers.size()) - 1;
}

// Starts a handler's code, where the exception is the top temporary.
void Compiler::begin_handler(int32_t handler) {
  code_->handlers[handler].target = static_cast<uint32_t>(here());
  handler_ = code_->handlers[handler].outer;
  top_ = code_->handlers[handler].exception_register;
  allocate();
  reachable_ = true;
}

// Also makes it the exception being handled, and pushes the one that was. Returns the handler that undoes that.
int32_t Compiler::begin_handling(int32_t handler) {
  begin_handler(handler);
  const int32_t exception = top_ - 1;
  const int32_t first = here();
  apply_helper(Helper::SwapHandled, {exception});
  flag_since(first, Instruction::kSilent);
  enclosures_.push_back({Enclosure::Form::Handling, nullptr, exception, handler_});
  return open_handler(top_);
}

void Compiler::raise_again(int32_t exception) {
  emit(Opcode::Raise, {}, exception, {}, 1).flags |= Instruction::kSilent;
}

// Raises the exception again, and compiles `cleanup`.
void Compiler::end_handling_by_raising(int32_t exception, int32_t cleanup) {
  raise_again(exception);
  begin_handler(cleanup);
  leave(enclosures_.back());
  enclosures_.pop_back();
  raise_again(top_ - 1);
  top_ = exception;
  reachable_ = false;
}

// What must happen on the way out, with the temporaries left where they are.
void Compiler::leave(const Enclosure& enclosure) {
  handler_ = enclosure.handler;
  const int32_t first = here();
  switch (enclosure.form) {
    case Enclosure::Form::Finally: compile_block(enclosure.node->finally()); break;
    case Enclosure::Form::Handling: discard(apply_helper(Helper::SwapHandled, {enclosure.first + 1})); break;
    case Enclosure::Form::HandlerName: unbind(resolve(enclosure.node->text), false); break;
    case Enclosure::Form::With:
    case Enclosure::Form::AsyncWith: discard(call_exit(enclosure, constant_none())); break;
    case Enclosure::Form::Loop:
      // An outer cleanup must find the iterator already closed.
      if (enclosure.body_first > enclosure.first && !enclosures_.empty()) {
        emit(Opcode::Clear, enclosure.first, {}, enclosure.body_first - enclosure.first);
      }
      break;
  }
  if (enclosure.form == Enclosure::Form::Handling || enclosure.form == Enclosure::Form::HandlerName)
    flag_since(first, Instruction::kSilent);
}

Operand Compiler::call_exit(const Enclosure& with, Operand exception) {
  range_ = with.node->range;
  const Operand answer = apply_helper(Helper::Exit, {with.first, exception});
  return with.form == Enclosure::Form::AsyncWith ? await(answer.index, AwaitRole::Exit) : answer;
}

// Leaves all but the outermost `depth` enclosures, and then `depart` jumps away.
void Compiler::leave_to(size_t depth, FunctionRef<void()> depart) {
  const std::vector<Enclosure> all = enclosures_;
  const int32_t handler = handler_;
  const eml::Range range = range_;
  while (enclosures_.size() > depth) {
    enclosures_.pop_back();
    const Enclosure& left = all[enclosures_.size()];
    leave(left);
    // An outer cleanup must find the exception already dropped.
    if (left.form == Enclosure::Form::Handling && enclosures_.size() > depth)
      emit(Opcode::Clear, left.first, {}, 1).flags |= Instruction::kSilent;
  }
  range_ = range;
  depart();
  enclosures_ = all;
  handler_ = handler;
  reachable_ = false;
}

void Compiler::compile_raise(const Node* node) {
  if (node->value() == nullptr) {
    emit(Opcode::Raise, {}, apply_helper(Helper::Handled, {}), {}, 1);
  } else if (node->cause() == nullptr) {
    emit(Opcode::Raise, {}, evaluate(node->value()));
  } else {
    const int32_t mark = push(node->value());
    push(node->cause());
    emit(Opcode::Raise, {}, call_helper(Helper::WithCause, mark));
  }
  reachable_ = false;
}

void Compiler::compile_try(const Node* node) {
  emit(Opcode::Nop);
  if (node->finally().empty()) return compile_try_except(node);
  const int32_t exception = top_;
  const size_t trail_size = module_.bound_trail.size();
  enclosures_.push_back({Enclosure::Form::Finally, node, top_, handler_});
  const int32_t handler = open_handler(exception);
  if (node->handlers().empty()) {
    compile_block(node->body());
  } else {
    compile_try_except(node);
  }
  const Enclosure finally = enclosures_.back();
  enclosures_.pop_back();
  Label end;
  Fork paths{trail_size};
  if (reachable_) {
    leave(finally);
    jump(end);
  }
  end_path(paths);
  const int32_t cleanup = begin_handling(handler);
  compile_block(node->finally());
  end_handling_by_raising(exception, cleanup);
  end_path(paths);
  join(paths);
  bind(end);
}

void Compiler::compile_try_except(const Node* node) {
  const int32_t exception = top_;
  Fork paths = fork();
  const int32_t handler = open_handler(exception);
  compile_block(node->body());
  handler_ = code_->handlers[handler].outer;
  compile_block(node->orelse());
  Label end;
  jump(end);
  end_path(paths);
  const int32_t cleanup = begin_handling(handler);
  if (node->has(kExceptStar)) {
    compile_group_clauses(node, exception, end);
    end_path(paths);
  }
  for (const Node* clause : node->has(kExceptStar) ? Nodes{} : node->handlers()) {
    compile_except_clause(clause, exception, end);
    end_path(paths);
  }
  end_handling_by_raising(exception, cleanup);
  join(paths);
  bind(end);
}

// Falls through if the clause does not match.
void Compiler::compile_except_clause(const Node* clause, int32_t exception, Label& end) {
  const int32_t mark = top_;
  const int32_t cleanup = handler_;
  const size_t depth = enclosures_.size();
  range_ = clause->range;
  Label next;
  if (clause->test() != nullptr) {
    range_ = clause->test()->range;
    push_copy(exception);
    push(clause->test());
    jump(next, Opcode::JumpIfTrue, call_helper(Helper::ExceptionMatches, mark), {}, false);
    top_ = mark;
  } else {
    emit(Opcode::Nop);
  }
  const Node* name = clause->target();
  int32_t unbinding = kNoHandler;
  if (name != nullptr) {
    assign(name, exception, TraceSite::Event::Bind);
    enclosures_.push_back({Enclosure::Form::HandlerName, name, mark, handler_});
    unbinding = open_handler(mark);
  }
  compile_block(clause->body());
  const bool completes = reachable_;
  leave_to(depth - 1, [&] {
    emit(Opcode::Clear, exception, {}, mark - exception);
    jump(end);
  });
  if (name != nullptr) {
    begin_handler(unbinding);
    leave(enclosures_.back());
    enclosures_.pop_back();
    raise_again(mark);
  }
  top_ = mark;
  handler_ = cleanup;
  reachable_ = completes;
  bind(next);
}

// `except*`: each clause takes its part of the group. It falls through with what is left to raise in `exception`.
void Compiler::compile_group_clauses(const Node* node, int32_t exception, Label& end) {
  const int32_t start = here();
  const int32_t raised = allocate();
  emit(Opcode::MakeList, raised, raised, 0);
  const int32_t rest = top_;
  push_copy(exception);
  flag_since(start, Instruction::kSilent);
  for (const Node* clause : node->handlers()) compile_group_clause(clause, raised, rest);
  const int32_t finish = here();
  emit(Opcode::ListAppend, raised, {rest, true});
  top_ = rest;
  emit(Opcode::Move, exception, apply_helper(Helper::MergeGroup, {exception, {raised, true}}));
  top_ = raised;
  Label unhandled;
  jump(unhandled, Opcode::JumpIfIs, exception, constant_none(), false);
  leave_to(enclosures_.size() - 1, [&] {
    emit(Opcode::Clear, exception, {}, raised - exception);
    jump(end);
  });
  flag_since(finish, Instruction::kSilent);
  reachable_ = true;
  bind(unhandled);
}

void Compiler::compile_group_clause(const Node* clause, int32_t raised, int32_t rest) {
  const size_t trail_size = module_.bound_trail.size();
  const int32_t mark = top_;
  const int32_t match = mark + 1;
  range_ = clause->test()->range;
  push_copy(rest);
  push(clause->test());
  const Operand parts = call_helper(Helper::SplitGroup, mark);
  emit(Opcode::Unpack, mark, parts, 2);
  allocate();
  emit(Opcode::Move, rest, {mark, true});
  Label next;
  jump(next, Opcode::JumpIfIs, match, constant_none());
  discard(apply_helper(Helper::SwapHandled, {match}));
  const Node* name = clause->target();
  if (name != nullptr) assign(name, match, TraceSite::Event::Bind);
  const int32_t handler = open_handler(top_);
  compile_block(clause->body());
  const int32_t finish = here();
  Label unbinding;
  jump(unbinding);
  begin_handler(handler);
  emit(Opcode::ListAppend, raised, {--top_, true});
  bind(unbinding);
  if (name != nullptr) unbind(resolve(name->text), false);
  bind(next);
  drop_to(mark);
  flag_since(finish, Instruction::kSilent);
  forget_bound_since(trail_size);
}

void Compiler::compile_with(const Node* node, size_t item) {
  if (item == node->items().size()) return compile_block(node->body());
  const Node* manager = node->items()[item];
  const int32_t exit = push(manager->value());
  range_ = manager->value()->range;
  const bool is_async = node->has(kAsync);
  apply_helper(Helper::BindExit, {exit, constant_bool(is_async)});
  const Operand entered = apply_helper(Helper::Enter, {{exit, true}, constant_bool(is_async)});
  emit(Opcode::Move, exit, {exit + 1, true});
  if (is_async) await(entered.index, AwaitRole::Enter);
  const size_t trail_size = module_.bound_trail.size();
  const Enclosure with{is_async ? Enclosure::Form::AsyncWith : Enclosure::Form::With, manager->value(), exit, handler_};
  enclosures_.push_back(with);
  const int32_t exception = exit + 1;
  const int32_t handler = open_handler(exception);
  if (manager->target() != nullptr) {
    assign(manager->target(), entered, TraceSite::Event::Bind);
  } else {
    discard(entered);
  }
  top_ = exception;
  compile_with(node, item + 1);
  enclosures_.pop_back();
  leave(with);
  Label end;
  jump(end);

  const int32_t cleanup = begin_handling(handler);
  Label swallowed;
  jump(swallowed, Opcode::JumpIfTrue, call_exit(with, exception));
  const Enclosure handling = enclosures_.back();
  end_handling_by_raising(exception, cleanup);
  bind(swallowed);
  top_ = exception + 2;
  leave(handling);
  drop_to(exception);
  bind(end);
  drop_to(exit);
  forget_bound_since(trail_size);
  reachable_ = true;
}

}  // namespace eml::vm
