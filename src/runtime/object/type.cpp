// Finding attributes in types, and the lazily built details of built-in ones.
#include <algorithm>

#include "runtime/classes/classes.h"
#include "runtime/core/prelude.h"
#include "runtime/descriptors/documentation.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {
namespace {

struct CachedLookup {
  uint64_t version;
  Str* name;  // counted, so that no other string takes its address
  Value* address;
};

constexpr size_t kCachedLookups = 2048;
constinit CachedLookup cached_lookups[kCachedLookups] = {};
// A short run keeps to the first page of the table, as touching a page costs more than its look-ups would.
constexpr uint32_t kMissesOfShortRun = 400;
constinit uint32_t lookup_misses = 0;
constinit uint32_t lookup_mask = 127;

constexpr PropertyDef kDictProperty{"__dict__", get_instance_dict, set_instance_dict};

void add_native_attributes(Type* type, const Type* base, Dict* attributes) {
  add_special_methods(type, attributes);
  const TypeSpec& spec = type->spec;
  if (spec.has_dict && (base == nullptr || !base->spec.has_dict) && type != &type_type) {
    dict_set_str(attributes, EML_NAME("__dict__"), make_getset_descriptor(kDictProperty, type));
  }
  if (spec.methods != nullptr && (base == nullptr || base->spec.methods != spec.methods)) {
    for (const MethodDef& method : spec.methods()) {
      Ref descriptor = make_method_descriptor(method, type);
      if (method.binding == Binding::Static) descriptor = wrap_method(staticmethod_type, descriptor);
      dict_set_str(attributes, intern(method.name), descriptor);
    }
  }
  if (spec.properties != nullptr && (base == nullptr || base->spec.properties != spec.properties)) {
    for (const PropertyDef& property : spec.properties()) {
      dict_set_str(attributes, intern(property.name), make_getset_descriptor(property, type));
    }
  }
  // It holds the place until read_type_doc() fills it.
  if (dict_find_str(attributes, EML_NAME("__doc__")) == nullptr) {
    dict_set_str(attributes, EML_NAME("__doc__"), Value::none());
  }
}

Value* search(std::span<Type* const> types, Str* name) {
  for (Type* type : types) {
    DictEntry* entry = dict_find_str(attributes_of(type), name);
    if (entry == nullptr) continue;
    if (!type->is_class && entry->key == Value(EML_NAME("__doc__"))) read_type_doc(type);
    return &entry->value;
  }
  return nullptr;
}

[[gnu::noinline]] Value* find_and_cache(Type* type, Str* name, CachedLookup& cached) {
  const bool was_built = type->details != nullptr;
  Value* address = search(details_of(type).mro, name);
  if (was_built && name->exact == Kind::Str) {
    ++name->references;
    if (Str* old = std::exchange(cached, {type->version, name, address}).name) release(old);
  }
  return address;
}

}  // namespace

TypeDetails& build_details(Type* type) {
  Type* base = type == &object_type ? nullptr : type->spec.base != nullptr ? type->spec.base : &object_type;
  const Ref order = make_list({std::array{Value(type)}});
  if (base != nullptr) {
    for (Type* ancestor : details_of(base).mro) list_append(order.as<List>(), ancestor);
  }
  Ref attributes = make_dict();
  add_native_attributes(type, base, attributes.as<Dict>());

  TypeDetails& details = *(type->details = new TypeDetails);
  details.attributes = std::move(attributes);
  details.name = details.qualified_name = intern(short_type_name(type));
  details.native_base = type;
  try {
    set_mro(type, make_tuple(order.as<List>()->span()));
    renew_keys(type);
    link_to_bases(type, base != nullptr ? make_tuple({base}) : make_tuple({}));
  } catch (const std::bad_alloc&) {
    free_shapes(type);
    delete std::exchange(type->details, nullptr);
    throw;
  }
  return details;
}

void read_type_doc(Type* type) {
  TypeDetails& details = details_of(type);
  if (type->is_class || std::exchange(details.has_read_doc, true)) return;
  Value& doc = dict_find_str(attributes_of(type), EML_NAME("__doc__"))->value;
  if (doc.is_none()) doc = documentation_of(type, "").text_or_none().take();
}

bool is_subtype(const Type* type, const Type* base) {
  if (type->is_class && !type->details->mro.empty()) {
    // With single inheritance, a base is as far from the end of the order as it is in its own.
    const std::vector<Type*>& mro = type->details->mro;
    if (base->details == nullptr) return false;
    const size_t depth = base->details->mro.size();
    if (depth - 1 < mro.size() && mro[mro.size() - depth] == base) return true;
    return std::find(mro.begin(), mro.end(), base) != mro.end();
  }
  for (; type != nullptr; type = type->spec.base) {
    if (type == base) return true;
  }
  return base == &object_type;
}

Value* find_in_type(Type* type, Str* name) {
  const uint64_t hash = (type->version >> 1) * 37 + (reinterpret_cast<uintptr_t>(name) >> 4);
  CachedLookup& cached = cached_lookups[hash & lookup_mask];
  if (cached.version == type->version && cached.name == name) [[likely]]
    return cached.address;
  if (++lookup_misses == kMissesOfShortRun) lookup_mask = kCachedLookups - 1;
  return find_and_cache(type, name, cached);
}

Value* find_in_type_after(Type* start, Type* type, Str* name) {
  const std::vector<Type*>& mro = details_of(type).mro;
  const auto position = std::find(mro.begin(), mro.end(), start);
  return position == mro.end() ? nullptr : search({position + 1, mro.end()}, name);
}

Type* builtin_base_of(Type* type) { return type->is_class ? type->details->native_base : type; }

std::string_view short_type_name(const Type* type) {
  const std::string_view name = type->spec.name;
  return type->is_class ? name : name.substr(name.rfind('.') + 1);
}

Ref module_name_of(Type* type) {
  if (type->is_class) {
    const DictEntry* entry = dict_find_str(attributes_of(type), EML_NAME("__module__"));
    return entry != nullptr ? entry->value : Value::none();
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
