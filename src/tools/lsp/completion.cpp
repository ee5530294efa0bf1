#include <algorithm>
#include <unordered_set>
#include <utility>

#include "analysis/builtin_names.h"
#include "base/split.h"
#include "base/text.h"
#include "syntax/characters.h"
#include "tools/lsp/features.h"
#include "tools/lsp/typing.h"
#include "tools/report/symbols.h"

namespace eml::lsp {
namespace {

enum class ItemKind : std::uint8_t {
  Method = 2,
  Function = 3,
  Field = 5,
  Variable = 6,
  Class = 7,
  Module = 9,
  Keyword = 14,
  Operator = 24
};

// Those that are not in the table of symbols.
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"in",    "SUM",      "return", "async", "if",     "elif",    "else",   "while", "for",
     "break", "continue", "import", "try",   "except", "finally", "raise",  "as",    "class",
     "pass",  "with",     "assert", "case",  "del",    "from",    "global", "is",    "lambda",
     "match", "nonlocal", "xor",    "yield", "False",  "None",    "True"});

Json item(std::string_view label, ItemKind kind) {
  return Json::object({{"label", label}, {"kind", static_cast<int>(kind)}});
}

// Gathers items, each name once.
class Completer {
 public:
  explicit Completer(const Request& request)
      : request_(request), document_(request.document), program_(document_.program()), resolver_(request.workspace) {}

  Json run() {
    const std::string& text = program_.source.text();
    const std::uint32_t offset = request_.offset();
    const std::uint32_t word = word_start(text, offset);
    const Typing typing = typing_at(program_.source, word);
    if (add_importable(program_.source.text({typing.statement, word}))) return std::move(items_);
    if (word > 0 && text[word - 1] == '.') {
      const Inferred owner = value_before(resolver_, document_, word - 1);
      add_members(owner);
      if (items_.items().empty()) add_any_members(word);
    } else {
      add_notation({word, offset});
      for (const std::string_view keyword : kKeywords) add(keyword, ItemKind::Keyword);
      add_names(offset);
      if (!typing.brackets.empty()) add_keyword_arguments(typing.brackets.back().at);
    }
    return std::move(items_);
  }

 private:
  void add(std::string_view name, ItemKind kind, std::string_view detail = "", const std::string& documentation = "") {
    if (!seen_.emplace(name).second) return;
    Json entry = item(name, kind);
    if (!detail.empty()) entry.add("detail", detail);
    if (!documentation.empty()) entry.add("documentation", documentation);
    // Private names go last.
    if (name.starts_with('_')) entry.add("sortText", "~" + std::string(name));
    items_.push(std::move(entry));
  }

  void add_binding(const Node* node, bool is_member) {
    const ItemKind kind = node->is(Kind::ClassDef)      ? ItemKind::Class
                          : node->is(Kind::FunctionDef) ? (is_member ? ItemKind::Method : ItemKind::Function)
                          : is_member                   ? ItemKind::Field
                                                        : ItemKind::Variable;
    add(node->written_text(), kind, "", node->is_definition() ? documentation_of(node) : "");
  }

  void add_variables(const Scope& scope) {
    for (const Symbol* symbol : scope.symbols) {
      if (const Node* binding = first_binding(*symbol)) add_binding(binding, false);
    }
  }

  void add_modules(const std::string& folder) {
    for (const std::string& name : request_.workspace.module_names(folder)) add(name, ItemKind::Module);
  }

  void add_star_imports(const Document& document) {
    if (!starred_.insert(&document).second) return;
    for (const Inferred& module : resolver_.star_imports(document)) {
      for (const Symbol* symbol : module.module.document->program().scopes->module()->symbols) {
        const Node* binding = first_binding(*symbol);
        if (binding && !symbol->name.starts_with('_')) add_binding(binding, false);
      }
      add_star_imports(*module.module.document);
    }
  }

  void add_members(const Inferred& owner) {
    if (const Document* module = owner.module.document) {
      add_variables(*module->program().scopes->module());
      add_star_imports(*module);
    }
    if (!owner.module.folder.empty()) add_modules(owner.module.folder);
    if (!owner.has_class()) return;
    for (const Place& each : resolver_.lineage(owner.place)) {
      if (owner.is_super && each == owner.place) continue;
      std::vector<const Node*> bindings;
      for (const auto& [name, nodes] : resolver_.members_of(each)) bindings.push_back(nodes.front());
      std::ranges::sort(bindings, {}, &Node::name_at);
      for (const Node* binding : bindings) add_binding(binding, true);
    }
  }

  // For an object whose class is not known: all the attributes and class members that the file names.
  void add_any_members(std::uint32_t word) {
    walk(program_.module, [&](const Node* node) {
      if (node->is(Kind::Attribute) && node->name_at != word && !node->value()->has(kBuiltin))
        add(node->text, ItemKind::Field);
      return true;
    });
    for (const Symbol& symbol : program_.scopes->symbols()) {
      if (symbol.owner->kind == ScopeKind::Class && !symbol.references.empty())
        add(symbol.references.front().node->text, ItemKind::Field);
    }
  }

  // `typed` is the statement before the cursor's word. Whether it is an import.
  bool add_importable(std::string_view typed) {
    std::vector<std::string_view> words = split(typed, " \t\n\\(,");
    std::erase(words, "");
    if (words.empty() || (words[0] != "import" && words[0] != "from")) return false;
    if (words.back() == "as") return true;
    if (words[0] == "from" && words.size() > 2) {
      add_members(resolver_.module(document_, words[1]));
    } else if (typed.ends_with('.')) {
      std::string_view package = words.back();
      if (package.find_first_not_of('.') != std::string_view::npos) package.remove_suffix(1);
      const std::string folder = resolver_.module(document_, package).module.folder;
      if (!folder.empty()) add_modules(folder);
    } else if (words.size() > 1 && !trim_end(typed).ends_with(',')) {
      add(words[0] == "from" ? "import" : "as", ItemKind::Keyword);
    } else {
      for (const std::string& folder : request_.workspace.search_path(document_)) add_modules(folder);
    }
    return true;
  }

  void add_notation(Range word) {
    const char before = word.begin > 0 ? program_.source.text()[word.begin - 1] : ' ';
    for (const report::NotationSymbol& symbol : report::symbol_table()) {
      if (symbol.symbol == "^+=") continue;
      const std::string documentation =
          std::string(symbol.description) + "\n\n```python\n" + std::string(symbol.python) + "\n```";
      Json entry = item(symbol.symbol, ItemKind::Operator);
      entry.add("detail", symbol.name)
          .add("documentation", Json::object({{"kind", "markdown"}, {"value", documentation}}));
      // The `^` or `@` that is already typed is part of what gets replaced.
      if (symbol.symbol.front() == before)
        entry.add("textEdit", document_.edit_json({word.begin - 1, word.end}, symbol.symbol));
      if (!is_ascii(symbol.symbol.front())) entry.add("filterText", symbol.name);
      items_.push(std::move(entry));
    }
  }

  void add_names(std::uint32_t offset) {
    const Scope* innermost = scope_at(program_, offset);
    for (const Scope* scope = innermost; scope; scope = scope->parent) {
      if (scope->kind != ScopeKind::Class || scope == innermost) add_variables(*scope);
    }
    add_star_imports(document_);
    for (const auto names :
         {builtin_names(), program_.temporal_use ? temporal_names() : std::span<const std::string_view>{}}) {
      for (const std::string_view name : names) {
        if (!name.starts_with('_')) add(name, ItemKind::Function, "builtin");
      }
    }
  }

  void add_keyword_arguments(std::uint32_t bracket) {
    if (program_.source.text()[bracket] != '(') return;
    const Inferred function = resolver_.function_of(value_before(resolver_, document_, bracket));
    if (!function) return;
    const Nodes params = function.place.node->params();
    for (const Node* param : params) {
      if ((param->op == Op::Positional || param->op == Op::KeywordOnly) && !(function.is_bound && param == params[0]))
        add(std::string(param->written_text()) + "=", ItemKind::Variable, "argument");
    }
  }

  const Request& request_;
  const Document& document_;
  const Program& program_;
  Resolver resolver_;
  Json items_ = Json::array();
  std::unordered_set<std::string> seen_;
  std::unordered_set<const Document*> starred_;
};

}  // namespace

Json completion(const Request& request) { return Completer(request).run(); }

}  // namespace eml::lsp
