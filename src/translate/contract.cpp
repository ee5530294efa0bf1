#include "translate/contract.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "analysis/builtin_names.h"
#include "analysis/decorators.h"
#include "analysis/rules.h"
#include "syntax/literals.h"
#include "translate/expand.h"

namespace eml {
namespace {

bool is_notation_name(std::string_view name) {
  return name == "print" || name == "range" || name == "sum" || name == "np" || name == "functools";
}

bool has_plain_arguments(const Node* call, std::size_t count) {
  const auto is_starred = [](const Node* argument) { return argument->is(Kind::Starred); };
  return call->args().size() == count && std::ranges::none_of(call->args(), is_starred);
}

bool is_float(const Node* node) {
  const Node* literal = number_literal(node);
  return literal && literal->is(Kind::Float);
}

bool is_step_of_one(const Node* node, Op op) {
  return node->is(Kind::BinOp) && node->op == op && is_literal_one(node->right());
}

// The name that an import binds and what it stands for, if expansion could have added that import.
std::optional<std::pair<std::string_view, std::string_view>> added_import(const Node* node) {
  const bool is_builtin = node->is(Kind::ImportFrom) && node->text == "builtins";
  if ((!is_builtin && !node->is(Kind::Import)) || node->count != 1 || !node->slots[0]->target()) return std::nullopt;
  const std::string_view bound = node->slots[0]->target()->text;
  const std::string_view meaning = node->slots[0]->text == "numpy" ? "np" : node->slots[0]->text;
  const bool is_fresh = bound.starts_with(kFreshPrefix) && bound.ends_with(meaning);
  if (!is_notation_name(meaning) || (!is_fresh && (is_builtin || bound != meaning))) return std::nullopt;
  return std::pair(bound, meaning);
}

class Contractor {
 public:
  Contractor(Program& program, const ContractOptions& options)
      : program_(program), arena_(program.arena), scopes_(*program.scopes), options_(options) {}

  bool run() {
    const bool dropped = options_.drops_prologue && drop_prologue();
    for (const Symbol& symbol : scopes_.symbols()) read_symbol(symbol);
    rewrite(program_.module);
    std::erase_if(program_.layout.comments, [&](Range comment) { return absorbed_.contains(comment.begin); });
    return dropped;
  }

 private:
  bool drop_prologue() {
    const Nodes body = program_.module->body();
    const std::string& text = program_.source.text();
    const std::size_t first = future_prologue(program_.module);
    std::size_t end = first;
    // Added imports are a paragraph of their own.
    for (std::size_t i = first; i < body.size() && end == first && added_import(body[i]); ++i) {
      if (text.compare(body[i]->range.end, 2, "\n\n") == 0) end = i + 1;
    }
    for (const Node* import : body.subspan(first, end - first)) dropped_imports_.insert(*added_import(import));

    const std::size_t runtime =
        end < body.size() ? text.rfind(temporal_runtime(), body[end]->range.begin) : std::string::npos;
    if (runtime != std::string::npos) {
      const Range range{static_cast<std::uint32_t>(runtime),
                        static_cast<std::uint32_t>(runtime + temporal_runtime().size())};
      while (end < body.size() && range.contains(body[end]->range.begin)) ++end;
      std::erase_if(program_.layout.comments, [&](Range comment) { return range.contains(comment.begin); });
      has_runtime_ = true;
    }
    if (end == first) return false;
    std::vector<Node*> kept(body.begin(), body.begin() + static_cast<std::ptrdiff_t>(first));
    kept.insert(kept.end(), body.begin() + static_cast<std::ptrdiff_t>(end), body.end());
    program_.module->slot(Field::Body) = arena_.sequence(kept);
    return true;
  }

  // Flags the names that the notation would reach too, and quotes those that EML would read otherwise.
  void read_symbol(const Symbol& symbol) {
    const std::string_view name = symbol.name;
    const bool is_global = symbol.owner == scopes_.module();
    if (name == "SUM" || name == "Σ" || (name == "list" && symbol.is_bound)) {
      for (const Reference& reference : symbol.references) reference.node->flags |= kQuoted;
    }
    if (!is_global) return;
    const auto dropped = dropped_imports_.find(name);
    std::uint32_t from = 0;
    if (dropped == dropped_imports_.end()) {
      if (!is_notation_name(name) || (name == "sum" && scopes_.has_star_import())) return;
      if (name == "np" || name == "functools") {
        const Node* import = plain_import_of(program_, name);
        if (!import) return;
        from = import->range.end;
      } else if (symbol.is_bound) {
        return;
      }
    }
    for (const Reference& reference : symbol.references) {
      if (reference.access == Access::Read && reference.node->range.begin >= from) reference.node->flags |= kBuiltin;
    }
  }

  bool means(const Node* node, std::string_view name) const {
    if (!node->has(kBuiltin)) return false;
    const auto dropped = dropped_imports_.find(node->text);
    return (dropped == dropped_imports_.end() ? node->text : dropped->second) == name;
  }

  bool is_member(const Node* node, std::string_view module, std::string_view name) const {
    return node->is(Kind::Attribute) && node->text == name && means(node->value(), module);
  }

  void replace(Node* node, Kind kind, std::initializer_list<Node*> children, std::uint32_t flags = 0) {
    flags |= kNotation | (node->flags & kParenthesized);
    *node = *arena_.make(kind, node->range, children);
    node->flags = flags;
  }

  void rewrite(Node* node) {
    if (node->is(Kind::JoinedStr) || node->is(Kind::TemplateStr)) return rewrite_fields(node);
    const bool outer = in_class_;
    if (node->is_definition()) {
      rewrite_decorators(node);
      in_class_ = node->is(Kind::ClassDef);
    }
    for (Node* child : node->children()) {
      if (child && child->count > 0) rewrite(child);
    }
    in_class_ = outer;
    switch (node->kind) {
      case Kind::Call: return rewrite_call(node);
      case Kind::Expr: return rewrite_print(node);
      case Kind::Assign:
        if (node->has(kDeclares) && node->targets().size() == 1 && node->targets()[0]->is(Kind::Name)) {
          const Node* value = node->value();
          const bool is_display = value->is(Kind::List) || value->is(Kind::Dict) || value->is(Kind::Set);
          if (is_simple(value) || (is_display && !value->has(kParenthesized))) node->flags |= kNotation;
        }
        return;
      case Kind::AugAssign:
        if (node->op == Op::BitXor) quote_type(node->target());
        if (node->target()->is(Kind::Name) && !node->has(kUndeclared) && is_simple(node->value()) &&
            node->op <= Op::Modulo && node->op != Op::MatrixMultiply && node->op != Op::FloorDivide) {
          node->flags |= kNotation;
        }
        return;
      case Kind::BinOp: {
        const Node* right = node->right();
        if (node->op == Op::BitXor) quote_type(node->left());
        if (node->op == Op::Power && number_literal(right) == right && !is_zero(right)) node->flags |= kNotation;
        return;
      }
      default: return;
    }
  }

  // A literal keeps its spelling, so its fields are left alone unless they use an import that has been dropped.
  void rewrite_fields(Node* text) {
    if (dropped_imports_.empty()) return;
    for (Node* part : text->children()) rewrite(part);
  }

  // `type xor [a]` would start a type alias.
  static void quote_type(Node* node) {
    if (node->is(Kind::Name) && node->text == "type") node->flags |= kQuoted;
  }

  // A name, a number or one string literal.
  bool is_simple(const Node* node) const {
    if (node->has(kParenthesized)) return false;
    if (node->is(Kind::String)) {
      return !std::ranges::binary_search(program_.layout.string_pieces, node->range.begin, {}, &Range::begin);
    }
    return node->is(Kind::Name) || node->is(Kind::True) || node->is(Kind::False) || node->is(Kind::None) ||
           number_literal(node);
  }

  void rewrite_print(Node* statement) {
    const Node* call = statement->value();
    if (!call->is(Kind::Call) || !means(call->callee(), "print") || !has_plain_arguments(call, 1)) return;
    const Nodes keywords = call->keywords();
    if (keywords.size() > 1 || (keywords.size() == 1 && keywords[0]->text != "end")) return;
    replace(statement, Kind::Output, {call->args()[0], keywords.empty() ? nullptr : keywords[0]->value()});
  }

  void rewrite_call(Node* call) {
    const Node* callee = call->callee();
    if (!call->keywords().empty()) return;
    if (means(callee, "range") && has_plain_arguments(call, 2)) {
      Node* last = is_float(call->args()[0]) ? nullptr : one_before(call->args()[1], callee->text != "range");
      if (last) replace(call, Kind::InclusiveRange, {call->args()[0], last});
      return;
    }
    if (!has_plain_arguments(call, 1)) return;
    Node* argument = call->args()[0];
    if (is_member(callee, "np", "array")) return replace(call, Kind::Matrix, {argument});
    if (is_member(callee, "np", "transpose")) return replace(call, Kind::Transpose, {argument});
    if (!means(callee, "sum") || !argument->is(Kind::GeneratorExp) || argument->generators().size() != 1) return;
    const Node* generator = argument->generators()[0];
    // A fresh name for sum can only have come from Σ.
    if (!generator->has(kAsync) &&
        (generator->iterable()->is(Kind::InclusiveRange) || options_.sums_anything || callee->text != "sum")) {
      replace(call, Kind::Sum, {argument->value(), argument->slot(Field::Generators)}, kDisplayForm);
    }
  }

  // The last value of a range that stops at `stop`, written so that it expands to `stop` again. Null if none reads
  // well.
  Node* one_before(Node* stop, bool is_required) {
    if (number_literal(stop)) {
      Node* last = stepped_integer(arena_, stop, -1);
      if (last && same_tree(stepped_integer(arena_, last, 1), stop)) return last;
      if (!is_required) return nullptr;
    }
    if (is_step_of_one(stop, Op::Add) && !number_literal(stop->left()) && !is_step_of_one(stop->left(), Op::Subtract)) {
      stop->left()->flags &= stop->left()->is(Kind::Tuple) ? ~0U : ~kParenthesized;
      return stop->left();
    }
    Node* last = arena_.make(Kind::BinOp, stop->range, {stop, arena_.leaf(Kind::Integer, stop->range, "1")});
    last->op = Op::Subtract;
    return last;
  }

  bool is_bound(std::string_view name) {
    if (!bound_) {
      bound_.emplace();
      for (const Symbol& symbol : scopes_.symbols()) {
        if (symbol.is_bound) bound_->insert(symbol.name);
      }
    }
    return bound_->contains(name);
  }

  void rewrite_decorators(Node* definition) {
    const bool takes_notation = definition->is(Kind::FunctionDef) && !in_class_;
    std::vector<Node*> decorators = decorators_from_comments(definition, takes_notation);
    const bool is_hot = std::ranges::any_of(decorators, [](Node* decorator) { return notation_of(decorator) == kHot; });
    for (Node* decorator : definition->decorators()) {
      if (takes_notation && !is_hot && !definition->has(kAsync) && is_member(decorator, "functools", "cache")) {
        decorator = arena_.leaf(Kind::Name, decorator->range, "cold");
      } else if (Node* name = bare_name(decorator); name && !(has_runtime_ && notation_of(decorator) == kTemporal)) {
        if (notation_of(decorator) != 0 || (!is_builtin_name(name->text) && !is_bound(name->text)))
          name->flags |= kQuoted;
      }
      decorators.push_back(decorator);
    }
    if (!decorators.empty()) definition->slot(Field::Decorators) = arena_.sequence(decorators);
  }

  // Takes the comment lines directly above `definition` that expansion would write for a decorator.
  std::vector<Node*> decorators_from_comments(Node* definition, bool takes_notation) {
    const Source& source = program_.source;
    const std::vector<Range>& comments = program_.layout.comments;
    std::vector<Node*> decorators;
    auto comment = std::ranges::lower_bound(comments, definition->range.begin, {}, &Range::begin);
    while (comment != comments.begin()) {
      const std::string_view text = source.text(*--comment);
      if (!text.starts_with("# @")) break;
      const std::uint32_t line = source.line_of(comment->begin);
      const bool is_alone = source.text().find_first_not_of(" \t", source.line_range(line).begin) == comment->begin;
      if (!is_alone || line + 1 != source.line_of(definition->range.begin)) break;
      const std::string spelling = text == kHotRemark ? (takes_notation ? "hot" : "") : restored(text.substr(3));
      if (spelling.empty()) break;
      decorators.push_back(arena_.leaf(Kind::Name, *comment, arena_.keep(spelling)));
      absorbed_.insert(comment->begin);
      definition->range.begin = comment->begin;
    }
    std::ranges::reverse(decorators);
    return decorators;
  }

  std::string restored(std::string_view python) const {
    if (!options_.restores_decorators) return "";
    std::string eml = compress(Source("", std::string(python))).text;
    if (!eml.empty()) eml.pop_back();
    return eml;
  }

  Program& program_;
  Arena& arena_;
  const Scopes& scopes_;
  const ContractOptions& options_;
  std::unordered_map<std::string_view, std::string_view> dropped_imports_;  // from the name bound to its meaning
  std::optional<std::unordered_set<std::string_view>> bound_;
  std::unordered_set<std::uint32_t> absorbed_;  // comments that became decorators
  bool has_runtime_ = false;
  bool in_class_ = false;
};

}  // namespace

bool contract(Program& program, const ContractOptions& options) { return Contractor(program, options).run(); }

}  // namespace eml
