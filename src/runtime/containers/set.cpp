// The set and frozenset types.
#include "runtime/containers/containers.h"
#include "runtime/containers/protocols.h"
#include "runtime/containers/set_algebra.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct SetIterator : Object {
  Ref set;  // empty once exhausted
  size_t position = 0;
  uint32_t expected_size = 0;
  uint32_t left = 0;

  void traverse(Visitor visitor) { visitor(set); }
};

Ref next_element(Value self) {
  auto* iterator = self.as<SetIterator>();
  if (!iterator->set->is_object()) return exhausted();
  const auto* set = iterator->set.as<Set>();
  if (set->size != iterator->expected_size) {
    iterator->expected_size = UINT32_MAX;
    return raise(runtime_error, {"Set changed size during iteration"});
  }
  if (const SetEntry* entry = next_set_entry(set, iterator->position)) {
    --iterator->left;
    return entry->key;
  }
  iterator->set = Ref();
  return exhausted();
}

Ref elements_left(const Args& arguments) {
  const auto* iterator = arguments[0].as<SetIterator>();
  return make_int(iterator->set && iterator->set.as<Set>()->size == iterator->expected_size ? iterator->left : 0);
}

Ref reduce_set_iterator(const Args& arguments) {
  const auto* iterator = arguments[0].as<SetIterator>();
  const Ref rest = Ref::adopt(allocate<SetIterator>(*iterator->type));
  rest.as<SetIterator>()->set = iterator->set;
  rest.as<SetIterator>()->position = iterator->position;
  rest.as<SetIterator>()->expected_size = iterator->expected_size;
  return reduce_iterator(EML_TRY(list_from(rest)));
}

constexpr MethodDef kIteratorMethods[] = {length_hint_method(elements_left), reduce_method(reduce_set_iterator)};

constinit Type set_iterator_type{
    iterator_spec<SetIterator>("set_iterator", next_element, nullptr, table_of<kIteratorMethods>)};

Ref iterate_set(Value self) {
  auto* iterator = allocate<SetIterator>(set_iterator_type);
  iterator->set = self;
  iterator->expected_size = iterator->left = self.as<Set>()->size;
  return Ref::adopt(iterator);
}

Status initialize_set(Value self, const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "set"));
  EML_TRY(check_count(arguments, type_name(self), 0, 1));
  if (self.as<Set>()->fill != 0) set_clear(self.as<Set>());
  return arguments.count == 0 ? Ok{} : set_update(self.as<Set>(), arguments[0]);
}

Ref construct_frozenset(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr) EML_TRY(reject_keywords(arguments, "frozenset"));
  EML_TRY(check_count(arguments, type->spec.name, 0, 1));
  if (type == &frozenset_type && arguments.count == 1) return frozenset_from(arguments[0]);
  Ref result = Ref::adopt(allocate_as<FrozenSet>(frozenset_type, type));
  if (arguments.count == 1) EML_TRY(set_update(result.as<Set>(), arguments[0]));
  return result;
}

Ref set_repr(Value self) {
  const ReprGuard guard(self);
  if (guard.is_repeat()) return make_str(join_pieces({type_name(self), "(...)"}));
  if (self.as<Set>()->size == 0) return make_str(join_pieces({type_name(self), "()"}));
  std::string text = self.is_exactly<Set>() ? "{" : join_pieces({type_name(self), "({"});
  EML_TRY(append_item_reprs(text, EML_TRY(list_from(self))));
  return make_str(text += self.is_exactly<Set>() ? "}" : "})");
}

// CPython's, because it decides the order of a set of frozensets.
Result<int64_t> hash_frozenset(Value self) {
  auto* set = self.as<FrozenSet>();
  if (set->hash != -1) return set->hash;
  uint64_t hash = (uint64_t{set->size} + 1) * 1927868237;
  size_t position = 0;
  while (const SetEntry* entry = next_set_entry(set, position)) {
    const auto bits = static_cast<uint64_t>(entry->hash);
    hash ^= (bits ^ 89869747 ^ (bits << 16)) * 3644798167;
  }
  hash = (hash ^ (hash >> 11) ^ (hash >> 25)) * 69069 + 907133923;
  return set->hash = hash == UINT64_MAX ? 590923713 : static_cast<int64_t>(hash);
}

Ref set_compare(CompareOp op, Value self, Value other) {
  if (!is_any_set(other)) return not_implemented();
  auto* left = self.as<Set>();
  auto* right = other.as<Set>();
  if (is_equality(op) && left->kind == Kind::FrozenSet && right->kind == Kind::FrozenSet) {
    const int64_t hashes[] = {self.as<FrozenSet>()->hash, other.as<FrozenSet>()->hash};
    if (hashes[0] != hashes[1] && hashes[0] != -1 && hashes[1] != -1) return make_bool(op == CompareOp::NotEqual);
  }
  const bool is_superset_test = op == CompareOp::Greater || op == CompareOp::GreaterEqual;
  const bool holds = ordering_satisfies(is_equality(op) ? CompareOp::Equal : op, int64_t{left->size} - right->size) &&
                     EML_TRY(is_superset_test ? is_subset(right, left) : is_subset(left, right));
  return make_bool(holds != (op == CompareOp::NotEqual));
}

Ref set_binary(BinaryOp op, Value left, Value right) {
  return is_any_set(left) && is_any_set(right) ? set_combine(op, left.as<Set>(), right) : not_implemented();
}

Ref set_in_place(BinaryOp op, Value self, Value other) {
  if (!is_any_set(other)) return not_implemented();
  EML_TRY(set_update_by(op, self.as<Set>(), other));
  return self;
}

template <BinaryOp Op>
Ref combine_method(const Args& arguments) {
  auto* set = arguments[0].as<Set>();
  Ref result = arguments.count == 1 ? set_copy(set) : set_combine(Op, set, arguments[1]);
  for (size_t i = 2; result && i < arguments.count; ++i) {
    if (Op != BinaryOp::Or || arguments[i] != arguments[0]) EML_TRY(set_update_by(Op, result.as<Set>(), arguments[i]));
  }
  return result;
}

template <BinaryOp Op>
Ref update_method(const Args& arguments) {
  if (Op == BinaryOp::And) {
    set_swap_tables(arguments[0].as<Set>(), EML_TRY(combine_method<Op>(arguments)).template as<Set>());
    return none();
  }
  for (size_t i = 1; i < arguments.count; ++i) EML_TRY(set_update_by(Op, arguments[0].as<Set>(), arguments[i]));
  return none();
}

Ref copy_method(const Args& arguments) {
  return arguments[0].is_exactly<FrozenSet>() ? Ref(arguments[0]) : set_copy(arguments[0].as<Set>());
}

Ref isdisjoint_method(const Args& arguments) {
  const bool is_larger = is_any_set(arguments[1]) && arguments[1].as<Set>()->size > arguments[0].as<Set>()->size;
  return make_bool(EML_TRY(set_has_each(arguments[is_larger ? 1 : 0].as<Set>(), arguments[is_larger ? 0 : 1], false)));
}

Ref issubset_method(const Args& arguments) {
  auto* set = arguments[0].as<Set>();
  if (is_any_set(arguments[1])) return make_bool(EML_TRY(is_subset(set, arguments[1].as<Set>())));
  return make_bool(EML_TRY(set_intersection(set, arguments[1])).as<Set>()->size == set->size);
}

Ref issuperset_method(const Args& arguments) {
  return make_bool(EML_TRY(set_has_each(arguments[0].as<Set>(), arguments[1], true)));
}

Ref clear_method(const Args& arguments) {
  set_clear(arguments[0].as<Set>());
  return none();
}

Ref discard_method(const Args& arguments) {
  EML_TRY(set_discard(arguments[0].as<Set>(), arguments[1]));
  return none();
}

Ref remove_method(const Args& arguments) {
  return EML_TRY(set_discard(arguments[0].as<Set>(), arguments[1])) ? none() : raise_key_error(arguments[1]);
}

Ref reduce_set(const Args& arguments) {
  const Ref elements = EML_TRY(list_from(arguments[0]));
  return make_tuple({type_of(arguments[0]), make_tuple({elements}), EML_TRY(state_of(arguments[0]))});
}

size_t set_bytes(Value self) {
  const auto* set = self.as<Set>();
  return sizeof(Set) + (set->table != nullptr ? (size_t{set->mask} + 1) * sizeof(SetEntry) : 0);
}

// A frozenset has the first kFrozenMethods of them.
constexpr size_t kFrozenMethods = 11;
constexpr MethodDef kSetMethods[] = {
    {"copy", copy_method, Convention::NoArguments},
    {"difference", combine_method<BinaryOp::Subtract>, Convention::Positional, 0, kAnyNumber},
    {"intersection", combine_method<BinaryOp::And>, Convention::Positional, 0, kAnyNumber},
    {"isdisjoint", isdisjoint_method, Convention::OneArgument},
    {"issubset", issubset_method, Convention::OneArgument},
    {"issuperset", issuperset_method, Convention::OneArgument},
    {"symmetric_difference", combine_method<BinaryOp::Xor>, Convention::OneArgument},
    {"union", combine_method<BinaryOp::Or>, Convention::Positional, 0, kAnyNumber},
    reduce_method(reduce_set),
    sizeof_method<set_bytes>(),
    kClassGetItem,
    {"add", [](const Args& arguments) { return none_after(set_add(arguments[0].as<Set>(), arguments[1])); },
     Convention::OneArgument},
    {"clear", clear_method, Convention::NoArguments},
    {"difference_update", update_method<BinaryOp::Subtract>, Convention::Positional, 0, kAnyNumber},
    {"discard", discard_method, Convention::OneArgument},
    {"intersection_update", update_method<BinaryOp::And>, Convention::Positional, 0, kAnyNumber},
    {"pop", [](const Args& arguments) { return set_pop(arguments[0].as<Set>()); }, Convention::NoArguments},
    {"remove", remove_method, Convention::OneArgument},
    {"symmetric_difference_update", update_method<BinaryOp::Xor>, Convention::OneArgument},
    {"update", update_method<BinaryOp::Or>, Convention::Positional, 0, kAnyNumber},
};

constexpr TypeSpec any_set_spec(bool frozen) {
  constexpr uint16_t kOperators = op_mask(BinaryOp::Subtract, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor);
  return {
      .name = frozen ? "frozenset" : "set",
      .kind = frozen ? Kind::FrozenSet : Kind::Set,
      .subclassable = true,
      .methods = frozen ? +[] { return table_of<kSetMethods>().first(kFrozenMethods); } : table_of<kSetMethods>,
      .dispose = dispose_set,
      .traverse = traverse_as<Set>,
      .construct = frozen ? construct_frozenset : construct_empty<Set, &set_type>,
      .initialize = frozen ? nullptr : initialize_set,
      .repr = set_repr,
      .hash = frozen ? hash_frozenset : hash_unhashable,
      .compare = set_compare,
      .binary = set_binary,
      .in_place = frozen ? nullptr : set_in_place,
      .binary_ops = kOperators,
      .in_place_ops = frozen ? uint16_t{0} : kOperators,
      .length = [](Value self) -> Result<int64_t> { return self.as<Set>()->size; },
      .contains = [](Value self, Value key) { return set_contains(self.as<Set>(), key); },
      .iterate = iterate_set,
      .has_weak_references = true,
  };
}

}  // namespace

constinit Type set_type{any_set_spec(false)};
constinit Type frozenset_type{any_set_spec(true)};

}  // namespace eml::rt
