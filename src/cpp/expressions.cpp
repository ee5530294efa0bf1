// Literals, names, containers and what is iterated over.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "analysis/builtin_names.h"
#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

// The place in a tuple or row that a literal index picks.
std::size_t fixed_place(const Node* node, const Code& container) {
  const auto size = static_cast<std::int64_t>(resolved(container.type)->parts.size());
  const std::optional<std::int64_t> index = int_literal(node->index());
  if (!index || *index < -size || *index >= size)
    refuse(node, "the places of " + describe(container.type) +
                     " differ in type, so the index must be a literal that is in range");
  return *index < 0 ? *index + size : *index;
}

}  // namespace

std::optional<std::int64_t> int_literal(const Node* node) {
  const bool is_negated = node->is(Kind::UnaryOp) && node->op == Op::Negate;
  if (is_negated) node = node->value();
  if (!node->is(Kind::Integer)) return std::nullopt;
  const auto [digits, base] = integer_value(node);
  std::int64_t value = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ec != std::errc()) return std::nullopt;
  return is_negated ? -value : value;
}

// A value, whose type may not be known yet.
Code Translator::expression(const Node* node) {
  Code code = evaluate(node);
  body_.effects |= code.effects;
  if (code.is_void) return {"(" + code.text + ", py::None)", code.type, code.effects};
  return code;
}

// A value whose sort is known.
Code Translator::operand(const Node* node) {
  Code code = expression(node);
  if (code.sort() == Sort::Unknown) throw Pending{node};
  return code;
}

Codes Translator::operands(Nodes nodes) {
  Codes codes;
  for (const Node* node : nodes) codes.push_back(operand(node));
  return codes;
}

// Values that all go to one slot. Each is tried, since one of them may be what the others wait for.
Codes Translator::alternatives(const Node* node, Nodes nodes, Type* slot) {
  Codes codes;
  for (const Node* each : nodes) {
    codes.push_back({"", slot});
    attempt([&] { codes.back() = stored(node, expression(each), slot, "this value"); });
  }
  return codes;
}

Code Translator::evaluate(const Node* node) {
  switch (node->kind) {
    case Kind::Name: return name(node);
    case Kind::Integer: return integer(node);
    case Kind::Float: return real(float_value(node));
    case Kind::String: return text(node->text);
    case Kind::True: return {"true", scalar(Sort::Bool)};
    case Kind::False: return {"false", scalar(Sort::Bool)};
    case Kind::None: return {"py::None", scalar(Sort::None)};
    case Kind::JoinedStr: return f_string(node);
    case Kind::List: return list_display(node);
    case Kind::Dict: return dict_display(node);
    case Kind::Set: {
      Type* type = container_of(node, Sort::Set);
      Codes keys;
      for (const Node* item : node->children()) keys.push_back(as_key(item, operand(item), type));
      return {"py::to_set(List<" + spelled(part_of(type)) + ">{" + comma_separated(keys) + "})", type,
              effects_of(keys)};
    }
    case Kind::Tuple: {
      Codes items;
      std::vector<Type*> parts;
      for (const Node* item : node->children()) parts.push_back(items.emplace_back(expression(item)).type);
      Type* type = types_.make(Sort::Tuple, parts);
      return in_order(
          items, [&](const Codes& ready) { return Code{spelled(type) + "{" + comma_separated(ready) + "}", type}; });
    }
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::DictComp: return comprehension(node);
    case Kind::Subscript:
      if (node->index()->is(Kind::Slice)) return slice(node);
      return in_order(operands(node->children()),
                      [&](const Codes& ready) { return subscript(node, ready[0], ready[1]); });
    case Kind::Attribute: return attribute(node);
    case Kind::UnaryOp: return unary(node);
    case Kind::BinOp: {
      if (node->op == Op::Modulo && node->left()->is(Kind::String)) return percent_format(node);
      const Codes sides = operands(node->children());
      return binary(node, sides[0], sides[1]);
    }
    case Kind::BoolOp: return boolean(node);
    case Kind::IfExp: return conditional(node);
    case Kind::Compare: return comparisons(node);
    case Kind::Call: return call(node);
    case Kind::GeneratorExp: refuse(node, "a generator must go straight to a function such as sum, any or list");
    case Kind::Lambda: refuse(node, "a lambda can only be the key of sorted, sort, min or max");
    case Kind::Slice: refuse(node, "a slice can only be read");
    case Kind::Starred: refuse(node, "unpacking with `*` has no translation");
    default:
      refuse(node,
             in_quotes(shortened(program_.source.text(node->range), 40)) + " is of a type that has no translation");
  }
}

Code Translator::name(const Node* node) {
  const auto found = variables_.named.find(node);
  if (found == variables_.named.end()) {
    const std::string builtin = builtin_named(node);
    if (builtin == "__name__") return text("__main__");
    if (builtin.starts_with("math.")) return attribute(node);
    if (!definition_of(node) && !is_builtin_name(node->text)) refuse(node, in_quotes(node->text) + " is not defined");
    refuse(node, in_quotes(node->text) + " is used as a value, but a function or class can only be called");
  }
  const Variable* variable = found->second;
  Code code{name_variable(variable), type_of(variable), variable->is_shared ? kReads : 0U};
  const Instance* instance = body_.instance;
  code.is_self =
      instance->owner && variable == variables_.named.at(instance->node->params().front()) && !variable->is_assigned;
  if (!variable->may_be_unbound) return code;
  const bool is_global = variable->is_shared || instance->node->is(Kind::Module);
  return helper(is_global ? "global_value" : "local_value", {code, {quoted(variable->name), code.type}}, code.type,
                kRaisesOther);
}

Code Translator::integer(const Node* node) {
  const std::optional<std::int64_t> value = int_literal(node);
  if (!value) refuse(node, "this int does not fit in 64 bits");
  return {std::to_string(*value), scalar(Sort::Int), 0, *value < 0 ? Binding::Unary : Binding::Primary, true};
}

Code Translator::real(double value) {
  if (std::isinf(value)) return {"py::infinity", scalar(Sort::Float)};
  std::string digits(32, '\0');
  const auto style =
      value == 0 || (value >= 1e-4 && value < 1e16) ? std::chars_format::fixed : std::chars_format::scientific;
  digits.resize(std::to_chars(digits.data(), digits.data() + digits.size(), value, style).ptr - digits.data());
  return {digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits, scalar(Sort::Float)};
}

Code Translator::text(std::string_view value) { return {quoted(value) + "_s", scalar(Sort::Str), 0, Binding::Unary}; }

// A list whose items cannot share a type is a Row. While their types are partly unknown, the choice waits.
Code Translator::list_display(const Node* node) {
  Codes items;
  for (const Node* item : node->children()) {
    items.push_back({"", scalar(Sort::Unknown)});
    attempt([&] { items.back() = expression(item); });
  }
  Type* type = slot_of(node);
  if (sort_of(type) == Sort::Unknown) {
    const auto fits_all = [&](const Code& item) {
      return fits(item.type, items.front().type) && fits(item.type, items.back().type) &&
             (items.size() > 50 ||
              std::ranges::all_of(items, [&](const Code& other) { return fits(item.type, other.type); }));
    };
    if (!std::ranges::all_of(items, fits_all)) {
      container_of(node, Sort::Row, items.size());
    } else if (items.size() < 2 || std::ranges::all_of(items, is_known, &Code::type)) {
      container_of(node, Sort::List);
    } else {
      if (!undecided_list_) undecided_list_ = type;
      throw Pending{node};
    }
  }
  const bool is_row = sort_of(type) == Sort::Row;
  for (std::size_t i = 0; i < items.size(); ++i)
    items[i] = stored(node->children()[i], items[i], part_of(type, is_row ? i : 0), "an item of this list").bare();
  const auto build = [&](const Codes& ready) {
    return Code{spelled(type) + "{" + comma_separated(ready) + "}", type, effects_of(ready)};
  };
  return is_row && (effects_of(items) & kWrites) ? in_order(items, build) : build(items);
}

Code Translator::dict_display(const Node* node) {
  Type* type = container_of(node, Sort::Dict, 2);
  Codes entries;
  for (const Node* item : node->children()) {
    if (!item->key()) refuse(item, "unpacking with `**` has no translation");
    const Codes pair = {
        as_key(item->key(), operand(item->key()), type).bare(),
        stored(item->value(), expression(item->value()), part_of(type, 1), "a value of this dict").bare()};
    entries.push_back({"{" + comma_separated(pair) + "}", type, effects_of(pair)});
  }
  return {spelled(type) + "{" + comma_separated(entries) + "}", type, effects_of(entries)};
}

void Translator::in_clauses(Nodes clauses, FunctionRef<void()> body) {
  if (clauses.empty()) return body();
  open_for(clauses.front()->target(), iterate(clauses.front()->iterable()));
  for (const Node* test : clauses.front()->conditions()) line("if (" + negation(condition(test)).text + ") continue;");
  in_clauses(clauses.subspan(1), body);
  close();
}

// Prints a loop over a generator expression or anything iterable.
void Translator::each_of(const Node* node, FunctionRef<void(const Code&)> body) {
  if (node->is(Kind::GeneratorExp)) {
    return in_clauses(node->generators(), [&] {
      count_frame();
      body(operand(node->value()));
    });
  }
  const Code items = iterate(node);
  if (items.sort() == Sort::Unknown) throw Pending{node};
  const std::string item = new_name("item");
  body_.effects |= items.effects;
  open("for (const auto& " + item + " : " + items.text + ")");
  body({item, items.type});
  close();
}

Code Translator::comprehension(const Node* node) {
  const bool is_dict = node->is(Kind::DictComp);
  Type* type = container_of(node,
                            is_dict                   ? Sort::Dict
                            : node->is(Kind::SetComp) ? Sort::Set
                                                      : Sort::List,
                            is_dict ? 2 : 1);
  return lambda_call(type, [&] {
    const Code made{new_name("made"), type};
    line(spelled(type) + " " + made.text + ";");
    in_clauses(node->generators(), [&] {
      if (node->is(Kind::GeneratorExp)) count_frame();
      if (node->is(Kind::SetComp))
        return perform(helper("set_add", {made, as_key(node, operand(node->value()), type)}, nullptr));
      Codes arguments;
      if (is_dict) arguments.push_back(as_key(node->key(), operand(node->key()), type));
      arguments.push_back(
          stored(node->value(), expression(node->value()), part_of(type, is_dict), "an item of this").bare());
      perform(member(made, is_dict ? "set" : "append", arguments, nullptr, 0));
    });
    line("return " + made.text + ";");
  });
}

Code Translator::subscript(const Node* node, const Code& container, const Code& index) {
  const auto indexed = [&](const Code& key, Type* type, unsigned effects) {
    // Two opening brackets would start an attribute.
    const std::string inside = key.text.starts_with('[') ? "(" + key.text + ")" : key.text;
    return Code{container.receiver() + "[" + inside + "]", type, container.effects | key.effects | effects};
  };
  switch (container.sort()) {
    case Sort::List:
      return indexed(as_sort(node->index(), index, Sort::Int), part_of(container.type), kReads | kIndexesList);
    case Sort::Str: return indexed(as_sort(node->index(), index, Sort::Int), scalar(Sort::Str), kRaisesOther);
    case Sort::Dict:
      return indexed(as_key(node->index(), index, container.type), part_of(container.type, 1), kReads | kRaisesOther);
    case Sort::Tuple: {
      const std::optional<std::int64_t> literal = int_literal(node->index());
      const auto size = static_cast<std::int64_t>(resolved(container.type)->parts.size());
      if (!literal || *literal >= size || *literal < -size) {
        const Code items = spread(node->value(), container);
        return helper("tuple_item", {items, as_sort(node, index, Sort::Int)}, part_of(items.type), kRaisesOther);
      }
      [[fallthrough]];
    }
    case Sort::Row: {
      const std::size_t place = fixed_place(node, container);
      return member(container, "get<" + std::to_string(place) + ">", {}, part_of(container.type, place),
                    container.sort() == Sort::Row ? kReads : 0U);
    }
    default: refuse(node, describe(container.type) + " cannot be indexed");
  }
}

Code Translator::store(const Node* node, const Code& container, const Code& index, const Code& value) {
  const auto item = [&](std::size_t part) {
    return stored(node, value, part_of(container.type, part), "an item of this container").bare();
  };
  if (container.sort() == Sort::Row) {
    const std::size_t place = fixed_place(node, container);
    return member(container, "set<" + std::to_string(place) + ">", {item(place)}, nullptr, kWrites);
  }
  const bool is_dict = container.sort() == Sort::Dict;
  if (!is_dict && container.sort() != Sort::List)
    refuse(node, "an item of " + describe(container.type) + " cannot be assigned");
  const Code key = is_dict ? as_key(node->index(), index, container.type) : as_sort(node->index(), index, Sort::Int);
  // The callers have seen to the order.
  const Codes arguments = {key.bare(), item(is_dict)};
  return {.text = container.receiver() + ".set(" + comma_separated(arguments) + ")",
          .type = scalar(Sort::None),
          .effects = container.effects | effects_of(arguments) | kWrites | kRaisesOther,
          .is_void = true};
}

Code Translator::slice(const Node* node) {
  const Code whole = operand(node->value());
  if (whole.sort() != Sort::List && whole.sort() != Sort::Str) refuse(node, describe(whole.type) + " cannot be sliced");
  Codes arguments = {whole};
  for (const Node* bound : node->index()->children()) {
    if (bound) arguments.push_back(as_sort(bound, operand(bound), Sort::Int).bare());
    if (!bound && arguments.size() < 3) arguments.push_back({"{}", scalar(Sort::None)});
  }
  const Node* step = node->index()->step();
  const unsigned effects = step && int_literal(step).value_or(0) == 0 ? kRaisesOther : 0U;
  return helper("slice", arguments, whole.type, effects | (whole.sort() == Sort::List ? kReads : 0U));
}

Code Translator::attribute(const Node* node) {
  const std::string builtin = builtin_named(node);
  if (builtin == "math.pi") return real(M_PI);
  if (builtin == "math.e") return real(M_E);
  if (builtin == "math.inf") return real(HUGE_VAL);
  if (!builtin.empty()) refuse(node, in_quotes(builtin) + " has no translation as a value");
  const Node* object = node->value();
  if (node->text == "__name__" && object->is(Kind::Call) && builtin_named(object->callee()) == "type" &&
      object->args().size() == 1 && object->keywords().empty()) {
    const Code error = as_sort(object, operand(object->args().front()), Sort::Error);
    return {"Str(" + error.receiver() + ".kind->name)", scalar(Sort::Str), error.effects};
  }
  return read_field(node, operand(object));
}

Class::Member& Translator::field_of(const Node* node, const Code& object) {
  if (object.sort() != Sort::Object || node->text.starts_with("__"))
    refuse(node, "the attribute " + in_quotes(node->text) + " of " + describe(object.type) + " has no translation");
  Class& type = classes_.at(resolved(object.type)->definition);
  if (type.methods.contains(node->text)) refuse(node, "a method can only be called");
  const auto found = std::ranges::find(type.fields, node->text, &Class::Member::name);
  return found != type.fields.end() ? *found
                                    : type.fields.emplace_back(Class::Member{node->text, types_.slot(), false});
}

// The object, checked if it could be None.
Code Translator::present(const Code& object, std::string_view name, bool is_assigned) {
  if (object.is_self || !types_.may_be_none(resolved(object.type)->definition)) return object;
  Codes arguments = {object, {quoted(name), object.type}};
  if (is_assigned) arguments.push_back({quoted(" and no __dict__ for setting new attributes"), object.type});
  return helper("present", arguments, object.type, kRaisesOther);
}

Code Translator::read_field(const Node* node, const Code& object) {
  const Class::Member& field = field_of(node, object);
  if (sort_of(field.type) == Sort::Unknown) throw Pending{node};
  const Code owner = present(object, node->text);
  Code code{owner.receiver() + "->" + field_name(node->text), field.type, owner.effects | kReads};
  if (field.is_always_set) return code;
  return helper("field_value", {code, {quoted(describe(object.type)), code.type}, {quoted(node->text), code.type}},
                code.type, kRaisesOther);
}

Code Translator::write_field(const Node* node, const Code& object, const Code& value) {
  const Code code = stored(node, value, field_of(node, object).type, "the attribute " + in_quotes(node->text));
  const Code owner = present(object, node->text, true);
  return {.text = owner.receiver() + "->" + field_name(node->text) + " = " + code.text,
          .type = scalar(Sort::None),
          .effects = owner.effects | code.effects | kWrites,
          .is_void = true};
}

// What a `for` loops over. The type is that of an item.
Code Translator::iterate(const Node* node) {
  if (std::optional<Code> items = iterate_builtin(node)) return std::move(*items);
  return items_of(node, operand(node));
}

Code Translator::items_of(const Node* node, const Code& container) {
  switch (container.sort()) {
    case Sort::Str: return helper("each", {container}, scalar(Sort::Str));
    case Sort::List: return helper("each", {container}, part_of(container.type), kReads);
    case Sort::Dict: return helper("dict_keys", {container}, part_of(container.type), kReads | kRaisesOther);
    case Sort::Tuple: return items_of(node, spread(node, container));
    case Sort::Set: refuse(node, "the order of a set is Python's own; go through sorted() of it, with no key");
    case Sort::Row:
      refuse(node, "the items of " + describe(container.type) + " differ in type, so they cannot be gone through");
    default: refuse(node, describe(container.type) + " cannot be iterated over");
  }
}

// A tuple's items as a list.
Code Translator::spread(const Node* node, const Code& tuple) {
  Type* list = list_for(node);
  for (Type* part : resolved(tuple.type)->parts) flow(node, part, part_of(list), "an item of this tuple");
  return helper("spread<" + spelled(part_of(list)) + ">", {tuple}, list);
}

// The items of anything iterable, for a function that takes them all at once.
Code Translator::as_list(const Node* node, Use use) {
  if (node->is(Kind::GeneratorExp)) return comprehension(node);
  if (const std::optional<Code> items = iterate_builtin(node)) return gathered(node, *items);
  Code container = operand(node);
  if (container.sort() == Sort::Tuple) return spread(node, container);
  if (container.sort() == Sort::Set && use == Use::Sort)
    return gathered(node, helper("dict_keys", {container}, part_of(container.type), kReads));
  if (container.sort() != Sort::List) return gathered(node, items_of(node, container));
  if (use == Use::Keep) return member(container, "copy", {}, container.type, kReads);
  return container;
}

Code Translator::gathered(const Node* node, const Code& items) {
  Type* list = list_for(node);
  flow(node, items.type, part_of(list), "an item of this");
  return helper("to_list<" + spelled(part_of(list)) + ">", {items}, list);
}

Type* Translator::list_for(const Node* iterable) {
  Type*& list = body_.instance->lists[iterable];
  if (!list) list = types_.make(Sort::List, {types_.slot()});
  return list;
}

}  // namespace eml::cpp
