#pragma once

#include "runtime/heap.h"

namespace eml::rt {

// An instance of a class whose only built-in base is `object`. Slots fill the rest of its cell, absent when unset.
// An attribute is in its slot if the type's layout names it and this cell is large enough, and else in `overflow`.
struct Instance : Object {
  static constexpr Kind kKind = Kind::Instance;
  Ref overflow;  // a Dict, or empty

  Value* slots() { return reinterpret_cast<Value*>(this + 1); }
  size_t slot_count() const { return (size_class * kCellUnit - sizeof(Instance)) / sizeof(Value); }
  void traverse(Visitor visitor) {
    visitor(overflow);
    for (size_t i = 0; i < slot_count(); ++i) visitor(slots()[i]);
  }
};

inline Instance* allocate_instance(Type* type) {
  auto* instance = allocate<Instance>(*type, type->size_class_now * kCellUnit - sizeof(Instance));
  for (size_t i = 0; i < instance->slot_count(); ++i) instance->slots()[i] = Value::absent();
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

  void traverse(Visitor visitor) {
    for (Ref* part : {&getter, &setter, &deleter, &doc}) visitor(*part);
  }
};

// A staticmethod or a classmethod.
struct MethodWrapper : Object {
  Ref function;

  void traverse(Visitor visitor) { visitor(function); }
};

// Modules are never freed, and their variables never move, so compiled code holds their addresses.
struct Module : Object {
  static constexpr Kind kKind = Kind::Module;
  Ref name;
  Ref addresses;            // a Dict from each name to its variable's address, as the bits of a small int
  Ref assumed_builtins;     // a Dict of the names that its compiled code takes for builtins, or empty
  bool is_library = false;  // ours, so a missing attribute may be one that CPython's has
};

extern constinit Type builtin_function_type, method_descriptor_type, bound_method_type, property_type,
    staticmethod_type, classmethod_type, super_type, module_type;

Ref make_bound_method(Value function, Value receiver);
Ref make_builtin(const MethodDef& definition, std::string_view module);

Module* make_module(Str* name);
// Null if there is none, unless `create` is set. An unbound variable holds absent.
Value* module_variable(Module* module, Str* name, bool create);
// Makes `address` the place of a new variable.
void place_module_variable(Module* module, Str* name, Value* address);

}  // namespace eml::rt
