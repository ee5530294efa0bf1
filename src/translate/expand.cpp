#include "translate/expand.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/builtin_names.h"
#include "analysis/decorators.h"
#include "analysis/rules.h"
#include "base/embedded.h"
#include "syntax/literals.h"
#include "translate/list_alias.h"

namespace eml {
namespace {

std::string_view module_behind(std::string_view name) { return name == "np" ? "numpy" : name; }

class Expander {
 public:
  Expander(Program& program, const LoadOptions& options)
      : program_(program), arena_(program.arena), options_(options) {}

  void run() {
    rewrite(program_.module);
    Diagnostics faults;
    build_scopes(faults);
    bool changed = demote_unknown_decorators();
    changed |= alias_list(program_, options_.aliases_list);
    changed |= add_imports();
    if (changed) build_scopes(faults);
    program_.diagnostics.insert(program_.diagnostics.end(), faults.begin(), faults.end());
  }

 private:
  void build_scopes(Diagnostics& faults) {
    faults.clear();
    program_.scopes = std::make_unique<Scopes>(program_.module, arena_, faults);
  }

  bool is_bound_earlier(std::string_view name) const {
    return std::ranges::find(options_.bound, name) != options_.bound.end();
  }

  Node* builtin(std::string_view name, Range range) { return arena_.leaf(Kind::Name, range, name, kBuiltin); }

  Node* member(std::string_view module, std::string_view name, Range range) {
    Node* node = arena_.make(Kind::Attribute, range, {builtin(module, range)});
    node->text = name;
    return node;
  }

  Node* call(Node* callee, std::initializer_list<Node*> args, Node* keywords = nullptr) {
    return arena_.make(Kind::Call, callee->range, {callee, arena_.sequence(args), keywords});
  }

  static void replace(Node* node, const Node* replacement, std::uint32_t flags = 0) {
    *node = *replacement;
    node->flags = kNotation | flags;
  }

  void rewrite(Node* node) {
    for (Node* child : node->children()) {
      if (child && child->count > 0) rewrite(child);
    }
    const Range range = node->range;
    switch (node->kind) {
      case Kind::FunctionDef:
        if (node->has(kCold | kHot | kTemporal)) rewrite_decorators(node);
        [[fallthrough]];
      case Kind::ClassDef:
        if (!node->decorators().empty()) decorated_.push_back(node);
        return;
      case Kind::Output: {
        Node* end = node->right() ? arena_.make(Kind::Keyword, node->right()->range, {node->right()}) : nullptr;
        if (end) end->text = "end";
        Node* print = call(builtin("print", range), {node->value()}, end ? arena_.sequence({end}) : nullptr);
        return replace(node, arena_.make(Kind::Expr, range, {print}));
      }
      case Kind::InclusiveRange:
        refuse_fraction(node->lower());
        refuse_fraction(node->upper());
        return replace(node, call(builtin("range", range), {node->lower(), one_past(node->upper())}));
      case Kind::Sum:
        return replace(node, call(builtin("sum", range), {arena_.make(Kind::GeneratorExp, range, node->children())}),
                       kFromSum);
      case Kind::Matrix:
      case Kind::Transpose:
        if (!program_.numpy_use) program_.numpy_use = range;
        return replace(node,
                       call(member("np", node->is(Kind::Matrix) ? "array" : "transpose", range), {node->value()}));
      default: return;
    }
  }

  void refuse_fraction(const Node* bound) {
    const Node* literal = number_literal(bound);
    if (!literal || !literal->is(Kind::Float)) return;
    program_.diagnostics.push_back({Code::RangeNonInteger, bound->range, "the bounds of a range must be integers"});
  }

  Node* one_past(Node* bound) {
    if (Node* folded = stepped_integer(arena_, bound, 1)) return folded;
    if (bound->is(Kind::BinOp) && bound->op == Op::Subtract && is_literal_one(bound->right())) return bound->left();
    Node* sum = arena_.make(Kind::BinOp, bound->range, {bound, arena_.leaf(Kind::Integer, bound->range, "1")});
    sum->op = Op::Add;
    return sum;
  }

  void rewrite_decorators(Node* function) {
    std::vector<Node*> kept;
    for (Node* decorator : function->decorators()) {
      const std::uint32_t notation = notation_of(decorator);
      if (notation == kHot) {
        if (!function->has(kHot)) continue;
        function->slot(Field::Remarks) = arena_.sequence({arena_.leaf(Kind::Remark, decorator->range, kHotRemark)});
      } else if (notation == kCold) {
        if (function->has(kAsync)) continue;
        kept.push_back(member("functools", "cache", decorator->range));
        kept.back()->flags = kAdded;
      } else {
        if (notation == kTemporal && !program_.temporal_use) program_.temporal_use = decorator->range;
        kept.push_back(notation == kTemporal && decorator->is(Kind::Name) ? call(decorator, {}) : decorator);
      }
    }
    function->slot(Field::Decorators) = arena_.sequence(kept);
  }

  // Turns each decorator that names nothing into a comment. Whether there was one.
  bool demote_unknown_decorators() {
    if (decorated_.empty() || program_.scopes->has_star_import()) return false;
    std::unordered_set<std::string_view> bound(options_.bound.begin(), options_.bound.end());
    for (const Symbol& symbol : program_.scopes->symbols()) {
      const auto binding = std::ranges::find(symbol.references, Access::Write, &Reference::access);
      if (binding != symbol.references.end()) bound.insert(binding->node->text);
    }
    if (program_.temporal_use) bound.insert("temporal_loop");
    bool changed = false;
    for (Node* definition : decorated_) {
      std::vector<Node*> remarks(definition->remarks().begin(), definition->remarks().end());
      std::vector<Node*> kept;
      for (Node* decorator : definition->decorators()) {
        const Node* name = bare_name(decorator);
        if (!name || name->has(kQuoted | kBuiltin) || is_builtin_name(name->text) || bound.contains(name->text)) {
          kept.push_back(decorator);
          continue;
        }
        remarks.push_back(
            arena_.leaf(Kind::Remark, decorator->range, arena_.keep("# @" + to_python(program_, decorator))));
        program_.diagnostics.push_back({Code::UnknownDecorator, name->range,
                                        "nothing defines @" + std::string(name->text) + ", so it becomes a comment"});
        changed = true;
      }
      definition->slot(Field::Remarks) = arena_.sequence(remarks);
      definition->slot(Field::Decorators) = arena_.sequence(kept);
    }
    return changed;
  }

  // Flags the names that a variable hides, and imports what the notation needs. Whether the scopes must be rebuilt.
  bool add_imports() {
    const Scopes& scopes = *program_.scopes;
    const Node* functools_import = plain_import_of(program_, "functools");
    const Node* numpy_import = plain_import_of(program_, "np");
    // In the order of the import lines: `from builtins`, then `import`.
    std::set<std::tuple<bool, std::string_view, bool>> needed;
    for (const Reference& use : scopes.notation_names()) {
      const std::string_view name = use.node->text;
      const bool is_module = name == "np" || name == "functools";
      const Node* import = name == "np" ? numpy_import : is_module ? functools_import : nullptr;
      const Symbol* variable = scopes.visible(use.scope, name);
      if (variable && import && variable->owner == scopes.module()) {
        if (import->range.end <= use.node->range.begin) continue;
        variable = nullptr;
      }
      // `from numpy import *` brings a different sum.
      const bool is_hidden = variable || is_bound_earlier(name) || (name == "sum" && scopes.has_star_import());
      if (is_hidden) use.node->flags |= kShadowed;
      if (is_hidden || is_module) needed.emplace(is_module, name, is_hidden);
    }
    if (needed.empty()) return false;

    program_.fresh_prefix = kFreshPrefix;
    for (const Symbol& symbol : scopes.symbols()) {
      if (!symbol.name.starts_with(program_.fresh_prefix)) continue;
      program_.fresh_prefix = symbol.name.substr(0, symbol.name.find_first_not_of('_', kFreshPrefix.size()));
      program_.fresh_prefix += '_';
    }

    const Nodes body = program_.module->body();
    std::vector<Node*> statements(body.begin(), body.end());
    auto place = statements.begin() + static_cast<std::ptrdiff_t>(future_prologue(program_.module));
    bool changed = false;
    for (const auto& [is_module, name, is_hidden] : needed) {
      Node* import = import_of(is_module, name, is_hidden);
      // A program that goes on to name the module itself depends on this import like any other.
      const bool is_named = !is_hidden && scopes.resolve(scopes.module(), name);
      import->flags = is_named ? kNotation : kNotation | kAdded;
      changed |= is_named;
      place = statements.insert(place, import) + 1;
    }
    program_.module->slot(Field::Body) = arena_.sequence(statements);
    return changed;
  }

  Node* import_of(bool is_module, std::string_view name, bool is_hidden) {
    const std::string_view bound = is_hidden ? arena_.keep(program_.fresh_prefix + std::string(name)) : name;
    Node* alias = arena_.make(Kind::Alias, {}, {arena_.leaf(Kind::Name, {}, bound)});
    alias->text = module_behind(name);
    alias->flags = alias->text == bound ? 0U : kRenamed;
    Node* import = arena_.make(is_module ? Kind::Import : Kind::ImportFrom, {}, {alias});
    if (!is_module) import->text = "builtins";
    return import;
  }

  Program& program_;
  Arena& arena_;
  const LoadOptions& options_;
  std::vector<Node*> decorated_;
};

}  // namespace

void expand(Program& program, const LoadOptions& options) { Expander(program, options).run(); }

const Node* plain_import_of(const Program& program, std::string_view name) {
  const Symbol* symbol = program.scopes->resolve(program.scopes->module(), name);
  if (!symbol || !symbol->is_bound) return nullptr;
  const Node* first = nullptr;
  std::ptrdiff_t imports = 0;
  for (const Node* statement : program.module->body()) {
    if (!statement->is(Kind::Import)) continue;
    for (const Node* alias : statement->children()) {
      if (alias->text != module_behind(name) || alias->target()->text != name) continue;
      if (imports++ == 0) first = statement;
    }
  }
  const auto changes = [](const Reference& reference) { return reference.access != Access::Read; };
  return std::ranges::count_if(symbol->references, changes) == imports ? first : nullptr;
}

std::string_view temporal_runtime() { return *find_embedded("temporal_runtime.py"); }

}  // namespace eml
