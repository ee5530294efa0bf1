#pragma once

#include <string>
#include <vector>

#include "syntax/precedence.h"
#include "translate/line.h"
#include "translate/translate.h"

namespace eml {

// The longest line that `compress` and `fmt` write, where they can break it.
inline constexpr int kLineWidth = 100;
// PEP 8's.
inline constexpr int kPythonLineWidth = 79;

struct PrintOptions {
  Dialect dialect = Dialect::Python;
  // Keeps the source's comments and blank lines. EML output also keeps its literals and parentheses, and is wrapped.
  bool keeps_layout = false;
  bool is_pretty = false;  // with keeps_layout: Python output does so too
  Symbols symbols = Symbols::AsWritten;
  std::vector<std::uint32_t>* line_map = nullptr;
};

inline bool is_string(const Node* node) {
  return node->is(Kind::String) || node->is(Kind::Bytes) || node->is(Kind::JoinedStr) || node->is(Kind::TemplateStr);
}

// Writes a tree of `program` in either dialect. Its methods are spread over the print_*.cpp files.
class Printer {
 public:
  Printer(const Program& program, const PrintOptions& options)
      : program_(program), source_(program.source), options_(options) {}

  std::string print_module(const Node* module);
  // With no final line break.
  std::string print_alone(const Node* node);

 private:
  bool is_eml() const { return options_.dialect == Dialect::Eml; }
  bool keeps_style() const { return options_.keeps_layout && (is_eml() || options_.is_pretty); }
  void put(std::string_view text) { line_.text += text; }
  void put(char c) { line_.text += c; }

  // Lines, comments and places to break: print_layout.cpp.
  void begin_line(std::uint32_t begin);
  void end_line(std::uint32_t anchor, std::uint32_t end);
  void end_header(std::uint32_t anchor, Nodes body);
  void write_line(std::string_view text, std::uint32_t source_line);
  void map_lines(std::uint32_t source_line);
  void blank_line();
  void blank_lines_before(std::uint32_t offset);
  bool has_comment_before(std::uint32_t offset) const;
  std::string_view comment_text(Range comment) const;
  void write_comment();
  void closing_comments(Nodes block);
  std::uint32_t colon_before(Nodes body) const;
  std::uint32_t clause_before(Nodes body) const;
  std::uint32_t next_token(std::uint32_t offset) const;
  bool marks_breaks() const { return options_.keeps_layout && unbroken_ == 0; }
  Break& mark(Break::Type type, std::uint32_t limit);
  // `limit` is where the source goes on: comments before it are placed here. An empty bracket is optional parentheses.
  void open(std::string_view bracket, std::uint32_t limit);
  void open_call(std::uint32_t limit);
  void close(std::string_view bracket, std::uint32_t limit, bool takes_comma = false, bool had_comma = false);
  void comma(std::uint32_t limit);
  void before_operator(Precedence precedence, std::uint32_t limit, std::string_view sign = "");
  // Nothing that `print` writes is broken over lines.
  template <typename Print>
  void unbroken(const Print& print) {
    ++unbroken_;
    print();
    --unbroken_;
  }

  // Statements: print_statements.cpp.
  void prologue(Nodes imports);
  void block(Nodes statements);
  void statement(const Node* node);
  void simple_statement(const Node* node);
  void assignment(const Node* node);
  void overlay(const Node* node, const Node* target, Op op);
  void output(const Node* node);
  void target(const Node* node);
  void import(const Node* node);
  void clause(std::string_view keyword, Nodes body);
  void conditional(const Node* node);
  void loop(const Node* node);
  void with(const Node* node);
  void attempt(const Node* node);
  void match(const Node* node);
  void definition(const Node* node);
  void parameters(Nodes params);
  void parameter(const Node* param);
  void type_parameters(const Node* node);

  // Expressions and patterns: print_expressions.cpp.
  void expression(const Node* node, Precedence lowest = Precedence::Test);
  void whole_expression(const Node* node, Precedence lowest);
  void parenthesized(const Node* node);
  void bare(const Node* node);
  void name(const Node* node);
  bool displays(const Node* node) const;
  void symbol(const Node* node, std::string_view ascii);
  void raised(const Node* node, std::string_view ascii);
  bool ends_in_superscript() const;
  void binary(const Node* node);
  void conditional_expression(const Node* node);
  void items(Nodes nodes, bool follows = false, Precedence lowest = Precedence::Named);
  void display(std::string_view brackets, const Node* node);
  void comprehension(std::string_view brackets, const Node* node);
  void generator(const Node* node);
  void arguments(const Node* node, std::uint32_t end);
  void subscript(const Node* node);
  void notation(const Node* node);
  void pattern(const Node* node);

  // String literals: print_strings.cpp.
  void string(const Node* node);
  bool needs_rewriting(const Node* field) const;
  bool has_raw_line_break(const Node* node) const;
  void copy_string(const Node* node, const std::vector<const Node*>& fields);
  void displace_field_comments(Range range);
  void rewritten_field(const Node* field);
  void escaped(std::string_view text, char quote, bool is_bytes, std::string_view braces);
  void format_parts(const Node* node, char quote, bool is_format);
  void field_value(const Node* value);

  const Program& program_;
  const Source& source_;
  PrintOptions options_;
  std::string out_;
  Line line_;
  std::vector<std::uint32_t> open_breaks_;
  std::vector<Range> displaced_;  // comments with no place inside the line, which go above it
  std::size_t next_comment_ = 0;
  std::size_t mapped_ = 0;  // how much of `out_` the line map covers
  int indent_ = 0;
  int unbroken_ = 0;
  int field_depth_ = 0;
  bool at_block_start_ = true;
  bool is_past_coding_lines_ = false;
};

}  // namespace eml
