#pragma once

#include <cstdint>

#include "base/source.h"

namespace eml {

// clang-format off
enum class TokenType : std::uint8_t {
  End, Newline, Indent, Dedent,
  Error,  // already reported
  Name, Integer, Float, Imaginary, String,
  // An f-string or t-string is Start, then any Text and fields in braces, then End.
  FormatStart, FormatText, FormatEnd,
  LeftParen, RightParen, LeftBracket, RightBracket, LeftBrace, RightBrace,
  Comma, Colon, Semicolon, Dot, Ellipsis, Equal, Walrus, ReturnArrow, Exclamation, Tilde,
  Plus, Minus, Star, At, Slash, DoubleSlash, Percent, DoubleStar, ShiftLeft, ShiftRight, Bar, Xor, Ampersand,
  AugmentedAssign,  // its operator is in Token::operation
  EqualEqual, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  Caret, Bind, Question, MatrixSign,  // EML only
  And, As, Assert, Async, Await, Break, Class, Continue, Def, Del, Elif, Else, Except, False, Finally, For, From,
  Global, If, Import, In, Is, Lambda, None, Nonlocal, Not, Or, Pass, Raise, Return, True, Try, While, With, Yield,
};
// clang-format on

struct Token {
  TokenType type = TokenType::End;
  TokenType operation = TokenType::End;
  bool is_unicode = false;  // a display form, or a name that is not all ASCII
  bool is_quoted = false;   // a name in backticks, which its range includes
  Range range;

  bool is_keyword() const { return type >= TokenType::And; }
  // 1 for an opening bracket, -1 for a closing one, else 0.
  int bracket_step() const {
    if (type == TokenType::LeftParen || type == TokenType::LeftBracket || type == TokenType::LeftBrace) return 1;
    return type == TokenType::RightParen || type == TokenType::RightBracket || type == TokenType::RightBrace ? -1 : 0;
  }
};

}  // namespace eml
