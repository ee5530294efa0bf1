// The way through a program: checking its functions and classes, and walking their bodies.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

constexpr std::array<std::string_view, 10> kSpecialMethods = {"__init__", "__str__", "__repr__",    "__add__",
                                                              "__sub__",  "__mul__", "__truediv__", "__floordiv__",
                                                              "__mod__",  "__neg__"};

bool is_constant(const Node* node) {
  if (node->is(Kind::UnaryOp)) return is_constant(node->value());
  if (node->is(Kind::Tuple)) return std::ranges::all_of(node->children(), is_constant);
  return node->kind >= Kind::Integer && node->kind <= Kind::None;
}

// Whether C++ can see that the block never runs off its end.
bool plainly_leaves(Nodes body) {
  if (body.empty()) return false;
  const Node* last = body.back();
  if (last->is(Kind::If)) return plainly_leaves(last->body()) && plainly_leaves(last->orelse());
  return last->is(Kind::Return) || last->is(Kind::Raise);
}

void add_wide_characters(std::string_view text, std::u32string& characters) {
  for (const unsigned char byte : text) {
    if (continues_character(static_cast<char>(byte))) {
      characters.back() = characters.back() << 6 | (byte & 0x3F);
    } else if (byte >= 0x80) {
      characters += static_cast<char32_t>(byte & (byte < 0xE0 ? 0x1F : byte < 0xF0 ? 0x0F : 0x07));
    }
  }
}

}  // namespace

bool is_docstring(const Node* statement) { return statement->is(Kind::Expr) && statement->value()->is(Kind::String); }

Translator::Translator(const Program& program) : program_(program), comments_(find_comments(program)) {
  for (int sort = 0; sort <= static_cast<int>(Sort::Error); ++sort)
    scalars_.push_back(types_.make(static_cast<Sort>(sort)));
  instances_.push_back({.node = program.module, .result = scalar(Sort::None)});
}

std::string Translator::run() {
  if (program_.numpy_use) throw Refusal{*program_.numpy_use, "matrices need numpy"};
  if (program_.temporal_use) throw Refusal{*program_.temporal_use, "@temporal_loop needs asyncio"};
  walk(program_.module, [&](const Node* node) {
    if (node->is(Kind::Import) || node->is(Kind::ImportFrom)) check_import(node);
    if (node->is(Kind::Yield) || node->is(Kind::YieldFrom)) refuse(node, "a generator function has no translation");
    if (node->is(Kind::Name) || node->is(Kind::Param) || node->is_definition()) source_names_.insert(node->text);
    if (!node->is(Kind::String)) return true;
    const std::size_t start = wide_characters_.size();
    add_wide_characters(node->text, wide_characters_);
    if (std::ranges::any_of(wide_characters_.substr(start), [](char32_t c) { return c >= 0xD800 && c < 0xE000; }))
      refuse(node, "this string has a lone surrogate");
    return true;
  });
  variables_ = find_variables(program_.module);
  for (const Node* node : program_.module->body()) {
    if (node->is(Kind::FunctionDef)) check_function(node, nullptr);
    if (node->is(Kind::ClassDef)) check_class(node);
  }
  infer();
  name_functions();
  walk_program();
  if (refusal_) throw Refusal(*refusal_);
  return assemble();
}

void Translator::check_import(const Node* node) {
  static constexpr std::array<std::string_view, 8> kHarmless = {
      "__future__.annotations", "functools",  "functools.cache", "typing.Dict", "typing.List",
      "typing.Optional",        "typing.Set", "typing.Tuple"};
  static constexpr std::array<std::string_view, 20> kMath = {"atan",  "atan2", "ceil", "cos",   "e",     "exp", "fabs",
                                                             "floor", "gcd",   "inf",  "isinf", "isnan", "log", "log10",
                                                             "log2",  "pi",    "sin",  "sqrt",  "tan",   "tanh"};
  for (const Node* alias : node->children()) {
    const std::string name =
        std::string(node->text) + (node->is(Kind::ImportFrom) ? "." : "") + std::string(alias->text);
    const bool is_math = name == "math" || (node->text == "math" && std::ranges::count(kMath, alias->text));
    if (!is_math && !std::ranges::count(kHarmless, name)) refuse(node, in_quotes(name) + " has no translation");
    imported_[alias] = name;
  }
}

void Translator::check_function(const Node* node, const Node* owner) {
  for (const Node* decorator : node->decorators()) {
    if (owner || node->decorators().size() > 1 ||
        !(decorator->has(kAdded) || builtin_named(decorator) == "functools.cache"))
      refuse(decorator, "of decorators, only @cold, @hot and functools.cache on a function have a translation");
  }
  if (owner && (node->params().empty() || node->params().front()->op == Op::KeywordOnly))
    refuse(node, "a method needs `self`");
  for (const Node* param : node->params()) {
    if (param->op == Op::VarPositional || param->op == Op::VarKeyword)
      refuse(param, "a function must name each of its parameters");
    if (param->value() && !is_constant(param->value()))
      refuse(param->value(), "a default must be a literal that cannot change");
  }
}

void Translator::check_class(const Node* node) {
  if (!node->decorators().empty() || !node->keywords().empty())
    refuse(node, "a class can have no decorator or metaclass");
  const bool is_exception = !node->args().empty();
  if (node->args().size() > 1) refuse(node->args()[1], "a class can have one base, which is an exception");
  if (is_exception) error_kind(node->args().front());
  for (const Node* member : node->body()) {
    if (member->is(Kind::Pass) || is_docstring(member) || (member->is(Kind::AnnAssign) && !member->value())) continue;
    if (is_exception) refuse(member, "an exception class can have no members");
    if (!member->is(Kind::FunctionDef)) refuse(member, "a class can hold only methods; set attributes in __init__");
    if (member->has(kAsync)) refuse(member, "`async` has no translation");
    if (member->text.starts_with("__") && !std::ranges::count(kSpecialMethods, member->text))
      refuse(member, "the method " + in_quotes(member->text) + " has no translation");
    check_function(member, node);
    classes_[node].methods[member->text] = member;
  }
  if (is_exception) return;
  Class& type = classes_[node];
  if (type.methods.contains("__init__")) find_fields(type.methods["__init__"], type);
}

// Finds the fields that __init__ sets before anyone could look for them. The others are checked at each read.
void Translator::find_fields(const Node* initializer, Class& type) {
  const Variable* self = variables_.named.at(initializer->params().front());
  const auto is_self = [&](const Node* node) {
    const auto found = variables_.named.find(node);
    return found != variables_.named.end() && found->second == self;
  };
  const auto is_set = [&](const Node* node) {
    return std::ranges::count(type.fields, node->text, &Class::Member::name) > 0;
  };
  const auto is_safe = [&](Node* root) {
    bool safe = true;
    walk(root, [&](const Node* node) {
      safe &= !is_self(node) && !node->is(Kind::Return);
      return !(node->is(Kind::Attribute) && is_self(node->value()) && is_set(node));
    });
    return safe;
  };
  walk(initializer->slot(Field::Body), [&](const Node* node) {
    if (node->is(Kind::Name) && node->text == self->name && variables_.named.contains(node) &&
        (!is_self(node) || self->is_assigned))
      refuse(node, "__init__ cannot give " + in_quotes(self->name) + " another value");
    return true;
  });
  for (Node* statement : initializer->body()) {
    const Node* target = statement->is(Kind::AnnAssign) && statement->value() ? statement->target()
                         : statement->is(Kind::Assign) && statement->targets().size() == 1
                             ? statement->targets().front()
                             : nullptr;
    const bool sets_field = target && target->is(Kind::Attribute) && is_self(target->value());
    if (!is_safe(sets_field ? statement->value() : statement)) return;
    if (sets_field && !is_set(target)) type.fields.push_back({target->text, types_.slot(), true});
  }
}

bool Translator::is_void(Instance* instance) const {
  return sort_of(instance->result) == Sort::None && !instance->is_cached();
}

// Only a program that recurses can reach Python's limit.
void Translator::count_frame() {
  if (is_recursive_) line("const py::Frame " + new_name("frame") + ";");
}

void Translator::walk_body(Instance* instance) {
  const Node* node = instance->node;
  body_ = {.instance = instance, .beside = comments_[node].beside};
  if (node->is(Kind::Module)) {
    open("void run_module()");
    block(node->body());
    if (!comments_[node].above.empty()) line(comments_[node].above);
  } else {
    hint(instance->result, instance->is_constructor() ? nullptr : node->annotation());
    open(signature(instance, instance->name + (instance->is_cached() ? "_afresh" : ""), true));
    count_frame();
    if (instance->is_constructor())
      line(declaration(variables_.named.at(node->params().front())) + " = " + spelled(instance->result) + "::make();");
    block(node->body());
    if (variables_.falls_through.contains(node)) {
      attempt([&] { return_statement(nullptr); });
    } else if (!is_void(instance) && !plainly_leaves(node->body())) {
      line("py::unreachable();");
    }
  }
  close();
  instance->body = std::move(body_.text);
  discoveries_ += (body_.effects & ~instance->effects) != 0;
  instance->effects |= body_.effects;
}

std::string Translator::signature(Instance* instance, const std::string& name, bool names_params) {
  std::vector<std::string> params;
  for (const Node* param : instance->params()) {
    const Variable* variable = variables_.named.at(param);
    if (names_params) hint(type_of(variable), param->annotation());
    params.push_back(names_params ? declaration(variable) : spelled(type_of(variable, instance)));
  }
  return (is_void(instance) ? "void" : spelled(instance->result)) + " " + name + "(" + comma_separated(params) + ")";
}

Translation translate(const Program& program) {
  try {
    return {Translator(program).run()};
  } catch (const Refusal& refusal) {
    return {"", refusal};
  }
}

std::string render(const Source& source, const Refusal& refusal) {
  const Position at = source.position_of(refusal.range.begin);
  return "transpile to C++ failed: " + source.name() + ":" + std::to_string(at.line) + ":" + std::to_string(at.column) +
         ": error E_CPP_UNSUPPORTED: " + refusal.reason + "\n" +
         indented(shortened(trim(source.line_text(at.line)), 200), "    ");
}

}  // namespace eml::cpp
