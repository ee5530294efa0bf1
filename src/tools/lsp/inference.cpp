// The values of expressions, from literals, constructors, annotations and what functions return.
#include <algorithm>
#include <utility>

#include "analysis/evident_type.h"
#include "tools/lsp/resolver.h"

namespace eml::lsp {
namespace {

using Type = Inferred::Type;

constexpr int kDeepest = 64;

Inferred instance_of(Inferred value) {
  if (value.type != Type::Class) return {};
  value.type = Type::Instance;
  return value;
}

// The first value that is known, and whether all the others are the same.
class Agreement {
 public:
  void add(Inferred value) {
    if (value && !first_) {
      first_ = std::move(value);
    } else {
      differs_ |= !value.is_certain || value.type != first_.type || value.place != first_.place || !value;
    }
  }

  Inferred result() {
    first_.is_certain &= !differs_ || first_.type == Type::Module;
    return first_;
  }

 private:
  Inferred first_;
  bool differs_ = false;
};

// The class whose method holds `scope`, or null.
const Node* class_around(const Scope* scope) {
  while (scope && scope->kind != ScopeKind::Class) scope = scope->parent;
  return scope ? scope->node : nullptr;
}

}  // namespace

Inferred Resolver::infer_in(const Document& document, const Scope* scope, const Node* expression) {
  typed_document_ = &document;
  typed_scope_ = scope;
  return infer(document, expression);
}

Inferred Resolver::infer(const Document& document, const Node* expression) {
  if (!expression || depth_ >= kDeepest) return {};
  ++depth_;
  Inferred value;
  switch (expression->kind) {
    case Kind::Name: value = value_of(variable(document, expression)); break;
    case Kind::Attribute: value = infer_member(infer(document, expression->value()), expression->text); break;
    case Kind::Call: value = infer_call(document, expression); break;
    case Kind::Await:
    case Kind::NamedExpr: value = infer(document, expression->value()); break;
    case Kind::IfExp:
    case Kind::BoolOp: {
      Agreement operands;
      for (const Node* operand : expression->children().subspan(expression->is(Kind::IfExp) ? 1 : 0))
        operands.add(infer(document, operand));
      value = operands.result();
      break;
    }
    default: value = builtin_instance(evident_type(expression));
  }
  --depth_;
  return value;
}

Inferred Resolver::builtin_instance(std::string_view name) {
  const Document* builtins = name.empty() ? nullptr : workspace_.builtins().document;
  return builtins ? instance_of(value_of(global(*builtins, name))) : Inferred{};
}

Inferred Resolver::infer_member(const Inferred& owner, std::string_view name) {
  const Definition definition = member(owner, name);
  Inferred value = value_of(definition);
  if (value.type == Type::Function && definition.owner && definition.place.node->is(Kind::FunctionDef)) {
    const Node* function = value.place.node;
    if (has_decorator(function, "property") || has_decorator(function, "cached_property")) {
      value = result_of(value.place);
    } else {
      value.is_bound = has_decorator(function, "classmethod") ||
                       (owner.type == Type::Instance && !has_decorator(function, "staticmethod"));
    }
  }
  value.is_certain &= owner.is_certain;
  return value;
}

Inferred Resolver::infer_call(const Document& document, const Node* call) {
  const Node* name = call->callee();
  if (name->is(Kind::Name) && name->text == "super") {
    const Scope* scope = &document == typed_document_ ? typed_scope_ : nullptr;
    if (const Symbol* symbol = document.bindings().symbol_of(name))
      scope = std::ranges::find(symbol->references, name, &Reference::node)->scope;
    const Node* owner = class_around(scope);
    return owner ? Inferred{.type = Type::Instance, .place = {&document, owner}, .is_super = true} : Inferred{};
  }
  const Inferred callee = infer(document, name);
  Inferred value = callee.type == Type::Function ? result_of(callee.place) : instance_of(callee);
  value.is_certain &= callee.is_certain;
  return value;
}

Inferred Resolver::result_of(Place function) {
  if (const auto [known, is_new] = results_.try_emplace(function.node); !is_new) return known->second;
  if (function.node->annotation())
    return results_[function.node] = annotated(*function.document, function.node->annotation());
  Agreement returned;
  walk(function.node->slot(Field::Body), [&](const Node* node) {
    if (node->is(Kind::Return) && node->value() && !node->value()->is(Kind::None))
      returned.add(infer(*function.document, node->value()));
    return !node->is_definition();
  });
  return results_[function.node] = returned.result();
}

Inferred Resolver::annotated(const Document& document, const Node* annotation) {
  if (annotation->is(Kind::String)) return instance_of(value_of(global(document, annotation->text)));
  if (annotation->is(Kind::Subscript)) {
    const std::string_view wrapper = annotation->value()->text;
    const bool wraps = wrapper == "Optional" || wrapper == "Final" || wrapper == "ClassVar";
    return annotated(document, wraps ? annotation->index() : annotation->value());
  }
  if (!annotation->is(Kind::BinOp)) return instance_of(infer(document, annotation));
  Agreement sides;
  for (const Node* side : annotation->children()) {
    if (!side->is(Kind::None)) sides.add(annotated(document, side));
  }
  return sides.result();
}

Inferred Resolver::value_of(const Definition& definition) {
  if (definition.module) return {.type = Type::Module, .module = definition.module};
  const auto [document, node] = definition.place;
  if (!node || depth_ >= kDeepest) return {};
  if (const auto [known, is_new] = values_.try_emplace(node); !is_new) return known->second;
  const Bindings& bindings = document->bindings();
  const Node* binder = bindings.binder_of(node);
  ++depth_;
  Agreement values;
  if (binder && binder->is(Kind::AnnAssign)) {
    Inferred declared = annotated(*document, binder->annotation());
    values.add(declared ? std::move(declared) : infer(*document, binder->value()));
  } else {
    const auto& targets = definition.owner ? members_of({document, definition.owner}).at(node->text)
                                           : bindings.writes_of(*bindings.symbol_of(node));
    for (const Node* target : targets) {
      const Node* value = bindings.value_of(target);
      if (!value || !value->is(Kind::None)) values.add(bound_value(*document, target));
    }
  }
  --depth_;
  return values_[node] = values.result();
}

Inferred Resolver::bound_value(const Document& document, const Node* target) {
  if (target->is_definition())
    return {.type = target->is(Kind::ClassDef) ? Type::Class : Type::Function, .place = {&document, target}};
  if (target->is(Kind::Param)) return parameter_value(document, target);
  const Node* binder = document.bindings().binder_of(target);
  if (!binder) return {};
  switch (binder->kind) {
    case Kind::Alias: return value_of(imported(document, binder));
    case Kind::ExceptHandler: return instance_of(infer(document, binder->test()));
    case Kind::WithItem: {
      const Inferred manager = infer(document, binder->value());
      const Inferred enter = infer_member(manager, "__enter__");
      return enter.type == Type::Function ? result_of(enter.place) : manager;
    }
    default: return infer(document, document.bindings().value_of(target));
  }
}

Inferred Resolver::parameter_value(const Document& document, const Node* param) {
  if (param->op == Op::VarPositional || param->op == Op::VarKeyword)
    return builtin_instance(param->op == Op::VarKeyword ? "dict" : "tuple");
  if (param->annotation()) return annotated(document, param->annotation());
  const Scope* scope = document.bindings().symbol_of(param)->owner;
  const Node* function = scope->node;
  if (scope->kind != ScopeKind::Function || scope->defined_in()->kind != ScopeKind::Class ||
      param != function->params().front() || has_decorator(function, "staticmethod")) {
    return {};
  }
  const bool takes_class = has_decorator(function, "classmethod") || function->text == "__new__";
  return {.type = takes_class ? Type::Class : Type::Instance, .place = {&document, scope->defined_in()->node}};
}

Inferred Resolver::function_of(const Inferred& callee) {
  if (!callee.has_class()) return callee.type == Type::Function ? callee : Inferred{};
  Inferred function = value_of(member(callee, callee.type == Type::Class ? "__init__" : "__call__"));
  if (!function && callee.type == Type::Class) function = value_of(member(callee, "__new__"));
  function.is_bound = true;
  return function.type == Type::Function ? function : Inferred{};
}

}  // namespace eml::lsp
