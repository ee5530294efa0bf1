#include <deque>

#include "runtime/object_model.h"
#include "runtime/prelude.h"
#include "runtime/python_names.h"

namespace eml::rt {
namespace {

Value* new_variable() {
  static auto* const variables = new std::deque<Value>;
  return &variables->emplace_back();
}

Value bound_value(Module* module, Str* name) {
  const Value* variable = module_variable(module, name, false);
  return variable != nullptr ? *variable : Value::absent();
}

Ref get_module_attribute(Value self, Str* name) {
  auto* module = self.as<Module>();
  if (const Value value = bound_value(module, name); !value.is_absent()) return value;
  if (name->bytes() == "__name__") return module->name;
  const std::string module_name = to_utf8(module->name.as<Str>());
  if (const Value* found = find_in_type(&module_type, name)) return bind_attribute(*found, self, &module_type);
  if ((module->is_library && cpython_module_has(module_name, to_utf8(name))) ||
      (is_special_name(name) && cpython_module_has("builtins", name->bytes()))) {
    return raise_gap({module_name, ".", name});
  }
  EML_TRY(check_attribute_gap(&module_type, name));
  const Value fallback = bound_value(module, EML_NAME("__getattr__"));
  if (!fallback.is_absent()) return call(Ref(fallback), {name});
  return raise_attribute_error(self, name, join_pieces({"module '", module_name, "' has no attribute '", name, "'"}));
}

Status set_module_attribute(Value self, Str* name, Value value) {
  auto* module = self.as<Module>();
  if (value.is_absent() && bound_value(module, name).is_absent()) return raise_no_attribute(self, name);
  if (module->assumed_builtins && dict_find_str(module->assumed_builtins.as<Dict>(), name) != nullptr) {
    return raise_gap({"replacing the builtin `", name, "` inside another module"});
  }
  replace(*module_variable(module, name, true), retain(value));
  return Ok{};
}

Ref module_repr(Value self) {
  const Str* name = self.as<Module>()->name.as<Str>();
  const Value file = bound_value(self.as<Module>(), EML_NAME("__file__"));
  if (!file.is<Str>()) return make_str(join_pieces({"<module '", name, "' (built-in)>"}));
  return make_str(join_pieces({"<module '", name, "' from '", file.as<Str>(), "'>"}));
}

}  // namespace

Module* make_module(Str* name) {
  Ref result = Ref::adopt(allocate<Module>(module_type));
  result.as<Module>()->name = name;
  result.as<Module>()->addresses = make_dict();
  return keep_forever(std::move(result)).as<Module>();
}

Value* module_variable(Module* module, Str* name, bool create) {
  if (const DictEntry* entry = dict_find_str(module->addresses.as<Dict>(), name)) {
    return reinterpret_cast<Value*>(entry->value.bits());
  }
  if (!create) return nullptr;
  Value* variable = new_variable();
  place_module_variable(module, name, variable);
  return variable;
}

void place_module_variable(Module* module, Str* name, Value* address) {
  dict_set_str(module->addresses.as<Dict>(), name, Value::from_bits(reinterpret_cast<uintptr_t>(address)));
}

void add_to_module(Module* module, std::string_view name, Value value) {
  replace(*module_variable(module, intern(name), true), retain(value));
}

void add_type_to_module(Module* module, Type& type) { add_to_module(module, short_type_name(&type), &type); }

constinit Type module_type{{
    .name = "module",
    .kind = Kind::Module,
    .dispose = dispose_as<Module>,
    .repr = module_repr,
    .get_attribute = get_module_attribute,
    .set_attribute = set_module_attribute,
}};

}  // namespace eml::rt
