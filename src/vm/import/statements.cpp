// What the forms of the import statement do with modules.
#include "base/files.h"
#include "runtime/object/namespace.h"
#include "runtime/object/object_model.h"
#include "vm/import/loading.h"
#include "vm/import/modules.h"
#include "vm/import/standard_modules.h"

namespace eml::vm {
namespace {

Ref dotted(Str* package, Str* name) {
  const Value parts[] = {package, rt::narrow_character('.'), name};
  return rt::str_concat_all(parts, std::size(parts));
}

size_t first_dot(const Str* name) {
  size_t index = 0;
  while (index < name->length && name->at(index) != '.') ++index;
  return index;
}

// The package that a relative import in a module with these globals starts from.
Ref package_of(Value globals) {
  if (globals.is_absent() || globals.is_none()) return rt::raise_key_error(EML_NAME("'__name__' not in globals"));
  if (!globals.is<Dict>()) return raise(rt::type_error, {"globals must be a dict"});
  Ref package = value_named(globals, EML_NAME("__package__"));
  const Ref spec = value_named(globals, EML_NAME("__spec__"));
  if (!rt::is_absent_or_none(package)) {
    if (!package->is<Str>()) return raise(rt::type_error, {"package must be a string"});
    // A spec that is still provisional agrees, unless the program changed `__package__`.
    if (rt::is_absent_or_none(spec) || !imports().importlib.bootstrap) return package;
    if (!EML_TRY(rt::same_or_equal(package, EML_TRY(rt::get_attribute(spec, EML_NAME("parent"))))))
      EML_TRY(rt::warn("DeprecationWarning", {"__package__ != __spec__.parent"}));
    return package;
  }
  if (!rt::is_absent_or_none(spec)) {
    package = EML_TRY(rt::get_attribute(spec, EML_NAME("parent")));
    return package->is<Str>() ? std::move(package) : raise(rt::type_error, {"__spec__.parent must be a string"});
  }
  EML_TRY(rt::warn("ImportWarning",
                   {"can't resolve package from __spec__ or __package__, falling back on __name__ and __path__"}));
  package = value_named(globals, EML_NAME("__name__"));
  if (!package) return rt::raise_key_error(EML_NAME("'__name__' not in globals"));
  if (!package->is<Str>()) return raise(rt::type_error, {"__name__ must be a string"});
  return value_named(globals, EML_NAME("__path__")).is_absent() ? parent_name(package.as<Str>()) : package;
}

Ref absolute_name(Str* name, Value globals, int64_t level) {
  if (level < 0) return raise(rt::value_error, {"level must be >= 0"});
  if (level == 0) return name->length != 0 ? Ref(name) : raise(rt::value_error, {"Empty module name"});
  Ref base = EML_TRY(package_of(globals));
  if (base.as<Str>()->length == 0)
    return raise(rt::import_error, {"attempted relative import with no known parent package"});
  for (; level > 1; --level) {
    base = parent_name(base.as<Str>());
    if (base.as<Str>()->length == 0)
      return raise(rt::import_error, {"attempted relative import beyond top-level package"});
  }
  return name->length == 0 ? base : dotted(base.as<Str>(), name);
}

Ref name_of_module(Value module) {
  Ref name = EML_TRY(rt::get_attribute(module, EML_NAME("__name__")));
  return name->is<Str>() ? std::move(name) : rt::str_of(name);
}

// Whether the pending exception only says that there is no such submodule. If so, it is dropped.
bool catch_missing_submodule(Str* name) {
  if (!rt::is_instance(state.exception, rt::module_not_found_error)) return false;
  Ref error = rt::take_exception();
  const Ref missing = rt::get_attribute(error, EML_NAME("name"));
  if (missing->is<Str>() && rt::str_equal(missing.as<Str>(), name) && !value_named(imports().modules, name).is_none())
    return true;
  rt::restore_exception(std::move(error));
  return false;
}

Status import_submodules(Value package, Value names, bool are_from_all) {
  return rt::for_each(names, [&](const Ref& name) -> Status {
    if (!name->is<Str>()) {
      const std::string place =
          are_from_all ? rt::to_utf8(EML_TRY(name_of_module(package)).as<Str>()) + ".__all__" : "``from list''";
      return raise(rt::type_error, {"Item in ", place, " must be str, not ", rt::type_name(name)});
    }
    if (rt::str_equal(name.as<Str>(), rt::narrow_character('*'))) {
      const Ref all = are_from_all ? rt::exhausted() : EML_TRY(rt::find_attribute(package, EML_NAME("__all__")));
      return all->is_exhausted() ? Ok{} : import_submodules(package, all, true);
    }
    if (!EML_TRY(rt::find_attribute(package, name.as<Str>()))->is_exhausted()) return Ok{};
    const Ref full_name = dotted(EML_TRY(name_of_module(package)).as<Str>(), name.as<Str>());
    if (find_and_load(full_name.as<Str>()) || catch_missing_submodule(full_name.as<Str>())) return Ok{};
    return rt::Failure{};
  });
}

Result<bool> is_flag_set(Value spec, Str* name) {
  const Ref flag = EML_TRY(rt::find_attribute(spec, name));
  return flag->is_exhausted() ? false : rt::is_truthy(flag);
}

Result<std::string> quoted(Value text) { return rt::to_utf8(EML_TRY(rt::repr_of(text)).as<Str>()); }

// The file that the spec says its module came from, or None.
Ref origin_in(Value spec) {
  if (spec.is_exhausted() || !EML_TRY(is_flag_set(spec, EML_NAME("has_location")))) return rt::none();
  Ref origin = EML_TRY(rt::find_attribute(spec, EML_NAME("origin")));
  return origin->is<Str>() ? std::move(origin) : rt::none();
}

rt::Failure raise_cannot_import(Value module, Value module_name, Str* name) {
  const Ref spec = EML_TRY(rt::find_attribute(module, EML_NAME("__spec__")));
  Ref origin = EML_TRY(origin_in(spec));
  if (!origin->is<Str>() && module.is<rt::Module>())
    origin = rt::module_value(module.as<rt::Module>(), EML_NAME("__file__"));
  if (!origin->is<Str>()) origin = {};
  const std::string shown = EML_TRY(quoted(module_name.is<Str>() ? module_name : EML_NAME("<unknown module name>")));
  const std::string place = origin ? " (" + rt::to_utf8(origin.as<Str>()) + ")" : "";
  std::string rest = shown + (origin ? place : " (unknown location)");
  if (const std::string advice = EML_TRY(renaming_advice(module_name, spec)); !advice.empty()) {
    rest = shown + advice;
  } else if (!spec->is_exhausted() && EML_TRY(is_flag_set(spec, EML_NAME("_initializing")))) {
    rest = "partially initialized module " + shown + " (most likely due to a circular import)" + place;
  }
  raise_import_error(rt::import_error, module_name.is<Str>() ? module_name : Value::absent(), origin,
                     {"cannot import name ", EML_TRY(quoted(name)), " from ", rest});
  Ref error = rt::take_exception();
  EML_TRY(rt::set_attribute(error, EML_NAME("name_from"), name));
  return rt::restore_exception(std::move(error));
}

}  // namespace

Result<std::string> renaming_advice(Value module_name, Value spec) {
  const Ref origin = EML_TRY(origin_in(spec));
  if (!origin->is<Str>() || !module_name.is<Str>()) return std::string();
  std::string path = rt::to_utf8(origin.as<Str>());
  const std::vector<std::string>& folders = imports().options.context->search_path().folders;
  if (stem_of(path) == "__init__") path = directory_name(path);
  if (path_in_library(path) || directory_name(path) != absolute_path(folders.front())) return std::string();
  const std::string start = " (consider renaming " + EML_TRY(quoted(origin));
  if (is_standard_name(rt::to_utf8(module_name.as<Str>()))) {
    return start + " since it has the same name as the standard library module named " + EML_TRY(quoted(module_name)) +
           " and prevents importing that standard library module)";
  }
  if (!EML_TRY(is_flag_set(spec, EML_NAME("_initializing")))) return std::string();
  return start + " if it has the same name as a library you intended to import)";
}

Ref import_at_level(Str* name, Value globals, Value fromlist, int64_t level) {
  const Ref full_name = EML_TRY(absolute_name(name, globals, level));
  Ref module = EML_TRY(find_and_load(full_name.as<Str>()));
  if (!rt::is_absent_or_none(fromlist) && EML_TRY(rt::is_truthy(fromlist))) {
    // Most modules are no packages, and an AttributeError is a slow way to learn that.
    if (module->is_exactly<rt::Module>() &&
        rt::module_value(module.as<rt::Module>(), EML_NAME("__path__")).is_absent() &&
        rt::module_value(module.as<rt::Module>(), EML_NAME("__getattr__")).is_absent())
      return module;
    if (!EML_TRY(rt::find_attribute(module, EML_NAME("__path__")))->is_exhausted())
      EML_TRY(import_submodules(module, fromlist, false));
    return module;
  }
  // `import a.b.c` binds `a`.
  const size_t cut = name->length - first_dot(name);
  if (cut == 0) return module;
  const Ref first = rt::str_substring(full_name.as<Str>(), 0, full_name.as<Str>()->length - cut);
  return first.as<Str>()->length != 0 ? find_and_load(first.as<Str>()) : raise(rt::value_error, {"Empty module name"});
}

Ref import_name(Str* name, Value globals, Value locals, Value fromlist, int level) {
  const Ref builtins = rt::builtins_of(globals.as<Dict>());
  Ref function;
  if (builtins->is_exactly<Dict>()) {
    function = value_named(builtins, EML_NAME("__import__"));
  } else if (function = rt::get_item(builtins, EML_NAME("__import__"));
             !function && !rt::catch_exception(rt::key_error)) {
    return {};
  }
  if (!function) return raise(rt::import_error, {"__import__ not found"});
  if (function.get() == imports().original_import.get()) return import_at_level(name, globals, fromlist, level);
  return rt::call(function, {name, globals, rt::or_none(locals), rt::or_none(fromlist), Value::small(level)});
}

Ref import_from(Value module, Str* name) {
  Ref value = EML_TRY(rt::find_attribute(module, name));
  if (!value->is_exhausted()) return value;
  // In a circular import, a submodule is listed before its package has it as an attribute.
  const Ref module_name = EML_TRY(rt::find_attribute(module, EML_NAME("__name__")));
  if (module_name->is<Str>()) {
    if (Ref listed = value_named(imports().modules, dotted(module_name.as<Str>(), name).as<Str>())) return listed;
  }
  return raise_cannot_import(module, module_name, name);
}

Status import_star(Value module, Value locals) {
  Ref names = EML_TRY(rt::find_attribute(module, EML_NAME("__all__")));
  const bool has_all = !names->is_exhausted();
  if (!has_all) {
    const Ref variables = EML_TRY(rt::find_attribute(module, EML_NAME("__dict__")));
    if (variables->is_exhausted())
      return raise(rt::import_error, {"from-import-* object has no __dict__ and no __all__"});
    names = EML_TRY(rt::list_from(variables));
  }
  return rt::for_each(names, [&](const Ref& name) -> Status {
    if (!name->is<Str>()) {
      const Ref module_name = EML_TRY(rt::get_attribute(module, EML_NAME("__name__")));
      if (!module_name->is<Str>())
        return raise(rt::type_error, {"module __name__ must be a string, not ", rt::type_name(module_name)});
      return raise(rt::type_error, {has_all ? "Item in " : "Key in ", module_name.as<Str>(),
                                    has_all ? ".__all__" : ".__dict__", " must be str, not ", rt::type_name(name)});
    }
    if (!has_all && name.as<Str>()->length != 0 && name.as<Str>()->at(0) == '_') return Ok{};
    return rt::set_item(locals, name, EML_TRY(rt::get_attribute(module, name.as<Str>())));
  });
}

}  // namespace eml::vm
