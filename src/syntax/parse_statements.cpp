// Simple statements, where the two dialects differ most.
#include <algorithm>

#include "syntax/parser.h"

namespace eml {
namespace {

std::string_view description_of(const Node* node) {
  switch (node->kind) {
    case Kind::Call: return "a call";
    case Kind::Compare: return "a comparison";
    case Kind::Tuple: return "a tuple";
    case Kind::List: return "a list";
    case Kind::Starred: return "a starred name";
    case Kind::True: return "True";
    case Kind::False: return "False";
    case Kind::None: return "None";
    default: return node->count == 0 ? "a literal" : "an expression";
  }
}

bool is_single_target(const Node* node) {
  return node->is(Kind::Name) || node->is(Kind::Attribute) || node->is(Kind::Subscript);
}

// Whether an expression statement reads as Python's `x = 5` or `a, b = b, a`.
bool looks_like_assignment(const Node* node) {
  if (node->has(kParenthesized)) return false;
  if (node->is(Kind::Tuple)) return std::ranges::any_of(node->children(), looks_like_assignment);
  return node->is(Kind::Compare) && node->comparisons().front()->has(kNotation);
}

}  // namespace

void Parser::simple_statements() {
  do {
    stack_.push_back(simple_statement());
  } while (accept(Type::Semicolon) && !at(Type::Newline));
  expect(Type::Newline, "the end of the line");
}

Node* Parser::simple_statement() {
  if (Node* node = keyword_statement()) return node;
  if (at_type_alias()) {
    const std::uint32_t begin = token_++->range.begin;
    Node* target = name();
    Node* type_params = type_parameters();
    expect(Type::Equal, "'='");
    return make(Kind::TypeAlias, begin, {target, type_params, expression()});
  }
  if (!is_eml()) return python_statement();

  const Token* first = statement_start_ = token_;
  const std::size_t reported = diagnostics_.size();
  try {
    Node* node = eml_statement();
    if (!at_statement_end()) unexpected("the end of the line");
    if (node->is(Kind::Expr) && looks_like_assignment(node->value())) {
      fail(node->range, "'=' compares; assign with 'value => target'");
    }
    return node;
  } catch (const AbandonStatement&) {
    std::optional<Diagnostic> habit = diagnostics_.size() > reported ? python_assignment_at(first) : std::nullopt;
    // Another error with a fix of its own, such as Python's conditional, is a second mistake.
    if (habit && !diagnostics_.back().fix) diagnostics_.pop_back();
    if (habit) diagnostics_.push_back(std::move(*habit));
    throw;
  }
}

// Where each target starts, and then the value, if the tokens are read as Python's assignment.
std::vector<const Token*> Parser::assignment_parts(const Token* first, const Token* end) {
  std::vector<const Token*> starts{first};
  int depth = 0;
  for (const Token* token = first; token != end && (depth > 0 || token->type != Type::Lambda); ++token) {
    depth += token->bracket_step();
    if (depth == 0 && token->type == Type::Equal && token != starts.back() && token + 1 != end)
      starts.push_back(token + 1);
  }
  return starts;
}

// The error for a statement that starts at `first` and is written as Python's assignment, if it is.
std::optional<Diagnostic> Parser::python_assignment_at(const Token* first) const {
  const Token* token = first;
  for (; token->type != Type::Newline && token->type != Type::Semicolon && token->type != Type::End; ++token) {
    if (token->type == Type::Bind) return std::nullopt;
  }
  const std::vector<const Token*> starts = assignment_parts(first, token);
  if (starts.size() == 1) return std::nullopt;
  std::string fixed = written({starts.back()->range.begin, token[-1].range.end});
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    fixed += " => " + written({starts[i]->range.begin, starts[i + 1][-2].range.end});
  }
  constexpr std::size_t kLongestQuoted = 60;
  const bool is_short = fixed.size() <= kLongestQuoted && fixed.find('\n') == std::string::npos;
  return Diagnostic{Code::Parse, starts[1][-1].range,
                    "'=' compares and never assigns; write `" + (is_short ? fixed : "value => target") + "`",
                    Fix{{first->range.begin, token[-1].range.end}, fixed}};
}

Node* Parser::keyword_statement() {
  const std::uint32_t begin = here();
  const std::size_t mark = stack_.size();
  switch (token_++->type) {
    case Type::Pass: return make(Kind::Pass, begin);
    case Type::Break: return make(Kind::Break, begin);
    case Type::Continue: return make(Kind::Continue, begin);
    case Type::Import: return import_statement();
    case Type::From: return from_import_statement();
    case Type::Return:
      return make(Kind::Return, begin, {at_statement_end() ? nullptr : expression_list(&Parser::star_expression)});
    case Type::Raise: {
      Node* exception = at_statement_end() ? nullptr : expression();
      return make(Kind::Raise, begin, {exception, accept(Type::From) ? expression() : nullptr});
    }
    case Type::Assert: return make(Kind::Assert, begin, {expression(), accept(Type::Comma) ? expression() : nullptr});
    case Type::Del:
      do {
        stack_.push_back(bitwise_or());
        check_target(stack_.back(), "delete");
      } while (accept(Type::Comma) && !at_statement_end());
      return make(Kind::Delete, begin, {take_list(mark)});
    case Type::Global:
    case Type::Nonlocal: {
      const Kind kind = token_[-1].type == Type::Global ? Kind::Global : Kind::Nonlocal;
      do {
        stack_.push_back(name());
      } while (accept(Type::Comma));
      return make_items(kind, begin, mark);
    }
    default: --token_; return nullptr;
  }
}

std::string Parser::dotted_name() {
  std::string dotted(name_text(expect(Type::Name, "a module's name")));
  while (accept(Type::Dot)) {
    dotted += '.';
    dotted += name_text(expect(Type::Name, "a name"));
  }
  return dotted;
}

// The two texts go around what was written instead of a plain name, in CPython's wording.
Node* Parser::name_after_as(std::string_view before, std::string_view after) {
  const bool is_plain =
      at(Type::Name) && !next_is(Type::Dot) && !next_is(Type::LeftBracket) && !next_is(Type::LeftParen);
  if (const Node* other = is_plain ? nullptr : look_ahead(&Parser::expression)) {
    worded(std::string(before) + python_noun(other) + std::string(after), other->range);
  }
  return name();
}

Node* Parser::alias(bool dotted) {
  const Token* first = token_;
  Node* target = name();
  std::string_view text = target->text;
  if (dotted && at(Type::Dot)) {
    token_ = first;
    text = arena_.keep(dotted_name());
  }
  const bool renamed = accept(Type::As);
  if (renamed) target = name_after_as("cannot use ", " as import target");
  Node* node = make(Kind::Alias, first->range.begin, {target}, Op::None, renamed ? kRenamed : 0U);
  node->text = text;
  return node;
}

Node* Parser::import_statement() {
  const std::uint32_t begin = token_[-1].range.begin;
  const std::size_t mark = stack_.size();
  if (at(Type::Newline)) worded("Expected one or more names after 'import'");
  do {
    stack_.push_back(alias(true));
  } while (accept(Type::Comma));
  if (at(Type::From) && next_is(Type::Name)) {
    const Token* last = token_ + 1;
    while (last[1].type == Type::Dot && last[2].type == Type::Name) last += 2;
    worded("Did you mean to use 'from ... import ...' instead?", {begin, last->range.end});
  }
  return make_items(Kind::Import, begin, mark);
}

Node* Parser::from_import_statement() {
  const std::uint32_t begin = token_[-1].range.begin;
  std::string module;
  while (at(Type::Dot) || at(Type::Ellipsis)) module += source_.text(token_++->range);
  if (module.empty() || !at(Type::Import)) module += dotted_name();
  expect(Type::Import, "'import'");
  const std::size_t mark = stack_.size();
  std::uint32_t flags = 0;
  if (accept(Type::Star)) {
    stack_.push_back(make(Kind::Alias, token_[-1].range.begin, {nullptr}));
    stack_.back()->text = "*";
  } else if (accept(Type::LeftParen)) {
    if (at(Type::RightParen)) unexpected("a name");
    flags = separated(Type::RightParen, [&] { stack_.push_back(alias(false)); });
  } else {
    do {
      if (at(Type::Newline)) {
        worded(stack_.size() == mark ? "Expected one or more names after 'import'"
                                     : "trailing comma not allowed without surrounding parentheses");
      }
      stack_.push_back(alias(false));
    } while (accept(Type::Comma));
  }
  Node* node = make_items(Kind::ImportFrom, begin, mark, flags);
  node->text = arena_.keep(module);
  return node;
}

bool Parser::at_type_alias() const {
  if (!is_word(*token_, "type") || !next_is(Type::Name)) return false;
  if (is_eml() && is_word(token_[1], "xor") && token_[1].range.end == token_[2].range.begin &&
      token_[2].type == Type::Equal) {
    return false;
  }
  return token_[2].type == Type::Equal || token_[2].type == Type::LeftBracket;
}

// `x^+v` and its kin, or null if the statement is something else.
Node* Parser::overlay() {
  if (!at(Type::Name) || !next_is(Type::Caret)) return nullptr;
  const Token* first = token_;
  const Op op = binary_operator(first[2].type);
  if (op != Op::Add && op != Op::Subtract && op != Op::Multiply && op != Op::Divide && op != Op::Modulo) return nullptr;
  const Type opener = first[3].type;
  if (op == Op::Add && opener == Type::LeftParen) return nullptr;

  Node* target = name();
  token_ += 2;
  Node* value = assigned_value();
  if (op == Op::Subtract && (opener == Type::Integer || opener == Type::Float) && !at_statement_end()) {
    token_ = first;  // `x^-1 => y` is a power
    return nullptr;
  }
  const std::uint32_t flags = kNotation | display_flag(first[1]);
  if (op == Op::Add && opener == Type::LeftBracket) {
    return make(Kind::Assign, first->range.begin, {value, arena_.sequence({target})}, Op::None, flags);
  }
  return make(Kind::Overlay, first->range.begin, {target, value}, op, flags);
}

Node* Parser::eml_statement() {
  if (Node* node = overlay()) return node;
  const std::uint32_t begin = here();
  Node* first = assigned_value();
  if (at(Type::Bind)) return bind(first, begin);
  if (!at(Type::Caret)) return statement_from(first, begin);

  if (first->is(Kind::Starred)) fail(first->range, "'^0' prints one value; write print(*values)");
  const std::uint32_t flags = kNotation | display_flag(*token_);
  token_ += 2;
  Node* end = nullptr;
  if (accept(Type::LeftParen)) {
    end = named_expression();
    expect(Type::RightParen, "')'");
  }
  return make(Kind::Output, begin, {first, end}, Op::None, flags);
}

Node* Parser::bind(Node* value, std::uint32_t begin) {
  const std::uint32_t flags = display_flag(*token_);
  const std::size_t mark = stack_.size();
  while (accept(Type::Bind)) {
    Node* target = expression_list(&Parser::star_expression);
    if (stack_.size() == mark && accept(Type::Colon)) {
      check_single_target(target, "annotate");
      return make(Kind::AnnAssign, begin, {value, target, expression()}, Op::None, flags);
    }
    check_target(target, "assign to");
    stack_.push_back(target);
  }
  return make(Kind::Assign, begin, {value, take_list(mark)}, Op::None, flags);
}

Node* Parser::python_statement() {
  const std::uint32_t begin = here();
  Node* last = assigned_value();
  if (!at(Type::Equal)) return statement_from(last, begin);
  const std::size_t mark = stack_.size();
  const Finished first = last_expression_.end == token_ ? last_expression_ : Finished{};
  while (at(Type::Equal)) {
    if (!is_single_target(last)) word_bad_assignment(last, first);
    ++token_;
    if (at(Type::Greater))
      fail({token_[-1].range.begin, token_->range.end}, "'=>' is EML, and this file is read as Python");
    check_target(last, "assign to");
    wording_ = {};
    stack_.push_back(last);
    last = assigned_value();
  }
  return make(Kind::Assign, begin, {last, take_list(mark)});
}

// The statements that both dialects begin with a target or an expression.
Node* Parser::statement_from(Node* first, std::uint32_t begin) {
  if (at(Type::AugmentedAssign) || at_xor_assignment()) {
    const Token& sign = *token_;
    if (sign.operation == Type::Caret) fail(sign.range, "write `xor=` for Python's '^='", Fix{sign.range, "xor="});
    check_single_target(first, "update");
    const bool is_word = at(Type::Name);
    token_ += is_word ? 2 : 1;
    return make(Kind::AugAssign, begin, {first, assigned_value()},
                is_word ? Op::BitXor : binary_operator(sign.operation), display_flag(sign));
  }
  if (!accept(Type::Colon)) return make(Kind::Expr, begin, {first});
  if (at(Type::Newline))
    worded("invalid syntax").fail(token_[-1].range, "unexpected ':' at the end of a statement that opens no block");
  check_single_target(first, "annotate");
  Node* annotation = expression_before_equal();
  Node* value = !is_eml() && accept(Type::Equal) ? assigned_value() : nullptr;
  return make(Kind::AnnAssign, begin, {value, first, annotation});
}

void Parser::check_target(Node* target, std::string_view action) {
  if (target->is(Kind::Tuple) || target->is(Kind::List)) {
    for (Node* item : target->children()) check_target(item, action);
  } else if (target->is(Kind::Starred) && action != "delete") {
    check_target(target->value(), action);
  } else {
    check_single_target(target, action);
  }
}

void Parser::check_single_target(Node* target, std::string_view action) {
  if (is_single_target(target)) return;
  const std::string noun = python_noun(target);
  if (action == "update") {
    worded("'" + noun + "' is an illegal expression for augmented assignment", target->range);
  } else if (action == "annotate") {
    const bool is_many = target->is(Kind::Tuple) || target->is(Kind::List);
    const bool is_bare_tuple = target->is(Kind::Tuple) && !target->has(kParenthesized);
    worded(is_many ? "only single target (not " + noun + ") can be annotated" : "illegal target for annotation",
           (is_bare_tuple ? target->slots[0] : target)->range);
  } else if (wording_.message.empty()) {
    worded("cannot " + std::string(action) + " " + noun, target->range);
  }
  fail(target->range, "cannot " + std::string(action) + " " + std::string(description_of(target)));
}

}  // namespace eml
