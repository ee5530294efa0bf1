// Whatever cannot be shown to be harmless counts as an effect.
#include "analysis/purity/effects.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/builtin_names.h"
#include "analysis/purity/pure_names.h"

namespace eml {
namespace {

// How far aliases and constructors are followed.
constexpr int kDeepest = 8;

bool is_any_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_harmless_decorator(const Node* decorator) {
  return std::ranges::any_of(
      std::array{"cache", "lru_cache", "overload", "dataclass", "total_ordering", "temporal_loop"},
      [&](const char* name) { return is_decorator(decorator, name); });
}

const Node* root_of(const Node* target) {
  while (target->is(Kind::Attribute) || target->is(Kind::Subscript)) target = target->value();
  return target;
}

class EffectReader {
 public:
  EffectReader(const Scopes& scopes, const Bindings& bindings) : scopes_(scopes), bindings_(bindings) {}

  OwnEffects run(const Node* function) {
    function_ = function;
    read(function);
    for (const Node* decorator : function->decorators()) {
      if (!is_harmless_decorator(decorator)) add("has a decorator that may have effects");
    }
    return std::move(result_);
  }

 private:
  void read(const Node* function) {
    const Scope* outer = std::exchange(scope_, scopes_.scope_of(function));
    walk(function->slot(Field::Body), [&](const Node* node) { return visit(node); });
    scope_ = outer;
  }

  bool visit(const Node* node) {
    if (node->is(Kind::Call)) {
      call(node);
      for (const Node* argument : node->args()) pass(argument);
      for (const Node* keyword : node->keywords())
        keyword->text == "key" ? callback(keyword->value()) : pass(keyword->value());
      const bool calls_first = is_any_of(node->callee()->text, {"map", "filter", "reduce", "partial", "starmap",
                                                                "takewhile", "dropwhile", "filterfalse"});
      if (calls_first && !node->args().empty()) callback(node->args()[0]);
    }
    if (node->has_field(Field::Targets)) store(node->slot(Field::Targets));
    if (node->has_field(Field::Target)) store(node->target());
    if (node->is(Kind::AugAssign)) update(node);
    if (node->is(Kind::WithItem) && !node->value()->is(Kind::Call)) add("enters a context manager");
    if (node->is(Kind::Await) && !node->value()->is(Kind::Call)) add("awaits");
    // Of a nested function only the defaults run here. All of a class's body does.
    if (!node->is(Kind::FunctionDef)) return true;
    walk(node->slot(Field::Params), [&](const Node* part) { return visit(part); });
    return false;
  }

  void add(const std::string& effect) {
    if (effects_.insert(effect).second) result_.effects.push_back(effect);
  }

  void reach(std::string_view name, bool is_called) {
    if (reached_.insert(name).second) result_.reached.push_back(name);
    if (is_called && scope_->node == function_ && callees_.insert(name).second) result_.callees.push_back(name);
  }

  const Symbol* variable_of(const Node* name) const {
    const Symbol* symbol = name->is(Kind::Name) ? bindings_.symbol_of(name) : nullptr;
    return symbol && symbol->is_bound ? symbol : nullptr;
  }

  // What every binding of the variable agrees on, worked out once.
  struct Origin {
    std::string imported;  // its dotted name
    const Node* class_definition = nullptr;
    bool has_function = false;
    bool is_code_of_ours = false;  // only functions, and lambdas that are read with this body
  };

  const Origin& origin_of(const Symbol& symbol) {
    const auto [entry, is_new] = origins_.try_emplace(&symbol);
    Origin& origin = entry->second;
    if (!is_new) return origin;
    int writes = 0;
    origin.is_code_of_ours = true;
    for (const Node* node : bindings_.writes_of(symbol)) {
      const Node* value = bindings_.value_of(node);
      const std::string imported = imported_by(node);
      origin.imported = ++writes == 1 || imported == origin.imported ? imported : "";
      origin.class_definition = writes == 1 && node->is(Kind::ClassDef) ? node : nullptr;
      origin.has_function |= node->is(Kind::FunctionDef) && symbol.owner->kind != ScopeKind::Class;
      origin.is_code_of_ours &= node->is(Kind::FunctionDef) || (value && value->is(Kind::Lambda) && is_local(symbol));
    }
    return origin;
  }

  std::string imported_by(const Node* target) const {
    const Node* alias = bindings_.binder_of(target);
    if (!alias || !alias->is(Kind::Alias)) return "";
    const Node* import = bindings_.import_of(alias);
    if (import->is(Kind::ImportFrom)) return std::string(import->text) + "." + std::string(alias->text);
    return std::string(alias->has(kRenamed) ? alias->text : target->text);
  }

  // "math.sqrt" for a name or attribute that comes from an import, else empty.
  std::string imported_name(const Node* node) {
    if (node->is(Kind::Attribute)) {
      const std::string owner = imported_name(node->value());
      return owner.empty() ? "" : owner + "." + std::string(node->text);
    }
    const Symbol* symbol = variable_of(node);
    return symbol ? origin_of(*symbol).imported : "";
  }

  void call(const Node* node) {
    const Node* callee = node->callee();
    const std::string name(callee->text);
    if (callee->has(kBuiltin)) {
      if (name == "print") add("prints");
    } else if (callee->is(Kind::Lambda) || is_pure_library_function(imported_name(callee)) ||
               (changes_argument(node) && is_own(node->args()[0], 0))) {
      return;
    } else if (callee->is(Kind::Attribute)) {
      const Node* object = callee->value();
      if (!object->has(kBuiltin))
        add("calls " + std::string(object->is(Kind::Name) ? object->text : "…") + "." + name + "()");
    } else if (!callee->is(Kind::Name)) {
      add("calls a function that it computes");
    } else if (const Symbol* symbol = variable_of(callee)) {
      call_variable(callee, *symbol, true);
    } else if (name == "next" && !node->args().empty() && node->args()[0]->is(Kind::GeneratorExp)) {
      return;
    } else if (is_impure_global(name) || (scopes_.has_star_import() && !is_builtin_name(name))) {
      add("calls " + name + "()");
    }
  }

  bool changes_argument(const Node* call) {
    return !call->args().empty() && changes_first_argument(imported_name(call->callee()));
  }

  // A function that is passed on, as to `map`, may be called.
  void pass(const Node* argument) {
    if (const Symbol* symbol = variable_of(argument); symbol && origin_of(*symbol).has_function) {
      reach(argument->text, false);
    } else if (!symbol && argument->is(Kind::Name) && is_builtin_name(argument->text) &&
               is_impure_global(argument->text)) {
      add("passes on " + std::string(argument->text));
    } else if (argument->is(Kind::Attribute) &&
               is_any_of(argument->text, {"append", "add", "extend", "update", "pop", "remove", "discard", "write"})) {
      if (!is_pure_library_function(imported_name(argument)) && !is_own(argument->value(), 0))
        add("passes on the method " + std::string(argument->text));
    } else if (const std::string name = imported_name(argument); !name.empty() && !is_pure_library_function(name)) {
      // By convention, a name in capitals is a constant or a class.
      if (argument->text.front() >= 'a' && argument->text.front() <= 'z') add("passes on " + name);
    }
  }

  // An argument that is sure to be called.
  void callback(const Node* function) {
    pass(function);
    const Symbol* symbol = variable_of(function);
    if (symbol && origin_of(*symbol).imported.empty()) call_variable(function, *symbol, false);
  }

  void call_variable(const Node* name, const Symbol& symbol, bool is_direct) {
    const Origin& origin = origin_of(symbol);
    if (origin.has_function) reach(name->text, is_direct);
    if (origin.class_definition ? !construct(origin.class_definition) : !origin.is_code_of_ours)
      add("calls " + std::string(name->text) + "()");
  }

  // Reads what making an instance runs. Whether all of that could be seen.
  bool construct(const Node* definition) {
    if (!constructed_.insert(definition).second) return true;
    if (depth_ == kDeepest || !definition->keywords().empty()) return false;
    if (!std::ranges::all_of(definition->decorators(), is_harmless_decorator)) return false;
    ++depth_;
    for (const Node* member : definition->body()) {
      if (member->is(Kind::FunctionDef) && is_any_of(member->text, {"__init__", "__new__", "__post_init__"}))
        read(member);
    }
    const bool is_known = std::ranges::all_of(definition->args(), [&](const Node* base) {
      if (is_any_of(imported_name(base), {"typing.NamedTuple", "enum.Enum", "enum.IntEnum", "abc.ABC"})) return true;
      const Symbol* symbol = variable_of(base);
      if (!symbol) return base->is(Kind::Name) && is_builtin_name(base->text);
      const Node* parent = origin_of(*symbol).class_definition;
      return parent && construct(parent);
    });
    --depth_;
    return is_known;
  }

  bool is_local(const Symbol& symbol) const {
    for (const Scope* scope = symbol.owner; scope; scope = scope->parent) {
      if (scope == scope_) return true;
    }
    return false;
  }

  // Whether this call made the object that `value` gives, and those inside it to `levels` deep.
  bool is_own(const Node* value, int levels) {
    if (value->is(Kind::Subscript) && value->index()->is(Kind::Slice))
      return levels == 0 || is_own(value->value(), levels);
    if (value->is(Kind::Subscript) || value->is(Kind::Attribute)) return is_own(value->value(), levels + 1);
    const auto is_own_item = [&](const Node* item) { return levels == 0 || is_own(item, levels - 1); };
    switch (value->kind) {
      case Kind::Name: return is_own_variable(variable_of(value), levels);
      case Kind::List:
      case Kind::Tuple:
      case Kind::Set: return std::ranges::all_of(value->children(), is_own_item);
      case Kind::Dict: return std::ranges::all_of(value->children(), is_own_item, &Node::value);
      case Kind::ListComp:
      case Kind::SetComp:
      case Kind::DictComp: return is_own_item(value->value());
      case Kind::BinOp:
        return levels == 0 ||
               (is_own(value->left(), levels) && (value->op == Op::Multiply || is_own(value->right(), levels)));
      case Kind::IfExp: return is_own(value->left(), levels) && is_own(value->right(), levels);
      case Kind::Call: return makes_object(value, levels);
      default: return value->count == 0;  // a literal
    }
  }

  bool makes_object(const Node* call, int levels) {
    const Node* callee = call->callee();
    const std::string imported = imported_name(callee);
    if (imported == "copy.deepcopy" || (imported.starts_with("collections.") && call->args().empty())) return true;
    if (levels > 0) return false;
    if (imported.starts_with("collections.") || imported == "copy.copy") return true;
    if (const Symbol* symbol = variable_of(callee)) return origin_of(*symbol).class_definition != nullptr;
    return callee->is(Kind::Name) && is_any_of(callee->text, {"list", "dict", "set", "sorted", "bytearray"});
  }

  bool is_own_variable(const Symbol* symbol, int levels) {
    if (!symbol || !is_local(*symbol) || levels > kDeepest) return false;
    if (symbol->is_parameter) return scope_->node != function_ && symbol == scope_->symbols.front() && levels == 0;
    // Taken as true while it is being worked out, so that `a => b` with `b => a` ends.
    const std::uint64_t key = std::uint64_t{symbol->id} * (kDeepest + 1) + levels;
    if (const auto [known, is_new] = owned_.try_emplace(key, true); !is_new) return known->second;
    if (alias_depth_ == kDeepest) return owned_[key] = false;
    ++alias_depth_;
    const bool is_made_here = std::ranges::all_of(bindings_.writes_of(*symbol), [&](const Node* target) {
      const Node* binder = bindings_.binder_of(target);
      if (const Node* value = bindings_.value_of(target)) return is_own(value, levels);
      if (binder && binder->is(Kind::AugAssign)) return levels == 0 || is_own(binder->value(), levels);
      return binder && binder->is(Kind::For) && is_own(binder->iterable(), levels + 1);
    });
    const bool result = is_made_here && (levels == 0 || holds_only_own(*symbol, levels));
    --alias_depth_;
    return owned_[key] = result;
  }

  // Whether `name` is the variable, or may be another name for its object.
  bool may_reach(const Node* name, const Symbol& symbol) const {
    const Symbol* other = variable_of(name);
    return other == &symbol || (other && std::ranges::any_of(bindings_.writes_of(*other), [&](const Node* target) {
                                  const Node* value = bindings_.value_of(target);
                                  return value && value->is(Kind::Name);
                                }));
  }

  // Whether all that is stored into the variable's object, down to `levels`, was made by this call.
  bool holds_only_own(const Symbol& symbol, int levels) {
    bool is_all_own = true;
    walk(scope_->node->slot(Field::Body), [&](const Node* node) {
      if (node->is(Kind::Call) && changes_argument(node)) is_all_own &= !may_reach(root_of(node->args()[0]), symbol);
      if ((node->is(Kind::Subscript) || node->is(Kind::Attribute)) && bindings_.is_stored(node)) {
        int below = 0;
        const Node* root = node;
        for (; root->is(Kind::Subscript) || root->is(Kind::Attribute); root = root->value()) ++below;
        const Node* value = bindings_.value_of(node);
        if (below <= levels && may_reach(root, symbol)) is_all_own &= value && is_own(value, levels - below);
      }
      return is_all_own;
    });
    return is_all_own;
  }

  void store(const Node* target) {
    if (!target) return;
    if (target->is(Kind::Attribute) || target->is(Kind::Subscript)) {
      if (!is_own(target->value(), 0)) add("stores into " + root_name(target));
    } else if (const Symbol* symbol = target->is(Kind::Name) ? bindings_.symbol_of(target) : nullptr) {
      if (!is_local(*symbol)) add("assigns the outer variable " + std::string(target->written_text()));
    } else {
      for (const Node* item : target->children()) store(item);
    }
  }

  // `xs += [1]` changes the list itself.
  void update(const Node* statement) {
    const Node* target = statement->target();
    const Symbol* symbol = variable_of(target);
    const Node* annotation = symbol && symbol->is_parameter ? symbol->references.front().node->annotation() : nullptr;
    if (annotation && annotation->is(Kind::Subscript)) annotation = annotation->value();
    const bool is_container = is_new_container(statement->value()) ||
                              (annotation && is_any_of(annotation->text, {"list", "set", "dict", "bytearray", "deque",
                                                                          "List", "Set", "Dict"}));
    if (is_container && !is_own(target, 0)) add("stores into " + root_name(target));
  }

  static std::string root_name(const Node* target) {
    const Node* root = root_of(target);
    return root->is(Kind::Name) ? std::string(root->written_text()) : "an object that it did not make";
  }

  const Scopes& scopes_;
  const Bindings& bindings_;
  const Node* function_ = nullptr;
  const Scope* scope_ = nullptr;  // of the function, or of a constructor that it runs
  OwnEffects result_;
  std::unordered_set<std::string> effects_;
  std::unordered_set<std::string_view> callees_;
  std::unordered_set<std::string_view> reached_;
  std::unordered_set<const Node*> constructed_;
  std::unordered_map<const Symbol*, Origin> origins_;
  std::unordered_map<std::uint64_t, bool> owned_;  // by variable and levels
  int depth_ = 0;
  int alias_depth_ = 0;
};

}  // namespace

OwnEffects read_effects(const Scopes& scopes, const Bindings& bindings, const Node* function) {
  return EffectReader(scopes, bindings).run(function);
}

}  // namespace eml
