// Operators, conversions between types, and the order of evaluation.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

// A longer chain of `+` is joined in parts, as each link copies the terms before it.
constexpr std::size_t kMostTerms = 50;

// The sort in which two numbers are combined.
Sort arithmetic_sort(Sort left, Sort right) {
  if (left == Sort::Float || right == Sort::Float) return Sort::Float;
  return left == Sort::Number || right == Sort::Number ? Sort::Number : Sort::Int;
}

bool is_nonzero_literal(const Code& code) {
  char* end = nullptr;
  return std::strtod(code.text.c_str(), &end) != 0 && *end == '\0' &&
         code.text.find_first_of("nN") == std::string::npos;
}

// Whether a float holds the value exactly.
bool is_exact_as_float(const Code& code) {
  return code.sort() == Sort::Float || code.sort() == Sort::Bool || (code.is_bare_int && code.text.size() < 16);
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

[[noreturn]] void refuse_operands(const Node* node, const Code& left, const Code& right) {
  refuse(node, "`" + std::string(spelling_of(node->op)) + "` has no translation between " + describe(left.type) +
                   " and " + describe(right.type));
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

// Evaluates the operands from left to right where that could be seen, and then what `build` makes of them.
Code Translator::in_order(Codes operands, Build build, bool always) {
  const unsigned effects = effects_of(operands);
  std::string steps;
  for (Code& code : operands) {
    if (!code.effects || !(always || needs_order(operands))) continue;
    const std::string name = new_name("operand");
    append(steps, "auto ", name, " = ", code.text, "; ");
    code = {name, code.type};
  }
  Code code = build(operands);
  code.effects |= effects;
  if (steps.empty()) return code;
  const std::string last = (code.is_void ? "" : "return ") + code.typed();
  return {.text = "[&] { " + steps + last + "; }()",
          .type = code.type,
          .effects = code.effects,
          .is_void = code.is_void,
          .is_call = true};
}

// With no type, it gives nothing.
Code Translator::helper(std::string_view name, Codes arguments, Type* type, unsigned effects) {
  return in_order(std::move(arguments), [&](const Codes& ready) {
    return Code{.text = "py::" + std::string(name) + "(" + comma_separated(ready) + ")",
                .type = type ? type : scalar(Sort::None),
                .effects = effects,
                .is_void = !type,
                .is_call = true};
  });
}

Code Translator::member(const Code& object, std::string_view name, Codes arguments, Type* type, unsigned effects) {
  arguments.insert(arguments.begin(), object);
  return in_order(std::move(arguments), [&](const Codes& ready) {
    return Code{.text = ready[0].receiver() + "." + std::string(name) + "(" +
                        comma_separated(Codes(ready.begin() + 1, ready.end())) + ")",
                .type = type ? type : scalar(Sort::None),
                .effects = effects,
                .is_void = !type,
                .is_call = true};
  });
}

Code Translator::infix(const Code& left, std::string_view symbol, const Code& right, Type* type, unsigned effects) {
  const Binding binding = symbol == "*" || symbol == "/"     ? Binding::Product
                          : symbol == "+" || symbol == "-"   ? Binding::Sum
                          : symbol.find_first_of("&|^") == 0 ? Binding::Loose
                                                             : Binding::Relation;
  // Compilers warn of several mixtures that Python's rules allow, so those get parentheses.
  const Binding right_limit =
      binding == Binding::Loose ? Binding::Unary : static_cast<Binding>(static_cast<int>(binding) - 1);
  const Binding left_limit = binding >= Binding::Relation ? right_limit : binding;
  return in_order({left, right}, [&](const Codes& sides) {
    const std::string first =
        sides[0].is_bare_int && sides[1].is_bare_int ? sides[0].typed() : sides[0].within(left_limit);
    return Code{(first.starts_with('!') ? "(" + first + ")" : first) + " " + std::string(symbol) + " " +
                    sides[1].within(right_limit),
                type, effects, binding};
  });
}

// The value as one of a type that it has flowed to.
Code Translator::converted(const Code& code, Type* type) {
  const std::string target = spelled(type);
  if (spelled(code.type) == target) return code;
  if (code.is_bare_int && sort_of(type) == Sort::Float)
    return {code.text == "0" ? "0.0" : code.text + ".0", type, 0, code.binding};
  if (code.sort() == Sort::Bool && sort_of(type) == Sort::Number)
    return converted(converted(code, scalar(Sort::Int)), type);
  if (sort_of(type) == Sort::Tuple) return {"py::widened<" + target + ">(" + code.text + ")", type, code.effects};
  return {target + "(" + code.text + ")", type, code.effects};
}

Code Translator::stored(const Node* node, const Code& code, Type* slot, const std::string& holder) {
  flow(node, code.type, slot, holder);
  if (!pending_ && !is_known(code.type)) pending_ = node;
  return converted(code, slot);
}

Code Translator::as_key(const Node* node, const Code& key, Type* container) {
  if (!is_hashable(key.type)) refuse(node, describe(key.type) + " cannot be a key");
  return stored(node, key, part_of(container),
                "a key of this " + std::string(sort_of(container) == Sort::Set ? "set" : "dict"));
}

// For a place where Python takes that sort, or for Float and Number any number.
Code Translator::as_sort(const Node* node, const Code& code, Sort sort) {
  if (code.sort() == sort) return code;
  if (code.sort() == Sort::Unknown) throw Pending{node};
  if (sort == Sort::Int && code.sort() == Sort::Number) return helper("as_int", {code}, scalar(sort), kStops);
  const bool takes_any_number = sort == Sort::Float || sort == Sort::Number;
  if ((takes_any_number && is_numeric(code.sort())) || (sort == Sort::Int && code.sort() == Sort::Bool))
    return converted(code, scalar(sort));
  refuse(node, "this is " + describe(code.type) + ", where " + (sort == Sort::List ? "list" : describe(scalar(sort))) +
                   " is needed");
}

Code Translator::condition(const Node* node) {
  if (node->is(Kind::UnaryOp) && node->op == Op::Not) return negation(condition(node->value()));
  if (!node->is(Kind::BoolOp)) {
    Code test = truth(operand(node));
    body_.effects |= test.effects;
    return test;
  }
  Code all{"", scalar(Sort::Bool), 0, Binding::Loose};
  for (const Node* item : node->children()) {
    attempt([&] {
      const Code test = condition(item);
      append(all.text, all.text.empty() ? "" : node->op == Op::And ? " && " : " || ", test.within(Binding::Relation));
      all.effects |= test.effects;
    });
  }
  return all;
}

Code Translator::truth(const Code& code) {
  Type* const result = scalar(Sort::Bool);
  const Code zero{"0", scalar(Sort::Int), 0, Binding::Primary, true};
  switch (code.sort()) {
    case Sort::Bool: return code;
    case Sort::Int:
    case Sort::Float: return infix(code, "!=", zero, result);
    case Sort::Number: return truth(converted(code, scalar(Sort::Float)));
    case Sort::Object: return {"static_cast<bool>(" + code.text + ")", result, code.effects};
    case Sort::None:
    case Sort::Error:
      return {"(static_cast<void>(" + code.text + "), " + (code.sort() == Sort::None ? "false)" : "true)"), result,
              code.effects};
    default: return truth(helper("len", {code}, zero.type, code.sort() > Sort::Tuple ? kReads : 0U));
  }
}

Code Translator::negation(const Code& code) {
  return {"!" + code.within(Binding::Unary), code.type, code.effects, Binding::Unary};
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
    case Op::Modulo: return helper(prefix + "mod", {a.bare(), b.bare()}, type, divides);
    case Op::Power:
      return helper(prefix + "power", {a.bare(), b.bare()}, type, kStops | (sort == Sort::Int ? 0U : kRaisesOther));
    case Op::ShiftLeft: return helper("shift_left", {a.bare(), b.bare()}, type, kStops | kRaisesOther);
    case Op::ShiftRight: return helper("shift_right", {a.bare(), b.bare()}, type, kRaisesOther);
    case Op::BitAnd:
    case Op::BitOr:
    case Op::BitXor: {
      const Code bits = infix(a, symbol, b, type);
      return left.sort() == Sort::Bool && right.sort() == Sort::Bool ? truth(bits) : bits;
    }
    default: return infix(a, symbol, b, type, stops);
  }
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

Code Translator::comparisons(const Node* node) {
  const Nodes links = node->comparisons();
  const Node* last = links.back();
  const Code first = operand(node->left());
  if (links.size() == 1 && (last->op == Op::In || last->op == Op::NotIn)) {
    const Code found = membership(last, first);
    return last->op == Op::In ? found : negation(found);
  }
  if (links.size() == 1) return comparison(last, first, operand(last->value()));

  // An operand in the middle is evaluated once, and only if the comparisons before it held.
  Codes sides = {first};
  for (const Node* link : links) sides.push_back(operand(link->value()));
  if (std::ranges::none_of(sides.begin() + 1, sides.end() - 1, &Code::effects)) {
    Code all{"", scalar(Sort::Bool), 0, Binding::Loose};
    for (std::size_t i = 0; i < links.size(); ++i) {
      const Code test = comparison(links[i], sides[i], sides[i + 1]);
      append(all.text, i ? " && " : "", test.within(Binding::Relation));
      all.effects |= test.effects;
    }
    return all;
  }
  return lambda_call(scalar(Sort::Bool), [&] {
    Code left = held(first, "left");
    for (std::size_t i = 0; i < links.size(); ++i) {
      Code right = held(sides[i + 1], "right");
      const Code test = comparison(links[i], left, right);
      body_.effects |= test.effects;
      line(links[i] == last ? "return " + test.text + ";" : "if (" + negation(test).text + ") return false;");
      left = std::move(right);
    }
  });
}

Code Translator::comparison(const Node* node, const Code& left, const Code& right) {
  const Op op = node->op;
  Type* const result = scalar(Sort::Bool);
  if (op == Op::In || op == Op::NotIn) refuse(node, "`in` has no translation in a chain of comparisons");
  if (op == Op::Is || op == Op::IsNot)
    return op == Op::Is ? identity(node, left, right) : negation(identity(node, left, right));
  if (is_numeric(left.sort()) && is_numeric(right.sort())) {
    Sort sort = arithmetic_sort(left.sort(), right.sort());
    if (sort == Sort::Float && !(is_exact_as_float(left) && is_exact_as_float(right))) sort = Sort::Number;
    return infix(as_sort(node, left, sort), spelling_of(op), as_sort(node, right, sort), result);
  }
  const bool is_equality = op == Op::Equal || op == Op::NotEqual;
  const bool are_lists =
      std::min(left.sort(), right.sort()) == Sort::List && std::max(left.sort(), right.sort()) == Sort::Row;
  if (is_equality && left.sort() != right.sort() && !are_lists && !fits(left.type, right.type)) {
    const Code differ = helper("unlike", {left, right}, result);
    return op == Op::Equal ? negation(differ) : differ;
  }
  const bool has_errors = !is_throughout(left.type, [](Sort sort) { return sort != Sort::Error; });
  if (!fits(left.type, right.type) || has_errors || !(is_equality || (is_ordered(left.type) && is_ordered(right.type))))
    refuse_operands(node, left, right);
  Type* type = slot_of(node);
  for (const Code* side : {&left, &right}) flow(node, side->type, type, "what is compared");
  return infix(converted(left, type), spelling_of(op), converted(right, type), result,
               sort_of(type) >= Sort::Tuple ? kReads : 0U);
}

Code Translator::identity(const Node* node, const Code& left, const Code& right) {
  Type* const result = scalar(Sort::Bool);
  const Sort lower = std::min(left.sort(), right.sort());
  if (left.sort() == right.sort() && lower >= Sort::List) {
    for (const Code* side : {&left, &right}) flow(node, side->type, slot_of(node), "what is compared");
    return member(left, "is", {right}, result, 0);
  }
  if (!fits(left.type, right.type) && lower <= Sort::Bool) return negation(helper("unlike", {left, right}, result));
  if (!fits(left.type, right.type) || (lower > Sort::Bool && lower != Sort::Object))
    refuse(node, "whether two of " + describe(left.type) + " are one object is up to Python");
  if (lower == Sort::Bool) return infix(as_sort(node, left, Sort::Int), "==", as_sort(node, right, Sort::Int), result);
  Type* type = left.sort() == Sort::Object ? left.type : right.type;
  return infix(converted(left, type), "==", converted(right, type), result);
}

Code Translator::membership(const Node* node, const Code& item) {
  const Node* source = node->value();
  const Node* callee = source->is(Kind::Call) && source->keywords().empty() ? source->callee() : nullptr;
  if (callee && builtin_named(callee) == "range") {
    if (source->args().empty() || source->args().size() > 2 || (item.sort() != Sort::Int && item.sort() != Sort::Bool))
      refuse(source, "`in` a range has a translation only for an int, and with no step");
    Codes arguments = {as_sort(node, item, Sort::Int).bare()};
    if (source->args().size() == 1) arguments.push_back({"0", scalar(Sort::Int)});
    for (const Node* bound : source->args()) arguments.push_back(as_sort(bound, operand(bound), Sort::Int).bare());
    return helper("in_range", arguments, scalar(Sort::Bool));
  }
  const bool is_view = callee && callee->is(Kind::Attribute) && iterate_builtin(source);
  const Code container = !is_view                 ? operand(source)
                         : callee->text == "keys" ? operand(callee->value())
                                                  : as_list(source);
  return in_order({item, container}, [&](const Codes& sides) {
    const Sort sort = container.sort();
    if (sort != Sort::Str && sort != Sort::Dict && sort != Sort::Set && sort != Sort::List && sort != Sort::Tuple)
      refuse_operands(node, item, container);
    if (!is_throughout(item.type, [](Sort each) { return each != Sort::Error; }))
      refuse_operands(node, item, container);
    const Code among = sort == Sort::Tuple ? spread(node, sides[1]) : sides[1];
    const Code wanted = sort == Sort::Str ? as_sort(node, sides[0], Sort::Str)
                        : among.sort() == Sort::List
                            ? stored(node, sides[0], part_of(among.type), "an item of this list")
                            : as_key(node, sides[0], among.type);
    return helper("contains", {among, wanted.bare()}, scalar(Sort::Bool), sort == Sort::Str ? 0U : kReads);
  });
}

}  // namespace eml::cpp
