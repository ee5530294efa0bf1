#include "vm/import/specs.h"

#include "base/files.h"
#include "runtime/object/object_model.h"
#include "vm/import/loading.h"
#include "vm/import/locks.h"
#include "vm/import/module_code.h"
#include "vm/import/modules.h"
#include "vm/import/standard_modules.h"

namespace eml::vm {
namespace {

using Form = FoundModule::Form;

// The BuiltinImporter is a class, so its stand-in cannot become it, and only passes things on.
Ref real_form(Value provisional) {
  EML_TRY(load_importlib());
  if (rt::find_in_type(rt::type_of(provisional), EML_NAME("__getattr__")) == nullptr) return provisional;
  return imports().builtin_loader;
}

Ref provisional_attribute(const Args& arguments) {
  Str* name = EML_TRY(rt::to_attribute_name(arguments[1]));
  // Error messages ask for these two, and must work without importlib.
  if (rt::type_of(arguments[0]) == imports().spec_class.as<Type>() && !imports().importlib.bootstrap) {
    if (name == EML_NAME("has_location")) return rt::get_attribute(arguments[0], EML_NAME("_set_fileattr"));
    if (name == EML_NAME("_initializing")) return Value::boolean(false);
  }
  return rt::get_attribute(EML_TRY(real_form(arguments[0])), name);
}

Ref provisional_repr(const Args& arguments) { return rt::repr_of(EML_TRY(real_form(arguments[0]))); }

constexpr rt::MethodDef kProvisionalMethods[] = {
    {"__getattr__", provisional_attribute, rt::Convention::OneArgument},
    {"__repr__", provisional_repr, rt::Convention::NoArguments},
};

Ref make_provisional_class(std::string_view module, std::string_view name) {
  const Ref members = rt::make_dict();
  rt::dict_set_str(members.as<Dict>(), EML_NAME("__module__"), rt::intern(module));
  for (const rt::MethodDef& method : kProvisionalMethods)
    rt::dict_set_str(members.as<Dict>(), rt::intern(method.name), rt::make_method_descriptor(method, &rt::object_type));
  return rt::call(&rt::type_type, {rt::intern(name), rt::make_tuple({}), members});
}

Ref make_instance(Value type, std::initializer_list<std::pair<Str*, Value>> attributes) {
  Ref instance = EML_TRY(rt::construct_object(type.as<Type>(), {}));
  for (const auto& [name, value] : attributes) EML_TRY(rt::set_attribute(instance, name, value));
  return instance;
}

Status make_provisional_classes() {
  ImportState& all = imports();
  if (all.spec_class) return Ok{};
  all.file_loader_class = EML_TRY(make_provisional_class("_frozen_importlib_external", "SourceFileLoader"));
  all.library_loader_class = EML_TRY(make_provisional_class("_eml_importlib", "LibraryLoader"));
  all.builtin_loader = EML_TRY(make_instance(all.library_loader_class, {}));
  all.spec_class = EML_TRY(make_provisional_class("_frozen_importlib", "ModuleSpec"));
  all.provisional_specs = rt::make_list();
  return Ok{};
}

Ref make_loader(Str* name, Value path, bool is_in_library) {
  return make_instance(is_in_library ? imports().library_loader_class : imports().file_loader_class,
                       {{EML_NAME("name"), name}, {EML_NAME("path"), path}});
}

void note_provisional(Value spec, Value loader, rt::Module* module) {
  if (const Ref& list = imports().provisional_specs)
    rt::list_append(list.as<List>(), rt::make_tuple({spec, loader, module}));
}

// Where py_compile would put its code. Nothing is read from there.
std::string cached_path(const std::string& path) {
  const int optimize = imports().options.optimize;
  return rt::join_pieces({directory_name(path), "/__pycache__/", stem_of(path), ".", cache_tag(),
                          optimize == 0 ? "" : ".opt-" + std::to_string(optimize), ".pyc"});
}

Status change_class(Value object, Value from, Value to) {
  return Value(rt::type_of(object)) == from && from != to ? rt::set_attribute(object, EML_NAME("__class__"), to) : Ok{};
}

// Puts these in place of the classes and the loader in use.
Status adopt_classes(Value spec_class, Value builtin_loader, Value file_loader_class, Value library_loader_class) {
  ImportState& all = imports();
  for (size_t i = 0; i < all.provisional_specs.as<List>()->size; ++i) {
    const Ref row = all.provisional_specs.as<List>()->items[i];
    const Value spec = row.as<Tuple>()->items()[0];
    const Value loader = row.as<Tuple>()->items()[1];
    auto* module = row.as<Tuple>()->items()[2].as<rt::Module>();
    EML_TRY(change_class(spec, all.spec_class, spec_class));
    if (loader != all.builtin_loader.get()) {
      if (rt::own_attribute(loader, EML_NAME("path")).is_absent()) continue;
      EML_TRY(change_class(loader, all.file_loader_class, file_loader_class));
      EML_TRY(change_class(loader, all.library_loader_class, library_loader_class));
      continue;
    }
    EML_TRY(rt::set_attribute(spec, EML_NAME("loader"), builtin_loader));
    if (rt::module_value(module, EML_NAME("__loader__")) == loader) add_to_module(module, "__loader__", builtin_loader);
  }
  all.spec_class = spec_class;
  all.builtin_loader = builtin_loader;
  all.file_loader_class = file_loader_class;
  all.library_loader_class = library_loader_class;
  return Ok{};
}

Ref load_bootstrap_module(Str* name, std::string_view file) {
  return load_source_module(name, {Form::Source, join_path(kLibraryFolder, file)});
}

Status install_importlib() {
  ImportState& all = imports();
  Importlib loaded;
  const auto member = [](Value module, std::string_view name) { return rt::get_attribute(module, rt::intern(name)); };
  loaded.bootstrap = EML_TRY(load_bootstrap_module(EML_NAME("_frozen_importlib"), "importlib/_bootstrap.py"));
  loaded.builtin_importer = EML_TRY(member(loaded.bootstrap, "BuiltinImporter"));
  loaded.frozen_importer = EML_TRY(member(loaded.bootstrap, "FrozenImporter"));
  EML_TRY(adopt_classes(EML_TRY(member(loaded.bootstrap, "ModuleSpec")), loaded.builtin_importer, all.file_loader_class,
                        all.library_loader_class));
  loaded.external =
      EML_TRY(load_bootstrap_module(EML_NAME("_frozen_importlib_external"), "importlib/_bootstrap_external.py"));
  loaded.path_finder = EML_TRY(member(loaded.external, "PathFinder"));
  loaded.file_finder = EML_TRY(member(loaded.external, "FileFinder"));

  const Ref ours = EML_TRY(import_module("_eml_importlib"));
  loaded.library_finder = EML_TRY(member(ours, "LibraryFinder"));
  loaded.path_hooks = EML_TRY(member(ours, "PATH_HOOKS"));
  loaded.loader_methods = EML_TRY(member(ours, "LOADER_METHODS"));
  EML_TRY(adopt_classes(all.spec_class, all.builtin_loader, EML_TRY(member(loaded.external, "SourceFileLoader")),
                        EML_TRY(member(ours, "LibraryLoader"))));
  all.provisional_specs = {};

  // The program may have set any of these already.
  const auto offer = [&](std::string_view name, Value value) {
    if (sys_attribute(rt::intern(name)).is_absent()) add_to_module(all.sys.as<rt::Module>(), name, value);
  };
  const Value finders[] = {loaded.builtin_importer, loaded.frozen_importer, loaded.path_finder};
  offer("meta_path", rt::make_list(finders));
  offer("path_hooks", rt::make_list(loaded.path_hooks.as<Tuple>()->span()));
  offer("path_importer_cache", rt::make_dict());
  all.importlib = std::move(loaded);
  return Ok{};
}

bool are_loader_methods_unchanged() {
  for (const Value row : imports().importlib.loader_methods.as<Tuple>()->span()) {
    const Value* parts = row.as<Tuple>()->items();
    const Value* method = rt::find_in_type(parts[0].as<Type>(), parts[1].as<Str>());
    if (method == nullptr || *method != parts[2]) return false;
  }
  return true;
}

}  // namespace

std::string cache_tag() { return "eml-" + std::string(compiler_id().substr(0, 8)); }

Ref describe_module(rt::Module* module, Str* name, const FoundModule& found) {
  EML_TRY(make_provisional_classes());
  const bool is_source = found.form == Form::Source;
  const Ref origin = is_source                    ? path_to_str(found.path)
                     : found.form == Form::Native ? EML_NAME("built-in")
                                                  : rt::none();
  Ref loader = found.form == Form::Native ? imports().builtin_loader : rt::none();
  if (is_source) loader = EML_TRY(make_loader(name, origin, path_in_library(found.path).has_value()));
  // Those that CPython has frozen into its binary say so here too.
  const bool is_frozen = is_source && found.folders.empty() && is_unhidable(rt::to_utf8(name)) &&
                         found.path.ends_with(".py") && path_in_library(found.path).has_value();
  const Ref folders = found.folders.empty() ? rt::none() : rt::make_list();
  for (const std::string& folder : found.folders) rt::list_append(folders.as<List>(), path_to_str(folder));

  Ref spec =
      EML_TRY(make_instance(imports().spec_class, {{EML_NAME("name"), name},
                                                   {EML_NAME("loader"), loader},
                                                   {EML_NAME("origin"), is_frozen ? Ref(EML_NAME("frozen")) : origin},
                                                   {EML_NAME("loader_state"), Value::none()},
                                                   {EML_NAME("submodule_search_locations"), folders},
                                                   {EML_NAME("_uninitialized_submodules"), rt::make_list()},
                                                   {EML_NAME("_set_fileattr"), Value::boolean(is_source && !is_frozen)},
                                                   {EML_NAME("_cached"), Value::none()}}));
  note_provisional(spec, loader, module);
  add_to_module(module, "__package__", found.folders.empty() ? parent_name(name) : name);
  add_to_module(module, "__loader__", loader);
  add_to_module(module, "__spec__", spec);
  if (!found.folders.empty()) add_to_module(module, "__path__", folders);
  if (found.form != Form::Native) add_to_module(module, "__file__", origin);
  if (is_source) add_to_module(module, "__cached__", path_to_str(cached_path(found.path)));
  return spec;
}

Status describe_main() {
  if (!imports().main) return Ok{};
  auto* main = imports().main.as<rt::Module>();
  const Value file = rt::module_value(main, EML_NAME("__file__"));
  if (!file.is<Str>() || !rt::module_value(main, EML_NAME("__loader__")).is_none()) return Ok{};
  EML_TRY(make_provisional_classes());
  const Ref loader = EML_TRY(make_loader(EML_NAME("__main__"), file, false));
  note_provisional(Value::none(), loader, main);
  add_to_module(main, "__loader__", loader);
  return Ok{};
}

Status load_importlib() {
  ImportState& all = imports();
  if (all.importlib.bootstrap) return Ok{};
  if (!all.options.finder.has_python_library()) return rt::raise_gap({"module importlib"});
  EML_TRY(load_sys());
  // Its own imports come back here.
  const bool is_under_way = is_import_lock_held("<importlib>");
  const ModuleLock lock = EML_TRY(ModuleLock::acquire("<importlib>"));
  return is_under_way || all.importlib.bootstrap ? Ok{} : install_importlib();
}

bool are_path_hooks_unchanged(Value folders) {
  const Importlib& importlib = imports().importlib;
  if (!importlib.bootstrap) return true;
  const Value hooks = sys_attribute(EML_NAME("path_hooks"));
  const Value finders = sys_attribute(EML_NAME("path_importer_cache"));
  if (!hooks.is_exactly<List>() || !finders.is_exactly<Dict>() || !are_loader_methods_unchanged()) return false;
  const std::span<const Value> now = hooks.as<List>()->span();
  const std::span<const Value> then = importlib.path_hooks.as<Tuple>()->span();
  if (!std::equal(now.begin(), now.end(), then.begin(), then.end())) return false;
  for (const Value folder : folders.as<List>()->span()) {
    const Value finder = folder.is<Str>() ? value_named(finders, folder.as<Str>()) : Value::absent();
    if (finder.is_absent() || finder.is_none()) continue;
    if (const Value type = rt::type_of(finder); type != importlib.file_finder && type != importlib.library_finder)
      return false;
  }
  return true;
}

}  // namespace eml::vm
