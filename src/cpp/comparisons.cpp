// Comparisons, identity and membership.
#include <algorithm>
#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

// Whether a float holds the value exactly.
bool is_exact_as_float(const Code& code) {
  return code.sort() == Sort::Float || code.sort() == Sort::Bool || (code.is_bare_int && code.text.size() < 16);
}

}  // namespace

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
