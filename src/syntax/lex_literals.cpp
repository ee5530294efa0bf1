// Where numbers and strings end. The parser decodes them.
#include "base/limits.h"
#include "syntax/characters.h"
#include "syntax/lexer.h"

namespace eml {

using enum TokenType;

// Digits of `base`, with single underscores between them.
void Lexer::skip_digits(int base) {
  while (digit_value(peek()) < base || (peek() == '_' && digit_value(peek(1)) < base)) ++at_;
}

TokenType Lexer::skip_decimal() {
  TokenType type = Integer;
  skip_digits(10);
  if (peek() == '.') {
    ++at_;
    if (is_digit(peek())) skip_digits(10);
    type = Float;
  }
  if ((peek() | 32) == 'e') {
    const std::uint32_t digits = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if (is_digit(peek(digits))) {
      at_ += digits;
      skip_digits(10);
      type = Float;
    }
  }
  if ((peek() | 32) != 'j') return type;
  ++at_;
  return Imaginary;
}

void Lexer::read_number() {
  const std::uint32_t begin = at_;
  const int prefix = peek() == '0' ? peek(1) | 32 : 0;
  const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
  TokenType type = Integer;
  if (base == 10) {
    type = skip_decimal();
  } else {
    at_ += 2;
    skip_digits(base);
  }
  if ((base != 10 && at_ == begin + 2) ||
      (is_ascii_name_character(peek()) && !starts_with_joinable_keyword(text_.substr(at_)))) {
    while (is_ascii_name_character(peek())) ++at_;
    report({begin, at_}, "this is not a valid number");
    type = Error;
  } else if (type == Integer && base == 10 && !check_decimal({begin, at_})) {
    type = Error;
  } else if (is_ascii_name_character(peek())) {
    layout_.joined_numbers.push_back({begin, at_});
  }
  push(type, begin);
}

bool Lexer::check_decimal(Range range) {
  const std::string_view digits = text_.substr(range.begin, range.end - range.begin);
  const std::size_t first = digits.find_first_not_of("0_");
  if (first == std::string_view::npos) return true;
  if (first > 0) {
    report(range, "an integer cannot start with 0; write 0o for octal", Fix{range, std::string(digits.substr(first))});
    return false;
  }
  const auto count = std::ranges::count_if(digits, is_digit);
  if (count <= limits::kDecimalDigits) return true;
  diagnostics_.push_back({Code::Limit, range,
                          "a decimal integer may have " + std::to_string(limits::kDecimalDigits) +
                              " digits at most; write it in hexadecimal"});
  diagnostics_.back().python = {"Exceeds the limit (" + std::to_string(limits::kDecimalDigits) +
                                    " digits) for integer string conversion: value has " + std::to_string(count) +
                                    " digits; use sys.set_int_max_str_digits() to increase the limit - Consider "
                                    "hexadecimal for huge integer literals to avoid decimal conversion limits.",
                                range};
  return false;
}

bool Lexer::at_closing(const Opening& opening) const {
  return peek() == opening.quote && (opening.quote_size == 1 || (peek(1) == opening.quote && peek(2) == opening.quote));
}

// Steps over one character of a string that began at `begin`, or over an escape.
void Lexer::step_in_string(const Opening& opening, std::uint32_t begin) {
  const bool breaks_line = peek() == '\n' && opening.quote_size == 1;
  if (peek() == '\0' || (breaks_line && broken_strings_ == BrokenStrings::Refuse)) {
    result_.has_unclosed_string = true;
    result_.is_cut_short |= opening.quote_size == 3;
    if (opening.quote_size == 1) at_ = begin;
    abandon({begin, begin + opening.size}, "this string is never closed");
  }
  result_.has_broken_string |= breaks_line;
  const bool before_brace = opening.has_fields && peek() == '\\' && (peek(1) == '{' || peek(1) == '}');
  at_ += peek() == '\\' && peek(1) != '\0' && !before_brace ? 2 : 1;
}

void Lexer::read_string(std::uint32_t begin) {
  const Opening opening = opening_of(text_.substr(begin));
  at_ = begin + opening.size;
  if (opening.has_fields) return read_format_string(opening, begin);
  for (;;) {
    // Every byte that needs a closer look is a backslash or sorts before '('.
    const char* plain = bytes_ + at_;
    while ((static_cast<unsigned char>(*plain) >= '(' && *plain != '\\') || *plain == ' ') ++plain;
    at_ = static_cast<std::uint32_t>(plain - bytes_);
    if (at_closing(opening)) break;
    step_in_string(opening, begin);
  }
  at_ += opening.quote_size;
  push(String, begin);
}

void Lexer::read_format_string(const Opening& opening, std::uint32_t begin) {
  if (++format_depth_ > limits::kFormatStringDepth) {
    exceed("f-strings", limits::kFormatStringDepth);
    throw AbandonLine{};
  }
  push(FormatStart, begin);
  read_format_parts(opening, begin, 0);
  if (peek() == '}') abandon({at_, at_ + 1}, "a single '}' is not allowed in an f-string; write '}}'");
  take(FormatEnd, opening.quote_size);
  --format_depth_;
}

// Reads text and fields up to the closing quote or a '}'. `nesting` counts enclosing format specifications.
void Lexer::read_format_parts(const Opening& opening, std::uint32_t begin, int nesting) {
  for (;;) {
    const std::uint32_t text_begin = at_;
    while (!at_closing(opening)) {
      if (peek() == '{' || peek() == '}') {
        if (nesting > 0 || peek(1) != peek()) break;
        at_ += 2;
      } else if (!opening.is_raw && peek() == '\\' && peek(1) == 'N' && peek(2) == '{') {
        at_ += 3;
        while (is_ascii_name_character(peek()) || peek() == ' ' || peek() == '-') ++at_;
        if (peek() == '}') ++at_;
      } else {
        step_in_string(opening, begin);
      }
    }
    if (at_ > text_begin) push(FormatText, text_begin);
    if (peek() != '{') return;
    read_field(opening, begin, nesting);
  }
}

void Lexer::read_field(const Opening& opening, std::uint32_t begin, int nesting) {
  const Range brace{at_, at_ + 1};
  if (nesting > 2) abandon(brace, "format specifications are nested too deeply");
  open_bracket(LeftBrace);
  const std::size_t depth = brackets_.size();
  for (skip_blanks(); brackets_.size() > depth || (peek() != '}' && peek() != ':'); skip_blanks()) {
    if (peek() == '\0' || brackets_.size() < depth || diagnostics_.size() >= limits::kErrorsPerFile) break;
    peek() == '\n' ? static_cast<void>(++at_) : read_token();
  }
  if (peek() == ':' && brackets_.size() == depth) {
    take(Colon, 1);
    read_format_parts(opening, begin, nesting + 1);
  }
  if (peek() != '}' || brackets_.size() != depth) abandon(brace, "this field of an f-string is never closed");
  close_bracket(RightBrace);
}

Opening opening_of(std::string_view literal) {
  Opening opening;
  std::uint32_t at = 0;
  for (; literal[at] != '"' && literal[at] != '\''; ++at) {
    const int letter = literal[at] | 32;
    opening.is_raw |= letter == 'r';
    opening.is_bytes |= letter == 'b';
    opening.is_template |= letter == 't';
    opening.has_fields |= letter == 't' || letter == 'f';
  }
  opening.quote = literal[at];
  if (literal.size() > at + 2 && literal[at + 1] == opening.quote && literal[at + 2] == opening.quote) {
    opening.quote_size = 3;
  }
  opening.size = at + opening.quote_size;
  return opening;
}

}  // namespace eml
