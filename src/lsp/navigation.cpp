// Definition, references and rename.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "lsp/features.h"
#include "runtime/python_names.h"
#include "syntax/characters.h"
#include "syntax/encoding.h"

namespace eml::lsp {
namespace {

// Every place that names one variable, or one member of the file's classes.
struct Occurrences {
  struct Place {
    const Node* node;
    bool defines;
  };
  std::map<std::uint32_t, Place> places;  // by offset
  Range at_cursor;
  bool is_member = false;

  void add(const Node* node, bool defines) {
    places.try_emplace(node->name_at, Place{node, false}).first->second.defines |= defines;
  }
  const Place* first_definition() const {
    const auto found = std::ranges::find_if(places, [](const auto& entry) { return entry.second.defines; });
    return found == places.end() ? nullptr : &found->second;
  }
};

bool is_bound_by(const Reference& reference) {
  return reference.access == Access::Write || reference.access == Access::Annotate;
}

Range name_range(const Program& program, const Node* node) {
  return written_name(program.source.text(), node->name_at, program.dialect);
}

class Finder {
 public:
  explicit Finder(const Program& program) : program_(program), scopes_(*program.scopes) {
    for (const Symbol& symbol : scopes_.symbols()) {
      // Each `super` is also a reference to this.
      if (symbol.name == "__class__") continue;
      for (const Reference& reference : symbol.references) variables_.emplace(reference.node, &symbol);
    }
  }

  Occurrences at(std::uint32_t offset) const {
    const Node* named = nullptr;
    const Node* call = nullptr;
    walk(program_.module, [&](const Node* node) {
      if (node->is(Kind::Call) &&
          std::ranges::any_of(node->keywords(), [&](const Node* keyword) { return names(keyword, offset); }))
        call = node;
      if (names(node, offset)) named = node;
      return node->range.begin <= offset && offset <= node->range.end ? true : node->is(Kind::Sequence);
    });
    Occurrences found;
    if (!named) return found;
    if (named->is(Kind::Attribute)) {
      add_member(named->text, found);
    } else if (const auto variable = variables_.find(named); variable != variables_.end()) {
      add_symbol(*variable->second, found);
    } else if (call) {
      const auto parameter = std::ranges::find_if(scopes_.symbols(), [&](const Symbol& symbol) {
        return symbol.is_parameter && symbol.name == named->text && calls(call, symbol.owner);
      });
      if (parameter != scopes_.symbols().end()) add_symbol(*parameter, found);
    }
    found.at_cursor = name_range(program_, named);
    return found;
  }

 private:
  bool names(const Node* node, std::uint32_t offset) const {
    const bool is_named = node->is(Kind::Name) || node->is(Kind::Attribute) || node->is(Kind::Param) ||
                          node->is(Kind::TypeParam) || node->is(Kind::Keyword) || node->is_definition();
    if (!is_named || node->text.empty() || is_made_by_notation(node) || offset < node->name_at) return false;
    return offset <= name_range(program_, node).end;
  }

  static bool is_made_by_notation(const Node* node) {
    return node->has(kBuiltin) || node->range.end == 0 || (node->is(Kind::Attribute) && node->value()->has(kBuiltin)) ||
           (node->is(Kind::Keyword) && node->range == node->value()->range);
  }

  // Whether the call goes, by name, to the function whose scope this is.
  bool calls(const Node* call, const Scope* function) const {
    if (function->kind != ScopeKind::Function) return false;
    const Node* definition = function->node;
    const Scope* outer = function->defined_in();
    if (outer->kind == ScopeKind::Class) {
      return call->callee()->text == definition->text ||
             (definition->text == "__init__" && call->callee()->text == outer->node->text);
    }
    const auto callee = variables_.find(call->callee());
    return callee != variables_.end() && callee->second == scopes_.resolve(outer, definition->text);
  }

  void add_symbol(const Symbol& symbol, Occurrences& found) const {
    if (symbol.owner->kind == ScopeKind::Class) return add_member(symbol.references.front().node->text, found);
    for (const Reference& reference : symbol.references) {
      if (!is_made_by_notation(reference.node)) found.add(reference.node, is_bound_by(reference));
    }
    if (!symbol.is_parameter) return;
    walk(program_.module, [&](const Node* node) {
      if (!node->is(Kind::Call)) return true;
      for (const Node* keyword : node->keywords()) {
        if (keyword->text == symbol.name && calls(node, symbol.owner)) found.add(keyword, false);
      }
      return true;
    });
  }

  // Types are not known, so members are matched by name.
  void add_member(std::string_view name, Occurrences& found) const {
    found.is_member = true;
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.owner->kind != ScopeKind::Class) continue;
      for (const Reference& reference : symbol.references) {
        if (reference.node->text == name) found.add(reference.node, is_bound_by(reference));
      }
    }
    std::unordered_set<const Node*> stored;
    walk(program_.module, [&](const Node* node) {
      if (node->is(Kind::Assign)) stored.insert(node->targets().begin(), node->targets().end());
      if (node->is(Kind::AnnAssign)) stored.insert(node->target());
      if (node->is(Kind::Tuple) && stored.contains(node))
        stored.insert(node->children().begin(), node->children().end());
      if (node->is(Kind::Attribute) && node->text == name && !is_made_by_notation(node))
        found.add(node, stored.contains(node));
      return true;
    });
  }

  const Program& program_;
  const Scopes& scopes_;
  std::unordered_map<const Node*, const Symbol*> variables_;  // by the nodes that name them
};

Occurrences occurrences(const Document& document, const Json& params) {
  return Finder(document.program()).at(document.offset_of(params["position"]));
}

[[noreturn]] void refuse(std::string message) { throw RequestError{RequestError::kRequestFailed, std::move(message)}; }

// Whether some use of the member could belong to an object from outside the file.
bool may_be_foreign(const Program& program, const Occurrences& found) {
  const std::string_view name = found.first_definition()->node->text;
  const auto has_it = [&](const rt::PythonNames& type) {
    return type.owner.find('.') == std::string_view::npos && type.has(name);
  };
  if (name.starts_with("__") && name.ends_with("__")) return true;
  std::unordered_set<std::string_view> imported;
  walk(program.module, [&](const Node* node) {
    if (node->is(Kind::Alias) && node->target()) imported.insert(node->target()->text);
    return true;
  });
  const bool is_common = std::ranges::any_of(rt::cpython_types(), has_it);
  return std::ranges::any_of(found.places, [&](const auto& entry) {
    const Node* node = entry.second.node;
    return node->is(Kind::Attribute) &&
           (imported.contains(node->value()->text) || (is_common && node->value()->text != "self"));
  });
}

void require_renamable(const Program& program, const Occurrences& found) {
  if (!program.parsed)
    refuse("Correct the file's syntax errors first: a rename would miss the statements that have them.");
  if (!found.first_definition()) refuse("Only a name that this file defines can be renamed.");
  if (found.is_member && may_be_foreign(program, found))
    refuse("Objects from outside this file may have an attribute of this name.");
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

}  // namespace

Json definition(const Document& document, const Json& params) {
  const Occurrences found = occurrences(document, params);
  const Occurrences::Place* place = found.first_definition();
  return place ? document.location_json(name_range(document.program(), place->node)) : nullptr;
}

Json references(const Document& document, const Json& params) {
  const Occurrences found = occurrences(document, params);
  const Occurrences::Place* left_out =
      params["context"]["includeDeclaration"].as_boolean() ? nullptr : found.first_definition();
  Json locations = Json::array();
  for (const auto& [offset, place] : found.places) {
    if (&place != left_out) locations.push(document.location_json(name_range(document.program(), place.node)));
  }
  return locations;
}

Json prepare_rename(const Document& document, const Json& params) {
  const Occurrences found = occurrences(document, params);
  if (found.places.empty()) return nullptr;
  require_renamable(document.program(), found);
  return document.range_json(found.at_cursor);
}

Json rename(const Document& document, const Json& params) {
  const Program& program = document.program();
  const Source& source = program.source;
  const std::string& name = params["newName"].as_string();
  const Occurrences found = occurrences(document, params);
  require_renamable(program, found);
  if (name.empty() || encoding_fault(name) || written_name(name, 0, program.dialect).end != name.size() ||
      keyword_type(name) != TokenType::Name) {
    refuse("'" + name + "' is not a valid name.");
  }

  // `import x` goes on naming the module, and gains `as`.
  std::unordered_set<const Node*> plain_imports;
  walk(program.module, [&](const Node* node) {
    if (node->is(Kind::Alias) && node->target() && node->target()->range.begin == node->range.begin)
      plain_imports.insert(node->target());
    return true;
  });
  Json edits = Json::array();
  std::string renamed;
  std::uint32_t copied = 0;
  for (const auto& [offset, place] : found.places) {
    const Range range = name_range(program, place.node);
    const std::string text =
        plain_imports.contains(place.node) ? std::string(source.text(range)) + " as " + name : name;
    edits.push(document.edit_json(range, text));
    renamed += std::string(source.text({copied, range.begin})) + text;
    copied = range.end;
  }
  renamed.append(source.text(), copied);
  if (shape_of(*load_program(Source("", renamed), program.dialect)) != shape_of(program) ||
      (found.is_member && name != found.first_definition()->node->text && has_attribute(program, name))) {
    refuse("The name '" + name + "' would change what the program means.");
  }
  return Json::object({{"changes", Json::object({{document.uri(), edits}})}});
}

}  // namespace eml::lsp
