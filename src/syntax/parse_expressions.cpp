// Expressions, from the loosest operator down to powers.
#include <utility>

#include "syntax/literals.h"
#include "syntax/parser.h"
#include "syntax/precedence.h"

namespace eml {

bool Parser::at_expression() const {
  switch (token_->type) {
    case Type::Name:
    case Type::Integer:
    case Type::Float:
    case Type::Imaginary:
    case Type::String:
    case Type::FormatStart:
    case Type::LeftParen:
    case Type::LeftBracket:
    case Type::LeftBrace:
    case Type::Ellipsis:
    case Type::Tilde:
    case Type::Plus:
    case Type::Minus:
    case Type::Star:
    case Type::MatrixSign:
    case Type::Await:
    case Type::False:
    case Type::True:
    case Type::None:
    case Type::Lambda:
    case Type::Not: return true;
    case Type::Less: return is_eml();
    default: return false;
  }
}

Node* Parser::assigned_value() {
  return at(Type::Yield) ? yield_expression() : expression_list(&Parser::star_expression);
}

Node* Parser::yield_expression() {
  const std::uint32_t begin = token_++->range.begin;
  if (accept(Type::From)) return make(Kind::YieldFrom, begin, {expression()});
  return make(Kind::Yield, begin, {at_expression() ? expression_list(&Parser::star_expression) : nullptr});
}

// One item, or a tuple without parentheses.
Node* Parser::expression_list(Node* (Parser::*item)()) {
  const std::uint32_t begin = here();
  Node* first = (this->*item)();
  if (!at(Type::Comma)) return first;
  const std::size_t mark = stack_.size();
  stack_.push_back(first);
  while (accept(Type::Comma) && at_expression()) stack_.push_back((this->*item)());
  return make_items(Kind::Tuple, begin, mark);
}

Node* Parser::starred(Node* (Parser::*operand)()) {
  const std::uint32_t begin = token_++->range.begin;
  return make(Kind::Starred, begin, {(this->*operand)()});
}

Node* Parser::star_expression() { return at(Type::Star) ? starred(&Parser::bitwise_or) : expression(); }
Node* Parser::star_named_expression() { return at(Type::Star) ? starred(&Parser::bitwise_or) : named_expression(); }
Node* Parser::star_target() { return at(Type::Star) ? starred(&Parser::bitwise_or) : bitwise_or(); }

Node* Parser::named_expression() {
  if (!at(Type::Name) || !next_is(Type::Walrus)) {
    Node* node = expression();
    last_expression_.may_be_named = true;
    return node;
  }
  const Token* start = token_;
  Node* target = name();
  ++token_;
  layout_.has_walrus = true;
  Node* node = make(Kind::NamedExpr, target->range.begin, {target, expression()});
  if (at_comprehension()) last_expression_ = {node, start, token_};
  return node;
}

Node* Parser::expression() {
  const Token* start = token_;
  Node* node = at(Type::Lambda) ? lambda() : conditional();
  last_expression_ = {node, start, token_};
  return node;
}

Node* Parser::conditional() {
  const Token* start = token_;
  const std::uint32_t begin = here();
  Node* first = disjunction();
  if (at(Type::Question)) return conditional_from(first, begin, &Parser::expression);
  if (!at(Type::If)) return first;

  const Nested nested(*this, 1);
  const Token* keyword = token_++;
  Node* test = disjunction();
  const Range condition = since(keyword[1].range.begin);
  if (!at(Type::Else) && !at(Type::Colon))
    worded("expected 'else' after 'if' expression", {first->range.begin, test->range.end});
  expect(Type::Else, "'else'");
  if (is_eml()) {
    // In `x = a if c else b` the value is `a`, and the assignment is a second mistake.
    const Token* value = start == statement_start_ ? assignment_parts(start, keyword).back() : start;
    report(keyword->range, "write `condition ? a : b` for Python's `a if condition else b`",
           Fix{since(value->range.begin),
               written(condition) + " ? " + written({value->range.begin, keyword[-1].range.end}) + " :"});
    if (value != start) throw AbandonStatement{};
  }
  return make(Kind::IfExp, begin, {test, first, expression()});
}

Node* Parser::expression_before_equal() {
  const bool outer = std::exchange(equal_compares_, false);
  Node* node = expression();
  equal_compares_ = outer;
  return node;
}

Node* Parser::conditional_from(Node* test, std::uint32_t begin, Node* (Parser::*otherwise)()) {
  const Nested nested(*this, 1);
  ++token_;
  Node* value = expression();
  expect(Type::Colon, "':' and the other value of the conditional");
  if (at(Type::FormatText)) {
    fail(token_[-1].range, "a conditional in an f-string needs parentheses, because ':' starts the format");
  }
  return make(Kind::IfExp, begin, {test, value, (this->*otherwise)()});
}

// A comprehension's source or filter: an `if` after it starts the next filter.
Node* Parser::comprehension_operand() {
  const std::uint32_t begin = here();
  Node* first = disjunction();
  return at(Type::Question) ? conditional_from(first, begin, &Parser::comprehension_operand) : first;
}

Node* Parser::lambda() {
  const Nested nested(*this, kBlockCost);
  const std::uint32_t begin = token_++->range.begin;
  return make(Kind::Lambda, begin, {parameters(Type::Colon), expression()});
}

Node* Parser::boolean(Op op) {
  const Type keyword = op == Op::Or ? Type::Or : Type::And;
  const auto operand = [&] { return op == Op::Or ? boolean(Op::And) : inversion(); };
  const std::uint32_t begin = here();
  Node* first = operand();
  if (!at(keyword)) return first;
  const std::uint32_t flags = display_flag(*token_);
  const std::size_t mark = stack_.size();
  stack_.push_back(first);
  while (accept(keyword)) stack_.push_back(operand());
  check_chain(stack_.size() - mark);
  Node* node = make_items(Kind::BoolOp, begin, mark, flags);
  node->op = op;
  return node;
}

Node* Parser::inversion() {
  if (!at(Type::Not)) return comparison();
  const Nested nested(*this, 1);
  const Token& keyword = *token_++;
  return make(Kind::UnaryOp, keyword.range.begin, {inversion()}, Op::Not, display_flag(keyword));
}

Op Parser::comparison_operator() const {
  switch (token_->type) {
    case Type::EqualEqual: return Op::Equal;
    case Type::NotEqual: return Op::NotEqual;
    case Type::Less: return Op::Less;
    case Type::LessEqual: return Op::LessEqual;
    case Type::Greater: return Op::Greater;
    case Type::GreaterEqual: return Op::GreaterEqual;
    case Type::In: return Op::In;
    case Type::Not: return next_is(Type::In) ? Op::NotIn : Op::None;
    case Type::Is: return next_is(Type::Not) ? Op::IsNot : Op::Is;
    case Type::Equal: {
      const bool ends_field = next_is(Type::RightBrace) || next_is(Type::Exclamation) || next_is(Type::Colon);
      return is_eml() && equal_compares_ && !ends_field ? Op::Equal : Op::None;
    }
    default: return Op::None;
  }
}

Node* Parser::comparison() {
  const std::uint32_t begin = here();
  Node* left = bitwise_or();
  const std::size_t mark = stack_.size();
  for (Op op = comparison_operator(); op != Op::None; op = comparison_operator()) {
    const Token& sign = *token_;
    token_ += op == Op::NotIn || op == Op::IsNot ? 2 : 1;
    const std::uint32_t flags = display_flag(token_[-1]) | (sign.type == Type::Equal ? kNotation : 0U);
    stack_.push_back(make(Kind::Comparison, sign.range.begin, {bitwise_or()}, op, flags));
  }
  return stack_.size() == mark ? left : make(Kind::Compare, begin, {left, take_list(mark)});
}

Op Parser::binary_operator(Type type) {
  static_assert(static_cast<int>(Type::Ampersand) - static_cast<int>(Type::Plus) ==
                static_cast<int>(Op::BitAnd) - static_cast<int>(Op::Add));
  if (type < Type::Plus || type > Type::Ampersand) return Op::None;
  return static_cast<Op>(static_cast<int>(Op::Add) + static_cast<int>(type) - static_cast<int>(Type::Plus));
}

bool Parser::at_xor_assignment() const { return is_eml() && is_word(*token_, "xor") && next_is(Type::Equal); }

Node* Parser::bitwise_or() { return binary(static_cast<int>(Precedence::BitOr)); }

Node* Parser::binary(int lowest) {
  const std::uint32_t begin = here();
  Node* left = factor();
  for (;;) {
    Op op = binary_operator(token_->type);
    if (is_eml() && is_word(*token_, "xor") && !next_is(Type::Equal)) op = Op::BitXor;
    if (op == Op::None) return left;
    const int precedence = static_cast<int>(precedence_of(op));
    if (precedence < lowest) return left;
    const std::uint32_t flags = display_flag(*token_++);
    left = make(Kind::BinOp, begin, {left, binary(precedence + 1)}, op, flags);
  }
}

Node* Parser::factor() {
  const Op op = at(Type::Minus) ? Op::Negate : at(Type::Plus) ? Op::Plus : at(Type::Tilde) ? Op::Invert : Op::None;
  if (op == Op::None) return power();
  const Nested nested(*this, 1);
  const Token& sign = *token_++;
  return make(Kind::UnaryOp, sign.range.begin, {factor()}, op, display_flag(sign));
}

Node* Parser::power() {
  const std::uint32_t begin = here();
  Node* base = accept(Type::Await) ? make(Kind::Await, begin, {primary()}) : primary();
  while (at(Type::Caret) && !at_output()) base = raised(base, begin);
  if (!accept(Type::DoubleStar)) return base;
  const Nested nested(*this, 2);
  return make(Kind::BinOp, begin, {base, factor()}, Op::Power);
}

bool Parser::at_output() {
  const std::string_view next = source_.text(token_[1].range);
  return next_is(Type::Integer) && (next == "0" || next == "⁰");
}

Node* Parser::raised(Node* base, std::uint32_t begin) {
  const Token& caret = *token_++;
  const std::uint32_t flags = kNotation | display_flag(caret);
  if (is_word(*token_, "T") || is_word(*token_, "ᵀ")) {
    ++token_;
    return make(Kind::Transpose, begin, {base}, Op::None, flags);
  }
  const Token& sign = *token_;
  const bool negative = accept(Type::Minus);
  if (!at(Type::Integer) && !at(Type::Float)) {
    if (sign.type == Type::Plus || sign.type == Type::Star || sign.type == Type::Slash || sign.type == Type::Percent) {
      fail({caret.range.begin, sign.range.end}, "'^" + written(sign.range) +
                                                    "' must start a statement, after a plain name; write `target " +
                                                    written(sign.range) + "= value`");
    }
    const bool spaced = source_.text()[caret.range.end] == ' ';
    fail(caret.range, "'^' takes a number literal; write `a xor b` for Python's `a ^ b`, or `a ** b` for a power",
         Fix{caret.range, spaced ? "xor" : " xor "});
  }
  Node* exponent = number();
  if (is_zero(exponent)) fail(exponent->range, "the exponent after '^' cannot be zero; write `** 0`, or `^0` to print");
  if (negative) exponent = make(Kind::UnaryOp, sign.range.begin, {exponent}, Op::Negate);
  return make(Kind::BinOp, begin, {base, exponent}, Op::Power, flags);
}

}  // namespace eml
