// The statements and expressions that make functions, classes and type aliases.
#include "vm/compiler/compiler.h"

namespace eml::vm {

// Makes a function of the code from the FunctionParts that stand from `mark` on.
Operand Compiler::make_closure(Ref code, const Scope* scope, int32_t mark, uint32_t parts) {
  code_->children.push_back(std::move(code));
  for (const Symbol* symbol : module_.variables.of_frame(scope).captured) push_cell(symbol);
  const Operand place = result(kAnywhere, mark);
  emit(Opcode::MakeFunction, place.index, mark, static_cast<int32_t>(code_->children.size()) - 1, parts);
  return place;
}

// Returns the FunctionParts that it pushed.
uint32_t Compiler::push_defaults(const Node* node) {
  const int32_t positional = top_;
  for (const Node* parameter : node->params()) {
    if (parameter->op != Op::KeywordOnly && parameter->value() != nullptr) push(parameter->value());
  }
  if (top_ != positional) pack_tuple(positional);
  const int32_t keywords = top_;
  for (const Node* parameter : node->params()) {
    if (parameter->op != Op::KeywordOnly || parameter->value() == nullptr) continue;
    push_copy(constant_name(attribute_name(parameter->text)));
    push(parameter->value());
  }
  if (top_ != keywords) call_helper(Helper::MakeDict, keywords);
  return (keywords != positional ? kDefaults : 0) | (top_ != keywords ? kKeywordDefaults : 0);
}

Operand Compiler::evaluate_lambda(const Node* node) {
  const int32_t mark = top_;
  const uint32_t parts = push_defaults(node);
  const Scope* scope = module_.program.scopes->scope_of(node);
  return make_closure(nested(scope, "<lambda>").compile_function(), scope, mark, parts);
}

// Without its decorators.
eml::Range Compiler::range_of_definition(const Node* node) const {
  if (node->decorators().empty()) return node->range;
  const Source& source = module_.program.source;
  const uint32_t line = source.line_range(source.line_of(node->name_at)).begin;
  const size_t begin = std::min<size_t>(source.text().find_first_not_of(" \t\f", line), node->name_at);
  return {static_cast<uint32_t>(begin), node->range.end};
}

int32_t Compiler::open_decorators(const Node* node) {
  const int32_t mark = top_;
  for (const Node* decorator : node->decorators()) {
    range_ = decorator->range;
    if (!decorator->has(kAdded)) open_window(decorator);
  }
  range_ = range_of_definition(node);
  return mark;
}

// Each decorator's call window is open, from `mark` on, and the definition is the top temporary.
void Compiler::decorate_and_store(const Node* node, int32_t mark) {
  const Nodes decorators = node->decorators();
  for (size_t i = decorators.size(); i-- > 0;) {
    range_ = decorators[i]->range;
    if (decorators[i]->has(kAdded)) {
      call_helper(Helper::MakeCache, top_ - 1);
    } else {
      close_window(top_ - 3, kAnywhere);
    }
  }
  range_ = range_of_definition(node);
  store(resolve(node->text), {mark, true});
  top_ = mark;
}

// The defaults, which are `parts`, stand from `mark` on.
Operand Compiler::make_defined_function(const Node* node, int32_t mark, uint32_t parts) {
  const Scope* scope = module_.program.scopes->scope_of(node);
  if (scope->annotations != nullptr) {
    make_annotate(scope);
    parts |= kAnnotate;
  }
  return make_closure(nested(scope, node->text).compile_function(), scope, mark, parts);
}

void Compiler::define_function(const Node* node) {
  const int32_t mark = open_decorators(node);
  if (const int32_t first = top_; node->type_params().empty()) {
    make_defined_function(node, first, push_defaults(node));
  } else {
    call_generic(node, node->text);
  }
  decorate_and_store(node, mark);
  if (!module_.is_traced || frame_->kind == ScopeKind::Class) return;
  TraceSite site{
      .event = TraceSite::Event::Def, .name = std::string(node->text), .detail = std::string(temperature_of(node))};
  for (const Node* parameter : node->params()) site.names.emplace_back(parameter->text);
  trace(std::move(site));
}

// `last_base` is a register that holds one more base, or kNoRegister.
Operand Compiler::make_class(const Node* node, int32_t last_base) {
  const bool spreads = needs_spreading(node);
  const int32_t window = spreads ? top_ : allocate();
  apply_helper(Helper::LoadBuiltin, {constant_name("__build_class__")});
  const Scope* scope = module_.program.scopes->scope_of(node);
  const int32_t arguments = make_closure(nested(scope, node->text).compile_class_body(), scope, top_).index;
  push_copy(constant_name(node->text));
  if (!spreads) {
    for (const Node* base : node->args()) push(base);
    if (last_base != kNoRegister) push_copy(last_base);
    return close_window(window, kAnywhere, push_keyword_values(node->keywords()));
  }
  emit(Opcode::MakeList, result(kAnywhere, arguments).index, arguments, 2);
  append_items(arguments, node->args());
  if (last_base != kNoRegister) emit(Opcode::ListAppend, arguments, last_base);
  push_keywords(node->keywords(), window);
  return call_helper(Helper::CallSpread, window);
}

void Compiler::define_class(const Node* node) {
  const int32_t mark = open_decorators(node);
  if (node->type_params().empty()) {
    make_class(node, kNoRegister);
  } else {
    call_generic(node, node->text);
  }
  decorate_and_store(node, mark);
  if (!module_.is_traced) return;
  TraceSite site{.event = TraceSite::Event::Class, .name = std::string(node->text)};
  for (const Node* member : node->body()) {
    if (member->is(Kind::FunctionDef)) site.names.emplace_back(member->text);
  }
  trace(std::move(site));
}

Operand Compiler::make_alias(const Node* node, Operand type_parameters) {
  const int32_t window = open_library_window("_typing", "_type_alias");
  push_copy(constant_name(node->target()->text));
  push_copy(type_parameters);
  push_evaluator(node->value(), node->target()->text);
  return close_window(window, kAnywhere);
}

void Compiler::define_alias(const Node* node) {
  assign(node->target(),
         node->type_params().empty() ? make_alias(node, constant_none()) : call_generic(node, node->target()->text),
         TraceSite::Event::Bind);
}

// A definition with type parameters is made by a function of its own, which takes its defaults.
Operand Compiler::call_generic(const Node* node, std::string_view name) {
  const int32_t window = allocate(2);
  const uint32_t parts = node->is(Kind::FunctionDef) ? push_defaults(node) : 0;
  const Scope* scope = module_.program.scopes->deferred_scope_of(node);
  Ref code = nested(scope, "<generic parameters of " + std::string(name) + ">").compile_generic(parts);
  emit(Opcode::Move, window + 1, make_closure(std::move(code), scope, top_));
  --top_;
  return close_window(window, kAnywhere);
}

void Compiler::push_type_parameter(const Node* parameter) {
  range_ = parameter->range;
  const int32_t outer = parameter->value() != nullptr ? open_library_window("_typing", "_set_default") : kNoRegister;
  const char* maker = parameter->op == Op::VarPositional ? "_type_var_tuple"
                      : parameter->op == Op::VarKeyword  ? "_param_spec"
                                                         : "_type_var";
  const int32_t window = open_library_window("_typing", maker);
  push_copy(constant_name(parameter->text));
  if (parameter->op != Op::VarPositional && parameter->op != Op::VarKeyword) {
    const Node* bound = parameter->annotation();
    const bool constrains = bound != nullptr && bound->is(Kind::Tuple);
    push_evaluator(constrains ? nullptr : bound, parameter->text);
    push_evaluator(constrains ? bound : nullptr, parameter->text);
  }
  close_window(window, kAnywhere);
  if (outer != kNoRegister) {
    push_evaluator(parameter->value(), parameter->text);
    close_window(outer, kAnywhere);
  }
  store(resolve(parameter->text), top_ - 1);
}

Ref Compiler::compile_generic(uint32_t parts) {
  const Node* node = frame_->node;
  if ((parts & kDefaults) != 0) add_variable(".defaults");
  if ((parts & kKeywordDefaults) != 0) add_variable(".kwdefaults");
  code_->positional_count = top_;
  const int32_t parameters = lay_out_frame();
  for (const Node* parameter : node->type_params()) push_type_parameter(parameter);
  range_ = node->is_definition() ? range_of_definition(node) : node->range;
  pack_tuple(parameters);
  if (node->is(Kind::TypeAlias)) {
    emit_return(make_alias(node, parameters));
  } else if (node->is(Kind::ClassDef)) {
    const int32_t window = open_library_window("_typing", "_generic_base");
    push_copy(parameters);
    emit_return(make_class(node, close_window(window, kAnywhere).index));
  } else {
    for (int32_t i = 0; i < code_->positional_count; ++i) push_copy(i);
    const Operand function = make_defined_function(node, parameters + 1, parts);
    emit(Opcode::SetAttribute, function.kept(), parameters, attribute_site("__type_params__"));
    emit_return(function);
  }
  return finish();
}

}  // namespace eml::vm
