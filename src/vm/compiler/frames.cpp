// Whole frames: those of modules, functions and class bodies, and what all frames share.
#include <algorithm>

#include "analysis/rules.h"
#include "vm/compiler/compiler.h"
#include "vm/interpreter/core.h"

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

uint32_t future_flags_of(const Node* module) {
  for (const Node* statement : module->body().first(future_prologue(module))) {
    for (const Node* alias : statement->is(Kind::ImportFrom) ? statement->children() : Nodes{}) {
      if (alias->text == "annotations") return kFutureAnnotations;
    }
  }
  return 0;
}

bool is_inside_function(const Scope* scope) {
  while (scope->parent != nullptr && scope->parent->kind == ScopeKind::Class) scope = scope->parent;
  return scope->parent != nullptr && scope->parent->kind != ScopeKind::Module;
}

}  // namespace

bool is_instrumented(const CompileOptions& options) {
  return (options.is_observed && (core.options.observer != nullptr || core.marks_lines)) ||
         (options.counts_steps && core.options.max_steps != 0);
}

Ref compile_program(const Program& program, const CompileOptions& options) {
  EML_ASSERT(program.ok());
  const uint32_t future_flags = options.future_flags | future_flags_of(program.module);
  ModuleContext module{.program = program,
                       .options = options,
                       .variables = Variables(program, (future_flags & kFutureAnnotations) != 0),
                       .filename = rt::make_str(program.source.name()),
                       .future_flags = future_flags,
                       .is_traced = options.is_observed && core.options.observer != nullptr,
                       .marks_lines = options.is_observed && core.marks_lines,
                       .counts_steps = options.counts_steps && core.options.max_steps != 0,
                       .bound = std::vector<bool>(program.scopes->symbols().size())};
  return Compiler(module, program.scopes->module(), "<module>", "<module>", "", nullptr).compile_module();
}

Compiler::Compiler(ModuleContext& module, const Scope* scope, std::string_view name, std::string qualified_name,
                   std::string prefix, std::vector<std::string_view>* stored_on_self)
    : Emitter(module.program.source),
      module_(module),
      frame_(scope),
      scope_(scope),
      qualified_name_(std::move(qualified_name)),
      prefix_(std::move(prefix)),
      stored_on_self_(stored_on_self),
      first_trail_size_(module.bound_trail.size()) {
  const bool has_mapping = scope->kind == ScopeKind::Module || scope->kind == ScopeKind::Class;
  const uint32_t begin = scope->kind == ScopeKind::Module ? 0 : scope->node->range.begin;
  range_ = {begin, begin};
  code_->name = rt::intern(name);
  code_->qualified_name = rt::make_str(qualified_name_);
  code_->filename = module.filename;
  code_->first_line = module.program.source.line_of(begin);
  code_->is_hidden = module.options.is_hidden;
  code_->is_observed = module.options.is_observed;
  code_->code_flags = module.future_flags;
  if (!has_mapping) code_->code_flags |= kOptimized | kNewLocals | (is_inside_function(scope) ? uint32_t{kNested} : 0);
  if (has_mapping) add_variable({});
}

// The compiler of a frame directly inside this one.
Compiler Compiler::nested(const Scope* scope, std::string_view name) {
  const bool is_named = scope->kind == ScopeKind::Function || scope->kind == ScopeKind::Class;
  const Symbol* symbol = is_named ? module_.program.scopes->resolve(scope->defined_in(), name) : nullptr;
  const bool is_global = symbol != nullptr && symbol->owner->kind == ScopeKind::Module;
  std::string qualified = (is_global ? "" : prefix_) + std::string(name);
  const bool has_locals = scope->kind == ScopeKind::Function || scope->kind == ScopeKind::Lambda;
  std::string prefix = scope->kind == ScopeKind::Annotation ? prefix_ : qualified + (has_locals ? ".<locals>." : ".");
  const bool is_class_member = frame_->kind == ScopeKind::Class;
  return {module_,
          scope,
          name,
          std::move(qualified),
          std::move(prefix),
          is_class_member ? &own_attributes_ : stored_on_self_};
}

// An empty name is one that the program cannot see.
int32_t Compiler::add_variable(std::string_view name) {
  code_->variables.push_back({.name = name.empty() ? nullptr : rt::intern(name)});
  return allocate();
}

// Follows the parameters with the other variables, and then `hidden_count` more, the first of which it returns.
int32_t Compiler::lay_out_frame(int32_t hidden_count) {
  const FrameVariables& frame = module_.variables.of_frame(frame_);
  code_->cell_count = static_cast<int32_t>(frame.captured.size());
  for (const Symbol* symbol : frame.captured) code_->free_names.push_back(rt::intern(symbol->name));
  for (const Symbol* symbol : frame.owned) {
    Variable& found = variable(symbol);
    if (!symbol->is_parameter) found.index = add_variable(symbol->name);
    code_->variables[found.index].is_cell = found.storage == Storage::Cell;
    code_->variables[found.index].is_of_comprehension = symbol->owner != frame_;
  }
  if (module_.is_traced && (frame_->kind == ScopeKind::Function || frame_->kind == ScopeKind::Lambda))
    trace_record_ = add_variable({});
  for (int32_t i = 0; i < hidden_count; ++i) add_variable({});
  code_->variable_count = top_;
  mark_line();
  if (trace_record_ != kNoRegister) trace_call();
  for (const Symbol* symbol : frame.owned) {
    if (variable(symbol).storage == Storage::Cell && symbol->owner == frame_)
      emit(Opcode::MakeCell, variable(symbol).index);
  }
  flag_since(0, Instruction::kSilent);
  return top_ - hidden_count;
}

Ref Compiler::finish() {
  forget_bound_since(first_trail_size_);
  return take_code();
}

Ref Compiler::docstring() const { return module_.options.optimize < 2 ? docstring_of(frame_->node->body()) : Ref(); }

Ref Compiler::compile_module() {
  const Nodes body = frame_->node->body();
  const CompileMode mode = module_.options.mode;
  const Node* last =
      mode == CompileMode::Expression && !body.empty() && body.back()->is(Kind::Expr) ? body.back() : nullptr;
  lay_out_frame();
  if (module_.options.allows_await && awaits(frame_->node)) {
    code_->code_flags |= kCoroutine;
    begin_generator();
  }
  const int32_t first = here();
  prepare_annotations();
  if (frame_->annotations != nullptr && !annotations_are_text()) store_local("__annotate__", make_annotate(frame_));
  if (Ref doc = mode == CompileMode::Module ? docstring() : Ref()) store_local("__doc__", constant(std::move(doc)));
  if (module_.program.temporal_use) {
    const int32_t window = open_library_window("_eml", "define_temporal_runtime");
    discard(close_window(window, kAnywhere));
    top_ = window;
  }
  flag_since(first, Instruction::kSilent);
  compile_block(body.first(body.size() - (last != nullptr ? 1 : 0)));
  emit_return(last != nullptr ? evaluate(last->value()) : constant_none(), last == nullptr);
  return finish();
}

Ref Compiler::compile_class_body() {
  const Node* node = frame_->node;
  stored_on_self_ = nullptr;
  code_->is_class_body = true;
  lay_out_frame();
  store_local("__module__", load_global("__name__", true, kAnywhere));
  store_local("__qualname__", constant(code_->qualified_name));
  store_local("__firstlineno__", constant_int(code_->first_line));
  if (const int32_t mark = top_; !node->type_params().empty()) {
    for (const Symbol* parameter : frame_->parent->symbols) load_stored(parameter, kAnywhere);
    pack_tuple(mark);
    store_local("__type_params__", {mark, true});
  }
  if (frame_->dict_cell != nullptr) store(frame_->dict_cell, 0);
  prepare_annotations();
  if (Ref doc = docstring()) store_local("__doc__", constant(std::move(doc)));
  compile_block(node->body());

  const int32_t first = here();
  if (frame_->annotations != nullptr && !annotations_are_text())
    store_local("__annotate_func__", make_annotate(frame_));
  std::sort(own_attributes_.begin(), own_attributes_.end());
  own_attributes_.erase(std::unique(own_attributes_.begin(), own_attributes_.end()), own_attributes_.end());
  std::vector<Value> names;
  names.reserve(own_attributes_.size());
  for (const std::string_view name : own_attributes_) names.emplace_back(rt::intern(name));
  store_local("__static_attributes__", constant(rt::make_tuple(names)));
  if (frame_->dict_cell != nullptr) store_local("__classdictcell__", variable(frame_->dict_cell).index);
  const Operand cell = frame_->class_cell != nullptr ? variable(frame_->class_cell).index : constant_none();
  if (frame_->class_cell != nullptr) store_local("__classcell__", cell);
  emit_return(cell);
  flag_since(first, Instruction::kSilent);
  return finish();
}

void Compiler::take_parameters() {
  for (const Node* parameter : in_register_order(frame_->node->params())) {
    const Symbol* symbol = resolve(parameter->text);
    variable(symbol).index = add_variable(symbol->name);
    note_bound(symbol);
    if (parameter->op == Op::PositionalOnly) ++code_->positional_only_count;
    if (parameter->op == Op::PositionalOnly || parameter->op == Op::Positional) ++code_->positional_count;
    if (parameter->op == Op::KeywordOnly) ++code_->keyword_only_count;
    if (parameter->op == Op::VarPositional) code_->code_flags |= kVarargs;
    if (parameter->op == Op::VarKeyword) code_->code_flags |= kVarKeywords;
  }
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
  flag_since(0, Instruction::kSilent);
  top_ = record;
  const int32_t resumption = here();
  code_->entries[entry].target = static_cast<uint32_t>(resumption);
  mark_line();
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Resume}, {trace_record_});
  flag_since(resumption, Instruction::kSilent);
}

Ref Compiler::compile_function() {
  const Node* node = frame_->node;
  if (frame_->defined_in()->kind == ScopeKind::Class) code_->code_flags |= kMethod;
  if (node->has(kAsync)) code_->code_flags |= frame_->is_generator ? kAsyncGenerator : kCoroutine;
  if (!node->has(kAsync) && frame_->is_generator) code_->code_flags |= kGenerator;
  if (Ref doc = node->is(Kind::Lambda) ? Ref() : docstring()) {
    code_->doc = std::move(doc);
    code_->code_flags |= kHasDocstring;
  }
  take_parameters();
  lay_out_frame();
  if (code_->has(kSuspends)) begin_generator();
  // A handler would change when a generator needs closing, so there the viewer goes without.
  const bool reports_unwinding = trace_record_ != kNoRegister && !code_->has(kSuspends);
  const int32_t handler = reports_unwinding ? open_handler(top_) : kNoHandler;
  if (node->is(Kind::Lambda)) {
    range_ = node->value()->range;
    emit_return(evaluate(node->value()));
  } else {
    compile_block(node->body());
    emit_return(constant_none(), true);
  }
  if (reports_unwinding) {
    begin_handler(handler);
    const int32_t first = here();
    trace({.event = TraceSite::Event::Unwind}, {trace_record_});
    flag_since(first, Instruction::kSilent);
    raise_again(top_ - 1);
  }
  return finish();
}

void Compiler::emit_return(Operand value, bool is_silent) {
  if (trace_record_ != kNoRegister) trace({.event = TraceSite::Event::Return}, {trace_record_, value.kept()});
  emit(Opcode::Return, {}, value, top_).flags |= is_silent ? Instruction::kSilent : 0;
  reachable_ = false;
}

}  // namespace eml::vm
