#include "vm/compiler/variables.h"

#include <algorithm>

namespace eml::vm {
namespace {

const Scope* frame_of(const Scope* scope) {
  while (scope->kind == ScopeKind::Comprehension && !scope->is_generator) scope = scope->parent;
  return scope;
}

bool any_awaits(Nodes nodes) { return std::any_of(nodes.begin(), nodes.end(), awaits); }

}  // namespace

Variables::Variables(const Program& program, bool annotations_are_text)
    : annotations_are_text_(annotations_are_text), variables_(program.scopes->symbols().size()) {
  survey(program.module);
  for (const Scope& scope : program.scopes->scopes()) {
    for (const Symbol* symbol : scope.symbols) place(*symbol);
    place_hidden_cells(scope);
  }
  for (auto& [scope, frame] : frames_) {
    // As in CPython, cells come last and by name. locals() and finalizers show the order.
    std::vector<const Symbol*> cells;
    std::erase_if(frame.owned, [&, own = scope](const Symbol* symbol) {
      const bool is_cell =
          variables_[symbol->id].storage == Storage::Cell && !symbol->is_parameter && symbol->owner == own;
      if (is_cell) cells.push_back(symbol);
      return is_cell;
    });
    std::ranges::sort(cells, {}, &Symbol::name);
    frame.owned.insert(frame.owned.end(), cells.begin(), cells.end());
    std::sort(frame.captured.begin(), frame.captured.end(), [](const Symbol* left, const Symbol* right) {
      return left->name != right->name ? left->name < right->name : left->id < right->id;
    });
    for (size_t i = 0; i < frame.captured.size(); ++i)
      frame.capture_positions[frame.captured[i]] = static_cast<int32_t>(i);
  }
}

bool Variables::is_declared_global(const Symbol* symbol, const Scope* scope) const {
  const auto [first, last] = global_declarations_.equal_range(symbol);
  return std::any_of(first, last,
                     [&](const auto& entry) { return scope->kind == ScopeKind::Module || entry.second == scope; });
}

bool Variables::is_evaluated(const Scope* scope) const {
  for (; scope != nullptr; scope = scope->parent) {
    if (scope->deferred == Deferred::Unused || (annotations_are_text_ && scope->deferred == Deferred::Annotations))
      return false;
  }
  return true;
}

void Variables::survey(Node* node) {
  if (node->is(Kind::ExceptHandler) && node->target() != nullptr) handler_targets_.insert(node->target());
  if (node->is(Kind::NamedExpr)) walrus_targets_.insert(node->target());
  for (Node* child : node->children()) {
    if (child != nullptr && child->count != 0) survey(child);
  }
}

void Variables::place(const Symbol& symbol) {
  Variable& variable = variables_[symbol.id];
  variable.frame = frame_of(symbol.owner);
  if (symbol.owner->kind == ScopeKind::Module) variable.storage = Storage::Global;
  if (symbol.owner->kind == ScopeKind::Class) variable.storage = Storage::ClassName;
  const bool is_in_frame = variable.storage == Storage::Register;
  for (const Reference& reference : symbol.references) {
    if (is_in_frame) capture(symbol, reference.scope);
    if (reference.access == Access::Read) continue;
    if (reference.access == Access::Declare && !is_in_frame) global_declarations_.emplace(&symbol, reference.scope);
    variable.is_unbindable |= reference.access == Access::Delete || handler_targets_.contains(reference.node);
    variable.is_walrus_target |= walrus_targets_.contains(reference.node);
  }
  if (is_in_frame) frames_[variable.frame].owned.push_back(&symbol);
}

// What a class shares with the functions inside it, though the program does not name it.
void Variables::place_hidden_cells(const Scope& scope) {
  for (const Symbol* cell : {scope.class_cell, scope.dict_cell, scope.conditions_cell}) {
    if (cell == nullptr) continue;
    variables_[cell->id] = {.storage = Storage::Cell, .frame = &scope};
    frames_[&scope].owned.push_back(cell);
    for (const Reference& reference : cell->references) capture(*cell, reference.scope);
  }
  if (const Scope* owner = scope.visible_class(); owner != nullptr && owner->dict_cell != nullptr) {
    capture(*owner->dict_cell, &scope);
    if (owner->annotations == &scope) capture(*owner->conditions_cell, &scope);
  }
  if (scope.kind != ScopeKind::Class || scope.parent->deferred != Deferred::TypeParameters) return;
  for (const Symbol* parameter : scope.parent->symbols) capture(*parameter, &scope);
}

void Variables::capture(const Symbol& symbol, const Scope* from) {
  const Scope* home = frame_of(symbol.owner);
  if (frame_of(from) == home || !is_evaluated(from)) return;
  variables_[symbol.id].storage = Storage::Cell;
  for (const Scope* frame = frame_of(from); frame != home; frame = frame_of(frame->parent)) {
    FrameVariables& inner = frames_[frame];
    if (!inner.capture_positions.emplace(&symbol, 0).second) return;
    inner.captured.push_back(&symbol);
  }
}

bool awaits(const Node* node) {
  if (node == nullptr) return false;
  switch (node->kind) {
    case Kind::Await: return true;
    case Kind::FunctionDef: return any_awaits(node->decorators()) || any_awaits(node->params());
    case Kind::Lambda: return any_awaits(node->params());
    case Kind::ClassDef:
      return any_awaits(node->decorators()) || any_awaits(node->args()) || any_awaits(node->keywords());
    case Kind::GeneratorExp: return awaits(node->generators()[0]->iterable());
    default: return node->has(kAsync) || any_awaits(node->children());
  }
}

std::vector<std::pair<const Node*, bool>> annotated_variables(const Scope* owner) {
  std::vector<std::pair<const Node*, bool>> found;
  for (Node* statement : owner->annotations != nullptr ? owner->node->body() : Nodes{}) {
    walk(statement, [&](const Node* node) {
      if (node->is(Kind::AnnAssign) && node->target()->is(Kind::Name) && !node->target()->has(kParenthesized))
        found.emplace_back(node, node != statement || owner->kind == ScopeKind::Module);
      return (node->is_statement() && !node->is_definition()) || node->is(Kind::Sequence) ||
             node->is(Kind::ExceptHandler) || node->is(Kind::MatchCase);
    });
  }
  return found;
}

}  // namespace eml::vm
