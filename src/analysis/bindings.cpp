#include "analysis/bindings.h"

#include <algorithm>

namespace eml {

Bindings::Bindings(const Scopes& scopes) : writes_(scopes.symbols().size()) {
  for (const Symbol& symbol : scopes.symbols()) {
    // Each `super` is also a reference to this.
    if (symbol.name == "__class__") continue;
    for (const Reference& reference : symbol.references) {
      symbols_.emplace(reference.node, &symbol);
      if (reference.access == Access::Write) writes_[symbol.id].push_back(reference.node);
    }
  }
  walk(scopes.module()->node, [&](const Node* node) {
    if (node->is(Kind::Assign)) {
      for (Node* target : node->targets()) add_target(target, node, node->value());
    } else if (node->is(Kind::Import) || node->is(Kind::ImportFrom)) {
      for (const Node* alias : node->children()) binders_.emplace(alias, node);
    } else if (node->has_field(Field::Target) && node->target()) {
      add_target(node->target(), node,
                 node->is(Kind::AnnAssign) || node->is(Kind::NamedExpr) ? node->value() : nullptr);
    }
    return true;
  });
}

void Bindings::add_target(Node* target, const Node* binder, const Node* value) {
  binders_.emplace(target, binder);
  if (value) values_.emplace(target, value);
  if (!target->is(Kind::Tuple) && !target->is(Kind::List) && !target->is(Kind::Starred)) return;
  const auto is_starred = [](const Node* item) { return item->is(Kind::Starred); };
  const bool is_parallel = value && value->is(Kind::Tuple) && value->count == target->count &&
                           std::ranges::none_of(value->children(), is_starred) &&
                           std::ranges::none_of(target->children(), is_starred);
  for (std::uint32_t i = 0; i < target->count; ++i)
    add_target(target->slots[i], nullptr, is_parallel ? value->slots[i] : nullptr);
}

const Symbol* Bindings::symbol_of(const Node* name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? nullptr : found->second;
}

const Node* Bindings::binder_of(const Node* target) const {
  const auto found = binders_.find(target);
  return found == binders_.end() ? nullptr : found->second;
}

const Node* Bindings::value_of(const Node* target) const {
  const auto found = values_.find(target);
  return found == values_.end() ? nullptr : found->second;
}

}  // namespace eml
