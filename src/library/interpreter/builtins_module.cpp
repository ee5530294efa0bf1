#include "library/interpreter/builtins_module.h"

#include "library/builtins/builtins.h"
#include "library/builtins/frames_functions.h"
#include "library/interpreter/settings.h"
#include "library/interpreter/support.h"
#include "library/library.h"
#include "runtime/bytes/buffer.h"
#include "runtime/bytes/bytearray.h"
#include "runtime/containers/iterators.h"
#include "runtime/containers/set.h"
#include "runtime/core/prelude.h"
#include "runtime/object/exception_fields.h"
#include "runtime/object/exception_groups.h"
#include "runtime/object/module.h"
#include "vm/import/modules.h"

namespace eml::rt {
namespace {

constexpr Type* kTypes[] = {
    &bool_type, &memoryview_type, &bytearray_type,    &bytes_type,  &classmethod_type, &complex_type,
    &dict_type, &enumerate_type,  &filter_type,       &float_type,  &frozenset_type,   &property_type,
    &int_type,  &list_type,       &map_type,          &object_type, &range_type,       &reversed_type,
    &set_type,  &slice_type,      &staticmethod_type, &str_type,    &super_type,       &tuple_type,
    &type_type, &zip_type,
};

Ref builtin_import(const Args& arguments) {
  const auto [name, globals, locals, fromlist, level] =
      EML_TRY(parse_arguments(arguments, {"__import__", 1}, {"name", "globals", "locals", "fromlist", "level"}));
  const int64_t number = level.is_absent() ? 0 : EML_TRY(to_int64(level));
  if (!name.is<Str>()) return raise(type_error, {"module name must be a string"});
  return vm::import_at_level(name.as<Str>(), globals, fromlist, number);
}

Ref builtin_breakpoint(const Args& arguments) {
  EML_TRY(vm::load_sys());
  const Ref hook = vm::sys_attribute(EML_NAME("breakpointhook"));
  return hook ? call(hook, arguments) : raise(runtime_error, {"lost sys.breakpointhook"});
}

constexpr MethodDef kFunctions[] = {{"__import__", builtin_import}, {"breakpoint", builtin_breakpoint}};

// One of the helpers for people at a prompt that Python's `site` adds.
struct SiteHelper : Object {
  Str* name = nullptr;
};

constexpr std::string_view kSiteHelpers[] = {"quit", "exit", "copyright", "credits", "license", "help"};

Ref call_site_helper(Value self, const Args& arguments) {
  const std::string_view name = self.as<SiteHelper>()->name->bytes();
  if (name != "exit" && name != "quit") return call_support("show_" + std::string(name), arguments);
  const auto [code] = EML_TRY(parse_arguments(arguments, {name}, {"code"}));
  return raise_instance(EML_TRY(call(&system_exit, {code.is_absent() ? Value::none() : code})));
}

constinit Type site_helper_type{{
    .name = "_sitebuiltins._Helper",
    .call = call_site_helper,
    .repr = [](Value self) { return call_support("describe_helper", {self.as<SiteHelper>()->name}); },
    .has_dict = true,
}};

constinit Value original_builtins;

}  // namespace

Value find_builtin(std::string_view name) {
  const DictEntry* entry = dict_find_str(original_builtins.as<Dict>(), make_str(name).as<Str>());
  return entry != nullptr ? entry->value : Value::absent();
}

Ref make_builtins_module() {
  Ref result = make_module(EML_NAME("builtins"));
  auto* module = result.as<Module>();
  constexpr size_t kRoom = 170;
  dict_reserve(module->variables(), kRoom);
  for (const std::span<const MethodDef> table :
       {table_of<kFunctions>(), object_builtins(), iteration_builtins(), text_builtins(), frame_builtins()}) {
    // Tools that fake the file system know `open` by its module.
    for (const MethodDef& function : table)
      add_to_module(module, function.name, make_builtin(function, function.name == "open" ? "_io" : "builtins"));
  }
  add_to_module(module, "None", Value::none());
  add_to_module(module, "Ellipsis", Value::ellipsis());
  add_to_module(module, "NotImplemented", Value::not_implemented());
  add_to_module(module, "False", Value::boolean(false));
  add_to_module(module, "True", Value::boolean(true));
  for (const Type* type : kTypes) add_to_module(module, type->spec.name, type);
  add_to_module(module, "__debug__", Value::boolean(interpreter_settings().optimize == 0));
  for (const Type* type : builtin_exception_types()) add_to_module(module, type->spec.name, type);
  add_to_module(module, "ExceptionGroup", exception_group_type());
  for (const char* alias : {"EnvironmentError", "IOError"}) add_to_module(module, alias, &os_error);
  replace(original_builtins, dict_copy(module->variables()).take());
  if (interpreter_settings().no_site) return result;
  for (const std::string_view name : kSiteHelpers) {
    const Ref helper = Ref::adopt(allocate<SiteHelper>(site_helper_type));
    helper.as<SiteHelper>()->name = intern(name);
    add_to_module(module, name, helper);
  }
  return result;
}

// It is listed among the native modules, but each run makes it at its start.
extern constinit const ModuleDef builtins_module{"builtins"};

}  // namespace eml::rt
