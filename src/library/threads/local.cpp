// _thread._local: an object with separate attributes for each thread.
#include <unordered_set>

#include "library/threads/thread_types.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

struct Local;

std::unordered_set<Local*>& all_locals() {
  static auto* const locals = new std::unordered_set<Local*>;
  return *locals;
}

struct Local : Object {
  Ref dicts = make_dict();  // by key_of() the thread
  Ref arguments;            // for __init__, which each thread runs
  Ref keywords;

  Local() = default;
  Local(const Local&) = delete;
  Local& operator=(const Local&) = delete;
  ~Local() { all_locals().erase(this); }

  void traverse(Visitor visitor) {
    for (Ref* part : {&dicts, &arguments, &keywords}) visitor(*part);
  }
};

Value key_of(const Thread* thread) { return Value::small(reinterpret_cast<intptr_t>(thread) / 8); }

Ref remove_dict(const Local* local, const Thread* thread) {
  DictEntry* entry = local->dicts->is<Dict>() ? dict_find_small(local->dicts.as<Dict>(), key_of(thread)) : nullptr;
  return entry != nullptr ? dict_remove(local->dicts.as<Dict>(), entry) : Ref();
}

Ref add_dict(Local* local) {
  Ref dict = make_dict();
  EML_TRY(dict_set(local->dicts.as<Dict>(), key_of(running_thread), dict));
  return dict;
}

Ref dict_of(Value self) {
  auto* local = self.as<Local>();
  if (const DictEntry* entry = dict_find_small(local->dicts.as<Dict>(), key_of(running_thread))) return entry->value;
  Ref dict = EML_TRY(add_dict(local));
  const auto initialize = local->type->spec.initialize;
  if (initialize == nullptr || with_keywords(local->arguments.as<Tuple>()->span(), local->keywords.as<Dict>(),
                                             [&](const Args& given) { return none_after(initialize(self, given)); })) {
    return dict;
  }
  // The next use tries again.
  remove_dict(local, running_thread);
  return Failure{};
}

Ref construct_local(Type* type, const Args& arguments) {
  if (type->spec.initialize == nullptr && (arguments.count != 0 || keyword_count(arguments) != 0)) {
    return raise(type_error, {"Initialization arguments are not supported"});
  }
  Ref result = Ref::adopt(allocate_as<Local>(local_type, type));
  auto* local = result.as<Local>();
  local->arguments = make_tuple({arguments.values, arguments.count});
  local->keywords = make_dict();
  for (size_t i = 0; i < keyword_count(arguments); ++i) {
    dict_set_str(local->keywords.as<Dict>(), keyword_name(arguments, i), keyword_value(arguments, i));
  }
  all_locals().insert(local);
  EML_TRY(add_dict(local));
  return result;
}

bool is_data_descriptor(Value self, Str* name) {
  const Value* found = find_in_type(type_of(self), name);
  return found != nullptr && type_of(*found)->spec.descriptor_set != nullptr;
}

Ref get_local_attribute(Value self, Str* name) {
  Ref dict = EML_TRY(dict_of(self));
  if (str_equal(name, EML_NAME("__dict__"))) return dict;
  const DictEntry* entry = dict_find_str(dict.as<Dict>(), name);
  if (entry != nullptr && !is_data_descriptor(self, name)) return entry->value;
  return default_get_attribute(self, name);
}

Status set_local_attribute(Value self, Str* name, Value value) {
  const Ref dict = EML_TRY(dict_of(self));
  if (str_equal(name, EML_NAME("__dict__"))) {
    return raise(attribute_error, {"'", type_name(self), "' object attribute '__dict__' is read-only"});
  }
  if (is_data_descriptor(self, name)) return default_set_attribute(self, name, value);
  if (!value.is_absent()) return dict_set(dict.as<Dict>(), name, value);
  DictEntry* entry = dict_find_str(dict.as<Dict>(), name);
  if (entry == nullptr) return raise_no_attribute(self, name);
  dict_remove(dict.as<Dict>(), entry);
  return Ok{};
}

}  // namespace

void forget_locals(const Thread* thread) {
  // Freeing the attributes can run finalizers, which can make more.
  for (bool found_some = true; found_some;) {
    std::vector<Ref> dicts;
    for (const Local* local : all_locals()) {
      if (Ref dict = remove_dict(local, thread)) dicts.push_back(std::move(dict));
    }
    found_some = !dicts.empty();
  }
}

constinit Type local_type{{
    .name = "_thread._local",
    .subclassable = true,
    .dispose = dispose_as<Local>,
    .traverse = traverse_as<Local>,
    .construct = construct_local,
    .get_attribute = get_local_attribute,
    .set_attribute = set_local_attribute,
    .has_weak_references = true,
}};

}  // namespace eml::rt
