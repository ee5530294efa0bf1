// `_weakref`
#include "library/library.h"
#include "runtime/core/prelude.h"
#include "runtime/object/weak_references.h"

namespace eml::rt {
namespace {

Ref references_to(Value object) {
  Ref list = make_list();
  for (const WeakReference* reference = first_weak_reference(object); reference != nullptr;
       reference = reference->next) {
    if (reference->references != 0) list_append(list.as<List>(), reference);
  }
  return list;
}

// Deletes `dict[key]` if it is a dead reference.
Ref remove_dead_reference(const Args& arguments) {
  if (!arguments[0].is<Dict>()) return raise_bad_argument("_remove_dead_weakref", "argument 1", "dict", arguments[0]);
  DictEntry* entry = EML_TRY(dict_find(arguments[0].as<Dict>(), arguments[1]));
  if (entry == nullptr) return none();
  if (type_of(entry->value)->spec.dispose != weak_reference_type.spec.dispose)
    return raise(type_error, {"not a weakref"});
  if (entry->value.as<WeakReference>()->target().is_absent()) dict_remove(arguments[0].as<Dict>(), entry);
  return none();
}

constexpr MethodDef kFunctions[] = {
    of_one("getweakrefs", [](const Args& arguments) { return references_to(arguments[0]); }),
    of_one("getweakrefcount",
           [](const Args& arguments) { return make_int(int64_t{references_to(arguments[0]).as<List>()->size}); }),
    of_two("_remove_dead_weakref", remove_dead_reference),
    {"proxy", [](const Args& arguments) { return make_weak_proxy(arguments[0], arguments.optional(1)); },
     Convention::Positional, 1, 2},
};

Status populate(Module* module) {
  add_to_module(module, "ref", &weak_reference_type);
  for (Type* type : {&weak_reference_type, &weak_proxy_type, &weak_callable_proxy_type})
    add_type_to_module(module, *type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef weakref_module{"_weakref", kFunctions, populate};

}  // namespace eml::rt
