// Changing a class, and revoking what caches and machine code have assumed about it.
#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

constexpr uint32_t kMostBreaks = 4;

constinit uint64_t last_mark = 0;

void visit_depth_first(Type* type, uint64_t mark, FunctionRef<void(Type*)> visit) {
  if (std::exchange(type->details->visit_mark, mark) == mark) return;
  visit(type);
  for (const std::list<Type*>* list : {&type->details->subclasses, &type->details->adopters}) {
    for (Type* heir : *list) visit_depth_first(heir, mark, visit);
  }
}

// `name` may be null, for all. Only a break that counts can make the name one not to assume again.
void fire_watches(Type* type, const Str* name, bool counts) {
  // By index, as a watcher may do anything but run the program's code.
  const auto& watches = type->details->watches;
  for (size_t i = 0; i < watches.size(); ++i) {
    AttributeWatch& watch = *watches[i];
    if (!watch.point.is_watched() || (name != nullptr && !str_equal(watch.name.as<Str>(), name))) continue;
    watch.breaks += counts ? 1 : 0;
    watch.point.fire();
  }
}

bool affects_every_name(const Str* name) {
  const std::string_view text = name->bytes();
  return text == "__getattribute__" || text == "__getattr__" || text == "__setattr__" || text == "__delattr__";
}

Type* owner_of(Type* type, Str* name) {
  for (Type* ancestor : details_of(type).mro) {
    if (dict_find_str(attributes_of(ancestor), name) != nullptr) return ancestor;
  }
  return nullptr;
}

bool varies_in(const Type* owner, Str* name) {
  return owner->details->varying && dict_find_str(owner->details->varying.as<Dict>(), name) != nullptr;
}

void set_varying(Type* type, Str* name, bool varies) {
  Ref& varying = type->details->varying;
  if (varies) {
    if (!varying) varying = make_dict();
    dict_set_str(varying.as<Dict>(), name, Value::none());
  } else if (DictEntry* entry = varying ? dict_find_str(varying.as<Dict>(), name) : nullptr) {
    dict_remove(varying.as<Dict>(), entry);
  }
}

// Adding an entry can move the others, and machine code holds the addresses of those that vary.
void revoke_addresses(Type* type) {
  if (!type->details->varying) return;
  for_each_in_family(type, [&](Type* member) {
    size_t position = 0;
    while (const DictEntry* entry = type->details->varying.as<Dict>()->next_entry(position)) {
      fire_watches(member, entry->key.as<Str>(), true);
    }
  });
}

}  // namespace

std::vector<Type*> family_of(Type* type) {
  const uint64_t mark = details_of(type).visit_mark = ++last_mark;
  // Breadth first, as a chain of classes can be longer than the stack is deep.
  std::vector<Type*> family{type};
  for (size_t next = 0; next < family.size(); ++next) {
    const TypeDetails& details = *family[next]->details;
    for (const std::list<Type*>* list : {&details.subclasses, &details.adopters}) {
      for (Type* heir : *list) {
        if (std::exchange(heir->details->visit_mark, mark) != mark) family.push_back(heir);
      }
    }
  }
  return family;
}

void for_each_in_family(Type* type, FunctionRef<void(Type*)> visit) {
  EML_ASSERT(type->details != nullptr);
  std::vector<Type*> family;
  try {
    family = family_of(type);
  } catch (const std::bad_alloc&) {
    visit_depth_first(type, ++last_mark, visit);
  }
  for (Type* member : family) visit(member);
}

bool is_varying(Type* type, Str* name) {
  const Type* owner = owner_of(type, name);
  return owner != nullptr && varies_in(owner, name);
}

Watchpoint* watch_attribute(Type* type, Str* name) {
  auto& watches = details_of(type).watches;
  for (const auto& watch : watches) {
    if (str_equal(watch->name.as<Str>(), name)) return watch->breaks < kMostBreaks ? &watch->point : nullptr;
  }
  auto watch = std::make_unique<AttributeWatch>();
  watch->name = name;
  return &watches.emplace_back(std::move(watch))->point;
}

void revoke(Type* type, Str* name) {
  bool has_made_classes = false;
  const auto renew = [&](Type* member) {
    renew_keys(member);
    fire_watches(member, name, true);
    has_made_classes |= member->details->has_made_classes;
  };
  if (details_of(type).subclasses.empty() && type->details->adopters.empty()) {
    renew(type);
  } else {
    for_each_in_family(type, renew);
  }
  // What is cached about a class as a receiver depends on its metaclass.
  if (!has_made_classes || type == &object_type) return;
  for_each_in_family(&object_type, [&](Type* other) {
    if (is_instance(other, *type)) renew_keys(other);
  });
}

void revoke_everything() { revoke(&object_type, nullptr); }
void revoke_construction(Type* type) { fire_watches(type, EML_NAME("__new__"), false); }

bool store_class_attribute(Type* type, Str* name, Value value) {
  Dict* attributes = attributes_of(type);
  DictEntry* entry = dict_find_str(attributes, name);
  if (entry == nullptr && value.is_absent()) return false;
  const bool is_special = stands_for_operation(name);
  const bool stays_plain =
      entry != nullptr && !value.is_absent() && !is_special && is_plain_data(value) && is_plain_data(entry->value);
  if (stays_plain && varies_in(type, name)) {
    replace(entry->value, retain(value));
    return true;
  }
  if (entry != nullptr && entry->value == value) return true;
  // The old value outlives the change, as freeing it can run the program's code.
  const Ref old = entry != nullptr ? entry->value : Value::absent();
  set_varying(type, name, stays_plain);
  if (value.is_absent()) {
    dict_remove(attributes, entry);
  } else {
    const uint32_t room = attributes->room;
    dict_set_str(attributes, name, value);
    if (entry == nullptr && room == 0) revoke_addresses(type);
  }
  revoke(type, is_special && affects_every_name(name) ? nullptr : name);
  if (is_special) update_family_operations(type, name);
  return true;
}

}  // namespace eml::rt
