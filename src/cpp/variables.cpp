#include "cpp/variables.h"

#include <algorithm>
#include <utility>

#include "analysis/builtin_names.h"
#include "base/text.h"
#include "cpp/cpp.h"

namespace eml::cpp {
namespace {

using Names = std::unordered_set<std::string_view>;

// A loop's body is gone through twice, so the work doubles with each level.
constexpr std::size_t kDeepestLoops = 12;

// A step from a block down into one of its statements. There is none for the target of a `for` or an `except`.
struct Step {
  const void* block;
  const Node* statement;
  int index;
};
using Path = std::vector<Step>;

// Shortens `home` to the innermost block that also holds `other`, at the earlier of their statements.
void meet(Path& home, const Path& other) {
  std::size_t depth = 0;
  while (depth + 1 < std::min(home.size(), other.size()) && home[depth].index == other[depth].index &&
         home[depth + 1].block == other[depth + 1].block)
    ++depth;
  home.resize(depth + 1);
  if (other[depth].index < home[depth].index) home[depth] = other[depth];
}

struct Mention {
  const Node* node;
  Path path;
  int joined;
  bool is_read = false;
  bool is_assigned = false;
  bool may_be_unbound = false;
};

constexpr int kUnbound = -1;
constexpr int kDeleted = -2;  // as a handler's name is, after the handler

struct State {
  bool is_live = false;
  std::unordered_map<std::string_view, std::vector<int>> reaching;  // sorted mentions, for each name of the scope

  // Whether anything was new.
  bool add(const State& other) {
    if (!other.is_live) return false;
    bool is_new = !std::exchange(is_live, true);
    for (const auto& [name, theirs] : other.reaching) {
      std::vector<int>& ours = reaching[name];
      for (const int mention : theirs) {
        const auto place = std::ranges::lower_bound(ours, mention);
        if (place != ours.end() && *place == mention) continue;
        ours.insert(place, mention);
        is_new = true;
      }
    }
    return is_new;
  }
};

void each_target_name(Node* target, std::vector<const Node*>& names) {
  walk(target, [&](const Node* node) {
    if (node->is(Kind::Name)) names.push_back(node);
    return !node->is(Kind::Subscript) && !node->is(Kind::Attribute);
  });
}

// The Name nodes that a body assigns, and the names that it declares global.
void find_bindings(Nodes body, std::vector<const Node*>& bound, Names& globals) {
  for (Node* statement : body) {
    walk(statement, [&](const Node* node) {
      if (node->is(Kind::Global)) {
        for (const Node* name : node->children()) globals.insert(name->text);
      } else if (node->is(Kind::Assign)) {
        for (Node* target : node->targets()) each_target_name(target, bound);
      } else if (node->has_field(Field::Target) && (node->is_statement() || node->is(Kind::ExceptHandler))) {
        each_target_name(node->target(), bound);
      }
      return !node->is_definition();
    });
  }
}

class Finder {
 public:
  Variables run(const Node* module) {
    std::vector<const Node*> bound;
    Names ignored;
    find_bindings(module->body(), bound, ignored);
    for (const Node* statement : module->body()) add_definitions(statement);
    for (const auto& [definition, function] : functions_) {
      std::vector<const Node*> assigned;
      Names globals;
      find_bindings(function->body(), assigned, globals);
      std::ranges::copy_if(assigned, std::back_inserter(bound),
                           [&](const Node* n) { return globals.contains(n->text); });
    }
    for (const Node* name : bound) {
      if (found_.definitions.contains(name->text))
        refuse(name, in_quotes(name->text) + " is both a variable and a function, class or module");
      globals_.insert(name->text);
    }
    for (const auto& [name, definition] : found_.definitions) globals_.insert(name);
    for (const auto& [definition, function] : functions_) analyse_function(definition, function);
    owner_ = nullptr;
    analyse(module, globals_, {});
    return std::move(found_);
  }

 private:
  void add_definition(std::string_view name, const Node* node) {
    const auto [place, is_new] = found_.definitions.emplace(name, node);
    if (!is_new && (node->is_definition() || place->second->is_definition() || place->second->text != node->text))
      refuse(node, in_quotes(name) + " is defined twice");
  }

  void add_definitions(const Node* statement) {
    if (statement->is_definition()) add_definition(statement->text, statement);
    if (statement->is(Kind::FunctionDef)) functions_.emplace_back(statement, statement);
    if (statement->is(Kind::ClassDef)) {
      for (const Node* member : statement->body()) {
        if (member->is(Kind::FunctionDef)) functions_.emplace_back(statement, member);
      }
    } else if (statement->is(Kind::Import) || statement->is(Kind::ImportFrom)) {
      for (const Node* alias : statement->children()) {
        if (!alias->target()) refuse(statement, "`import *` hides which names are bound");
        add_definition(alias->target()->text, alias);
      }
    }
  }

  void analyse_function(const Node* definition, const Node* function) {
    std::vector<const Node*> bound(function->params().begin(), function->params().end());
    Names globals;
    Names locals;
    find_bindings(function->body(), bound, globals);
    for (const Node* name : bound) {
      if (!globals.contains(name->text)) locals.insert(name->text);
    }
    owner_ = definition;
    analyse(function, locals, function->params());
    if (state_.is_live) found_.falls_through.insert(function);
  }

  void analyse(const Node* owner, const Names& locals, Nodes params) {
    mentions_.clear();
    numbers_.clear();
    state_ = {.is_live = true};
    for (const std::string_view name : locals) state_.reaching[name] = {kUnbound};
    path_ = {{owner->body().data(), nullptr, -1}};
    for (const Node* param : params) assign_name(param);
    path_.clear();
    block(owner->body());
    gather(owner);
  }

  // Makes a Variable of each group of mentions, and places its declaration.
  void gather(const Node* owner) {
    std::vector<Variable*> variables(mentions_.size());
    std::vector<Path> homes(mentions_.size());
    for (std::size_t i = 0; i < mentions_.size(); ++i) {
      const Mention& mention = mentions_[i];
      const std::string_view name = mention.node->text;
      if (!owner_ && found_.definitions.contains(name)) continue;
      const int root = root_of(static_cast<int>(i));
      if (!variables[root]) {
        variables[root] = !owner_ && shared_.contains(name) ? shared_[name] : &found_.all.emplace_back(Variable{name});
        homes[root] = mention.path;
      }
      meet(homes[root], mention.path);
      found_.named[mention.node] = variables[root];
      variables[root]->is_read |= mention.is_read;
      variables[root]->is_assigned |= mention.is_assigned;
      variables[root]->may_be_unbound |= mention.may_be_unbound;
    }
    for (std::size_t i = 0; i < mentions_.size(); ++i) {
      if (!variables[i] || variables[i]->is_shared) continue;
      const Node* home = variables[i]->may_be_unbound ? owner->body().front() : homes[i].back().statement;
      if (home && (variables[i]->may_be_unbound || home->has_field(Field::Body)))
        found_.declared_before[home].push_back(variables[i]);
    }
  }

  int root_of(int mention) {
    while (mentions_[mention].joined != mention)
      mention = mentions_[mention].joined = mentions_[mentions_[mention].joined].joined;
    return mention;
  }

  int number_of(const Node* name) {
    const auto [place, is_new] = numbers_.emplace(name, mentions_.size());
    if (is_new) mentions_.push_back({name, path_, place->second});
    return place->second;
  }

  void mention_global(const Node* name) {
    if (!globals_.contains(name->text)) return;
    needs_[owner_->text].push_back(name->text);
    if (found_.definitions.contains(name->text)) return;
    Variable*& variable = shared_[name->text];
    if (!variable) {
      variable = &found_.all.emplace_back(Variable{.name = name->text, .is_shared = true, .is_read = true});
      found_.shared.push_back(variable);
    }
    found_.named[name] = variable;
  }

  void set_reaching(std::string_view name, int mention) {
    state_.reaching[name] = {mention};
    for (State* handlers : tries_) handlers->add(state_);
  }

  void assign_name(const Node* name) {
    if (!state_.reaching.contains(name->text)) return mention_global(name);
    const int number = number_of(name);
    mentions_[number].is_assigned = name->is(Kind::Name);
    set_reaching(name->text, number);
  }

  bool may_be_unbound(std::string_view name, const Node* use) {
    const int lowest = state_.reaching[name].front();
    if (lowest == kDeleted)
      refuse(use, in_quotes(name) + " is deleted at the end of the `except` clause that binds it");
    if (lowest == kUnbound && !owner_ && (found_.definitions.contains(name) || is_builtin_name(name)))
      refuse(use, in_quotes(name) + " may be needed here before it is defined");
    return lowest == kUnbound;
  }

  // A definition that the module mentions may run from here on, and with it all that it mentions.
  void check_needs(std::string_view name, const Node* use, Names& seen) {
    if (!seen.insert(name).second) return;
    if (may_be_unbound(name, use)) shared_.at(name)->may_be_unbound = true;
    for (const std::string_view needed : needs_[name]) check_needs(needed, use, seen);
  }

  void read_name(const Node* name) {
    if (name->has(kBuiltin)) return;
    for (auto scoped = scoped_.rbegin(); scoped != scoped_.rend(); ++scoped) {
      if (scoped->first != name->text) continue;
      if (!scoped->second) refuse(name, in_quotes(name->text) + " is read before its `for` binds it");
      scoped->second->is_read = true;
      found_.named[name] = scoped->second;
      return;
    }
    if (!state_.reaching.contains(name->text)) return mention_global(name);
    if (!owner_ && found_.definitions.contains(name->text)) {
      Names seen;
      return check_needs(name->text, name, seen);
    }
    const int number = number_of(name);
    mentions_[number].is_read = true;
    mentions_[number].may_be_unbound |= may_be_unbound(name->text, name);
    for (const int source : state_.reaching[name->text]) {
      if (source >= 0) mentions_[root_of(source)].joined = root_of(number);
    }
  }

  void bind_scoped(const Node* name) {
    Variable*& variable = found_.named[name];
    if (!variable) variable = &found_.all.emplace_back(Variable{.name = name->text, .is_scoped = true});
    scoped_.emplace_back(name->text, variable);
  }

  void read_comprehension(const Node* node) {
    const std::size_t outer = scoped_.size();
    read(node->generators().front()->iterable());
    std::vector<const Node*> names;
    for (const Node* clause : node->generators()) each_target_name(clause->target(), names);
    Names seen;
    for (const Node* name : names) {
      if (!seen.insert(name->text).second && name->text != "_") refuse(name, "a comprehension binds this name twice");
      scoped_.emplace_back(name->text, nullptr);
    }
    for (const Node* clause : node->generators()) {
      if (clause->has(kAsync)) refuse(clause, "`async` has no translation");
      if (clause != node->generators().front()) read(clause->iterable());
      walk(clause->target(), [&](const Node* part) {
        if (part->is(Kind::Subscript) || part->is(Kind::Attribute)) refuse(part, "a comprehension can only bind names");
        if (part->is(Kind::Name)) bind_scoped(part);
        return true;
      });
      for (Node* condition : clause->conditions()) read(condition);
    }
    if (node->has_field(Field::Key)) read(node->key());
    read(node->value());
    scoped_.resize(outer);
  }

  void read(Node* expression) {
    walk(expression, [&](const Node* node) {
      if (node->is(Kind::Name)) read_name(node);
      if (node->is(Kind::NamedExpr)) refuse(node, "`:=` has no translation; assign on a line of its own");
      if (node->has_field(Field::Generators)) read_comprehension(node);
      if (node->is(Kind::Lambda)) {
        for (const Node* param : node->params()) bind_scoped(param);
        read(node->value());
        scoped_.resize(scoped_.size() - node->params().size());
      }
      return !node->has_field(Field::Generators) && !node->is(Kind::Lambda);
    });
  }

  void assign(Node* target) {
    if (target->is(Kind::Name)) return assign_name(target);
    if (!target->is(Kind::Tuple) && !target->is(Kind::List)) return read(target);
    for (Node* item : target->children()) assign(item);
  }

  void block(Nodes body, Node* target = nullptr) {
    path_.push_back({body.data(), nullptr, -1});
    if (target && state_.is_live) assign(target);
    for (const Node* node : body) {
      if (!state_.is_live) break;
      path_.back() = {body.data(), node, path_.back().index + 1};
      found_.reached.insert(node);
      statement(node);
    }
    path_.pop_back();
  }

  void loop(const Node* node) {
    if (loops_.size() == kDeepestLoops) refuse(node, "these loops are nested too deeply");
    const bool is_for = node->is(Kind::For);
    if (is_for) read(node->iterable());
    State head = state_;
    Loop exits;
    loops_.push_back(&exits);
    do {
      state_ = head;
      if (!is_for) read(node->test());
      block(node->body(), is_for ? node->target() : nullptr);
      state_.add(exits.continued);
    } while (head.add(state_));
    loops_.pop_back();
    state_ = !is_for && node->test()->is(Kind::True) ? State{} : head;
    block(node->orelse());
    state_.add(exits.broken);
  }

  void attempt(const Node* node) {
    State anywhere = state_;
    State in_body = state_;
    tries_.insert(tries_.end(), {&anywhere, &in_body});
    block(node->body());
    tries_.pop_back();
    block(node->orelse());
    State after = state_;
    for (const Node* handler : node->handlers()) {
      state_ = in_body;
      read(handler->test());
      block(handler->body(), handler->target());
      if (const Node* name = handler->target()) {
        if (!anywhere.reaching.contains(name->text) || (!owner_ && shared_.contains(name->text)))
          refuse(name, "the name of a caught exception cannot also be a global that functions use");
        // However the handler is left, the name is gone.
        const auto forget = [&](State& state) {
          if (!state.is_live) return;
          std::vector<int>& sources = state.reaching[name->text];
          if (std::ranges::find(sources, number_of(name)) != sources.end()) sources = {kDeleted};
        };
        if (state_.is_live) state_.reaching[name->text] = {kDeleted};
        for (State* outer : tries_) forget(*outer);
        for (Loop* enclosing : loops_) forget(enclosing->broken), forget(enclosing->continued);
      }
      after.add(state_);
    }
    tries_.pop_back();
    state_ = anywhere;
    block(node->finally());
    state_ = after;
    block(node->finally());
  }

  void statement(const Node* node) {
    if (node->has(kAsync | kExceptStar)) refuse(node, "`async` and `except*` have no translation");
    switch (node->kind) {
      case Kind::FunctionDef:
      case Kind::ClassDef:
      case Kind::Import:
      case Kind::ImportFrom:
        if (owner_ || path_.size() > 1) refuse(node, "functions, classes and imports must stand at the top level");
        if (node->is(Kind::ClassDef)) std::ranges::for_each(node->args(), [&](Node* base) { read(base); });
        if (node->is_definition()) return assign_name(node);
        for (const Node* alias : node->children()) assign_name(alias->target());
        return;
      case Kind::Assign:
        read(node->value());
        for (Node* target : node->targets()) assign(target);
        return;
      case Kind::AugAssign: read(node->target()); [[fallthrough]];
      case Kind::AnnAssign:
        if (!node->value()) return;
        read(node->value());
        return assign(node->target());
      case Kind::For:
      case Kind::While: return loop(node);
      case Kind::Try: return attempt(node);
      case Kind::If: {
        read(node->test());
        State other = state_;
        block(node->body());
        std::swap(other, state_);
        block(node->orelse());
        state_.add(other);
        return;
      }
      case Kind::Break: loops_.back()->broken.add(std::exchange(state_, {})); return;
      case Kind::Continue: loops_.back()->continued.add(std::exchange(state_, {})); return;
      case Kind::Delete:
        for (const Node* target : node->targets()) {
          if (!target->is(Kind::Subscript)) refuse(target, "only an item of a list or dict can be deleted");
        }
        [[fallthrough]];
      case Kind::Expr:
      case Kind::Assert:
      case Kind::Return:
      case Kind::Raise:
        for (Node* child : node->children()) read(child);
        if (node->is(Kind::Return) || node->is(Kind::Raise)) state_ = {};
        return;
      case Kind::Pass:
      case Kind::Global: return;
      default: refuse(node, "a `" + ascii_lower(std::string(name_of(node->kind))) + "` statement has no translation");
    }
  }

  struct Loop {
    State broken;
    State continued;
  };

  Variables found_;
  std::vector<std::pair<const Node*, const Node*>> functions_;  // each after its top-level definition
  Names globals_;
  std::unordered_map<std::string_view, Variable*> shared_;
  std::unordered_map<std::string_view, std::vector<std::string_view>> needs_;  // the globals of each definition

  const Node* owner_ = nullptr;  // the top-level definition that is being read, or null for the module
  std::vector<Mention> mentions_;
  std::unordered_map<const Node*, int> numbers_;
  State state_;
  Path path_;
  std::vector<Loop*> loops_;
  std::vector<State*> tries_;
  std::vector<std::pair<std::string_view, Variable*>> scoped_;
};

}  // namespace

void refuse(const Node* node, std::string reason) { throw Refusal{node->range, std::move(reason)}; }

Variables find_variables(const Node* module) { return Finder().run(module); }

}  // namespace eml::cpp
