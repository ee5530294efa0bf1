// Programs can see these strings, so they follow CPython's spelling, which is not that of our translations: literals
// are written as their repr, and parentheses and spaces fall differently.
#include "vm/compiler/annotation_text.h"

#include "base/text.h"
#include "runtime/core/prelude.h"
#include "syntax/literals.h"
#include "syntax/precedence.h"

namespace eml::vm {
namespace {

std::string repr_text(rt::Value value) {
  const rt::Ref text = rt::repr_of(value);
  if (text) return rt::to_utf8(text.as<rt::Str>());
  // Only an integer with too many digits for decimal has no repr.
  rt::take_exception();
  return rt::to_utf8(rt::format_value(value, rt::intern("#x")).as<rt::Str>());
}

class Speller {
 public:
  std::string text;

  void expression(const Node* node, Precedence lowest = Precedence::Test) {
    const bool is_enclosed = node->is(Kind::NamedExpr) ? lowest > Precedence::Tuple
                             : node->is(Kind::Tuple)   ? lowest > Precedence::Tuple || node->count == 0
                                                       : precedence_of(node) < lowest || node->is(Kind::GeneratorExp);
    if (is_enclosed) text += '(';
    bare(node);
    if (is_enclosed) text += ')';
  }

 private:
  void after(std::string_view prefix, const Node* node, Precedence lowest = Precedence::Test) {
    if (!node) return;
    text += prefix;
    expression(node, lowest);
  }

  void list(Nodes items, std::string_view separator = ", ", Precedence lowest = Precedence::Test) {
    for (std::size_t i = 0; i < items.size(); ++i) after(i == 0 ? "" : separator, items[i], lowest);
  }

  void literal(const Node* node) {
    std::string spelling = node->is(Kind::Ellipsis) ? "..." : repr_text(literal_value(node));
    if (!node->is(Kind::String) && !node->is(Kind::Bytes) && spelling.starts_with("inf"))
      spelling.replace(0, 3, "1e309");
    append(text, node->has(kUnicodePrefix) ? "u" : "", spelling);
  }

  void format_parts(const Node* node, bool is_template) {
    for (const Node* part : node->children()) {
      if (part->is(Kind::String)) {
        text += replaced(replaced(part->text, '{', "{{"), '}', "}}");
        continue;
      }
      Speller value;
      is_template ? void(value.text = interpolation_text(part)) : value.expression(part->value(), Precedence::Or);
      append(text, value.text.starts_with('{') ? "{ " : "{", value.text, spelling_of(part->op));
      if (part->format()) {
        text += ':';
        format_parts(part->format(), false);
      }
      text += '}';
    }
  }

  void format_string(const Node* node) {
    Speller body;
    body.format_parts(node, node->is(Kind::TemplateStr));
    append(text, node->is(Kind::TemplateStr) ? "t" : "f", repr_text(rt::make_str(body.text)));
  }

  void lambda(const Node* node) {
    const Nodes params = node->params();
    text += !params.empty() && params[0]->op <= Op::Positional ? "lambda " : "lambda";
    Op last = Op::None;
    for (const Node* param : params) {
      if (last == Op::PositionalOnly && param->op != last) text += ", /";
      if (last != Op::None) text += ", ";
      if (param->op == Op::KeywordOnly && last < Op::VarPositional) text += "*, ";
      append(text, spelling_of(param->op), param->text);
      after("=", param->value());
      last = param->op;
    }
    after(last == Op::PositionalOnly ? ", /: " : ": ", node->value());
  }

  void comprehension(const Node* node, std::string_view opener, std::string_view closer) {
    const bool is_dict = node->is(Kind::DictComp);
    if (is_dict) after(opener, node->key());
    after(is_dict ? ": " : opener, node->value());
    for (const Node* generator : node->generators()) {
      after(generator->has(kAsync) ? " async for " : " for ", generator->target(), Precedence::Tuple);
      after(" in ", generator->iterable(), Precedence::Or);
      for (const Node* condition : generator->conditions()) after(" if ", condition, Precedence::Or);
    }
    text += closer;
  }

  void call(const Node* node) {
    expression(node->callee(), Precedence::Primary);
    const Nodes args = node->args();
    if (args.size() == 1 && node->keywords().empty() && args[0]->is(Kind::GeneratorExp)) return expression(args[0]);
    text += '(';
    list(args);
    if (!args.empty() && !node->keywords().empty()) text += ", ";
    list(node->keywords());
    text += ')';
  }

  void display(const Node* node, char opener, char closer) {
    text += opener;
    if (node->is(Kind::Set) && node->count == 0) text += "*()";
    list(node->children());
    text += closer;
  }

  void operation(const Node* node) {
    const Precedence own = precedence_of(node);
    const std::string sign = " " + std::string(spelling_of(node->op)) + " ";
    switch (node->kind) {
      case Kind::BoolOp: return list(node->children(), sign, tighter(own));
      case Kind::UnaryOp: return after(node->op == Op::Not ? "not " : spelling_of(node->op), node->value(), own);
      case Kind::Comparison: return after(sign, node->value(), Precedence::BitOr);
      case Kind::Compare: expression(node->left(), Precedence::BitOr); return list(node->comparisons(), "");
      default:
        expression(node->left(), node->op == Op::Power ? tighter(own) : own);
        return after(sign, node->right(), node->op == Op::Power ? own : tighter(own));
    }
  }

  void bare(const Node* node) {
    switch (node->kind) {
      case Kind::BoolOp:
      case Kind::BinOp:
      case Kind::UnaryOp:
      case Kind::Compare:
      case Kind::Comparison: return operation(node);
      case Kind::NamedExpr: expression(node->target()); return after(" := ", node->value(), Precedence::Primary);
      case Kind::Lambda: return lambda(node);
      case Kind::IfExp:
        expression(node->left(), Precedence::Or);
        after(" if ", node->test(), Precedence::Or);
        return after(" else ", node->right());
      case Kind::Dict:
      case Kind::Set: return display(node, '{', '}');
      case Kind::List: return display(node, '[', ']');
      case Kind::Tuple:
        list(node->children());
        if (node->count == 1) text += ',';
        return;
      case Kind::DictItem:
        after("", node->key());
        return node->key() ? after(": ", node->value()) : after("**", node->value(), Precedence::BitOr);
      case Kind::ListComp: return comprehension(node, "[", "]");
      case Kind::SetComp:
      case Kind::DictComp: return comprehension(node, "{", "}");
      case Kind::GeneratorExp: return comprehension(node, "", "");
      case Kind::Await: return after("await ", node->value(), Precedence::Primary);
      case Kind::Yield: text += "yield"; return after(" ", node->value());
      case Kind::YieldFrom: return after("yield from ", node->value());
      case Kind::Call: return call(node);
      case Kind::Keyword: return after(node->text.empty() ? "**" : std::string(node->text) + "=", node->value());
      case Kind::JoinedStr:
      case Kind::TemplateStr: return format_string(node);
      case Kind::Attribute:
        expression(node->value(), Precedence::Primary);
        return append(text, node->value()->is(Kind::Integer) ? " ." : ".", node->text);
      case Kind::Subscript:
        expression(node->value(), Precedence::Primary);
        after("[", node->index(), Precedence::Tuple);
        return append(text, "]");
      case Kind::Slice:
        after("", node->lower());
        text += ':';
        after("", node->upper());
        return after(":", node->step());
      case Kind::Starred: return after("*", node->value(), Precedence::BitOr);
      case Kind::Name: return append(text, node->written_text());
      default: return literal(node);
    }
  }
};

}  // namespace

rt::Ref annotation_text(const Node* annotation) {
  Speller speller;
  speller.expression(annotation);
  return rt::make_str(speller.text);
}

rt::Ref literal_value(const Node* literal) {
  switch (literal->kind) {
    case Kind::Integer: {
      const IntegerValue integer = integer_value(literal);
      return rt::int_from_digits(integer.digits, integer.base);
    }
    case Kind::Float: return rt::make_float(float_value(literal));
    case Kind::Imaginary: return rt::make_complex(0, float_value(literal));
    case Kind::String: return rt::make_str(literal->text);
    case Kind::Bytes: return rt::make_bytes(literal->text);
    case Kind::True:
    case Kind::False: return rt::make_bool(literal->is(Kind::True));
    case Kind::Ellipsis: return rt::Value::ellipsis();
    default: EML_ASSERT(literal->is(Kind::None)); return rt::none();
  }
}

}  // namespace eml::vm
