#include "translate/list_alias.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace eml {
namespace {

bool encloses(const Scope* outer, const Scope* inner) {
  while (inner && inner != outer) inner = inner->parent;
  return inner != nullptr;
}

// Until a class body has set its attribute, reading the name reaches the module's variable.
std::span<const Reference> early_reads(const Symbol& attribute) {
  const std::vector<Reference>& all = attribute.references;
  const auto write = std::ranges::find(all, Access::Write, &Reference::access);
  const auto is_early = [&](const Reference& reference) {
    return reference.access == Access::Read && (write == all.end() || reference.node != write->node);
  };
  return {all.begin(), std::ranges::find_if_not(all, is_early)};
}

class ListAlias {
 public:
  ListAlias(Program& program, bool bound_earlier)
      : program_(program), scopes_(*program.scopes), bound_earlier_(bound_earlier) {}

  bool run() {
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.name == "list" && is_aliased(symbol)) aliased_.insert(&symbol);
    }
    if (aliased_.empty()) return false;
    std::unordered_set<const Node*> callees;
    walk(program_.module, [&](Node* node) {
      if (node->is(Kind::Call)) callees.insert(node->callee());
      if (node->is_definition()) note_parameters(node);
      return true;
    });
    const Symbol* global = scopes_.resolve(scopes_.module(), "list");
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.name == "lst") refuse_captured(symbol);
      const bool is_attribute = symbol.name == "list" && symbol.owner->kind == ScopeKind::Class;
      const Symbol* meant = is_attribute ? global : &symbol;
      if (!aliased_.contains(meant)) continue;
      for (const Reference& reference : is_attribute ? early_reads(symbol) : symbol.references) {
        if (!reference.node->has(kQuoted) && !callees.contains(reference.node)) rename(reference, *meant);
      }
    }
    walk(program_.module, [&](Node* node) { return adjust(node), true; });
    if (aliased_.contains(global)) {
      program_.aliases_list = true;
      std::ranges::replace(program_.declared_names, "list", "lst");
    }
    return true;
  }

 private:
  void report(Range range, std::string message) {
    program_.diagnostics.push_back({Code::AliasCollision, range, std::move(message)});
  }

  void report_once(const Node* node) {
    if (std::exchange(collided_, true)) return;
    report(node->range, "the variable 'list' becomes 'lst' in Python, so it collides with the 'lst' of this program");
  }

  bool is_aliased(const Symbol& symbol) {
    bool is_bound = bound_earlier_ && symbol.owner == scopes_.module();
    for (const Reference& reference : symbol.references) {
      const Node* node = reference.node;
      if (reference.access != Access::Write || node->has(kQuoted)) continue;
      if (node->is_definition()) {
        const Range name{node->name_at, node->name_at + 4};
        report(name, "a function or class cannot be named 'list'; rename it, or put the name in backticks");
        program_.diagnostics.back().fix = Fix{name, "`list`"};
        return false;
      }
      is_bound = true;
    }
    return is_bound && symbol.owner->kind != ScopeKind::Class;
  }

  void refuse_captured(const Symbol& lst) {
    for (const Reference& reference : lst.references) {
      for (const Scope* scope = reference.scope; scope; scope = scope == lst.owner ? nullptr : scope->parent) {
        const Symbol* list = scopes_.resolve(scope, "list");
        if (aliased_.contains(list) && list->owner == scope) report_once(reference.node);
      }
    }
  }

  void rename(const Reference& reference, const Symbol& symbol) {
    const Symbol* other = scopes_.visible(reference.scope, "lst");
    if (other && encloses(symbol.owner, other->owner)) report_once(reference.node);
    reference.node->text = "lst";
    reference.node->flags |= kAliased;
  }

  static bool takes_list(const Node* function) {
    return std::ranges::any_of(function->params(),
                               [](const Node* param) { return param->text == "list" && !param->has(kQuoted); });
  }

  void note_parameters(const Node* definition) {
    const auto initialises_list = [](const Node* node) {
      return node->is(Kind::FunctionDef) && node->text == "__init__" && takes_list(node);
    };
    if (definition->is(Kind::ClassDef) ? std::ranges::any_of(definition->body(), initialises_list)
                                       : takes_list(definition)) {
      taking_list_.insert(definition->text);
    }
  }

  // A keyword argument follows the parameter that it names, and an import must now say `as`.
  void adjust(Node* node) {
    if (node->is(Kind::Call) && taking_list_.contains(node->callee()->text)) {
      for (Node* keyword : node->keywords()) {
        if (keyword->text == "list" && !keyword->has(kQuoted)) keyword->text = "lst";
      }
    }
    if (node->is(Kind::Alias) && node->target() && node->target()->has(kAliased)) {
      if (!node->has(kRenamed) && node->text != "list") report(node->range, "write this package's name in backticks");
      node->flags |= kRenamed;
    }
  }

  Program& program_;
  const Scopes& scopes_;
  bool bound_earlier_;
  bool collided_ = false;
  std::unordered_set<const Symbol*> aliased_;
  std::unordered_set<std::string_view> taking_list_;
};

}  // namespace

bool alias_list(Program& program, bool bound_earlier) { return ListAlias(program, bound_earlier).run(); }

}  // namespace eml
