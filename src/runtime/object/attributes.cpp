// Reading and writing the attributes of any object.
#include "runtime/core/prelude.h"
#include "runtime/object/module.h"
#include "runtime/object/object_model.h"
#include "runtime/object/own_attributes.h"
#include "runtime/object/special_methods.h"

namespace eml::rt {

Failure raise_no_attribute(Value object, Str* name) {
  return raise_attribute_error(object, name,
                               join_pieces({"'", type_name(object), "' object has no attribute '", name, "'"}));
}

Ref lookup_attribute(Value object, Str* name) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  if (found != nullptr) {
    const TypeSpec& descriptor = type_of(*found)->spec;
    if (descriptor.descriptor_get != nullptr && descriptor.descriptor_set != nullptr) {
      return bind_attribute(*found, object, type);
    }
  }
  if (type->spec.has_dict) {
    if (const Value* own = own_attribute_place(object, name)) return *own;
  }
  return found != nullptr ? bind_attribute(*found, object, type) : exhausted();
}

Ref default_get_attribute(Value object, Str* name) {
  Ref result = lookup_attribute(object, name);
  if (result->is_exhausted()) return raise_no_attribute(object, name);
  return result;
}

Ref get_attribute(Value object, Str* name) {
  const auto get = type_of(object)->spec.get_attribute;
  if (get == nullptr) return default_get_attribute(object, name);
  Ref result = get(object, name);
  if (!result) [[unlikely]]
    note_missing_attribute(object, name);
  return result;
}

Ref find_attribute(Value object, Str* name) {
  const auto get = type_of(object)->spec.get_attribute;
  // Where it can, it makes no exception only to drop it.
  const bool is_plain =
      get == nullptr || get == default_get_attribute ||
      (get == module_type.spec.get_attribute && own_attribute(object, EML_NAME("__getattr__")).is_absent());
  Ref result = is_plain                              ? lookup_attribute(object, name)
               : get == type_type.spec.get_attribute ? lookup_type_attribute(object.as<Type>(), name)
                                                     : get(object, name);
  if (!result && catch_exception(attribute_error)) return exhausted();
  return result;
}

Status default_set_attribute(Value object, Str* name, Value value) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  if (found != nullptr) {
    if (const auto set = type_of(*found)->spec.descriptor_set) return set(Ref(*found), object, value);
  }
  if (type->spec.has_dict) {
    if (store_own_attribute(object, name, value)) return Ok{};
    return raise_no_attribute(object, name);
  }
  if (found != nullptr) {
    return raise(attribute_error, {"'", type->spec.name, "' object attribute '", name, "' is read-only"});
  }
  if (type->spec.set_attribute != nullptr && type != &object_type) return raise_no_attribute(object, name);
  return raise_attribute_error(object, name,
                               join_pieces({"'", type->spec.name, "' object has no attribute '", name,
                                            "' and no __dict__ for setting new attributes"}));
}

Status set_attribute(Value object, Str* name, Value value) {
  const auto set = type_of(object)->spec.set_attribute;
  return set != nullptr ? set(object, name, value) : default_set_attribute(object, name, value);
}

Ref find_special(Value object, Str* name) {
  Type* type = type_of(object);
  const Value* found = find_in_type(type, name);
  return found != nullptr ? bind_attribute(*found, object, type) : exhausted();
}

Status refuse_readonly(Value /*self*/, Value /*value*/) { return raise(attribute_error, {"readonly attribute"}); }

Result<Str*> to_attribute_name(Value name) {
  if (name.is<Str>()) return name.as<Str>();
  return raise(type_error, {"attribute name must be string, not '", type_name(name), "'"});
}

}  // namespace eml::rt
