#include "tools/lsp/occurrences.h"

#include <algorithm>
#include <utility>

#include "base/function_ref.h"
#include "library/builtins/type_members.h"
#include "syntax/characters.h"

namespace eml::lsp {
namespace {

bool is_made_by_notation(const Node* node) {
  return node->has(kBuiltin) || node->range.end == 0 || (node->is(Kind::Attribute) && node->value()->has(kBuiltin)) ||
         (node->is(Kind::Keyword) && node->range == node->value()->range);
}

// Visits the mentions whose node `wants` accepts.
void for_each_mention(const Document& document, FunctionRef<bool(const Node*)> wants,
                      FunctionRef<void(const Mention&)> visit) {
  const auto offer = [&](const Node* node, const Node* call) {
    if (!node->text.empty() && wants(node) && !is_made_by_notation(node))
      visit({&document, node, call, name_range({&document, node})});
  };
  const auto offer_exports = [&](const Node* target, const Node* list) {
    if (!target->is(Kind::Name) || target->text != "__all__" || !list ||
        !(list->is(Kind::List) || list->is(Kind::Tuple)))
      return;
    for (const Node* item : list->children()) {
      const Range range{item->range.begin + 1, item->range.end - 1};
      if (item->is(Kind::String) && wants(item) && document.source().text(range) == item->text)
        visit({&document, item, nullptr, range});
    }
  };
  walk(document.program().module, [&](const Node* node) {
    switch (node->kind) {
      case Kind::Name:
      case Kind::Attribute:
      case Kind::Param:
      case Kind::TypeParam:
      case Kind::FunctionDef:
      case Kind::ClassDef: offer(node, nullptr); break;
      case Kind::Call:
      case Kind::MatchClass:
        for (const Node* keyword : node->keywords()) offer(keyword, node);
        break;
      case Kind::ImportFrom:
        for (const Node* alias : node->children()) {
          if (alias->has(kRenamed)) offer(alias, nullptr);
        }
        break;
      case Kind::Assign: offer_exports(node->targets().front(), node->value()); break;
      case Kind::AnnAssign:
      case Kind::AugAssign: offer_exports(node->target(), node->value()); break;
      default: break;
    }
    return true;
  });
}

Definition parameter_of(const Inferred& function, std::string_view name) {
  if (!function) return {};
  for (const Node* param : function.place.node->params()) {
    if (param->text == name && (param->op == Op::Positional || param->op == Op::KeywordOnly))
      return {.place = {function.place.document, param}};
  }
  return {};
}

class Search {
 public:
  Search(Workspace& workspace, const Mention& start, Purpose purpose)
      : workspace_(workspace), resolver_(workspace), start_(start), name_(start.node->text), purpose_(purpose) {}

  Occurrences run() {
    Definition target = definition_of(resolver_, start_, false);
    if (target.owner || (!target && start_.node->is(Kind::Attribute))) {
      gather(true);
      add_member();
      return std::move(found_);
    }
    const Symbol* own = start_.document->bindings().symbol_of(start_.node);
    const bool is_imported = target.place.document != start_.document;
    const bool stays_in_file = !target.place.node || (purpose_ == Purpose::Rename && is_imported && own &&
                                                      !workspace_.is_in_project(*target.place.document));
    if (stays_in_file) {
      add_own_variable(own);
    } else {
      add_variable(target.place);
    }
    return std::move(found_);
  }

 private:
  void gather(bool is_everywhere, const Document* also = nullptr) {
    std::vector<const Document*> documents;
    if (is_everywhere) documents = workspace_.project();
    for (const Document* document : {start_.document, also}) {
      if (document && std::ranges::count(documents, document) == 0) documents.push_back(document);
    }
    for (const Document* document : documents) {
      const std::size_t first = candidates_.size();
      for_each_mention(
          *document, [&](const Node* node) { return node->text == name_; },
          [&](const Mention& mention) { candidates_.push_back(mention); });
      const auto offset = [](const Mention& mention) { return mention.range.begin; };
      const auto own = std::span(candidates_).subspan(first);
      std::ranges::sort(own, {}, offset);
      candidates_.resize(candidates_.size() - std::ranges::unique(own, {}, offset).size());
    }
  }

  void add_own_variable(const Symbol* symbol) {
    if (!symbol) return;
    gather(false);
    for (const Mention& mention : candidates_) {
      if (mention.document->bindings().symbol_of(mention.node) == symbol) found_.mentions.push_back(mention);
    }
    found_.definition = {start_.document, first_binding(*symbol)};
  }

  void add_variable(Place definition) {
    const Symbol* symbol = definition.document->bindings().symbol_of(definition.node);
    gather(symbol->is_parameter || symbol->owner->kind == ScopeKind::Module || definition.document != start_.document,
           definition.document);
    for (const Mention& mention : candidates_) {
      if (definition_of(resolver_, mention, false).place == definition || may_pass(mention, *symbol))
        found_.mentions.push_back(mention);
    }
    found_.definition = definition;
  }

  // A keyword argument in a call of a method of that name, on an object whose class is not known.
  bool may_pass(const Mention& mention, const Symbol& parameter) {
    const Scope* function = parameter.owner;
    if (!mention.call || !parameter.is_parameter || function->kind != ScopeKind::Function) return false;
    const Node* callee = mention.call->callee();
    return function->defined_in()->kind == ScopeKind::Class && callee->is(Kind::Attribute) &&
           callee->text == function->node->text && !resolver_.infer(*mention.document, callee->value());
  }

  struct Use {
    const Mention* mention;
    std::vector<Place> classes;  // those in the object's lineage that have the member; empty if that is not known
  };

  std::vector<Place> classes_with_member(Place definition) {
    std::vector<Place> classes = resolver_.lineage(definition);
    std::erase_if(classes, [&](Place each) { return !resolver_.members_of(each).contains(name_); });
    return classes;
  }

  // Nothing if the mention is of no class's member.
  std::optional<Use> use_of(const Mention& mention) {
    const Document& document = *mention.document;
    if (!mention.node->is(Kind::Attribute)) {
      const Definition definition = definition_of(resolver_, mention, false);
      if (!definition.owner) return std::nullopt;
      return Use{&mention, classes_with_member({definition.place.document, definition.owner})};
    }
    const Inferred object = resolver_.infer(document, mention.node->value());
    if (object.type == Inferred::Type::Module) return std::nullopt;
    const bool is_trusted =
        object.has_class() &&
        (purpose_ == Purpose::Show || (object.is_certain && workspace_.is_in_project(*object.place.document)));
    return Use{&mention, is_trusted ? classes_with_member(object.place) : std::vector<Place>{}};
  }

  // Whether an object whose class is not known to be the project's could have the member for another reason.
  bool is_suspect(const Mention& mention) {
    const Node* object = mention.node->value();
    const Inferred value = resolver_.infer(*mention.document, object);
    if (value.has_class() && workspace_.is_in_project(*value.place.document) && value.is_certain) return false;
    if (value.has_class() && !workspace_.is_in_project(*value.place.document)) return true;
    while (object->is(Kind::Attribute) || object->is(Kind::Call)) object = object->slots[0];
    const Definition origin =
        object->is(Kind::Name) ? resolver_.follow(resolver_.variable(*mention.document, object), true) : Definition{};
    const Document* module = origin.module.document;
    return rt::is_builtin_member(name_) || alias_of(origin.place) || (module && !workspace_.is_in_project(*module));
  }

  void add_member() {
    std::vector<Use> uses;
    for (const Mention& mention : candidates_) {
      if (std::optional<Use> use = use_of(mention)) uses.push_back(std::move(*use));
    }
    const auto is_unknown = [](const Use& use) { return use.classes.empty(); };
    const std::optional<Use> first = use_of(start_);
    if (!first) return;
    const bool takes_all = is_unknown(*first) || (purpose_ == Purpose::Rename && std::ranges::any_of(uses, is_unknown));

    // Classes are of one family where one's member overrides another's, or one class inherits it from both.
    std::vector<Place> family = first->classes;
    const auto is_kin = [&](Place each) { return std::ranges::count(family, each) > 0; };
    for (std::size_t size = 0; std::exchange(size, family.size() + 1) != family.size() + 1;) {
      for (const Use& use : uses) {
        if (!takes_all && std::ranges::none_of(use.classes, is_kin)) continue;
        for (const Place& each : use.classes) {
          if (!is_kin(each)) family.push_back(each);
        }
      }
    }

    found_.is_member = true;
    found_.may_be_foreign =
        (name_.starts_with("__") && name_.ends_with("__")) ||
        std::ranges::any_of(family, [&](Place each) { return !workspace_.is_in_project(*each.document); });
    if (!family.empty()) found_.definition = {family[0].document, resolver_.members_of(family[0]).at(name_).front()};
    for (const Use& use : uses) {
      if (!is_unknown(use) && std::ranges::none_of(use.classes, is_kin)) continue;
      const Mention& mention = *use.mention;
      found_.mentions.push_back(mention);
      if (is_unknown(use) && mention.node->is(Kind::Attribute)) found_.may_be_foreign |= is_suspect(mention);
      if (!found_.definition.node && mention.document->bindings().is_stored(mention.node))
        found_.definition = {mention.document, mention.node};
    }
  }

  Workspace& workspace_;
  Resolver resolver_;
  const Mention& start_;
  std::string_view name_;
  Purpose purpose_;
  std::vector<Mention> candidates_;  // all that spell the name
  Occurrences found_;
};

}  // namespace

Range name_range(Place place) {
  return written_name(place.document->source().text(), place.node->name_at, place.document->program().dialect);
}

std::optional<Mention> mention_at(const Document& document, std::uint32_t offset) {
  std::optional<Mention> found;
  for_each_mention(
      document, [&](const Node* node) { return node->name_at <= offset && offset <= node->range.end; },
      [&](const Mention& mention) {
        if (offset <= mention.range.end) found = mention;
      });
  return found;
}

Definition definition_of(Resolver& resolver, const Mention& mention, bool through_renames) {
  const Document& document = *mention.document;
  const Node* node = mention.node;
  Definition found;
  if (node->is(Kind::Attribute)) {
    found = resolver.member(resolver.infer(document, node->value()), node->text);
  } else if (node->is(Kind::Alias)) {
    found = resolver.imported(document, node);
  } else if (node->is(Kind::String)) {
    found = resolver.member({.type = Inferred::Type::Module, .module = {&document, ""}}, node->text);
  } else if (node->is(Kind::Keyword)) {
    const Inferred callee = resolver.infer(document, mention.call->callee());
    const Inferred function = mention.call->is(Kind::Call) ? resolver.function_of(callee) : Inferred{};
    // A class with no constructor of its own takes its fields, as a dataclass does.
    found = function || callee.type != Inferred::Type::Class ? parameter_of(function, node->text)
                                                             : resolver.member(callee, node->text);
  } else {
    found = resolver.variable(document, node);
  }
  return found.owner && !through_renames ? found : resolver.follow(std::move(found), through_renames);
}

Occurrences find_occurrences(Workspace& workspace, const Mention& start, Purpose purpose) {
  return Search(workspace, start, purpose).run();
}

}  // namespace eml::lsp
