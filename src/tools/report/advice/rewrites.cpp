#include "tools/report/advice/rewrites.h"

#include <algorithm>
#include <map>
#include <optional>

#include "syntax/literals.h"
#include "syntax/precedence.h"

namespace eml::report {
namespace {

bool is_name(const Node* node, std::string_view name) { return node->is(Kind::Name) && node->text == name; }

// The name that a statement assigns, if it assigns nothing else.
std::string_view assigned_name(const Node* statement) {
  const bool is_plain =
      statement->is(Kind::Assign) && statement->targets().size() == 1 && statement->targets()[0]->is(Kind::Name);
  return is_plain ? statement->targets()[0]->text : "";
}

// Whether the expression could not move into a comprehension that computes `variable`.
bool must_stay(Node* expression, std::string_view variable) {
  bool stays = false;
  walk(expression, [&](const Node* node) {
    stays |= is_name(node, variable) || node->is(Kind::Yield) || node->is(Kind::YieldFrom) || node->is(Kind::Await) ||
             node->is(Kind::NamedExpr);
    return !stays;
  });
  return stays;
}

// The `e` of `total += e` or `total = total + e`.
Node* added_value(const Node* statement, std::string_view total) {
  if (statement->is(Kind::AugAssign) && statement->op == Op::Add && is_name(statement->target(), total))
    return statement->value();
  if (assigned_name(statement) != total) return nullptr;
  const Node* sum = statement->value();
  return sum->is(Kind::BinOp) && sum->op == Op::Add && is_name(sum->left(), total) ? sum->right() : nullptr;
}

// The `e` of `items.append(e)` or `items = items + [e]`.
Node* appended_value(const Node* statement, std::string_view items) {
  Node* value = nullptr;
  if (const Node* list = added_value(statement, items); list && list->is(Kind::List) && list->count == 1) {
    value = list->slots[0];
  } else if (statement->is(Kind::Expr) && statement->value()->is(Kind::Call)) {
    const Node* call = statement->value();
    const bool appends = call->callee()->is(Kind::Attribute) && call->callee()->text == "append" &&
                         is_name(call->callee()->value(), items);
    if (appends && call->args().size() == 1 && call->keywords().empty()) value = call->args()[0];
  }
  return value && !value->is(Kind::Starred) ? value : nullptr;
}

class RewriteFinder {
 public:
  explicit RewriteFinder(const Program& program) : program_(program) {}

  void search(const Node* node, const Scope* scope, const Node* function) {
    if (node->is_definition()) {
      if (!scope->parent && node->is(Kind::FunctionDef) && !node->has(kAsync)) function = node;
      scope = program_.scopes->scope_of(node);
    }
    const Nodes children = node->children();
    for (std::size_t i = 0; i < children.size(); ++i) {
      if (!children[i]) continue;
      std::optional<Rewrite> rewrite;
      if (node->is(Kind::Sequence) && scope->kind != ScopeKind::Class) {
        rewrite = i + 1 < children.size() ? accumulation(children[i], children[i + 1], scope) : std::nullopt;
        i += rewrite ? 1 : 0;
        if (!rewrite) rewrite = choice(children[i]);
      }
      if (!rewrite) {
        search(children[i], scope, function);
      } else if (!has_comment(rewrite->range)) {
        rewrite->function = function;
        found.push_back(std::move(*rewrite));
      }
    }
  }

  std::vector<Rewrite> found;

 private:
  bool has_comment(Range range) const {
    const auto next = std::ranges::lower_bound(program_.layout.comments, range.begin, {}, &Range::begin);
    return next != program_.layout.comments.end() && next->begin < range.end;
  }

  std::string operand(const Node* node) const {
    const std::string text = to_python(program_, node);
    return precedence_of(node) == Precedence::Test ? "(" + text + ")" : text;
  }

  // Whether anything outside the loop reads a value that the loop's variables are left with.
  bool leaks(const Node* loop, const Scope* scope) {
    bool is_read = false;
    walk(loop->target(), [&](const Node* node) {
      const Symbol* symbol = node->is(Kind::Name) ? program_.scopes->resolve(scope, node->text) : nullptr;
      if (!symbol) return true;
      const std::vector<Reference>& references = symbol->references;
      std::size_t& next = passed_[{symbol, scope}];
      while (next < references.size() && references[next].scope == scope &&
             references[next].node->range.begin < loop->range.end)
        ++next;
      is_read |= next < references.size() && references[next].access != Access::Write;
      return true;
    });
    return is_read;
  }

  std::optional<Rewrite> accumulation(const Node* start, const Node* loop, const Scope* scope) {
    const std::string variable(assigned_name(start));
    if (variable.empty() || !loop->is(Kind::For) || loop->has(kAsync) || loop->body().size() != 1 ||
        !loop->orelse().empty())
      return {};
    const Node* step = loop->body()[0];
    Node* filter = nullptr;
    if (step->is(Kind::If) && step->body().size() == 1 && step->orelse().empty()) {
      filter = step->test();
      step = step->body()[0];
    }
    const bool sums =
        start->value()->is(Kind::Integer) && is_zero(start->value()) && !program_.scopes->visible(scope, "sum");
    const bool lists = start->value()->is(Kind::List) && start->value()->count == 0;
    Node* value = sums ? added_value(step, variable) : lists ? appended_value(step, variable) : nullptr;
    const auto stays = [&](Node* part) { return must_stay(part, variable); };
    if (!value || std::ranges::any_of(std::array{value, filter, loop->iterable(), loop->target()}, stays) ||
        leaks(loop, scope))
      return {};

    std::string iterable = operand(loop->iterable());
    const Node* source = loop->iterable();
    // The notation has only the two-argument range.
    if (source->is(Kind::Call) && is_name(source->callee(), "range") && source->args().size() == 1 &&
        !source->args()[0]->is(Kind::Starred) && !program_.scopes->visible(scope, "range")) {
      iterable.insert(iterable.find('(') + 1, "0, ");
    }
    const std::string generator = to_python(program_, value) + " for " + to_python(program_, loop->target()) + " in " +
                                  iterable + (filter ? " if " + operand(filter) : "");
    return Rewrite{{start->range.begin, loop->range.end},
                   variable + (sums ? " = sum(" + generator + ")" : " = [" + generator + "]"),
                   variable,
                   sums ? "the loop that adds up '" + variable + "' becomes Σ"
                        : "the loop that fills '" + variable + "' becomes a comprehension"};
  }

  std::optional<Rewrite> choice(const Node* node) const {
    if (!node->is(Kind::If) || node->has(kElif) || node->body().size() != 1 || node->orelse().size() != 1) return {};
    const std::string variable(assigned_name(node->body()[0]));
    if (variable.empty() || variable != assigned_name(node->orelse()[0])) return {};
    return Rewrite{node->range,
                   variable + " = " + operand(node->body()[0]->value()) + " if " + operand(node->test()) + " else " +
                       operand(node->orelse()[0]->value()),
                   variable, "the 'if' that chooses '" + variable + "' becomes a conditional"};
  }

  const Program& program_;
  // How many of a variable's references lie before the end of the scope's latest loop. Loops come in source order.
  std::map<std::pair<const Symbol*, const Scope*>, std::size_t> passed_;
};

}  // namespace

std::vector<Rewrite> find_rewrites(const Program& python) {
  RewriteFinder finder(python);
  finder.search(python.module, python.scopes->module(), nullptr);
  return std::move(finder.found);
}

}  // namespace eml::report
