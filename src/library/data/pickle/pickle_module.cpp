#include "library/data/pickle/pickle.h"
#include "library/library.h"
#include "runtime/containers/containers.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace pickle {
namespace {

Ref construct_pickle_buffer(Type* type, const Args& arguments) {
  const auto [source] = EML_TRY(parse_arguments(arguments, {"PickleBuffer", 1}, {""}));
  Buffer buffer = EML_TRY(Buffer::acquire(source, buffer_flags::kAnything));
  auto* object = allocate<PickleBuffer>(*type);
  object->buffer = std::move(buffer);
  return Ref::adopt(object);
}

Ref raw_view(const Args& arguments) {
  const Buffer* buffer = EML_TRY(buffer_of(arguments[0]));
  if (!buffer->view().is_contiguous('A')) {
    return raise(*find_exception_type("BufferError"), {"cannot extract raw buffer from non-contiguous buffer"});
  }
  Ref view = EML_TRY(make_memoryview(Ref(buffer->owner())));
  const BufferView& layout = buffer->view();
  if (layout.dimensions == 1 && layout.format == "B") return view;
  return call_method(view, EML_NAME("cast"), {EML_NAME("B")});
}

Ref release_pickle_buffer(const Args& arguments) {
  Buffer& buffer = arguments[0].as<PickleBuffer>()->buffer;
  if (!buffer.owner().is_absent()) buffer.release();
  return none();
}

constexpr MethodDef kBufferMethods[] = {
    kBufferMethod,
    {"raw", raw_view, Convention::NoArguments},
    {"release", release_pickle_buffer, Convention::NoArguments},
};

Status keep_dict(Value& place, std::string_view name) {
  Ref table = EML_TRY(import_attribute("copyreg", name));
  if (!table->is<Dict>()) return raise(runtime_error, {"copyreg.", name, " should be a dict, not ", type_name(table)});
  replace(place, table.take());
  return Ok{};
}

Status populate(Module* module) {
  EML_TRY(keep_dict(shared.dispatch_table, "dispatch_table"));
  EML_TRY(keep_dict(shared.extension_codes, "_extension_registry"));
  EML_TRY(keep_dict(shared.extension_names, "_inverted_registry"));
  EML_TRY(keep_dict(shared.extension_cache, "_extension_cache"));
  static Type* const base = make_error_class("_pickle", "PickleError", {&exception_type});
  if (shared.pickling_error == nullptr) {
    shared.pickling_error = make_error_class("_pickle", "PicklingError", {base});
    shared.unpickling_error = make_error_class("_pickle", "UnpicklingError", {base});
  }
  for (Type* type :
       {base, shared.pickling_error, shared.unpickling_error, &pickler_type, &unpickler_type, &pickle_buffer_type}) {
    add_type_to_module(module, *type);
  }
  return Ok{};
}

constexpr MethodDef kFunctions[] = {{"dump", dump}, {"dumps", dumps}, {"load", load}, {"loads", loads}};

}  // namespace

constinit Shared shared;

constinit Type pickle_buffer_type{{
    .name = "pickle.PickleBuffer",
    .methods = table_of<kBufferMethods>,
    .dispose = dispose_as<PickleBuffer>,
    .traverse = traverse_as<PickleBuffer>,
    .construct = construct_pickle_buffer,
    .export_buffer = [](Value self, BufferView& view, int /*flags*/) -> Status {
      view.stands_for = EML_TRY(buffer_of(self))->owner();
      return Ok{};
    },
    .has_weak_references = true,
}};

Result<const Buffer*> buffer_of(Value pickle_buffer) {
  const Buffer& buffer = pickle_buffer.as<PickleBuffer>()->buffer;
  if (!buffer.owner().is_object()) return raise(value_error, {"operation forbidden on released PickleBuffer object"});
  return &buffer;
}

Status translate_name(GlobalName& global, bool to_old) {
  const Ref names = EML_TRY(import_attribute("_compat_pickle", to_old ? "REVERSE_NAME_MAPPING" : "NAME_MAPPING"));
  const Ref both = EML_TRY(call_method(names, EML_NAME("get"), {make_pair(global.module, global.name)}));
  if (both->is_none()) {
    const Ref modules =
        EML_TRY(import_attribute("_compat_pickle", to_old ? "REVERSE_IMPORT_MAPPING" : "IMPORT_MAPPING"));
    global.module = EML_TRY(call_method(modules, EML_NAME("get"), {global.module, global.module}));
  } else {
    global = {EML_TRY(get_item(both, Value::small(0))), EML_TRY(get_item(both, Value::small(1)))};
  }
  return Ok{};
}

Ref import_named(Value module_name) {
  if (!module_name.is<Str>()) return raise(type_error, {"module name must be a string"});
  if (module_name.as<Str>()->length == 0) return raise(value_error, {"Empty module name"});
  return import_module(to_utf8(module_name.as<Str>()));
}

Ref split_at_dots(Value name) {
  if (!name.is<Str>()) return raise(type_error, {"must be str, not ", type_name(name)});
  return call_method(&str_type, EML_NAME("split"), {name, narrow_character('.')});
}

Ref follow_path(Value start, const List* path) {
  Ref found = start;
  for (size_t i = 0; i < path->size; ++i) found = EML_TRY(get_attribute(found, path->items[i].as<Str>()));
  return found;
}

Ref make_memo_proxy(Type& type, Value owner) {
  auto* proxy = allocate<MemoProxy>(type);
  proxy->owner = owner;
  return Ref::adopt(proxy);
}

Ref reduce_memo_proxy(const Args& arguments) {
  return make_pair(&dict_type, make_tuple({EML_TRY(call_method(arguments[0], EML_NAME("copy"), {}))}));
}

}  // namespace pickle

extern constinit const ModuleDef pickle_module{"_pickle", pickle::kFunctions, pickle::populate};

}  // namespace eml::rt
