#include "vm/modules.h"

#include "library/library.h"
#include "runtime/native.h"
#include "runtime/python_names.h"
#include "translate/translate.h"
#include "vm/compiler/compile.h"
#include "vm/core.h"
#include "vm/helpers.h"

namespace eml::vm {
namespace {

Dict* loaded_modules() {
  static auto* const modules = rt::keep_forever(rt::make_dict()).as<Dict>();
  return modules;
}

rt::Failure raise_import_error(Type& type, Str* module, std::initializer_list<rt::Piece> message) {
  raise(type, message);
  Ref error = rt::take_exception();
  return rt::set_attribute(error, EML_NAME("name"), module).ok() ? rt::restore_exception(std::move(error))
                                                                 : rt::Failure{};
}

// It is listed before it runs, so that circular imports end.
Ref load_program_module(Str* name, const ModuleFinder::Found& found) {
  rt::Module* module = make_program_module(rt::to_utf8(name), *found.program);
  module->is_library = found.is_library;
  rt::dict_set_str(loaded_modules(), name, module);
  if (run_module_code(compile_module(*found.program, {.module = module, .is_library = found.is_library})))
    return module;
  rt::dict_remove(loaded_modules(), rt::dict_find_str(loaded_modules(), name));
  return {};
}

Status copy_variable(Value module, Value name, rt::Module* importer) {
  if (!name.is<Str>())
    return raise(rt::type_error, {"Item in ", module.as<rt::Module>()->name.as<Str>(), ".__all__ must be str, not ",
                                  rt::type_name(name)});
  Ref value = EML_TRY(rt::get_attribute(module, name.as<Str>()));
  replace(*rt::module_variable(importer, name.as<Str>(), true), value.take());
  return Ok{};
}

}  // namespace

rt::Module* make_program_module(std::string_view name, const Program& program) {
  rt::Module* module = rt::make_module(rt::intern(name));
  rt::add_to_module(module, "__name__", rt::intern(name));
  rt::add_to_module(module, "__file__", rt::make_str(program.source.name()));
  rt::add_to_module(module, "__doc__", docstring_of(program.module));
  return module;
}

Ref import_module(std::string_view name) {
  Str* key = rt::intern(name);
  if (const rt::DictEntry* entry = rt::dict_find_str(loaded_modules(), key)) return entry->value;
  if (const rt::ModuleDef* definition = rt::find_native_module(name)) {
    Ref module = EML_TRY(rt::load_native_module(*definition));
    rt::dict_set_str(loaded_modules(), key, module);
    return module;
  }
  const ModuleFinder::Found found =
      core.options.modules != nullptr ? core.options.modules->find(name) : ModuleFinder::Found{};
  // Python may well have it, and only Python can say that it does not.
  return found.program != nullptr ? load_program_module(key, found) : rt::raise_gap({"the module `", name, "`"});
}

void forget_modules() { rt::dict_clear(loaded_modules()); }

Ref run_module_code(Code* code) {
  Value* const registers = state.stack_top;
  const Value result = run_call(code, registers);
  state.stack_top = registers + code->kept_count;
  return Ref::adopt(result);
}

Ref helper::import_name(const Args& arguments) { return import_module(rt::to_utf8(arguments[0].as<Str>())); }

Ref helper::import_from(const Args& arguments) {
  auto* module = arguments[0].as<rt::Module>();
  Str* name = arguments[1].as<Str>();
  Ref value = EML_TRY(rt::find_attribute(module, name));
  if (!value->is_exhausted()) return value;
  const Value* file = module->is_library ? nullptr : rt::module_variable(module, EML_NAME("__file__"), false);
  const std::string place = file != nullptr && file->is<Str>() ? rt::to_utf8(file->as<Str>()) : "unknown location";
  return raise_import_error(rt::import_error, module->name.as<Str>(),
                            {"cannot import name '", name, "' from '", module->name.as<Str>(), "' (", place, ")"});
}

Ref helper::import_star(const Args& arguments) {
  auto* module = arguments[0].as<rt::Module>();
  auto* importer = arguments[1].as<rt::Module>();
  if (const Value* listed = rt::module_variable(module, EML_NAME("__all__"), false);
      listed != nullptr && !listed->is_absent()) {
    return rt::none_after(
        rt::for_each(Ref(*listed), [&](const Ref& name) { return copy_variable(module, name, importer); }));
  }
  const Ref names = rt::dict_copy(module->addresses.as<Dict>());
  size_t position = 0;
  while (const rt::DictEntry* entry = names.as<Dict>()->next_entry(position)) {
    const bool is_private = entry->key.as<Str>()->length == 0 || entry->key.as<Str>()->at(0) == '_';
    if (!is_private && !undisguise<Value>(entry->value)->is_absent())
      EML_TRY(copy_variable(module, entry->key, importer));
  }
  return Value::none();
}

}  // namespace eml::vm
