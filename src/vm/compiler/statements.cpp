#include <algorithm>

#include "base/split.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {

void Compiler::compile_block(Nodes statements) {
  for (const Node* statement : statements) {
    if (statement->has(kAdded)) continue;
    const int32_t mark = top_;
    range_ = statement->range;
    mark_line();
    count_step();
    compile_statement(statement);
    top_ = mark;
  }
}

void Compiler::compile_statement(const Node* node) {
  switch (node->kind) {
    case Kind::Expr: compile_expression_statement(node->value()); break;
    case Kind::Assign: compile_assignment(node->targets(), node->value()); break;
    case Kind::AugAssign: compile_augmented(node); break;
    case Kind::AnnAssign: compile_annotated(node); break;
    case Kind::TypeAlias: define_alias(node); break;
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
    case Kind::Pass: emit(Opcode::Nop); break;
    default: EML_ASSERT(node->is(Kind::Global) || node->is(Kind::Nonlocal));
  }
}

void Compiler::compile_expression_statement(const Node* value) {
  if (module_.options.mode == CompileMode::Single && frame_->kind == ScopeKind::Module) {
    const int32_t shown = push(value);
    const int32_t window = open_library_window("sys", "displayhook");
    emit(Opcode::Move, allocate(), {shown, true});
    close_window(window, kAnywhere);
    drop_to(shown);
    return;
  }
  const int32_t first = here();
  discard(evaluate(value));
  if (here() == first && !value->is(Kind::String)) emit(Opcode::Nop);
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
    range_ = node->range;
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
  const bool has_cleanup = !std::all_of(enclosures_.begin(), enclosures_.end(), is_loop);
  if (has_cleanup) emit(Opcode::Nop);
  if (value.index >= 0 && has_cleanup) value = {settle(value, mark), true};
  leave_to(0, [&] { emit_return(value, has_cleanup); });
}

void Compiler::compile_loop_jump(bool is_break) {
  size_t depth = enclosures_.size();
  while (enclosures_[depth - 1].form != Enclosure::Form::Loop) --depth;
  const Enclosure loop = enclosures_[depth - 1];
  // What is above the loop's own registers includes any value that an abandoned `return` was holding.
  const int32_t first = is_break ? loop.first : loop.body_first;
  const bool has_cleanup = depth != enclosures_.size();
  if (has_cleanup) emit(Opcode::Nop);
  leave_to(depth, [&] {
    const int32_t start = here();
    if (top_ > first) emit(Opcode::Clear, first, {}, top_ - first);
    if (is_break) {
      jump(*loop.exit);
    } else {
      loop_back(loop.entry);
    }
    if (!has_cleanup) code_->instructions[start].flags &= ~Instruction::kSilent;
  });
}

void Compiler::compile_import(const Node* node) {
  for (const Node* alias : node->children()) {
    const Operand module =
        apply_helper(Helper::Import, {constant_name(attribute_name(alias->text)), constant_none(), constant_int(0)});
    // `import a.b` gives `a`, and with `as` the rest is looked up from there.
    const std::vector<std::string_view> parts = split(alias->text, ".");
    for (size_t i = 1; alias->has(kRenamed) && i < parts.size(); ++i) {
      push_copy(constant_name(parts[i]));
      call_helper(Helper::ImportFrom, module.index);
    }
    assign(alias->target(), module, TraceSite::Event::Bind);
    top_ = module.index;
  }
}

void Compiler::compile_import_from(const Node* node) {
  const size_t level = std::min(node->text.find_first_not_of('.'), node->text.size());
  std::vector<Value> names;
  for (const Node* alias : node->children()) names.emplace_back(rt::intern(alias->text));
  const int32_t module =
      apply_helper(Helper::Import, {constant_name(attribute_name(node->text.substr(level))),
                                    constant(rt::make_tuple(names)), constant_int(static_cast<int64_t>(level))})
          .index;
  if (module_.is_traced && node->text != "__future__")
    trace({.event = TraceSite::Event::Import, .name = std::string(node->text)});
  for (const Node* alias : node->children()) {
    if (alias->text == "*") {
      perform_helper(Helper::ImportStar, {module});
    } else {
      assign(alias->target(), apply_helper(Helper::ImportFrom, {module, constant_name(attribute_name(alias->text))}),
             TraceSite::Event::Bind);
      top_ = module + 1;
    }
  }
  drop_to(module);
}

void Compiler::compile_assert(const Node* node) {
  if (module_.options.optimize != 0) return;
  Label holds;
  branch(node->test(), true, holds);
  const size_t trail_size = module_.bound_trail.size();
  const int32_t window = allocate();
  apply_helper(Helper::ExceptionClass, {constant_name("AssertionError")});
  if (node->value() != nullptr) push(node->value());
  const Operand error = close_window(window, kAnywhere);
  range_ = node->test()->range;
  emit(Opcode::Raise, {}, error);
  forget_bound_since(trail_size);
  bind(holds);
}

}  // namespace eml::vm
