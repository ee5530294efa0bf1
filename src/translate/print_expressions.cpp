// Expressions and patterns, in both dialects.
#include <algorithm>

#include "base/text.h"
#include "syntax/characters.h"
#include "syntax/literals.h"
#include "translate/printer.h"

namespace eml {
namespace {

// A display with at least this many short literals fills its lines instead of taking a line for each.
constexpr std::size_t kFewestFilled = 8;

// Adjacent strings count with one space between them, as they are printed.
std::uint32_t string_width(const Node* node, const Layout& layout) {
  const std::vector<Range>& pieces = layout.string_pieces;
  std::uint32_t width = 0;
  for (auto piece = std::ranges::lower_bound(pieces, node->range.begin, {}, &Range::begin);
       piece != pieces.end() && piece->begin < node->range.end; ++piece)
    width += piece->end - piece->begin + 1;
  return width != 0 ? width - 1 : node->range.end - node->range.begin;
}

bool is_short_literal(const Node* node, const Layout& layout) {
  constexpr std::uint32_t kLongest = 16;
  return number_literal(node) || (node->is(Kind::String) && string_width(node, layout) <= kLongest);
}

bool is_notation_power(const Node* node) {
  return node->is(Kind::BinOp) && node->op == Op::Power && node->has(kNotation);
}

// `range(a, X + 1)` is printed like the notation's `range(a, X+1)`.
bool is_range_to_successor(const Node* call) {
  if (!call->callee()->is(Kind::Name) || call->callee()->text != "range") return false;
  if (call->args().size() != 2 || !call->keywords().empty()) return false;
  const Node* end = call->args()[1];
  return end->is(Kind::BinOp) && end->op == Op::Add && is_literal_one(end->right());
}

// The parentheses of `(a + b)^0` become those of the call.
bool is_print_of_group(const Node* call) {
  if (!call->is(Kind::Call) || !call->callee()->has(kBuiltin) || call->callee()->text != "print") return false;
  const Node* value = call->args().front();
  return !value->is(Kind::Tuple) && !is_too_loose(value, Precedence::Named);
}

}  // namespace

void Printer::expression(const Node* node, Precedence lowest) {
  const bool kept = keeps_style() && node->has(kParenthesized);
  if (node->is(Kind::Tuple)) {
    if (kept || !keeps_style() || lowest > Precedence::Tuple || node->count == 0) return display("()", node);
    return bare(node);
  }
  const bool is_grouped = kept && !node->is(Kind::MatchSequence);
  is_grouped || is_too_loose(node, lowest) ? parenthesized(node) : bare(node);
}

// The whole of a statement's value or test. It loses needless parentheses, and gains them if it must be broken.
void Printer::whole_expression(const Node* node, Precedence lowest) {
  if (!options_.keeps_layout || is_too_loose(node, lowest)) return expression(node, lowest);
  const bool is_tuple = node->is(Kind::Tuple);
  if (is_tuple && (!keeps_style() || node->has(kParenthesized) || node->count < 2)) return display("()", node);
  const auto& pieces = program_.layout.string_pieces;
  const bool has_pieces = is_string(node) && std::ranges::binary_search(pieces, node->range.begin, {}, &Range::begin);
  const bool has_operators =
      node->is(Kind::BinOp) || node->is(Kind::BoolOp) || node->is(Kind::Compare) || node->is(Kind::IfExp);
  if (!is_tuple && !has_pieces && !has_operators) return bare(node);
  open("", node->range.begin);
  is_tuple ? items(node->children(), false, Precedence::Test) : bare(node);
  close("", node->has(kParenthesized) ? next_token(node->range.end) : node->range.end, is_tuple);
}

void Printer::parenthesized(const Node* node) {
  open("(", node->range.begin);
  bare(node);
  close(")", node->has(kParenthesized) ? next_token(node->range.end) : node->range.end);
}

void Printer::name(const Node* node) {
  if (!is_eml()) {
    if (node->has(kShadowed)) put(program_.fresh_prefix);
  } else if (node->has(kDisplayForm) && program_.dialect == Dialect::Eml && options_.symbols != Symbols::Ascii) {
    return put(source_.text(written_name(source_.text(), node->name_at, Dialect::Eml)));
  }
  const bool is_quoted = is_eml() && node->has(kQuoted);
  if (is_quoted) put('`');
  put(node->text);
  if (is_quoted) put('`');
}

bool Printer::displays(const Node* node) const {
  return is_eml() &&
         (options_.symbols == Symbols::AsWritten ? node->has(kDisplayForm) : options_.symbols == Symbols::Unicode);
}

void Printer::symbol(const Node* node, std::string_view ascii) { put(displays(node) ? display_form_of(ascii) : ascii); }

bool Printer::ends_in_superscript() const {
  std::size_t start = line_.text.size();
  while (start > 0 && continues_character(line_.text[--start])) {
  }
  return !line_.text.empty() && from_superscript(character_at(line_.text, start).code) != '\0';
}

// `^` and `ascii`, or the same in superscripts. Two runs of superscripts cannot touch.
void Printer::raised(const Node* node, std::string_view ascii) {
  if (displays(node) && ascii.find_first_not_of("0123456789+-T") == std::string_view::npos && !ends_in_superscript()) {
    return put(to_superscript(ascii));
  }
  put('^');
  put(ascii);
}

void Printer::binary(const Node* node) {
  const Precedence precedence = precedence_of(node->op);
  const Node* right = node->right();
  if (node->op != Op::Power) {
    expression(node->left(), precedence);
    before_operator(precedence, right->range.begin, spelling_of(node->op));
    symbol(node, is_eml() && node->op == Op::BitXor ? "xor" : spelling_of(node->op));
    put(' ');
    return expression(right, tighter(precedence));
  }
  const bool is_notation = is_eml() && node->has(kNotation);
  expression(node->left(), is_eml() && is_notation_power(node->left()) ? precedence : tighter(precedence));
  if (is_notation)
    return raised(node, (right->is(Kind::UnaryOp) ? "-" : "") + std::string(number_literal(right)->text));
  put("**");
  expression(right, Precedence::Unary);
}

void Printer::conditional_expression(const Node* node) {
  const Node* first = is_eml() ? node->test() : node->left();
  const Node* second = is_eml() ? node->left() : node->test();
  expression(first, Precedence::Or);
  before_operator(Precedence::Test, second->range.begin);
  put(is_eml() ? "? " : "if ");
  expression(second, Precedence::Or);
  before_operator(Precedence::Test, node->right()->range.begin);
  put(is_eml() ? ": " : "else ");
  expression(node->right());
}

void Printer::items(Nodes nodes, bool follows, Precedence lowest) {
  for (const Node* node : nodes) {
    if (follows) comma(node->range.begin);
    expression(node, lowest);
    follows = true;
  }
}

void Printer::display(std::string_view brackets, const Node* node) {
  const Nodes all = node->children();
  open(brackets.substr(0, 1), all.empty() ? node->range.end : all.front()->range.begin);
  const bool is_listed = options_.is_pretty && node->has(kTrailingComma) && !all.empty() && all[0]->is(Kind::String);
  if (marks_breaks())
    line_.breaks.back().is_filled =
        !is_listed && all.size() >= kFewestFilled &&
        std::ranges::all_of(all, [&](const Node* item) { return is_short_literal(item, program_.layout); });
  items(all);
  const bool is_single = all.size() == 1 && brackets == "()";
  if (is_single) put(',');
  close(brackets.substr(1), node->range.end, !is_single, node->has(kTrailingComma));
}

void Printer::generator(const Node* node) {
  target(node->target());
  put(' ');
  symbol(node, "in");
  put(' ');
  expression(node->iterable(), Precedence::Or);
  for (const Node* condition : node->conditions()) {
    before_operator(Precedence::Yield, condition->range.begin);
    put("if ");
    expression(condition, Precedence::Or);
  }
}

void Printer::comprehension(std::string_view brackets, const Node* node) {
  open(brackets.substr(0, 1), node->slots[0]->range.begin);
  if (node->is(Kind::DictComp)) {
    expression(node->key());
    put(": ");
  }
  expression(node->value(), node->is(Kind::DictComp) ? Precedence::Test : Precedence::Named);
  for (const Node* each : node->generators()) {
    before_operator(Precedence::Yield, each->range.begin);
    put(each->has(kAsync) ? "async for " : "for ");
    generator(each);
  }
  close(brackets.substr(1), node->range.end);
}

void Printer::arguments(const Node* node, std::uint32_t end) {
  const Nodes args = node->args();
  const Nodes keywords = node->keywords();
  if (node->is(Kind::Call) && args.size() == 1 && keywords.empty() && args[0]->is(Kind::GeneratorExp))
    return bare(args[0]);
  open_call(!args.empty() ? args[0]->range.begin : !keywords.empty() ? keywords[0]->range.begin : end);
  if (!is_eml() && node->is(Kind::Call) && is_range_to_successor(node)) {
    expression(args[0]);
    comma(args[1]->range.begin);
    expression(args[1]->left(), Precedence::Sum);
    put("+1");
  } else if (options_.is_pretty && is_print_of_group(node)) {
    bare(args[0]);
    items(keywords, true);
  } else {
    items(args);
    items(keywords, !args.empty());
  }
  close(")", end, true, node->has(kTrailingComma));
}

void Printer::subscript(const Node* node) {
  expression(node->value(), Precedence::Primary);
  const Node* index = node->index();
  const auto is_slice = [](const Node* item) { return item->is(Kind::Slice); };
  const bool is_bare_tuple = index->is(Kind::Tuple) && (std::ranges::any_of(index->children(), is_slice) ||
                                                        (keeps_style() && !index->has(kParenthesized)));
  // A short index reads worse on a line of its own than a long line does.
  const bool stays = !is_bare_tuple && index->height <= 3;
  unbroken_ += stays ? 1 : 0;
  open("[", index->range.begin);
  is_bare_tuple ? items(index->children()) : expression(index, Precedence::Named);
  if (is_bare_tuple && index->count == 1) put(',');
  close("]", node->range.end, is_bare_tuple && index->count > 1, index->has(kTrailingComma));
  unbroken_ -= stays ? 1 : 0;
}

void Printer::notation(const Node* node) {
  switch (node->kind) {
    case Kind::InclusiveRange:
      return unbroken([&] {
        put('[');
        expression(node->lower(), Precedence::Or);
        put(':');
        expression(node->upper(), Precedence::Or);
        put(']');
      });
    case Kind::Transpose: expression(node->value(), Precedence::Primary); return raised(node, "T");
    case Kind::Matrix: symbol(node, "<M>"); break;
    default: put(displays(node) ? "Σ" : "SUM");
  }
  open("(", node->value()->range.begin);
  expression(node->value());
  if (node->is(Kind::Sum)) {
    comma(node->generators()[0]->range.begin);
    generator(node->generators()[0]);
  }
  close(")", node->range.end);
}

void Printer::bare(const Node* node) {
  switch (node->kind) {
    case Kind::Name: return name(node);
    case Kind::Integer:
      if (node->has(kDisplayForm) && ends_in_superscript()) return put(to_superscript(node->text));
      [[fallthrough]];
    case Kind::Float:
    case Kind::Imaginary: return put(node->text);
    case Kind::True:
    case Kind::False:
    case Kind::None: return put(name_of(node->kind));
    case Kind::Ellipsis: return put("...");
    case Kind::String:
    case Kind::Bytes:
    case Kind::JoinedStr:
    case Kind::TemplateStr: return string(node);
    case Kind::BinOp: return binary(node);
    case Kind::IfExp: return conditional_expression(node);
    case Kind::BoolOp:
      for (const Node* operand : node->children()) {
        if (operand != node->slots[0]) {
          before_operator(precedence_of(node), operand->range.begin, spelling_of(node->op));
          symbol(node, spelling_of(node->op));
          put(' ');
        }
        expression(operand, tighter(precedence_of(node)));
      }
      return;
    case Kind::UnaryOp:
      symbol(node, spelling_of(node->op));
      if (node->op == Op::Not && !displays(node)) put(' ');
      return expression(node->value(), precedence_of(node));
    case Kind::Compare:
      expression(node->left(), Precedence::BitOr);
      for (const Node* comparison : node->comparisons()) {
        before_operator(Precedence::Compare, comparison->value()->range.begin, spelling_of(comparison->op));
        if (comparison->op == Op::NotIn) put("not ");
        symbol(comparison, comparison->op == Op::NotIn              ? "in"
                           : is_eml() && comparison->has(kNotation) ? "="
                                                                    : spelling_of(comparison->op));
        put(' ');
        expression(comparison->value(), Precedence::BitOr);
      }
      return;
    case Kind::NamedExpr:
      name(node->target());
      put(" := ");
      return expression(node->value());
    case Kind::Lambda:
      put(node->params().empty() ? "lambda" : "lambda ");
      unbroken([&] { parameters(node->params()); });
      put(": ");
      return expression(node->value());
    case Kind::Await: put("await "); return expression(node->value(), Precedence::Primary);
    case Kind::YieldFrom: put("yield from "); return expression(node->value());
    case Kind::Yield:
      put(node->value() ? "yield " : "yield");
      if (node->value()) expression(node->value(), Precedence::Tuple);
      return;
    case Kind::Starred: put('*'); return expression(node->value(), Precedence::BitOr);
    case Kind::Tuple:
      for (const Node* item : node->children()) {
        if (item != node->slots[0]) put(", ");
        expression(item);
      }
      if (node->count == 1) put(',');
      return;
    case Kind::List: return display("[]", node);
    case Kind::Set:
    case Kind::Dict: return display("{}", node);
    case Kind::ListComp: return comprehension("[]", node);
    case Kind::SetComp:
    case Kind::DictComp: return comprehension("{}", node);
    case Kind::GeneratorExp: return comprehension("()", node);
    case Kind::DictItem:
      if (node->key()) expression(node->key());
      put(node->key() ? ": " : "**");
      return expression(node->value(), node->key() ? Precedence::Test : Precedence::BitOr);
    case Kind::Keyword:
      if (!node->text.empty()) name(node);
      put(node->text.empty() ? "**" : "=");
      return expression(node->value());
    case Kind::Call:
    case Kind::MatchClass:
      expression(node->callee(), Precedence::Primary);
      if (is_eml() && node->has(kNotation)) put(node->has(kDisplayForm) && displays(node) ? "⁺" : "^+");
      return arguments(node, node->range.end);
    case Kind::Attribute:
      // The dot of `1.real` would belong to the number.
      node->value()->is(Kind::Integer) ? parenthesized(node->value()) : expression(node->value(), Precedence::Primary);
      put('.');
      return name(node);
    case Kind::Subscript: return subscript(node);
    case Kind::Slice:
      if (node->lower()) expression(node->lower());
      put(':');
      if (node->upper()) expression(node->upper());
      if (!node->step()) return;
      put(':');
      return expression(node->step());
    default: return node->kind > Kind::Output ? notation(node) : pattern(node);
  }
}

void Printer::pattern(const Node* node) {
  const auto operand = [&](const Node* inner, bool may_be_alternatives) {
    const bool is_loose =
        inner->is(Kind::MatchAs) ? inner->pattern() != nullptr : inner->is(Kind::MatchOr) && !may_be_alternatives;
    is_loose ? parenthesized(inner) : bare(inner);
  };
  switch (node->kind) {
    case Kind::MatchSequence: return display(keeps_style() && node->has(kParenthesized) ? "()" : "[]", node);
    case Kind::MatchOr:
      for (const Node* alternative : node->children()) {
        if (alternative != node->slots[0]) {
          before_operator(Precedence::Test, alternative->range.begin);
          put("| ");
        }
        operand(alternative, false);
      }
      return;
    case Kind::MatchMapping:
      open("{", !node->items().empty() ? node->items()[0]->range.begin
                : node->target()       ? node->target()->range.begin
                                       : node->range.end);
      items(node->items());
      if (node->target()) {
        if (!node->items().empty()) comma(node->target()->range.begin);
        put("**");
        name(node->target());
      }
      return close("}", node->range.end, true, node->has(kTrailingComma));
    case Kind::MatchStar: put('*'); break;
    case Kind::MatchAs:
      if (!node->pattern()) break;
      operand(node->pattern(), true);
      put(" as ");
      break;
    default: return bare(node->value());
  }
  node->target() ? name(node->target()) : put('_');
}

}  // namespace eml
