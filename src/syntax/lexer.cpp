#include "syntax/lexer.h"

#include <algorithm>

#include "base/limits.h"
#include "syntax/characters.h"
#include "syntax/stray.h"

namespace eml {

using enum TokenType;

namespace {

// Each return to an unclosed bracket reads some text again, so their number is capped.
constexpr int kRewinds = 20;
constexpr std::uint32_t kTabStop = 8;

bool is_string_prefix(std::string_view word) {
  if (word.size() == 1)
    return std::string_view("rbuft").find(static_cast<char>(word[0] | 32)) != std::string_view::npos;
  if (word.size() != 2 || ((word[0] | 32) == 'r') == ((word[1] | 32) == 'r')) return false;
  const char other = (word[0] | 32) == 'r' ? word[1] : word[0];
  return std::string_view("bft").find(static_cast<char>(other | 32)) != std::string_view::npos;
}

// Such a token inside brackets suggests that one of them was never closed.
bool belongs_to_statements(TokenType type) {
  return type == Bind || type == Def || type == Class || type == Return || type == While || type == Import ||
         type == Try || type == Elif;
}

}  // namespace

Tokens Lexer::run() {
  result_.list.reserve(text_.size() / 5 + 16);
  while (diagnostics_.size() < limits::kErrorsPerFile && !past_limit_ && start_line()) {
    try {
      read_line();
    } catch (const AbandonLine&) {
      push(Error, at_);
      at_ = line_end(at_);
      format_depth_ = 0;
    }
    brackets_.clear();
    result_.list.push_back({.type = Newline, .range = {at_, at_}});
  }
  for (std::size_t i = 1; i < indents_.size(); ++i) push(Dedent, at_);
  push(End, at_);
  return std::move(result_);
}

void Lexer::report(Range range, std::string message, std::optional<Fix> fix) {
  diagnostics_.push_back({Code::Lex, range, std::move(message), std::move(fix)});
}

void Lexer::abandon(Range range, std::string message) {
  report(range, std::move(message));
  throw AbandonLine{};
}

void Lexer::exceed(std::string_view what, int limit) {
  diagnostics_.push_back(
      {Code::Limit, {at_, at_}, std::string(what) + " are nested more than " + std::to_string(limit) + " deep"});
  past_limit_ = true;
}

void Lexer::read_comment() {
  const std::uint32_t begin = at_;
  at_ = line_end(at_);
  (format_depth_ > 0 ? layout_.field_comments : layout_.comments).push_back({begin, at_});
}

Lexer::Indentation Lexer::read_indentation() {
  Indentation width;
  for (;; ++at_) {
    if (peek() == '\f') {
      width = {};
    } else if (peek() == ' ' || peek() == '\t') {
      width.columns += peek() == '\t' && !is_eml() ? kTabStop - width.columns % kTabStop : 1;
      ++width.characters;
    } else {
      return width;
    }
  }
}

// Moves to the first token of the next line that has one, and gives its indents or dedents.
bool Lexer::start_line() {
  for (;; ++at_) {
    Indentation width = read_indentation();
    // As in CPython, the first indentation that is not empty counts when lines hold only a backslash.
    while (peek() == '\\' && peek(1) == '\n' && peek(2) != '\0') {
      at_ += 2;
      const Indentation next = read_indentation();
      if (width.columns == 0) width = next;
    }
    if (peek() == '#') read_comment();
    if (peek() == '\0') return false;
    if (peek() == '\n') continue;
    // A pasted space of another kind is reported alone, without a second error about indentation.
    if (!is_ascii(peek()) && stray_space()) return true;
    indent_to(width);
    return !past_limit_;
  }
}

bool Lexer::stray_space() const {
  const std::optional<Fix> fix = stray_character(text_, at_, dialect_).fix;
  return fix && fix->replacement == " ";
}

void Lexer::indent_to(Indentation width) {
  bool consistent = true;
  if (width.columns > indents_.back().columns) {
    if (indents_.size() > limits::kIndentDepth) return exceed("blocks", limits::kIndentDepth);
    consistent = width.characters > indents_.back().characters;
    indents_.push_back(width);
    push(Indent, at_);
  } else {
    for (; indents_.size() > 1 && width.columns <= indents_[indents_.size() - 2].columns; indents_.pop_back()) {
      push(Dedent, at_);
    }
    if (width.columns != indents_.back().columns) {
      std::string message = "this line is indented to no open level";
      if (is_eml() && text_.substr(0, at_).find("\n\t") != std::string_view::npos) {
        message += " (a tab counts as one column)";
      }
      return report({at_, at_}, message);
    }
    consistent = width.characters == indents_.back().characters;
  }
  if (!consistent) report({at_, at_}, "inconsistent use of tabs and spaces in indentation");
}

void Lexer::read_line() {
  likely_end_.reset();
  for (;;) {
    skip_blanks();
    if (peek() == '\n' && !brackets_.empty()) {
      note_line_break();
    } else if (peek() == '\n' || peek() == '\0') {
      if (brackets_.empty()) return;
      result_.is_cut_short = true;
      result_.open_brackets = brackets_.size();
      return unclosed_bracket();
    } else {
      read_token();
      if (!brackets_.empty() && likely_end_ && belongs_to_statements(result_.list.back().type)) {
        return unclosed_bracket();
      }
      if (diagnostics_.size() >= limits::kErrorsPerFile) throw AbandonLine{};
    }
  }
}

void Lexer::skip_blanks() {
  for (;;) {
    while (peek() == ' ') ++at_;
    if (peek() == '\t' || peek() == '\f') {
      ++at_;
    } else if (peek() == '#') {
      read_comment();
    } else if (peek() == '\\') {
      if (peek(1) == '\0' || (peek(1) == '\n' && peek(2) == '\0')) {
        result_.is_cut_short = true;
        abandon({at_, at_ + 1}, "the file ends after a line continuation");
      }
      if (peek(1) != '\n') abandon({at_, at_ + 1}, "a backslash outside a string must end its line");
      at_ += 2;
    } else {
      return;
    }
  }
}

void Lexer::note_line_break() {
  const std::uint32_t line_break = at_++;
  if (likely_end_) return;
  const Indentation width = read_indentation();
  const bool continues = peek() == '\n' || peek() == '#' || peek() == ')' || peek() == ']' || peek() == '}';
  if (continues || width.columns > indents_.back().columns) return;
  likely_end_ = {line_break, brackets_.back(), result_.list.size(), layout_.comments.size(), diagnostics_.size()};
}

void Lexer::unclosed_bracket() {
  std::uint32_t bracket = brackets_.back();
  if (likely_end_ && ++rewinds_ <= kRewinds) {
    at_ = likely_end_->offset;
    bracket = likely_end_->bracket;
    result_.list.resize(likely_end_->tokens);
    layout_.comments.resize(likely_end_->comments);
    diagnostics_.resize(likely_end_->diagnostics);
  }
  diagnostics_.push_back(
      {Code::Parse, {bracket, bracket + 1}, std::string("'") + bytes_[bracket] + "' is never closed"});
  push(Error, at_);
  at_ = line_end(at_);
}

void Lexer::open_bracket(TokenType type) {
  if (brackets_.size() >= limits::kBracketDepth) {
    exceed("brackets", limits::kBracketDepth);
    throw AbandonLine{};
  }
  brackets_.push_back(at_);
  take(type, 1);
}

// The parser reports a bracket that closes nothing, or the wrong kind.
void Lexer::close_bracket(TokenType type) {
  if (!brackets_.empty()) brackets_.pop_back();
  take(type, 1);
}

void Lexer::take_operator(TokenType type, std::uint32_t size) {
  if (peek(size) != '=') return take(type, size);
  take(AugmentedAssign, size + 1);
  result_.list.back().operation = type;
}

void Lexer::take_either(char second, TokenType pair, TokenType single) {
  peek(1) == second ? take(pair, 2) : take(single, 1);
}

void Lexer::read_token() {
  switch (peek()) {
    case '(': return open_bracket(LeftParen);
    case '[': return open_bracket(LeftBracket);
    case '{': return open_bracket(LeftBrace);
    case ')': return close_bracket(RightParen);
    case ']': return close_bracket(RightBracket);
    case '}': return close_bracket(RightBrace);
    case ',': return take(Comma, 1);
    case ';': return take(Semicolon, 1);
    case '~': return take(Tilde, 1);
    case ':': return take_either('=', Walrus, Colon);
    case '!': return take_either('=', NotEqual, Exclamation);
    case '=': return is_eml() && peek(1) == '>' ? take(Bind, 2) : take_either('=', EqualEqual, Equal);
    case '<': return peek(1) == '<' ? take_operator(ShiftLeft, 2) : take_either('=', LessEqual, Less);
    case '>': return peek(1) == '>' ? take_operator(ShiftRight, 2) : take_either('=', GreaterEqual, Greater);
    case '+': return take_operator(Plus, 1);
    case '-': return peek(1) == '>' ? take(ReturnArrow, 2) : take_operator(Minus, 1);
    case '*': return peek(1) == '*' ? take_operator(DoubleStar, 2) : take_operator(Star, 1);
    case '/': return peek(1) == '/' ? take_operator(DoubleSlash, 2) : take_operator(Slash, 1);
    case '%': return take_operator(Percent, 1);
    case '@': return take_operator(At, 1);
    case '|': return take_operator(Bar, 1);
    case '&': return take_operator(Ampersand, 1);
    case '^': return take_operator(is_eml() ? Caret : Xor, 1);
    case '?': return is_eml() ? take(Question, 1) : read_stray();
    case '`': return is_eml() ? read_quoted_name() : read_stray();
    case '"':
    case '\'': return read_string(at_);
    case '.':
      if (is_digit(peek(1))) return read_number();
      return peek(1) == '.' && peek(2) == '.' ? take(Ellipsis, 3) : take(Dot, 1);
    default:
      if (is_digit(peek())) return read_number();
      if (is_ascii_name_character(peek())) return read_name();
      return is_ascii(peek()) ? read_stray() : read_unicode();
  }
}

void Lexer::read_stray() {
  Diagnostic diagnostic = stray_character(text_, at_, dialect_);
  take(Error, (diagnostic.fix ? diagnostic.fix->range.end : diagnostic.range.end) - at_);
  // A run of the same character, such as an indentation of no-break spaces, is one error.
  const std::string_view stray = text_.substr(diagnostic.range.begin, at_ - diagnostic.range.begin);
  const std::string replacement = diagnostic.fix ? diagnostic.fix->replacement : "";
  for (; text_.substr(at_).starts_with(stray); at_ += stray.size()) {
    diagnostic.range.end = at_ + stray.size();
    if (diagnostic.fix) {
      diagnostic.fix->range.end = diagnostic.range.end;
      diagnostic.fix->replacement += replacement;
    }
  }
  diagnostics_.push_back(std::move(diagnostic));
}

void Lexer::read_name() {
  const std::uint32_t begin = at_;
  std::uint32_t end = at_;
  while (is_ascii_name_character(bytes_[end])) ++end;
  at_ = is_ascii(bytes_[end]) ? end : name_end(text_, begin, dialect_);
  const std::string_view word(bytes_ + begin, at_ - begin);
  if ((peek() == '"' || peek() == '\'') && is_string_prefix(word)) return read_string(begin);
  push(keyword_type(word), begin).is_unicode = at_ != end;
}

void Lexer::read_quoted_name() {
  const std::uint32_t begin = at_;
  const std::uint32_t end = name_end(text_, begin + 1, dialect_);
  if (end == begin + 1 || bytes_[end] != '`') abandon({begin, end}, "backticks must hold exactly one name");
  at_ = end + 1;
  Token& token = push(Name, begin);
  token.is_quoted = true;
  token.is_unicode = !std::all_of(bytes_ + begin, bytes_ + end, is_ascii);
}

void Lexer::read_unicode() {
  if (is_eml()) {
    if (const DisplayForm* form = display_form_at(text_.substr(at_))) {
      const auto size = static_cast<std::uint32_t>(form->display.size());
      form->type == Star || form->type == Minus || form->type == Xor ? take_operator(form->type, size)
                                                                     : take(form->type, size);
      result_.list.back().is_unicode = true;
      return;
    }
    if (superscript() != '\0') return read_superscripts();
  }
  name_end(text_, at_, dialect_) > at_ ? read_name() : read_stray();
}

char Lexer::superscript() const { return is_ascii(peek()) ? '\0' : from_superscript(character_at(text_, at_).code); }

void Lexer::read_superscripts() {
  push(Caret, at_).is_unicode = true;
  while (const char first = superscript()) {
    const std::uint32_t begin = at_;
    do {
      at_ += character_at(text_, at_).size;
    } while (is_digit(first) && is_digit(superscript()));
    push(first == '+' ? Plus : first == '-' ? Minus : first == 'T' ? Name : Integer, begin).is_unicode = true;
  }
}

Tokens tokenize(const Source& source, Dialect dialect, BrokenStrings broken_strings, Layout& layout,
                Diagnostics& diagnostics) {
  return Lexer(source, dialect, broken_strings, layout, diagnostics).run();
}

}  // namespace eml
