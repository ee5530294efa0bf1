#pragma once

#include "runtime/heap/heap.h"
#include "runtime/object/module.h"
#include "runtime/object/shape.h"

namespace eml::rt {

// An instance of a class whose only built-in base is `object`. Its slots fill the rest of its cell.
struct Instance : Object {
  static constexpr Kind kKind = Kind::Instance;
  Attributes attributes;

  Shape* shape() const { return attributes.shape; }
  Value* slots() { return attributes.slots(); }
};

constexpr size_t instance_bytes(size_t capacity) { return sizeof(Instance) + capacity * sizeof(Value); }

// A tracked cell with the header, the shape, and every slot absent; it counts its class. Machine code may do the same,
// for a type that has no TypeSpec::finalize.
inline Instance* allocate_instance(Type* type) {
  Shape* shape = type->first_shape != nullptr ? type->first_shape : first_shape(type);
  const size_t bytes = instance_bytes(shape->capacity);
  const auto size_class = static_cast<uint8_t>(bytes <= kLargestCell ? size_class_for(bytes) : 0);
  auto* instance = new (allocate_cell(bytes, true))
      Instance{{1, Kind::Instance, Kind::Instance, Object::kTracked, size_class, type}, {shape}};
  for (Value& slot : instance->attributes.all_slots()) slot = Value::absent();
  if (type->spec.finalize != nullptr) [[unlikely]] {
    join_class(instance, type);
  } else {
    ++type->references;
  }
  return instance;
}

// A native function (builtin_function_type) or an unbound native method (method_descriptor_type).
// The VM calls `definition->function` directly when the arguments fit its convention.
struct Builtin : Object {
  static constexpr Kind kKind = Kind::Builtin;
  const MethodDef* definition = nullptr;
  Type* owner = nullptr;    // the type whose method this is, if any
  std::string_view module;  // or the module whose function it is
  Ref receiver;             // for a bound native method

  void traverse(Visitor visitor) { visitor(receiver); }
};

struct BoundMethod : Object {
  static constexpr Kind kKind = Kind::BoundMethod;
  Ref function;
  Ref receiver;

  void traverse(Visitor visitor) {
    visitor(function);
    visitor(receiver);
  }
};

struct Property : Object {
  Ref getter;  // empty when there is none
  Ref setter;
  Ref deleter;
  Ref doc;
  Ref name;
  bool has_getter_doc = false;

  void traverse(Visitor visitor) {
    for (Ref* part : {&getter, &setter, &deleter, &doc, &name}) visitor(*part);
  }
};

// A staticmethod or a classmethod.
struct MethodWrapper : Object {
  Ref function;

  void traverse(Visitor visitor) { visitor(function); }
};

extern constinit Type builtin_function_type, method_descriptor_type, bound_method_type, property_type,
    staticmethod_type, classmethod_type, super_type;

Ref make_bound_method(Value function, Value receiver);
Ref make_builtin(const MethodDef& definition, std::string_view module);

}  // namespace eml::rt
