#include "library/shortcut.h"

#include <vector>

#include "runtime/core/prelude.h"
#include "runtime/object/module.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Assumption {
  Ref dict;
  Str* name;
  Ref value;

  bool holds() const {
    const DictEntry* entry = dict->is<Dict>() ? dict_find_str(dict.as<Dict>(), name) : nullptr;
    return entry != nullptr && entry->value == value.get();
  }
};

struct Shortcut : Object {
  Ref function;
  Ref owner;
  Attempt attempt = nullptr;
  std::vector<Assumption> assumptions;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(owner);
    for (Assumption& assumption : assumptions) {
      visitor(assumption.dict);
      visitor(assumption.value);
    }
  }
};

Ref pass_on(Value /*owner*/, const Args& /*arguments*/) { return exhausted(); }

Ref function_of(Value self) {
  const auto* shortcut = self.as<Shortcut>();
  if (!shortcut->function) EML_TRY(get_attribute(shortcut->owner, EML_NAME("__dict__")));
  return shortcut->function ? shortcut->function : raise(import_error, {"the function's module has not been loaded"});
}

Ref call_shortcut(Value self, const Args& arguments) {
  const auto* shortcut = self.as<Shortcut>();
  for (const Assumption& assumption : shortcut->assumptions) {
    if (!assumption.holds()) return call(shortcut->function, arguments);
  }
  Ref result = EML_TRY(shortcut->attempt(shortcut->owner, arguments));
  return result->is_exhausted() ? call(EML_TRY(function_of(self)), arguments) : result;
}

// A name, so that it is pickled and copied as a function is.
constexpr MethodDef kMethods[] = {
    of_one("__reduce_ex__",
           [](const Args& a) -> Ref { return get_attribute(EML_TRY(function_of(a[0])), EML_NAME("__qualname__")); }),
};

constinit Type shortcut_type{{
    .name = "function",
    .methods = table_of<kMethods>,
    .dispose = dispose_as<Shortcut>,
    .traverse = traverse_as<Shortcut>,
    .call = call_shortcut,
    .repr = [](Value self) -> Ref { return repr_of(EML_TRY(function_of(self))); },
    .get_attribute = [](Value self, Str* name) -> Ref {
      if (name->bytes() == "__reduce_ex__") return default_get_attribute(self, name);
      const Ref function = EML_TRY(function_of(self));
      // Whoever has that dict can change the defaults.
      if (name->bytes() == "__kwdefaults__") self.as<Shortcut>()->attempt = pass_on;
      return get_attribute(function, name);
    },
    .set_attribute = [](Value self, Str* name, Value value) -> Status {
      // Its defaults or its code may be changing.
      const Ref function = EML_TRY(function_of(self));
      self.as<Shortcut>()->attempt = pass_on;
      return set_attribute(function, name, value);
    },
    .descriptor_get = bind_as_method,
    .has_weak_references = true,
}};

Result<Assumption> assume(Value owner, std::string_view path) {
  const size_t dot = path.find('.');
  Str* name = intern(path.substr(0, dot));
  if (dot != std::string_view::npos) return assume(EML_TRY(get_attribute(owner, name)), path.substr(dot + 1));
  if (!owner.is<Type>() && !owner.has_kind(Kind::Module)) return raise(type_error, {"expected a module or a class"});
  Dict* dict = owner.is<Type>() ? attributes_of(owner.as<Type>()) : owner.as<Module>()->variables();
  const DictEntry* entry = dict_find_str(dict, name);
  // A name that the library lacks never holds.
  return Assumption{dict, name, entry != nullptr ? entry->value : Value::absent()};
}

}  // namespace

Status install_shortcut(Value owner, std::string_view name, Attempt attempt,
                        std::initializer_list<std::string_view> assumed) {
  auto* shortcut = allocate<Shortcut>(shortcut_type);
  const Ref held = Ref::adopt(shortcut);
  shortcut->owner = owner;
  shortcut->attempt = attempt;
  shortcut->function = EML_TRY(get_attribute(owner, intern(name)));
  for (const std::string_view path : assumed) shortcut->assumptions.push_back(EML_TRY(assume(owner, path)));
  return set_attribute(owner, intern(name), held);
}

Ref make_early_shortcut(Value module, Attempt attempt) {
  auto* shortcut = allocate<Shortcut>(shortcut_type);
  shortcut->owner = module;
  shortcut->attempt = attempt;
  return Ref::adopt(shortcut);
}

Status settle_early_shortcut(Value early, Value defined) {
  if (type_of(early) != &shortcut_type || early.as<Shortcut>()->function)
    return raise(type_error, {"expected an early shortcut"});
  auto* shortcut = early.as<Shortcut>();
  const Shortcut* model = type_of(defined) == &shortcut_type ? defined.as<Shortcut>() : nullptr;
  shortcut->function = model != nullptr ? EML_TRY(function_of(defined)) : Ref(defined);
  shortcut->attempt = model != nullptr ? model->attempt : pass_on;
  if (model != nullptr) shortcut->assumptions = model->assumptions;
  return Ok{};
}

}  // namespace eml::rt
