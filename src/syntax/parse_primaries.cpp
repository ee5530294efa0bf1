// Atoms, displays, comprehensions, calls and subscripts.
#include <utility>

#include "syntax/characters.h"
#include "syntax/parser.h"

namespace eml {

Node* Parser::primary() {
  const std::uint32_t begin = here();
  Node* node = atom();
  for (;;) {
    if (accept(Type::Dot)) {
      const Token& attribute = expect(Type::Name, "an attribute's name");
      node = named(make(Kind::Attribute, begin, {node}), attribute);
    } else if (at(Type::LeftParen)) {
      node = call(node, begin);
    } else if (at(Type::LeftBracket)) {
      node = make(Kind::Subscript, begin, {node, bracketed(&Parser::subscript_index)});
    } else if (at(Type::Caret) && next_is(Type::Plus) && token_[2].type == Type::LeftParen) {
      const std::uint32_t flags = kNotation | display_flag(*token_);
      token_ += 2;
      node = call(node, begin);
      node->flags |= flags;
    } else if (at(Type::Caret) && (is_word(token_[1], "T") || is_word(token_[1], "ᵀ"))) {
      node = raised(node, begin);
    } else {
      return node;
    }
  }
}

Node* Parser::atom() {
  switch (token_->type) {
    case Type::Name:
      if (is_eml() && next_is(Type::LeftParen) && (is_word(*token_, "Σ") || is_word(*token_, "SUM"))) {
        return bracketed(&Parser::sum);
      }
      return name();
    case Type::Integer:
    case Type::Float:
    case Type::Imaginary: return number();
    case Type::String:
    case Type::FormatStart: return strings();
    case Type::True: return arena_.make(Kind::True, token_++->range);
    case Type::False: return arena_.make(Kind::False, token_++->range);
    case Type::None: return arena_.make(Kind::None, token_++->range);
    case Type::Ellipsis: return arena_.make(Kind::Ellipsis, token_++->range);
    case Type::LeftParen: return bracketed(&Parser::parenthesized);
    case Type::LeftBracket: return bracketed(&Parser::list_display);
    case Type::LeftBrace: return bracketed(&Parser::brace_display);
    case Type::MatrixSign: return bracketed(&Parser::matrix);
    case Type::Less:
      if (is_eml() && is_word(token_[1], "M") && token_[2].type == Type::Greater) return bracketed(&Parser::matrix);
      [[fallthrough]];
    default: unexpected("an expression");
  }
}

Node* Parser::number() {
  const Token& token = *token_++;
  const Kind kind = token.type == Type::Integer ? Kind::Integer
                    : token.type == Type::Float ? Kind::Float
                                                : Kind::Imaginary;
  std::string_view text = source_.text(token.range);
  if (token.is_unicode) {
    text = arena_.keep(normalise_name(text));
    if ((text[0] == '0' && text.size() > 1) || text.size() > limits::kDecimalDigits) {
      fail(token.range, "this is not a valid number");
    }
  }
  return arena_.leaf(kind, token.range, text, display_flag(token));
}

Node* Parser::bracketed(Node* (Parser::*contents)()) {
  const Nested nested(*this, kBracketCost);
  const bool outer = std::exchange(equal_compares_, true);
  Node* node = (this->*contents)();
  equal_compares_ = outer;
  return node;
}

Node* Parser::parenthesized() {
  const std::uint32_t begin = token_++->range.begin;
  const std::size_t mark = stack_.size();
  if (!at(Type::RightParen)) {
    const bool yields = at(Type::Yield);
    Node* first = yields ? yield_expression() : star_named_expression();
    if (!yields && at_comprehension()) return comprehension_of(Kind::GeneratorExp, first, begin, Type::RightParen);
    if (yields || !accept(Type::Comma)) {
      expect(Type::RightParen, "',' or ')'");
      if (first->is(Kind::Starred))
        worded("cannot use starred expression here", first->range)
            .fail(first->range, "a starred expression needs a comma after it here");
      first->flags |= kParenthesized;
      return first;
    }
    stack_.push_back(first);
  }
  const std::uint32_t flags = separated(Type::RightParen, [&] { stack_.push_back(star_named_expression()); });
  return make_items(Kind::Tuple, begin, mark, flags | kParenthesized);
}

Node* Parser::list_display() {
  const std::uint32_t begin = token_++->range.begin;
  const std::size_t mark = stack_.size();
  if (!at(Type::RightBracket)) {
    Node* first = star_named_expression();
    if (at_comprehension()) return comprehension_of(Kind::ListComp, first, begin, Type::RightBracket);
    if (is_eml() && !first->is(Kind::Starred) && accept(Type::Colon)) {
      Node* upper = expression();
      expect(Type::RightBracket, "']' after the range's end");
      return make(Kind::InclusiveRange, begin, {first, upper});
    }
    stack_.push_back(first);
    if (!accept(Type::Comma) && !at(Type::RightBracket)) unexpected("',' or ']'");
  }
  separated(Type::RightBracket, [&] { stack_.push_back(star_named_expression()); });
  return make_items(Kind::List, begin, mark, token_[-2].type == Type::Comma ? kTrailingComma : 0U);
}

Node* Parser::dict_item() {
  const std::uint32_t begin = here();
  if (accept(Type::DoubleStar)) return make(Kind::DictItem, begin, {nullptr, bitwise_or()});
  Node* key = expression();
  if (!at(Type::Colon)) worded("':' expected after dictionary key", {key->range.end - 1, key->range.end - 1});
  expect(Type::Colon, "':' after the key");
  return make(Kind::DictItem, begin, {key, expression()});
}

Node* Parser::brace_display() {
  const std::uint32_t begin = token_++->range.begin;
  const std::size_t mark = stack_.size();
  bool is_dict = true;
  if (!at(Type::RightBrace) && !at(Type::DoubleStar)) {
    const std::uint32_t item_begin = here();
    Node* first = star_named_expression();
    const bool may_be_key = !first->is(Kind::Starred) && (!first->is(Kind::NamedExpr) || first->has(kParenthesized));
    is_dict = may_be_key && accept(Type::Colon);
    if (is_dict) first = make(Kind::DictItem, item_begin, {first, expression()});
    if (at_comprehension())
      return comprehension_of(is_dict ? Kind::DictComp : Kind::SetComp, first, begin, Type::RightBrace);
    stack_.push_back(first);
    if (!accept(Type::Comma) && !at(Type::RightBrace)) unexpected("',' or '}'");
  }
  separated(Type::RightBrace, [&] { stack_.push_back(is_dict ? dict_item() : star_named_expression()); });
  return make_items(is_dict ? Kind::Dict : Kind::Set, begin, mark,
                    token_[-2].type == Type::Comma ? kTrailingComma : 0U);
}

Node* Parser::sum() {
  const Token& sign = *token_;
  token_ += 2;
  Node* element = named_expression();
  expect(Type::Comma, "',' and a range, as in Σ(i, i in [1:n])");
  Node* generator = comprehension(here(), 0);
  accept(Type::Comma);
  expect(Type::RightParen, "')'");
  return make(Kind::Sum, sign.range.begin, {element, arena_.sequence({generator})}, Op::None, display_flag(sign));
}

Node* Parser::matrix() {
  const Token& sign = *token_;
  token_ += at(Type::MatrixSign) ? 1 : 3;
  expect(Type::LeftParen, "'(' after <M>");
  Node* data = named_expression();
  accept(Type::Comma);
  expect(Type::RightParen, "')'");
  return make(Kind::Matrix, sign.range.begin, {data}, Op::None, display_flag(sign));
}

Node* Parser::comprehension(std::uint32_t begin, std::uint32_t flags) {
  Node* target = expression_list(&Parser::star_target);
  check_target(target, "assign to");
  if (!at(Type::In)) worded("'in' expected after for-loop variables");
  flags |= display_flag(expect(Type::In, "'in'"));
  Node* iterable = comprehension_operand();
  const std::size_t mark = stack_.size();
  while (accept(Type::If)) stack_.push_back(comprehension_operand());
  return make(Kind::Comprehension, begin, {target, iterable, take_list(mark)}, Op::None, flags);
}

Node* Parser::comprehensions() {
  const std::size_t mark = stack_.size();
  while (at_comprehension()) {
    const std::uint32_t begin = here();
    const std::uint32_t flags = accept(Type::Async) ? kAsync : 0U;
    ++token_;
    stack_.push_back(comprehension(begin, flags));
    check_chain(stack_.size() - mark);
  }
  return take_list(mark);
}

Node* Parser::comprehension_of(Kind kind, Node* element, std::uint32_t begin, Type closer) {
  if (element->is(Kind::Starred))
    worded("iterable unpacking cannot be used in comprehension", element->range)
        .fail(element->range, "a comprehension cannot unpack its element");
  Node* generators = comprehensions();
  expect(closer, "the comprehension's closing bracket");
  if (kind == Kind::DictComp) return make(kind, begin, {element->key(), element->value(), generators});
  return make(kind, begin, {element, generators});
}

// A generator expression is given the range of the call's parentheses, which start at `opener`.
Node* Parser::argument(std::uint32_t opener) {
  const std::uint32_t begin = here();
  if (at(Type::Star)) return starred(&Parser::expression);
  if (accept(Type::DoubleStar)) return make(Kind::Keyword, begin, {expression()});
  if (at(Type::Name) && next_is(Type::Equal)) {
    const Token& keyword = *token_;
    token_ += 2;
    return named(make(Kind::Keyword, begin, {expression()}), keyword);
  }
  const bool is_first = token_[-1].range.begin == opener;
  Node* value = named_expression();
  if (!at_comprehension()) return value;
  Node* generator = make(Kind::GeneratorExp, begin, {value, comprehensions()});
  if (!is_first || at(Type::Comma)) {
    worded("Generator expression must be parenthesized", generator->range);
    fail(generator->range, "a generator expression needs parentheses unless it is the only argument",
         Fix{generator->range, "(" + written(generator->range) + ")"});
  }
  generator->range = {opener, token_->range.end};
  return generator;
}

Node* Parser::call(Node* callee, std::uint32_t begin) {
  const Nested nested(*this, kBracketCost - 1);
  const bool outer = std::exchange(equal_compares_, true);
  const std::uint32_t opener = token_++->range.begin;
  const std::size_t mark = stack_.size();
  std::vector<Node*> keywords;
  bool has_mapping = false;
  const std::uint32_t flags = separated(Type::RightParen, [&] {
    const Token* start = token_;
    Node* node = argument(opener);
    if (at(Type::Equal) && (node->is(Kind::Starred) || start->type == Type::DoubleStar)) {
      const Node* value = look_ahead(&Parser::expression, 1);
      worded(
          std::string("cannot assign to ") + (node->is(Kind::Starred) ? "iterable" : "keyword") + " argument unpacking",
          {node->range.begin, (value ? value : node)->range.end});
    } else if (at_comprehension() && node->is(Kind::Starred)) {
      worded("iterable unpacking cannot be used in comprehension", node->range);
    } else if (at_comprehension() && start->type == Type::Name) {
      worded("invalid syntax. Maybe you meant '==' or ':=' instead of '='?", {start->range.begin, start[1].range.end});
    }
    if (node->is(Kind::Keyword)) {
      has_mapping |= node->text.empty();
      return keywords.push_back(node);
    }
    if (node->is(Kind::Starred) ? has_mapping : !keywords.empty()) {
      word_late_positional(node, start, has_mapping);
      fail(node->range, "a positional argument cannot follow a keyword argument");
    }
    stack_.push_back(node);
  });
  equal_compares_ = outer;
  return make(Kind::Call, begin, {callee, take_list(mark), arena_.sequence(keywords)}, Op::None, flags);
}

Node* Parser::subscript_index() {
  ++token_;
  const std::uint32_t begin = here();
  const std::size_t mark = stack_.size();
  stack_.push_back(slice());
  Node* index = stack_.back();
  if (at(Type::Comma) || index->is(Kind::Starred)) {
    while (accept(Type::Comma) && !at(Type::RightBracket)) stack_.push_back(slice());
    index = make_items(Kind::Tuple, begin, mark, token_[-1].type == Type::Comma ? kTrailingComma : 0U);
  }
  stack_.resize(mark);
  expect(Type::RightBracket, "']'");
  return index;
}

Node* Parser::slice() {
  if (at(Type::Star)) return starred(&Parser::expression);
  const std::uint32_t begin = here();
  Node* lower = at(Type::Colon) ? nullptr : named_expression();
  if (lower && lower->is(Kind::NamedExpr) && !lower->has(kParenthesized)) return lower;
  if (!accept(Type::Colon)) return lower;
  Node* upper = at_expression() ? expression() : nullptr;
  Node* step = accept(Type::Colon) && at_expression() ? expression() : nullptr;
  return make(Kind::Slice, begin, {lower, upper, step});
}

}  // namespace eml
