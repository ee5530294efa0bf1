// Diagnostics, quick fixes, hover, formatting, the outline and workspace symbols.
#include "tools/lsp/features.h"

#include <algorithm>

#include "base/text.h"
#include "syntax/characters.h"
#include "tools/report/statements.h"

namespace eml::lsp {
namespace {

constexpr int kHoverLines = 40;
constexpr std::size_t kMostSymbols = 1000;

enum class SymbolKind : std::uint8_t { Class = 5, Method = 6, Field = 8, Function = 12, Variable = 13 };

bool touches(Range a, Range b) { return a.begin <= b.end && b.begin <= a.end; }

std::string message_of(const Diagnostic& diagnostic) {
  return std::string(diagnostic.code_name()) + ": " + diagnostic.message;
}

Json diagnostic_json(const Document& document, const Diagnostic& diagnostic) {
  Json range = document.range_json(diagnostic.range);
  if (diagnostic.range.begin == diagnostic.range.end) {
    const std::string_view rest = std::string_view(document.source().text()).substr(diagnostic.range.begin);
    const int width = !rest.empty() && character_at(rest, 0).code > 0xFFFF ? 2 : 1;
    range.set("end", Json::object({{"line", range["start"]["line"]},
                                   {"character", range["start"]["character"].as_integer() + width}}));
  }
  return Json::object({{"range", range},
                       {"severity", diagnostic.is_error() ? 1 : 2},
                       {"source", "eml"},
                       {"message", message_of(diagnostic)}});
}

std::string fix_title(const Fix& fix) {
  constexpr std::size_t kLongest = 60;
  if (fix.replacement.empty()) return "Delete it";
  if (fix.replacement.find_first_not_of(' ') == std::string::npos) return "Use a plain space";
  const bool is_short = fix.replacement.size() <= kLongest && fix.replacement.find('\n') == std::string::npos;
  return is_short ? "Write " + fix.replacement : "Rewrite it as EML";
}

std::string first_lines(std::string code) {
  std::size_t end = 0;
  for (int line = 0; line < kHoverLines && end != std::string::npos; ++line) end = code.find('\n', end + 1);
  if (end != std::string::npos) code.replace(end, std::string::npos, "\n...");
  return code;
}

// Users' text in Markdown, where it must stay text.
std::string escaped(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>&").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

// How a name holds a query, the closest first.
enum class Match : std::uint8_t { Whole, Start, Part, Letters, None };

// `query` is in lower case.
Match match_of(std::string_view name, std::string_view query) {
  const std::string lower = ascii_lower(std::string(name));
  if (const std::size_t at = lower.find(query); at != std::string::npos)
    return at > 0 ? Match::Part : lower.size() > query.size() ? Match::Start : Match::Whole;
  for (const char c : lower) query.remove_prefix(query.starts_with(c) ? 1 : 0);
  return query.empty() ? Match::Letters : Match::None;
}

class Outline {
 public:
  // A flat outline has only the names that match `query`.
  Outline(const Document& document, bool is_hierarchical, std::string_view query = "")
      : document_(document), is_hierarchical_(is_hierarchical), query_(query) {}

  void add_members(const Node* owner, Json& into) {
    const bool in_class = owner->is(Kind::ClassDef);
    walk(owner->slot(Field::Body), [&](const Node* node) {
      if (node->is_definition()) {
        add(node, node,
            node->is(Kind::ClassDef) ? SymbolKind::Class
            : in_class               ? SymbolKind::Method
                                     : SymbolKind::Function,
            owner, into);
        return false;
      }
      if (node->has(kDeclares) && !owner->is(Kind::FunctionDef) && node->is_statement()) {
        walk(node->slot(node->is(Kind::Assign) ? Field::Targets : Field::Target), [&](const Node* name) {
          if (name->has(kDeclares)) add(name, node, in_class ? SymbolKind::Field : SymbolKind::Variable, owner, into);
          return true;
        });
      }
      return true;
    });
  }

 private:
  void add(const Node* named, const Node* statement, SymbolKind kind, const Node* owner, Json& into) {
    Json symbol = Json::object({{"name", named->written_text()}, {"kind", static_cast<int>(kind)}});
    if (!is_hierarchical_) {
      if (match_of(named->written_text(), query_) != Match::None) {
        symbol.add("location", document_.location_json(statement->range)).add("containerName", owner->text);
        into.push(std::move(symbol));
      }
      if (named == statement) add_members(named, into);
      return;
    }
    symbol.add("range", document_.range_json(statement->range));
    symbol.add("selectionRange", document_.range_json(written_name(document_.source().text(), named->name_at,
                                                                   document_.program().dialect)));
    Json children = Json::array();
    if (named == statement) add_members(named, children);
    into.push(std::move(symbol.add("children", std::move(children))));
  }

  const Document& document_;
  bool is_hierarchical_;
  std::string_view query_;
};

}  // namespace

Json diagnostics(const Document& document) {
  Json all = Json::array();
  for (const Diagnostic& diagnostic : document.program().diagnostics) all.push(diagnostic_json(document, diagnostic));
  return all;
}

Json code_actions(const Request& request) {
  const Document& document = request.document;
  const Range asked = document.range_of(request.params["range"]);
  Json actions = Json::array();
  for (const Diagnostic& diagnostic : document.program().diagnostics) {
    if (!diagnostic.fix || (!touches(asked, diagnostic.range) && !touches(asked, diagnostic.fix->range))) continue;
    const Json edits = Json::array({document.edit_json(diagnostic.fix->range, diagnostic.fix->replacement)});
    actions.push(Json::object({{"title", fix_title(*diagnostic.fix)},
                               {"kind", "quickfix"},
                               {"diagnostics", Json::array({diagnostic_json(document, diagnostic)})},
                               {"isPreferred", true},
                               {"edit", Json::object({{"changes", Json::object({{document.uri(), edits}})}})}}));
  }
  return actions;
}

Json hover(const Request& request) {
  const Document& document = request.document;
  const Program& program = document.program();
  const Node* statement = report::statement_at(program.module, request.offset());
  if (!statement) return nullptr;
  std::string text = fenced("python", first_lines(to_python(program, statement)));
  for (const Diagnostic& diagnostic : program.diagnostics) {
    if (!touches(statement->range, diagnostic.range)) continue;
    text += "\n\n" + std::string(diagnostic.code_name()) + ": " + escaped(diagnostic.message);
  }
  return Json::object({{"contents", Json::object({{"kind", "markdown"}, {"value", text}})},
                       {"range", document.range_json(statement->range)}});
}

Json formatting(const Request& request) {
  const Document& document = request.document;
  const Program& program = document.program();
  if (program.dialect != Dialect::Eml) return nullptr;
  const Translation formatted = format(program.source);
  if (!formatted.ok()) return nullptr;
  if (formatted.text == program.source.text()) return Json::array();
  return Json::array({document.edit_json(program.module->range, formatted.text)});
}

Json outline(const Document& document, bool is_hierarchical) {
  Json symbols = Json::array();
  Outline(document, is_hierarchical).add_members(document.program().module, symbols);
  return symbols;
}

Json workspace_symbols(Workspace& workspace, std::string_view query) {
  const std::string lower = ascii_lower(std::string(query));
  Json all = Json::array();
  for (const Document* document : workspace.project())
    Outline(*document, false, lower).add_members(document->program().module, all);
  Json closest = Json::array();
  for (const Match match : {Match::Whole, Match::Start, Match::Part, Match::Letters}) {
    for (const Json& symbol : all.items()) {
      if (closest.items().size() < kMostSymbols && match_of(symbol["name"].as_string(), lower) == match)
        closest.push(symbol);
    }
  }
  return closest;
}

}  // namespace eml::lsp
