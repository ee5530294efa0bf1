#include "tools/lsp/typing.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/characters.h"

namespace eml::lsp {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_any_of(char c, std::string_view characters) { return characters.find(c) != kNone; }

// The width of a line's indentation, or npos for a line with no code.
std::size_t indentation_of(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first != kNone && line[first] == '#' ? kNone : first;
}

// The statement being typed is not in the tree, so a body also takes in the deeper lines that follow it.
bool is_inside(const Source& source, const Node* node, std::uint32_t offset) {
  if (offset < node->range.begin) return false;
  if (offset <= node->range.end) return true;
  if (!node->is_statement()) return false;
  const std::size_t depth = indentation_of(source.line_text(source.line_of(node->range.begin)));
  const std::uint32_t last = source.line_of(offset);
  for (std::uint32_t line = source.line_of(node->range.end) + 1; line <= last; ++line) {
    if (indentation_of(source.line_text(line)) <= depth) return false;
  }
  return offset - source.line_range(last).begin > depth;
}

// The offset of the last character of the string that opens at `at`. One with a single quote ends with its line.
std::size_t string_end(std::string_view text, std::size_t at) {
  const std::string triple(3, text[at]);
  const std::string_view quote = text.substr(at, text.substr(at).starts_with(triple) ? 3 : 1);
  for (at += quote.size(); at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text.substr(at).starts_with(quote)) return at + quote.size() - 1;
    if (text[at] == '\n' && quote.size() == 1) return at - 1;
  }
  return text.size();
}

// A bracket that was left open further up ends before such a line.
bool starts_statement(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return std::ranges::any_of(std::array{"def ", "class ", "return ", "import ", "from ", "while ", "with ", "try:"},
                             [&](const char* word) { return line.starts_with(word); });
}

// Where the brackets that close just before `end` open.
std::uint32_t group_start(std::string_view text, std::uint32_t end) {
  for (int depth = 0; end > 0;) {
    const char c = text[--end];
    if (is_any_of(c, "\"'") && end > 0) {
      const std::size_t opening = text.rfind(c, end - 1);
      if (opening != kNone && text.find('\n', opening) > end) end = static_cast<std::uint32_t>(opening);
    }
    depth += is_any_of(c, ")]}") ? 1 : is_any_of(c, "([{") ? -1 : 0;
    if (depth == 0) break;
  }
  return end;
}

std::uint32_t expression_start(std::string_view text, std::uint32_t end) {
  while (end > 0) {
    if (is_any_of(text[end - 1], "\"'")) return word_start(text, group_start(text, end));
    if (is_any_of(text[end - 1], ")]}")) {
      end = group_start(text, end);
      if (text[end] == '(' && text.substr(0, end).ends_with("^+")) end -= 2;
      continue;
    }
    const std::uint32_t word = word_start(text, end);
    if (word == end || word == 0 || text[word - 1] != '.') return word;
    end = word - 1;
  }
  return end;
}

}  // namespace

std::uint32_t word_start(std::string_view text, std::uint32_t end) {
  while (end > 0) {
    std::uint32_t start = end - 1;
    while (start > 0 && continues_character(text[start])) --start;
    const std::string character = "a" + std::string(text.substr(start, end - start));
    if (name_end(character, 0, Dialect::Eml) != character.size()) break;
    end = start;
  }
  return end;
}

Typing typing_at(const Source& source, std::uint32_t offset) {
  const std::string_view text = source.text({0, offset});
  Typing typing;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto next = static_cast<std::uint32_t>(at + 1);
    if (c == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else if (c == '\\') {
      ++at;
    } else if (is_any_of(c, "\"'")) {
      at = string_end(text, at);
    } else if (is_any_of(c, "([{")) {
      typing.brackets.push_back({.at = next - 1, .item = next});
    } else if (is_any_of(c, "\n;") && (typing.brackets.empty() || starts_statement(text.substr(next)))) {
      typing = {.statement = next};
    } else if (is_any_of(c, ")]}") && !typing.brackets.empty()) {
      typing.brackets.pop_back();
    } else if (c == ',' && !typing.brackets.empty()) {
      ++typing.brackets.back().commas;
      typing.brackets.back().item = next;
    }
  }
  return typing;
}

const Scope* scope_at(const Program& program, std::uint32_t offset) {
  const Scope* innermost = program.scopes->module();
  for (const Scope& scope : program.scopes->scopes()) {
    if (scope.parent && scope.kind != ScopeKind::Annotation && is_inside(program.source, scope.node, offset))
      innermost = &scope;
  }
  return innermost;
}

Inferred value_before(Resolver& resolver, const Document& document, std::uint32_t end) {
  const Program& program = document.program();
  const Range range{expression_start(program.source.text(), end), end};
  const auto typed = parse_only(Source("", std::string(program.source.text(range))), program.dialect);
  const Nodes body = typed->module->body();
  if (body.size() != 1 || !body[0]->is(Kind::Expr)) return {};
  return resolver.infer_in(document, scope_at(program, end), body[0]->value());
}

}  // namespace eml::lsp
