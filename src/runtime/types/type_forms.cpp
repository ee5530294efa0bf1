#include "runtime/types/type_forms.h"

#include <algorithm>

#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

constexpr std::string_view kWhere = " while substituting type parameters";

Result<bool> has_attribute(Value object, Str* name) { return !EML_TRY(find_attribute(object, name))->is_exhausted(); }

void add_once(List* list, Value item) {
  const std::span<const Value> known = list->span();
  if (std::find(known.begin(), known.end(), item) == known.end()) list_append(list, item);
}

Status add_parameters(List* parameters, Value argument) {
  if (argument.is<Type>()) return Ok{};
  if (EML_TRY(has_attribute(argument, EML_NAME("__typing_subst__")))) {
    add_once(parameters, argument);
    return Ok{};
  }
  Ref inner = EML_TRY(find_attribute(argument, EML_NAME("__parameters__")));
  if (inner->is_exhausted() && (argument.is<Tuple>() || argument.is<List>())) {
    inner = EML_TRY(parameters_in(make_tuple(items_of(argument))));
  }
  if (!inner->is<Tuple>()) return Ok{};
  for (const Value parameter : inner.as<Tuple>()->span()) add_once(parameters, parameter);
  return Ok{};
}

// The subscript as a Tuple, with each `*tuple[a, b]` spread out.
Ref spread_items(Value item) {
  const Ref items = make_list();
  for (const Value each : item.is<Tuple>() ? item.as<Tuple>()->span() : std::span<const Value>(&item, 1)) {
    const Ref inner =
        each.is<Type>() ? none() : EML_TRY(find_attribute(each, EML_NAME("__typing_unpacked_tuple_args__")));
    if (inner->is<Tuple>() && (items_of(inner).empty() || items_of(inner).back() != Value::ellipsis())) {
      EML_TRY(list_extend(items.as<List>(), inner));
    } else {
      list_append(items.as<List>(), each);
    }
  }
  return make_tuple(items.as<List>()->span());
}

struct Substitution {
  std::span<const Value> parameters;
  std::span<const Value> values;

  Value value_of(Value parameter) const {
    const auto found = std::find(parameters.begin(), parameters.end(), parameter);
    return found != parameters.end() ? values[static_cast<size_t>(found - parameters.begin())] : Value::absent();
  }
};

// For an argument that has parameters of its own, such as the `list[T]` in `dict[str, list[T]]`.
Ref substitute_inside(Value argument, const Substitution& substitution) {
  const Ref inner = EML_TRY(find_attribute(argument, EML_NAME("__parameters__")));
  if (!inner->is<Tuple>() || inner.as<Tuple>()->size == 0) return argument;
  const Ref values = make_list();
  for (const Value parameter : inner.as<Tuple>()->span()) {
    const Value value = substitution.value_of(parameter);
    // Only a TypeVarTuple is iterable.
    if (value.is<Tuple>() && type_of(parameter)->spec.iterate != nullptr) {
      EML_TRY(list_extend(values.as<List>(), value));
    } else {
      list_append(values.as<List>(), value.is_absent() ? parameter : value);
    }
  }
  return get_item(argument, make_tuple(values.as<List>()->span()));
}

// A List of the new arguments.
Ref substitute_all(Value arguments, const Substitution& substitution) {
  EML_TRY(check_native_depth(kWhere));
  Ref result = make_list();
  auto* list = result.as<List>();
  for (const Value argument : arguments.as<Tuple>()->span()) {
    if (argument.is<Type>()) {
      list_append(list, argument);
      continue;
    }
    if (argument.is<Tuple>() || argument.is<List>()) {
      const Ref inner = EML_TRY(substitute_all(make_tuple(items_of(argument)), substitution));
      list_append(list, argument.is<List>() ? inner : make_tuple(items_of(inner)));
      continue;
    }
    const Ref unpacked = EML_TRY(find_attribute(argument, EML_NAME("__typing_is_unpacked_typevartuple__")));
    const bool spreads = !unpacked->is_exhausted() && EML_TRY(is_truthy(unpacked));
    const Ref method = EML_TRY(find_attribute(argument, EML_NAME("__typing_subst__")));
    const Value value = method->is_exhausted() ? Value::absent() : substitution.value_of(argument);
    const Ref replaced = EML_TRY(value.is_absent() ? substitute_inside(argument, substitution) : call(method, {value}));
    if (!spreads) {
      list_append(list, replaced);
    } else if (replaced->is<Tuple>()) {
      EML_TRY(list_extend(list, replaced));
    } else {
      return raise(type_error, {"expected __typing_subst__ of ", qualified_type_name(argument),
                                " objects to return a tuple, not ", qualified_type_name(replaced)});
    }
  }
  return result;
}

}  // namespace

Status append_type_argument(std::string& out, Value argument) {
  if (argument == Value::ellipsis() || argument == Value(&none_type)) {
    out += argument == Value::ellipsis() ? "..." : "None";
    return Ok{};
  }
  if (EML_TRY(has_attribute(argument, EML_NAME("__origin__"))) &&
      EML_TRY(has_attribute(argument, EML_NAME("__args__")))) {
    return append_repr(out, argument);
  }
  const Ref name = EML_TRY(find_attribute(argument, EML_NAME("__qualname__")));
  const Ref module = name->is_exhausted() ? none() : EML_TRY(find_attribute(argument, EML_NAME("__module__")));
  if (module->is_exhausted() || module->is_none()) return append_repr(out, argument);
  if (!module->is<Str>() || module.as<Str>()->bytes() != "builtins") {
    out += join_pieces({EML_TRY(str_of(module)).as<Str>(), "."});
  }
  append_utf8(out, EML_TRY(str_of(name)).as<Str>());
  return Ok{};
}

Ref parameters_in(Value arguments) {
  EML_TRY(check_native_depth(kWhere));
  const Ref parameters = make_list();
  for (const Value argument : arguments.as<Tuple>()->span()) EML_TRY(add_parameters(parameters.as<List>(), argument));
  return make_tuple(parameters.as<List>()->span());
}

Ref substitute_parameters(Value form, Value arguments, Value parameters, Value item) {
  const std::span<const Value> wanted = parameters.as<Tuple>()->span();
  std::string shown;
  if (wanted.empty()) {
    EML_TRY(append_repr(shown, form));
    return raise(type_error, {shown, " is not a generic class"});
  }
  Ref values = EML_TRY(spread_items(item));
  for (const Value parameter : wanted) {
    const Ref prepare = EML_TRY(find_attribute(parameter, EML_NAME("__typing_prepare_subst__")));
    if (prepare->is_exhausted() || prepare->is_none()) continue;
    values = EML_TRY(call(prepare, {form, values}));
    if (!values->is<Tuple>()) values = make_tuple({values});
  }
  const std::span<const Value> given = values.as<Tuple>()->span();
  if (given.size() != wanted.size()) {
    EML_TRY(append_repr(shown, form));
    return raise(type_error, {"Too ", given.size() > wanted.size() ? "many" : "few", " arguments for ", shown,
                              "; actual ", given.size(), ", expected ", wanted.size()});
  }
  return make_tuple(items_of(EML_TRY(substitute_all(arguments, {wanted, given}))));
}

}  // namespace eml::rt
