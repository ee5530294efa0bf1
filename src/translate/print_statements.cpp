// Statements, in both dialects.
#include <limits>

#include "analysis/rules.h"
#include "translate/expand.h"
#include "translate/printer.h"

namespace eml {

std::string Printer::print_module(const Node* module) {
  out_.reserve(source_.text().size() + source_.text().size() / 8);
  const Nodes body = module->body();
  const std::size_t futures = future_prologue(module);
  for (std::size_t i = 0; i <= body.size(); ++i) {
    if (i == futures && !is_eml()) {
      while (i < body.size() && is_added_import(body[i])) ++i;
      prologue(body.subspan(futures, i - futures));
    }
    if (i == body.size()) break;
    if (!options_.keeps_layout && (body[i]->is_definition() || (i > 0 && body[i - 1]->is_definition()))) blank_line();
    statement(body[i]);
  }
  while (has_comment_before(std::numeric_limits<std::uint32_t>::max())) write_comment();
  return std::move(out_);
}

std::string Printer::print_alone(const Node* node) {
  if (!node->is_statement()) {
    expression(node);
    return std::move(line_.text);
  }
  statement(node);
  out_.pop_back();
  return std::move(out_);
}

// What expansion adds ahead of the program.
void Printer::prologue(Nodes imports) {
  if (imports.empty() && !program_.temporal_use) return;
  if (has_comment_before(1) && source_.text().starts_with("#!")) write_comment();
  for (const Node* node : imports) write_line(Printer(program_, {}).print_alone(node), 0);
  blank_line();
  if (program_.temporal_use) write_line(temporal_runtime(), 0);
  at_block_start_ = true;
}

void Printer::block(Nodes statements) {
  indent_ += kIndentWidth;
  at_block_start_ = true;
  for (const Node* node : statements) statement(node);
  closing_comments(statements);
  indent_ -= kIndentWidth;
}

void Printer::statement(const Node* node) {
  begin_line(node->range.begin);
  switch (node->kind) {
    case Kind::FunctionDef:
    case Kind::ClassDef: return definition(node);
    case Kind::If: return conditional(node);
    case Kind::For:
    case Kind::While: return loop(node);
    case Kind::With: return with(node);
    case Kind::Try: return attempt(node);
    case Kind::Match: return match(node);
    default: simple_statement(node); return end_line(node->range.begin, node->range.end);
  }
}

void Printer::simple_statement(const Node* node) {
  const auto optional = [&](std::string_view before, const Node* value, Precedence lowest) {
    if (!value) return;
    put(before);
    whole_expression(value, lowest);
  };
  switch (node->kind) {
    case Kind::Pass: return put("pass");
    case Kind::Break: return put("break");
    case Kind::Continue: return put("continue");
    case Kind::Expr:
      if (options_.is_pretty && !is_string(node->value())) return whole_expression(node->value(), Precedence::Yield);
      return expression(node->value(), Precedence::Yield);
    case Kind::Output: return output(node);
    case Kind::Overlay: return overlay(node, node->target(), node->op);
    case Kind::Import:
    case Kind::ImportFrom: return import(node);
    case Kind::Return: put("return"); return optional(" ", node->value(), Precedence::Tuple);
    case Kind::Raise:
      put("raise");
      optional(" ", node->value(), Precedence::Test);
      return optional(" from ", node->cause(), Precedence::Test);
    case Kind::Assert:
      optional("assert ", node->test(), Precedence::Test);
      if (!options_.is_pretty || !node->value() || !is_string(node->value()))
        return optional(", ", node->value(), Precedence::Test);
      // A long message gets a line of its own, so that the test can stay whole.
      put(", ");
      open("", node->value()->range.begin);
      bare(node->value());
      return close("", node->range.end);
    case Kind::Delete: put("del "); return unbroken([&] { items(node->targets()); });
    case Kind::Global:
    case Kind::Nonlocal: put(node->is(Kind::Global) ? "global " : "nonlocal "); return items(node->children());
    case Kind::TypeAlias:
      put("type ");
      name(node->target());
      type_parameters(node);
      return optional(" = ", node->value(), Precedence::Test);
    default: return assignment(node);
  }
}

void Printer::target(const Node* node) {
  unbroken([&] { expression(node, Precedence::Tuple); });
}

void Printer::assignment(const Node* node) {
  if (is_eml() && node->has(kNotation)) {
    return node->is(Kind::Assign) ? overlay(node, node->targets().front(), Op::Add)
                                  : overlay(node, node->target(), node->op);
  }
  if (node->is(Kind::AugAssign)) {
    target(node->target());
    put(' ');
    symbol(node, is_eml() && node->op == Op::BitXor ? "xor" : spelling_of(node->op));
    put("= ");
    return whole_expression(node->value(), Precedence::Yield);
  }

  const bool value_comes_first = is_eml() && node->value();
  if (value_comes_first) whole_expression(node->value(), Precedence::Yield);
  const bool is_annotated = node->is(Kind::AnnAssign);
  for (const Node* each : is_annotated ? Nodes(&node->slot(Field::Target), 1) : node->targets()) {
    if (value_comes_first) {
      put(' ');
      symbol(node, "=>");
      put(' ');
    }
    // Parentheses around an annotated name change what it means.
    is_annotated && each->is(Kind::Name) && each->has(kParenthesized) ? unbroken([&] { parenthesized(each); })
                                                                      : target(each);
    if (is_annotated) {
      put(": ");
      unbroken([&] { expression(node->annotation()); });
    }
    if (!is_eml() && node->value()) put(" = ");
  }
  if (!is_eml() && node->value()) whole_expression(node->value(), Precedence::Yield);
}

void Printer::overlay(const Node* node, const Node* target, Op op) {
  name(target);
  const bool is_raised = node->has(kDisplayForm) && options_.symbols != Symbols::Ascii;
  put(is_raised ? (op == Op::Add ? "⁺" : "⁻") : "^");
  if (!is_raised) put(spelling_of(op));
  const Node* value = node->value();
  const std::size_t start = line_.text.size();
  unbroken_ += value->is(Kind::Tuple) && !value->has(kParenthesized) ? 1 : 0;
  expression(value, Precedence::Yield);
  unbroken_ -= value->is(Kind::Tuple) && !value->has(kParenthesized) ? 1 : 0;
  // `x^+(` would be a call, so a value that needs parentheses of ours is left as it was written.
  if (op == Op::Add && line_.text[start] == '(') {
    line_.text.replace(start, std::string::npos, source_.text(value->range));
    line_.breaks.clear();
    while (has_comment_before(value->range.end)) ++next_comment_;
  }
}

void Printer::output(const Node* node) {
  const Node* value = node->value();
  if (precedence_of(value) == Precedence::Primary) {
    whole_expression(value, Precedence::Primary);
  } else {
    value->is(Kind::Tuple) ? display("()", value) : parenthesized(value);
  }
  raised(node, "0");
  if (!node->right()) return;
  put('(');
  unbroken([&] { expression(node->right(), Precedence::Named); });
  put(')');
}

void Printer::import(const Node* node) {
  const bool is_from = node->is(Kind::ImportFrom);
  if (is_from) {
    put("from ");
    put(node->text);
    put(' ');
  }
  put("import ");
  const bool may_wrap = is_from && node->slots[0]->target();
  if (may_wrap) open("", node->slots[0]->range.begin);
  for (const Node* alias : node->children()) {
    if (alias != node->slots[0]) comma(alias->range.begin);
    const Node* bound = alias->target();
    if (bound && !alias->has(kRenamed)) {
      name(bound);
      put(alias->text.substr(bound->text.size()));
      continue;
    }
    put(alias->text);
    if (!bound) continue;
    put(" as ");
    name(bound);
  }
  if (may_wrap) close("", node->range.end, true, node->has(kTrailingComma));
}

void Printer::clause(std::string_view keyword, Nodes body) {
  if (body.empty()) return;
  const std::uint32_t begin = clause_before(body);
  begin_line(begin);
  put(keyword);
  end_header(begin, body);
  block(body);
}

void Printer::conditional(const Node* node) {
  put("if ");
  for (;;) {
    whole_expression(node->test(), Precedence::Named);
    end_header(node->range.begin, node->body());
    block(node->body());
    const Nodes orelse = node->orelse();
    if (orelse.size() != 1 || !orelse[0]->is(Kind::If) || (options_.keeps_layout && !orelse[0]->has(kElif))) break;
    node = orelse[0];
    begin_line(node->range.begin);
    put("elif ");
  }
  clause("else", node->orelse());
}

void Printer::loop(const Node* node) {
  if (node->is(Kind::While)) {
    put("while ");
    whole_expression(node->test(), Precedence::Named);
  } else {
    put(node->has(kAsync) ? "async for " : "for ");
    target(node->target());
    put(node->has(kDisplayForm) && displays(node) ? " ∈ " : " in ");
    whole_expression(node->iterable(), Precedence::Tuple);
  }
  end_header(node->range.begin, node->body());
  block(node->body());
  clause("else", node->orelse());
}

void Printer::with(const Node* node) {
  put(node->has(kAsync) ? "async with " : "with ");
  const Nodes all = node->items();
  const bool may_wrap = all.size() > 1;
  if (may_wrap) open("", all.front()->range.begin);
  for (const Node* item : all) {
    if (item != all.front()) comma(item->range.begin);
    // `with (a, b):` has two items, so a tuple needs a second pair.
    const bool is_lone_tuple = !may_wrap && !item->target() && item->value()->is(Kind::Tuple);
    if (is_lone_tuple) put('(');
    expression(item->value());
    if (is_lone_tuple) put(')');
    if (!item->target()) continue;
    put(" as ");
    unbroken([&] { expression(item->target()); });
  }
  if (may_wrap) close("", colon_before(node->body()), true, node->has(kTrailingComma));
  end_header(node->range.begin, node->body());
  block(node->body());
}

void Printer::attempt(const Node* node) {
  put("try");
  end_header(node->range.begin, node->body());
  block(node->body());
  for (const Node* handler : node->handlers()) {
    begin_line(handler->range.begin);
    put(node->has(kExceptStar) ? "except*" : "except");
    if (handler->test()) {
      put(' ');
      expression(handler->test());
    }
    if (handler->target()) {
      put(" as ");
      name(handler->target());
    }
    end_header(handler->range.begin, handler->body());
    block(handler->body());
  }
  clause("else", node->orelse());
  clause("finally", node->finally());
}

void Printer::match(const Node* node) {
  put("match ");
  whole_expression(node->value(), Precedence::Tuple);
  end_header(node->range.begin, node->cases());
  indent_ += kIndentWidth;
  at_block_start_ = true;
  for (const Node* option : node->cases()) {
    begin_line(option->range.begin);
    put("case ");
    const Node* subject = option->pattern();
    if (subject->is(Kind::MatchOr)) open("", subject->range.begin);
    expression(subject);
    if (subject->is(Kind::MatchOr)) close("", next_token(subject->range.end));
    if (option->test()) {
      put(" if ");
      whole_expression(option->test(), Precedence::Named);
    }
    end_header(option->range.begin, option->body());
    block(option->body());
  }
  closing_comments(node->cases());
  indent_ -= kIndentWidth;
}

void Printer::definition(const Node* node) {
  for (const Node* remark : node->remarks()) write_line(remark->text, 0);
  for (const Node* decorator : node->decorators()) {
    begin_line(decorator->range.begin);
    put('@');
    expression(decorator, Precedence::Named);
    end_line(decorator->range.begin, decorator->range.end);
  }
  begin_line(node->name_at);
  put(node->is(Kind::ClassDef) ? "class " : node->has(kAsync) ? "async def " : "def ");
  name(node);
  type_parameters(node);
  const std::uint32_t colon = colon_before(node->body());
  if (node->is(Kind::ClassDef)) {
    if (!node->args().empty() || !node->keywords().empty()) arguments(node, colon);
  } else {
    const Nodes params = node->params();
    const std::uint32_t end = node->annotation() ? node->annotation()->range.begin : colon;
    open_call(params.empty() ? end : params.front()->range.begin);
    parameters(params);
    close(")", end, true, node->has(kTrailingComma));
    if (node->annotation()) {
      put(" -> ");
      unbroken([&] { expression(node->annotation()); });
    }
  }
  end_header(node->name_at, node->body());
  block(node->body());
}

void Printer::parameters(Nodes params) {
  for (std::size_t i = 0; i < params.size(); ++i) {
    const Node* param = params[i];
    const bool needs_star = param->op == Op::KeywordOnly && (i == 0 || params[i - 1]->op < Op::VarPositional);
    if (needs_star) {
      const std::uint32_t after = i == 0 ? 0 : next_token(params[i - 1]->range.end);
      if (i > 0) comma(source_.text()[after] == '/' ? next_token(after + 1) : after);
      put('*');
    }
    if (i > 0 || needs_star) comma(param->range.begin);
    parameter(param);
    if (param->op == Op::PositionalOnly && (i + 1 == params.size() || params[i + 1]->op != Op::PositionalOnly)) {
      comma(next_token(param->range.end));
      put('/');
    }
  }
}

void Printer::parameter(const Node* param) {
  put(spelling_of(param->op));
  name(param);
  if (param->annotation()) {
    put(": ");
    expression(param->annotation());
  }
  if (!param->value()) return;
  put(param->annotation() || param->is(Kind::TypeParam) ? " = " : "=");
  expression(param->value());
}

void Printer::type_parameters(const Node* node) {
  const Node* list = node->slot(Field::TypeParams);
  if (!list) return;
  open("[", list->range.begin);
  parameters(list->children());
  close("]", next_token(list->range.end), true, list->has(kTrailingComma));
}

}  // namespace eml
