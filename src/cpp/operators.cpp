// Arithmetic and logical operators.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

// A longer chain of `+` is joined in parts, as each link copies the terms before it.
constexpr std::size_t kMostTerms = 50;

// Widened arithmetic is printed twice, which would make a long chain of it slow to translate.
constexpr int kTallestWidened = 100;

const Code& widest(const Code& code) { return code.widened.empty() ? code : code.widened.front(); }

bool is_nonzero_literal(const Code& code) {
  char* end = nullptr;
  return std::strtod(code.text.c_str(), &end) != 0 && *end == '\0' &&
         code.text.find_first_of("nN") == std::string::npos;
}

const char* method_for(Op op) {
  switch (op) {
    case Op::Add: return "__add__";
    case Op::Subtract: return "__sub__";
    case Op::Multiply: return "__mul__";
    case Op::Divide: return "__truediv__";
    case Op::FloorDivide: return "__floordiv__";
    case Op::Modulo: return "__mod__";
    default: return nullptr;
  }
}

// The rough value of arithmetic on int literals alone.
std::optional<long double> constant_size(const Node* node) {
  if (const std::optional<std::int64_t> value = int_literal(node)) return *value;
  if (!node->is(Kind::BinOp)) return std::nullopt;
  const auto left = constant_size(node->left());
  const auto right = left ? constant_size(node->right()) : left;
  if (!right) return std::nullopt;
  switch (node->op) {
    case Op::Add: return *left + *right;
    case Op::Subtract: return *left - *right;
    case Op::Multiply: return *left * *right;
    case Op::Power: return *right < 0 ? std::nullopt : std::optional(std::pow(*left, *right));
    case Op::ShiftLeft: return *left * std::pow(2.0L, *right);
    default: return std::nullopt;
  }
}

}  // namespace

// The sort in which two numbers are combined.
Sort arithmetic_sort(Sort left, Sort right) {
  if (left == Sort::Float || right == Sort::Float) return Sort::Float;
  return left == Sort::Number || right == Sort::Number ? Sort::Number : Sort::Int;
}

void refuse_operands(const Node* node, const Code& left, const Code& right) {
  refuse(node, "`" + std::string(spelling_of(node->op)) + "` has no translation between " + describe(left.type) +
                   " and " + describe(right.type));
}

Code Translator::unary(const Node* node) {
  if (node->op == Op::Not) return condition(node);
  if (int_literal(node)) return integer(node);
  Code value = operand(node->value());
  if (value.sort() == Sort::Object && node->op == Op::Negate) return call_method(node, value, "__neg__", {});
  if (!is_numeric(value.sort())) refuse(node, describe(value.type) + " is not a number");
  if (value.sort() == Sort::Bool || node->op == Op::Invert) value = as_sort(node, value, Sort::Int);
  if (node->op == Op::Plus) return value;
  return {std::string(spelling_of(node->op)) + (value.is_bare_int ? value.typed() : value.receiver()), value.type,
          value.effects | (value.sort() == Sort::Float ? 0U : kStops), Binding::Unary};
}

Code Translator::binary(const Node* node, const Code& left, const Code& right) {
  if (is_numeric(left.sort()) && is_numeric(right.sort())) return arithmetic(node, left, right);
  if (left.sort() == Sort::Object && method_for(node->op))
    return call_method(node, left, method_for(node->op), {right});
  if (node->op == Op::Add && left.sort() == Sort::Str && right.sort() == Sort::Str) return concatenation({left, right});
  if (node->op == Op::Add && left.sort() == Sort::List && right.sort() == Sort::List) {
    Type* type = slot_of(node);
    for (const Code* side : {&left, &right}) flow(node, side->type, type, "this list");
    Code sum = infix(left, "+", right, type, kReads);
    sum.terms = {left, right};
    return sum;
  }
  if (node->op == Op::Multiply) {
    const bool is_count_first = is_numeric(left.sort());
    const Code& items = is_count_first ? right : left;
    if (items.sort() == Sort::List || items.sort() == Sort::Str) {
      return in_order({left, right}, [&](const Codes& sides) {
        return helper("repeat", {sides[is_count_first], as_sort(node, sides[!is_count_first], Sort::Int).bare()},
                      items.type, items.sort() == Sort::List ? kReads : 0U);
      });
    }
  }
  if (node->op == Op::Modulo && left.sort() == Sort::Str) refuse(node, "the format before `%` must be a literal");
  refuse_operands(node, left, right);
}

Code Translator::arithmetic(const Node* node, const Code& left, const Code& right) {
  if (const auto size = constant_size(node); size && (*size >= 0x1p63L || *size < -0x1p63L))
    refuse(node, "this int does not fit in 64 bits");
  const Op op = node->op;
  const std::string_view symbol = spelling_of(op);
  Sort sort = arithmetic_sort(left.sort(), right.sort());
  // An int to a negative power is a float.
  if (op == Op::Power && sort == Sort::Int && !(right.is_bare_int && right.binding == Binding::Primary))
    sort = Sort::Number;
  if (op == Op::MatrixMultiply || (op >= Op::ShiftLeft && sort == Sort::Float)) refuse_operands(node, left, right);
  if (op >= Op::ShiftLeft) sort = Sort::Int;
  const Code a = as_sort(node, left, sort);
  const Code b = as_sort(node, right, sort);
  Type* const type = scalar(sort);
  const std::string prefix = sort == Sort::Float ? "float_" : sort == Sort::Number ? "number_" : "";
  const unsigned stops = sort == Sort::Float ? 0U : kStops;
  const unsigned divides = is_nonzero_literal(right) ? 0U : kDivides;
  switch (op) {
    case Op::Divide:
      if (sort == Sort::Float && !divides) return infix(a, "/", b, type);
      return helper("divide", {a, b}, scalar(Sort::Float), divides);
    case Op::FloorDivide: return helper(prefix + "floor_div", {a.bare(), b.bare()}, type, divides | stops);
    case Op::Modulo: return helper(prefix + "mod", {widest(a).bare(), b.bare()}, type, divides);
    case Op::Power:
      return helper(prefix + "power", {a.bare(), b.bare()}, type, kStops | (sort == Sort::Int ? 0U : kRaisesOther));
    case Op::ShiftLeft: return helper("shift_left", {a.bare(), b.bare()}, type, kStops | kRaisesOther);
    case Op::ShiftRight: return helper("shift_right", {a.bare(), b.bare()}, type, kRaisesOther);
    case Op::BitAnd:
      if (!a.widened.empty() || !b.widened.empty()) return helper("masked", {widest(a), widest(b)}, type, kStops);
      [[fallthrough]];
    case Op::BitOr:
    case Op::BitXor: {
      const Code bits = infix(a, symbol, b, type);
      return left.sort() == Sort::Bool && right.sort() == Sort::Bool ? truth(bits) : bits;
    }
    default: break;
  }
  Code result = infix(a, symbol, b, type, stops);
  // A product that `%` or `&` reduces at once, as in a hash, need not fit in 64 bits.
  const bool has_wide_side = !a.widened.empty() || !b.widened.empty();
  if (sort == Sort::Int && (op == Op::Multiply || has_wide_side) && node->height <= kTallestWidened) {
    const Code first = has_wide_side ? widest(a) : Code{"py::Wide(" + a.text + ")", type, a.effects};
    result.widened = {infix(first, symbol, widest(b), type, stops)};
  }
  return result;
}

Code Translator::concatenation(const Codes& parts) {
  Codes terms;
  for (const Code& part : parts) {
    if (part.terms.empty() || part.terms.size() > kMostTerms) {
      terms.push_back({part.text, part.type, part.effects, part.binding});
    } else {
      terms.insert(terms.end(), part.terms.begin(), part.terms.end());
    }
  }
  if (terms.size() < 2) return terms.empty() ? text("") : terms.front();
  // Braces fix the order.
  Code whole = terms.size() == 2 && !needs_order(terms)
                   ? infix(terms[0], "+", terms[1], scalar(Sort::Str))
                   : Code{"py::concat({" + comma_separated(terms) + "})", scalar(Sort::Str), effects_of(terms)};
  whole.terms = std::move(terms);
  return whole;
}

Code Translator::boolean(const Node* node) {
  Type* type = slot_of(node);
  if (sort_of(type) == Sort::Bool) {
    for (const Node* item : node->children()) attempt([&] { flow(node, operand(item).type, type, "this value"); });
    return condition(node);
  }
  const Codes items = alternatives(node, node->children(), type);
  if (sort_of(type) == Sort::Unknown) throw Pending{node};
  std::string steps;
  for (std::size_t i = 0; i + 1 < items.size(); ++i) {
    const Code first{new_name("first"), type};
    const Code test = node->op == Op::And ? negation(truth(first)) : truth(first);
    append(steps, "if (auto ", first.text, " = ", items[i].typed(), "; ", test.text, ") return ", first.text, "; ");
  }
  return {"[&] { " + steps + "return " + items.back().typed() + "; }()", type, effects_of(items) | kReads};
}

Code Translator::conditional(const Node* node) {
  Type* type = slot_of(node);
  const Codes sides = alternatives(node, node->children().subspan(1), type);
  const Code test = condition(node->test());
  const std::string first = sides[0].is_bare_int ? sides[0].typed() : sides[0].within(Binding::Relation);
  const std::string second = sides[1].is_bare_int ? sides[1].typed() : sides[1].within(Binding::Relation);
  return {test.within(Binding::Relation) + " ? " + first + " : " + second, type, test.effects | effects_of(sides),
          Binding::Loose};
}

}  // namespace eml::cpp
