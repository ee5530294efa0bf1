#include "analysis/scopes.h"

#include <utility>

#include "base/text.h"

namespace eml {
namespace {

enum Role : std::uint32_t {
  kLocal = 1U << 0,
  kRead = 1U << 1,
  kParameter = 1U << 2,
  kGlobal = 1U << 3,
  kNonlocal = 1U << 4,
  kIterated = 1U << 5,  // the target of a comprehension
  kTypeParameter = 1U << 6,
  kAssignedByWalrus = 1U << 7,  // from inside this comprehension
  kImported = 1U << 8,          // as kLocal, except that a `global` may follow it
};

bool is_mangled(std::string_view class_name, std::string_view name) {
  return name.starts_with("__") && !name.ends_with("__") && name.find('.') == std::string_view::npos &&
         class_name.find_first_not_of('_') != std::string_view::npos;
}

}  // namespace

std::string mangle(std::string_view class_name, std::string_view name) {
  if (!is_mangled(class_name, name)) return std::string(name);
  return "_" + std::string(class_name.substr(class_name.find_first_not_of('_'))) + std::string(name);
}

// Notes what each scope does with each name, then decides which variable every use means.
class ScopeBuilder {
 public:
  ScopeBuilder(Scopes& result, Arena& arena, Diagnostics& diagnostics)
      : result_(result), arena_(arena), diagnostics_(diagnostics) {}

  void build(Node* module) {
    result_.table_.resize(256);
    mentions_.reserve(512);
    enter(ScopeKind::Module, module);
    visit_all(module->body());
    for (Use& use : result_.uses_) {
      const bool is_local = (use.roles & (kLocal | kImported)) != 0 && (use.roles & (kGlobal | kNonlocal)) == 0;
      if (is_local || use.scope == result_.module()) create_symbol(use);
    }
    for (const Mention& mention : mentions_) link(mention);
  }

 private:
  using Use = Scopes::Use;
  struct Mention {
    Use* use;
    Reference reference;
  };

  void report(const Node* node, std::string message) {
    diagnostics_.push_back({Code::Compile, node->range, std::move(message)});
  }

  void enter(ScopeKind kind, Node* node) {
    Scope& scope = result_.scopes_.emplace_back(Scope{.kind = kind, .parent = scope_, .node = node});
    if (scope_) scope.class_name = kind == ScopeKind::Class ? node->text : scope_->class_name;
    if (kind != ScopeKind::Annotation) result_.by_node_[node] = &scope;
    scope_ = &scope;
  }
  void leave() { scope_ = scope_->parent; }

  Use* find(const Scope* scope, std::string_view name) const { return result_.table_[result_.place_of(scope, name)]; }

  Use& use_of(const Scope* scope, std::string_view name) {
    if (is_mangled(scope->class_name, name)) name = arena_.keep(mangle(scope->class_name, name));
    Use*& entry = result_.table_[result_.place_of(scope, name)];
    if (entry) return *entry;
    entry = &result_.uses_.emplace_back(Use{scope, name});
    if (result_.uses_.size() * 2 > result_.table_.size()) {
      result_.table_.assign(result_.table_.size() * 4, nullptr);
      for (Use& use : result_.uses_) result_.table_[result_.place_of(use.scope, use.name)] = &use;
    }
    return result_.uses_.back();
  }

  Use& mention(Node* node, std::string_view name, Access access, std::uint32_t roles) {
    Use& use = use_of(scope_, name);
    use.roles |= roles;
    mentions_.push_back({&use, {node, scope_, access}});
    return use;
  }

  void read(Node* name) {
    if (name->has(kBuiltin)) return result_.notation_names_.push_back({name, scope_, Access::Read});
    mention(name, name->text, Access::Read, kRead);
    if (name->text == "super" && scope_->kind != ScopeKind::Class && !scope_->class_name.empty()) {
      mention(name, "__class__", Access::Read, 0);
    }
  }

  void store(Node* target, Access access = Access::Write, std::uint32_t roles = kLocal) {
    if (!target) return;
    if (target->is(Kind::Name)) {
      const Use& use = mention(target, target->text, access, roles);
      if ((roles & kIterated) != 0 && (use.roles & kAssignedByWalrus) != 0) {
        report(target, "a comprehension's loop cannot rebind " + in_quotes(target->text) + ", which ':=' assigns");
      }
    } else if (target->is(Kind::Attribute) || target->is(Kind::Subscript)) {
      visit(target);
    } else {
      for (Node* item : target->children()) store(item, access, roles);
    }
  }

  void declare_parameters(Nodes params, std::uint32_t role) {
    for (Node* param : params) {
      if ((use_of(scope_, param->text).roles & role) != 0)
        report(param, "duplicate parameter " + in_quotes(param->text));
      mention(param, param->text, Access::Write, kLocal | role);
    }
  }

  void declare_outer(Node* statement) {
    const bool is_global = statement->is(Kind::Global);
    const std::string word = is_global ? "global" : "nonlocal";
    if (!is_global && !scope_->parent) return report(statement, "'nonlocal' is not allowed at module level");
    for (Node* name : statement->children()) {
      const std::uint32_t roles = use_of(scope_, name->text).roles;
      if ((roles & kParameter) != 0) {
        report(name, in_quotes(name->text) + " is a parameter, so it cannot be " + word);
      } else if ((roles & (kRead | kLocal)) != 0) {
        report(name, in_quotes(name->text) + " is used before its " + word + " declaration");
      } else if ((roles & (is_global ? kNonlocal : kGlobal)) != 0) {
        report(name, in_quotes(name->text) + " cannot be both global and nonlocal");
      }
      mention(name, name->text, Access::Declare, is_global ? kGlobal : kNonlocal);
    }
  }

  void visit_all(Nodes nodes) {
    for (Node* node : nodes) visit(node);
  }

  void visit_deferred(Node* expression) {
    if (!expression) return;
    enter(ScopeKind::Annotation, expression);
    visit(expression);
    leave();
  }

  // Enters the scope of the type parameters, if there are any.
  void enter_type_parameters(Node* node) {
    if (node->type_params().empty()) return;
    enter(ScopeKind::Annotation, node);
    declare_parameters(node->type_params(), kTypeParameter);
    for (const Node* param : node->type_params()) {
      visit_deferred(param->annotation());
      visit_deferred(param->value());
    }
  }

  void visit_definition(Node* node) {
    Scope* outer = scope_;
    const bool is_class = node->is(Kind::ClassDef);
    visit_all(node->decorators());
    if (!is_class) visit_defaults(node);
    enter_type_parameters(node);
    if (is_class) {
      visit_all(node->args());
      visit_all(node->keywords());
      enter(ScopeKind::Class, node);
    } else {
      for (const Node* param : node->params()) visit_deferred(param->annotation());
      visit_deferred(node->annotation());
      enter(ScopeKind::Function, node);
      declare_parameters(node->params(), kParameter);
    }
    visit_all(node->body());
    scope_ = outer;
    mention(node, node->text, Access::Write, kLocal);
  }

  void visit_defaults(const Node* function) {
    for (const Node* param : function->params()) visit(param->value());
  }

  void visit_iterable(const Node* generator) {
    ++iterable_depth_;
    visit(generator->iterable());
    --iterable_depth_;
  }

  void visit_comprehension(Node* node) {
    const Node* first = node->generators().front();
    visit_iterable(first);
    enter(ScopeKind::Comprehension, node);
    scope_->is_generator = node->is(Kind::GeneratorExp);
    for (const Node* generator : node->generators()) {
      if (generator != first) visit_iterable(generator);
      store(generator->target(), Access::Write, kLocal | kIterated);
      visit_all(generator->conditions());
    }
    if (node->is(Kind::DictComp)) visit(node->key());
    visit(node->value());
    leave();
  }

  void visit_walrus(Node* node) {
    Node* target = node->target();
    if (iterable_depth_ > 0) report(node, "':=' is not allowed in the source of a comprehension");
    visit(node->value());
    const Scope* host = scope_;
    for (; host->kind == ScopeKind::Comprehension; host = host->parent) {
      if ((use_of(host, target->text).roles & kIterated) != 0) {
        return report(node, "':=' cannot rebind the comprehension's variable " + in_quotes(target->text));
      }
    }
    if (host->kind == ScopeKind::Annotation) return report(node, "':=' is not allowed in an annotation or a type");
    if (host->kind == ScopeKind::Class && host != scope_) {
      return report(node, "':=' is not allowed in a comprehension in a class body");
    }
    use_of(host, target->text).roles |= kLocal;
    mention(target, target->text, Access::Write, kAssignedByWalrus);
  }

  void visit_annotated(Node* node) {
    Node* target = node->target();
    visit(node->value());
    if (target->is(Kind::Name) && !target->has(kParenthesized)) {
      if (scope_->parent && (use_of(scope_, target->text).roles & (kGlobal | kNonlocal)) != 0) {
        report(target, "a global or nonlocal name cannot be annotated");
      }
      store(target, node->value() ? Access::Write : Access::Annotate);
    } else if (node->value() || !target->is(Kind::Name)) {
      store(target);
    }
    visit_deferred(node->annotation());
  }

  void visit(Node* node) {
    if (!node) return;
    switch (node->kind) {
      case Kind::Name: return read(node);
      case Kind::FunctionDef:
      case Kind::ClassDef: return visit_definition(node);
      case Kind::Lambda:
        visit_defaults(node);
        enter(ScopeKind::Lambda, node);
        declare_parameters(node->params(), kParameter);
        visit(node->value());
        return leave();
      case Kind::ListComp:
      case Kind::SetComp:
      case Kind::DictComp:
      case Kind::GeneratorExp: return visit_comprehension(node);
      case Kind::NamedExpr: return visit_walrus(node);
      case Kind::AnnAssign: return visit_annotated(node);
      case Kind::Global:
      case Kind::Nonlocal: return declare_outer(node);
      case Kind::Assign: visit(node->value()); return store(node->slot(Field::Targets));
      case Kind::Delete: return store(node->slot(Field::Targets), Access::Delete);
      case Kind::AugAssign:
        visit(node->target());
        visit(node->value());
        if (node->target()->is(Kind::Name)) store(node->target());
        return;
      case Kind::TypeAlias: {
        Scope* outer = scope_;
        store(node->target());
        enter_type_parameters(node);
        visit_deferred(node->value());
        scope_ = outer;
        return;
      }
      case Kind::For:
        visit(node->iterable());
        store(node->target());
        visit_all(node->body());
        return visit_all(node->orelse());
      case Kind::Import:
      case Kind::ImportFrom:
        if (!node->has(kAdded)) visit_all(node->children());
        return;
      case Kind::Alias:
        if (node->target()) return store(node->target(), Access::Write, kImported);
        result_.has_star_import_ = true;
        if (scope_->parent) report(node, "'import *' is allowed only at module level");
        return;
      case Kind::WithItem:
      case Kind::ExceptHandler:
      case Kind::MatchAs:
      case Kind::MatchStar:
      case Kind::MatchMapping:
        for (Node* child : node->children()) child == node->target() ? store(child) : visit(child);
        return;
      case Kind::Yield:
      case Kind::YieldFrom: scope_->is_generator = true; [[fallthrough]];
      default: return visit_all(node->children());
    }
  }

  Symbol& add_symbol(std::string_view name, const Scope* owner) {
    const auto id = static_cast<std::uint32_t>(result_.symbols_.size());
    return result_.symbols_.emplace_back(Symbol{.name = name, .owner = const_cast<Scope*>(owner), .id = id});
  }

  Symbol* create_symbol(Use& use) {
    if (use.symbol) return use.symbol;
    use.symbol = &add_symbol(use.name, use.scope);
    use.symbol->is_parameter = (use.roles & kParameter) != 0;
    use.symbol->owner->symbols.push_back(use.symbol);
    return use.symbol;
  }

  // The variable of an enclosing scope that `use` means, or null if it is a global.
  Symbol* enclosing_symbol(const Use& use) {
    bool sees_class = use.scope->kind == ScopeKind::Annotation;
    for (Scope* scope = use.scope->parent; scope->parent; scope = scope->parent) {
      if (scope->kind == ScopeKind::Class && use.name == "__class__") {
        if (!scope->class_cell) scope->class_cell = &add_symbol(use.name, scope);
        scope->class_cell->is_bound = true;
        return scope->class_cell;
      }
      if (const Use* outer = scope->kind != ScopeKind::Class || sees_class ? find(scope, use.name) : nullptr) {
        if ((outer->roles & kGlobal) != 0) return nullptr;
        if (outer->symbol && outer->symbol->owner == scope) return outer->symbol;
      }
      sees_class &= scope->kind == ScopeKind::Annotation;
    }
    return nullptr;
  }

  void link(const Mention& mention) {
    Use& use = *mention.use;
    if (!use.symbol) {
      if ((use.roles & kGlobal) == 0) use.symbol = enclosing_symbol(use);
      if ((use.roles & kNonlocal) != 0 && (!use.symbol || use.symbol->owner->kind == ScopeKind::Annotation)) {
        report(mention.reference.node, "no enclosing function has a variable " + in_quotes(use.name));
      }
      if (!use.symbol) use.symbol = create_symbol(use_of(result_.module(), use.name));
    }
    use.symbol->is_bound |= mention.reference.access == Access::Write;
    if (use.symbol->references.empty()) use.symbol->references.reserve(4);
    use.symbol->references.push_back(mention.reference);
  }

  Scopes& result_;
  Arena& arena_;
  Diagnostics& diagnostics_;
  Scope* scope_ = nullptr;
  std::vector<Mention> mentions_;
  int iterable_depth_ = 0;
};

Scopes::Scopes(Node* module, Arena& arena, Diagnostics& diagnostics) {
  ScopeBuilder(*this, arena, diagnostics).build(module);
}

std::size_t Scopes::place_of(const Scope* scope, std::string_view name) const {
  const std::size_t hash =
      std::hash<std::string_view>{}(name) + reinterpret_cast<std::uintptr_t>(scope) / alignof(Scope);
  const std::size_t mask = table_.size() - 1;
  std::size_t place = hash & mask;
  while (table_[place] && (table_[place]->scope != scope || table_[place]->name != name)) place = (place + 1) & mask;
  return place;
}

Symbol* Scopes::resolve(const Scope* scope, std::string_view name) const {
  const Use* use = is_mangled(scope->class_name, name) ? table_[place_of(scope, mangle(scope->class_name, name))]
                                                       : table_[place_of(scope, name)];
  return use ? use->symbol : nullptr;
}

Symbol* Scopes::visible(const Scope* scope, std::string_view name) const {
  bool sees_class = true;
  for (; scope; scope = scope->parent) {
    if (Symbol* symbol = scope->kind != ScopeKind::Class || sees_class ? resolve(scope, name) : nullptr) {
      return symbol->is_bound || symbol->owner != module() ? symbol : nullptr;
    }
    sees_class &= scope->kind == ScopeKind::Annotation;
  }
  return nullptr;
}

}  // namespace eml
