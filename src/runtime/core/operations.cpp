// Truth, hashing, text, items and iteration, for any value.
#include "runtime/containers/containers.h"
#include "runtime/containers/iterators.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

Ref check_text(Ref result, std::string_view method) {
  if (!result || result->is<Str>()) return result;
  return raise(type_error, {method, " returned non-string (type ", type_name(result), ")"});
}

Ref subscript_class(Type* type, Value key) {
  if (type == &type_type) return make_generic_alias(type, key);
  const Ref method = EML_TRY(find_attribute(type, EML_NAME("__class_getitem__")));
  if (!method->is_exhausted() && !method->is_none()) return call(method, {key});
  return raise(type_error, {"type '", type->spec.name, "' is not subscriptable"});
}

bool is_indexable(Value value) {
  const Type* type = type_of(value);
  return type->spec.get_item != nullptr && !value.is<Dict>() && type != &mapping_proxy_type && type != &union_type;
}

}  // namespace

Result<bool> is_truthy(Value value) {
  if (value.is_bool()) return value.is_true();
  if (value.is_small()) return value != Value::small(0);
  if (value.is_none()) return false;
  const TypeSpec& spec = type_of(value)->spec;
  if (spec.truth != nullptr) return spec.truth(value);
  return spec.length == nullptr || EML_TRY(spec.length(value)) != 0;
}

Result<int64_t> hash_of(Value value) {
  if (value.is_small()) return hash_small(value.as_small());
  if (value.is_exactly<Str>()) return int64_t{hash_str(value.as<Str>())};
  const auto hash = type_of(value)->spec.hash;
  return hash != nullptr ? hash(value) : hash_identity(value);
}

Result<int64_t> hash_unhashable(Value value) {
  return raise(type_error, {"unhashable type: '", type_name(value), "'"});
}

Failure explain_unhashable(Value key, std::string_view role) {
  if (type_of(state.exception) != &type_error) return {};
  const Ref reason = EML_TRY(str_of(take_exception()));
  return raise(type_error, {"cannot use '", qualified_type_name(key), "' as a ", role, " (", reason.as<Str>(), ")"});
}

Ref repr_of(Value value) {
  EML_TRY(check_native_depth(" while getting the repr of an object"));
  const auto repr = type_of(value)->spec.repr;
  return repr != nullptr ? check_text(repr(value), "__repr__") : object_repr(value);
}

Ref str_of(Value value) {
  if (value.is_exactly<Str>()) return value;
  EML_TRY(check_native_depth(" while getting the str of an object"));
  const TypeSpec& spec = type_of(value)->spec;
  const auto str = spec.str != nullptr ? spec.str : spec.repr;
  return str != nullptr ? check_text(str(value), "__str__") : object_repr(value);
}

Ref format_value(Value value, Str* spec) {
  const auto format = type_of(value)->spec.format;
  Ref result = format != nullptr ? format(value, spec) : object_format(value, spec);
  if (!result || result->is<Str>()) return result;
  return raise(type_error, {"__format__ must return a str, not ", type_name(result)});
}

Status append_repr(std::string& out, Value value) {
  if (value.is_small()) {
    out += std::to_string(value.as_small());
  } else {
    append_utf8(out, EML_TRY(repr_of(Ref(value))).as<Str>());
  }
  return Ok{};
}

Status append_call_arguments(std::string& out, Value positional, Value keywords) {
  for (const Value argument : positional.as<Tuple>()->span()) EML_TRY(append_repr(out += ", ", argument));
  size_t position = 0;
  while (const DictEntry* entry = keywords.as<Dict>()->next_entry(position)) {
    const Ref value = entry->value;
    out += join_pieces({", ", EML_TRY(str_of(Ref(entry->key))).as<Str>(), "="});
    EML_TRY(append_repr(out, value));
  }
  return Ok{};
}

Result<int64_t> length_of(Value value) {
  if (const auto length = type_of(value)->spec.length) return length(value);
  return raise(type_error, {"object of type '", type_name(value), "' has no len()"});
}

Ref get_item(Value container, Value key) {
  if (const auto get = type_of(container)->spec.get_item) return get(container, key);
  if (container.is<Type>()) return subscript_class(container.as<Type>(), key);
  return raise(type_error, {"'", type_name(container), "' object is not subscriptable"});
}

Status set_item(Value container, Value key, Value value) {
  const Type* type = type_of(container);
  if (type->spec.set_item != nullptr) return type->spec.set_item(container, key, value);
  const bool is_sequence = (type->is_class || type->spec.length != nullptr) && has_index(key);
  if (is_sequence) EML_TRY(to_offset(key, &index_error));
  if (!value.is_absent()) return raise(type_error, {"'", type->spec.name, "' object does not support item assignment"});
  return raise(type_error,
               {"'", type->spec.name, "' object ", is_sequence ? "doesn't" : "does not", " support item deletion"});
}

Result<bool> contains(Value container, Value item) {
  if (const auto operation = type_of(container)->spec.contains) return operation(container, item);
  const Ref iterator = iterate(container);
  if (!iterator) {
    if (!catch_exception(type_error)) return Failure{};
    return raise(type_error, {"argument of type '", type_name(container), "' is not a container or iterable"});
  }
  for (;;) {
    const Ref candidate = EML_TRY(next_item(iterator));
    if (candidate->is_exhausted()) return false;
    if (EML_TRY(items_equal(candidate, item))) return true;
    EML_TRY(poll());
  }
}

bool is_iterable(Value value) { return type_of(value)->spec.iterate != nullptr || is_indexable(value); }

Failure raise_not_iterable(Value value) {
  return raise(type_error, {"'", type_name(value), "' object is not iterable"});
}

Ref iterate(Value iterable) {
  const auto operation = type_of(iterable)->spec.iterate;
  if (operation == nullptr) {
    if (is_indexable(iterable)) return make_sequence_iterator(sequence_iterator_type, iterable);
    return raise_not_iterable(iterable);
  }
  Ref iterator = operation(iterable);
  if (!iterator || type_of(iterator)->spec.next != nullptr) return iterator;
  return raise(type_error, {"iter() returned non-iterator of type '", type_name(iterator), "'"});
}

Ref next_or_stop(Value iterator, Ref (*next)(Value self)) {
  // These keep the StopIteration that carries a value, which `next` would drop.
  if (iterator.has_kind(Kind::Generator)) return call_method(iterator, EML_NAME("send"), {Value::none()});
  Ref item = next(iterator);
  if (item->is_exhausted()) return raise_with(stop_iteration, Value::absent());
  return item;
}

Collection collection_of(const Type* type) {
  if (type->is_class || type->spec.collection != Collection::Neither) return type->spec.collection;
  const Kind kind = type->spec.kind;
  if (kind == Kind::List || kind == Kind::Tuple || kind == Kind::Range) return Collection::Sequence;
  return kind == Kind::Dict ? Collection::Mapping : Collection::Neither;
}

bool matches_as_sequence(Value value) { return collection_of(type_of(value)) == Collection::Sequence; }
bool matches_as_mapping(Value value) { return collection_of(type_of(value)) == Collection::Mapping; }

}  // namespace eml::rt
