// What CPython says of the faults that the parser finds. It runs only once a statement has gone wrong.
#include <algorithm>
#include <utility>

#include "syntax/parser.h"

namespace eml {
namespace {

constexpr std::string_view kMeantComparison = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?";

bool is_singleton(TokenType type) {
  return type == TokenType::True || type == TokenType::False || type == TokenType::None;
}

bool starts_string(TokenType type) { return type == TokenType::String || type == TokenType::FormatStart; }

// Whether it could stand beside `==` with no parentheses.
bool is_comparable(const Node* node) {
  if (node->has(kParenthesized)) return true;
  return !node->is(Kind::BoolOp) && !node->is(Kind::Compare) && !node->is(Kind::IfExp) && !node->is(Kind::Lambda) &&
         !node->is(Kind::Starred) && !node->is(Kind::Yield) && !node->is(Kind::YieldFrom) && node->op != Op::Not;
}

}  // namespace

Parser& Parser::worded(std::string message, Range range) {
  wording_ = {std::move(message), range};
  return *this;
}

Parser& Parser::worded(std::string message, PythonFault::Type type) {
  wording_ = {std::move(message), token_->range, type, at(Type::Indent) || at(Type::Dedent) || at(Type::End)};
  if (!at(Type::Newline)) return *this;
  // A comment counts as part of the line break after it.
  const std::size_t comment = source_.text({token_[-1].range.end, here()}).find('#');
  if (comment != std::string_view::npos) wording_.range.begin = token_[-1].range.end + comment;
  ++wording_.range.end;
  return *this;
}

std::string Parser::python_noun(const Node* node) {
  switch (node->kind) {
    case Kind::Attribute: return "attribute";
    case Kind::Subscript: return "subscript";
    case Kind::Starred: return "starred";
    case Kind::Name: return "name";
    case Kind::List: return "list";
    case Kind::Tuple: return "tuple";
    case Kind::Lambda: return "lambda";
    case Kind::Call: return "function call";
    case Kind::GeneratorExp: return "generator expression";
    case Kind::Yield:
    case Kind::YieldFrom: return "yield expression";
    case Kind::Await: return "await expression";
    case Kind::ListComp: return "list comprehension";
    case Kind::SetComp: return "set comprehension";
    case Kind::DictComp: return "dict comprehension";
    case Kind::Dict: return "dict literal";
    case Kind::Set: return "set display";
    case Kind::JoinedStr: return "f-string expression";
    case Kind::TemplateStr: return "t-string expression";
    case Kind::True:
    case Kind::False:
    case Kind::None: return std::string(name_of(node->kind));
    case Kind::Ellipsis: return "ellipsis";
    case Kind::Compare: return "comparison";
    case Kind::IfExp: return "conditional expression";
    case Kind::NamedExpr: return "named expression";
    default: return node->count == 0 ? "literal" : "expression";
  }
}

// What `rule` would read after `skipped` tokens, or null. Only `last_expression_.end` shows that it was tried.
Node* Parser::look_ahead(Node* (Parser::*rule)(), std::size_t skipped) {
  if (is_looking_ahead_ || is_eml()) return nullptr;
  const Token* start = token_;
  const std::size_t mark = stack_.size();
  const std::size_t reported = diagnostics_.size();
  PythonFault wording = std::exchange(wording_, {});
  Node* node = nullptr;
  is_looking_ahead_ = true;
  token_ += skipped;
  try {
    node = (this->*rule)();
  } catch (const AbandonStatement&) {
    stack_.resize(mark);
    diagnostics_.resize(reported);
  }
  last_expression_ = {.end = std::exchange(token_, start)};
  is_looking_ahead_ = false;
  wording_ = std::move(wording);
  return node;
}

const Token* Parser::line_start(const Token* token) const {
  while (token != first_token_ && token[-1].type > Type::Dedent) --token;
  return token;
}

const Token* Parser::open_bracket() const {
  int depth = 0;
  for (const Token* token = token_; token != first_token_ && token[-1].type != Type::Newline;) {
    depth += (--token)->bracket_step();
    if (depth > 0) return token;
  }
  return nullptr;
}

// Where the lexer has reported a fault later on the line, CPython may never get that far.
void Parser::word_lexical_fault(Range range) {
  if (is_looking_ahead_ ||
      (at(Type::Error) && (token_->range.begin == token_->range.end || !wording_.message.starts_with("f-string"))))
    return;
  const std::uint32_t begin = line_start(token_)->range.begin;
  const auto fault =
      std::ranges::find_if(diagnostics_, [&](const Diagnostic& each) { return each.range.begin >= begin; });
  if (fault == diagnostics_.end() || !fault->python.message.empty()) return;
  fault->python = wording_.message.empty() ? PythonFault{"invalid syntax", range} : wording_;
}

void Parser::word_unexpected_token() {
  if (is_looking_ahead_ || !wording_.message.empty()) return;
  if (at(Type::Indent) || at(Type::Dedent)) {
    worded(at(Type::Indent) ? "unexpected indent" : "unexpected unindent", PythonFault::Type::Indentation);
  } else if (at(Type::Async) && line_start(token_) == token_) {
    worded("invalid syntax", token_[1].range);
  } else if (token_ == first_token_ || (!word_after_expression() && !word_missing_expression())) {
    worded("invalid syntax");
  }
}

bool Parser::word_after_expression() {
  const Finished before = last_expression_;
  if (before.node == nullptr || before.end != token_) return false;
  const Token* bracket = open_bracket();
  const Range to_here{before.node->range.begin, token_->range.end};
  if (at(Type::Walrus) && look_ahead(&Parser::expression, 1) && before.may_be_named && !before.node->is(Kind::Name)) {
    worded("cannot use assignment expressions with " + python_noun(before.node), before.node->range);
  } else if (at(Type::Equal) && before.may_be_named) {
    const bool is_argument = bracket && bracket->type == Type::LeftParen && bracket != first_token_ &&
                             (bracket[-1].type == Type::Name || bracket[-1].bracket_step() < 0);
    if (!is_argument) return word_misplaced_equal(before.node, before.start);
    const bool is_constant = is_singleton(before.start->type) && before.start + 1 == token_;
    worded(is_constant ? "cannot assign to " + python_noun(before.node)
                       : "expression cannot contain assignment, perhaps you meant \"==\"?",
           to_here);
  } else if (at(Type::For) && bracket && bracket->type != Type::LeftParen && before.start[-1].type == Type::Comma) {
    worded("did you forget parentheses around the comprehension target?",
           {bracket[1].range.begin, before.node->range.end});
  } else {
    last_expression_ = before;
    return at_expression() && word_second_expression(before.node);
  }
  return true;
}

bool Parser::word_second_expression(Node* first) {
  const Token* start = last_expression_.start;
  const bool is_lone_name = first->is(Kind::Name) && start + 1 == token_;
  const Node* second = look_ahead(&Parser::expression);
  if (!second) return false;
  const Token* after = last_expression_.end;
  if (is_lone_name && (first->text == "print" || first->text == "exec")) {
    const std::string name(first->text);
    second = look_ahead(&Parser::assigned_value);
    worded("Missing parentheses in call to '" + name + "'. Did you mean " + name + "(...)?",
           {first->range.begin, second ? second->range.end : after[-1].range.end});
  } else if (is_lone_name && first->text == "match" && after->type == Type::Newline) {
    worded("expected ':'", {after->range.begin, after->range.end + 1});
  } else if (first->is(Kind::String) && start + 1 == token_ && starts_string(after->type)) {
    worded("invalid syntax. Is this intended to be part of the string?", second->range);
  } else {
    const bool is_soft_keyword =
        is_word(*start, "match") || is_word(*start, "case") || is_word(*start, "type") || is_word(*start, "_");
    if (!open_bracket() || is_soft_keyword || (start->type == Type::Name && start[1].type == Type::String))
      return false;
    worded("invalid syntax. Perhaps you forgot a comma?", {first->range.begin, second->range.end});
  }
  return true;
}

// For the `=` here, where `left`, which begins at `start`, might have been compared.
bool Parser::word_misplaced_equal(Node* left, const Token* start) {
  const Node* right = is_comparable(left) ? look_ahead(&Parser::bitwise_or, 1) : nullptr;
  if (!right || last_expression_.end->type == Type::Equal || last_expression_.end->type == Type::Walrus) return false;
  if (left->is(Kind::Name) && start + 1 == token_) {
    worded(std::string(kMeantComparison), {left->range.begin, right->range.end});
    return true;
  }
  const Node* leftmost = left;
  while (leftmost->count != 0 && !leftmost->is(Kind::Tuple) && leftmost->slots[0] &&
         leftmost->slots[0]->range.begin == leftmost->range.begin) {
    leftmost = leftmost->slots[0];
  }
  const bool opens_with_display =
      leftmost->range.begin == start->range.begin &&
      (leftmost->is(Kind::List) || leftmost->is(Kind::Tuple) || leftmost->is(Kind::GeneratorExp));
  if (opens_with_display || is_singleton(start->type)) return false;
  worded("cannot assign to " + python_noun(left) + " here. Maybe you meant '==' instead of '='?", left->range);
  return true;
}

// For a token that stands where the one before it calls for an operand.
bool Parser::word_missing_expression() {
  const Token& before = token_[-1];
  const Token* bracket = open_bracket();
  const bool ends_item = at(Type::Comma) || token_->bracket_step() < 0;
  const bool is_in_braces = bracket && bracket->type == Type::LeftBrace;
  const bool is_jump = at(Type::Pass) || at(Type::Break) || at(Type::Continue);
  if (before.type == Type::Else && &before != line_start(token_)) {
    worded("expected expression after 'else', but statement is given");
  } else if (at(Type::If) &&
             (before.type == Type::Pass || before.type == Type::Break || before.type == Type::Continue)) {
    worded("expected expression before 'if', but statement is given", before.range);
  } else if (is_jump && next_is(Type::If)) {
    worded("expected expression before 'if', but statement is given");
  } else if (at(Type::Not) && (binary_operator(before.type) != Op::None || before.type == Type::Tilde)) {
    const Node* operand = look_ahead(&Parser::inversion);
    if (!operand) return false;
    worded("'not' after an operator must be parenthesized", operand->range);
  } else if (before.type == Type::Equal && ends_item && bracket && bracket->type == Type::LeftParen &&
             token_[-2].type == Type::Name) {
    worded("expected argument value expression", {token_[-2].range.begin, before.range.end});
  } else if (before.type == Type::Colon && is_in_braces && ends_item) {
    worded("expression expected after dictionary key and ':'", before.range);
  } else if (before.type == Type::Colon && is_in_braces && at(Type::Star)) {
    const Node* value = look_ahead(&Parser::star_expression);
    if (!value) return false;
    worded("cannot use a starred expression in a dictionary value", value->range);
  } else if (before.type == Type::Star && bracket && (bracket == &before - 1 || token_[-2].type == Type::Comma)) {
    worded("Invalid star expression");
  } else if (at(Type::For) && is_in_braces && bracket[1].type == Type::DoubleStar) {
    worded("dict unpacking cannot be used in dict comprehension", bracket[1].range);
  } else if (at(Type::DoubleStar) && before.type == Type::LeftParen) {
    worded("cannot use double starred expression here");
  } else {
    return false;
  }
  return true;
}

// For a header that stops short of its colon.
void Parser::word_header() {
  if (!wording_.message.empty()) return;
  const Token* first = line_start(token_);
  const Type keyword = first->type == Type::Async ? first[1].type : first->type;
  const bool needs_colon =
      keyword == Type::Def || keyword == Type::Try || keyword == Type::Else || keyword == Type::Finally;
  if (needs_colon || at(Type::Newline)) worded("expected ':'");
}

// For the token after the line break of a header.
void Parser::word_missing_block() {
  const Token* first = line_start(token_ - 1);
  if (first->type == Type::Async) ++first;
  const std::string keyword =
      written(first->range) + (first->type == Type::Except && first[1].type == Type::Star ? "*" : "");
  const std::string header = keyword == "def"     ? "function definition"
                             : keyword == "class" ? "class definition"
                                                  : "'" + keyword + "' statement";
  worded(
      "expected an indented block after " + header + " on line " + std::to_string(source_.line_of(first->range.begin)),
      PythonFault::Type::Indentation);
}

// CPython reads the rest of the arguments first, and points at their end.
void Parser::word_late_positional(Node* argument, const Token* start, bool follows_mapping) {
  if (argument->is(Kind::Starred)) {
    worded("iterable argument unpacking follows keyword argument unpacking",
           {start[-1].range.begin, argument->range.end});
    return;
  }
  if (word_after_expression()) return;
  const Token* closer = token_;
  for (int depth = 0; closer->type != Type::Newline && (depth += closer->bracket_step()) >= 0;) ++closer;
  worded(std::string("positional argument follows keyword argument") + (follows_mapping ? " unpacking" : ""),
         closer->range);
}

// In case `target`, before the `=` here, is no target. `first` is what stands before the statement's first `=`.
void Parser::word_bad_assignment(Node* target, const Finished& first) {
  const bool is_yield = target->is(Kind::Yield) || target->is(Kind::YieldFrom);
  if (is_yield && !target->has(kParenthesized)) {
    worded("assignment to yield expression not possible", target->range);
    return;
  }
  bool is_valid = true;
  walk(target, [&](const Node* node) {
    const bool unpacks = node->is(Kind::Tuple) || node->is(Kind::List) || node->is(Kind::Starred);
    is_valid &= unpacks || node->is(Kind::Name) || node->is(Kind::Attribute) || node->is(Kind::Subscript);
    return unpacks;
  });
  if (is_valid || !first.node) return;
  const Token* equal = std::exchange(token_, first.end);
  word_misplaced_equal(first.node, first.start);
  token_ = equal;
}

void Parser::word_bad_escape(Range escape, Range literal, bool is_bytes, std::string_view reason) {
  const std::string first = std::to_string(escape.begin - literal.begin);
  const Range place = token_[-1].type == Type::String ? token_[-1].range : token_->range;
  worded(is_bytes ? "(value error) invalid \\x escape at position " + first
                  : "(unicode error) 'unicodeescape' codec can't decode bytes in position " + first + "-" +
                        std::to_string(escape.end - literal.begin - 1) + ": " + std::string(reason),
         place);
}

void Parser::word_in_field(const Opening& opening, std::string_view message) {
  worded((opening.is_template ? "t-string: " : "f-string: ") + std::string(message));
}

}  // namespace eml
