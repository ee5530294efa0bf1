#include "analysis/lint.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analysis/builtin_names.h"
#include "analysis/signature.h"
#include "base/text.h"
#include "syntax/literals.h"

namespace eml {
namespace {

// Each suggestion looks at every name in sight, so only the first few undefined names get one.
constexpr int kSuggestions = 20;
constexpr std::size_t kLongestSuggested = 64;

// Insertions, deletions, changes and swaps of neighbours. A change of case alone is free.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(older, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + ((a[i - 1] | 32) == (b[j - 1] | 32) ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

class Linter {
 public:
  Linter(const Scopes& scopes, const LintOptions& options, Diagnostics& diagnostics)
      : scopes_(scopes), options_(options), diagnostics_(diagnostics) {}

  void run() {
    survey(scopes_.module()->node, nullptr);
    const auto is_used = [&](std::string_view name) { return scopes_.resolve(scopes_.module(), name) != nullptr; };
    const bool names_are_dynamic = scopes_.has_star_import() || is_used("globals") || is_used("exec");
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.is_bound) {
        check_uses(symbol);
      } else if (symbol.owner == scopes_.module() && !names_are_dynamic && !is_predefined(symbol.name)) {
        warn_undefined(symbol);
      }
    }
  }

 private:
  struct Binding {
    const Node* statement;
    const Node* loop;  // the innermost one around it, if the statement can run again
  };

  void survey(const Node* node, const Node* loop) {
    if (node->is(Kind::Call) && node->callee()->is(Kind::Name)) calls_[node->callee()] = node;
    if (node->is(Kind::Assign)) bindings_[node->targets()[0]] = {node, loop};
    if (node->is(Kind::AugAssign)) bindings_[node->target()] = {node, loop};
    if (node->is(Kind::Expr)) check_unused_comparison(node->value());
    if (node->is(Kind::Try)) note_expected_errors(node);
    if (node->is(Kind::ExceptHandler) && node->target()) caught_.insert(node->target());
    if (node->is_definition()) loop = nullptr;
    if (node->is(Kind::For) || node->is(Kind::While)) loop = node;
    if (node->is(Kind::Sequence)) {
      const Kind last = node->children().back()->kind;
      if (last == Kind::Break || last == Kind::Return || last == Kind::Raise) loop = nullptr;
    }
    for (const Node* child : node->children()) {
      if (child && child->count > 0) survey(child, loop);
    }
  }

  // `x = a or b` and `x = c ? a : b` are valid, but compare x and then drop the result.
  void check_unused_comparison(const Node* value) {
    const Node* first = value;
    while (!first->has(kParenthesized) && (first->is(Kind::BoolOp) || first->is(Kind::IfExp))) {
      if (first->children().back()->is(Kind::Call) || first->children().back()->is(Kind::Await)) return;
      first = first->slots[0];
    }
    if (first->has(kParenthesized) || !first->is(Kind::Compare) || !first->comparisons()[0]->has(kNotation)) return;
    diagnostics_.push_back({Code::UnusedComparison, first->comparisons()[0]->range,
                            "'=' compares, and the result is not used; assign with 'value => target'"});
  }

  // A program that catches the error may mean to cause it.
  void note_expected_errors(const Node* attempt) {
    for (const Node* handler : attempt->handlers()) {
      walk(handler->test(), [&](const Node* type) {
        if (type->text != "NameError" && type->text != "TypeError") return true;
        auto& expecting = type->text == "NameError" ? expecting_names_ : expecting_types_;
        walk(attempt->slot(Field::Body), [&](const Node* node) { return expecting.insert(node).second; });
        return true;
      });
    }
  }

  bool is_predefined(std::string_view name) const {
    return is_builtin_name(name) || name == "__module__" || name == "__qualname__" || name == "__class__" ||
           std::ranges::count(options_.predefined, name) > 0 ||
           (options_.has_temporal_runtime && std::ranges::count(temporal_names(), name) > 0);
  }

  std::string_view closest_name(std::string_view name, const Scope* scope) const {
    if (name == "true" || name == "false" || name == "null")
      return name == "true" ? "True" : name == "false" ? "False" : "None";
    std::string_view best;
    std::size_t limit = std::min<std::size_t>(name.size() / 3, 3) + 1;
    const auto consider = [&](std::string_view candidate) {
      if (candidate.size() + limit <= name.size() || name.size() + limit <= candidate.size()) return;
      if (const std::size_t distance = edit_distance(name, candidate); distance < limit) {
        best = candidate;
        limit = distance;
      }
    };
    for (const Scope* each = scope; each; each = each->parent) {
      if (each->kind == ScopeKind::Class && each != scope) continue;
      for (const Symbol* symbol : each->symbols) {
        if (symbol->is_bound) consider(symbol->references.front().node->has(kAliased) ? "list" : symbol->name);
      }
    }
    for (const std::string_view builtin : builtin_names()) consider(builtin);
    return best;
  }

  void warn_undefined(const Symbol& symbol) {
    std::optional<std::string> suggestion;
    for (const Reference& reference : symbol.references) {
      const Node* node = reference.node;
      if (reference.access != Access::Read || expecting_names_.contains(node)) continue;
      if (!suggestion) {
        const bool is_worth_it = ++suggestions_ <= kSuggestions && node->text.size() <= kLongestSuggested;
        suggestion = is_worth_it ? closest_name(node->text, reference.scope) : "";
      }
      Diagnostic warning{Code::UndefinedName, node->range, in_quotes(node->text) + " is not defined"};
      if (!suggestion->empty()) {
        warning.message += "; did you mean " + in_quotes(*suggestion) + "?";
        warning.fix = Fix{node->range, *suggestion};
      }
      diagnostics_.push_back(std::move(warning));
    }
  }

  const Binding* binding_of(const Node* target) const {
    const auto found = bindings_.find(target);
    return found == bindings_.end() ? nullptr : &found->second;
  }

  void check_uses(const Symbol& symbol) {
    const Reference* only_write = nullptr;
    int writes = 0;
    bool holds_numbers = true;
    for (const Reference& reference : symbol.references) {
      if (reference.access != Access::Write) continue;
      only_write = ++writes == 1 ? &reference : nullptr;
      const Binding* binding = binding_of(reference.node);
      holds_numbers &=
          binding && (binding->statement->is(Kind::AugAssign) || number_literal(binding->statement->value()));
    }
    if (only_write) check_loop_trap(symbol, *only_write);
    if (only_write && only_write->node->is_definition()) {
      check_calls(symbol, only_write->node);
    } else if (holds_numbers) {
      check_calls_of_number(symbol);
    }
  }

  // The call whose callee is `reference`, unless the program expects it to fail.
  const Node* call_of(const Reference& reference) const {
    const auto found = calls_.find(reference.node);
    return found == calls_.end() || expecting_types_.contains(reference.node) ? nullptr : found->second;
  }

  void check_calls(const Symbol& symbol, const Node* definition) {
    const std::optional<Signature> signature = Signature::of(definition);
    if (!signature) return;
    for (const Reference& reference : symbol.references) {
      const Node* call = call_of(reference);
      if (const std::string fault = call ? signature->mismatch(call) : ""; !fault.empty()) {
        diagnostics_.push_back({Code::ArgumentCount, call->range, std::string(definition->text) + "() " + fault});
      }
    }
  }

  void check_calls_of_number(const Symbol& symbol) {
    for (const Reference& reference : symbol.references) {
      const Node* call = call_of(reference);
      if (!call || !call->has(kNotation)) continue;
      diagnostics_.push_back(
          {Code::OverlayTrap, call->range,
           "'^+(' is always a call, but " + in_quotes(reference.node->text) + " holds a number; add with '+='",
           call->has(kDisplayForm) ? std::nullopt : sum_fix(reference.node, call)});
    }
  }

  // For `x^+(` written with no spaces.
  static std::optional<Fix> sum_fix(const Node* name, const Node* call) {
    if (call->args().size() != 1 || call->args()[0]->range.begin != name->range.end + 3) return std::nullopt;
    return Fix{{name->range.end, name->range.end + 2}, " += "};
  }

  // Whether `value` names an exception that was caught, a function or a class.
  bool is_no_term(const Node* value, const Scope* scope) const {
    const Symbol* symbol = value->is(Kind::Name) ? scopes_.resolve(scope, value->text) : nullptr;
    return symbol && symbol->is_bound && std::ranges::all_of(symbol->references, [&](const Reference& each) {
             return each.access != Access::Write || each.node->is_definition() || caught_.contains(each.node);
           });
  }

  // A total that is first declared inside its loop, and read only after it.
  void check_loop_trap(const Symbol& symbol, const Reference& write) {
    const Node* target = write.node;
    const Binding* binding = binding_of(target);
    if (!binding || !binding->loop || !binding->statement->is(Kind::Assign) || !binding->statement->has(kNotation))
      return;
    const Node* value = binding->statement->value();
    const Node* number = number_literal(value);
    const bool could_be_added = number ? !is_zero(number)
                                       : value->is(Kind::Name) || value->is(Kind::BinOp) ||
                                             value->is(Kind::Subscript) || value->is(Kind::Attribute) ||
                                             (value->is(Kind::Call) && !value->has(kNotation));
    const auto is_inside = [&](const Reference& reference) {
      return reference.node != target && binding->loop->range.contains(reference.node->range.begin);
    };
    if (!could_be_added || symbol.references.size() < 2 || std::ranges::any_of(symbol.references, is_inside)) return;
    if (is_no_term(value, write.scope)) return;
    diagnostics_.push_back(
        {Code::OverlayTrap, binding->statement->range,
         in_quotes(target->written_text()) +
             " is first declared here, so each pass of the loop assigns it and nothing adds up; declare it "
             "before the loop, or write '=>'"});
  }

  const Scopes& scopes_;
  const LintOptions& options_;
  Diagnostics& diagnostics_;
  std::unordered_map<const Node*, const Node*> calls_;  // by their callee
  std::unordered_map<const Node*, Binding> bindings_;   // by their target
  std::unordered_set<const Node*> caught_;              // the names after `except ... as`
  std::unordered_set<const Node*> expecting_names_;
  std::unordered_set<const Node*> expecting_types_;
  int suggestions_ = 0;
};

}  // namespace

void lint(const Scopes& scopes, const LintOptions& options, Diagnostics& diagnostics) {
  Linter(scopes, options, diagnostics).run();
}

}  // namespace eml
