// collections.OrderedDict, whose order is simply that of its table.
#include "library/collections/collections.h"
#include "runtime/containers/dict_spec.h"
#include "runtime/containers/dict_views.h"
#include "runtime/containers/protocols.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Every insertion or move uses up room, so size and room together reveal any change.
struct OrderedIterator : Object {
  Ref inner;  // a dict's own iterator
  uint32_t room = 0;

  void traverse(Visitor visitor) { visitor(inner); }
};

Ref next_in_order(Value self) {
  auto* iterator = self.as<OrderedIterator>();
  auto* inner = iterator->inner.as<DictIterator>();
  if (inner->left == 0) inner->dict = Ref();
  if (!inner->dict) return exhausted();
  const auto* dict = inner->dict.as<Dict>();
  if (dict->size == inner->expected_size && dict->room == iterator->room) return next_item(inner);
  inner->dict = Ref();
  return raise(runtime_error, {"OrderedDict mutated during iteration"});
}

Ref reduce_ordered_iterator(const Args& arguments) {
  return call_method(arguments[0].as<OrderedIterator>()->inner, EML_NAME("__reduce__"), {});
}

constexpr MethodDef kIteratorMethods[] = {reduce_method(reduce_ordered_iterator)};

constinit Type ordered_iterator_type{
    iterator_spec<OrderedIterator>("odict_iterator", next_in_order, nullptr, table_of<kIteratorMethods>)};

Ref iterate_in_order(Value dict, DictPart part, bool reverse) {
  Ref inner = iterate_dict(dict, part, reverse);
  auto* iterator = allocate<OrderedIterator>(ordered_iterator_type);
  iterator->inner = std::move(inner);
  iterator->room = dict.as<Dict>()->room;
  return Ref::adopt(iterator);
}

template <bool Reverse>
Ref iterate_view(Value self) {
  return iterate_in_order(self.as<DictView>()->dict, self.as<DictView>()->part, Reverse);
}

constexpr MethodDef kViewMethods[] = {
    {"__reversed__", [](const Args& arguments) { return iterate_view<true>(arguments[0]); }, Convention::NoArguments}};

constinit Type ordered_view_types[] = {
    Type(view_spec("odict_keys", &dict_keys_type, DictPart::Keys, iterate_view<false>, table_of<kViewMethods>)),
    Type(view_spec("odict_values", &dict_values_type, DictPart::Values, iterate_view<false>, table_of<kViewMethods>)),
    Type(view_spec("odict_items", &dict_items_type, DictPart::Items, iterate_view<false>, table_of<kViewMethods>)),
};

template <DictPart Part>
Ref view_method(const Args& arguments) {
  return make_dict_view(ordered_view_types[static_cast<size_t>(Part)], arguments[0], Part);
}

// Unlike a dict, an OrderedDict stores through a subclass's __setitem__.
Status update_in_order(Value self, const Args& arguments) {
  const Value source = arguments.optional(0);
  if (!source.is_absent() && !source.is<Dict>() && EML_TRY(find_attribute(source, EML_NAME("keys")))->is_exhausted()) {
    const Ref items = EML_TRY(find_attribute(source, EML_NAME("items")));
    EML_TRY(
        for_each_item(items->is_exhausted() ? Ref(source) : EML_TRY(call(items, {})), [&](const Ref& item) -> Status {
          const Ref pair = EML_TRY(tuple_from(item));
          const std::span<const Value> parts = items_of(pair);
          if (parts.size() > 2) return raise(value_error, {"too many values to unpack (expected 2)"});
          if (parts.size() < 2)
            return raise(value_error,
                         {"need more than ", parts.size(), parts.empty() ? " values" : " value", " to unpack"});
          return set_item(self, parts[0], parts[1]);
        }));
    return dict_update(self, keywords_only(arguments), set_item);
  }
  return dict_update(self, arguments, set_item);
}

Status initialize_ordered_dict(Value self, const Args& arguments) {
  if (arguments.count > 1) return raise(type_error, {"expected at most 1 argument, got ", arguments.count});
  return update_in_order(self, arguments);
}

Ref update_method(const Args& arguments) {
  if (arguments.count > 2)
    return raise(type_error, {"update() takes at most 1 positional argument (", arguments.count - 1, " given)"});
  return none_after(update_in_order(arguments[0], arguments.after_first()));
}

Ref update_in_place(BinaryOp /*op*/, Value self, Value other) {
  EML_TRY(update_in_order(self, {&other, 1}));
  return self;
}

Ref merge_ordered_dicts(BinaryOp op, Value left, Value right) {
  if (!left.is<Dict>() || !right.is<Dict>()) return not_implemented();
  return update_in_place(op, EML_TRY(call(type_of(is_instance(left, ordered_dict_type) ? left : right), {left})),
                         right);
}

Ref ordered_dict_repr(Value self) {
  if (self.as<Dict>()->size == 0) return make_str(join_pieces({short_type_name(type_of(self)), "()"}));
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str("...");
  const Ref items = make_dict();
  EML_TRY(dict_merge(items.as<Dict>(), self));
  return make_str(join_pieces({short_type_name(type_of(self)), "(", EML_TRY(repr_of(items)).as<Str>(), ")"}));
}

Ref compare_in_order(CompareOp op, Value self, Value other) {
  Ref result = dict_compare(op, self, other);
  if (!result->is_bool() || result->is_true() != (op == CompareOp::Equal) || !is_instance(other, ordered_dict_type))
    return result;
  const Ref keys = EML_TRY(list_from(dict_iterate(self)));
  return compare_sequences(op, keys, EML_TRY(list_from(dict_iterate(other))));
}

Ref move_to_end(const Args& arguments) {
  const auto [key, last] = EML_TRY(parse_arguments(arguments.after_first(), {"move_to_end", 1}, {"key", "last"}));
  const bool to_end = EML_TRY(optional_flag(last, true));
  auto* dict = arguments[0].as<Dict>();
  DictEntry* entry = dict->size == 0 ? nullptr : EML_TRY(dict_find(dict, key, EML_TRY(hash_of(key))));
  if (entry == nullptr) return raise_key_error(key);
  (to_end ? move_entry_to_end : move_entry_to_front)(dict, entry);
  return none();
}

Ref popitem_method(const Args& arguments) {
  const auto [last] = EML_TRY(parse_arguments(arguments.after_first(), {"popitem"}, {"last"}));
  const bool from_end = EML_TRY(optional_flag(last, true));
  auto* dict = arguments[0].as<Dict>();
  if (dict->size == 0) return raise(key_error, {"dictionary is empty"});
  if (from_end) return pop_last_entry(dict);
  DictEntry* entry = &dict->entries[first_entry_position(dict)];
  Ref key = entry->key;
  return make_pair(std::move(key), dict_remove(dict, entry));
}

Ref pop_method(const Args& arguments) {
  const auto [key, fallback] = EML_TRY(parse_arguments(arguments.after_first(), {"pop", 1}, {"key", "default"}));
  auto* dict = arguments[0].as<Dict>();
  if (DictEntry* entry = EML_TRY(dict_find(dict, key, EML_TRY(hash_of(key))))) return dict_remove(dict, entry);
  return fallback.is_absent() ? raise_key_error(key) : Ref(fallback);
}

Ref setdefault_method(const Args& arguments) {
  const auto [key, fallback] = EML_TRY(parse_arguments(arguments.after_first(), {"setdefault", 1}, {"key", "default"}));
  if (EML_TRY(contains(arguments[0], key))) return get_item(arguments[0], key);
  const Value value = fallback.is_absent() ? Value::none() : fallback;
  EML_TRY(set_item(arguments[0], key, value));
  return value;
}

Ref copy_method(const Args& arguments) {
  if (type_of(arguments[0]) == &ordered_dict_type) {
    Ref copy = Ref::adopt(allocate_as<Dict>(dict_type, &ordered_dict_type));
    dict_copy_into(copy.as<Dict>(), arguments[0].as<Dict>());
    return copy;
  }
  return update_in_place(BinaryOp::Or, EML_TRY(call(type_of(arguments[0]), {})), arguments[0]);
}

Ref fromkeys_method(const Args& arguments) {
  const auto [keys, value] = EML_TRY(parse_arguments(arguments.after_first(), {"fromkeys", 1}, {"iterable", "value"}));
  return dict_from_keys(arguments[0], keys, value);
}

Ref reduce_ordered_dict(const Args& arguments) {
  const Ref state = EML_TRY(state_of(arguments[0]));
  const Ref items = EML_TRY(iterate(EML_TRY(call_method(arguments[0], EML_NAME("items"), {}))));
  return make_tuple({type_of(arguments[0]), make_tuple({}), state, Value::none(), items});
}

constexpr MethodDef kOrderedDictMethods[] = {
    reduce_method(reduce_ordered_dict),
    {"clear", dict_clear_method, Convention::NoArguments},
    {"copy", copy_method, Convention::NoArguments},
    {"fromkeys", fromkeys_method, Convention::Unchecked, 0, 0, Binding::Class},
    {"items", view_method<DictPart::Items>, Convention::NoArguments},
    {"keys", view_method<DictPart::Keys>, Convention::NoArguments},
    {"move_to_end", move_to_end},
    {"pop", pop_method},
    {"popitem", popitem_method},
    {"setdefault", setdefault_method},
    {"update", update_method},
    {"values", view_method<DictPart::Values>, Convention::NoArguments},
    {"__reversed__", [](const Args& arguments) { return iterate_in_order(arguments[0], DictPart::Keys, true); },
     Convention::NoArguments},
};

}  // namespace

constinit Type ordered_dict_type{[] {
  TypeSpec spec = dict_spec<Dict>("collections.OrderedDict", &dict_type, table_of<kOrderedDictMethods>);
  spec.initialize = initialize_ordered_dict;
  spec.repr = ordered_dict_repr;
  spec.compare = compare_in_order;
  spec.binary = merge_ordered_dicts;
  spec.in_place = update_in_place;
  spec.iterate = [](Value self) { return iterate_in_order(self, DictPart::Keys, false); };
  spec.has_dict = true;
  spec.has_weak_references = true;
  return spec;
}()};

}  // namespace eml::rt
