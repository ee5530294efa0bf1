// Calls and infix operations, with their operands in Python's order of evaluation.
#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {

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

}  // namespace eml::cpp
