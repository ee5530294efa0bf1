#pragma once

#include "base/function_ref.h"
#include "runtime/object/type.h"

// Making classes, and changing their ancestry.
namespace eml::rt {

// About how much memory a class takes outside the heap, in its details and its first shapes.
inline constexpr ptrdiff_t kClassOverhead = 1024;

// The whole of `__build_class__(body, name, *bases, **keywords)`. It runs the body through hooks.run_class_body.
Ref build_class(Value body_function, Str* name, const Args& bases_and_keywords);

// type.__new__(metaclass, name, bases, namespace, **keywords). It copies the namespace.
Ref create_class(Type* metaclass, Str* name, Tuple* bases, Dict* body, const Args& keywords = {});

// A private name, such as `__x`, as the class spells it.
Ref mangle_name(const Str* class_name, Str* name);
Status check_class_name(Str* name);

// The most derived of `metaclass` and the types of the bases.
Result<Type*> choose_metaclass(Type* metaclass, const Tuple* bases);
// The base whose layout the instances get.
Result<Type*> choose_base(const Tuple* bases);
// The nearest ancestor that adds fields to its instances.
Type* solid_base(Type* type);
// Whether an object can pass from one class to the other. `attribute` is "__class__" or "__bases__", for the message.
Status check_same_layout(Type* from, Type* to, std::string_view attribute);

// What `type.mro` gives: the C3 order, as a List.
Ref linearize(Type* type);
// Sets the class's MRO, from its metaclass's `mro`. False if that call has itself set another.
Result<bool> update_mro(Type* type);
void set_mro(Type* type, Ref tuple);
// Sets the class's bases, and makes it their subclass.
void link_to_bases(Type* type, Ref tuple);
void unlink_from_bases(Type* type);
// Drops a dead class's hold on itself and on its bases, and hides it from them.
void retire_class(Type* type) noexcept;
// Visits family_of(type), even if there is no memory for that list. `visit` must not begin another such walk.
void for_each_in_family(Type* type, FunctionRef<void(Type*)> visit);
Status assign_bases(Value type, Value bases);

}  // namespace eml::rt
