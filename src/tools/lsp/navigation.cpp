// Definition, references and rename.
#include <algorithm>
#include <utility>

#include "base/files.h"
#include "syntax/characters.h"
#include "syntax/encoding.h"
#include "tools/lsp/features.h"
#include "tools/lsp/occurrences.h"

namespace eml::lsp {
namespace {

std::optional<Mention> asked_mention(const Request& request) { return mention_at(request.document, request.offset()); }

// The dotted name under the cursor in an import statement, up to the end of the part that the cursor is in.
std::string_view module_name_at(const Document& document, std::uint32_t offset) {
  const std::string& text = document.source().text();
  std::string_view found;
  const auto consider = [&](std::string_view name, std::size_t begin) {
    if (offset < begin || offset > begin + name.size() || text.compare(begin, name.size(), name) != 0) return;
    found = name.substr(0, name.find('.', std::max(offset - begin, name.find_first_not_of('.'))));
  };
  walk(document.program().module, [&](const Node* node) {
    if (is_added_import(node)) return false;
    if (node->is(Kind::ImportFrom)) consider(node->text, text.find_first_not_of(" \t", node->range.begin + 4));
    if (node->is(Kind::Import)) {
      for (const Node* alias : node->children()) consider(alias->text, alias->range.begin);
    }
    return true;
  });
  return found;
}

[[noreturn]] void refuse(std::string message) { throw RequestError{RequestError::kRequestFailed, std::move(message)}; }

void require_renamable(const Request& request, const Mention& start, const Occurrences& found) {
  Workspace& workspace = request.workspace;
  if (!request.document.program().parsed)
    refuse("Correct the file's syntax errors first: a rename would miss the statements that have them.");
  if (!found.definition.node || !workspace.is_in_project(*found.definition.document) ||
      !workspace.is_in_project(request.document)) {
    refuse("Only a name that this project defines can be renamed.");
  }
  if (found.may_be_foreign) refuse("Objects from outside this project may have an attribute of this name.");
  const Symbol* symbol = found.definition.document->bindings().symbol_of(found.definition.node);
  if (!found.is_member && symbol->owner->kind != ScopeKind::Module) return;
  for (const Document* document : workspace.project()) {
    const std::string& text = document->source().text();
    const bool may_import = found.is_member ||
                            text.find(stem_of(found.definition.document->path())) != std::string::npos ||
                            std::ranges::count(found.mentions, document, &Mention::document) > 0;
    if (!document->program().parsed && may_import && text.find(start.node->written_text()) != std::string::npos)
      refuse("Correct the syntax errors in " + base_name(document->path()) + " first: it may use this name.");
  }
}

// What a rename must leave as it is: the tree's shape, and which names mean the same variable.
std::vector<std::size_t> shape_of(const Program& program) {
  std::vector<std::size_t> shape{program.ok() ? 1U : 0U};
  walk(program.module, [&](const Node* node) { return shape.push_back(static_cast<std::size_t>(node->kind)), true; });
  for (const Symbol& symbol : program.scopes->symbols()) shape.push_back(symbol.references.size());
  return shape;
}

bool has_attribute(const Program& program, std::string_view name) {
  bool found = false;
  walk(program.module, [&](const Node* node) { return !(found |= node->is(Kind::Attribute) && node->text == name); });
  return found;
}

// The edits for the mentions of one file.
Json renaming(std::span<const Mention> mentions, const Occurrences& found, const std::string& name) {
  const Document& document = *mentions.front().document;
  const Program& program = document.program();
  const Source& source = program.source;
  if (name.empty() || encoding_fault(name) || written_name(name, 0, program.dialect).end != name.size() ||
      keyword_type(name) != TokenType::Name) {
    refuse("'" + name + "' is not a valid name.");
  }
  // `import x` goes on naming what it did, and gains `as`.
  const bool keeps_import = &document == found.definition.document && alias_of(found.definition);
  Json edits = Json::array();
  std::string renamed;
  std::uint32_t copied = 0;
  for (const Mention& mention : mentions) {
    const Node* alias = keeps_import ? alias_of({&document, mention.node}) : nullptr;
    const std::string text =
        alias && !alias->has(kRenamed) ? std::string(source.text(mention.range)) + " as " + name : name;
    edits.push(document.edit_json(mention.range, text));
    renamed += std::string(source.text({copied, mention.range.begin})) + text;
    copied = mention.range.end;
  }
  renamed.append(source.text(), copied);
  if (shape_of(*load_program(Source("", renamed), program.dialect)) != shape_of(program) ||
      (found.is_member && name != found.definition.node->text && has_attribute(program, name))) {
    refuse("The name '" + name + "' would change what the program means.");
  }
  return edits;
}

}  // namespace

Json definition(const Request& request) {
  Workspace& workspace = request.workspace;
  Resolver resolver(workspace);
  const std::string_view module = module_name_at(request.document, request.offset());
  Definition found =
      module.empty() ? Definition{} : Definition{.module = resolver.module(request.document, module).module};
  const std::optional<Mention> mention = asked_mention(request);
  if (!found && mention) found = definition_of(resolver, *mention, true);
  if (found.module.document) return workspace.location_json(*found.module.document, {});
  if (!found.place.node && mention) found.place = find_occurrences(workspace, *mention, Purpose::Show).definition;
  return found.place.node ? workspace.location_json(*found.place.document, name_range(found.place)) : nullptr;
}

Json references(const Request& request) {
  Json locations = Json::array();
  const std::optional<Mention> start = asked_mention(request);
  if (!start) return locations;
  const Occurrences found = find_occurrences(request.workspace, *start, Purpose::Show);
  const Node* left_out = request.params["context"]["includeDeclaration"].as_boolean() ? nullptr : found.definition.node;
  for (const Mention& mention : found.mentions) {
    if (mention.node == left_out) continue;
    Json location = request.workspace.location_json(*mention.document, mention.range);
    if (!location.is_null()) locations.push(std::move(location));
  }
  return locations;
}

Json prepare_rename(const Request& request) {
  const std::optional<Mention> start = asked_mention(request);
  if (!start) return nullptr;
  require_renamable(request, *start, find_occurrences(request.workspace, *start, Purpose::Rename));
  return request.document.range_json(start->range);
}

Json rename(const Request& request) {
  const std::optional<Mention> start = asked_mention(request);
  if (!start) refuse("There is no name here to rename.");
  const Occurrences found = find_occurrences(request.workspace, *start, Purpose::Rename);
  require_renamable(request, *start, found);
  Json changes = Json::object();
  for (std::span<const Mention> rest = found.mentions; !rest.empty();) {
    const Document* document = rest.front().document;
    const auto count = static_cast<std::size_t>(std::ranges::count(rest, document, &Mention::document));
    changes.add(document->uri(), renaming(rest.first(count), found, request.params["newName"].as_string()));
    rest = rest.subspan(count);
  }
  return std::move(Json::object().add("changes", std::move(changes)));
}

}  // namespace eml::lsp
