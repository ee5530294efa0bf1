// collections.defaultdict and OrderedDict. An OrderedDict's order is simply that of its table.
#include "library/container_modules.h"
#include "runtime/containers.h"
#include "runtime/dict_probe.h"
#include "runtime/dict_views.h"
#include "runtime/object_model.h"
#include "runtime/prelude.h"

namespace eml::rt {
namespace {

template <class T>
constexpr TypeSpec dict_subtype_spec(std::string_view name, Ref (*construct)(Type*, const Args&),
                                     Status (*initialize)(Value, const Args&), Ref (*repr)(Value),
                                     Ref (*merge)(BinaryOp, Value, Value)) {
  return {.name = name,
          .base = &dict_type,
          .kind = Kind::Dict,
          .subclassable = true,
          .dispose = dispose_as<T>,
          .traverse = traverse_as<T>,
          .construct = construct,
          .initialize = initialize,
          .repr = repr,
          .hash = hash_unhashable,
          .compare = dict_compare,
          .binary = merge,
          .in_place = dict_in_place,
          .binary_ops = op_mask(BinaryOp::Or),
          .in_place_ops = op_mask(BinaryOp::Or),
          .length = dict_length,
          .get_item = dict_get_item,
          .set_item = dict_set_item,
          .contains = dict_contains,
          .iterate = dict_iterate};
}

struct DefaultDict : Dict {
  Ref factory;

  void traverse(Visitor visitor) {
    Dict::traverse(visitor);
    visitor(factory);
  }
};

Status initialize_default_dict(Value self, const Args& arguments) {
  const Value factory = arguments.optional(0);
  if (!is_absent_or_none(factory) && type_of(factory)->spec.call == nullptr) {
    return raise(type_error, {"first argument must be callable or None"});
  }
  self.as<DefaultDict>()->factory = factory;
  return dict_type.spec.initialize(self, arguments.count == 0 ? arguments : arguments.after_first());
}

Ref fill_missing(const Args& arguments) {
  const Ref factory = arguments[0].as<DefaultDict>()->factory;
  if (is_absent_or_none(factory)) return raise_key_error(arguments[1]);
  Ref value = factory.get() == Value(&int_type)    ? make_int(0)
              : factory.get() == Value(&list_type) ? make_list()
                                                   : EML_TRY(call(factory, {}));
  return dict_set_default(arguments[0].as<Dict>(), arguments[1], value);
}

Ref like_default_dict(Value model, Value items) {
  return call(type_of(model), {or_none(model.as<DefaultDict>()->factory), items});
}
Ref copy_default_dict(const Args& arguments) { return like_default_dict(arguments[0], arguments[0]); }

Ref merge_default_dicts(BinaryOp /*op*/, Value left, Value right) {
  if (!left.is<Dict>() || !right.is<Dict>()) return not_implemented();
  Ref result = EML_TRY(like_default_dict(is_instance(left, default_dict_type) ? left : right, left));
  if (result->is<Dict>()) EML_TRY(dict_merge(result.as<Dict>(), right));
  return result;
}

Ref default_dict_repr(Value self) {
  const Ref items = EML_TRY(dict_repr(self));
  const Ref factory = or_none(self.as<DefaultDict>()->factory);
  std::string text = join_pieces({short_type_name(type_of(self)), "("});
  if (factory->is<BoundMethod>()) {
    const ReprGuard guard(factory);
    text += guard.is_repeat() ? "..." : to_utf8(EML_TRY(repr_of(factory)).as<Str>());
  } else {
    EML_TRY(append_repr(text, factory));
  }
  return make_str(join_pieces({text, ", ", items.as<Str>(), ")"}));
}

constexpr MethodDef kDefaultDictMethods[] = {
    {"copy", copy_default_dict, Convention::NoArguments},
    {"__copy__", copy_default_dict, Convention::NoArguments},
    {"__missing__", fill_missing, Convention::OneArgument},
};
constexpr PropertyDef kDefaultDictProperties[] = {
    {"default_factory", get_member_of<&DefaultDict::factory>, set_member_of<&DefaultDict::factory>}};

// Every insertion or move uses up room, so size and room together reveal any change.
struct OrderedIterator : Object {
  Ref inner;  // a dict's own iterator
  uint32_t room = 0;

  void traverse(Visitor visitor) { visitor(inner); }
};

Ref next_in_order(Value self) {
  auto* iterator = self.as<OrderedIterator>();
  auto* inner = iterator->inner.as<DictIterator>();
  if (inner->left == 0 || !inner->dict) return exhausted();
  const auto* dict = inner->dict.as<Dict>();
  if (dict->size == inner->expected_size && dict->room == iterator->room) return next_item(inner);
  inner->left = 0;
  return raise(runtime_error, {"OrderedDict mutated during iteration"});
}

constinit Type ordered_iterator_type{iterator_spec<OrderedIterator>("odict_iterator", next_in_order)};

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

// Rebuilds the table with removed entries at its front, so that many moves to the front take constant time each.
void open_front(Dict* dict) {
  const Ref old = dict_copy(dict);
  size_t gap = dict->size / 4 + 1;
  for (;; gap *= 2) {
    dict_clear(dict);
    for (size_t i = 0; i < gap; ++i) dict_insert_new(dict, Value::small(0), static_cast<int64_t>(i), Value::none());
    size_t position = 0;
    while (const DictEntry* entry = old.as<Dict>()->next_entry(position))
      dict_insert_new(dict, entry->key, entry->hash, entry->value);
    if (dict->room > old.as<Dict>()->size / 4) break;
  }
  for (size_t i = 0; i < gap; ++i) dict_remove(dict, &dict->entries[i]);
}

void move_entry_to_front(Dict* dict, DictEntry* entry) {
  if (entry == &dict->entries[first_entry_position(dict)]) return;
  Ref key = entry->key;
  const int64_t hash = entry->hash;
  Ref value = dict_remove(dict, entry);
  if (first_entry_position(dict) == 0 || dict->room == 0) open_front(dict);
  const auto place = static_cast<uint32_t>(first_entry_position(dict) - 1);
  dict->entries[0].value = Value::small(place);  // what first_entry_position remembers
  if (!key->is_small() && !key->is_exactly<Str>()) dict->flags |= Dict::kOtherKeys;
  dict->entries[place] = {key.take(), value.take(), hash};
  const uint32_t mixed = mix_hash(hash);
  uint32_t position = mixed;
  while (dict->index[position & dict->mask] != 0) ++position;
  dict->index[position & dict->mask] = (mixed & ~dict->mask) | (place + 1);
  ++dict->size;
  --dict->room;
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
  DictEntry* entry = &dict->entries[from_end ? dict->used - 1 : first_entry_position(dict)];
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
  return update_in_place(BinaryOp::Or, EML_TRY(call(type_of(arguments[0]), {})), arguments[0]);
}

Ref fromkeys_method(const Args& arguments) {
  const auto [keys, value] = EML_TRY(parse_arguments(arguments.after_first(), {"fromkeys", 1}, {"iterable", "value"}));
  return dict_from_keys(arguments[0], keys, value);
}

constexpr MethodDef kOrderedDictMethods[] = {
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

template <class T>
Ref construct_subtype(Type* type, const Args& /*arguments*/) {
  return Ref::adopt(allocate_as<T>(dict_type, type));
}

}  // namespace

constinit Type default_dict_type{[] {
  TypeSpec spec = dict_subtype_spec<DefaultDict>("collections.defaultdict", construct_subtype<DefaultDict>,
                                                 initialize_default_dict, default_dict_repr, merge_default_dicts);
  spec.methods = table_of<kDefaultDictMethods>;
  spec.properties = table_of<kDefaultDictProperties>;
  return spec;
}()};

constinit Type ordered_dict_type{[] {
  TypeSpec spec = dict_subtype_spec<Dict>("collections.OrderedDict", construct_empty<Dict, &dict_type>,
                                          initialize_ordered_dict, ordered_dict_repr, merge_ordered_dicts);
  spec.methods = table_of<kOrderedDictMethods>;
  spec.compare = compare_in_order;
  spec.in_place = update_in_place;
  spec.iterate = [](Value self) { return iterate_in_order(self, DictPart::Keys, false); };
  spec.has_dict = true;
  return spec;
}()};

}  // namespace eml::rt
