#include <algorithm>
#include <set>

#include "analysis/builtin_names.h"
#include "lsp/features.h"
#include "report/symbols.h"
#include "syntax/characters.h"

namespace eml::lsp {
namespace {

enum class ItemKind : std::uint8_t { Function = 3, Field = 5, Variable = 6, Class = 7, Keyword = 14, Operator = 24 };

// Those that are not in the table of symbols.
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"in",    "SUM",      "return", "async", "if",     "elif",    "else",   "while", "for",
     "break", "continue", "import", "try",   "except", "finally", "raise",  "as",    "class",
     "pass",  "with",     "assert", "case",  "del",    "from",    "global", "is",    "lambda",
     "match", "nonlocal", "xor",    "yield", "False",  "None",    "True"});

Json item(std::string_view label, ItemKind kind) {
  return Json::object({{"label", label}, {"kind", static_cast<int>(kind)}});
}

// The width of a line's indentation, or npos for a line with no code.
std::size_t indentation_of(std::string_view line) {
  const std::size_t first = line.find_first_not_of(" \t");
  return first != std::string_view::npos && line[first] == '#' ? std::string_view::npos : first;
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

void add_names(const Program& program, std::uint32_t offset, Json& items) {
  const Scope* innermost = program.scopes->module();
  for (const Scope& scope : program.scopes->scopes()) {
    if (scope.parent && is_inside(program.source, scope.node, offset)) innermost = &scope;
  }
  std::set<std::string_view> seen;
  for (const Scope* scope = innermost; scope; scope = scope->parent) {
    if (scope->kind == ScopeKind::Class && scope != innermost) continue;
    for (const Symbol* symbol : scope->symbols) {
      const auto binding = std::ranges::find(symbol->references, Access::Write, &Reference::access);
      if (binding == symbol->references.end()) continue;
      const Node* node = binding->node;
      const std::string_view name = node->written_text();
      const ItemKind kind = node->is(Kind::FunctionDef) ? ItemKind::Function
                            : node->is(Kind::ClassDef)  ? ItemKind::Class
                                                        : ItemKind::Variable;
      if (seen.insert(name).second) items.push(item(name, kind));
    }
  }
  for (const auto names :
       {builtin_names(), program.temporal_use ? temporal_names() : std::span<const std::string_view>{}}) {
    for (const std::string_view name : names) {
      if (!name.starts_with('_') && !seen.contains(name))
        items.push(item(name, ItemKind::Function).add("detail", "builtin"));
    }
  }
}

// Types are not known, so these are all the attributes and class members that the file names.
Json members(const Program& program, std::uint32_t word) {
  std::set<std::string_view> names;
  walk(program.module, [&](const Node* node) {
    if (node->is(Kind::Attribute) && node->name_at != word && !node->value()->has(kBuiltin)) names.insert(node->text);
    return true;
  });
  for (const Symbol& symbol : program.scopes->symbols()) {
    if (symbol.owner->kind == ScopeKind::Class) names.insert(symbol.references.front().node->text);
  }
  Json items = Json::array();
  for (const std::string_view name : names) items.push(item(name, ItemKind::Field));
  return items;
}

}  // namespace

Json completion(const Document& document, const Json& params) {
  const Program& program = document.program();
  const std::string& text = program.source.text();
  const std::uint32_t offset = document.offset_of(params["position"]);
  std::uint32_t word = offset;
  while (word > 0 && is_ascii_name_character(text[word - 1])) --word;
  const char before = word > 0 ? text[word - 1] : ' ';
  if (before == '.') return members(program, word);

  Json items = Json::array();
  for (const report::NotationSymbol& symbol : report::symbol_table()) {
    if (symbol.symbol == "^+=") continue;
    const std::string documentation =
        std::string(symbol.description) + "\n\n```python\n" + std::string(symbol.python) + "\n```";
    Json entry = item(symbol.symbol, ItemKind::Operator);
    entry.add("detail", symbol.name)
        .add("documentation", Json::object({{"kind", "markdown"}, {"value", documentation}}));
    // The `^` or `@` that is already typed is part of what gets replaced.
    if (symbol.symbol.front() == before) entry.add("textEdit", document.edit_json({word - 1, offset}, symbol.symbol));
    if (!is_ascii(symbol.symbol.front())) entry.add("filterText", symbol.name);
    items.push(std::move(entry));
  }
  for (const std::string_view keyword : kKeywords) items.push(item(keyword, ItemKind::Keyword));
  add_names(program, offset, items);
  return items;
}

}  // namespace eml::lsp
