// Finding attributes in types, and the lazily built details of built-in ones.
#include <algorithm>
#include <memory>

#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/special_methods.h"

namespace eml::rt {
namespace {

struct CachedLookup {
  const Type* type;
  const Str* name;
  Value* address;
  uint64_t epoch;
};

constexpr size_t kCachedLookups = 512;
constinit CachedLookup cached_lookups[kCachedLookups] = {};

Type* base_of(const Type* type) {
  if (type == &object_type) return nullptr;
  return type->spec.base != nullptr ? type->spec.base : &object_type;
}

[[gnu::noinline]] void build_details(Type* type) {
  auto details = std::make_unique<TypeDetails>();
  details->attributes = make_dict();
  details->name = details->qualified_name = intern(short_type_name(type));
  if (Type* base = base_of(type)) details->bases.push_back(base);
  for (Type* ancestor = type; ancestor != nullptr; ancestor = base_of(ancestor)) details->mro.push_back(ancestor);

  auto* attributes = details->attributes.as<Dict>();
  add_special_methods(type, attributes);
  const Type* base = base_of(type);
  if (type->spec.methods != nullptr && (base == nullptr || base->spec.methods != type->spec.methods)) {
    for (const MethodDef& method : type->spec.methods()) {
      dict_set_str(attributes, intern(method.name), make_method_descriptor(method, type));
    }
  }
  if (type->spec.properties != nullptr && (base == nullptr || base->spec.properties != type->spec.properties)) {
    for (const PropertyDef& property : type->spec.properties()) {
      dict_set_str(attributes, intern(property.name), make_getset_descriptor(property, type));
    }
  }
  type->details = details.release();
}

Value* search(std::span<Type* const> types, Str* name) {
  for (Type* type : types) {
    if (DictEntry* entry = dict_find_str(attributes_of(type), name)) return &entry->value;
  }
  return nullptr;
}

}  // namespace

TypeDetails& details_of(Type* type) {
  if (type->details == nullptr) [[unlikely]]
    build_details(type);
  return *type->details;
}

bool is_subtype(const Type* type, const Type* base) {
  if (type->is_class) {
    const std::vector<Type*>& mro = type->details->mro;
    return std::find(mro.begin(), mro.end(), base) != mro.end();
  }
  for (; type != nullptr; type = type->spec.base) {
    if (type == base) return true;
  }
  return base == &object_type;
}

Value* find_in_type(Type* type, Str* name) {
  if ((name->flags & Str::kInterned) == 0) return search(details_of(type).mro, name);
  const uintptr_t key = (reinterpret_cast<uintptr_t>(type) >> 3) * 31 + (reinterpret_cast<uintptr_t>(name) >> 4);
  CachedLookup& cached = cached_lookups[key % kCachedLookups];
  if (cached.type != type || cached.name != name || cached.epoch != state.class_epoch) [[unlikely]]
    cached = {type, name, search(details_of(type).mro, name), state.class_epoch};
  return cached.address;
}

Value* find_in_type_after(Type* start, Type* type, Str* name) {
  const std::vector<Type*>& mro = details_of(type).mro;
  const auto position = std::find(mro.begin(), mro.end(), start);
  return position == mro.end() ? nullptr : search({position + 1, mro.end()}, name);
}

void class_changed() {
  ++state.class_epoch;
  if (state.hooks.forget_lookups != nullptr) state.hooks.forget_lookups();
}

Type* builtin_base_of(Type* type) {
  while (type->is_class) type = type->spec.base;
  return type;
}

std::string_view short_type_name(const Type* type) {
  const std::string_view name = type->spec.name;
  return type->is_class ? name : name.substr(name.rfind('.') + 1);
}

Ref module_name_of(Type* type) {
  if (type->is_class) {
    const DictEntry* entry = dict_find_str(attributes_of(type), EML_NAME("__module__"));
    return entry != nullptr ? entry->value : Value(EML_NAME("__main__"));
  }
  const size_t dot = type->spec.name.rfind('.');
  return intern(dot == std::string_view::npos ? "builtins" : type->spec.name.substr(0, dot));
}

std::string full_type_name(Type* type) {
  if (!type->is_class) return std::string(type->spec.name);
  const Ref module = module_name_of(type);
  if (!module->is<Str>() || module.as<Str>()->bytes() == "builtins") return std::string(type->spec.name);
  return join_pieces({module.as<Str>(), ".", type->details->qualified_name.as<Str>()});
}

std::string qualified_type_name(Value value) {
  constexpr std::string_view kMain = "__main__.";
  const std::string name = full_type_name(type_of(value));
  return name.starts_with(kMain) ? name.substr(kMain.size()) : name;
}

bool is_special_name(const Str* name) {
  return name->is_ascii() && name->length > 4 && name->bytes().starts_with("__") && name->bytes().ends_with("__");
}

}  // namespace eml::rt
