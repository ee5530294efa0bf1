// Helpers that make or take apart containers and calls.
#include "runtime/containers/containers.h"
#include "runtime/containers/set.h"
#include "runtime/core/native.h"
#include "runtime/object/object_model.h"
#include "vm/bytecode/helpers.h"
#include "vm/interpreter/steps.h"
#include "vm/objects/function.h"

namespace eml::vm::helper {
namespace {

// As error messages name a callee: "print()", or with its module, "__main__.f()".
std::string describe_callee(Value callee) {
  const auto text_of = [](Value value) {
    const Ref text = value.is_absent() ? Ref() : rt::str_of(value);
    return text ? rt::to_utf8(text.as<Str>()) : "";
  };
  const Ref name = rt::find_attribute(callee, EML_NAME("__qualname__"));
  if (!name || name->is_exhausted()) return text_of(callee);
  const Ref module = rt::find_attribute(callee, EML_NAME("__module__"));
  const std::string prefix = !module || module->is_exhausted() || module->is_none() ? "builtins" : text_of(module);
  return (prefix != "builtins" ? prefix + "." : "") + text_of(name) + "()";
}

// Whatever lacks `keys` is no mapping, but it is asked only once.
bool lacked_attribute() { return rt::catch_exception(rt::attribute_error); }

Status add_keywords(Dict* keywords, Value mapping, Value callee) {
  const bool is_plain = rt::is_plain_dict(mapping);
  if (keywords->size == 0 && is_plain) return rt::dict_merge(keywords, mapping);
  const Ref source = is_plain ? rt::dict_copy(mapping.as<Dict>()) : Ref(mapping);
  const Ref keys = is_plain ? source : EML_TRY(rt::call_method(mapping, EML_NAME("keys"), {}));
  return rt::for_each(keys, [&](const Ref& key) -> Status {
    if (EML_TRY(rt::dict_find(keywords, key)) == nullptr)
      return rt::dict_set(keywords, key, EML_TRY(rt::get_item(source, key)));
    const Ref name = EML_TRY(rt::str_of(key));
    return raise(rt::type_error,
                 {describe_callee(callee), " got multiple values for keyword argument '", name.as<Str>(), "'"});
  });
}

Dict* keywords_in(Value dict_or_absent) { return dict_or_absent.is_absent() ? nullptr : dict_or_absent.as<Dict>(); }

}  // namespace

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
  if (rt::dict_merge(arguments[0].as<Dict>(), arguments[1]).ok()) return rt::none();
  return lacked_attribute() ? raise(rt::type_error, {"'", rt::type_name(arguments[1]), "' object is not a mapping"})
                            : rt::Failure{};
}

Ref list_to_tuple(const Args& arguments) { return rt::make_tuple(arguments[0].as<List>()->span()); }

Ref merge_keywords(const Args& arguments) {
  if (add_keywords(arguments[0].as<Dict>(), arguments[1], arguments[2]).ok()) return rt::none();
  if (!lacked_attribute()) return {};
  return raise(rt::type_error, {describe_callee(arguments[2]), " argument after ** must be a mapping, not ",
                                rt::type_name(arguments[1])});
}

Ref call_spread(const Args& arguments) {
  const Value callee = arguments[0];
  if (arguments[1].is_exactly<Tuple>() && (arguments[2].is_absent() || arguments[2].is_exactly<Dict>()))
    return rt::call_with_keywords(callee, arguments[1].as<Tuple>()->span(), keywords_in(arguments[2]));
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

Ref iterate_lazily(const Args& arguments) {
  const Value source = arguments[0];
  const bool can_wait = rt::is_exact_sequence(source) || source.is_exactly<Str>() || source.is_exactly<rt::Range>();
  return can_wait ? Ref(source) : rt::iterate(source);
}

Ref refuse_empty(const Args& arguments) {
  const Value builtin = known_builtin(static_cast<KnownBuiltin>(arguments[0].as_small()));
  return rt::call(builtin, {rt::iterate(rt::make_tuple({}))});
}

Ref length(const Args& arguments) { return rt::make_int(EML_TRY(rt::length_of(arguments[0]))); }

}  // namespace eml::vm::helper
