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
  kAnnotated = 1U << 9,
};

bool is_mangled(std::string_view class_name, std::string_view name) {
  return name.starts_with("__") && !name.ends_with("__") && name.find('.') == std::string_view::npos &&
         class_name.find_first_not_of('_') != std::string_view::npos;
}

// CPython's words for `:=` in the Annotation scope `host`.
std::string misplaced_walrus(const Scope* host, bool is_in_comprehension) {
  std::string place = "an annotation";
  if (host->deferred == Deferred::TypeParameters) place = "the definition of a generic";
  if (host->deferred == Deferred::Value) {
    const Node* owner = host->parent->node;
    const bool is_bound = host->parent->deferred == Deferred::TypeParameters &&
                          !(owner->is(Kind::TypeAlias) && owner->value() == host->node);
    place = is_bound ? "a TypeVar bound" : "a type alias";
  }
  if (!is_in_comprehension) return "named expression cannot be used within " + place;
  return "assignment expression within a comprehension cannot be used " +
         std::string(place.starts_with("the") ? "within " : "in ") + place;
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

  void report(const Node* node, std::string message, std::string in_python, const Node* place_in_python = nullptr) {
    const Range place = (place_in_python ? place_in_python : node)->range;
    diagnostics_.push_back({Code::Compile, node->range, std::move(message), {}, {std::move(in_python), place}});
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
    if (name->text == "super" && scope_->kind != ScopeKind::Class && scope_->kind != ScopeKind::Module)
      mention(name, "__class__", Access::Read, 0);
  }

  void store(Node* target, Access access = Access::Write, std::uint32_t roles = kLocal) {
    if (!target) return;
    if (target->is(Kind::Name)) {
      const Use& use = mention(target, target->text, access, roles);
      if ((roles & kIterated) != 0 && (use.roles & kAssignedByWalrus) != 0) {
        report(target, "a comprehension's loop cannot rebind " + in_quotes(target->text) + ", which ':=' assigns",
               "comprehension inner loop cannot rebind assignment expression target " + in_quotes(target->text));
      }
    } else if (target->is(Kind::Attribute) || target->is(Kind::Subscript)) {
      visit(target);
    } else {
      for (Node* item : target->children()) store(item, access, roles);
    }
  }

  void declare_parameters(Nodes params, std::uint32_t role) {
    for (Node* param : params) {
      if ((use_of(scope_, param->text).roles & role) != 0) {
        const std::string name = in_quotes(param->text);
        report(param, "duplicate parameter " + name,
               role == kParameter ? "duplicate argument " + name + " in function definition"
                                  : "duplicate type parameter " + name);
      }
      mention(param, param->text, Access::Write, kLocal | role);
    }
  }

  void declare_outer(Node* statement) {
    const bool is_global = statement->is(Kind::Global);
    const std::string word = is_global ? "global" : "nonlocal";
    if (!is_global && !scope_->parent)
      return report(statement, "'nonlocal' is not allowed at module level",
                    "nonlocal declaration not allowed at module level");
    for (Node* name : statement->children()) {
      const std::uint32_t roles = use_of(scope_, name->text).roles;
      const std::string subject = "name " + in_quotes(name->text);
      if ((roles & kParameter) != 0) {
        report(name, in_quotes(name->text) + " is a parameter, so it cannot be " + word,
               subject + " is parameter and " + word, statement);
      } else if ((roles & (kRead | kLocal)) != 0) {
        report(name, in_quotes(name->text) + " is used before its " + word + " declaration",
               (roles & kRead) != 0        ? subject + " is used prior to " + word + " declaration"
               : (roles & kAnnotated) != 0 ? "annotated " + subject + " can't be " + word
                                           : subject + " is assigned to before " + word + " declaration",
               statement);
      } else if ((roles & (is_global ? kNonlocal : kGlobal)) != 0) {
        report(name, in_quotes(name->text) + " cannot be both global and nonlocal", subject + " is nonlocal and global",
               use_of(scope_, name->text).declaration);
      }
      Use& use = mention(name, name->text, Access::Declare, is_global ? kGlobal : kNonlocal);
      if (!use.declaration) use.declaration = statement;
    }
  }

  void visit_all(Nodes nodes) {
    for (Node* node : nodes) visit(node);
  }

  void enter_deferred(Deferred deferred, Node* node) {
    enter(ScopeKind::Annotation, node);
    scope_->deferred = deferred;
    if (deferred != Deferred::Annotations) result_.deferred_by_node_[node] = scope_;
    if (deferred != Deferred::Unused) share_namespace(scope_->visible_class());
  }

  void share_namespace(Scope* owner) {
    if (owner && !owner->dict_cell) owner->dict_cell = &add_symbol("__classdict__", owner);
  }

  void visit_deferred(Node* expression, Deferred deferred = Deferred::Value) {
    if (!expression) return;
    enter_deferred(deferred, expression);
    visit(expression);
    leave();
  }

  // The annotations of one owner share a scope, which is made for the first.
  void visit_annotation(Node* expression, Node* owner, Scope*& shared) {
    if (!expression) return;
    if (!shared) enter_deferred(Deferred::Annotations, owner);
    scope_ = shared = shared ? shared : scope_;
    visit(expression);
    leave();
  }

  // Enters the scope of the type parameters, if there are any.
  void enter_type_parameters(Node* node) {
    if (node->type_params().empty()) return;
    enter_deferred(Deferred::TypeParameters, node);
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
    // CPython does this for any method, whether or not it has annotations.
    if (!is_class && outer->kind == ScopeKind::Class) share_namespace(outer);
    enter_type_parameters(node);
    if (is_class) {
      visit_all(node->args());
      visit_all(node->keywords());
      enter(ScopeKind::Class, node);
    } else {
      Scope* annotations = nullptr;
      for (const Node* param : node->params()) visit_annotation(param->annotation(), node, annotations);
      visit_annotation(node->annotation(), node, annotations);
      enter(ScopeKind::Function, node);
      scope_->annotations = annotations;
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
    if (iterable_depth_ > 0)
      report(node, "':=' is not allowed in the source of a comprehension",
             "assignment expression cannot be used in a comprehension iterable expression");
    visit(node->value());
    const Scope* host = scope_;
    for (; host->kind == ScopeKind::Comprehension; host = host->parent) {
      if ((use_of(host, target->text).roles & kIterated) != 0) {
        return report(node, "':=' cannot rebind the comprehension's variable " + in_quotes(target->text),
                      "assignment expression cannot rebind comprehension iteration variable " + in_quotes(target->text),
                      target);
      }
    }
    if (host->kind == ScopeKind::Annotation)
      return report(node, "':=' is not allowed in an annotation or a type", misplaced_walrus(host, host != scope_),
                    host != scope_ ? target : node);
    if (host->kind == ScopeKind::Class && host != scope_) {
      return report(node, "':=' is not allowed in a comprehension in a class body",
                    "assignment expression within a comprehension cannot be used in a class body", target);
    }
    use_of(host, target->text).roles |= kLocal;
    mention(target, target->text, Access::Write, kAssignedByWalrus);
  }

  void visit_annotated(Node* node) {
    Node* target = node->target();
    visit(node->value());
    const bool is_simple = target->is(Kind::Name) && !target->has(kParenthesized);
    if (is_simple) {
      if (scope_->parent && (use_of(scope_, target->text).roles & (kGlobal | kNonlocal)) != 0) {
        const bool is_global = (use_of(scope_, target->text).roles & kGlobal) != 0;
        report(target, "a global or nonlocal name cannot be annotated",
               "annotated name " + in_quotes(target->text) + " can't be " + (is_global ? "global" : "nonlocal"), node);
      }
      store(target, node->value() ? Access::Write : Access::Annotate, kLocal | kAnnotated);
    } else if (node->value() || !target->is(Kind::Name)) {
      store(target);
    }
    if (!is_simple || scope_->kind == ScopeKind::Function) return visit_deferred(node->annotation(), Deferred::Unused);
    if (scope_->kind == ScopeKind::Class && !scope_->conditions_cell)
      scope_->conditions_cell = &add_symbol("__conditional_annotations__", scope_);
    visit_annotation(node->annotation(), scope_->node, scope_->annotations);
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
        if (scope_->parent)
          report(node, "'import *' is allowed only at module level", "import * only allowed at module level");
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
      // Outside a class, `super` takes in a `__class__` only if an enclosing function has one.
      if (!use.symbol && use.name == "__class__" && use.roles == 0) return;
      if ((use.roles & kNonlocal) != 0 && (!use.symbol || use.symbol->owner->kind == ScopeKind::Annotation)) {
        report(mention.reference.node, "no enclosing function has a variable " + in_quotes(use.name),
               use.symbol ? "nonlocal binding not allowed for type parameter " + in_quotes(use.name)
                          : "no binding for nonlocal " + in_quotes(use.name) + " found",
               use.declaration);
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
