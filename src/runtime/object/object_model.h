#pragma once

#include <memory>
#include <string>

#include "base/function_ref.h"
#include "runtime/containers/dict.h"
#include "runtime/core/arguments.h"
#include "runtime/object/objects.h"
#include "runtime/object/type_details.h"

// The parts of the object model that its own files, the library and the VM share.
namespace eml::rt {

// As find_in_type, but from the class after `start` in the MRO of `type`, as super(start, ...) searches.
Value* find_in_type_after(Type* start, Type* type, Str* name);
// The nearest base that no class statement made.
Type* builtin_base_of(Type* type);
// "module.Qualified.Name", or the bare name for a builtin.
std::string full_type_name(Type* type);
Ref module_name_of(Type* type);
bool is_special_name(const Str* name);
Collection collection_of(const Type* type);

// An attribute that the object itself holds, in a slot or a dict. Absent if there is none.
Value own_attribute(Value object, Str* name);
// A new Dict of all such attributes, in the order of their coming, without those in `__slots__`.
Ref own_attributes(Value object);
// An absent value deletes. False if there was nothing to delete.
bool store_own_attribute(Value object, Str* name, Value value);

// As default_get_attribute, but Value::exhausted() if nothing has the name.
Ref lookup_attribute(Value object, Str* name);
// Raises AttributeError with its `name` and `obj` set.
[[gnu::cold]] Failure raise_attribute_error(Value object, Str* name, const std::string& message);
// "'T' object has no attribute 'x'"
[[gnu::cold]] Failure raise_no_attribute(Value object, Str* name);
// Gives a pending AttributeError that names nothing its `name` and `obj`.
void note_missing_attribute(Value object, Str* name);
// What `type.__getattribute__` does, but Value::exhausted() if nothing has the name.
Ref lookup_type_attribute(Type* type, Str* name);
// dir(object)
Ref dir_of(Value object);
Ref object_dir(const Args& arguments);
Ref type_dir(const Args& arguments);
// pow(base, exponent, modulus), for operands of any type.
Ref power_with_modulus(Value base, Value exponent, Value modulus);
// The PropertyDef::set of what CPython calls a read-only member.
Status refuse_readonly(Value self, Value value);
// `name` as an attribute name, or "attribute name must be string".
Result<Str*> to_attribute_name(Value name);

// What reading a class's attribute gives. An absent instance means that it is read on the class.
inline Ref bind_attribute(Value attribute, Value instance, Type* owner) {
  Ref held = attribute;
  const auto get = type_of(attribute)->spec.descriptor_get;
  return get != nullptr ? get(held, instance, owner) : held;
}
// The TypeSpec::descriptor_get of a callable that binds as a function does.
inline Ref bind_as_method(Value self, Value instance, Type* /*owner*/) {
  return instance.is_absent() ? Ref(self) : make_bound_method(self, instance);
}

// Arguments with one more in front.
class PrefixedArgs : public Args {
 public:
  PrefixedArgs(Value first, const Args& rest) : Args{nullptr, rest.count + 1, rest.names} {
    const size_t total = count + keyword_count(rest);
    if (total > kInline) spilled_ = std::make_unique<Value[]>(total);
    Value* all = spilled_ ? spilled_.get() : inline_;
    all[0] = first;
    for (size_t i = 1; i < total; ++i) all[i] = rest.values[i - 1];
    values = all;
  }

 private:
  static constexpr size_t kInline = 6;

  Value inline_[kInline];
  std::unique_ptr<Value[]> spilled_;
};

Ref call_with_receiver(Value callee, Value receiver, const Args& arguments);
// Binds an attribute of the receiver's type and calls it, with no bound method in between if it can.
Ref call_attribute(Value attribute, Value receiver, const Args& arguments);
inline Ref call_attribute(Value attribute, Value receiver, std::initializer_list<Value> arguments) {
  return call_attribute(attribute, receiver, Args{arguments.begin(), arguments.size()});
}
// These take the items of a dict, which may be null, as keywords.
Ref with_keywords(std::span<const Value> positional, const Dict* keywords, FunctionRef<Ref(const Args&)> use);
Ref call_with_keywords(Value callee, std::span<const Value> positional, const Dict* keywords);

// "descriptor 'x' for 'T' objects doesn't apply to a 'U' object"
Status check_descriptor_receiver(std::string_view name, const Type* owner, Value receiver);
// The next item by `next`, or StopIteration, which carries a generator's return value.
Ref next_or_stop(Value iterator, Ref (*next)(Value self));

// What `object` does.
Ref object_repr(Value self);
Ref object_format(Value self, Str* spec);
Ref construct_object(Type* type, const Args& arguments);
// Stands for construct_object in an abstract class, so that comparing with that one tells that it cannot refuse.
Ref construct_abstract(Type* type, const Args& arguments);
Ref object_reduce_ex(const Args& arguments);
Ref object_reduce(const Args& arguments);
// What `value.__getstate__()` gives, which a built-in type's `__reduce__` includes for the sake of subclasses.
Ref state_of(Value value);
Ref default_state_of(Value value);
// The `__reduce__` of something that is found again as an attribute of `owner`.
Ref reduce_to_getattr(Value owner, Value name);
// A types.SimpleNamespace with no attributes.
Ref make_simple_namespace();

extern constinit Type slot_wrapper_type, method_wrapper_type, classmethod_descriptor_type, getset_descriptor_type,
    generic_alias_type, union_type, mapping_proxy_type, simple_namespace_type;

Ref make_method_descriptor(const MethodDef& definition, Type* owner);
Ref make_getset_descriptor(const PropertyDef& definition, Type* owner);
// For a name in `__slots__`.
Ref make_member_descriptor(Str* name, Type* owner, uint32_t index);
Ref wrap_method(Type& staticmethod_or_classmethod, Value function);
Ref make_mapping_proxy(Value mapping);

Ref make_generic_alias(Value origin, Value arguments);
Ref class_get_item(const Args& arguments);
// Lets a container's type be subscripted, as in `list[int]`.
inline constexpr MethodDef kClassGetItem{"__class_getitem__", class_get_item, Convention::OneArgument, 0, 0,
                                         Binding::Class};
// `|` between types, aliases, unions and None.
Ref union_binary(BinaryOp op, Value left, Value right);
Value union_members(Value union_value);  // a Tuple
Value alias_origin(Value alias);
// `typing.Union[arguments]`, which checks and converts its arguments.
Ref make_union(Value arguments);
Result<bool> issubclass(Value type, Value classes);
// Whether the `__class__` of its instances is sure to be the type itself.
bool is_honest_about_class(Type* type);
// What `type.__instancecheck__` and `type.__subclasscheck__` do.
Result<bool> default_isinstance(Value value, Value type);
Result<bool> default_issubclass(Value derived, Value type);

}  // namespace eml::rt
