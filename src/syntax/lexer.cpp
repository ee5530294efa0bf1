#include "syntax/lexer.h"

#include <algorithm>
#include <optional>

#include "base/limits.h"
#include "syntax/characters.h"

namespace eml {
namespace {

using enum TokenType;

// Each return to an unclosed bracket reads some text again, so their number is capped.
constexpr int kRewinds = 20;
constexpr std::uint32_t kTabStop = 8;

// Thrown, after reporting, when the rest of a line cannot be read.
struct AbandonLine {};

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

class Lexer {
 public:
  Lexer(const Source& source, Dialect dialect, BrokenStrings broken_strings, Layout& layout, Diagnostics& diagnostics)
      : text_(source.text()),
        bytes_(source.text().c_str()),
        dialect_(dialect),
        broken_strings_(broken_strings),
        layout_(layout),
        diagnostics_(diagnostics) {}

  Tokens run() {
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

 private:
  struct Indentation {
    std::uint32_t columns = 0;
    std::uint32_t characters = 0;
  };
  // Where a line would have ended if its brackets had been closed.
  struct LikelyEnd {
    std::uint32_t offset;
    std::uint32_t bracket;
    std::size_t tokens;
    std::size_t comments;
    std::size_t diagnostics;
  };

  char peek(std::uint32_t ahead = 0) const { return bytes_[at_ + ahead]; }
  bool is_eml() const { return dialect_ == Dialect::Eml; }
  std::uint32_t line_end(std::uint32_t from) const {
    return static_cast<std::uint32_t>(std::min(text_.find('\n', from), text_.size()));
  }
  Token& push(TokenType type, std::uint32_t begin) {
    return result_.list.emplace_back(Token{.type = type, .range = {begin, at_}});
  }
  void take(TokenType type, std::uint32_t size) {
    at_ += size;
    push(type, at_ - size);
  }
  void report(Range range, std::string message, std::optional<Fix> fix = {}) {
    diagnostics_.push_back({Code::Lex, range, std::move(message), std::move(fix)});
  }
  [[noreturn]] void abandon(Range range, std::string message) {
    report(range, std::move(message));
    throw AbandonLine{};
  }
  void exceed(std::string_view what, int limit) {
    diagnostics_.push_back(
        {Code::Limit, {at_, at_}, std::string(what) + " are nested more than " + std::to_string(limit) + " deep"});
    past_limit_ = true;
  }

  void read_comment() {
    const std::uint32_t begin = at_;
    at_ = line_end(at_);
    (format_depth_ > 0 ? layout_.field_comments : layout_.comments).push_back({begin, at_});
  }

  Indentation read_indentation() {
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
  bool start_line() {
    for (;; ++at_) {
      const Indentation width = read_indentation();
      if (peek() == '#') read_comment();
      if (peek() == '\0') return false;
      if (peek() == '\n') continue;
      // A pasted space of another kind is reported alone, without a second error about indentation.
      if (!is_ascii(peek()) && stray_space()) return true;
      indent_to(width);
      return !past_limit_;
    }
  }

  bool stray_space() const {
    const std::optional<Fix> fix = stray_character(text_, at_, dialect_).fix;
    return fix && fix->replacement == " ";
  }

  void indent_to(Indentation width) {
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

  void read_line() {
    likely_end_.reset();
    for (;;) {
      skip_blanks();
      if (peek() == '\n' && !brackets_.empty()) {
        note_line_break();
      } else if (peek() == '\n' || peek() == '\0') {
        if (brackets_.empty()) return;
        result_.is_cut_short = true;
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

  void skip_blanks() {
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

  void note_line_break() {
    const std::uint32_t line_break = at_++;
    if (likely_end_) return;
    const Indentation width = read_indentation();
    const bool continues = peek() == '\n' || peek() == '#' || peek() == ')' || peek() == ']' || peek() == '}';
    if (continues || width.columns > indents_.back().columns) return;
    likely_end_ = {line_break, brackets_.back(), result_.list.size(), layout_.comments.size(), diagnostics_.size()};
  }

  void unclosed_bracket() {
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

  void open_bracket(TokenType type) {
    if (brackets_.size() >= limits::kBracketDepth) {
      exceed("brackets", limits::kBracketDepth);
      throw AbandonLine{};
    }
    brackets_.push_back(at_);
    take(type, 1);
  }

  // The parser reports a bracket that closes nothing, or the wrong kind.
  void close_bracket(TokenType type) {
    if (!brackets_.empty()) brackets_.pop_back();
    take(type, 1);
  }

  void take_operator(TokenType type, std::uint32_t size) {
    if (peek(size) != '=') return take(type, size);
    take(AugmentedAssign, size + 1);
    result_.list.back().operation = type;
  }

  void take_either(char second, TokenType pair, TokenType single) {
    peek(1) == second ? take(pair, 2) : take(single, 1);
  }

  void read_token() {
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

  void read_stray() {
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

  void read_name() {
    const std::uint32_t begin = at_;
    std::uint32_t end = at_;
    while (is_ascii_name_character(bytes_[end])) ++end;
    at_ = is_ascii(bytes_[end]) ? end : name_end(text_, begin, dialect_);
    const std::string_view word(bytes_ + begin, at_ - begin);
    if ((peek() == '"' || peek() == '\'') && is_string_prefix(word)) return read_string(begin);
    push(keyword_type(word), begin).is_unicode = at_ != end;
  }

  void read_quoted_name() {
    const std::uint32_t begin = at_;
    const std::uint32_t end = name_end(text_, begin + 1, dialect_);
    if (end == begin + 1 || bytes_[end] != '`') abandon({begin, end}, "backticks must hold exactly one name");
    at_ = end + 1;
    Token& token = push(Name, begin);
    token.is_quoted = true;
    token.is_unicode = !std::all_of(bytes_ + begin, bytes_ + end, is_ascii);
  }

  void read_unicode() {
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

  char superscript() const { return is_ascii(peek()) ? '\0' : from_superscript(character_at(text_, at_).code); }

  void read_superscripts() {
    push(Caret, at_).is_unicode = true;
    while (const char first = superscript()) {
      const std::uint32_t begin = at_;
      do {
        at_ += character_at(text_, at_).size;
      } while (is_digit(first) && is_digit(superscript()));
      push(first == '+' ? Plus : first == '-' ? Minus : first == 'T' ? Name : Integer, begin).is_unicode = true;
    }
  }

  // Digits of `base`, with single underscores between them.
  void skip_digits(int base) {
    while (digit_value(peek()) < base || (peek() == '_' && digit_value(peek(1)) < base)) ++at_;
  }

  TokenType skip_decimal() {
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

  // Python lets these keywords follow a number with no space.
  bool at_joinable_keyword() const {
    const std::string_view rest = text_.substr(at_);
    return std::ranges::any_of(std::array{"and", "else", "for", "if", "in", "is", "not", "or"},
                               [&](const char* word) { return rest.starts_with(word); });
  }

  void read_number() {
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
    if ((base != 10 && at_ == begin + 2) || (is_ascii_name_character(peek()) && !at_joinable_keyword())) {
      while (is_ascii_name_character(peek())) ++at_;
      report({begin, at_}, "this is not a valid number");
      type = Error;
    } else if (type == Integer && base == 10 && !check_decimal({begin, at_})) {
      type = Error;
    }
    push(type, begin);
  }

  bool check_decimal(Range range) {
    const std::string_view digits = text_.substr(range.begin, range.end - range.begin);
    const std::size_t first = digits.find_first_not_of("0_");
    if (first == std::string_view::npos) return true;
    if (first > 0) {
      report(range, "an integer cannot start with 0; write 0o for octal",
             Fix{range, std::string(digits.substr(first))});
      return false;
    }
    if (std::ranges::count_if(digits, is_digit) <= limits::kDecimalDigits) return true;
    diagnostics_.push_back({Code::Limit, range,
                            "a decimal integer may have " + std::to_string(limits::kDecimalDigits) +
                                " digits at most; write it in hexadecimal"});
    return false;
  }

  bool at_closing(const Opening& opening) const {
    return peek() == opening.quote &&
           (opening.quote_size == 1 || (peek(1) == opening.quote && peek(2) == opening.quote));
  }

  // Steps over one character of a string that began at `begin`, or over an escape.
  void step_in_string(const Opening& opening, std::uint32_t begin) {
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

  void read_string(std::uint32_t begin) {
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

  void read_format_string(const Opening& opening, std::uint32_t begin) {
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
  void read_format_parts(const Opening& opening, std::uint32_t begin, int nesting) {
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

  void read_field(const Opening& opening, std::uint32_t begin, int nesting) {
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

  std::string_view text_;
  const char* bytes_;  // ends in the text's only null byte
  Dialect dialect_;
  BrokenStrings broken_strings_;
  Layout& layout_;
  Diagnostics& diagnostics_;
  Tokens result_;
  std::uint32_t at_ = 0;
  std::vector<Indentation> indents_{{}};
  std::vector<std::uint32_t> brackets_;  // the offsets of those that are open
  std::optional<LikelyEnd> likely_end_;
  int rewinds_ = 0;
  int format_depth_ = 0;
  bool past_limit_ = false;
};

}  // namespace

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

Tokens tokenize(const Source& source, Dialect dialect, BrokenStrings broken_strings, Layout& layout,
                Diagnostics& diagnostics) {
  return Lexer(source, dialect, broken_strings, layout, diagnostics).run();
}

}  // namespace eml
