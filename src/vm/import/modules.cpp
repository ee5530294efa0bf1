// The life of the import system, from the start of a run to its end.
#include "vm/import/modules.h"

#include "runtime/codecs/codecs.h"
#include "runtime/heap/heap_walk.h"
#include "vm/import/loading.h"
#include "vm/import/locks.h"
#include "vm/import/specs.h"
#include "vm/interpreter/thread_state.h"
#include "vm/objects/generator.h"

namespace eml::vm {
namespace {

using Form = FoundModule::Form;

// Open files are flushed anyway, so without these a program cannot tell that its objects are never freed.
std::vector<Object*> objects_awaiting_cleanup() {
  std::vector<Object*> found;
  rt::for_each_collectable([&](Object* object) {
    if (object->type->spec.finalize == nullptr ||
        (rt::has_side_record(object) && rt::side_record(object).is_finalized != 0))
      return;
    if (object->kind == rt::Kind::Generator ? !static_cast<Generator*>(object)->is_finished() : object->type->is_class)
      found.push_back(object);
  });
  return found;
}

// CPython would go on to clear the library's modules, and so free what they hold of the program's.
void finalize_survivors() {
  const std::vector<Object*> objects = objects_awaiting_cleanup();
  for (const Ref& survivor : std::vector<Ref>(objects.begin(), objects.end())) {
    rt::SideRecord& record = rt::ensure_side_record(survivor->object());
    if (record.is_finalized != 0) continue;
    record.is_finalized = 1;
    rt::run_finalizer(survivor->object());
  }
}

bool is_from_outside(const rt::Module* module) {
  const Value file = rt::module_value(module, EML_NAME("__file__"));
  if (file.is<Str>()) return !path_in_library(rt::to_utf8(file.as<Str>()));
  return rt::module_value(module, EML_NAME("__name__")) == Value(EML_NAME("__main__"));
}

}  // namespace

ImportState& imports() {
  static auto* const all = new ImportState;
  return *all;
}

Ref path_to_str(std::string_view path) {
  Ref text = rt::decode_bytes(path, EML_NAME("utf-8"), EML_NAME("surrogateescape"));
  EML_ASSERT(text);
  return text;
}

Result<std::string> path_from_str(Str* path) {
  if (path->is_ascii()) return std::string(path->bytes());
  const Ref bytes = EML_TRY(rt::encode_str(path, EML_NAME("utf-8"), EML_NAME("surrogateescape")));
  return std::string(bytes.as<rt::Bytes>()->bytes());
}

void start_imports(ImportOptions options, rt::Module* builtins) {
  // A run that was stopped must not go on in this one, as its objects are freed.
  for (Object* object : imports().modules ? objects_awaiting_cleanup() : std::vector<Object*>())
    rt::ensure_side_record(object).is_finalized = 1;
  forget_import_locks();
  imports() = {.options = std::move(options),
               .modules = rt::make_dict(),
               .native_contents = rt::make_dict(),
               .builtins = builtins,
               .main = rt::make_module(EML_NAME("__main__")),
               .original_import = rt::module_value(builtins, EML_NAME("__import__"))};
  rt::dict_set_str(imports().modules.as<Dict>(), EML_NAME("builtins"), builtins);
  add_to_module(imports().main.as<rt::Module>(), "__builtins__", builtins);
  rt::dict_set_str(imports().modules.as<Dict>(), EML_NAME("__main__"), imports().main);
}

void finalize_modules() {
  if (rt::kPooled && objects_awaiting_cleanup().empty()) return;
  ImportState& all = imports();
  if (all.sys) {
    auto* sys = all.sys.as<rt::Module>();
    for (const char* name : {"last_exc", "last_type", "last_value", "last_traceback"})
      add_to_module(sys, name, Value::none());
    for (const std::string name : {"stdin", "stdout", "stderr"}) {
      if (const Value first = sys_attribute(rt::intern("__" + name + "__")); !first.is_absent())
        add_to_module(sys, name, first);
    }
  }
  // The library's modules stay, for the finalizers to use. The others go as garbage does, with their variables whole.
  std::vector<Ref> leaving;
  for (size_t position = 0; rt::DictEntry* entry = all.modules.as<Dict>()->next_entry(position);) {
    if (entry->value.is<rt::Module>() && is_from_outside(entry->value.as<rt::Module>()))
      leaving.push_back(rt::dict_remove(all.modules.as<Dict>(), entry));
  }
  all.main = all.declined_error = {};
  if (all.provisional_specs) all.provisional_specs = rt::make_list();
  leaving.clear();
  if (rt::kPooled && objects_awaiting_cleanup().empty()) return;
  rt::collect_cycles();
  // What a stopped daemon thread was using is never freed.
  if (ThreadState::all().size() == 1) finalize_survivors();
}

Ref import_module(std::string_view name) { return find_and_load(rt::intern(name)); }

Status load_sys() {
  ImportState& all = imports();
  if (all.sys) return Ok{};
  all.sys = rt::make_module(EML_NAME("sys"));
  auto* sys = all.sys.as<rt::Module>();
  rt::dict_set_str(all.modules.as<Dict>(), EML_NAME("sys"), sys);
  const Ref path = rt::make_list();
  for (const std::string& folder : all.options.context->search_path().folders)
    rt::list_append(path.as<List>(), path_to_str(folder));
  add_to_module(sys, "path", path);
  add_to_module(sys, "modules", all.modules);
  EML_TRY(describe_module(sys, EML_NAME("sys"), {Form::Native}));
  EML_TRY(describe_module(all.builtins.as<rt::Module>(), EML_NAME("builtins"), {Form::Native}));
  EML_TRY(describe_main());
  return all.options.fill_native_module("sys", sys);
}

Value sys_attribute(Str* name) {
  return imports().sys ? rt::module_value(imports().sys.as<rt::Module>(), name) : Value::absent();
}

}  // namespace eml::vm
