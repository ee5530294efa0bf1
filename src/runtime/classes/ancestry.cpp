// A class's bases, method resolution order and layout.
#include <algorithm>

#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

using Types = std::vector<Type*>;
using Orders = std::vector<std::span<Type* const>>;

Types types_in(Value tuple) {
  Types types;
  types.reserve(tuple.as<Tuple>()->size);
  for (const Value item : tuple.as<Tuple>()->span()) types.push_back(item.as<Type>());
  return types;
}

Failure raise_inconsistent_order(const Orders& remaining) {
  Types heads;
  std::string names;
  for (const auto& order : remaining) {
    if (order.empty() || std::find(heads.begin(), heads.end(), order.front()) != heads.end()) continue;
    heads.push_back(order.front());
    names += join_pieces({names.empty() ? "" : ", ", short_type_name(order.front())});
  }
  return raise(type_error, {"Cannot create a consistent method resolution order (MRO) for bases ", names});
}

Status merge_orders(Orders& remaining, List* merged) {
  const auto has_free_head = [&](std::span<Type* const> order) {
    return !order.empty() && std::none_of(remaining.begin(), remaining.end(), [&](auto other) {
      return !other.empty() && std::find(other.begin() + 1, other.end(), order.front()) != other.end();
    });
  };
  while (std::any_of(remaining.begin(), remaining.end(), [](auto order) { return !order.empty(); })) {
    const auto next = std::find_if(remaining.begin(), remaining.end(), has_free_head);
    if (next == remaining.end()) return raise_inconsistent_order(remaining);
    Type* head = next->front();
    list_append(merged, head);
    for (auto& order : remaining) {
      if (!order.empty() && order.front() == head) order = order.subspan(1);
    }
  }
  return Ok{};
}

Ref call_custom_mro(Type* type) {
  Ref order = EML_TRY(tuple_from(EML_TRY(call(EML_TRY(find_special(type, EML_NAME("mro"))), {}))));
  if (order.as<Tuple>()->size == 0) return raise(type_error, {"type MRO must not be empty"});
  for (const Value item : order.as<Tuple>()->span()) {
    if (!item.is<Type>()) return raise(type_error, {"mro() returned a non-class ('", type_name(item), "')"});
    if (!is_subtype(solid_base(type), solid_base(item.as<Type>()))) {
      return raise(type_error, {"mro() returned base with unsuitable layout ('", item.as<Type>()->spec.name, "')"});
    }
  }
  return order;
}

// Whether a built-in type's instances have no more fields than its base's.
bool shares_native_layout(const Type* type) {
  const Type* base = type->spec.base;
  if (base == nullptr) return type->spec.kind == Kind::Instance && type != &object_type && !type->spec.has_dict;
  return type->spec.kind == Kind::Exception && type->spec.properties == base->spec.properties;
}

bool adds_nothing(const Type* type) {
  const Type* base = type->spec.base;
  return type->is_class && !type->details->slot_names && type->spec.has_dict == base->spec.has_dict &&
         type->spec.has_weak_references == base->spec.has_weak_references;
}

bool have_same_slots(const Type* left, const Type* right) {
  const Ref& ours = left->details->slot_names;
  const Ref& theirs = right->details->slot_names;
  if (!ours || !theirs) return !ours && !theirs;
  const std::span<const Value> a = ours.as<Tuple>()->span();
  const std::span<const Value> b = theirs.as<Tuple>()->span();
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](Value x, Value y) { return str_equal(x.as<Str>(), y.as<Str>()); });
}

bool descends_by_base(const Type* type, const Type* ancestor) {
  for (; type != nullptr; type = type->spec.base) {
    if (type == ancestor) return true;
  }
  return false;
}

Status check_new_bases(Type* type, Value bases) {
  const std::string_view name = type->spec.name;
  if (!bases.is<Tuple>())
    return raise(type_error, {"can only assign tuple to ", name, ".__bases__, not ", type_name(bases)});
  if (bases.as<Tuple>()->size == 0)
    return raise(type_error, {"can only assign non-empty tuple to ", name, ".__bases__, not ()"});
  for (const Value base : bases.as<Tuple>()->span()) {
    if (!base.is<Type>())
      return raise(type_error, {name, ".__bases__ must be tuple of classes, not '", type_name(base), "'"});
    if (is_subtype(base.as<Type>(), type) || descends_by_base(base.as<Type>(), type)) {
      return raise(type_error, {"a __bases__ item causes an inheritance cycle"});
    }
  }
  return Ok{};
}

struct MroChange {
  Ref type;
  Ref before;
  Ref after;
};

Status update_mro_below(Type* type, std::vector<MroChange>& changes) {
  EML_TRY(check_native_depth(" while updating a method resolution order"));
  Ref before = type->details->mro_tuple;
  if (!EML_TRY(update_mro(type))) return Ok{};
  changes.push_back({type, std::move(before), type->details->mro_tuple});
  const std::vector<Ref> subclasses(type->details->subclasses.begin(), type->details->subclasses.end());
  for (const Ref& subclass : subclasses) EML_TRY(update_mro_below(subclass.as<Type>(), changes));
  return Ok{};
}

void set_bases(Type* type, Ref bases, Type* base) {
  link_to_bases(type, std::move(bases));
  release(std::exchange(type->spec.base, retain(base).as<Type>()));
}

}  // namespace

Result<Type*> choose_metaclass(Type* metaclass, const Tuple* bases) {
  for (const Value base : bases->span()) {
    Type* candidate = type_of(base);
    if (is_subtype(metaclass, candidate)) continue;
    if (!is_subtype(candidate, metaclass)) {
      return raise(type_error, {"metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass "
                                "of the metaclasses of all its bases"});
    }
    metaclass = candidate;
  }
  return metaclass;
}

Type* solid_base(Type* type) {
  while (type->is_class ? !type->details->slot_names : shares_native_layout(type)) {
    type = type->spec.base != nullptr ? type->spec.base : &object_type;
  }
  return type;
}

Result<Type*> choose_base(const Tuple* bases) {
  Type* best = nullptr;
  for (const Value item : bases->span()) {
    if (!item.is<Type>()) return raise(type_error, {"bases must be types"});
    Type* base = item.as<Type>();
    if (!base->spec.subclassable)
      return raise(type_error, {"type '", base->spec.name, "' is not an acceptable base type"});
    if (best != nullptr && is_subtype(solid_base(best), solid_base(base))) continue;
    if (best != nullptr && !is_subtype(solid_base(base), solid_base(best))) {
      return raise(type_error, {"multiple bases have instance lay-out conflict"});
    }
    best = base;
  }
  return best;
}

Status check_same_layout(Type* from, Type* to, std::string_view attribute) {
  const auto differs = [&](std::string_view part) {
    return raise(type_error,
                 {attribute, " assignment: '", to->spec.name, "' ", part, " differs from '", from->spec.name, "'"});
  };
  if (from == &object_type && to != from) return differs("deallocator");
  if (to == &object_type && to != from) return differs("deallocator");
  const Type* left = from;
  const Type* right = to;
  while (adds_nothing(left)) left = left->spec.base;
  while (adds_nothing(right)) right = right->spec.base;
  const bool is_same =
      left == right ||
      (left->is_class && right->is_class && left->spec.base == right->spec.base && have_same_slots(left, right)) ||
      (from->spec.kind == Kind::Exception && solid_base(from) == solid_base(to));
  if (is_same && from->spec.has_dict == to->spec.has_dict &&
      from->spec.has_weak_references == to->spec.has_weak_references) {
    return Ok{};
  }
  return differs("object layout");
}

Ref linearize(Type* type) {
  const Types& bases = details_of(type).bases;
  Orders remaining;
  for (Type* base : bases) {
    if (details_of(base).mro.empty())
      return raise(type_error, {"Cannot extend an incomplete type '", base->spec.name, "'"});
    if (std::count(bases.begin(), bases.end(), base) > 1) {
      return raise(type_error, {"duplicate base class ", short_type_name(base)});
    }
    remaining.emplace_back(base->details->mro);
  }
  Ref merged = make_list();
  list_append(merged.as<List>(), type);
  if (bases.size() == 1) {
    for (Type* ancestor : remaining.front()) list_append(merged.as<List>(), ancestor);
    return merged;
  }
  remaining.emplace_back(bases);
  EML_TRY(merge_orders(remaining, merged.as<List>()));
  return merged;
}

void set_mro(Type* type, Ref tuple) {
  type->details->mro = tuple ? types_in(tuple) : Types();
  std::swap(type->details->mro_tuple, tuple);
  if (!type->is_class) return;
  // A class that is in the order without being a base must still pass its changes on.
  if (type->details->has_custom_mro) link_to_bases(type, type->details->bases_tuple);
  revoke(type, nullptr);
}

Result<bool> update_mro(Type* type) {
  const Ref before = type->details->mro_tuple;
  const bool is_custom = find_in_type(type->type, EML_NAME("mro")) != find_in_type(&type_type, EML_NAME("mro"));
  Ref order = is_custom ? EML_TRY(call_custom_mro(type)) : make_tuple(EML_TRY(linearize(type)).as<List>()->span());
  if (type->details->mro_tuple.get() != before.get()) return false;
  type->details->has_custom_mro |= is_custom;
  set_mro(type, std::move(order));
  return true;
}

void link_to_bases(Type* type, Ref tuple) {
  TypeDetails& details = *type->details;
  Types bases = types_in(tuple);
  if (details.bases == bases && !details.has_custom_mro) {
    std::swap(details.bases_tuple, tuple);
    return;
  }
  // Whatever can fail comes first, since a class that is half linked would miss its bases' changes.
  const size_t count = bases.size() + (details.has_custom_mro ? details.mro.size() : 0);
  std::list<Type*> links(count, type);
  details.memberships.reserve(count);
  for (Type* base : bases) details_of(base);
  for (Type* ancestor : details.mro) details_of(ancestor);

  unlink_from_bases(type);
  details.bases = std::move(bases);
  std::swap(details.bases_tuple, tuple);
  const auto join = [&](std::list<Type*>& list) {
    details.memberships.emplace_back(&list, links.begin());
    list.splice(list.end(), links, links.begin());
  };
  for (Type* base : details.bases) join(details_of(base).subclasses);
  if (!details.has_custom_mro) return;
  for (Type* ancestor : details.mro) join(details_of(ancestor).adopters);
}

void unlink_from_bases(Type* type) {
  for (const auto& [list, place] : type->details->memberships) list->erase(place);
  type->details->memberships.clear();
}

void retire_class(Type* type) noexcept {
  TypeDetails& details = *type->details;
  unlink_from_bases(type);
  // Its heirs are dead too, but may be freed after it.
  while (!details.subclasses.empty()) unlink_from_bases(details.subclasses.back());
  while (!details.adopters.empty()) unlink_from_bases(details.adopters.back());
  details.watches.clear();
  details.mro.clear();
  details.bases.clear();
  // It has no keys if memory ran out as it was made.
  if (!details.shapes.empty()) renew_keys(type);
  details.mro_tuple = Ref();
  details.bases_tuple = Ref();
}

Status assign_bases(Value self, Value bases) {
  Type* type = self.as<Type>();
  EML_TRY(check_new_bases(type, bases));
  const Ref base = EML_TRY(choose_base(bases.as<Tuple>()));
  EML_TRY(check_same_layout(type->spec.base, base.as<Type>(), "__bases__"));
  const Ref old_bases = type->details->bases_tuple;
  const Ref old_base = type->spec.base;
  set_bases(type, bases, base.as<Type>());

  std::vector<MroChange> changes;
  const Status updated = update_mro_below(type, changes);
  if (!updated.ok()) {
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
      Type* changed = change->type.as<Type>();
      if (changed->details->mro_tuple.get() == change->after.get()) set_mro(changed, change->before);
    }
    if (type->details->bases_tuple.get() == bases) set_bases(type, old_bases, old_base.as<Type>());
  }
  update_family_operations(type, nullptr);
  return updated;
}

}  // namespace eml::rt
