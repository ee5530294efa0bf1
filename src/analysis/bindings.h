#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "analysis/scopes.h"

namespace eml {

// The symbol table seen from the tree: which variable a node names, and what a binding gives it.
class Bindings {
 public:
  explicit Bindings(const Scopes& scopes);

  // For the node of any Reference, else null.
  const Symbol* symbol_of(const Node* name) const;
  // The nodes that bind the variable, in order.
  const std::vector<const Node*>& writes_of(const Symbol& symbol) const { return writes_[symbol.id]; }
  // The Assign, AnnAssign, AugAssign, NamedExpr, WithItem, ExceptHandler, For, Comprehension or Alias whose whole
  // target is `target`, or null.
  const Node* binder_of(const Node* target) const;
  // The expression that is assigned to `target` as it is, alone or in `a, b => b, a`. Else null.
  const Node* value_of(const Node* target) const;
  // The Import or ImportFrom that holds `alias`.
  const Node* import_of(const Node* alias) const { return binders_.at(alias); }
  // Whether something is assigned to `node`, alone or by unpacking.
  bool is_stored(const Node* node) const { return binders_.contains(node); }

 private:
  void add_target(Node* target, const Node* binder, const Node* value);

  std::vector<std::vector<const Node*>> writes_;
  std::unordered_map<const Node*, const Symbol*> symbols_;
  std::unordered_map<const Node*, const Node*> binders_;  // null for a part of a target
  std::unordered_map<const Node*, const Node*> values_;
};

// A list, set or dict that the expression itself makes.
inline bool is_new_container(const Node* value) {
  return value->is(Kind::List) || value->is(Kind::Set) || value->is(Kind::Dict) || value->is(Kind::ListComp) ||
         value->is(Kind::SetComp) || value->is(Kind::DictComp);
}

// Whether a decorator is `@name`, `@module.name` or a call of either.
inline bool is_decorator(const Node* decorator, std::string_view name) {
  const Node* named = decorator->is(Kind::Call) ? decorator->callee() : decorator;
  return (named->is(Kind::Name) || named->is(Kind::Attribute)) && named->text == name;
}

inline bool has_decorator(const Node* definition, std::string_view name) {
  for (const Node* decorator : definition->decorators()) {
    if (is_decorator(decorator, name)) return true;
  }
  return false;
}

// The String that opens the body of a module, class or function, or null.
inline const Node* docstring_of(const Node* owner) {
  const Node* first = owner->body().empty() ? nullptr : owner->body().front();
  return first && first->is(Kind::Expr) && first->value()->is(Kind::String) ? first->value() : nullptr;
}

}  // namespace eml
