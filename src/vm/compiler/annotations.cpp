// What Python evaluates only on demand: annotations, the bounds and defaults of type parameters, and aliases' values.
// Each becomes a function of one argument, an annotationlib.Format.
#include <algorithm>

#include "vm/compiler/annotation_text.h"
#include "vm/compiler/compiler.h"

namespace eml::vm {
namespace {

constexpr int64_t kValueFormat = 1;
constexpr int64_t kLastPlainFormat = 2;
// The numbers of the annotated statements that have run.
constexpr std::string_view kConditions = "__conditional_annotations__";

}  // namespace

void Compiler::begin_deferred() {
  const int32_t format = add_variable("format");
  code_->positional_count = code_->positional_only_count = 1;
  const int32_t mark = lay_out_frame();
  Label plain;
  jump(plain, Opcode::JumpIfGreater, format, constant_int(kLastPlainFormat), false);
  emit(Opcode::Raise, {}, apply_helper(Helper::ExceptionClass, {constant_name("NotImplementedError")}));
  bind(plain);
  top_ = mark;
}

// `*Ts` stands for the one item that unpacking it gives.
Operand Compiler::evaluate_type(const Node* node) {
  if (!node->is(Kind::Starred)) return evaluate(node);
  const int32_t place = push(node->value());
  emit(Opcode::Unpack, place, {place, true}, 1);
  return {place, true};
}

// A function that evaluates the expression, or None if that is null.
void Compiler::push_evaluator(const Node* expression, std::string_view name) {
  if (expression == nullptr) return push_copy(constant_none());
  const int32_t mark = top_;
  push_copy(constant(rt::make_tuple({Value::small(kValueFormat)})));
  const Scope* scope = module_.program.scopes->deferred_scope_of(expression);
  make_closure(nested(scope, name).compile_evaluator(), scope, mark, kDefaults);
}

Ref Compiler::compile_evaluator() {
  begin_deferred();
  emit_return(evaluate_type(frame_->node));
  return finish();
}

// The `__annotate__` of a function, class or module.
Operand Compiler::make_annotate(const Scope* owner) {
  Compiler inner = nested(owner->annotations, "__annotate__");
  if (owner->kind == ScopeKind::Function)
    inner.code_->qualified_name = rt::make_str(prefix_ + std::string(owner->node->text) + ".__annotate__");
  return make_closure(inner.compile_annotate(owner), owner->annotations, top_);
}

void Compiler::add_annotation(int32_t dict, std::string_view name, const Node* annotation) {
  if (annotation == nullptr) return;
  const int32_t mark = top_;
  range_ = annotation->range;
  const Operand value = annotations_are_text() ? constant(annotation_text(annotation)) : evaluate_type(annotation);
  emit(Opcode::SetItem, dict, constant_name(attribute_name(name)), value);
  top_ = mark;
}

Ref Compiler::compile_annotate(const Scope* owner) {
  begin_deferred();
  const int32_t dict = call_helper(Helper::MakeDict, top_).index;
  if (owner->kind == ScopeKind::Function) {
    for (const Node* parameter : owner->node->params()) add_annotation(dict, parameter->text, parameter->annotation());
    add_annotation(dict, "return", owner->node->annotation());
  }
  int64_t number = 0;
  for (const auto& [statement, is_conditional] :
       owner->kind == ScopeKind::Function ? decltype(annotated_)() : annotated_variables(owner)) {
    Label skipped;
    if (is_conditional) jump(skipped, Opcode::JumpIfIn, constant_int(number++), load_conditions(owner), false);
    top_ = dict + 1;
    add_annotation(dict, statement->target()->text, statement->annotation());
    bind(skipped);
  }
  emit_return({dict, true});
  return finish();
}

Operand Compiler::load_conditions(const Scope* owner) {
  if (owner->kind == ScopeKind::Class) return load_stored(owner->conditions_cell, kAnywhere);
  return load_global(kConditions, frame_ == owner, kAnywhere);
}

// At the start of a module or class body.
void Compiler::prepare_annotations() {
  annotated_ = annotated_variables(frame_);
  if (annotated_.empty()) return;
  if (annotations_are_text()) return perform_helper(Helper::PrepareAnnotations, {});
  std::erase_if(annotated_, [](const auto& entry) { return !entry.second; });
  if (annotated_.empty()) return;
  const Operand reached = call_helper(Helper::MakeSet, top_);
  if (frame_->kind == ScopeKind::Module) return store_local(kConditions, reached);
  store(frame_->conditions_cell, reached);
  top_ = reached.index;
}

void Compiler::compile_annotated(const Node* node) {
  const Node* target = node->target();
  if (node->value() != nullptr) {
    compile_assignment({&node->slot(Field::Target), 1}, node->value());
  } else if (!target->is(Kind::Name)) {
    discard(evaluate(target->value()));
    if (target->is(Kind::Subscript)) discard(evaluate(target->index()));
  }
  const auto found =
      std::find_if(annotated_.begin(), annotated_.end(), [&](const auto& entry) { return entry.first == node; });
  if (found == annotated_.end()) return;
  const int32_t mark = top_;
  range_ = node->range;
  if (annotations_are_text()) {
    add_annotation(load_global("__annotations__", true, kAnywhere).index, target->text, node->annotation());
  } else {
    perform_helper(Helper::SetAdd, {load_conditions(frame_), constant_int(found - annotated_.begin())});
  }
  drop_to(mark);
}

}  // namespace eml::vm
