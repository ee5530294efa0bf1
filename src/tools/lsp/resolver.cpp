// Names, imports and class members. The values of expressions are in inference.cpp.
#include "tools/lsp/resolver.h"

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/split.h"

namespace eml::lsp {
namespace {

// Imports may form a cycle.
constexpr int kMostImports = 32;

const Symbol* module_variable(const Document& document, std::string_view name) {
  const Scopes& scopes = *document.program().scopes;
  return scopes.resolve(scopes.module(), name);
}

Inferred as_value(Module module) {
  if (!module) return {};
  return {.type = Inferred::Type::Module, .module = std::move(module)};
}

// Whether `import *` takes the name from this module. An `__all__` that is not a plain list is taken to hold it.
bool exports(const Document& document, std::string_view name) {
  const Symbol* all = module_variable(document, "__all__");
  const auto* writes = all ? &document.bindings().writes_of(*all) : nullptr;
  const Node* list = writes && writes->size() == 1 && all->references.size() == 1
                         ? document.bindings().value_of(writes->front())
                         : nullptr;
  if (!list || !(list->is(Kind::List) || list->is(Kind::Tuple))) return !name.starts_with('_');
  return std::ranges::any_of(list->children(),
                             [&](const Node* item) { return !item->is(Kind::String) || item->text == name; });
}

}  // namespace

const Node* first_binding(const Symbol& symbol) {
  const Node* first = nullptr;
  for (const Reference& reference : symbol.references) {
    const bool binds = reference.access == Access::Write || reference.access == Access::Annotate;
    if (binds && reference.node->range.end != 0 && (!first || reference.node->name_at < first->name_at))
      first = reference.node;
  }
  return first;
}

const Node* alias_of(Place place) {
  const Node* binder = place.node ? place.document->bindings().binder_of(place.node) : nullptr;
  return binder && binder->is(Kind::Alias) ? binder : nullptr;
}

const Node* Resolver::binding_of(const Symbol* symbol) {
  if (!symbol) return nullptr;
  const auto [entry, is_new] = first_bindings_.try_emplace(symbol);
  if (is_new) entry->second = first_binding(*symbol);
  return entry->second;
}

Definition Resolver::variable(const Document& document, const Node* name) {
  const Symbol* symbol = document.bindings().symbol_of(name);
  if (!symbol && &document == typed_document_ && !name->has(kBuiltin))
    symbol = document.program().scopes->visible(typed_scope_, name->text);
  if (const Node* binding = binding_of(symbol))
    return {.place = {&document, binding},
            .owner = symbol->owner->kind == ScopeKind::Class ? symbol->owner->node : nullptr};
  if (Definition starred = from_star_imports(document, name->text)) return starred;
  const Document* builtins = workspace_.builtins().document;
  return builtins ? global(*builtins, name->text) : Definition{};
}

Definition Resolver::global(const Document& document, std::string_view name) {
  const Symbol* symbol = module_variable(document, name);
  const Node* binding = binding_of(symbol);
  return binding ? Definition{.place = {&document, binding}} : from_star_imports(document, name);
}

std::vector<Inferred> Resolver::star_imports(const Document& document) {
  if (!document.program().scopes->has_star_import()) return {};
  if (const auto [known, is_new] = star_imports_.try_emplace(&document); !is_new) return known->second;
  std::vector<Inferred> modules;
  walk(document.program().module, [&](const Node* node) {
    if (node->is(Kind::ImportFrom) && !node->slots[0]->target()) {
      if (Inferred found = module(document, node->text); found.module.document) modules.push_back(std::move(found));
    }
    return !node->is_definition();
  });
  return star_imports_[&document] = modules;
}

Definition Resolver::from_star_imports(const Document& document, std::string_view name) {
  const bool is_outermost = searching_.empty();
  if (!searching_.insert(&document).second) return {};
  Definition found;
  const std::vector<Inferred> modules = star_imports(document);
  // A later import wins.
  for (auto each = modules.rbegin(); each != modules.rend() && !found; ++each) {
    if (exports(*each->module.document, name)) found = global(*each->module.document, name);
  }
  if (is_outermost) searching_.clear();
  return found;
}

Definition Resolver::member(const Inferred& owner, std::string_view name) {
  if (owner.type == Inferred::Type::Module) {
    const Module& module = owner.module;
    Definition found = module.document ? global(*module.document, name) : Definition{};
    if (module.folder.empty()) return found;
    // In a package, `from . import x` binds the submodule itself.
    const Node* alias = alias_of(found.place);
    const bool is_own_import =
        alias && alias->text == name && found.place.document == module.document &&
        this->module(*module.document, module.document->bindings().import_of(alias)->text).module.document ==
            module.document;
    return found && !is_own_import ? found : Definition{.module = workspace_.find_in(module.folder, name)};
  }
  if (!owner.has_class()) return {};
  for (const Place& each : lineage(owner.place)) {
    if (owner.is_super && each == owner.place) continue;
    const Members& members = members_of(each);
    if (const auto found = members.find(name); found != members.end())
      return {.place = {each.document, found->second.front()}, .owner = each.node};
  }
  return {};
}

Inferred Resolver::module(const Document& importer, std::string_view name) {
  const std::size_t dots = std::min(name.find_first_not_of('.'), name.size());
  Inferred found;
  if (dots > 0) {
    if (importer.path().empty()) return {};
    std::string folder = importer.path();
    for (std::size_t level = 0; level < dots; ++level) folder = directory_name(folder);
    found = as_value({workspace_.find_in(folder, "").document, folder});
  }
  bool is_first = dots == 0;
  for (const std::string_view part : split(name.substr(dots), ".")) {
    if (std::exchange(is_first, false)) {
      found = as_value(workspace_.find_module(importer, part));
    } else if (Module inner = found.module.folder.empty() ? Module{} : workspace_.find_in(found.module.folder, part)) {
      found = as_value(std::move(inner));
    } else {
      // `os.path` is a variable of `os`.
      found = found.module.document ? value_of(global(*found.module.document, part)) : Inferred{};
    }
  }
  return found.type == Inferred::Type::Module ? found : Inferred{};
}

Definition Resolver::imported(const Document& document, const Node* alias) {
  const Node* import = document.bindings().import_of(alias);
  if (import->is(Kind::ImportFrom)) return member(module(document, import->text), alias->text);
  return {
      .module =
          module(document, alias->has(kRenamed) ? alias->text : alias->text.substr(0, alias->text.find('.'))).module};
}

Definition Resolver::follow(Definition definition, bool through_renames) {
  for (int step = 0; step < kMostImports; ++step) {
    const Node* alias = alias_of(definition.place);
    if (!alias || (alias->has(kRenamed) && !through_renames)) break;
    Definition next = imported(*definition.place.document, alias);
    if (!next) break;
    definition = std::move(next);
  }
  return definition;
}

const std::vector<Place>& Resolver::lineage(Place definition) {
  const auto [entry, is_new] = lineages_.try_emplace(definition.node, std::vector{definition});
  std::vector<Place>& all = entry->second;
  if (!is_new) return all;
  for (const Node* base : definition.node->args()) {
    const Inferred parent = infer(*definition.document, base->is(Kind::Subscript) ? base->value() : base);
    if (parent.type != Inferred::Type::Class) continue;
    // A base that two others share comes after both.
    for (const Place& each : std::vector(lineage(parent.place))) {
      if (each == definition) continue;
      std::erase(all, each);
      all.push_back(each);
    }
  }
  return all;
}

const Resolver::Members& Resolver::members_of(Place definition) {
  const auto [entry, is_new] = members_.try_emplace(definition.node);
  Members& members = entry->second;
  if (!is_new) return members;
  const Scopes& scopes = *definition.document->program().scopes;
  const Bindings& bindings = definition.document->bindings();
  for (const Symbol* symbol : scopes.scope_of(definition.node)->symbols) {
    for (const Reference& reference : symbol->references) {
      if (reference.access == Access::Write || reference.access == Access::Annotate)
        members[reference.node->text].push_back(reference.node);
    }
  }
  walk(definition.node->slot(Field::Body), [&](Node* method) {
    if (!method->is(Kind::FunctionDef) || method->params().empty() || has_decorator(method, "staticmethod"))
      return !method->is_definition();
    const Symbol* self = bindings.symbol_of(method->params().front());
    walk(method, [&](const Node* node) {
      if (node->is(Kind::Attribute) && bindings.is_stored(node) && bindings.symbol_of(node->value()) == self) {
        const Node* binder = bindings.binder_of(node);
        if (!binder || !binder->is(Kind::AugAssign)) members[node->text].push_back(node);
      }
      return true;
    });
    return false;
  });
  return members;
}

}  // namespace eml::lsp
