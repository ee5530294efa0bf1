// Finding children by a plain tag, and walking a tree. Anything more is left to xml.etree.ElementPath.
#include <vector>

#include "library/text/xml/element.h"
#include "runtime/containers/containers.h"
#include "runtime/strings/text.h"

namespace eml::rt::xml {
namespace {

bool is_plain_tag(Value path, Value namespaces) {
  if (!is_absent_or_none(namespaces) || (!path.is<Str>() && !path.is<Bytes>())) return false;
  const Text text(path);
  if (text.length() >= 3 && text[0] == '{' && (text[1] == '}' || (text[1] == '*' && text[2] == '}'))) return false;
  bool is_in_braces = false;
  for (size_t i = 0; i < text.length(); ++i) {
    const char32_t code = text[i];
    if (code == '{' || code == '}') is_in_braces = code == '{';
    if (!is_in_braces && (code == '/' || code == '*' || code == '[' || code == '@' || code == '.')) return false;
  }
  return true;
}

Ref follow_path(std::string_view function, std::initializer_list<Value> arguments) {
  return call(EML_TRY(import_attribute("xml.etree.ElementPath", function)), arguments);
}

Result<bool> has_tag(Value element, Value tag) {
  const Ref own = element.as<Element>()->tag;
  if (own->is_exactly<Str>() && tag.is_exactly<Str>()) return str_equal(own.as<Str>(), tag.as<Str>());
  return same_or_equal(own, tag);
}

// The next such child from `position`, which moves past it, or None.
Ref next_child(Value parent, Value tag, size_t& position) {
  while (position < parent.as<Element>()->items().size()) {
    Ref child = parent.as<Element>()->items()[position++];
    if (EML_TRY(has_tag(child, tag))) return child;
  }
  return none();
}

struct TreeIterator : Object {
  struct Level {
    Ref parent;
    size_t position = 0;
  };

  Ref root;  // until it has been visited
  Ref tag;   // the one wanted, or empty for any
  bool yields_text = false;
  std::vector<Level> levels;

  void traverse(Visitor visitor) {
    visitor(root);
    visitor(tag);
    for (Level& level : levels) visitor(level.parent);
  }
};

Ref next_in_tree(Value self) {
  auto* iterator = self.as<TreeIterator>();
  std::vector<TreeIterator::Level>& levels = iterator->levels;
  while (iterator->root || !levels.empty()) {
    EML_TRY(poll());  // an element can be its own descendant
    Ref entered = std::move(iterator->root);
    Ref text;
    if (!entered && !levels.empty()) {
      TreeIterator::Level& level = levels.back();
      const std::span<const Value> children = level.parent.as<Element>()->items();
      if (level.position < children.size()) {
        entered = children[level.position++];
      } else {
        const Ref left = std::move(level.parent);
        levels.pop_back();
        if (!levels.empty()) text = left.as<Element>()->tail;
      }
    }
    if (entered) {
      levels.push_back({entered});
      if (!iterator->yields_text && (!iterator->tag || EML_TRY(has_tag(entered, iterator->tag)))) return entered;
      text = entered.as<Element>()->text;
    }
    if (iterator->yields_text && text && EML_TRY(is_truthy(text))) return text;
  }
  return exhausted();
}

constinit Type tree_iterator_type{iterator_spec<TreeIterator>("_elementtree._element_iterator", next_in_tree)};

Ref make_tree_iterator(Value root, Value tag, bool yields_text) {
  auto* iterator = allocate<TreeIterator>(tree_iterator_type);
  iterator->root = root;
  iterator->tag = tag;
  iterator->yields_text = yields_text;
  return Ref::adopt(iterator);
}

}  // namespace

Ref find_first(const Args& arguments) {
  const auto [path, namespaces] =
      EML_TRY(parse_arguments(arguments.after_first(), {"find", 1}, {"path", "namespaces"}));
  if (!is_plain_tag(path, namespaces)) return follow_path("find", {arguments[0], path, or_none(namespaces)});
  size_t position = 0;
  return next_child(arguments[0], path, position);
}

Ref find_text(const Args& arguments) {
  const auto [path, fallback, namespaces] =
      EML_TRY(parse_arguments(arguments.after_first(), {"findtext", 1}, {"path", "default", "namespaces"}));
  if (!is_plain_tag(path, namespaces))
    return follow_path("findtext", {arguments[0], path, or_none(fallback), or_none(namespaces)});
  size_t position = 0;
  const Ref child = EML_TRY(next_child(arguments[0], path, position));
  if (child->is_none()) return or_none(fallback);
  return child.as<Element>()->text->is_none() ? empty_str() : child.as<Element>()->text;
}

Ref find_every(const Args& arguments) {
  const auto [path, namespaces] =
      EML_TRY(parse_arguments(arguments.after_first(), {"findall", 1}, {"path", "namespaces"}));
  if (!is_plain_tag(path, namespaces)) return follow_path("findall", {arguments[0], path, or_none(namespaces)});
  Ref found = make_list();
  for (size_t position = 0;;) {
    Ref child = EML_TRY(next_child(arguments[0], path, position));
    if (child->is_none()) return found;
    list_append(found.as<List>(), std::move(child));
  }
}

Ref iterate_found(const Args& arguments) {
  const auto [path, namespaces] =
      EML_TRY(parse_arguments(arguments.after_first(), {"iterfind", 1}, {"path", "namespaces"}));
  return follow_path("iterfind", {arguments[0], path, or_none(namespaces)});
}

Ref iterate_elements(const Args& arguments) {
  const auto [tag] = EML_TRY(parse_arguments(arguments.after_first(), {"iter"}, {"tag"}));
  const bool is_any = is_absent_or_none(tag) || ((tag.is<Str>() || tag.is<Bytes>()) && Text(tag).bytes() == "*");
  return make_tree_iterator(arguments[0], is_any ? Value::absent() : tag, false);
}

Ref iterate_texts(const Args& arguments) { return make_tree_iterator(arguments[0], Value::absent(), true); }

}  // namespace eml::rt::xml
