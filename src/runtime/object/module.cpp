#include "runtime/object/module.h"

#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Module* self_of(Value self) { return self.as<Module>(); }

void name_module(Module* module, Value name, Value doc) {
  dict_reserve(module->variables(), 8);
  dict_set_str(module->variables(), EML_NAME("__name__"), name);
  dict_set_str(module->variables(), EML_NAME("__doc__"), doc);
  for (Str* key : {EML_NAME("__package__"), EML_NAME("__loader__"), EML_NAME("__spec__")})
    dict_set_str(module->variables(), key, Value::none());
}

Ref construct(Type* type, const Args& /*arguments*/) {
  Ref dict = make_dict();
  auto* module = allocate_as<Module>(module_type, type);
  module->dict = std::move(dict);
  return Ref::adopt(module);
}

Status initialize(Value self, const Args& arguments) {
  const auto [name, doc] = EML_TRY(parse_arguments(arguments, {"module", 1}, {"name", "doc"}));
  if (!name.is<Str>()) return raise_bad_argument("module", "argument 'name'", "str", name);
  name_module(self_of(self), name, or_none(doc));
  return Ok{};
}

// An attribute of the module's `__spec__`; Value::exhausted() if there is none.
Ref spec_attribute(const Module* module, Str* name) {
  const Ref spec = module_value(module, EML_NAME("__spec__"));
  return is_absent_or_none(spec) ? exhausted() : find_attribute(spec, name);
}

Result<bool> is_initializing(const Module* module) {
  const Ref flag = EML_TRY(spec_attribute(module, EML_NAME("_initializing")));
  return flag->is_exhausted() ? Result<bool>(false) : is_truthy(flag);
}

Failure raise_missing(Module* module, Str* name) {
  const Ref title = module_value(module, EML_NAME("__name__"));
  const auto complain = [&](std::initializer_list<Piece> message) {
    return raise_attribute_error(module, name, join_pieces(message));
  };
  if (!title->is<Str>()) return complain({"module has no attribute '", name, "'"});
  const Str* module_name = title.as<Str>();
  if (const Ref spec = module_value(module, EML_NAME("__spec__")); !is_absent_or_none(spec)) {
    const Ref advice = EML_TRY(call(EML_TRY(import_attribute("_eml", "renaming_advice")), {title, spec}));
    if (advice->is<Str>() && advice.as<Str>()->length != 0)
      return complain({"module '", module_name, "' has no attribute '", name, "'", advice.as<Str>()});
  }
  if (EML_TRY(is_initializing(module))) {
    const Ref file = module_value(module, EML_NAME("__file__"));
    const std::string origin = file->is<Str>() ? join_pieces({" from '", file.as<Str>(), "'"}) : "";
    return complain({"partially initialized module '", module_name, "'", origin, " has no attribute '", name,
                     "' (most likely due to a circular import)"});
  }
  const Ref unready = EML_TRY(spec_attribute(module, EML_NAME("_uninitialized_submodules")));
  if (!unready->is_exhausted() && EML_TRY(contains(unready, name)))
    return complain(
        {"cannot access submodule '", name, "' of module '", module_name, "' (most likely due to a circular import)"});
  return complain({"module '", module_name, "' has no attribute '", name, "'"});
}

Ref get_module_attribute(Value self, Str* name) {
  Ref value = lookup_attribute(self, name);
  if (value ? !value->is_exhausted() : !catch_exception(attribute_error)) return value;
  const Ref fallback = module_value(self_of(self), EML_NAME("__getattr__"));
  return fallback ? call(fallback, {name}) : raise_missing(self_of(self), name);
}

Ref module_repr(Value self) {
  const Module* module = self_of(self);
  Ref title = EML_TRY(spec_attribute(module, EML_NAME("name")));
  if (!title->is<Str>()) title = module_value(module, EML_NAME("__name__"));
  const Ref file = module_value(module, EML_NAME("__file__"));
  const Ref origin = EML_TRY(spec_attribute(module, EML_NAME("origin")));
  const bool is_built_in = origin->is<Str>() && origin.as<Str>()->bytes() == "built-in";
  const bool is_plain = origin->is_exhausted() ? is_absent_or_none(module_value(module, EML_NAME("__loader__")))
                                               : origin.get() == file.get();
  if (!is_built_in && !is_plain) return call(EML_TRY(import_attribute("_frozen_importlib", "_module_repr")), {self});
  std::string text = "<module ";
  EML_TRY(append_repr(text, title ? title.get() : Value(EML_NAME("?"))));
  if (is_built_in) return make_str(text + " (built-in)>");
  if (file) EML_TRY(append_repr(text += " from ", file));
  return make_str(text + ">");
}

// A module of ours may leave its costly attributes until someone could notice.
Ref get_dict(Value self) {
  if (const Ref complete = module_value(self_of(self), EML_NAME("__eml_complete__")); complete)
    EML_TRY(call(complete, {}));
  return self_of(self)->dict;
}

Ref module_dir(const Args& arguments) {
  const Ref dict = EML_TRY(get_attribute(arguments[0], EML_NAME("__dict__")));
  if (!dict->is<Dict>()) return raise(type_error, {"<module>.__dict__ is not a dictionary"});
  const DictEntry* own = dict_find_str(dict.as<Dict>(), EML_NAME("__dir__"));
  return own != nullptr ? call(Ref(own->value), {}) : list_from(dict);
}

void forget(Value self, Str* name) {
  Dict* dict = self_of(self)->variables();
  if (DictEntry* entry = dict_find_str(dict, name)) dict_remove(dict, entry);
}

Ref get_annotations(Value self) {
  Module* module = self_of(self);
  if (const Value known = module_value(module, EML_NAME("__annotations__")); !known.is_absent()) return known;
  const Ref annotate = module_value(module, EML_NAME("__annotate__"));
  Ref annotations =
      annotate && type_of(annotate)->spec.call != nullptr ? EML_TRY(call(annotate, {Value::small(1)})) : make_dict();
  if (!annotations->is<Dict>())
    return raise(type_error, {"__annotate__ returned non-dict of type '", type_name(annotations), "'"});
  // A module that is still running may have more to come.
  if (!EML_TRY(is_initializing(module))) dict_set_str(module->variables(), EML_NAME("__annotations__"), annotations);
  return annotations;
}

Status set_annotations(Value self, Value value) {
  Str* name = EML_NAME("__annotations__");
  if (!value.is_absent()) {
    dict_set_str(self_of(self)->variables(), name, value);
  } else if (module_value(self_of(self), name).is_absent()) {
    return raise_with(attribute_error, name);
  } else {
    forget(self, name);
  }
  forget(self, EML_NAME("__annotate__"));
  return Ok{};
}

Status set_annotate(Value self, Value value) {
  if (value.is_absent()) return raise(type_error, {"cannot delete __annotate__ attribute"});
  if (!value.is_none() && type_of(value)->spec.call == nullptr)
    return raise(type_error, {"__annotate__ must be callable or None"});
  dict_set_str(self_of(self)->variables(), EML_NAME("__annotate__"), value);
  if (!value.is_none()) forget(self, EML_NAME("__annotations__"));
  return Ok{};
}

constexpr MethodDef kMethods[] = {{"__dir__", module_dir, Convention::NoArguments}};

constexpr PropertyDef kProperties[] = {
    {"__dict__", get_dict, refuse_readonly},
    {"__annotations__", get_annotations, set_annotations},
    {"__annotate__", [](Value self) { return or_none(module_value(self_of(self), EML_NAME("__annotate__"))); },
     set_annotate},
};

}  // namespace

constinit Type module_type{{
    .name = "module",
    .kind = Kind::Module,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Module>,
    .traverse = traverse_as<Module>,
    .construct = construct,
    .initialize = initialize,
    .repr = module_repr,
    .get_attribute = get_module_attribute,
    .has_dict = true,
    .has_weak_references = true,
}};

Ref make_module(Str* name) {
  Ref module = construct(&module_type, {});
  name_module(self_of(module), name, Value::none());
  return module;
}

Value module_value(const Module* module, Str* name) {
  const DictEntry* entry = dict_find_str(module->variables(), name);
  return entry != nullptr ? entry->value : Value::absent();
}

std::string module_name_text(const Module* module) {
  const Value name = module_value(module, EML_NAME("__name__"));
  return name.is<Str>() ? to_utf8(name.as<Str>()) : "?";
}

void add_to_module(Module* module, std::string_view name, Value value) {
  dict_set_str(module->variables(), intern(name), value);
}

void add_type_to_module(Module* module, Type& type) { add_to_module(module, short_type_name(&type), &type); }

}  // namespace eml::rt
