// A value as one of another type, or as a condition.
#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {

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

}  // namespace eml::cpp
