// Blocks, compound statements and recovery from errors.
#include "syntax/parser.h"

namespace eml {

void Parser::statements_until(Type end) {
  while (!at(end) && !at(Type::End)) {
    const std::size_t mark = stack_.size();
    try {
      statement();
    } catch (const AbandonStatement&) {
      stack_.resize(mark);
      recover();
    }
  }
}

// Skips the rest of a faulty statement. Its blocks are read for their own errors, then dropped.
void Parser::recover() {
  const std::size_t mark = stack_.size();
  equal_compares_ = true;
  do {
    if (at(Type::Dedent)) return;
    if (!at(Type::Indent)) {
      while (!at(Type::End) && !accept(Type::Newline)) ++token_;
    }
    if (accept(Type::Indent)) {
      statements_until(Type::Dedent);
      accept(Type::Dedent);
      stack_.resize(mark);
    }
  } while (at(Type::Elif) || at(Type::Else) || at(Type::Except) || at(Type::Finally));
}

void Parser::statement() {
  Node* node = nullptr;
  switch (at(Type::Async) ? token_[1].type : token_->type) {
    case Type::For: node = for_statement(); break;
    case Type::With: node = with_statement(); break;
    case Type::Def: node = definition(); break;
    default:
      if (at(Type::If)) {
        node = if_statement();
      } else if (at(Type::While)) {
        node = while_statement();
      } else if (at(Type::Try)) {
        node = try_statement();
      } else if (at(Type::At) || at(Type::Class)) {
        node = definition();
      } else if (at_match_statement()) {
        node = match_statement();
      } else if (at(Type::Indent)) {
        worded("unexpected indent", PythonFault::Type::Indentation).fail(token_->range, "unexpected indentation");
      } else {
        return simple_statements();
      }
  }
  stack_.push_back(node);
}

Node* Parser::block() {
  const Nested nested(*this, kBlockCost);
  if (!at(Type::Colon)) word_header();
  const Range colon = expect(Type::Colon, "':'").range;
  layout_.colons.push_back(colon.begin);
  const std::size_t mark = stack_.size();
  if (!accept(Type::Newline)) {
    simple_statements();
  } else if (accept(Type::Indent)) {
    statements_until(Type::Dedent);
    accept(Type::Dedent);
  } else if (!at(Type::Error)) {
    word_missing_block();
    report(colon, "expected an indented block after this line");
  }
  return take_list(mark);
}

Node* Parser::clause(Type keyword) {
  if (!at(keyword)) return nullptr;
  layout_.clauses.push_back(here());
  ++token_;
  if (at(Type::If)) {
    const Range both{token_[-1].range.begin, token_->range.end};
    worded("expected ':'").fail(both, "write 'elif' for 'else if'", Fix{both, "elif"});
  }
  return block();
}

// The node ends with the last token of its last block.
Node* Parser::make_compound(Kind kind, std::uint32_t begin, std::initializer_list<Node*> children,
                            std::uint32_t flags) {
  Node* node = make(kind, begin, children, Op::None, flags);
  const Token* last = token_ - 1;
  while (last->type == Type::Dedent || last->type == Type::Newline) --last;
  node->range.end = last->range.end;
  return node;
}

// The word is a valid name, but no statement that starts with a name ends in a colon.
bool Parser::at_misspelled_elif() const {
  return (is_word(*token_, "elseif") || is_word(*token_, "elsif")) && line_ends_in_colon();
}

Node* Parser::if_statement() {
  const Nested nested(*this, 1);
  const Token& keyword = *token_++;
  Node* test = named_expression();
  Node* body = block();
  if (at_misspelled_elif()) {
    const Range word = token_->range;
    worded("invalid syntax", token_[1].range).fail(word, "write 'elif' for '" + written(word) + "'", Fix{word, "elif"});
  }
  Node* orelse = at(Type::Elif) ? arena_.sequence({if_statement()}) : clause(Type::Else);
  if (at(Type::Elif) && !is_eml()) worded("'elif' block follows an 'else' block").unexpected("an expression");
  return make_compound(Kind::If, keyword.range.begin, {test, body, orelse}, keyword.type == Type::Elif ? kElif : 0U);
}

Node* Parser::while_statement() {
  const std::uint32_t begin = token_++->range.begin;
  return make_compound(Kind::While, begin, {named_expression(), block(), clause(Type::Else)});
}

Node* Parser::for_statement() {
  const std::uint32_t begin = here();
  std::uint32_t flags = accept(Type::Async) ? kAsync : 0U;
  ++token_;
  Node* target = expression_list(&Parser::star_target);
  check_target(target, "assign to");
  flags |= display_flag(expect(Type::In, "'in'"));
  Node* iterable = expression_list(&Parser::star_expression);
  return make_compound(Kind::For, begin, {target, iterable, block(), clause(Type::Else)}, flags);
}

Node* Parser::try_statement() {
  const Range keyword = token_++->range;
  Node* body = block();
  const bool starred = at(Type::Except) && next_is(Type::Star);
  const std::size_t mark = stack_.size();
  while (at(Type::Except)) stack_.push_back(except_clause(starred));
  Node* handlers = take_list(mark);
  if (!handlers && !at(Type::Finally))
    worded("expected 'except' or 'finally' block").report(keyword, "this 'try' needs an 'except' or a 'finally'");
  return make_compound(Kind::Try, keyword.begin, {body, handlers, clause(Type::Else), clause(Type::Finally)},
                       starred ? kExceptStar : 0U);
}

Node* Parser::except_clause(bool starred) {
  const Range keyword = token_++->range;
  if (accept(Type::Star) != starred)
    worded("cannot have both 'except' and 'except*' on the same 'try'", since(keyword.begin))
        .fail(keyword, "one 'try' cannot have both 'except' and 'except*'");
  if (starred && (at(Type::Colon) || at(Type::Newline))) worded("expected one or more exception types");
  if (!starred && at(Type::Newline)) worded("expected ':'");
  Node* type = starred || !at(Type::Colon) ? expression_list(&Parser::expression) : nullptr;
  Node* target = nullptr;
  if (type && accept(Type::As)) {
    if (type->is(Kind::Tuple) && !type->has(kParenthesized)) {
      worded("multiple exception types must be parenthesized when using 'as'", {type->range.begin, token_->range.end});
      fail(type->range, "several exception types need parentheses before 'as'",
           Fix{type->range, "(" + written(type->range) + ")"});
    }
    target = name_after_as(starred ? "cannot use except* statement with " : "cannot use except statement with ", "");
  }
  return make_compound(Kind::ExceptHandler, keyword.begin, {type, target, block()});
}

// Whether the parenthesis here encloses the items of a `with`, and is not the start of an expression.
bool Parser::at_bracketed_with_items() const {
  if (!at(Type::LeftParen) || next_is(Type::RightParen) || next_is(Type::Yield)) return false;
  int depth = 0;
  for (const Token* token = token_; token->type != Type::Newline; ++token) {
    const Type type = token->type;
    depth += token->bracket_step();
    if (depth == 0) return token[1].type == Type::Colon;
    if (depth > 1) continue;
    const bool unpacks = type == Type::Star && (token[-1].type == Type::Comma || token - 1 == token_);
    if (unpacks || type == Type::For || type == Type::Walrus) return false;
  }
  return false;
}

Node* Parser::with_item() {
  const std::uint32_t begin = here();
  Node* value = expression();
  Node* target = accept(Type::As) ? star_target() : nullptr;
  if (target) check_target(target, "assign to");
  return make(Kind::WithItem, begin, {value, target});
}

Node* Parser::with_statement() {
  const std::uint32_t begin = here();
  std::uint32_t flags = accept(Type::Async) ? kAsync : 0U;
  ++token_;
  const std::size_t mark = stack_.size();
  if (at_bracketed_with_items()) {
    ++token_;
    flags |= separated(Type::RightParen, [&] { stack_.push_back(with_item()); });
  } else {
    do {
      stack_.push_back(with_item());
    } while (accept(Type::Comma));
  }
  return make_compound(Kind::With, begin, {take_list(mark), block()}, flags);
}

Node* Parser::definition() {
  const std::uint32_t begin = here();
  const std::size_t mark = stack_.size();
  while (accept(Type::At)) {
    stack_.push_back(named_expression());
    expect(Type::Newline, "the end of the line");
  }
  Node* decorators = take_list(mark);
  return at(Type::Class) ? class_definition(begin, decorators) : function_definition(begin, decorators);
}

Node* Parser::function_definition(std::uint32_t begin, Node* decorators) {
  std::uint32_t flags = accept(Type::Async) ? kAsync : 0U;
  expect(Type::Def, "'def' or 'class' after a decorator");
  const Token& name = expect(Type::Name, "the function's name");
  Node* type_params = type_parameters();
  if (!at(Type::LeftParen)) worded("expected '('");
  expect(Type::LeftParen, "'('");
  Node* params = parameters(Type::RightParen);
  if (token_[-2].type == Type::Comma) flags |= kTrailingComma;
  Node* returns = accept(Type::ReturnArrow) ? expression() : nullptr;
  name_text(name);
  return named(
      make_compound(Kind::FunctionDef, begin, {nullptr, decorators, type_params, params, returns, block()}, flags),
      name);
}

Node* Parser::class_definition(std::uint32_t begin, Node* decorators) {
  ++token_;
  const Token& name = expect(Type::Name, "the class's name");
  Node* type_params = type_parameters();
  const Node* header = at(Type::LeftParen) ? call(nullptr, here()) : nullptr;
  Node* bases = header ? header->slot(Field::Args) : nullptr;
  Node* keywords = header ? header->slot(Field::Keywords) : nullptr;
  if (bases && bases->slots[0]->is(Kind::GeneratorExp) && bases->slots[0]->range == header->range) {
    worded("invalid syntax", bases->slots[0]->generators()[0]->range)
        .fail(header->range, "a generator expression needs its own parentheses here");
  }
  name_text(name);
  return named(make_compound(Kind::ClassDef, begin, {nullptr, decorators, type_params, bases, keywords, block()},
                             header ? header->flags : 0),
               name);
}

Node* Parser::parameter(Kind kind, Op op, bool annotated) {
  if (kind == Kind::Param && at(Type::LeftParen) && next_is(Type::Name)) {
    const Token* last = token_ + 1;
    while (last->type == Type::Name || last->type == Type::Comma) ++last;
    worded(std::string(annotated ? "Function" : "Lambda expression") + " parameters cannot be parenthesized",
           {here(), last->range.end});
  }
  const Token& name = expect(Type::Name, "a parameter's name");
  const bool unpacks = op == Op::VarPositional;
  Node* annotation = nullptr;
  if (annotated && accept(Type::Colon)) {
    annotation = unpacks && at(Type::Star) ? star_expression() : expression_before_equal();
  }
  Node* fallback = nullptr;
  if (kind == Kind::Param && at(Type::Equal) && (next_is(Type::Comma) || next_is(Type::RightParen))) {
    worded("expected default value expression");
  }
  if (accept(Type::Equal)) fallback = unpacks ? star_expression() : expression();
  return named(make(kind, name.range.begin, {annotation, fallback}, op), name);
}

Node* Parser::parameters(Type closer) {
  const std::size_t mark = stack_.size();
  Op group = Op::Positional;
  bool has_default = false;
  bool has_slash = false;
  std::optional<Range> bare_star;
  separated(closer, [&] {
    const Range start = token_->range;
    if (group == Op::VarKeyword)
      worded("arguments cannot follow var-keyword argument").fail(start, "no parameter can follow '**'");
    if (accept(Type::Slash)) {
      if (has_slash || group != Op::Positional || stack_.size() == mark) {
        worded(group != Op::Positional ? "/ must be ahead of *"
               : has_slash             ? "/ may appear only once"
               : at(Type::Comma)       ? "at least one argument must precede /"
                                       : "invalid syntax",
               start);
        fail(start, "'/' comes once, after at least one parameter and before '*'");
      }
      if (at(Type::Star)) worded("expected comma between / and *");
      has_slash = true;
      for (Node* earlier : Nodes(stack_).subspan(mark)) earlier->op = Op::PositionalOnly;
      return;
    }
    Op op = group;
    if (accept(Type::DoubleStar)) {
      op = group = Op::VarKeyword;
    } else if (accept(Type::Star)) {
      if (group != Op::Positional)
        worded("* argument may appear only once", start).fail(start, "'*' can appear only once among parameters");
      op = Op::VarPositional;
      group = Op::KeywordOnly;
      if (!at(Type::Name)) {
        bare_star = start;
        return;
      }
    }
    const Token* sign = token_;
    Node* param = parameter(Kind::Param, op, closer == Type::RightParen);
    if (op == Op::KeywordOnly) bare_star.reset();
    if (param->value() && (op == Op::VarPositional || op == Op::VarKeyword)) {
      while (sign[1].range.end <= param->value()->range.begin && sign->type != Type::Equal) ++sign;
      worded(
          std::string(op == Op::VarKeyword ? "var-keyword" : "var-positional") + " argument cannot have default value",
          sign->range);
      fail(param->range, "a '*' or '**' parameter cannot have a default");
    }
    if (op == Op::Positional && has_default && !param->value()) {
      worded("parameter without a default follows parameter with a default", param->range);
      fail(param->range, "a parameter without a default follows one that has a default");
    }
    has_default |= param->value() != nullptr;
    stack_.push_back(param);
  });
  if (bare_star)
    worded("named arguments must follow bare *", closer == Type::Colon ? token_[-1].range : *bare_star)
        .fail(*bare_star, "a named parameter must follow a bare '*'");
  return take_list(mark);
}

Node* Parser::type_parameters() {
  if (!accept(Type::LeftBracket)) return nullptr;
  if (at(Type::RightBracket))
    worded("Type parameter list cannot be empty", {here(), here()}).unexpected("a type parameter");
  const std::size_t mark = stack_.size();
  const std::uint32_t flags = separated(Type::RightBracket, [&] {
    const Op op = accept(Type::Star) ? Op::VarPositional : accept(Type::DoubleStar) ? Op::VarKeyword : Op::Positional;
    stack_.push_back(parameter(Kind::TypeParam, op, op == Op::Positional));
    if (const Node* bound = at(Type::Colon) ? look_ahead(&Parser::expression, 1) : nullptr) {
      worded(std::string("cannot use ") + (bound->is(Kind::Tuple) ? "constraints" : "bound") + " with " +
                 (op == Op::VarKeyword ? "ParamSpec" : "TypeVarTuple"),
             {here(), last_expression_.end[-1].range.end});
    }
  });
  Node* list = take_list(mark);
  list->flags = flags;
  return list;
}

// `match` is a keyword only on a line that ends in a colon.
bool Parser::at_match_statement() const { return is_word(*token_, "match") && line_ends_in_colon(); }

bool Parser::line_ends_in_colon() const {
  const Token* last = token_;
  while (last[1].type != Type::Newline) ++last;
  return last->type == Type::Colon;
}

Node* Parser::match_statement() {
  const Nested nested(*this, kBlockCost);
  const std::uint32_t begin = token_++->range.begin;
  Node* subject = expression_list(&Parser::star_named_expression);
  const Range colon = expect(Type::Colon, "':'").range;
  layout_.colons.push_back(colon.begin);
  expect(Type::Newline, "the end of the line");
  const std::size_t mark = stack_.size();
  if (accept(Type::Indent)) {
    while (!accept(Type::Dedent) && !at(Type::End)) {
      const std::size_t cases = stack_.size();
      try {
        stack_.push_back(match_case());
      } catch (const AbandonStatement&) {
        stack_.resize(cases);
        recover();
      }
    }
  } else {
    word_missing_block();
    report(colon, "expected an indented 'case' after this line");
  }
  return make_compound(Kind::Match, begin, {subject, take_list(mark)});
}

}  // namespace eml
