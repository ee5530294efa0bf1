#include "syntax/parse.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "syntax/characters.h"
#include "syntax/encoding.h"
#include "syntax/parser.h"

namespace eml {
namespace {

struct Attempt {
  Node* module = nullptr;
  Layout layout;
  Diagnostics diagnostics;
  bool has_broken_string = false;
  bool has_unclosed_string = false;
};

Attempt attempt(const Source& source, Dialect dialect, BrokenStrings broken_strings, Arena& arena, Goal goal) {
  Attempt result;
  const Tokens tokens = tokenize(source, dialect, broken_strings, result.layout, result.diagnostics);
  result.has_broken_string = tokens.has_broken_string;
  result.has_unclosed_string = tokens.has_unclosed_string;
  result.layout.token_count = static_cast<std::uint32_t>(tokens.list.size());
  result.module = Parser(source, dialect, tokens.list, arena, result.layout, result.diagnostics).module(goal);
  return result;
}

// Python would decode such a file differently from us.
void refuse_other_encoding(const Source& source, Diagnostics& diagnostics) {
  for (const std::uint32_t number : {1, 2}) {
    const std::string_view line = trim(source.line_text(number));
    if (!line.empty() && !line.starts_with('#')) return;
    if (declares_other_encoding(line) && !std::ranges::all_of(source.text(), is_ascii)) {
      diagnostics.push_back({Code::Lex, source.line_range(number),
                             "the file declares an encoding other than UTF-8; save it as UTF-8, without this line"});
    }
  }
}

}  // namespace

Node* parse(const Source& source, Dialect dialect, Arena& arena, Layout& layout, Diagnostics& diagnostics,
            const ParseOptions& options) {
  if (std::optional<Diagnostic> fault = encoding_fault(source.text())) {
    diagnostics.push_back(std::move(*fault));
    return arena.make(Kind::Module, {}, {nullptr});
  }
  Attempt best = attempt(source, dialect, dialect == Dialect::Eml ? BrokenStrings::Allow : BrokenStrings::Refuse, arena,
                         options.goal);
  if (best.has_broken_string && !best.diagnostics.empty()) {
    // One missing quote turns all later strings inside out. Ending strings at their line finds the real fault.
    Attempt strict = attempt(source, dialect, BrokenStrings::Refuse, arena, options.goal);
    if (best.has_unclosed_string || strict.diagnostics.size() <= best.diagnostics.size()) best = std::move(strict);
  }
  layout = std::move(best.layout);
  diagnostics = std::move(best.diagnostics);
  if (dialect == Dialect::Python && !options.is_decoded) refuse_other_encoding(source, diagnostics);
  return best.module;
}

Node* Parser::module(Goal goal) {
  stack_.reserve(256);
  try {
    goal == Goal::Statements ? statements_until(Type::End) : lone_expression(goal);
  } catch (const AbandonFile&) {
    stack_.clear();
  }
  return arena_.make(Kind::Module, {0, static_cast<std::uint32_t>(source_.text().size())}, {take_list(0)});
}

void Parser::lone_expression(Goal goal) {
  const auto push = [&](Node* value) { stack_.push_back(arena_.make(Kind::Expr, value->range, {value})); };
  try {
    if (goal == Goal::Signature) {
      const std::uint32_t begin = expect(Type::LeftParen, "'('").range.begin;
      int stars = 0;
      const std::uint32_t flags = separated(Type::RightParen, [&] {
        const int own = at(Type::DoubleStar) ? 2 : at(Type::Star) ? 1 : 0;
        if (stars != 0 && own <= stars) unexpected("')'");
        stars = own;
        token_ += own == 0 ? 0 : 1;
        stack_.push_back(expression());
      });
      if (flags != 0) fail(token_[-1].range, "a signature cannot end with a comma");
      push(make_items(Kind::Tuple, begin, 0));
      expect(Type::ReturnArrow, "'->'");
    }
    push(goal == Goal::Signature ? expression() : expression_list(&Parser::expression));
    last_expression_ = {};
    expect(Type::Newline, "the end of the line");
    if (!at(Type::End)) unexpected("the end of the text");
  } catch (const AbandonStatement&) {
    stack_.clear();
  }
}

void Parser::report(Range range, std::string message, std::optional<Fix> fix) {
  if (diagnostics_.size() >= limits::kErrorsPerFile) throw AbandonFile{};
  diagnostics_.push_back({Code::Parse, range, std::move(message), std::move(fix), std::exchange(wording_, {})});
  if (diagnostics_.back().python.message.empty()) diagnostics_.back().python = {"invalid syntax", range};
}

void Parser::fail(Range range, std::string message, std::optional<Fix> fix) {
  // What the lexer reported on this line is the cause of whatever went wrong before it.
  const Token* token = token_;
  while (token->type != Type::Newline && token->type != Type::End && token->type != Type::Error) ++token;
  token->type == Type::Error ? word_lexical_fault(range) : report(range, std::move(message), std::move(fix));
  wording_ = {};
  throw AbandonStatement{};
}

void Parser::unexpected(std::string_view wanted) {
  constexpr std::uint32_t kLongestQuoted = 30;
  const Range range = token_->range;
  std::string found = "'" + written(range) + "'";
  if (at(Type::Newline)) {
    found = "the end of the line";
  } else if (at(Type::End) || at(Type::Dedent)) {
    found = "the end of the block";
  } else if (at(Type::Indent)) {
    found = "an indented line";
  } else if (at(Type::String) || at(Type::FormatStart) || at(Type::FormatText)) {
    found = "a string";
  } else if (at(Type::Caret)) {
    found = "'^0', which prints a whole statement";
  } else if (token_->is_keyword()) {
    found = "the keyword " + found;
  } else if (range.end - range.begin > kLongestQuoted) {
    found = at(Type::Name) ? "a name" : "a number";
  }
  if (!is_eml()) word_unexpected_token();
  std::optional<Fix> fix;
  if (wanted == "':'" && at(Type::Newline)) fix = Fix{{token_[-1].range.end, token_[-1].range.end}, ":"};
  fail(range, "expected " + std::string(wanted) + ", but found " + found, std::move(fix));
}

void Parser::exceed(std::string message) {
  diagnostics_.push_back({Code::Limit, token_->range, std::move(message)});
  throw AbandonFile{};
}

void Parser::check_chain(std::size_t length) {
  if (length <= limits::kTreeDepth) return;
  exceed("this expression chains more than " + std::to_string(limits::kTreeDepth) + " operations");
}

Node* Parser::make(Kind kind, std::uint32_t begin, std::initializer_list<Node*> children, Op op, std::uint32_t flags) {
  Node* node = arena_.make(kind, since(begin), children);
  check_chain(node->height);
  node->op = op;
  node->flags = flags;
  return node;
}

Node* Parser::make_items(Kind kind, std::uint32_t begin, std::size_t mark, std::uint32_t flags) {
  Node* node = arena_.make(kind, since(begin), Nodes(stack_).subspan(mark));
  node->flags = flags;
  stack_.resize(mark);
  return node;
}

Node* Parser::take_list(std::size_t mark) {
  Node* list = arena_.sequence(Nodes(stack_).subspan(mark));
  stack_.resize(mark);
  return list;
}

std::string_view Parser::name_text(const Token& token) {
  std::string_view text = source_.text(token.range);
  if (!token.is_quoted && !token.is_unicode) return text;
  if (token.is_quoted) text = text.substr(1, text.size() - 2);
  if (token.is_unicode) text = arena_.keep(normalise_name(text));
  if (keyword_type(text) != Type::Name) fail(token.range, "'" + std::string(text) + "' is a keyword, not a name");
  return text;
}

Node* Parser::named(Node* node, const Token& name) {
  node->text = name_text(name);
  node->name_at = name.range.begin;
  node->flags |= display_flag(name) | (name.is_quoted ? kQuoted : 0U);
  return node;
}

Node* Parser::name() {
  const Token& token = expect(Type::Name, "a name");
  return named(arena_.make(Kind::Name, token.range), token);
}

}  // namespace eml
