// A dict's views and iterators.
#include "runtime/containers/dict_views.h"

#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Dict* dict_of(Value view) { return view.as<DictView>()->dict.as<Dict>(); }
bool is_set_like_view(Value value) { return type_of(value)->spec.binary == view_binary; }

const DictEntry* previous_entry(const Dict* dict, size_t& position) {
  for (position = std::min<size_t>(position, dict->used); position > 0;) {
    const DictEntry* entry = &dict->entries[--position];
    if (!entry->key.is_absent()) return entry;
  }
  return nullptr;
}

Ref part_of_entry(const DictEntry& entry, DictPart part) {
  if (part == DictPart::Items) return make_pair(entry.key, entry.value);
  return part == DictPart::Keys ? entry.key : entry.value;
}

template <DictPart Part, bool Reverse>
Ref next_part(Value self) {
  auto* iterator = self.as<DictIterator>();
  if (!iterator->dict->is_object()) return exhausted();
  const auto* dict = iterator->dict.as<Dict>();
  if (dict->size != iterator->expected_size) [[unlikely]] {
    iterator->expected_size = UINT32_MAX;
    return raise(runtime_error, {"dictionary changed size during iteration"});
  }
  const DictEntry* entry = Reverse ? previous_entry(dict, iterator->position) : dict->next_entry(iterator->position);
  if (entry == nullptr || (!Reverse && iterator->left == 0)) [[unlikely]] {
    iterator->dict = Ref();
    return entry == nullptr ? exhausted() : raise(runtime_error, {"dictionary keys changed during iteration"});
  }
  --iterator->left;
  return part_of_entry(*entry, Part);
}

Ref length_hint(const Args& arguments) {
  const auto* iterator = arguments[0].as<DictIterator>();
  return make_int(iterator->dict && iterator->dict.as<Dict>()->size == iterator->expected_size ? iterator->left : 0);
}

Ref reduce_dict_iterator(const Args& arguments) {
  const auto* iterator = arguments[0].as<DictIterator>();
  const Ref rest = Ref::adopt(allocate<DictIterator>(*iterator->type));
  auto* twin = rest.as<DictIterator>();
  twin->dict = iterator->dict;
  twin->position = iterator->position;
  twin->expected_size = iterator->expected_size;
  twin->left = iterator->left;
  return reduce_iterator(EML_TRY(list_from(rest)));
}

constexpr MethodDef kIteratorMethods[] = {length_hint_method(length_hint), reduce_method(reduce_dict_iterator)};

template <DictPart Part, bool Reverse>
constexpr TypeSpec dict_iterator_spec(std::string_view name) {
  return iterator_spec<DictIterator>(name, next_part<Part, Reverse>, nullptr, table_of<kIteratorMethods>);
}

constinit Type reverse_iterator_types[] = {
    Type(dict_iterator_spec<DictPart::Keys, true>("dict_reversekeyiterator")),
    Type(dict_iterator_spec<DictPart::Values, true>("dict_reversevalueiterator")),
    Type(dict_iterator_spec<DictPart::Items, true>("dict_reverseitemiterator")),
};

Ref iterate_view(Value self) { return iterate_dict(dict_of(self), self.as<DictView>()->part, false); }

// Whether `contains(container, item) == wanted` for every item of `items`.
Result<bool> all_items(Value items, Value container, bool wanted) {
  const Ref iterator = EML_TRY(iterate(items));
  for (;;) {
    const Ref item = EML_TRY(next_item(iterator));
    if (item->is_exhausted()) return true;
    if (EML_TRY(contains(container, item)) != wanted) return false;
    EML_TRY(poll());
  }
}

// Which operand is walked decides the order of the resulting set.
Ref intersect(Value view, Value other) {
  if (!is_set_like_view(view)) std::swap(view, other);
  const uint32_t size = dict_of(view)->size;
  if (other.is_exactly<Set>() && size <= other.as<Set>()->size) return set_intersection(other.as<Set>(), view);
  if (is_set_like_view(other) && dict_of(other)->size > size) std::swap(view, other);
  Ref result = make_set();
  EML_TRY(for_each(other, [&](const Ref& item) -> Status {
    return EML_TRY(view_contains(view, item)) ? set_add(result.as<Set>(), item) : Ok{};
  }));
  return result;
}

// Equal items are dropped first, so that their values need not be hashable.
Ref differing_items(Value left, Value right) {
  const Ref unmatched = dict_copy(dict_of(left));
  Ref result = make_set();
  EML_TRY(for_each(right, [&](const Ref& item) -> Status {
    if (!EML_TRY(view_contains(left, item))) return set_add(result.as<Set>(), item);
    return dict_set_item(unmatched, item.as<Tuple>()->items()[0], Value::absent());
  }));
  EML_TRY(set_update(result.as<Set>(), make_dict_view(dict_items_type, unmatched, DictPart::Items)));
  return result;
}

Ref is_disjoint(const Args& arguments) {
  Value container = arguments[0];
  Value items = arguments[1];
  if ((is_any_set(items) || is_set_like_view(items)) && EML_TRY(length_of(items)) > dict_of(container)->size) {
    std::swap(container, items);
  }
  return make_bool(EML_TRY(all_items(items, container, false)));
}

constexpr MethodDef kReversed{
    "__reversed__",
    [](const Args& arguments) { return iterate_dict(dict_of(arguments[0]), arguments[0].as<DictView>()->part, true); },
    Convention::NoArguments};
constexpr MethodDef kValuesMethods[] = {kReversed};
constexpr MethodDef kSetLikeMethods[] = {kReversed, {"isdisjoint", is_disjoint, Convention::OneArgument}};
constexpr PropertyDef kViewProperties[] = {{"mapping", [](Value self) { return make_mapping_proxy(dict_of(self)); }}};

constexpr TypeSpec plain_view_spec(std::string_view name, DictPart part) {
  TypeSpec spec = view_spec(name, nullptr, part, iterate_view,
                            part == DictPart::Values ? table_of<kValuesMethods> : table_of<kSetLikeMethods>);
  spec.properties = table_of<kViewProperties>;
  return spec;
}

}  // namespace

Ref iterate_dict(Value dict, DictPart part, bool reverse) {
  static constexpr Type* kForward[] = {&dict_key_iterator_type, &dict_value_iterator_type, &dict_item_iterator_type};
  const auto which = static_cast<size_t>(part);
  auto* iterator = allocate<DictIterator>(reverse ? reverse_iterator_types[which] : *kForward[which]);
  iterator->dict = dict;
  iterator->position = reverse ? trim_removed_entries(dict.as<Dict>()) : first_entry_position(dict.as<Dict>());
  iterator->expected_size = iterator->left = dict.as<Dict>()->size;
  return Ref::adopt(iterator);
}

Ref make_dict_view(Type& type, Value dict, DictPart part) {
  auto* view = allocate<DictView>(type);
  view->dict = dict;
  view->part = part;
  return Ref::adopt(view);
}

Ref view_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("...");
  std::string text = join_pieces({type_name(self), "("});
  EML_TRY(append_repr(text, EML_TRY(list_from(self))));
  return make_str(text += ')');
}

Result<int64_t> view_length(Value self) { return dict_of(self)->size; }

Result<bool> view_contains(Value self, Value item) {
  if (self.as<DictView>()->part == DictPart::Keys) return dict_contains(dict_of(self), item);
  if (!item.is<Tuple>() || item.as<Tuple>()->size != 2) return false;
  const DictEntry* entry = EML_TRY(dict_find(dict_of(self), item.as<Tuple>()->items()[0]));
  return entry == nullptr ? false : items_equal(Ref(entry->value), item.as<Tuple>()->items()[1]);
}

Ref view_compare(CompareOp op, Value self, Value other) {
  if (!is_any_set(other) && !is_set_like_view(other)) return not_implemented();
  const int64_t difference = dict_of(self)->size - EML_TRY(length_of(other));
  const bool is_superset_test = op == CompareOp::Greater || op == CompareOp::GreaterEqual;
  const bool holds = ordering_satisfies(op == CompareOp::NotEqual ? CompareOp::Equal : op, difference) &&
                     EML_TRY(is_superset_test ? all_items(other, self, true) : all_items(self, other, true));
  return make_bool(holds != (op == CompareOp::NotEqual));
}

Ref view_binary(BinaryOp op, Value left, Value right) {
  if (op == BinaryOp::And) return intersect(left, right);
  if (op == BinaryOp::Xor && is_instance(left, dict_items_type) && is_instance(right, dict_items_type)) {
    return differing_items(left, right);
  }
  Ref result = make_set();
  const bool is_keys = type_of(left) == &dict_keys_type && type_of(dict_of(left)) == &dict_type;
  EML_TRY(set_update(result.as<Set>(), is_keys ? Value(dict_of(left)) : left));
  EML_TRY(set_update_by(op, result.as<Set>(), right));
  return result;
}

constinit Type dict_keys_type{plain_view_spec("dict_keys", DictPart::Keys)};
constinit Type dict_values_type{plain_view_spec("dict_values", DictPart::Values)};
constinit Type dict_items_type{plain_view_spec("dict_items", DictPart::Items)};
constinit Type dict_key_iterator_type{dict_iterator_spec<DictPart::Keys, false>("dict_keyiterator")};
constinit Type dict_value_iterator_type{dict_iterator_spec<DictPart::Values, false>("dict_valueiterator")};
constinit Type dict_item_iterator_type{dict_iterator_spec<DictPart::Items, false>("dict_itemiterator")};

}  // namespace eml::rt
