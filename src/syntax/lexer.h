#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "syntax/tokenize.h"

namespace eml {

// Cuts source into tokens, in both dialects. Use tokenize.h.
class Lexer {
 public:
  Lexer(const Source& source, Dialect dialect, BrokenStrings broken_strings, Layout& layout, Diagnostics& diagnostics)
      : text_(source.text()),
        bytes_(source.text().c_str()),
        dialect_(dialect),
        broken_strings_(broken_strings),
        layout_(layout),
        diagnostics_(diagnostics) {}

  Tokens run();

 private:
  // Thrown, after reporting, when the rest of a line cannot be read.
  struct AbandonLine {};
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

  // Errors, lines, operators and names: lexer.cpp.
  void report(Range range, std::string message, std::optional<Fix> fix = {});
  [[noreturn]] void abandon(Range range, std::string message);
  void exceed(std::string_view what, int limit);
  void read_comment();
  Indentation read_indentation();
  bool start_line();
  bool stray_space() const;
  void indent_to(Indentation width);
  void read_line();
  void skip_blanks();
  void note_line_break();
  void unclosed_bracket();
  void open_bracket(TokenType type);
  void close_bracket(TokenType type);
  void take_operator(TokenType type, std::uint32_t size);
  void take_either(char second, TokenType pair, TokenType single);
  void read_token();
  void read_stray();
  void read_name();
  void read_quoted_name();
  void read_unicode();
  char superscript() const;
  void read_superscripts();

  // Numbers and strings: lex_literals.cpp.
  void skip_digits(int base);
  TokenType skip_decimal();
  void read_number();
  bool check_decimal(Range range);
  bool at_closing(const Opening& opening) const;
  void step_in_string(const Opening& opening, std::uint32_t begin);
  void read_string(std::uint32_t begin);
  void read_format_string(const Opening& opening, std::uint32_t begin);
  void read_format_parts(const Opening& opening, std::uint32_t begin, int nesting);
  void read_field(const Opening& opening, std::uint32_t begin, int nesting);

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

}  // namespace eml
