#include <algorithm>

#include "vm/compiler/compiler.h"

namespace eml::vm {

void Compiler::compile_block(Nodes statements) {
  for (const Node* statement : statements) {
    if (statement->has(kAdded)) continue;
    const int32_t mark = top_;
    offset_ = statement->range.begin;
    mark_line();
    count_step();
    compile_statement(statement);
    top_ = mark;
  }
}

void Compiler::compile_statement(const Node* node) {
  if (node->has(kAsync | kExceptStar)) return discard(gap(node->has(kAsync) ? "async" : "except*"));
  if (node->has_field(Field::TypeParams) && !node->type_params().empty()) return discard(gap("type parameters"));
  switch (node->kind) {
    case Kind::Expr:
      if (node->value()->count != 0 || node->value()->is(Kind::Name)) discard(evaluate(node->value()));
      break;
    case Kind::Assign: compile_assignment(node->targets(), node->value()); break;
    case Kind::AugAssign: compile_augmented(node); break;
    case Kind::AnnAssign:
      if (node->value() != nullptr) {
        compile_assignment({&node->slot(Field::Target), 1}, node->value());
      } else if (!node->target()->is(Kind::Name)) {
        discard(evaluate(node->target()->value()));
        if (node->target()->is(Kind::Subscript)) discard(evaluate(node->target()->index()));
      }
      break;
    case Kind::Delete:
      for (const Node* target : node->targets()) compile_delete(target);
      break;
    case Kind::If: compile_if(node); break;
    case Kind::For: compile_for(node); break;
    case Kind::While: compile_while(node); break;
    case Kind::Break:
    case Kind::Continue: compile_loop_jump(node->is(Kind::Break)); break;
    case Kind::Return: compile_return(node); break;
    case Kind::FunctionDef: define_function(node); break;
    case Kind::ClassDef: define_class(node); break;
    case Kind::Raise: compile_raise(node); break;
    case Kind::Try: compile_try(node); break;
    case Kind::With: compile_with(node, 0); break;
    case Kind::Match: compile_match(node); break;
    case Kind::Assert: compile_assert(node); break;
    case Kind::Import: compile_import(node); break;
    case Kind::ImportFrom: compile_import_from(node); break;
    case Kind::Pass:
    case Kind::Global:
    case Kind::Nonlocal: break;
    default: discard(gap(name_of(node->kind)));
  }
}

void Compiler::discard(Operand value) {
  if (value.is_temporary) drop_to(value.index);
}

void Compiler::compile_if(const Node* node) {
  Label end;
  Label otherwise;
  branch(node->test(), false, otherwise);
  Fork paths = fork();
  Nodes rest;
  for (;;) {
    compile_block(node->body());
    rest = node->orelse();
    if (reachable_ && !rest.empty()) jump(end);
    end_path(paths);
    bind(otherwise);
    if (rest.size() != 1 || !rest[0]->is(Kind::If)) break;
    node = rest[0];
    offset_ = node->range.begin;
    mark_line();
    branch(node->test(), false, otherwise);
  }
  compile_block(rest);
  end_path(paths);
  join(paths);
  bind(end);
}

void Compiler::compile_return(const Node* node) {
  const int32_t mark = top_;
  Operand value = node->value() != nullptr ? evaluate(node->value()) : constant(Value::none());
  // Cleanup may assign to the variable being returned.
  const auto is_loop = [](const Enclosure& enclosure) { return enclosure.form == Enclosure::Form::Loop; };
  if (value.index >= 0 && !std::all_of(enclosures_.begin(), enclosures_.end(), is_loop))
    value = {settle(value, mark), true};
  leave_to(0, [&] { emit_return(value); });
}

void Compiler::compile_loop_jump(bool is_break) {
  size_t depth = enclosures_.size();
  while (enclosures_[depth - 1].form != Enclosure::Form::Loop) --depth;
  const Enclosure loop = enclosures_[depth - 1];
  // What is above the loop's own registers includes any value that an abandoned `return` was holding.
  const int32_t first = is_break ? loop.first : loop.body_first;
  leave_to(depth, [&] {
    if (top_ > first) emit(Opcode::Clear, first, {}, top_ - first);
    if (is_break) {
      jump(*loop.exit);
    } else {
      loop_back(loop.entry);
    }
  });
}

void Compiler::compile_import(const Node* node) {
  for (const Node* alias : node->children()) {
    const Operand module = apply_helper(Helper::Import, {constant_name(alias->text)});
    assign(alias->target(), module, TraceSite::Event::Bind);
    top_ = module.index;
  }
}

void Compiler::compile_import_from(const Node* node) {
  if (node->text == "__future__") return;
  const int32_t module = apply_helper(Helper::Import, {constant_name(node->text)}).index;
  if (module_.traced) trace({.event = TraceSite::Event::Import, .name = std::string(node->text)});
  for (const Node* alias : node->children()) {
    if (alias->text == "*") {
      perform_helper(Helper::ImportStar, {module, constant(code_->module)});
    } else {
      assign(alias->target(), apply_helper(Helper::ImportFrom, {module, constant_name(alias->text)}),
             TraceSite::Event::Bind);
      top_ = module + 1;
    }
  }
  drop_to(module);
}

void Compiler::compile_assert(const Node* node) {
  Label holds;
  branch(node->test(), true, holds);
  const size_t trail_size = module_.bound_trail.size();
  const int32_t window = allocate();
  push_copy(constant(&rt::assertion_error));
  if (node->value() != nullptr) push(node->value());
  emit(Opcode::Raise, {}, close_window(window, kAnywhere));
  forget_bound_since(trail_size);
  bind(holds);
}

}  // namespace eml::vm
