// Values as text: str, repr, print, f-strings and `%`.
#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {

// As py::Format in embedded/cpp/formats.h.
struct Format {
  char fill = 0;
  char align = 0;
  char sign = 0;
  int width = -1;
  char grouping = 0;
  int precision = -1;
  char type = 0;
};

namespace {

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

// Takes the first character if it is in the set, and otherwise gives 0.
char take(std::string_view& text, std::string_view set) {
  if (text.empty() || !is_among(text.front(), set)) return 0;
  const char taken = text.front();
  text.remove_prefix(1);
  return taken;
}

// -1 if there is none. More than six digits are left for the caller to stumble on.
int take_number(std::string_view& text) {
  int number = -1;
  for (char digit = 0; number < 100000 && (digit = take(text, "0123456789"));)
    number = std::max(number, 0) * 10 + digit - '0';
  return number;
}

Format parse_specification(const Node* node, std::string_view text, bool is_number) {
  Format format;
  if (text.size() > 1 && is_among(text[1], "<>^=") && std::isprint(text[0] & 0xFF)) format.fill = take(text, text);
  format.align = take(text, "<>^=");
  format.sign = take(text, "+ ");
  if (take(text, "0") && !format.fill) {
    format.fill = '0';
    if (!format.align && is_number) format.align = '=';
  }
  format.width = take_number(text);
  format.grouping = take(text, ",_");
  const bool has_point = take(text, ".");
  if (has_point) format.precision = take_number(text);
  format.type = take(text, "sdboxXefg%");
  if (!text.empty() || (has_point && format.precision < 0) ||
      (format.grouping && (format.align == '=' || is_among(format.type, "boxX"))))
    refuse(node, "this format has no translation");
  return format;
}

// What follows a `%`.
Format parse_percent(const Node* node, std::string_view& text) {
  std::string flags;
  while (const char flag = take(text, "-+ 0")) flags += flag;
  Format format;
  format.width = take_number(text);
  if (take(text, ".")) format.precision = std::max(take_number(text), 0);
  format.type = take(text, "srdioxXefg");
  if (!format.type) refuse(node, "this format has no translation");
  const bool is_text = is_among(format.type, "sr");
  if (!is_text) format.sign = is_among('+', flags) ? '+' : is_among(' ', flags) ? ' ' : '\0';
  if (format.width >= 0) format.align = is_among('-', flags) ? '<' : is_among('0', flags) && !is_text ? '=' : '>';
  if (format.align == '=') format.fill = '0';
  return format;
}

std::string spelled_format(const Format& format) {
  std::vector<std::string> fields;
  const auto add_character = [&](const std::string& name, char c) {
    if (c) fields.push_back("." + name + (is_among(c, "'\\") ? " = '\\" : " = '") + c + "'");
  };
  add_character("fill", format.fill);
  add_character("align", format.align);
  add_character("sign", format.sign);
  if (format.width >= 0) fields.push_back(".width = " + std::to_string(format.width));
  add_character("grouping", format.grouping);
  if (format.precision >= 0) fields.push_back(".precision = " + std::to_string(format.precision));
  add_character("type", is_among(format.type, "sd") ? '\0' : format.type);
  return "{" + comma_separated(fields) + "}";
}

}  // namespace

Code Translator::to_text(const Node* node, const Code& value, bool is_repr) {
  Type* const result = scalar(Sort::Str);
  const Sort sort = value.sort();
  if (sort == Sort::Unknown) throw Pending{node};
  if (sort == Sort::Str && !is_repr) return value;
  if (sort == Sort::Object) return object_text(node, value, is_repr);
  if (sort == Sort::Error && !is_repr) return {"Str(" + value.receiver() + ".message)", result, value.effects};
  if (!is_throughout(value.type, [](Sort each) { return each != Sort::Set; }))
    refuse(node, "the order of a set is Python's own; print sorted() of it");
  if (!is_throughout(value.type, [](Sort each) { return each != Sort::Error; }))
    refuse(node, "repr() of an exception has no translation");
  const unsigned effects = show_objects_in(node, value.type);
  if (!is_throughout(value.type, [](Sort each) { return each != Sort::Str; })) use_unicode_tables(node, true);
  if (sort == Sort::Float) return helper("float_repr", {value}, result);
  return helper(sort == Sort::Str ? "quoted" : "repr", {value}, result,
                effects | (is_hashable(value.type) ? 0U : kReads));
}

// Gives each class among a container's items the `repr` that the helpers look for. Returns what showing them may do.
unsigned Translator::show_objects_in(const Node* node, Type* type) {
  unsigned effects = 0;
  for (Type* part : resolved(type)->parts) effects |= show_objects_in(node, part);
  if (sort_of(type) != Sort::Object) return effects;
  const Code shown = object_text(node, {"self", type}, true);
  // Python writes [...] for a container that it meets inside itself.
  if (shown.effects & kShowsObjects) refuse(node, "__repr__ shows a container of objects, which might hold itself");
  classes_.at(resolved(type)->definition).item_repr = shown.text;
  return shown.effects | kShowsObjects;
}

Code Translator::object_text(const Node* node, const Code& object, bool is_repr) {
  const Node* owner = resolved(object.type)->definition;
  const auto& methods = classes_.at(owner).methods;
  const std::string_view name = !is_repr && methods.contains("__str__") ? "__str__" : "__repr__";
  if (!methods.contains(name))
    refuse(node, describe(object.type) + " has no __repr__, so Python would show its address");
  const auto show = [&](const Code& self) {
    // One `%` or print can show several objects, so the method stands for the place of the call.
    Code shown =
        as_sort(node, call_function(methods.at(name), methods.at(name), owner, {{self.text, self.type}}), Sort::Str);
    if (shown.effects & kWrites) refuse(node, std::string(name) + " must not print or change anything");
    if (!types_.may_be_none(owner)) return shown;
    return Code{self.receiver() + " ? " + shown.text + " : \"None\"_s", shown.type, shown.effects, Binding::Loose};
  };
  return in_order({object}, [&](const Codes& ready) { return show(ready.front()); }, types_.may_be_none(owner));
}

Code Translator::formatted(const Node* node, const Code& value, const Format& format) {
  const Code how{spelled_format(format), scalar(Sort::None)};
  const auto by = [&](std::string_view name, const Code& code) {
    return helper(name, {code.bare(), how}, scalar(Sort::Str));
  };
  const Sort sort = value.sort();
  if (sort == Sort::Str && (!format.type || format.type == 's') && !format.sign && !format.grouping &&
      format.align != '=')
    return how.text == "{}" ? value : by("format_text", value);
  if (is_numeric(sort)) {
    if (is_among(format.type, "efg%")) return by("format_float", as_sort(node, value, Sort::Float));
    if (!format.type && format.precision < 0 && sort >= Sort::Float)
      return by("format_number", as_sort(node, value, Sort::Number));
    if (format.type != 's' && format.precision < 0 && sort != Sort::Float) {
      const Code whole = as_sort(node, value, Sort::Int);
      return how.text == "{}" ? to_text(node, whole) : by("format_int", whole);
    }
  }
  refuse(node, "this format has no translation for " + describe(value.type));
}

Code Translator::f_string(const Node* node) {
  Codes parts;
  for (const Node* part : node->children()) {
    if (part->is(Kind::String)) {
      parts.push_back(text(part->text));
      continue;
    }
    if (part->op == Op::Ascii) refuse(part, "`!a` has no translation");
    Code value = operand(part->value());
    const Nodes specification = part->format() ? part->format()->children() : Nodes{};
    if (part->op != Op::None || specification.empty()) value = to_text(part, value, part->op == Op::Repr);
    if (!specification.empty()) {
      if (specification.size() > 1 || !specification[0]->is(Kind::String)) refuse(part, "a format must be a literal");
      value = formatted(part, value, parse_specification(part, specification[0]->text, is_numeric(value.sort())));
    }
    parts.push_back(std::move(value));
  }
  return concatenation(parts);
}

// Python evaluates all the values before it turns any into text. `build` keeps them in order, in braces.
Code Translator::after_evaluating(const Codes& values, Build build) {
  bool could_differ = false;
  for (std::size_t i = 0; i + 1 < values.size(); ++i) {
    const unsigned later = effects_of(Codes(values.begin() + static_cast<std::ptrdiff_t>(i) + 1, values.end()));
    could_differ |= values[i].sort() >= Sort::Object && (later & kWrites);
  }
  return could_differ ? in_order(values, build, true) : build(values);
}

Code Translator::percent_format(const Node* node) {
  const auto build = [&](const Codes& values) {
    Codes parts;
    std::string literal;
    std::size_t used = 0;
    for (std::string_view rest = node->left()->text; !rest.empty();) {
      if (!take(rest, "%") || rest.starts_with('%')) {
        literal += take(rest, rest);
        continue;
      }
      if (!literal.empty()) parts.push_back(text(literal));
      literal.clear();
      Format format = parse_percent(node, rest);
      if (used == values.size()) refuse(node, "the format has more places than there are values");
      Code value = values[used++];
      if (is_among(format.type, "sr")) {
        value = to_text(node, value, format.type == 'r');
        format.type = 's';
      } else if (is_among(format.type, "di") && is_numeric(value.sort())) {
        value = conversion(node, "int", value);
        format.type = 'd';
      }
      parts.push_back(formatted(node, value, format));
    }
    if (used < values.size()) refuse(node, "the format has fewer places than there are values");
    if (!literal.empty()) parts.push_back(text(literal));
    return concatenation(parts);
  };
  if (node->right()->is(Kind::Tuple)) return after_evaluating(operands(node->right()->children()), build);
  const Code right = operand(node->right());
  if (right.sort() != Sort::Tuple) return build({right});
  return in_order(
      {right},
      [&](const Codes& ready) {
        Codes values;
        for (Type* part : resolved(right.type)->parts)
          values.push_back(member(ready[0], "get<" + std::to_string(values.size()) + ">", {}, part, 0));
        return build(values);
      },
      true);
}

Code Translator::print(const Node* node) {
  const Nodes args = node->args();
  Codes values = operands(args);
  std::optional<std::size_t> separator;
  std::optional<std::size_t> end;
  for (const Node* keyword : node->keywords()) {
    if (keyword->text != "sep" && keyword->text != "end")
      refuse(keyword, "of print's keywords, only sep and end have a translation");
    (keyword->text == "sep" ? separator : end) = values.size();
    values.push_back(as_sort(keyword, operand(keyword->value()), Sort::Str));
  }
  const auto build = [&](const Codes& ready) {
    Codes items;
    for (std::size_t i = 0; i < args.size(); ++i) {
      const Code& item = items.emplace_back(to_text(args[i], ready[i]));
      if (i > 0 && ready[i].sort() >= Sort::Object && (to_text(args[i], {"", ready[i].type}).effects & kRaises))
        refuse(args[i], "showing this could fail with the line half printed; print str() of it");
      body_.effects |= item.effects;
    }
    std::string arguments = "{" + comma_separated(items) + "}";
    if (separator || end) arguments += ", " + (separator ? ready[*separator] : text(" ")).text;
    if (end) arguments += ", " + ready[*end].text;
    return Code{.text = "py::print(" + arguments + ")",
                .type = scalar(Sort::None),
                .effects = effects_of(ready) | effects_of(items) | kWrites,
                .is_void = true};
  };
  const bool has_computed_keyword =
      effects_of(Codes(values.begin() + static_cast<std::ptrdiff_t>(args.size()), values.end()));
  return has_computed_keyword ? in_order(values, build, true) : after_evaluating(values, build);
}

}  // namespace eml::cpp
