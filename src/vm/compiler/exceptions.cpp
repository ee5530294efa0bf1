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
  apply_helper(Helper::SwapHandled, {exception});
  enclosures_.push_back({Enclosure::Form::Handling, nullptr, exception, handler_});
  return open_handler(top_);
}

// Raises the exception again, and compiles `cleanup`.
void Compiler::end_handling_by_raising(int32_t exception, int32_t cleanup) {
  emit(Opcode::Raise, {}, exception, {}, 1);
  begin_handler(cleanup);
  leave(enclosures_.back());
  enclosures_.pop_back();
  emit(Opcode::Raise, {}, top_ - 1, {}, 1);
  top_ = exception;
  reachable_ = false;
}

// What must happen on the way out, with the temporaries left where they are.
void Compiler::leave(const Enclosure& enclosure) {
  handler_ = enclosure.handler;
  switch (enclosure.form) {
    case Enclosure::Form::Finally: compile_block(enclosure.node->finally()); break;
    case Enclosure::Form::Handling: discard(apply_helper(Helper::SwapHandled, {enclosure.first + 1})); break;
    case Enclosure::Form::HandlerName: unbind(resolve(enclosure.node->text), false); break;
    case Enclosure::Form::With:
      offset_ = enclosure.node->range.begin;
      discard(apply_helper(Helper::Exit, {enclosure.first, constant(Value::none())}));
      break;
    case Enclosure::Form::Loop:
      // An outer cleanup must find the iterator already closed.
      if (enclosure.body_first > enclosure.first && !enclosures_.empty()) {
        emit(Opcode::Clear, enclosure.first, {}, enclosure.body_first - enclosure.first);
      }
      break;
  }
}

// Leaves all but the outermost `depth` enclosures, and then `depart` jumps away.
void Compiler::leave_to(size_t depth, FunctionRef<void()> depart) {
  const std::vector<Enclosure> all = enclosures_;
  const int32_t handler = handler_;
  while (enclosures_.size() > depth) {
    enclosures_.pop_back();
    leave(all[enclosures_.size()]);
  }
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
  for (const Node* clause : node->handlers()) {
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
  offset_ = clause->range.begin;
  Label next;
  if (clause->test() != nullptr) {
    push_copy(exception);
    push(clause->test());
    jump(next, Opcode::JumpIfTrue, call_helper(Helper::ExceptionMatches, mark), {}, false);
    top_ = mark;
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
    emit(Opcode::Raise, {}, mark, {}, 1);
  }
  top_ = mark;
  handler_ = cleanup;
  reachable_ = completes;
  bind(next);
}

void Compiler::compile_with(const Node* node, size_t item) {
  if (item == node->items().size()) return compile_block(node->body());
  const Node* manager = node->items()[item];
  const int32_t exit = push(manager->value());
  offset_ = manager->value()->range.begin;
  push_copy(exit);
  call_helper(Helper::BindExit, exit + 1);
  const Operand entered = apply_helper(Helper::Enter, {{exit, true}});
  emit(Opcode::Move, exit, {exit + 1, true});
  const size_t trail_size = module_.bound_trail.size();
  const Enclosure with{Enclosure::Form::With, manager->value(), exit, handler_};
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
  jump(swallowed, Opcode::JumpIfTrue, apply_helper(Helper::Exit, {exit, exception}));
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
