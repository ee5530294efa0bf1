// Helpers that make or take apart functions, classes, containers and calls.
#include "library/library.h"
#include "runtime/containers.h"
#include "runtime/native.h"
#include "runtime/object_model.h"
#include "runtime/set.h"
#include "vm/function.h"
#include "vm/helpers.h"
#include "vm/steps.h"

namespace eml::vm::helper {
namespace {

// As error messages name a callee: "print()", or with its module, "__main__.f()".
std::string describe_callee(Value callee) {
  const Ref name = rt::find_attribute(callee, EML_NAME("__qualname__"));
  if (!name->is<Str>()) {
    const Ref text = rt::str_of(callee);
    return text ? rt::to_utf8(text.as<Str>()) : "";
  }
  const Ref module = rt::find_attribute(callee, EML_NAME("__module__"));
  const bool qualified = module->is<Str>() && !rt::str_equal(module.as<Str>(), EML_NAME("builtins"));
  return rt::join_pieces({qualified ? rt::to_utf8(module.as<Str>()) + "." : "", name.as<Str>(), "()"});
}

Result<bool> is_mapping(Value value) {
  return value.is<Dict>() || !EML_TRY(rt::find_attribute(value, EML_NAME("keys")))->is_exhausted();
}

Dict* keywords_in(Value dict_or_absent) { return dict_or_absent.is_absent() ? nullptr : dict_or_absent.as<Dict>(); }

}  // namespace

Ref make_function(const Args& arguments) {
  return vm::make_function(undisguise<Code>(arguments[0]), arguments[1], arguments[2], arguments.values + 3);
}

Ref build_class(const Args& arguments) {
  const Ref attributes = rt::make_dict();
  const Ref cell = make_cell(Value::absent());
  EML_TRY(rt::call(arguments[0], {attributes, cell}));
  return rt::with_keywords({}, keywords_in(arguments[4]), [&](const Args& keywords) {
    return rt::create_class(arguments[1].as<Str>(), arguments[2].as<Tuple>(), attributes.as<Dict>(),
                            arguments[3].as<Tuple>(), keywords, &cell.as<Cell>()->value.slot());
  });
}

Ref class_lookup(const Args& arguments) {
  const rt::DictEntry* entry = rt::dict_find_str(arguments[0].as<Dict>(), arguments[1].as<Str>());
  return entry != nullptr ? entry->value : Value::exhausted();
}

Ref delete_class_name(const Args& arguments) {
  rt::DictEntry* entry = rt::dict_find_str(arguments[0].as<Dict>(), arguments[1].as<Str>());
  if (entry == nullptr) return raise_not_defined(arguments[1].as<Str>());
  rt::dict_remove(arguments[0].as<Dict>(), entry);
  return Value::none();
}

Ref delete_global(const Args& arguments) {
  Value& variable = *undisguise<Value>(arguments[0]);
  if (variable.is_absent()) return raise_not_defined(arguments[1].as<Str>());
  replace(variable, Value::absent());
  return Value::none();
}

Ref delete_item(const Args& arguments) {
  return rt::none_after(rt::set_item(arguments[0], arguments[1], Value::absent()));
}

Ref delete_attribute(const Args& arguments) {
  return rt::none_after(rt::set_attribute(arguments[0], arguments[1].as<Str>(), Value::absent()));
}

Ref make_slice(const Args& arguments) { return rt::make_slice(arguments[0], arguments[1], arguments[2]); }

Ref make_set(const Args& arguments) {
  Ref set = rt::make_set();
  for (size_t i = 0; i < arguments.count; ++i) EML_TRY(rt::set_add(set.as<rt::Set>(), arguments[i]));
  return set;
}

Ref make_dict(const Args& arguments) {
  Ref dict = rt::make_dict();
  for (size_t i = 0; i < arguments.count; i += 2)
    EML_TRY(rt::dict_set(dict.as<Dict>(), arguments[i], arguments[i + 1]));
  return dict;
}

Ref fill_dict(const Args& arguments) {
  Ref dict = rt::dict_copy(arguments[0].as<Dict>());
  for (size_t i = 1; i < arguments.count; ++i) dict.as<Dict>()->entries[i - 1].value = retain(arguments[i]);
  return dict;
}

Ref set_add(const Args& arguments) { return rt::none_after(rt::set_add(arguments[0].as<rt::Set>(), arguments[1])); }

Ref set_update(const Args& arguments) {
  return rt::none_after(rt::set_update(arguments[0].as<rt::Set>(), arguments[1]));
}

Ref list_extend(const Args& arguments) {
  if (!rt::is_iterable(arguments[1]))
    return raise(rt::type_error, {"Value after * must be an iterable, not ", rt::type_name(arguments[1])});
  return rt::none_after(rt::list_extend(arguments[0].as<List>(), arguments[1]));
}

Ref dict_update(const Args& arguments) {
  if (!EML_TRY(is_mapping(arguments[1])))
    return raise(rt::type_error, {"'", rt::type_name(arguments[1]), "' object is not a mapping"});
  return rt::none_after(rt::dict_merge(arguments[0].as<Dict>(), arguments[1]));
}

Ref list_to_tuple(const Args& arguments) { return rt::make_tuple(arguments[0].as<List>()->span()); }

Ref merge_keywords(const Args& arguments) {
  auto* keywords = arguments[0].as<Dict>();
  const Value mapping = arguments[1];
  if (!EML_TRY(is_mapping(mapping))) {
    return raise(rt::type_error,
                 {describe_callee(arguments[2]), " argument after ** must be a mapping, not ", rt::type_name(mapping)});
  }
  if (keywords->size == 0) return rt::none_after(rt::dict_merge(keywords, mapping));
  const Ref added = rt::make_dict();
  EML_TRY(rt::dict_merge(added.as<Dict>(), mapping));
  size_t position = 0;
  while (const rt::DictEntry* entry = added.as<Dict>()->next_entry(position)) {
    if (EML_TRY(rt::dict_find(keywords, entry->key, entry->hash)) != nullptr) {
      const Ref name = EML_TRY(rt::str_of(entry->key));
      return raise(rt::type_error,
                   {describe_callee(arguments[2]), " got multiple values for keyword argument '", name.as<Str>(), "'"});
    }
    rt::dict_insert_new(keywords, entry->key, entry->hash, entry->value);
  }
  return Value::none();
}

Ref call_spread(const Args& arguments) {
  const Value callee = arguments[0];
  if (!rt::is_iterable(arguments[1])) {
    return raise(rt::type_error,
                 {describe_callee(callee), " argument after * must be an iterable, not ", rt::type_name(arguments[1])});
  }
  Ref keywords = arguments[2];
  if (keywords && !keywords->is_exactly<Dict>()) {
    keywords = rt::make_dict();
    const Value merged[] = {keywords, arguments[2], callee};
    EML_TRY(merge_keywords({merged, 3}));
  }
  const Ref positional = EML_TRY(rt::tuple_from(arguments[1]));
  return rt::call_with_keywords(callee, positional.as<Tuple>()->span(), keywords_in(keywords));
}

Ref unpack_starred(const Args& arguments) {
  return vm::unpack_starred(arguments[0], arguments[1].as_small(), arguments[2].as_small());
}

Ref iterate(const Args& arguments) { return rt::iterate(arguments[0]); }

Ref make_cache(const Args& arguments) { return rt::make_cache(arguments[0]); }

Ref gap(const Args& arguments) { return rt::raise_gap({arguments[0].as<Str>()}); }

}  // namespace eml::vm::helper
