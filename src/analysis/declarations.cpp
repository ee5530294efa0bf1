#include "analysis/declarations.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "analysis/bindings.h"
#include "analysis/decorators.h"
#include "base/text.h"

namespace eml {
namespace {

bool leaves(Nodes block) {
  if (block.empty()) return false;
  const Kind last = block.back()->kind;
  return last == Kind::Return || last == Kind::Raise || last == Kind::Break || last == Kind::Continue;
}

// The declared names of one module, function or class body.
class Names {
 public:
  struct Entry {
    bool is_declared = false;
    // The `if` after which the name may have no value.
    const Node* doubted_after = nullptr;
    std::size_t branches = 0;
    bool is_overload = false;  // its last definition was an @overload
  };
  using Named = std::pair<const std::string_view, Entry>;

  const Entry* find(std::string_view name) const {
    const auto found = entries_.find(name);
    return found != entries_.end() && found->second.is_declared ? &found->second : nullptr;
  }

  // Whether the name is new.
  bool declare(std::string_view name) {
    Named& named = *entries_.try_emplace(name).first;
    named.second.doubted_after = nullptr;
    if (std::exchange(named.second.is_declared, true)) return false;
    order_.push_back(&named);
    return true;
  }

  // Whether the definition before this one was an overload.
  bool note_overload(std::string_view name, bool is_overload) {
    return std::exchange(entries_[name].is_overload, is_overload);
  }

  const std::vector<Named*>& order() const { return order_; }

  // Takes back the declarations after the first `mark`, and gives them.
  std::vector<Named*> retract(std::size_t mark) {
    std::vector<Named*> taken(order_.begin() + static_cast<std::ptrdiff_t>(mark), order_.end());
    for (Named* named : taken) named->second.is_declared = false;
    order_.resize(mark);
    return taken;
  }

 private:
  std::unordered_map<std::string_view, Entry> entries_;
  std::vector<Named*> order_;
};

// The branches of one statement, which do not see each other's declarations.
class Branches {
 public:
  explicit Branches(Names& names) : names_(names) {}

  void begin() { mark_ = names_.order().size(); }

  void end(bool carries_on, std::string_view except = {}) {
    carrying_on_ += carries_on ? 1 : 0;
    for (Names::Named* named : names_.retract(mark_)) {
      if (named->first != except) declared_.emplace_back(named, carries_on && !named->second.doubted_after);
    }
  }

  void merge(const Node* conditional = nullptr) {
    for (const auto& [named, is_certain] : declared_) named->second.branches = 0;
    for (const auto& [named, is_certain] : declared_) named->second.branches += is_certain ? 1 : 0;
    for (const auto& [named, is_certain] : declared_) {
      if (names_.declare(named->first) || named->second.branches < carrying_on_) {
        named->second.doubted_after = named->second.branches < carrying_on_ ? conditional : nullptr;
      }
    }
  }

 private:
  Names& names_;
  std::size_t mark_ = 0;
  std::size_t carrying_on_ = 0;
  std::vector<std::pair<Names::Named*, bool>> declared_;
};

class Resolver {
 public:
  Resolver(const Layout& layout, const DeclarationOptions& options, Arena& arena, Diagnostics& diagnostics)
      : layout_(layout), options_(options), arena_(arena), diagnostics_(diagnostics) {}

  void resolve_body(const Node* owner, Names& names) {
    Names* outer_names = std::exchange(names_, &names);
    const bool outer_in_class = std::exchange(in_class_, owner->is(Kind::ClassDef));
    block(owner->body());
    names_ = outer_names;
    in_class_ = outer_in_class;
  }

 private:
  void warn(Code code, Range range, std::string message) {
    if (options_.dialect == Dialect::Eml) diagnostics_.push_back({code, range, std::move(message)});
  }

  // Whether it declares any name.
  bool declare_target(Node* target) {
    if (!target || target->is(Kind::Attribute) || target->is(Kind::Subscript)) return false;
    bool declares = target->is(Kind::Name) && names_->declare(target->text);
    if (declares) target->flags |= kDeclares;
    for (Node* item : target->children()) declares |= declare_target(item);
    return declares;
  }

  // Looks only at the expressions of `statement`, not into its blocks.
  void declare_walruses(Node* statement) {
    if (!layout_.has_walrus) return;
    walk(statement, [&](Node* node) {
      if (node->is(Kind::NamedExpr)) declare_target(node->target());
      const bool is_clause = node->is_statement() || node->is(Kind::ExceptHandler) || node->is(Kind::MatchCase);
      return node == statement || (!is_clause && !node->is(Kind::Lambda));
    });
  }

  void block(Nodes statements) {
    for (Node* node : statements) statement(node);
  }

  void statement(Node* node) {
    declare_walruses(node);
    switch (node->kind) {
      case Kind::Overlay: return overlay(node);
      case Kind::Assign:
        if (declare_target(node->slot(Field::Targets))) node->flags |= kDeclares;
        return;
      case Kind::AnnAssign:
        if (node->value() && declare_target(node->target())) node->flags |= kDeclares;
        return;
      case Kind::AugAssign:
        if (node->target()->is(Kind::Name) && !names_->find(node->target()->text)) node->flags |= kUndeclared;
        return;
      case Kind::TypeAlias: declare_target(node->target()); return;
      case Kind::Global:
      case Kind::Nonlocal:
        for (const Node* name : node->children()) names_->declare(name->text);
        return;
      case Kind::Import:
      case Kind::ImportFrom:
        for (const Node* alias : node->children()) {
          const bool is_plain = node->is(Kind::Import) && !alias->has(kRenamed) && alias->text == alias->target()->text;
          if (!is_plain) declare_target(alias->target());
        }
        return;
      case Kind::For: declare_target(node->target()); [[fallthrough]];
      case Kind::While: block(node->body()); return block(node->orelse());
      case Kind::With:
        for (const Node* item : node->items()) declare_target(item->target());
        return block(node->body());
      case Kind::If: return conditional(node);
      case Kind::Try: return attempt(node);
      case Kind::Match: return match(node);
      case Kind::FunctionDef:
      case Kind::ClassDef: return definition(node);
      default: return;
    }
  }

  void overlay(Node* node) {
    Node* target = node->target();
    const Names::Entry* entry = names_->find(target->text);
    if (!entry && node->op == Op::Add) {
      const std::uint32_t flags = node->flags | kDeclares;
      *node = *arena_.make(Kind::Assign, node->range, {node->value(), arena_.sequence({target})});
      node->flags = flags;
      declare_target(target);
      return;
    }
    node->kind = Kind::AugAssign;
    if (!entry) {
      node->flags |= kUndeclared;
      warn(Code::AugmentUndeclared, target->range, in_quotes(target->text) + " is updated before it is declared");
    } else if (options_.warn_of_traps && node->op == Op::Add && entry->doubted_after &&
               !is_guarded(entry->doubted_after)) {
      warn(Code::OverlayTrap, node->range,
           "this adds to " + in_quotes(target->text) + ", which an earlier 'if' may have left without a value");
    }
  }

  // Whether we are inside an `if` with the same test as `earlier`.
  bool is_guarded(const Node* earlier) {
    return std::ranges::any_of(guards_, [&](const Node* test) {
      const auto [known, is_new] = same_tests_.try_emplace({test, earlier->test()});
      if (is_new) known->second = same_tree(test, earlier->test());
      return known->second;
    });
  }

  void conditional(const Node* first) {
    Branches branches(*names_);
    for (const Node* node = first;;) {
      branches.begin();
      guards_.push_back(node->test());
      block(node->body());
      guards_.pop_back();
      branches.end(!leaves(node->body()));
      const Nodes orelse = node->orelse();
      if (orelse.size() == 1 && orelse.front()->is(Kind::If)) {
        declare_walruses(orelse.front());
        node = orelse.front();
        continue;
      }
      branches.begin();
      block(orelse);
      branches.end(!leaves(orelse));
      return branches.merge(first);
    }
  }

  void attempt(const Node* node) {
    Branches branches(*names_);
    branches.begin();
    block(node->body());
    block(node->orelse());
    branches.end(true);
    for (Node* handler : node->handlers()) {
      branches.begin();
      declare_walruses(handler);
      declare_target(handler->target());
      block(handler->body());
      branches.end(true, handler->target() ? handler->target()->text : "");
    }
    branches.merge();
    block(node->finally());
  }

  void match(const Node* node) {
    Branches branches(*names_);
    for (Node* option : node->cases()) {
      branches.begin();
      walk(option->pattern(), [&](const Node* part) {
        if (part->has_field(Field::Target)) declare_target(part->target());
        return true;
      });
      declare_walruses(option);
      block(option->body());
      branches.end(true);
    }
    branches.merge();
  }

  void definition(Node* node) {
    const bool is_class = node->is(Kind::ClassDef);
    // A real decorator may mean to redefine: @overload, @value.setter.
    const bool is_plain = std::ranges::all_of(node->decorators(), notation_of);
    const bool ends_overloads = names_->note_overload(node->text, has_decorator(node, "overload"));
    if (!names_->declare(node->text) && is_plain && !ends_overloads) {
      warn(is_class ? Code::ClassRedeclared : Code::FunctionRedeclared, {node->name_at, node->name_at},
           in_quotes(node->text) + " is already declared in this scope");
    }
    Names inner;
    if (!is_class) {
      if (options_.dialect == Dialect::Eml) read_temperature(node);
      for (const Node* param : node->params()) inner.declare(param->text);
    }
    resolve_body(node, inner);
  }

  void read_temperature(Node* function) {
    if (function->decorators().empty()) return;
    std::vector<Node*> kept;
    for (Node* decorator : function->decorators()) {
      const std::uint32_t notation = notation_of(decorator);
      if (notation != 0 && in_class_) {
        warn(Code::MethodDecoratorUnsupported, decorator->range,
             "@" + std::string(bare_name(decorator)->text) + " is ignored on a method");
        continue;
      }
      function->flags |= notation;
      kept.push_back(decorator);
      if (notation == kCold && function->has(kAsync)) {
        warn(Code::ColdAsync, decorator->range, "an async function cannot be cached, so @cold is left out");
      }
      if (notation == kTemporal) check_temporal(function, decorator);
    }
    function->slot(Field::Decorators) = arena_.sequence(kept);
    if (function->has(kCold) && function->has(kHot)) {
      function->flags &= ~kHot;
      warn(Code::TemperatureConflict, kept.front()->range,
           in_quotes(function->text) + " is both @cold and @hot; @cold wins");
    }
  }

  void check_temporal(const Node* function, const Node* decorator) {
    if (!function->has(kAsync)) warn(Code::TemporalNotAsync, decorator->range, "@temporal_loop needs an 'async def'");
    if (!decorator->is(Kind::Call)) return;
    for (const Node* keyword : decorator->keywords()) {
      const std::string_view name = keyword->text;
      if (name.empty() || name == "max_wait" || name == "check_interval" || name == "timeout_action") continue;
      warn(Code::TemporalArgument, keyword->range, "@temporal_loop has no argument " + in_quotes(name));
    }
  }

  const Layout& layout_;
  const DeclarationOptions& options_;
  Arena& arena_;
  Diagnostics& diagnostics_;
  Names* names_ = nullptr;
  bool in_class_ = false;
  std::vector<const Node*> guards_;
  std::map<std::pair<const Node*, const Node*>, bool> same_tests_;
};

}  // namespace

void resolve_declarations(Node* module, const Layout& layout, const DeclarationOptions& options, Arena& arena,
                          std::vector<std::string>& declared, Diagnostics& diagnostics) {
  Names names;
  for (const std::string& name : declared) names.declare(arena.keep(name));
  Resolver(layout, options, arena, diagnostics).resolve_body(module, names);
  declared.clear();
  for (const Names::Named* named : names.order()) declared.emplace_back(named->first);
}

}  // namespace eml
