// The builtins whose translation depends on what they are given.
#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/unicode/database.h"
#include "cpp/translator.h"

namespace eml::cpp {

Code Translator::call_builtin(const Node* node, const std::string& name) {
  const Nodes args = node->args();
  if (name == "print") return print(node);
  if ((name == "min" || name == "max") && !args.empty()) return extreme(node, name == "max");
  if (name == "sorted" && args.size() == 1) {
    // With a key, ties would keep the order of a set.
    const bool has_key = std::ranges::count(node->keywords(), "key", &Node::text) > 0;
    const Code items = as_list(args.front(), has_key ? Use::Read : Use::Sort);
    return ordered_by(node, "sorted", items, {}, items.type);
  }
  if (node->keywords().empty()) {
    if (name == "sum" && (args.size() == 1 || args.size() == 2)) return total(node);
    if ((name == "any" || name == "all") && args.size() == 1) return any_or_all(node, name == "any");
    if (args.empty() && (name == "list" || name == "set" || name == "dict")) {
      Type* type = container_of(node,
                                name == "list"  ? Sort::List
                                : name == "set" ? Sort::Set
                                                : Sort::Dict,
                                name == "dict" ? 2 : 1);
      return {spelled(type) + "{}", type};
    }
    if (name == "list" && args.size() == 1) return as_list(args.front(), Use::Keep);
    if (name == "set" && args.size() == 1) {
      const Code items = as_list(args.front());
      if (!is_hashable(part_of(items.type))) refuse(node, describe(part_of(items.type)) + " cannot be in a set");
      return helper("to_set", {items}, types_.make(Sort::Set, {part_of(items.type)}), kReads);
    }
    if (iterate_builtin(node)) refuse(node, "the result of " + name + "() can only be looped over, or given to list()");
    Codes values = operands(args);
    if (name == "divmod" && args.size() == 2) {
      for (Code& value : values) value = as_sort(node, value, Sort::Int).bare();
      return helper("divmod", values, types_.make(Sort::Tuple, {scalar(Sort::Int), scalar(Sort::Int)}),
                    kDivides | kStops);
    }
    if (name == "round" && args.size() == 2) {
      if (int_literal(args[1]).value_or(-1) < 0)
        refuse(args[1], "the digits to round to must be a literal that is not negative");
      if (values[0].sort() == Sort::Int) return values[0];
      const Code value = values[0].sort() == Sort::Float ? values[0] : as_sort(node, values[0], Sort::Number);
      return helper("rounded_to", {value, values[1].bare()}, value.type);
    }
    if (std::optional<Code> code = call_listed(node, Sort::Unknown, name, values)) return std::move(*code);
    if (args.size() == 1) return conversion(node, name, values.front());
  }
  refuse(node, "this call of " + in_quotes(name) + " has no translation");
}

// A builtin of one argument.
Code Translator::conversion(const Node* node, const std::string& name, const Code& value) {
  const Sort sort = value.sort();
  if (name == "str" || name == "repr") return to_text(node, value, name == "repr");
  if (name == "bool") return truth(value);
  if (name == "len" && (sort == Sort::Str || sort >= Sort::Tuple))
    return helper("len", {value}, scalar(Sort::Int), sort > Sort::Tuple ? kReads : 0U);
  if (name == "dict" && sort == Sort::Dict) return helper("dict_copy", {value}, value.type, kReads);
  if (name == "abs" && is_numeric(sort)) {
    const Code number = sort == Sort::Bool ? as_sort(node, value, Sort::Int) : value;
    return helper("abs", {number}, number.type, kStops);
  }
  if ((name == "int" || name == "float") && sort == Sort::Str) {
    use_unicode_tables(node, false);
    use_unicode_tables(node, true);
    if (name == "float" && ascii_lower(value.text).find("nan\"") != std::string::npos)
      refuse(node, "in a container, Python tells one NaN from another by identity");
    return helper("parse_" + name, {value}, scalar(name == "int" ? Sort::Int : Sort::Float), kRaisesOther);
  }
  if (name == "float" && is_numeric(sort)) return as_sort(node, value, Sort::Float);
  if (name == "int" && (sort == Sort::Float || sort == Sort::Number))
    return helper("to_int", {value}, scalar(Sort::Int), kRaisesOther);
  if (name == "int" && is_numeric(sort)) return as_sort(node, value, Sort::Int);
  refuse(node, in_quotes(name) + " of " + describe(value.type) + " has no translation");
}

// Nothing, unless the node is one of the calls that make items as they are asked for.
std::optional<Code> Translator::iterate_builtin(const Node* node) {
  if (!node->is(Kind::Call)) return std::nullopt;
  const Node* callee = node->callee();
  const Nodes args = node->args();
  const std::string name = builtin_named(callee);
  const Nodes keywords = node->keywords();
  if (name == "enumerate" && !args.empty() && args.size() + keywords.size() <= 2 &&
      (keywords.empty() || keywords[0]->text == "start")) {
    Codes arguments = {iterate(args[0])};
    if (const Node* start = args.size() == 2 ? args[1] : keywords.empty() ? nullptr : keywords[0]->value())
      arguments.push_back(as_sort(start, operand(start), Sort::Int).bare());
    return helper("enumerate", arguments, types_.make(Sort::Tuple, {scalar(Sort::Int), arguments[0].type}));
  }
  if (!keywords.empty()) return std::nullopt;
  if (name == "range" && !args.empty() && args.size() <= 3) {
    Codes bounds;
    for (const Node* bound : args) bounds.push_back(as_sort(bound, operand(bound), Sort::Int).bare());
    return args.size() == 3 ? helper("range_by", bounds, scalar(Sort::Int), kRaisesOther)
                            : helper("range", bounds, scalar(Sort::Int));
  }
  if (name == "zip" && !args.empty()) {
    Codes streams;
    std::vector<Type*> parts;
    for (const Node* arg : args) parts.push_back(streams.emplace_back(iterate(arg)).type);
    return helper("zip", streams, types_.make(Sort::Tuple, parts));
  }
  if (name == "reversed" && args.size() == 1) {
    const bool is_range = args[0]->is(Kind::Call) && builtin_named(args[0]->callee()) == "range";
    Code list = is_range ? as_list(args[0]) : operand(args[0]);
    if (list.sort() == Sort::Dict) refuse(node, "reversed() of a dict has no translation");
    if (list.sort() != Sort::List) list = gathered(node, items_of(node, list));
    return helper("reversed", {list}, part_of(list.type), kReads);
  }
  if (!name.empty() || !callee->is(Kind::Attribute) || !args.empty()) return std::nullopt;
  const std::string view(callee->text);
  if (view != "keys" && view != "values" && view != "items") return std::nullopt;
  const Code dict = operand(callee->value());
  if (dict.sort() != Sort::Dict) return std::nullopt;
  Type* item =
      view == "items" ? types_.make(Sort::Tuple, resolved(dict.type)->parts) : part_of(dict.type, view == "values");
  return helper("dict_" + view, {dict}, item, kReads | kRaisesOther);
}

Code Translator::total(const Node* node) {
  const Node* first = node->args().size() == 2 ? node->args()[1] : nullptr;
  const Code start = first ? operand(first) : Code{"0", scalar(Sort::Int), 0, Binding::Primary, true};
  if (start.effects & ~kReads || !is_numeric(start.sort()) || start.sort() == Sort::Bool)
    refuse(first, "a sum must start from a plain number");
  // A sum of floats is the int 0 if there are none.
  Type* type = slot_of(node);
  flow(node, start.type, type, "this sum");
  const bool is_whole = sort_of(type) == Sort::Int;
  const Code sum = lambda_call(is_whole ? type : scalar(Sort::Number), [&] {
    const std::string name = new_name("sum");
    line(is_whole ? "Int " + name + " = " + start.text + ";"
                  : "py::Sum " + name + "{" + as_sort(node, start, Sort::Number).text + "};");
    each_of(node->args().front(), [&](const Code& item) {
      const Code number = item.sort() == Sort::Bool ? as_sort(node, item, Sort::Int) : item;
      flow(node, number.type, type, "this sum");
      const Code added = is_whole ? number : as_sort(node, number, Sort::Number);
      line(name + (is_whole ? " = " + name + " + " + added.within(Binding::Product) : " += " + added.text) + ";");
    });
    line("return " + name + (is_whole ? ";" : ".result();"));
    if (start.effects && (body_.effects & kWrites)) refuse(first, "a sum must start from a plain number");
    body_.effects |= start.effects | kStops;
  });
  return start.sort() == Sort::Float ? as_sort(node, sum, Sort::Float) : sum;
}

Code Translator::any_or_all(const Node* node, bool is_any) {
  return lambda_call(scalar(Sort::Bool), [&] {
    each_of(node->args().front(), [&](const Code& item) {
      line(is_any ? "if (" + truth(item).text + ") return true;"
                  : "if (" + negation(truth(item)).text + ") return false;");
    });
    line(is_any ? "return false;" : "return true;");
  });
}

Code Translator::extreme(const Node* node, bool is_max) {
  const Nodes args = node->args();
  if (args.size() == 1) {
    const Code items = as_list(args.front());
    return ordered_by(node, "extreme", items, {is_max ? "true" : "false", scalar(Sort::Bool)}, part_of(items.type));
  }
  if (!node->keywords().empty()) refuse(node, "with a key, give min or max one list");
  Type* type = slot_of(node);
  const Codes values = alternatives(node, args, type);
  if (!is_ordered(type)) refuse(node, describe(type) + " has no order");
  return in_order(values, [&](const Codes& ready) {
    Code best = ready.front();
    for (std::size_t i = 1; i < ready.size(); ++i)
      best = helper(is_max ? "max" : "min", {best, ready[i]}, type, sort_of(type) >= Sort::Tuple ? kReads : 0U);
    return best;
  });
}

// sorted, sort, min or max. An empty `flag` is left to the keyword `reverse`.
Code Translator::ordered_by(const Node* node, std::string_view helper_name, const Code& list, Code flag, Type* result) {
  Type* item = part_of(list.type);
  if (sort_of(item) == Sort::Unknown) throw Pending{node};
  std::optional<Code> key;
  for (const Node* keyword : node->keywords()) {
    if (keyword->text == "key") {
      key = key_function(keyword->value(), item);
    } else if (keyword->text == "reverse" && !flag.type) {
      flag = as_sort(keyword, operand(keyword->value()), Sort::Bool);
    } else {
      refuse(keyword, "this argument has no translation");
    }
  }
  Type* compared = key ? key->type : item;
  if (!is_ordered(compared)) refuse(node, describe(compared) + " has no order");
  Codes arguments = {list};
  if (flag.type || key) arguments.push_back(flag.type ? flag : Code{"false", scalar(Sort::Bool)});
  if (key) arguments.push_back({key->text, key->type});
  return helper(helper_name, arguments, result, kReads | kRaisesOther | (result ? 0U : kWrites));
}

// A C++ lambda. The type is that of its result.
Code Translator::key_function(const Node* key, Type* item) {
  const std::size_t outside = body_.visible.size();
  std::string param;
  Code value;
  if (key->is(Kind::Lambda)) {
    if (key->params().size() != 1 || key->params()[0]->op > Op::Positional || key->params()[0]->value())
      refuse(key, "a key takes one argument");
    const Variable* variable = variables_.named.at(key->params()[0]);
    flow(key, item, type_of(variable), in_quotes(variable->name));
    param = declaration(variable);
    value = operand(key->value());
  } else {
    const Code argument{new_name("item"), item};
    param = spelled(item) + " " + argument.text;
    const Node* function = definition_of(key);
    if (function && function->is(Kind::FunctionDef)) {
      value = call_function(key, function, nullptr, {argument});
    } else {
      if (builtin_named(key).empty()) refuse(key, "a key must be a lambda or the name of a function");
      value = conversion(key, builtin_named(key), argument);
    }
  }
  body_.visible.resize(outside);
  if (value.effects & kWrites) refuse(key, "a key must not print or change anything");
  return {"[&](" + param + ") { return " + value.typed() + "; }", value.type};
}

// The helpers take every character beyond ASCII for a printable symbol. Strings come only from literals and chr(),
// which is checked when it runs.
void Translator::use_unicode_tables(const Node* node, bool is_repr) {
  namespace database = unicode_database;
  for (const char32_t character : wide_characters_) {
    const bool is_printable = database::has_any_class(character, database::kPrintable);
    const bool is_symbol =
        !database::has_any_class(character, database::kAlpha | database::kNumeric | database::kCased);
    if (!is_printable || !(is_repr || is_symbol))
      refuse(node,
             "this needs Unicode's tables, as the program has letters, digits or invisible characters beyond ASCII");
  }
}

}  // namespace eml::cpp
