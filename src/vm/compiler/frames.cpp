// Whole frames, and the statements that define them.
#include <algorithm>

#include "runtime/object_model.h"
#include "vm/compiler/compiler.h"
#include "vm/core.h"

namespace eml::vm {
namespace {

// Parameters are written with *args before the keyword-only ones, and kept with it after them.
std::vector<const Node*> in_register_order(Nodes written) {
  std::vector<const Node*> parameters(written.begin(), written.end());
  const auto varargs = std::find_if(parameters.begin(), parameters.end(),
                                    [](const Node* node) { return node->op == Op::VarPositional; });
  if (varargs != parameters.end()) {
    std::rotate(varargs, varargs + 1, parameters.end() - (parameters.back()->op == Op::VarKeyword ? 1 : 0));
  }
  return parameters;
}

std::string_view last_part(std::string_view qualified_name) {
  return qualified_name.substr(qualified_name.rfind('.') + 1);
}

}  // namespace

Code* compile_module(const Program& program, const CompileOptions& options) {
  ModuleContext module{program, options, Variables(program, options)};
  module.traced = core.options.observer != nullptr && !options.is_library;
  module.bound.resize(program.scopes->symbols().size());
  return Compiler(module, program.scopes->module(), "<module>").compile();
}

Compiler::Compiler(ModuleContext& module, const Scope* scope, std::string qualified_name)
    : Emitter(new Code), module_(module), frame_(scope), scope_(scope), qualified_name_(std::move(qualified_name)) {
  static auto* const all_code = new std::vector<Code*>;
  all_code->push_back(code_);
  code_->name = rt::intern(last_part(qualified_name_));
  code_->qualified_name = rt::intern(qualified_name_);
  code_->module = module.options.module;
  code_->program = &module.program;
  code_->is_library = module.options.is_library;
  code_->is_generator = scope->is_generator;
  code_->doc = docstring_of(scope->node);
  offset_ = scope->kind == ScopeKind::Module ? 0 : scope->node->range.begin;
}

Code* Compiler::compile() {
  const size_t trail_size = module_.bound_trail.size();
  lay_out_frame();
  switch (frame_->kind) {
    case ScopeKind::Module: compile_module_body(); break;
    case ScopeKind::Class: compile_class_body(); break;
    case ScopeKind::Comprehension: compile_generator_expression(); break;
    default: compile_function_body();
  }
  forget_bound_since(trail_size);
  finish_code();
  code_->entry.countdown = frame_->kind == ScopeKind::Module ? INT32_MAX : core.tier.first_countdown;
  for (Entry& entry : code_->entries) entry.countdown = core.tier.first_countdown;
  return code_;
}

void Compiler::take_parameters() {
  if (frame_->kind == ScopeKind::Class || frame_->kind == ScopeKind::Comprehension) {
    // A class body takes its namespace and its cell, and a generator expression its first iterator.
    code_->positional_count = frame_->kind == ScopeKind::Class ? 2 : 1;
    code_->parameter_names.assign(static_cast<size_t>(code_->positional_count), EML_NAME("."));
    allocate(code_->positional_count);
    if (frame_->class_cell != nullptr) variable(frame_->class_cell).index = 1;
    return;
  }
  for (const Node* parameter :
       in_register_order(frame_->kind == ScopeKind::Module ? Nodes{} : frame_->node->params())) {
    const Symbol* symbol = resolve(parameter->text);
    variable(symbol).index = allocate();
    note_bound(symbol);
    code_->parameter_names.push_back(rt::intern(symbol->name));
    if (parameter->op == Op::PositionalOnly) ++code_->positional_only_count;
    if (parameter->op == Op::PositionalOnly || parameter->op == Op::Positional) ++code_->positional_count;
    if (parameter->op == Op::KeywordOnly) ++code_->keyword_only_count;
    code_->has_varargs |= parameter->op == Op::VarPositional;
    code_->has_varkeywords |= parameter->op == Op::VarKeyword;
  }
}

void Compiler::lay_out_frame() {
  const FrameVariables& frame = module_.variables.of_frame(frame_);
  take_parameters();
  code_->cell_count = static_cast<int32_t>(frame.captured.size());
  allocate(code_->cell_count);
  code_->bound_count = top_;
  if (code_->bound_count == code_->positional_count) code_->simple_arity = code_->positional_count;
  for (const Symbol* symbol : frame.owned) {
    if (!symbol->is_parameter) variable(symbol).index = allocate();
  }
  if (module_.traced && (frame_->kind == ScopeKind::Function || frame_->kind == ScopeKind::Lambda))
    trace_record_ = allocate();
  code_->variable_count = top_;
  if (frame_->kind == ScopeKind::Module && module_.options.registers != nullptr) {
    module_.main_code = code_;
    code_->kept_count = top_;
    code_->shared.resize(static_cast<size_t>(top_));
    for (const Symbol* symbol : frame.owned) code_->stable.push_back(variable(symbol).is_stable);
  }
  mark_line();
  if (trace_record_ != kNoRegister) trace_call();
  for (const Symbol* symbol : frame.owned) {
    if (variable(symbol).storage == Storage::Cell && symbol->owner == frame_)
      emit(Opcode::MakeCell, variable(symbol).index);
  }
}

void Compiler::compile_module_body() {
  Nodes body = frame_->node->body();
  const Node* last =
      module_.options.interactive && !body.empty() && body.back()->is(Kind::Expr) ? body.back() : nullptr;
  compile_block(body.first(body.size() - (last != nullptr ? 1 : 0)));
  emit_return(last != nullptr ? evaluate(last->value()) : constant(Value::none()));
}

void Compiler::compile_class_body() {
  const auto define = [&](std::string_view name, Value value) {
    emit(Opcode::SetItem, 0, constant_name(name), constant(value));
  };
  define("__module__", code_->module->name);
  define("__qualname__", code_->qualified_name);
  if (!code_->doc.is_none()) define("__doc__", code_->doc);
  compile_block(frame_->node->body());
  emit_return(constant(Value::none()));
}

// The call returns the generator at once. What follows runs when it is first resumed.
void Compiler::begin_generator() {
  const int32_t entry = add_entry({.place = Entry::Place::Resume, .saved = top_});
  const int32_t record = top_;
  if (trace_record_ != kNoRegister) push_copy(trace_record_);
  const Operand generator = result(kAnywhere, top_);
  emit(Opcode::MakeGenerator, generator.index, {}, entry);
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Return}, {record, generator.kept()});
  emit(Opcode::Return, {}, generator, top_);
  top_ = record;
  code_->entries[entry].target = static_cast<uint32_t>(here());
  mark_line();
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Resume}, {trace_record_});
}

void Compiler::compile_function_body() {
  const Node* node = frame_->node;
  if (code_->is_generator) begin_generator();
  // A handler would change when a generator needs closing, so there the viewer goes without.
  const bool reports_unwinding = trace_record_ != kNoRegister && !code_->is_generator;
  const int32_t handler = reports_unwinding ? open_handler(top_) : kNoHandler;
  if (node->is(Kind::Lambda)) {
    emit_return(evaluate(node->value()));
  } else {
    compile_block(node->body());
    emit_return(constant(Value::none()));
  }
  if (reports_unwinding) {
    begin_handler(handler);
    trace({.event = TraceSite::Event::Unwind}, {trace_record_});
    emit(Opcode::Raise, {}, top_ - 1, {}, 1);
  }
}

void Compiler::compile_generator_expression() {
  begin_generator();
  nest_loops(frame_->node, 0, true, [&] {
    const int32_t place = top_;
    emit_yield(push(frame_->node->value()), false);
    drop_to(place);
  });
  emit_return(constant(Value::none()));
}

void Compiler::emit_return(Operand value) {
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Return}, {trace_record_, value.kept()});
  // A function's own variable is about to be released anyway.
  const bool can_be_taken = value.index >= code_->kept_count;
  emit(Opcode::Return, {}, {value.index, can_be_taken}, top_);
  reachable_ = false;
}

void Compiler::push_defaults(const Node* node) {
  const Nodes parameters = node->has_field(Field::Params) ? node->params() : Nodes{};
  const int32_t positional = top_;
  for (const Node* parameter : parameters) {
    if (parameter->op != Op::KeywordOnly && parameter->value() != nullptr) push(parameter->value());
  }
  if (const int32_t count = top_ - positional; count != 0) {
    emit(Opcode::MakeTuple, result(kAnywhere, positional).index, positional, count);
  } else {
    push_copy(constant(Value::none()));
  }
  const int32_t keywords = top_;
  for (const Node* parameter : parameters) {
    if (parameter->op != Op::KeywordOnly || parameter->value() == nullptr) continue;
    push_copy(constant(attribute_name(parameter->text)));
    push(parameter->value());
  }
  if (top_ != keywords) {
    call_helper(Helper::MakeDict, keywords);
  } else {
    push_copy(constant(Value::none()));
  }
}

Operand Compiler::make_closure(const Node* node, std::string_view name) {
  const Scope* scope = module_.program.scopes->scope_of(node);
  const Symbol* named = node->is_definition() ? resolve(name) : nullptr;
  std::string qualified(name);
  if (frame_->kind != ScopeKind::Module && (named == nullptr || named->owner->kind != ScopeKind::Module)) {
    const bool in_function = frame_->kind == ScopeKind::Function || frame_->kind == ScopeKind::Lambda;
    qualified = qualified_name_ + (in_function ? ".<locals>." : ".") + qualified;
  }
  const int32_t mark = top_;
  push_copy(constant(disguise(Compiler(module_, scope, std::move(qualified)).compile())));
  push_defaults(node);
  for (const Symbol* symbol : module_.variables.of_frame(scope).captured) push_copy(register_of(symbol));
  return call_helper(Helper::MakeFunction, mark);
}

// Each decorator's call window is open, from `mark` on, and the definition is the top temporary.
void Compiler::decorate_and_store(const Node* node, int32_t mark) {
  const Nodes decorators = node->decorators();
  for (size_t i = decorators.size(); i-- > 0;) {
    offset_ = decorators[i]->range.begin;
    if (decorators[i]->has(kAdded)) {
      call_helper(Helper::MakeCache, top_ - 1);
    } else {
      close_window(top_ - 3, kAnywhere);
    }
  }
  store(resolve(node->text), {mark, true});
  top_ = mark;
}

void Compiler::define_function(const Node* node) {
  const int32_t mark = top_;
  for (const Node* decorator : node->decorators()) {
    if (!decorator->has(kAdded)) open_window(decorator);
  }
  offset_ = node->name_at;
  make_closure(node, node->text);
  decorate_and_store(node, mark);
  if (!module_.traced || frame_->kind == ScopeKind::Class) return;
  TraceSite site{
      .event = TraceSite::Event::Def, .name = std::string(node->text), .detail = std::string(temperature_of(node))};
  for (const Node* parameter : node->params()) site.names.emplace_back(parameter->text);
  offset_ = node->name_at;
  trace(std::move(site));
}

// These get slots, in the order that `__init__` and the other methods first store them.
Ref Compiler::names_stored_on_self(const Node* node) {
  std::vector<Value> names;
  const auto note = [&](const Node* target, std::string_view self, const auto& recurse) -> void {
    if (target->is(Kind::Tuple) || target->is(Kind::List)) {
      for (const Node* item : target->children()) recurse(item, self, recurse);
    }
    if (!target->is(Kind::Attribute) || !target->value()->is(Kind::Name) || target->value()->text != self) return;
    const Value name = rt::intern(mangle(node->text, target->text));
    if (names.size() < rt::kLongestLayout && std::find(names.begin(), names.end(), name) == names.end())
      names.push_back(name);
  };
  for (Node* method : node->body()) {
    if (!method->is(Kind::FunctionDef) || method->params().empty()) continue;
    const std::string_view self = method->params()[0]->text;
    walk(method, [&](const Node* inner) {
      if (inner->is(Kind::AnnAssign)) note(inner->target(), self, note);
      for (const Node* target : inner->is(Kind::Assign) ? inner->targets() : Nodes{}) note(target, self, note);
      return inner->is_statement() || inner->is(Kind::Sequence) || inner->is(Kind::ExceptHandler) ||
             inner->is(Kind::MatchCase);
    });
  }
  return rt::make_tuple(names);
}

void Compiler::define_class(const Node* node) {
  const int32_t mark = top_;
  for (const Node* decorator : node->decorators()) open_window(decorator);
  offset_ = node->name_at;
  const int32_t first = make_closure(node, node->text).index;
  push_copy(constant_name(node->text));
  settle(evaluate_sequence(node->args(), Opcode::MakeTuple, kAnywhere), first + 2);
  push_copy(constant(names_stored_on_self(node)));
  push_keywords(node->keywords(), first);
  offset_ = node->name_at;
  call_helper(Helper::BuildClass, first);
  decorate_and_store(node, mark);
  if (!module_.traced) return;
  TraceSite site{.event = TraceSite::Event::Class, .name = std::string(node->text)};
  for (const Node* member : node->body()) {
    if (member->is(Kind::FunctionDef)) site.names.emplace_back(member->text);
  }
  trace(std::move(site));
}

}  // namespace eml::vm
