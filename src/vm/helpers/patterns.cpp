// Helpers for `match`. Each returns None or False where the subject does not fit.
#include "runtime/containers/set.h"
#include "runtime/core/native.h"
#include "vm/bytecode/helpers.h"

namespace eml::vm::helper {
namespace {

// The built-in types whose one positional pattern stands for the whole subject.
bool matches_self(const Type* type) {
  for (const Type* base : {&rt::int_type, &rt::float_type, &rt::str_type, &rt::bytes_type, &rt::list_type,
                           &rt::tuple_type, &rt::dict_type, &rt::set_type, &rt::frozenset_type}) {
    if (rt::is_subtype(type, base)) return true;
  }
  return type->spec.name == "bytearray";
}

// The attribute that each positional pattern stands for, or None for the subject itself.
Ref positional_names(Type* type, int64_t count) {
  const std::string_view name = type->spec.name;
  Ref names = EML_TRY(rt::find_attribute(type, EML_NAME("__match_args__")));
  if (names->is_exhausted()) {
    names = matches_self(type) ? rt::make_tuple({Value::none()}) : rt::make_tuple({});
  } else if (!names->is_exactly<Tuple>()) {
    return raise(rt::type_error, {name, ".__match_args__ must be a tuple (got ", rt::type_name(names), ")"});
  } else if (count <= names.as<Tuple>()->size) {
    for (const Value attribute : names.as<Tuple>()->span().first(static_cast<size_t>(count))) {
      if (!attribute.is_exactly<Str>())
        return raise(rt::type_error, {"__match_args__ elements must be strings (got ", rt::type_name(attribute), ")"});
    }
  }
  const int64_t allowed = names.as<Tuple>()->size;
  if (count <= allowed) return names;
  return raise(rt::type_error, {name, "() accepts ", allowed, " positional sub-pattern", allowed == 1 ? "" : "s", " (",
                                count, " given)"});
}

}  // namespace

Ref match_sequence(const Args& arguments) {
  if (!rt::matches_as_sequence(arguments[0])) return rt::make_bool(false);
  if (arguments[2].is_true() && arguments[1].as_small() == 0) return rt::make_bool(true);
  const int64_t length = EML_TRY(rt::length_of(arguments[0]));
  return rt::make_bool(arguments[2].is_true() ? length >= arguments[1].as_small() : length == arguments[1].as_small());
}

Ref match_mapping(const Args& arguments) {
  const Value subject = arguments[0];
  const auto count = static_cast<int64_t>(arguments.count) - 1;
  if (!rt::matches_as_mapping(subject) || (count != 0 && EML_TRY(rt::length_of(subject)) < count)) return rt::none();
  Ref values = rt::make_list();
  const Ref missing = rt::make_list();
  for (size_t i = 1; i < arguments.count; ++i) {
    for (size_t earlier = 1; earlier < i; ++earlier) {
      if (!EML_TRY(rt::same_or_equal(arguments[earlier], arguments[i]))) continue;
      return raise(rt::value_error,
                   {"mapping pattern checks duplicate key (", EML_TRY(rt::repr_of(arguments[i])).as<Str>(), ")"});
    }
    Ref value = EML_TRY(rt::call_method(subject, EML_NAME("get"), {arguments[i], missing}));
    if (value.get() == missing.get()) return rt::none();
    rt::list_append(values.as<List>(), std::move(value));
  }
  return values;
}

Ref mapping_rest(const Args& arguments) {
  Ref rest = rt::make_dict();
  EML_TRY(rt::dict_merge(rest.as<Dict>(), arguments[0]));
  for (size_t i = 1; i < arguments.count; ++i) EML_TRY(rt::set_item(rest, arguments[i], Value::absent()));
  return rest;
}

Ref match_class(const Args& arguments) {
  const Value subject = arguments[0];
  if (!arguments[1].is<Type>()) return raise(rt::type_error, {"called match pattern must be a class"});
  if (!EML_TRY(rt::isinstance(subject, arguments[1]))) return rt::none();
  auto* type = arguments[1].as<Type>();
  const int64_t count = arguments[2].as_small();
  const Ref positional = count == 0 ? rt::make_tuple({}) : EML_TRY(positional_names(type, count));
  std::vector<Value> names(positional.as<Tuple>()->items(), positional.as<Tuple>()->items() + count);
  for (const Value keyword : arguments[3].as<Tuple>()->span()) names.push_back(keyword);

  Ref values = rt::make_list();
  for (size_t i = 0; i < names.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (names[earlier].is_none() || !rt::str_equal(names[earlier].as<Str>(), names[i].as<Str>())) continue;
      return raise(rt::type_error,
                   {type->spec.name, "() got multiple sub-patterns for attribute '", names[i].as<Str>(), "'"});
    }
    Ref value = names[i].is_none() ? Ref(subject) : EML_TRY(rt::find_attribute(subject, names[i].as<Str>()));
    if (value->is_exhausted()) return rt::none();
    rt::list_append(values.as<List>(), std::move(value));
  }
  return values;
}

}  // namespace eml::vm::helper
