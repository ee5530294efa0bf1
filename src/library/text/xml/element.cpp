#include "library/text/xml/element.h"

#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"

namespace eml::rt::xml {
namespace {

Element* self_of(const Args& arguments) { return arguments[0].as<Element>(); }

Status check_element_argument(std::string_view function, std::string_view argument, Value value) {
  if (is_instance(value, element_type)) return Ok{};
  return raise_bad_argument(function, argument, element_type.spec.name, value);
}

// A new Dict, or None if there are none, from the optional argument at `place` and the keywords.
Ref read_attributes(const Args& arguments, std::string_view function, size_t place) {
  EML_TRY(check_count_given(arguments, function, place, place + 1));
  const Value given = arguments.optional(place);
  if (!given.is_absent() && !given.is<Dict>())
    return raise_bad_argument(function, place == 1 ? "argument 2" : "argument 3", "dict", given);
  if (given.is_absent() && keyword_count(arguments) == 0) return none();
  Ref attributes = make_dict();
  if (!given.is_absent()) EML_TRY(dict_merge(attributes.as<Dict>(), given));
  const auto is_attrib = [&](size_t i) {
    return given.is_absent() && str_equal(keyword_name(arguments, i), EML_NAME("attrib"));
  };
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (!is_attrib(i)) continue;
    if (!keyword_value(arguments, i).is<Dict>())
      return raise(type_error, {"attrib must be dict, not ", type_name(keyword_value(arguments, i))});
    EML_TRY(dict_merge(attributes.as<Dict>(), keyword_value(arguments, i)));
  }
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    if (!is_attrib(i))
      EML_TRY(dict_set(attributes.as<Dict>(), keyword_name(arguments, i), keyword_value(arguments, i)));
  }
  return attributes;
}

Status initialize(Value self, const Args& arguments) {
  Ref attributes = EML_TRY(read_attributes(arguments, "Element", 1));
  auto* element = self.as<Element>();
  if (!attributes->is_none()) element->attributes = std::move(attributes);
  element->tag = arguments[0];
  element->text = none();
  element->tail = none();
  return Ok{};
}

// A new List of them.
Ref children_from(Value iterable, std::string_view complaint) {
  if (!is_iterable(iterable)) return raise(type_error, {complaint});
  Ref children = EML_TRY(list_from(iterable));
  for (const Value child : children.as<List>()->span()) EML_TRY(check_child(child));
  return children;
}

Ref append(const Args& arguments) {
  EML_TRY(check_element_argument("append", "argument", arguments[1]));
  list_append(self_of(arguments)->child_list(), arguments[1]);
  return none();
}

Ref extend(const Args& arguments) {
  const Ref children = EML_TRY(children_from(arguments[1], "'elements' must be an iterable"));
  for (const Value child : children.as<List>()->span()) list_append(self_of(arguments)->child_list(), child);
  return none();
}

Ref insert(const Args& arguments) {
  const int64_t index = EML_TRY(to_int64(arguments[1]));
  EML_TRY(check_element_argument("insert", "argument 2", arguments[2]));
  List* children = self_of(arguments)->child_list();
  list_insert(children, clamp_search_bound(index, children->size), arguments[2]);
  return none();
}

Ref remove(const Args& arguments) {
  EML_TRY(check_element_argument("remove", "argument", arguments[1]));
  const Ref children = self_of(arguments)->child_list();
  const int64_t place = EML_TRY(find_item(children, arguments[1], 0, SIZE_MAX));
  if (place < 0) return raise(value_error, {"Element.remove(x): element not found"});
  if (place < children.as<List>()->size) EML_TRY(set_item(children, Value::small(place), Value::absent()));
  return none();
}

Ref clear(const Args& arguments) {
  Element* element = self_of(arguments);
  element->attributes = Ref();
  element->children = Ref();
  element->text = none();
  element->tail = none();
  return none();
}

Ref get(const Args& arguments) {
  const auto [key, fallback] = EML_TRY(parse_arguments(arguments.after_first(), {"get", 1}, {"key", "default"}));
  const Ref attributes = self_of(arguments)->attributes;
  const DictEntry* entry = attributes ? EML_TRY(dict_find(attributes.as<Dict>(), key)) : nullptr;
  return entry != nullptr ? Ref(entry->value) : or_none(fallback);
}

Ref set(const Args& arguments) {
  const Ref attributes = self_of(arguments)->attribute_dict();
  return none_after(dict_set(attributes.as<Dict>(), arguments[1], arguments[2]));
}

template <bool WithValues>
Ref list_attributes(const Args& arguments) {
  Ref list = make_list();
  const Ref& attributes = self_of(arguments)->attributes;
  size_t position = 0;
  while (const DictEntry* entry = attributes ? attributes.as<Dict>()->next_entry(position) : nullptr) {
    list_append(list.as<List>(), WithValues ? make_pair(entry->key, entry->value) : Ref(entry->key));
  }
  return list;
}

Ref make_like(const Args& arguments) {
  if (!arguments[2].is<Dict>()) return raise_bad_argument("makeelement", "argument 2", "dict", arguments[2]);
  return make_element(arguments[1], dict_copy(arguments[2].as<Dict>()));
}

Ref copy(const Args& arguments) {
  const Element* original = self_of(arguments);
  Ref result = make_element(original->tag, original->attributes);
  auto* element = result.as<Element>();
  element->text = original->text;
  element->tail = original->tail;
  element->children = make_list(original->items());
  return result;
}

class DeepCopier {
 public:
  DeepCopier(Ref fallback, Value memo) : fallback_(std::move(fallback)), memo_(memo) {}

  Ref copy_element(const Element* original) const {
    EML_TRY(check_native_depth(" in Element.__deepcopy__"));
    Ref result = make_element(EML_TRY(copy_part(original->tag)), {});
    auto* element = result.as<Element>();
    if (original->attributes) element->attributes = EML_TRY(copy_part(original->attributes));
    if (element->attributes && !element->attributes->is<Dict>())
      return raise(type_error, {"attrib must be dict, not ", type_name(element->attributes)});
    element->text = EML_TRY(copy_part(original->text));
    element->tail = EML_TRY(copy_part(original->tail));
    for (size_t i = 0; i < original->items().size(); ++i) {
      Ref child = EML_TRY(copy_part(original->items()[i]));
      EML_TRY(check_child(child));
      list_append(element->child_list(), std::move(child));
    }
    return result;
  }

 private:
  // What has no other reference cannot be in the memo, nor be looked for there.
  Ref copy_part(Value part) const {
    if (!part.is_object() || part.is_exactly<Str>()) return part;
    const bool is_unshared = part.object()->references == 1;
    const Ref held = part;
    if (is_unshared && type_of(part) == &element_type) return copy_element(part.as<Element>());
    if (is_unshared && part.is_exactly<Dict>() && holds_only_text(part.as<Dict>())) return dict_copy(part.as<Dict>());
    return call(fallback_, {part, memo_});
  }

  static bool holds_only_text(const Dict* dict) {
    size_t position = 0;
    while (const DictEntry* entry = dict->next_entry(position)) {
      if (!entry->key.is_exactly<Str>() || !entry->value.is_exactly<Str>()) return false;
    }
    return true;
  }

  Ref fallback_;
  Value memo_;
};

Ref deep_copy(const Args& arguments) {
  if (!arguments[1].is<Dict>()) return raise_bad_argument("__deepcopy__", "argument", "dict", arguments[1]);
  return DeepCopier(EML_TRY(import_attribute("copy", "deepcopy")), arguments[1]).copy_element(self_of(arguments));
}

Ref get_state(const Args& arguments) {
  const Element* element = self_of(arguments);
  Ref state = make_dict();
  dict_set_str(state.as<Dict>(), EML_NAME("tag"), element->tag);
  dict_set_str(state.as<Dict>(), EML_NAME("_children"), make_list(element->items()));
  dict_set_str(state.as<Dict>(), EML_NAME("attrib"), element->attributes ? element->attributes : make_dict());
  dict_set_str(state.as<Dict>(), EML_NAME("text"), element->text);
  dict_set_str(state.as<Dict>(), EML_NAME("tail"), element->tail);
  return state;
}

Status check_kept(Value value) {
  if (value.is_absent()) return raise(attribute_error, {"can't delete element attribute"});
  return Ok{};
}

Status set_attributes(Value self, Value value) {
  EML_TRY(check_kept(value));
  if (!value.is<Dict>()) return raise(type_error, {"attrib must be dict, not ", type_name(value)});
  self.as<Element>()->attributes = value;
  return Ok{};
}

Ref set_state(const Args& arguments) {
  if (type_of(arguments[1]) != &dict_type) {
    return raise(type_error,
                 {"Don't know how to unpickle \"", EML_TRY(repr_of(arguments[1])).as<Str>(), "\" as an Element"});
  }
  const auto part = [&](Str* name) {
    const DictEntry* entry = dict_find_str(arguments[1].as<Dict>(), name);
    return entry != nullptr ? Ref(entry->value) : Ref();
  };
  Element* element = self_of(arguments);
  const Ref tag = part(EML_NAME("tag"));
  if (!tag) return raise(type_error, {"tag may not be NULL"});
  element->tag = tag;
  element->text = or_none(part(EML_NAME("text")));
  element->tail = or_none(part(EML_NAME("tail")));
  if (const Ref children = part(EML_NAME("_children"))) {
    if (!children->is<List>()) return raise(type_error, {"'_children' is not a list"});
    element->children = EML_TRY(children_from(children, {}));
  }
  if (const Ref attributes = part(EML_NAME("attrib"))) EML_TRY(set_attributes(element, attributes));
  return none();
}

size_t size_of(Value self) { return sizeof(Element) + self.as<Element>()->items().size_bytes(); }

Result<size_t> child_place(const Element* element, Value key, std::string_view complaint) {
  if (!has_index(key)) return raise(type_error, {"element indices must be integers"});
  int64_t index = EML_TRY(to_offset(key, &index_error));
  if (index < 0) index += std::ssize(element->items());
  if (static_cast<size_t>(index) >= element->items().size()) return raise(index_error, {complaint});
  return static_cast<size_t>(index);
}

Ref get_child(Value self, Value key) {
  auto* element = self.as<Element>();
  if (key.is<Slice>()) return get_item(Ref(element->child_list()), key);
  const size_t place = EML_TRY(child_place(element, key, "child index out of range"));
  return element->items()[place];
}

Status set_child(Value self, Value key, Value value) {
  auto* element = self.as<Element>();
  if (key.is<Slice>()) {
    const Ref children = value.is_absent() ? Ref() : EML_TRY(children_from(value, "assignment expects an iterable"));
    return set_item(Ref(element->child_list()), key, children);
  }
  const size_t place = EML_TRY(child_place(element, key, "child assignment index out of range"));
  if (!value.is_absent()) EML_TRY(check_child(value));
  return set_item(Ref(element->child_list()), Value::small(static_cast<int64_t>(place)), value);
}

Result<bool> has_children(Value self) {
  EML_TRY(warn("DeprecationWarning", {"Testing an element's truth value will always return True in future versions.  "
                                      "Use specific 'len(elem)' or 'elem is not None' test instead."}));
  return !self.as<Element>()->items().empty();
}

Ref element_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return raise(runtime_error, {"reentrant call inside ", type_name(self), ".__repr__"});
  const Ref tag = EML_TRY(repr_of(Ref(self.as<Element>()->tag)));
  return make_str(join_pieces({"<Element ", tag.as<Str>(), " at ", address_text(self), ">"}));
}

template <Ref Element::* Member>
constexpr PropertyDef part_property(std::string_view name) {
  return {name, get_member_of<Member>, [](Value self, Value value) -> Status {
            EML_TRY(check_kept(value));
            return set_member_of<Member>(self, value);
          }};
}

constexpr PropertyDef kProperties[] = {
    part_property<&Element::tag>("tag"),
    part_property<&Element::text>("text"),
    part_property<&Element::tail>("tail"),
    {"attrib", [](Value self) { return Ref(self.as<Element>()->attribute_dict()); }, set_attributes},
};

constexpr MethodDef kMethods[] = {
    of_one("append", append),
    of_one("extend", extend),
    of_two("insert", insert),
    of_one("remove", remove),
    {"clear", clear, Convention::NoArguments},
    {"get", get},
    of_two("set", set),
    {"keys", list_attributes<false>, Convention::NoArguments},
    {"items", list_attributes<true>, Convention::NoArguments},
    {"find", find_first},
    {"findtext", find_text},
    {"findall", find_every},
    {"iterfind", iterate_found},
    {"iter", iterate_elements},
    {"itertext", iterate_texts, Convention::NoArguments},
    of_two("makeelement", make_like),
    {"__copy__", copy, Convention::NoArguments},
    of_one("__deepcopy__", deep_copy),
    {"__getstate__", get_state, Convention::NoArguments},
    setstate_method(set_state),
    sizeof_method<size_of>(),
};

}  // namespace

Ref make_element(Value tag, Ref attributes) {
  auto* element = allocate<Element>(element_type);
  element->tag = tag;
  element->attributes = std::move(attributes);
  return Ref::adopt(element);
}

Status check_child(Value child) {
  if (is_instance(child, element_type)) return Ok{};
  return raise(type_error, {"expected an Element, not \"", type_name(child), "\""});
}

Ref make_sub_element(const Args& arguments) {
  if (arguments.count >= 2) EML_TRY(check_element_argument("SubElement", "argument 1", arguments[0]));
  Ref attributes = EML_TRY(read_attributes(arguments, "SubElement", 2));
  Ref child = make_element(arguments[1], attributes->is_none() ? Ref() : std::move(attributes));
  list_append(self_of(arguments)->child_list(), child);
  return child;
}

constinit Type element_type{{
    .name = "xml.etree.ElementTree.Element",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Element>,
    .traverse = traverse_as<Element>,
    .construct = construct_empty<Element, &element_type>,
    .initialize = initialize,
    .repr = element_repr,
    .truth = has_children,
    .length = [](Value self) -> Result<int64_t> { return std::ssize(self.as<Element>()->items()); },
    .get_item = get_child,
    .set_item = set_child,
    .has_weak_references = true,
}};

}  // namespace eml::rt::xml
