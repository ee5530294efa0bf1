#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/function_ref.h"
#include "syntax/tokenize.h"

namespace eml {

// The numbers of Python's `token` module. Those between Dedent and Operator are the operators.
enum class ScannedType : std::uint8_t {
  End,
  Name,
  Number,
  String,
  Newline,
  Indent,
  Dedent,
  Operator = 55,
  FormatStart = 59,
  FormatText,
  FormatEnd,
  TemplateStart,
  TemplateText,
  TemplateEnd,
  Comment,
  BlankLine,
};

struct Scanned {
  ScannedType type;
  Range range;
};

struct ScanFault {
  enum class Cause : std::uint8_t { Token, Indentation, Backslash, EndOfText };

  PythonFault fault;
  Cause cause = Cause::Token;
  bool is_cut_short = false;  // more text could put it right
};

// Cuts Python into the tokens that CPython reports, and stops at the first fault, in CPython's words. It asks for
// a line only when it needs one. The parser has its own Lexer, which reads a whole file and carries on after faults.
class PythonScanner {
 public:
  // Appends one line, or returns false at the end.
  using ReadLine = FunctionRef<bool(std::string&)>;

  // A lenient scanner also gives comments and blank lines, and passes over faults that leave the tokens clear.
  explicit PythonScanner(bool is_lenient) : is_lenient_(is_lenient) {}

  // Empty at a fault.
  std::optional<Scanned> next(ReadLine read_line);

  const ScanFault& fault() const { return fault_; }
  std::string_view text(Range range) const {
    return std::string_view(text_).substr(range.begin, range.end - range.begin);
  }
  std::uint32_t line_count() const { return static_cast<std::uint32_t>(line_starts_.size()); }
  std::uint32_t line_of(std::uint32_t offset) const;
  // From the start of a line to the end of all that was read, without a line break that the scanner added.
  Range rest_from(std::uint32_t line) const;
  bool has_added_line_break() const { return has_added_line_break_; }
  bool is_at_end() const { return is_drained_ && at_ == text_.size(); }
  bool is_in_format_string() const { return !formats_.empty(); }
  // Where the innermost open bracket is.
  std::optional<std::uint32_t> open_bracket() const;

 private:
  struct Stop {};
  struct Indentation {
    std::uint32_t columns = 0;
    std::uint32_t characters = 0;
  };
  struct FormatString {
    Opening opening;
    std::uint32_t begin = 0;
    std::size_t brackets = 0;  // that were open before it
    std::size_t fields = 0;    // open inside one another
    bool is_in_text = true;
  };
  static constexpr int kEnd = -1;

  // The current byte, reading a line if need be. Look-ahead stays within the line.
  int current();
  char ahead(std::uint32_t count) const { return at_ + count < text_.size() ? text_[at_ + count] : '\0'; }
  Scanned since(std::uint32_t begin, ScannedType type) const { return {type, {begin, at_}}; }
  [[noreturn]] void stop(std::string message, Range range, ScanFault::Cause cause = ScanFault::Cause::Token);
  [[noreturn]] void stop_at(std::uint32_t offset, std::string message) { stop(std::move(message), {offset, offset}); }
  [[noreturn]] void stop_in_indentation(PythonFault::Type type, std::string message);
  std::string in_format(std::string_view message) const;

  Scanned scan();
  std::optional<Scanned> scan_code();
  void start_line();
  void indent_to(Indentation width);
  void join_lines();
  std::optional<Scanned> line_break(std::uint32_t begin);
  Scanned name();
  void check_name(Range range);
  void check_prefix(Range range);
  Scanned symbol();
  void close_bracket();

  // scan_literals.cpp
  Scanned number();
  void digits(int base, std::string_view noun);
  void end_number(std::string_view noun);
  Scanned string(std::uint32_t begin);
  bool at_closing(const Opening& opening);
  void step_in_string(const Opening& opening, std::uint32_t begin);
  [[noreturn]] void stop_unterminated(const Opening& opening, std::uint32_t begin);
  std::optional<Scanned> format_text();

  bool is_lenient_;
  const ReadLine* read_line_ = nullptr;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  std::uint32_t at_ = 0;
  bool is_drained_ = false;
  bool has_added_line_break_ = false;
  bool is_at_line_start_ = true;
  bool is_blank_line_ = false;
  int pending_indents_ = 0;
  std::vector<Indentation> indents_{{}};
  std::vector<std::uint32_t> brackets_;
  std::vector<FormatString> formats_;
  ScanFault fault_;
};

}  // namespace eml
