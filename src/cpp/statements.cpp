#include <algorithm>
#include <utility>

#include "base/text.h"
#include "cpp/translator.h"

namespace eml::cpp {
namespace {

constexpr std::array<std::string_view, 15> kErrorKinds = {
    "ArithmeticError", "AssertionError", "AttributeError",    "Exception",           "IndexError",
    "KeyError",        "LookupError",    "NameError",         "NotImplementedError", "OverflowError",
    "RuntimeError",    "TypeError",      "UnboundLocalError", "ValueError",          "ZeroDivisionError"};

// A `return`, or a `break` or `continue` of a loop outside the node.
const Node* jump_out_of(const Node* node, bool is_in_loop = false) {
  if (!node) return nullptr;
  if (node->is(Kind::Return) || (!is_in_loop && (node->is(Kind::Break) || node->is(Kind::Continue)))) return node;
  const bool is_loop = node->is(Kind::For) || node->is(Kind::While);
  for (const Node* child : node->children()) {
    if (const Node* jump = jump_out_of(child, is_in_loop || (is_loop && child == node->slot(Field::Body)))) return jump;
  }
  return nullptr;
}

}  // namespace

void Translator::block(Nodes body) {
  for (const Node* node : body) {
    if (!variables_.reached.contains(node)) return;
    if (!node->is_definition()) {
      const Comments& comments = comments_[node];
      if (comments.follows_blank_line && !body_.text.ends_with("{\n")) line("");
      if (!comments.above.empty()) line(comments.above);
    }
    for (const Variable* variable : variables_.declared_before[node]) {
      if (!reuses_declaration(variable)) line(declaration(variable) + "{};");
    }
    if (node->is_definition()) continue;
    body_.beside = comments_[node].beside;
    statement(node);
    if (!body_.beside.empty()) line(std::string(trim(std::exchange(body_.beside, ""))));
  }
}

void Translator::statement(const Node* node) {
  switch (node->kind) {
    case Kind::If: return if_statement(node);
    case Kind::For:
    case Kind::While: return loop(node);
    case Kind::Try: return try_statement(node);
    default: return attempt([&] { simple_statement(node); });
  }
}

void Translator::simple_statement(const Node* node) {
  switch (node->kind) {
    case Kind::Expr:
      if (is_docstring(node)) return line(as_comment(trim(node->value()->text)));
      if (node->value()->is(Kind::Ellipsis)) return;
      return perform(evaluate(node->value()));
    case Kind::Assign: {
      Code value = expression(node->value());
      if (node->targets().size() > 1) value = held(value, "value");
      for (const Node* target : node->targets()) assign(target, value);
      return;
    }
    case Kind::AnnAssign: {
      if (!node->value()) return;
      const Node* target = node->target();
      if (target->is(Kind::Name)) hint(type_of(variables_.named.at(target)), node->annotation());
      if (target->is(Kind::Attribute)) hint(field_of(target, operand(target->value())).type, node->annotation());
      return assign(target, expression(node->value()));
    }
    case Kind::AugAssign: return augment(node);
    case Kind::Return: return return_statement(node);
    case Kind::Break:
      if (!body_.break_flags.back().empty()) line(body_.break_flags.back() + " = true;");
      return line("break;");
    case Kind::Continue: return line("continue;");
    case Kind::Raise: {
      body_.effects |= kRaisesOther;
      const Node* error = node->value();
      if (!error && !body_.is_in_handler) refuse(node, "a bare `raise` must stand in an `except` clause");
      if (!error) return line("throw;");
      if (const Node* cause = node->cause(); cause && !cause->is(Kind::None)) {
        if (const Code code = operand(cause); code.sort() != Sort::Error || (code.effects & ~kReads))
          refuse(cause, "a cause must be None or the name of an exception");
      }
      const bool is_class = error->is(Kind::Name) && !variables_.named.contains(error);
      return line("throw " +
                  (is_class ? error_from(error, nullptr) : as_sort(error, operand(error), Sort::Error)).text + ";");
    }
    case Kind::Assert: {
      body_.effects |= kRaisesOther;
      const std::string failed = negation(condition(node->test())).text;
      return line("if (" + failed + ") throw " + error_from(nullptr, node->value()).text + ";");
    }
    case Kind::Delete:
      for (const Node* target : node->targets()) {
        const Code container = operand(target->value());
        const Code index = operand(target->index());
        const unsigned effects = kWrites | kRaisesOther;
        if (container.sort() == Sort::Dict) {
          perform(
              member(container, "pop", {as_key(target, index, container.type)}, part_of(container.type, 1), effects));
        } else {
          const Codes arguments = {as_sort(target, container, Sort::List), as_sort(target, index, Sort::Int).bare()};
          perform(helper("list_delete", arguments, nullptr, effects));
        }
      }
      return;
    default: return;
  }
}

void Translator::perform(const Code& code) {
  body_.effects |= code.effects;
  line(code.is_void || code.is_call ? code.text + ";" : "static_cast<void>(" + code.text + ");");
}

// The value in a variable of its own, unless it is a constant.
Code Translator::held(const Code& value, std::string_view stem) {
  if (value.is_bare_int) return value;
  const std::string name = new_name(stem);
  body_.effects |= value.effects;
  line("const " + spelled(value.type) + " " + name + " = " + value.text + ";");
  return {name, value.type};
}

void Translator::assign(const Node* target, const Code& value) {
  switch (target->kind) {
    case Kind::Name: return assign_name(target, value);
    case Kind::Tuple:
    case Kind::List: return unpack(target, value);
    case Kind::Attribute:
      return perform(in_order({value, operand(target->value())},
                              [&](const Codes& codes) { return write_field(target, codes[1], codes[0]); }));
    case Kind::Subscript: {
      Codes codes = {value, operand(target->value()), operand(target->index())};
      if (needs_order(codes)) codes[0] = held(value, "value");
      return perform(in_order(codes, [&](const Codes& ready) { return store(target, ready[1], ready[2], ready[0]); }));
    }
    default: refuse(target, "a starred target has no translation");
  }
}

void Translator::assign_name(const Node* target, const Code& value) {
  const Variable* variable = variables_.named.at(target);
  const Code code = stored(target, value, type_of(variable), in_quotes(target->text));
  body_.effects |= variable->is_shared ? kWrites : 0U;
  if (name_variable(variable).empty() && !reuses_declaration(variable))
    return line(declaration(variable) + " = " + code.text + ";");
  const std::string name = name_variable(variable);
  if (code.text == name) return;
  // `x = x + more` adds in place when nobody else holds x, which keeps a loop of them from taking quadratic time.
  if (!code.terms.empty() && code.terms.front().text == name && !(variable->is_shared && (code.effects & kWrites))) {
    const Codes rest(code.terms.begin() + 1, code.terms.end());
    if (code.sort() == Sort::Str) return line(name + " += " + concatenation(rest).text + ";");
    return line(name + ".grow(" + rest.front().text + ");");
  }
  line(name + " = " + code.text + ";");
}

void Translator::unpack(const Node* target, const Code& value) {
  const Nodes targets = target->children();
  const std::string count = std::to_string(targets.size());
  if (value.sort() == Sort::Unknown) throw Pending{target};
  if (value.sort() == Sort::List) {
    const Code items =
        held(helper("unpacked", {value, {count, scalar(Sort::Int)}}, value.type, kReads | kRaisesOther), "items");
    for (std::size_t i = 0; i < targets.size(); ++i)
      assign(targets[i], {items.text + "[" + std::to_string(i) + "]", part_of(value.type)});
    return;
  }
  const std::vector<Type*> parts = resolved(value.type)->parts;
  if ((value.sort() != Sort::Tuple && value.sort() != Sort::Row) || parts.size() != targets.size() || parts.empty())
    refuse(target, describe(value.type) + " cannot be unpacked into " + count + " places");
  Code items = value;
  if (value.sort() == Sort::Row)
    items = {"*" + value.receiver() + ".places", types_.make(Sort::Tuple, parts), value.effects | kReads};
  if (!body_.made_names.contains(items.text) || std::ranges::count(body_.visible, items.text, &Declared::name))
    items = held(items, "items");
  for (std::size_t i = 0; i < targets.size(); ++i)
    assign(targets[i], {items.text + ".get<" + std::to_string(i) + ">()", parts[i]});
}

void Translator::augment(const Node* node) {
  const Node* target = node->target();
  const Code change = operand(node->value());
  // What the target is made of is evaluated once, and its old value is read before the change is.
  Code object = target->is(Kind::Name) ? Code{} : operand(target->value());
  Code index = target->is(Kind::Subscript) ? operand(target->index()) : Code{};
  const unsigned unrepeatable = (index.effects | change.effects) & kWrites ? ~0U : ~kReads;
  if (object.effects & unrepeatable) object = held(object, "object");
  if (index.effects & unrepeatable) index = held(index, "index");
  Code value = target->is(Kind::Name)        ? operand(target)
               : target->is(Kind::Attribute) ? read_field(target, object)
                                             : subscript(target, object, index);
  if (value.sort() == Sort::Unknown) throw Pending{target};
  if (value.sort() == Sort::List && node->op == Op::Add) {
    const bool is_plain = target->is(Kind::Name) && !(value.effects && (change.effects & kWrites));
    if (!is_plain) value = held(value, "list");
    const Code more = change.sort() == Sort::List ? change : as_list(node->value());
    perform(member(value, "extend", {stored(node, more, value.type, "this list")}, nullptr, kWrites));
    if (is_plain) return;
  } else if (value.sort() > Sort::Tuple) {
    refuse(node, "`" + std::string(spelling_of(node->op)) + "=` on " + describe(value.type) + " has no translation");
  } else {
    value = binary(node, value, change);
  }
  body_.effects |= value.effects;
  if (target->is(Kind::Name)) return assign_name(target, value);
  perform(target->is(Kind::Attribute) ? write_field(target, object, value) : store(target, object, index, value));
}

void Translator::if_statement(const Node* node) {
  const auto test_of = [&](const Node* branch) {
    std::string test;
    attempt([&] { test = condition(branch->test()).text; });
    return "if (" + test + ")";
  };
  open(test_of(node));
  block(node->body());
  Nodes rest = node->orelse();
  for (; rest.size() == 1 && rest[0]->has(kElif) && variables_.declared_before[rest[0]].empty();
       rest = rest[0]->orelse()) {
    const Comments& comments = comments_[rest[0]];
    body_.visible.resize(std::min(body_.scopes.back(), body_.visible.size()));
    const std::string test = test_of(rest[0]);
    body_.beside = comments.beside;
    reopen("else " + test);
    if (!comments.above.empty()) line(comments.above);
    block(rest[0]->body());
  }
  if (!rest.empty()) {
    reopen("else");
    block(rest);
  }
  close();
}

void Translator::open_for(const Node* target, const Code& items) {
  body_.effects |= items.effects;
  const Variable* variable = target->is(Kind::Name) ? variables_.named.at(target) : nullptr;
  if (variable) flow(target, items.type, type_of(variable), in_quotes(target->text));
  if (variable && name_variable(variable).empty() && spelled(variable) == spelled(items.type)) {
    const std::size_t outside = body_.visible.size();
    const std::string declared = reuses_declaration(variable) ? (variable->is_read ? "" : "[[maybe_unused]] ") +
                                                                    spelled(variable) + " " + name_variable(variable)
                                                              : declaration(variable);
    open("for (" + declared + " : " + items.text + ")");
    body_.scopes.back() = outside;
    return;
  }
  const std::string item = new_name("item");
  open("for (const auto& " + item + " : " + items.text + ")");
  assign(target, {item, items.type});
}

void Translator::loop(const Node* node) {
  const std::string flag = node->orelse().empty() ? "" : new_name("was_left");
  if (!flag.empty()) line("bool " + flag + " = false;");
  const std::size_t depth = body_.scopes.size();
  attempt([&] {
    if (node->is(Kind::For)) return open_for(node->target(), iterate(node->iterable()));
    open("while (" + condition(node->test()).text + ")");
  });
  if (body_.scopes.size() == depth) open("");
  body_.break_flags.push_back(flag);
  block(node->body());
  body_.break_flags.pop_back();
  close();
  if (flag.empty()) return;
  open("if (!" + flag + ")");
  block(node->orelse());
  close();
}

void Translator::try_statement(const Node* node) {
  if (node->finally().empty()) return try_except(node);
  attempt([&] {
    if (const Node* jump = jump_out_of(node))
      refuse(jump, "a jump out of a `try` that has a `finally` has no translation");
  });
  const bool was_in_handler = std::exchange(body_.is_in_handler, false);
  open("try");
  try_except(node);
  reopen("catch (const py::Error&)");
  block(node->finally());
  line("throw;");
  close();
  open("");
  block(node->finally());
  close();
  body_.is_in_handler = was_in_handler;
}

void Translator::try_except(const Node* node) {
  if (node->handlers().empty()) return block(node->body());
  const std::string succeeded = node->orelse().empty() ? "" : new_name("succeeded");
  if (!succeeded.empty()) line("bool " + succeeded + " = false;");
  open("try");
  block(node->body());
  if (!succeeded.empty()) line(succeeded + " = true;");
  const std::string error = new_name("error");
  reopen("catch (const py::Error& " + error + ")");
  const bool was_in_handler = std::exchange(body_.is_in_handler, true);
  for (const Node* handler : node->handlers()) {
    std::string test;
    attempt([&] {
      Node* const caught = handler->test();
      if (!caught || builtin_named(caught) == "BaseException") return void(test = "true");
      for (const Node* kind : caught->is(Kind::Tuple) ? caught->children() : Nodes(&caught, 1))
        append(test, test.empty() ? "" : " || ", error, ".is(", error_kind(kind), ")");
    });
    test = "if (" + (test.empty() ? "false" : test) + ")";
    handler == node->handlers().front() ? open(test) : reopen("else " + test);
    if (handler->target()) attempt([&] { assign(handler->target(), {error, scalar(Sort::Error)}); });
    block(handler->body());
  }
  body_.is_in_handler = was_in_handler;
  reopen("else");
  line("throw;");
  close();
  close();
  if (succeeded.empty()) return;
  open("if (" + succeeded + ")");
  block(node->orelse());
  close();
}

// The node is null where a function runs off its end.
void Translator::return_statement(const Node* node) {
  Instance* instance = body_.instance;
  const Node* value = node && node->value() && !node->value()->is(Kind::None) ? node->value() : nullptr;
  if (instance->is_constructor()) {
    if (value) refuse(value, "__init__ must return None");
    return line("return " + name_variable(variables_.named.at(instance->node->params().front())) + ";");
  }
  const Code result = value ? expression(value) : Code{"py::None", scalar(Sort::None)};
  const Code code = stored(node ? node : instance->node, result, instance->result,
                           "the result of " + in_quotes(instance->node->text));
  if (!is_void(instance)) return line("return " + code.text + ";");
  if (value) perform(evaluate(value));
  if (node) line("return;");
}

std::string Translator::error_kind(const Node* node) {
  const Node* definition = definition_of(node);
  if (definition && definition->is(Kind::ClassDef) && !definition->args().empty()) return safe_name(definition->text);
  const std::string name = builtin_named(node);
  if (!std::ranges::count(kErrorKinds, name))
    refuse(node, in_quotes(program_.source.text(node->range)) +
                     " is no exception that has a translation, and only exceptions can be inherited from");
  return "py::" + name;
}

// With no kind, an AssertionError.
Code Translator::error_from(const Node* kind, const Node* message) {
  const std::string name = kind ? error_kind(kind) : "py::AssertionError";
  if (!message) return {"py::Error(" + name + ", \"\")", scalar(Sort::Error)};
  while (kind && definition_of(kind)) kind = definition_of(kind)->args().front();
  const bool is_key = kind && kind->text == "KeyError";
  if (message->is(Kind::String) && !is_key && message->text.find('\0') == std::string_view::npos)
    return {"py::Error(" + name + ", " + quoted(message->text) + ")", scalar(Sort::Error)};
  const Code value = operand(message);
  if (!is_hashable(value.type)) refuse(message, "an exception cannot carry " + describe(value.type));
  const Code shown = to_text(message, value, is_key);
  return {"py::Error(" + name + ", " + shown.receiver() + ".utf8())", scalar(Sort::Error), shown.effects};
}

}  // namespace eml::cpp
