// The patterns of `match`, which are the same in both dialects.
#include <algorithm>

#include "syntax/parser.h"

namespace eml {

Node* Parser::match_case() {
  if (!is_word(*token_, "case")) unexpected("'case'");
  const std::uint32_t begin = token_++->range.begin;
  const std::uint32_t pattern_begin = here();
  Node* subject = star_pattern();
  if (at(Type::Comma)) {
    const std::size_t mark = stack_.size();
    stack_.push_back(subject);
    while (accept(Type::Comma) && !at(Type::Colon) && !at(Type::If)) stack_.push_back(star_pattern());
    subject = make_items(Kind::MatchSequence, pattern_begin, mark);
  } else if (subject->is(Kind::MatchStar)) {
    fail(subject->range, "a starred name belongs inside a sequence pattern");
  }
  return make_compound(Kind::MatchCase, begin, {subject, accept(Type::If) ? named_expression() : nullptr, block()});
}

Node* Parser::capture_name() {
  if (is_word(*token_, "_"))
    worded(token_[-1].type == Type::As ? "cannot use '_' as a target" : "invalid syntax")
        .fail(token_->range, "'_' cannot be bound here");
  return token_[-1].type == Type::As ? name_after_as("cannot use ", " as pattern target") : name();
}

Node* Parser::pattern() {
  const std::uint32_t begin = here();
  Node* node = closed_pattern();
  if (at(Type::Bar)) {
    const std::size_t mark = stack_.size();
    stack_.push_back(node);
    while (accept(Type::Bar)) stack_.push_back(closed_pattern());
    node = make_items(Kind::MatchOr, begin, mark);
  }
  return accept(Type::As) ? make(Kind::MatchAs, begin, {node, capture_name()}) : node;
}

Node* Parser::star_pattern() {
  const std::uint32_t begin = here();
  if (!accept(Type::Star)) return pattern();
  Node* target = name();
  return make(Kind::MatchStar, begin, {target->text == "_" ? nullptr : target});
}

Node* Parser::closed_pattern() {
  if (at(Type::LeftParen) || at(Type::LeftBracket)) return bracketed(&Parser::sequence_pattern);
  if (at(Type::LeftBrace)) return bracketed(&Parser::mapping_pattern);
  const std::uint32_t begin = here();
  Node* value = literal_or_dotted_name();
  if (at(Type::LeftParen) && (value->is(Kind::Name) || value->is(Kind::Attribute))) return class_pattern(value);
  if (value->is(Kind::Name)) return make(Kind::MatchAs, begin, {nullptr, value->text == "_" ? nullptr : value});
  const bool is_singleton = value->is(Kind::True) || value->is(Kind::False) || value->is(Kind::None);
  return make(is_singleton ? Kind::MatchSingleton : Kind::MatchValue, begin, {value});
}

Node* Parser::signed_number() {
  const Token& first = *token_;
  const bool negative = accept(Type::Minus);
  if (!at(Type::Integer) && !at(Type::Float) && !at(Type::Imaginary)) unexpected("a pattern");
  return negative ? make(Kind::UnaryOp, first.range.begin, {number()}, Op::Negate, display_flag(first)) : number();
}

Node* Parser::literal_or_dotted_name() {
  const std::uint32_t begin = here();
  if (at(Type::True) || at(Type::False) || at(Type::None)) return atom();
  if (at(Type::String) || at(Type::FormatStart)) {
    Node* text = strings();
    if (!text->is(Kind::String) && !text->is(Kind::Bytes))
      worded("patterns may only match literals and attribute lookups", text->range)
          .fail(text->range, "a pattern cannot be an f-string");
    return text;
  }
  if (at(Type::Name)) {
    Node* node = name();
    while (accept(Type::Dot)) {
      const Token& attribute = expect(Type::Name, "an attribute's name");
      node = named(make(Kind::Attribute, begin, {node}), attribute);
    }
    return node;
  }
  Node* real = signed_number();
  if (!at(Type::Plus) && !at(Type::Minus)) return real;
  if (token_[-1].type == Type::Imaginary) {
    worded("real number required in complex literal", token_[-1].range);
    return real;
  }
  const Op op = binary_operator(token_++->type);
  if (at(Type::Integer) || at(Type::Float)) worded("imaginary number required in complex literal");
  if (!at(Type::Imaginary)) unexpected("an imaginary number");
  return make(Kind::BinOp, begin, {real, number()}, op);
}

Node* Parser::sequence_pattern() {
  const Token& opener = *token_++;
  const bool round = opener.type == Type::LeftParen;
  const std::size_t mark = stack_.size();
  std::uint32_t flags =
      separated(round ? Type::RightParen : Type::RightBracket, [&] { stack_.push_back(star_pattern()); });
  if (round && stack_.size() == mark + 1) {
    Node* only = stack_.back();
    if (flags == 0) {
      if (only->is(Kind::MatchStar)) fail(only->range, "a starred name needs a comma after it here");
      stack_.pop_back();
      return only;
    }
    flags = 0;
  }
  return make_items(Kind::MatchSequence, opener.range.begin, mark, flags | (round ? kParenthesized : 0U));
}

Node* Parser::mapping_pattern() {
  const std::uint32_t begin = token_++->range.begin;
  const std::size_t mark = stack_.size();
  Node* rest = nullptr;
  const std::uint32_t flags = separated(Type::RightBrace, [&] {
    if (rest) fail(token_->range, "'**' must come last in a mapping pattern");
    if (accept(Type::DoubleStar)) {
      rest = capture_name();
      return;
    }
    Node* key = literal_or_dotted_name();
    if (key->is(Kind::Name)) fail(key->range, "a pattern's key must be a literal or a dotted name");
    expect(Type::Colon, "':' after the key");
    stack_.push_back(make(Kind::DictItem, key->range.begin, {key, pattern()}));
  });
  return make(Kind::MatchMapping, begin, {take_list(mark), rest}, Op::None, flags);
}

Node* Parser::class_pattern(Node* callee) {
  const Nested nested(*this, kBracketCost);
  ++token_;
  const std::size_t mark = stack_.size();
  std::size_t positional = 0;
  const std::uint32_t flags = separated(Type::RightParen, [&] {
    if (at(Type::Name) && next_is(Type::Equal)) {
      const Token& keyword = *token_;
      token_ += 2;
      stack_.push_back(named(make(Kind::Keyword, keyword.range.begin, {pattern()}), keyword));
      return;
    }
    if (stack_.size() > mark + positional) {
      const Node* late = look_ahead(&Parser::pattern);
      if (late) worded("positional patterns follow keyword patterns", late->range);
      fail(token_->range, "a positional pattern cannot follow a keyword pattern");
    }
    stack_.push_back(pattern());
    ++positional;
  });
  Node* keywords = take_list(mark + positional);
  return make(Kind::MatchClass, callee->range.begin, {callee, take_list(mark), keywords}, Op::None, flags);
}

}  // namespace eml
