#include "library/library.h"

#include "library/builtins.h"
#include "library/modules.h"
#include "runtime/iterators.h"
#include "runtime/prelude.h"
#include "runtime/set.h"
#include "runtime/text.h"

namespace eml::rt {
namespace {

constexpr Type* kBuiltinTypes[] = {
    &bool_type,  &bytearray_type, &bytes_type,  &classmethod_type, &complex_type,
    &dict_type,  &enumerate_type, &filter_type, &float_type,       &frozenset_type,
    &int_type,   &list_type,      &map_type,    &object_type,      &property_type,
    &range_type, &reversed_type,  &set_type,    &slice_type,       &staticmethod_type,
    &str_type,   &super_type,     &tuple_type,  &type_type,        &zip_type,
};

constexpr const ModuleDef* kModules[] = {
    &bisect_module,   &collections_module, &copy_module,      &csv_module,  &functools_module,
    &heapq_module,    &io_module,          &itertools_module, &json_module, &math_module,
    &operator_module, &random_module,      &string_module,    &sys_module,  &time_module,
};

// The same object every time, since programs compare functions by identity.
Value function_for(const MethodDef& definition) {
  static constinit Value made;
  if (made.is_absent()) made = keep_forever(make_dict());
  Str* name = intern(definition.name);
  if (const DictEntry* entry = dict_find_str(made.as<Dict>(), name)) return entry->value;
  const Value function = keep_forever(make_builtin(definition, "builtins"));
  dict_set_str(made.as<Dict>(), name, function);
  return function;
}

// As the `exit` and `quit` that Python's site module adds.
Ref exit_program(const Args& arguments) {
  const auto [code] = EML_TRY(parse_arguments(arguments, {"exit"}, {"code"}));
  return raise_with(system_exit, code.is_absent() ? Value::none() : code);
}

constexpr MethodDef kExits[] = {{"exit", exit_program}, {"quit", exit_program}};

}  // namespace

Value find_builtin(std::string_view name) {
  for (const std::span<const MethodDef> table :
       {object_builtins(), iteration_builtins(), text_builtins(), table_of<kExits>()}) {
    for (const MethodDef& definition : table) {
      if (definition.name == name) return function_for(definition);
    }
  }
  for (const Type* type : kBuiltinTypes) {
    if (type->spec.name == name) return type;
  }
  if (const Type* type = find_exception_type(name)) return type;
  if (name == "NotImplemented") return Value::not_implemented();
  if (name == "Ellipsis") return Value::ellipsis();
  return name == "__debug__" ? Value::boolean(true) : Value::absent();
}

const ModuleDef* find_native_module(std::string_view name) {
  for (const ModuleDef* module : kModules) {
    if (module->name == name) return module;
  }
  return nullptr;
}

Ref load_native_module(const ModuleDef& definition) {
  Module* module = make_module(intern(definition.name));
  module->is_library = true;
  for (const MethodDef& function : definition.functions) {
    add_to_module(module, function.name, make_builtin(function, definition.name));
  }
  if (definition.populate != nullptr) EML_TRY(definition.populate(module));
  return module;
}

}  // namespace eml::rt
