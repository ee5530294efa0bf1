// Calls of the program's own functions, and of those builtins and methods that one helper stands for.
#include <algorithm>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

constexpr unsigned kNeedsTables = 1U << 8;  // beside the effects: it asks what kind of character each is
constexpr unsigned kChanges = kReads | kWrites;

// The letters of `takes` and `gives`:
//   i int   f float   n int or float   s str   b bool   - nothing
//   k the receiver's item or key   v its value   c one like the receiver   L a list of str
// A helper that starts with a dot is a member function.
struct Listed {
  Sort receiver;
  std::string_view name;
  std::string_view takes;
  char gives;
  std::string_view helper;
  unsigned effects = 0;
};

constexpr Sort kNone = Sort::Unknown;
constexpr Listed kListed[] = {
    // NOLINT(*-avoid-c-arrays)
    {kNone, "chr", "i", 's', "chr", kRaisesOther},
    {kNone, "ord", "s", 'i', "ord", kRaisesOther},
    {kNone, "round", "n", 'i', "rounded", kRaisesOther},
    {kNone, "math.floor", "n", 'i', "rounded_down", kRaisesOther},
    {kNone, "math.ceil", "n", 'i', "rounded_up", kRaisesOther},
    {kNone, "math.gcd", "ii", 'i', "gcd", kStops},
    {kNone, "math.fabs", "f", 'f', "abs"},
    {kNone, "math.sqrt", "f", 'f', "math_sqrt", kRaisesOther},
    {kNone, "math.exp", "f", 'f', "math_exp", kRaisesOther},
    {kNone, "math.log", "n", 'f', "math_log", kRaisesOther},
    {kNone, "math.log2", "n", 'f', "math_log2", kRaisesOther},
    {kNone, "math.log10", "n", 'f', "math_log10", kRaisesOther},
    {kNone, "math.sin", "f", 'f', "math_sin", kRaisesOther},
    {kNone, "math.cos", "f", 'f', "math_cos", kRaisesOther},
    {kNone, "math.tan", "f", 'f', "math_tan", kRaisesOther},
    {kNone, "math.atan", "f", 'f', "math_atan"},
    {kNone, "math.atan2", "ff", 'f', "math_atan2"},
    {kNone, "math.tanh", "f", 'f', "math_tanh"},
    {kNone, "math.isnan", "f", 'b', "is_nan"},
    {kNone, "math.isinf", "f", 'b', "is_inf"},

    {Sort::Str, "upper", "", 's', "str_upper", kNeedsTables},
    {Sort::Str, "lower", "", 's', "str_lower", kNeedsTables},
    {Sort::Str, "isalpha", "", 'b', "str_isalpha", kNeedsTables},
    {Sort::Str, "isalnum", "", 'b', "str_isalnum", kNeedsTables},
    {Sort::Str, "isdigit", "", 'b', "str_isdigit", kNeedsTables},
    {Sort::Str, "isspace", "", 'b', "str_isspace", kNeedsTables},
    {Sort::Str, "isupper", "", 'b', "str_isupper", kNeedsTables},
    {Sort::Str, "islower", "", 'b', "str_islower", kNeedsTables},
    {Sort::Str, "strip", "", 's', "str_strip", kNeedsTables},
    {Sort::Str, "lstrip", "", 's', "str_lstrip", kNeedsTables},
    {Sort::Str, "rstrip", "", 's', "str_rstrip", kNeedsTables},
    {Sort::Str, "split", "", 'L', "str_words", kNeedsTables},
    {Sort::Str, "strip", "s", 's', "str_strip"},
    {Sort::Str, "lstrip", "s", 's', "str_lstrip"},
    {Sort::Str, "rstrip", "s", 's', "str_rstrip"},
    {Sort::Str, "split", "s", 'L', "str_split", kRaisesOther},
    {Sort::Str, "startswith", "s", 'b', "str_startswith"},
    {Sort::Str, "endswith", "s", 'b', "str_endswith"},
    {Sort::Str, "find", "s", 'i', "str_find"},
    {Sort::Str, "rfind", "s", 'i', "str_rfind"},
    {Sort::Str, "index", "s", 'i', "str_index", kRaisesOther},
    {Sort::Str, "count", "s", 'i', "str_count"},
    {Sort::Str, "replace", "ss", 's', "str_replace"},
    {Sort::Str, "ljust", "i", 's', "str_ljust"},
    {Sort::Str, "rjust", "i", 's', "str_rjust"},
    {Sort::Str, "zfill", "i", 's', "str_zfill"},

    {Sort::List, "append", "k", '-', ".append", kChanges},
    {Sort::List, "copy", "", 'c', ".copy", kReads},
    {Sort::List, "insert", "ik", '-', "list_insert", kChanges},
    {Sort::List, "pop", "", 'k', "list_pop", kChanges | kRaisesOther},
    {Sort::List, "pop", "i", 'k', "list_pop", kChanges | kRaisesOther},
    {Sort::List, "remove", "k", '-', "list_remove", kChanges | kRaisesOther},
    {Sort::List, "index", "k", 'i', "list_index", kReads | kRaisesOther},
    {Sort::List, "count", "k", 'i', "list_count", kReads},
    {Sort::List, "reverse", "", '-', "list_reverse", kChanges},
    {Sort::List, "clear", "", '-', "list_clear", kChanges},

    {Sort::Dict, "get", "kv", 'v', "dict_get", kReads},
    {Sort::Dict, "pop", "k", 'v', ".pop", kChanges | kRaisesOther},
    {Sort::Dict, "pop", "kv", 'v', "dict_pop", kChanges},
    {Sort::Dict, "setdefault", "kv", 'v', "dict_setdefault", kChanges},
    {Sort::Dict, "update", "c", '-', "dict_update", kChanges},
    {Sort::Dict, "copy", "", 'c', "dict_copy", kReads},

    {Sort::Set, "add", "k", '-', "set_add", kChanges},
    {Sort::Set, "discard", "k", '-', "set_discard", kChanges},
    {Sort::Set, "remove", "k", '-', ".pop", kChanges | kRaisesOther},
    {Sort::Set, "copy", "", 'c', "dict_copy", kReads},
};

Sort sort_lettered(char letter) {
  return letter == 'i'   ? Sort::Int
         : letter == 'f' ? Sort::Float
         : letter == 'n' ? Sort::Number
         : letter == 's' ? Sort::Str
                         : Sort::Bool;
}

}  // namespace

// The top-level def, class or import that a Name means, or null.
const Node* Translator::definition_of(const Node* name) const {
  if (!name->is(Kind::Name) || name->has(kBuiltin) || variables_.named.contains(name)) return nullptr;
  const auto found = variables_.definitions.find(name->text);
  return found == variables_.definitions.end() ? nullptr : found->second;
}

// "len" or "math.sqrt" if the node means that, or empty if it means something of the program's own.
std::string Translator::builtin_named(const Node* node) const {
  if (node->is(Kind::Attribute)) {
    const auto module = imported_.find(definition_of(node->value()));
    return module == imported_.end() ? "" : module->second + "." + std::string(node->text);
  }
  if (!node->is(Kind::Name) || variables_.named.contains(node)) return "";
  const Node* definition = definition_of(node);
  if (!definition) return std::string(node->text);
  return imported_.contains(definition) ? imported_.at(definition) : "";
}

Code Translator::call(const Node* node) {
  const Node* callee = node->callee();
  if (const std::string builtin = builtin_named(callee);
      !builtin.empty() && !builtin.ends_with("Error") && builtin != "Exception")
    return call_builtin(node, builtin);
  if (callee->is(Kind::Attribute)) return call_on_value(node, operand(callee->value()));
  if (!callee->is(Kind::Name) || variables_.named.contains(callee))
    refuse(callee, "only a function or class can be called, by its own name");
  const Node* definition = definition_of(callee);
  if (definition && definition->is(Kind::FunctionDef))
    return call_function(node, definition, nullptr, operands(node->args()), node->keywords());
  if (!classes_.contains(definition)) {
    if (node->args().size() > 1 || !node->keywords().empty()) refuse(node, "an exception can take only one message");
    return error_from(callee, node->args().empty() ? nullptr : node->args().front());
  }
  const auto& methods = classes_.at(definition).methods;
  if (methods.contains("__init__"))
    return call_function(node, methods.at("__init__"), definition, operands(node->args()), node->keywords());
  if (!node->args().empty() || !node->keywords().empty()) refuse(node, in_quotes(callee->text) + " takes no arguments");
  Type* type = types_.make(Sort::Object, {}, definition);
  return {spelled(type) + "::make()", type};
}

Code Translator::call_function(const Node* site, const Node* function, const Node* owner, Codes arguments,
                               Nodes keywords) {
  const Instance shape{function, owner};
  const Nodes params = shape.params();
  const std::string title = in_quotes(shape.is_constructor() ? owner->text : function->text);
  // For each parameter, its place among the arguments as they are evaluated.
  std::vector<std::optional<std::size_t>> places(params.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (i >= params.size() || params[i]->op == Op::KeywordOnly) refuse(site, title + " is given too many arguments");
    places[i] = i;
  }
  if (shape.is_cached() && arguments.size() < params.size())
    refuse(site, "a cached function must be given every argument, by position");
  for (const Node* keyword : keywords) {
    const std::size_t i = std::ranges::find(params, keyword->text, &Node::text) - params.begin();
    if (i == params.size() || places[i] || params[i]->op == Op::PositionalOnly)
      refuse(keyword, title + " cannot take this argument");
    places[i] = arguments.size();
    arguments.push_back(operand(keyword->value()));
  }
  for (std::size_t i = 0; i < params.size(); ++i) {
    if (places[i]) continue;
    if (!params[i]->value()) refuse(site, title + " is not given " + in_quotes(params[i]->text));
    places[i] = arguments.size();
    arguments.push_back(operand(params[i]->value()));
  }
  return in_order(std::move(arguments), [&](const Codes& ready) {
    Codes passed;
    for (const auto& place : places) passed.push_back(ready[*place]);
    Instance* instance = instance_for(site, function, owner, passed);
    visit(instance);
    for (std::size_t i = 0; i < params.size(); ++i) {
      Type* slot = type_of(variables_.named.at(params[i]), instance);
      passed[i] = stored(site, passed[i], slot, "the parameter " + in_quotes(params[i]->text)).bare();
    }
    return Code{.text = instance->name + "(" + comma_separated(passed) + ")",
                .type = instance->result,
                .effects = instance->effects | kStops,
                .is_void = is_void(instance),
                .is_call = true};
  });
}

Code Translator::call_method(const Node* site, const Code& object, std::string_view name, Codes arguments,
                             Nodes keywords) {
  const Node* owner = resolved(object.type)->definition;
  const auto& methods = classes_.at(owner).methods;
  if (!methods.contains(name) || name == "__init__")
    refuse(site, describe(object.type) + " has no method " + in_quotes(name) + " to call");
  if (!site->is(Kind::Call) && !object.is_self && types_.may_be_none(owner))
    refuse(site, "this " + describe(object.type) + " could be None");
  arguments.insert(arguments.begin(), present(object, name));
  return call_function(site, methods.at(name), owner, std::move(arguments), keywords);
}

// A method's receiver is the first of the arguments.
std::optional<Code> Translator::call_listed(const Node* node, Sort receiver, std::string_view name, Codes arguments) {
  const std::size_t first = receiver == kNone ? 0 : 1;
  const Listed* listed = std::ranges::find_if(kListed, [&](const Listed& row) {
    return row.receiver == receiver && row.name == name && first + row.takes.size() == arguments.size();
  });
  if (listed == std::end(kListed) || !node->keywords().empty()) return std::nullopt;
  if (listed->effects & kNeedsTables) use_unicode_tables(node, false);
  Type* const self = first ? arguments.front().type : nullptr;
  for (std::size_t i = first; i < arguments.size(); ++i) {
    const Node* at = node->args()[i - first];
    Code& argument = arguments[i];
    switch (const char letter = listed->takes[i - first]) {
      case 'k':
        if (argument.sort() == Sort::Error && name != "append") refuse(at, "exceptions cannot be compared");
        argument = receiver == Sort::List ? stored(at, argument, part_of(self), "an item of this list")
                                          : as_key(at, argument, self);
        break;
      case 'v': argument = stored(at, argument, part_of(self, 1), "a value of this dict"); break;
      case 'c': argument = stored(at, argument, self, "this dict"); break;
      default: argument = as_sort(at, argument, sort_lettered(letter));
    }
    argument = argument.bare();
  }
  Type* result = nullptr;
  switch (listed->gives) {
    case '-': break;
    case 'k': result = part_of(self); break;
    case 'v': result = part_of(self, 1); break;
    case 'c': result = self; break;
    case 'L':
      result = container_of(node, Sort::List);
      flow(node, scalar(Sort::Str), part_of(result), "an item of this list");
      break;
    default: result = scalar(sort_lettered(listed->gives));
  }
  const unsigned effects = listed->effects & ~kNeedsTables;
  if (!listed->helper.starts_with('.')) return helper(listed->helper, std::move(arguments), result, effects);
  return member(arguments.front(), listed->helper.substr(1), Codes(arguments.begin() + 1, arguments.end()), result,
                effects);
}

Code Translator::call_on_value(const Node* node, const Code& receiver) {
  const std::string_view name = node->callee()->text;
  const Sort sort = receiver.sort();
  if (sort == Sort::Object) return call_method(node, receiver, name, operands(node->args()), node->keywords());
  const bool takes_one = node->args().size() == 1 && node->keywords().empty();
  if (sort == Sort::List && name == "sort" && node->args().empty())
    return ordered_by(node, "list_sort", receiver, {}, nullptr);
  if (sort == Sort::List && name == "extend" && takes_one) {
    const Node* more = node->args().front();
    if (more->is(Kind::GeneratorExp)) refuse(more, "a generator could see the list grow; extend it by a list");
    return member(receiver, "extend", {stored(node, as_list(more), receiver.type, "this list")}, nullptr, kChanges);
  }
  if (sort == Sort::Str && name == "join" && takes_one) {
    const Code parts = as_list(node->args().front());
    flow(node, scalar(Sort::Str), part_of(parts.type), "an item that is joined");
    return helper("str_join", {receiver, parts}, scalar(Sort::Str), kReads);
  }
  Codes arguments = operands(node->args());
  arguments.insert(arguments.begin(), receiver);
  if (sort == Sort::Dict && name == "get" && takes_one)
    refuse(node, "get() needs a default of the type of the dict's values");
  if (std::optional<Code> code = call_listed(node, sort, name, std::move(arguments))) return std::move(*code);
  refuse(node, "this call of " + in_quotes(name) + " on " + describe(receiver.type) + " has no translation");
}

}  // namespace eml::cpp
