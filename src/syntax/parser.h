#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "base/limits.h"
#include "syntax/layout.h"
#include "syntax/parse.h"
#include "syntax/tokenize.h"
#include "syntax/tree.h"

namespace eml {

// Recursive descent over both dialects. Its methods are spread over the parse_*.cpp files; use parse.h.
class Parser {
 public:
  Parser(const Source& source, Dialect dialect, const std::vector<Token>& tokens, Arena& arena, Layout& layout,
         Diagnostics& diagnostics)
      : source_(source),
        dialect_(dialect),
        first_token_(tokens.data()),
        token_(tokens.data()),
        arena_(arena),
        layout_(layout),
        diagnostics_(diagnostics) {}

  Node* module(Goal goal);

 private:
  using Type = TokenType;
  // Thrown after reporting: the first gives up a statement, the second the file.
  struct AbandonStatement {};
  struct AbandonFile {};

  // The expression that was finished last, which often explains a fault in the token after it.
  struct Finished {
    Node* node = nullptr;
    const Token* start = nullptr;
    const Token* end = nullptr;
    bool may_be_named = false;  // `:=` could have stood there
  };

  // Spends part of limits::kNestingBudget while it lives.
  class Nested {
   public:
    Nested(Parser& parser, int cost) : parser_(parser), cost_(cost) {
      if (parser.nesting_ + cost > limits::kNestingBudget) parser.exceed("the program is nested too deeply here");
      parser.nesting_ += cost;
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { parser_.nesting_ -= cost_; }

   private:
    Parser& parser_;
    int cost_;
  };
  static constexpr int kBlockCost = 8;
  static constexpr int kBracketCost = 29;

  // Tokens and errors: parse.cpp.
  bool is_eml() const { return dialect_ == Dialect::Eml; }
  bool at(Type type) const { return token_->type == type; }
  // Looks past the current token, which must not be End.
  bool next_is(Type type) const { return token_[1].type == type; }
  bool accept(Type type) { return at(type) && (++token_, true); }
  const Token& expect(Type type, std::string_view wanted) {
    if (!at(type)) unexpected(wanted);
    return *token_++;
  }
  bool is_word(const Token& token, std::string_view word) const {
    return token.type == Type::Name && source_.text(token.range) == word;
  }
  std::uint32_t here() const { return token_->range.begin; }
  Range since(std::uint32_t begin) const { return {begin, token_[-1].range.end}; }
  static std::uint32_t display_flag(const Token& token) { return token.is_unicode ? kDisplayForm : 0U; }
  std::string written(Range range) const { return std::string(source_.text(range)); }
  void report(Range range, std::string message, std::optional<Fix> fix = {});
  [[noreturn]] void fail(Range range, std::string message, std::optional<Fix> fix = {});
  [[noreturn]] void unexpected(std::string_view wanted);
  [[noreturn]] void exceed(std::string message);
  void check_chain(std::size_t length);
  void lone_expression(Goal goal);

  // CPython's wording for the fault that is reported next: python/wording.cpp.
  Parser& worded(std::string message, Range range);
  Parser& worded(std::string message, PythonFault::Type type = PythonFault::Type::Syntax);  // at the current token
  static std::string python_noun(const Node* node);
  Node* look_ahead(Node* (Parser::*rule)(), std::size_t skipped = 0);
  const Token* line_start(const Token* token) const;
  const Token* open_bracket() const;
  void word_lexical_fault(Range range);
  void word_unexpected_token();
  bool word_after_expression();
  bool word_second_expression(Node* first);
  bool word_misplaced_equal(Node* left, const Token* start);
  bool word_missing_expression();
  void word_header();
  void word_missing_block();
  void word_late_positional(Node* argument, const Token* start, bool follows_mapping);
  void word_bad_assignment(Node* target, const Finished& first);
  void word_bad_escape(Range escape, Range literal, bool is_bytes, std::string_view reason);
  void word_in_field(const Opening& opening, std::string_view message);

  // Nodes. A list is gathered on `stack_` above a mark, and taken off whole.
  Node* make(Kind kind, std::uint32_t begin, std::initializer_list<Node*> children = {}, Op op = Op::None,
             std::uint32_t flags = 0);
  Node* make_items(Kind kind, std::uint32_t begin, std::size_t mark, std::uint32_t flags = 0);
  Node* take_list(std::size_t mark);
  std::string_view name_text(const Token& token);
  Node* named(Node* node, const Token& name);
  Node* name();
  // Calls `item` for each entry of a list with commas, up to and including `closer`. Gives kTrailingComma or 0.
  template <typename Item>
  std::uint32_t separated(Type closer, const Item& item) {
    const Nested nested(*this, 1);
    bool comma = false;
    while (!at(closer)) {
      item();
      comma = accept(Type::Comma);
      if (!comma) break;
    }
    expect(closer, closer == Type::RightParen     ? "',' or ')'"
                   : closer == Type::RightBracket ? "',' or ']'"
                   : closer == Type::RightBrace   ? "',' or '}'"
                                                  : "',' or ':'");
    return comma ? kTrailingComma : 0U;
  }

  // Blocks and compound statements: parse_blocks.cpp.
  void statements_until(Type end);
  void recover();
  void statement();
  Node* block();
  Node* clause(Type keyword);
  Node* make_compound(Kind kind, std::uint32_t begin, std::initializer_list<Node*> children, std::uint32_t flags = 0);
  Node* if_statement();
  Node* while_statement();
  Node* for_statement();
  Node* try_statement();
  Node* except_clause(bool starred);
  Node* with_statement();
  bool at_bracketed_with_items() const;
  Node* with_item();
  Node* definition();
  Node* function_definition(std::uint32_t begin, Node* decorators);
  Node* class_definition(std::uint32_t begin, Node* decorators);
  Node* parameters(Type closer);
  Node* parameter(Kind kind, Op op, bool annotated);
  Node* type_parameters();
  bool at_match_statement() const;
  bool at_misspelled_elif() const;
  bool line_ends_in_colon() const;
  Node* match_statement();

  // Simple statements: parse_statements.cpp.
  void simple_statements();
  bool at_statement_end() const { return at(Type::Newline) || at(Type::Semicolon); }
  Node* simple_statement();
  Node* keyword_statement();
  Node* import_statement();
  Node* from_import_statement();
  std::string dotted_name();
  Node* alias(bool dotted);
  Node* name_after_as(std::string_view before, std::string_view after);
  bool at_type_alias() const;
  Node* overlay();
  Node* eml_statement();
  Node* python_statement();
  Node* statement_from(Node* first, std::uint32_t begin);
  Node* bind(Node* value, std::uint32_t begin);
  static std::vector<const Token*> assignment_parts(const Token* first, const Token* end);
  std::optional<Diagnostic> python_assignment_at(const Token* first) const;
  void check_target(Node* target, std::string_view action);
  void check_single_target(Node* target, std::string_view action);

  // Operators: parse_expressions.cpp.
  bool at_expression() const;
  Node* assigned_value();
  Node* yield_expression();
  Node* expression_list(Node* (Parser::*item)());
  Node* star_expression();
  Node* star_named_expression();
  Node* star_target();
  Node* starred(Node* (Parser::*operand)());
  Node* named_expression();
  Node* expression();
  Node* conditional();
  Node* expression_before_equal();
  Node* conditional_from(Node* test, std::uint32_t begin, Node* (Parser::*otherwise)());
  Node* comprehension_operand();
  Node* lambda();
  Node* disjunction() { return boolean(Op::Or); }
  Node* boolean(Op op);
  Node* inversion();
  Node* comparison();
  Op comparison_operator() const;
  static Op binary_operator(Type type);
  bool at_xor_assignment() const;
  Node* bitwise_or();
  Node* binary(int lowest);
  Node* factor();
  Node* power();
  Node* raised(Node* base, std::uint32_t begin);
  bool at_output();

  // Primaries and displays: parse_primaries.cpp.
  Node* primary();
  Node* atom();
  Node* number();
  Node* bracketed(Node* (Parser::*contents)());
  Node* parenthesized();
  Node* list_display();
  Node* brace_display();
  Node* dict_item();
  Node* sum();
  Node* matrix();
  bool at_comprehension() const { return at(Type::For) || (at(Type::Async) && next_is(Type::For)); }
  Node* comprehensions();
  Node* comprehension(std::uint32_t begin, std::uint32_t flags);
  Node* comprehension_of(Kind kind, Node* element, std::uint32_t begin, Type closer);
  Node* call(Node* callee, std::uint32_t begin);
  Node* argument(std::uint32_t opener);
  Node* subscript_index();
  Node* slice();

  // String literals: parse_strings.cpp.
  // Text that is gathered until a field follows, because more may join it.
  struct Pending {
    std::string text;
    std::optional<Range> range;
    std::uint32_t flags = 0;

    void cover(Range more) { range = {range ? range->begin : more.begin, more.end}; }
  };
  Node* strings();
  void decode(std::string& out, Range range, const Opening& opening, bool doubled_braces);
  std::uint32_t decode_escape(std::string& out, std::uint32_t at, Range literal, bool is_bytes);
  void note_unknown_escape(Range escape, Range literal);
  void format_parts(Pending& pending, const Opening& opening, bool doubled_braces);
  void flush_text(Pending& pending);
  void field(Pending& pending, const Opening& opening);
  Op conversion(const Opening& opening);
  std::string without_comments(Range range) const;

  // Patterns: parse_patterns.cpp.
  Node* match_case();
  Node* pattern();
  Node* star_pattern();
  Node* closed_pattern();
  Node* literal_or_dotted_name();
  Node* signed_number();
  Node* capture_name();
  Node* sequence_pattern();
  Node* mapping_pattern();
  Node* class_pattern(Node* callee);

  const Source& source_;
  Dialect dialect_;
  const Token* first_token_;
  const Token* token_;
  Arena& arena_;
  Layout& layout_;
  Diagnostics& diagnostics_;
  std::vector<Node*> stack_;
  const Token* statement_start_ = nullptr;
  Finished last_expression_;
  PythonFault wording_;
  bool is_looking_ahead_ = false;
  int nesting_ = 0;
  bool equal_compares_ = true;  // false where `=` brings a default: `def f(a: int = 0)`
};

}  // namespace eml
