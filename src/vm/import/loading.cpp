#include "vm/import/loading.h"

#include <algorithm>

#include "base/files.h"
#include "runtime/object/object_model.h"
#include "vm/execution.h"
#include "vm/import/gaps.h"
#include "vm/import/locks.h"
#include "vm/import/module_code.h"
#include "vm/import/modules.h"
#include "vm/import/specs.h"
#include "vm/import/standard_modules.h"

namespace eml::vm {
namespace {

using Form = FoundModule::Form;

// The library's files that embedded/modules/_eml_amendments.eml runs and then adapts to this engine.
constexpr std::string_view kAmended[] = {
    "asyncio/sslproto.py", "bdb.py",  "http/client.py", "linecache.py",     "runpy.py", "multiprocessing/context.py",
    "urllib/request.py",   "site.py", "csv.py",         "json/__init__.py", "random.py"};

// The `__getattr__` of a stand-in, which has only part of what Python's module has. It is bound to the module's name.
Ref refuse_attribute(const Args& arguments) {
  const Str* module = EML_TRY(rt::to_attribute_name(arguments[0]));
  const Str* name = EML_TRY(rt::to_attribute_name(arguments[1]));
  if (!rt::is_special_name(name)) return rt::raise_gap({module, ".", name});
  return raise(rt::attribute_error, {"module '", module, "' has no attribute '", name, "'"});
}
constexpr rt::MethodDef kLacking = rt::of_two("__getattr__", refuse_attribute);

Dict* loaded_modules() { return imports().modules.as<Dict>(); }

Ref remove_module(Str* name) {
  rt::DictEntry* entry = rt::dict_find_str(loaded_modules(), name);
  return entry != nullptr ? rt::dict_remove(loaded_modules(), entry) : Ref();
}

Ref load_native(Str* name) {
  const ImportState& all = imports();
  Ref module = name == EML_NAME("sys") ? all.sys : name == EML_NAME("builtins") ? all.builtins : Ref();
  const bool is_new = !module;
  if (is_new) module = rt::make_module(name);
  // It is listed first, because a part of it that is written in Python may import it.
  rt::dict_set_str(loaded_modules(), name, module);
  if (!is_new || (describe_module(module.as<rt::Module>(), name, {Form::Native}) &&
                  fill_native_module(module.as<rt::Module>(), name).ok()))
    return module;
  remove_module(name);
  return {};
}

Ref load_namespace_package(Str* name, const FoundModule& found) {
  Ref module = rt::make_module(name);
  EML_TRY(describe_module(module.as<rt::Module>(), name, found));
  rt::dict_set_str(loaded_modules(), name, module);
  return module;
}

// From here on, Value::exhausted() means that the module was not found.
Ref load_through(Value finder, Str* name, Value package_path) {
  Ref find_spec = EML_TRY(rt::find_attribute(finder, EML_NAME("find_spec")));
  if (find_spec->is_exhausted()) return find_spec;
  Ref spec = EML_TRY(rt::call(find_spec, {name, package_path, Value::none()}));
  if (spec->is_none()) return rt::exhausted();
  // The finder may have imported it.
  if (const Ref module = value_named(loaded_modules(), name)) {
    Ref own = EML_TRY(rt::find_attribute(module, EML_NAME("__spec__")));
    if (!own->is_exhausted() && !own->is_none()) spec = std::move(own);
  }
  return rt::call_method(imports().importlib.bootstrap, EML_NAME("_load_unlocked"), {spec});
}

Ref load_found(Str* name, const FoundModule& found, Value package_path) {
  const ModuleFinder& finder = imports().options.finder;
  switch (found.form) {
    case Form::Missing: return rt::exhausted();
    case Form::Native: return load_native(name);
    case Form::Source: return load_source_module(name, found);
    case Form::Extension: return decline_extension(name, path_to_str(found.path));
    case Form::Namespace:
      // Only importlib's kind of `__path__` follows changes to its parent's.
      if (!finder.has_files || !finder.has_python_library()) return load_namespace_package(name, found);
      break;
    case Form::Unusual:
      if (finder.is_native(rt::to_utf8(name))) return load_native(name);
      break;
  }
  EML_TRY(load_importlib());
  const Ref& path_finder = imports().importlib.path_finder;
  // While importlib itself is loading, all that it needs is in the library.
  if (!path_finder) return load_found(name, finder.find_in_library(rt::to_utf8(name)), package_path);
  return load_through(path_finder, name, package_path);
}

Ref load_from_path(Str* name, Value package_path) {
  const ModuleFinder& finder = imports().options.finder;
  const std::string text = rt::to_utf8(name);
  const bool is_top = package_path.is_none();
  const Ref path = is_top ? EML_TRY(rt::get_attribute(imports().sys, EML_NAME("path"))) : Ref(package_path);
  const Ref entries = EML_TRY(rt::list_from(path));
  if (!are_path_hooks_unchanged(entries)) return load_found(name, {Form::Unusual}, package_path);
  std::vector<std::string> folders;
  for (const Value entry : entries.as<List>()->span()) {
    if (entry.is<Str>()) folders.push_back(EML_TRY(path_from_str(entry.as<Str>())));
  }
  const std::string_view last_part = std::string_view(text).substr(text.rfind('.') + 1);
  return load_found(name, is_top ? finder.find_top(text, folders) : finder.find_in(last_part, folders), package_path);
}

// They may add finders or folders, but nothing in the library can need those.
Status run_startup_lines() {
  imports().ran_startup_lines = true;
  for (const std::string& line : imports().options.context->search_path().startup_lines)
    EML_TRY(rt::call(EML_TRY(rt::import_attribute("_eml_support", "run_startup_line")), {path_to_str(line)}));
  return Ok{};
}

bool has_set_import_hooks() {
  return !sys_attribute(EML_NAME("meta_path")).is_absent() || !sys_attribute(EML_NAME("path_hooks")).is_absent() ||
         !sys_attribute(EML_NAME("path_importer_cache")).is_absent();
}

Ref search_and_load(Str* name, Value package_path) {
  ImportState& all = imports();
  const std::string text = rt::to_utf8(name);
  if (text.starts_with("_frozen_importlib") && !all.importlib.bootstrap) {
    EML_TRY(load_importlib());
    if (const Ref module = value_named(all.modules, name)) return module;
  }
  if (!all.ran_startup_lines && package_path.is_none() && !is_standard_name(text) &&
      all.options.finder.find_in_library(text).form == Form::Missing)
    EML_TRY(run_startup_lines());
  if (!all.importlib.bootstrap && has_set_import_hooks()) EML_TRY(load_importlib());
  if (!all.importlib.bootstrap) return load_from_path(name, package_path);

  const Ref meta_path = EML_TRY(rt::get_attribute(all.sys, EML_NAME("meta_path")));
  if (meta_path->is_none()) return raise(rt::import_error, {"sys.meta_path is None, Python is likely shutting down"});
  const Ref finders = EML_TRY(rt::tuple_from(meta_path));
  if (finders.as<Tuple>()->size == 0) EML_TRY(rt::warn("ImportWarning", {"sys.meta_path is empty"}));
  for (const Value finder : finders.as<Tuple>()->span()) {
    Ref module = rt::exhausted();
    if (finder == all.importlib.path_finder) {
      module = load_from_path(name, package_path);
    } else if (finder != all.importlib.builtin_importer && finder != all.importlib.frozen_importer) {
      module = load_through(finder, name, package_path);
    } else if (package_path.is_none()) {
      module = load_found(name, all.options.finder.find_unhidable(text), package_path);
    }
    if (!module->is_exhausted()) return module;
  }
  return rt::exhausted();
}

// The list that lets a package's AttributeError name a circular import; empty if there is none.
Ref submodules_under_way(Value package) {
  const Value spec =
      package.is<rt::Module>() ? rt::module_value(package.as<rt::Module>(), EML_NAME("__spec__")) : Value();
  const Value list = spec.is_object() ? rt::own_attribute(spec, EML_NAME("_uninitialized_submodules")) : Value();
  return list.is<List>() ? list : Value();
}

Ref load_submodule(Str* name, Str* parent, Value package) {
  const Ref path = EML_TRY(rt::find_attribute(package, EML_NAME("__path__")));
  if (path->is_exhausted()) {
    // A stand-in is one file where Python may have a package.
    if (!imports().options.finder.has_python_library() && is_standard_name(rt::to_utf8(parent)))
      return rt::raise_gap({"module ", name});
    return raise_import_error(rt::module_not_found_error, name, {},
                              {"No module named ", EML_TRY(rt::repr_of(name)).as<Str>(), "; ",
                               EML_TRY(rt::repr_of(parent)).as<Str>(), " is not a package"});
  }
  const Ref child = rt::str_substring(name, parent->length + 1, name->length);
  const Ref under_way = submodules_under_way(package);
  if (under_way) rt::list_append(under_way.as<List>(), child);
  Ref module = search_and_load(name, path);
  if (List* list = under_way ? under_way.as<List>() : nullptr; list != nullptr && list->size != 0)
    release(list->items[--list->size]);
  if (!module || module->is_exhausted()) return module;

  const Ref current = value_named(loaded_modules(), parent);
  if (rt::set_attribute(current ? current.get() : package, child.as<Str>(), module).ok()) return module;
  if (!rt::catch_exception(rt::attribute_error)) return {};
  EML_TRY(rt::warn("ImportWarning",
                   {"Cannot set an attribute on '", parent, "' for child module '", child.as<Str>(), "'"}));
  return module;
}

Ref refuse_none(Str* name, Value module) {
  if (!module.is_none()) return module;
  return raise_import_error(rt::module_not_found_error, name, {}, {"import of ", name, " halted; None in sys.modules"});
}

Ref load_with_parents(Str* name) {
  EML_TRY(rt::check_native_depth(" while importing"));
  EML_TRY(load_sys());
  // It and `os` import each other, which works only in the order that CPython's start gives them.
  if (rt::str_equal(name, EML_NAME("genericpath")) && value_named(loaded_modules(), EML_NAME("os")).is_absent())
    EML_TRY(find_and_load(EML_NAME("os")));
  const Ref parent = parent_name(name);
  Ref package;
  if (parent.as<Str>()->length != 0 && value_named(loaded_modules(), name).is_absent()) {
    package = value_named(loaded_modules(), parent.as<Str>());
    if (!package->is_none()) package = EML_TRY(find_and_load(parent.as<Str>()));
  }
  const ModuleLock lock = EML_TRY(ModuleLock::acquire(rt::to_utf8(name)));
  if (const Value module = value_named(loaded_modules(), name); !module.is_absent()) return refuse_none(name, module);
  Ref module = package ? load_submodule(name, parent.as<Str>(), package) : search_and_load(name, Value::none());
  return module->is_exhausted() ? raise_missing_module(name) : std::move(module);
}

}  // namespace

Result<ModuleLock> ModuleLock::acquire(std::string name) {
  ModuleLock lock;
  lock.is_held_ = EML_TRY(acquire_import_lock(name));
  lock.name_ = std::move(name);
  return {std::move(lock)};
}

ModuleLock::~ModuleLock() {
  if (is_held_) release_import_lock(name_);
}

Ref parent_name(Str* name) {
  size_t end = name->length;
  while (end > 0 && name->at(end - 1) != '.') --end;
  return rt::str_substring(name, 0, end == 0 ? 0 : end - 1);
}

Ref find_and_load(Str* name) {
  const Value listed = value_named(loaded_modules(), name);
  if (!listed.is_absent() && imports().sys && !does_another_thread_import()) return refuse_none(name, listed);
  Ref module = load_with_parents(name);
  return module ? std::move(module) : judge_failed_import();
}

Ref load_source_module(Str* name, const FoundModule& found) {
  const Ref module = rt::make_module(name);
  const Ref spec = EML_TRY(describe_module(module.as<rt::Module>(), name, found));
  EML_TRY(rt::set_attribute(spec, EML_NAME("_initializing"), Value::boolean(true)));
  rt::dict_set_str(loaded_modules(), name, module);
  const bool ran = execute_module(module, found.path).ok();
  rt::store_own_attribute(spec, EML_NAME("_initializing"), Value::boolean(false));
  // A module may put something else in its place. Either way it moves to the end, after those that it imported.
  Ref result = remove_module(name);
  if (!ran) return {};
  if (!result) return rt::raise_key_error(name);
  rt::dict_set_str(loaded_modules(), name, result);
  return result;
}

Status execute_module(Value module, const std::string& path) {
  const Ref code = EML_TRY(load_module_code(path));
  const Ref globals =
      module.is<rt::Module>() ? module.as<rt::Module>()->dict : rt::get_attribute(module, EML_NAME("__dict__"));
  if (!globals) return rt::Failure{};
  if (!globals->is<Dict>()) return raise(rt::type_error, {"a module's __dict__ must be a dict"});
  if (value_named(globals, EML_NAME("__builtins__")).is_absent())
    rt::dict_set_str(globals.as<Dict>(), EML_NAME("__builtins__"), imports().builtins.as<rt::Module>()->dict);
  const auto inner = path_in_library(path);
  if (inner && std::find(std::begin(kAmended), std::end(kAmended), *inner) != std::end(kAmended)) {
    EML_TRY(
        rt::call(EML_TRY(rt::import_attribute("_eml_amendments", "execute")), {rt::make_str(*inner), code, module}));
  } else {
    EML_TRY(evaluate_code(code, globals));
  }
  if (inner && !imports().options.finder.has_python_library() && is_standard_name(stem_of(path)) &&
      value_named(globals, EML_NAME("__getattr__")).is_absent())
    rt::dict_set_str(globals.as<Dict>(), EML_NAME("__getattr__"),
                     rt::make_bound_method(rt::make_builtin(kLacking, "_eml"), rt::make_str(stem_of(path))));
  return Ok{};
}

Status fill_native_module(rt::Module* module, Str* name) {
  // Filling one starts its state afresh, which must not happen under those who imported it before.
  Dict* filled = imports().native_contents.as<Dict>();
  if (const Ref contents = value_named(filled, name)) {
    size_t position = 0;
    while (const rt::DictEntry* entry = contents.as<Dict>()->next_entry(position)) {
      const Value present = rt::module_value(module, entry->key.as<Str>());
      if (present.is_absent() || present.is_none())
        rt::dict_set_str(module->variables(), entry->key.as<Str>(), entry->value);
    }
    return Ok{};
  }
  ++imports().native_modules_under_way;
  const bool is_filled = imports().options.fill_native_module(rt::to_utf8(name), module).ok();
  --imports().native_modules_under_way;
  if (!is_filled) return rt::Failure{};
  rt::dict_set_str(filled, name, rt::dict_copy(module->variables()));
  return Ok{};
}

rt::Failure raise_import_error(Type& type, Value name, Value path, std::initializer_list<rt::Piece> message) {
  raise(type, message);
  Ref error = rt::take_exception();
  if (!name.is_absent()) EML_TRY(rt::set_attribute(error, EML_NAME("name"), name));
  if (!path.is_absent()) EML_TRY(rt::set_attribute(error, EML_NAME("path"), path));
  return rt::restore_exception(std::move(error));
}

}  // namespace eml::vm
