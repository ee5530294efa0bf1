// What a program can ask about any object: isinstance, issubclass and dir.
#include "runtime/containers/containers.h"
#include "runtime/core/prelude.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

// Anything with a tuple of `__bases__` passes for a class. Value::exhausted() if it has none.
Ref claimed_bases(Value value) {
  Ref bases = EML_TRY(find_attribute(value, EML_NAME("__bases__")));
  return bases->is<Tuple>() ? bases : exhausted();
}

Status check_class(Value value, std::string_view message) {
  if (EML_TRY(claimed_bases(value))->is_exhausted()) return raise(type_error, {message});
  return Ok{};
}

Result<bool> claims_descent(Ref derived, Value ancestor) {
  while (derived.get() != ancestor) {
    const Ref bases = EML_TRY(claimed_bases(derived));
    if (bases->is_exhausted()) return false;
    const std::span<const Value> items = bases.as<Tuple>()->span();
    if (items.size() != 1) {
      EML_TRY(check_native_depth(" in __issubclass__"));
      for (const Value base : items) {
        if (EML_TRY(claims_descent(base, ancestor))) return true;
      }
      return false;
    }
    derived = items[0];
    EML_TRY(poll());
  }
  return true;
}

using Check = Result<bool> (*)(Value, Value);

Result<bool> check_by_protocol(Value subject, Value classes, Str* method, Check again, Check fallback) {
  const std::string_view where = again == isinstance ? " in __instancecheck__" : " in __subclasscheck__";
  if (type_of(classes) == &union_type) classes = union_members(classes);
  if (classes.is<Tuple>()) {
    EML_TRY(check_native_depth(where));
    for (const Value member : classes.as<Tuple>()->span()) {
      if (EML_TRY(again(subject, member))) return true;
    }
    return false;
  }
  const Value* checker = find_in_type(type_of(classes), method);
  if (checker == nullptr || checker == find_in_type(&type_type, method)) return fallback(subject, classes);
  return is_truthy(EML_TRY(call_attribute(*checker, classes, {subject})));
}

// Adds the names in a class's `__dict__`, and in those of its `__bases__`.
Status add_class_names(Dict* names, Value type) {
  EML_TRY(check_native_depth(" in dir()"));
  const Ref attributes = EML_TRY(find_attribute(type, EML_NAME("__dict__")));
  if (!attributes->is_exhausted()) EML_TRY(dict_merge(names, attributes));
  const Ref bases = EML_TRY(find_attribute(type, EML_NAME("__bases__")));
  if (bases->is_exhausted()) return Ok{};
  return for_each_item(bases, [&](const Ref& base) { return add_class_names(names, base); });
}

}  // namespace

bool is_honest_about_class(Type* type) {
  static constinit const Value* usual = nullptr;
  const auto get = type->spec.get_attribute;
  if (get != nullptr && get != default_get_attribute && get != type_type.spec.get_attribute) return false;
  if (!type->is_class) return true;
  if (usual == nullptr) usual = find_in_type(&object_type, EML_NAME("__class__"));
  return find_in_type(type, EML_NAME("__class__")) == usual;
}

Result<bool> default_isinstance(Value value, Value type) {
  if (type.is<Type>()) {
    if (is_instance(value, *type.as<Type>())) return true;
    if (is_honest_about_class(type_of(value))) return false;
    const Ref claimed = EML_TRY(find_attribute(value, EML_NAME("__class__")));
    return claimed->is<Type>() && is_subtype(claimed.as<Type>(), type.as<Type>());
  }
  EML_TRY(check_class(type, "isinstance() arg 2 must be a type, a tuple of types, or a union"));
  const Ref claimed = EML_TRY(find_attribute(value, EML_NAME("__class__")));
  return !claimed->is_exhausted() && EML_TRY(claims_descent(claimed, type));
}

Result<bool> default_issubclass(Value derived, Value type) {
  if (derived.is<Type>() && type.is<Type>()) return is_subtype(derived.as<Type>(), type.as<Type>());
  EML_TRY(check_class(derived, "issubclass() arg 1 must be a class"));
  if (type_of(type) != &union_type) {
    EML_TRY(check_class(type, "issubclass() arg 2 must be a class, a tuple of classes, or a union"));
  }
  return claims_descent(derived, type);
}

Result<bool> isinstance(Value value, Value classes) {
  if (classes == Value(type_of(value))) return true;
  if (type_of(classes) == &type_type) return default_isinstance(value, classes);
  return check_by_protocol(value, classes, EML_NAME("__instancecheck__"), isinstance, default_isinstance);
}

Result<bool> issubclass(Value type, Value classes) {
  if (type_of(classes) == &type_type) return type == classes || EML_TRY(default_issubclass(type, classes));
  return check_by_protocol(type, classes, EML_NAME("__subclasscheck__"), issubclass, default_issubclass);
}

Ref type_dir(const Args& arguments) {
  const Ref names = make_dict();
  EML_TRY(add_class_names(names.as<Dict>(), arguments[0]));
  return list_from(names);
}

Ref object_dir(const Args& arguments) {
  const Ref own = EML_TRY(find_attribute(arguments[0], EML_NAME("__dict__")));
  const Ref names = own->is<Dict>() ? dict_copy(own.as<Dict>()) : make_dict();
  const Ref type = EML_TRY(find_attribute(arguments[0], EML_NAME("__class__")));
  if (!type->is_exhausted()) EML_TRY(add_class_names(names.as<Dict>(), type));
  return list_from(names);
}

Ref dir_of(Value object) {
  const Ref method = EML_TRY(find_special(object, EML_NAME("__dir__")));
  if (method->is_exhausted()) return raise(type_error, {"object does not provide __dir__"});
  Ref names = EML_TRY(list_from(EML_TRY(call(method, {}))));
  EML_TRY(list_sort(names.as<List>(), {}));
  return names;
}

}  // namespace eml::rt
