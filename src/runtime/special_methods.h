#pragma once

#include <span>
#include <string_view>

#include "runtime/objects.h"

// The two-way mapping between special methods such as `__add__` and the operations of a TypeSpec.
namespace eml::rt {

enum class Slot : uint8_t {
  Init,
  Call,
  Repr,
  Str,
  Format,
  Hash,
  Bool,
  Len,
  GetItem,
  SetItem,
  DelItem,
  Contains,
  Iter,
  Next,
  GetAttribute,
  SetAttr,
  DelAttr,
  Get,
  Set,
  Delete,
  // Each of these has a method for every operator.
  Compare,
  Unary,
  Binary,
  Reflected,
  InPlace,
};

inline constexpr uint8_t kCompareOps = static_cast<uint8_t>(CompareOp::GreaterEqual) + 1;
inline constexpr uint8_t kUnaryOps = static_cast<uint8_t>(UnaryOp::Absolute) + 1;
inline constexpr uint8_t kBinaryOps = static_cast<uint8_t>(BinaryOp::DivMod) + 1;
inline constexpr uint8_t kInPlaceOps = kBinaryOps - 1;  // all but divmod

struct SpecialMethod {
  Slot slot = Slot::Init;
  uint8_t op = 0;

  bool operator==(const SpecialMethod&) const = default;
  Str* name() const {
    static constinit Str* names[static_cast<size_t>(Slot::InPlace) + 1][kBinaryOps] = {};
    Str*& known = names[static_cast<size_t>(slot)][op];
    return known != nullptr ? known : known = spell();
  }
  Str* spell() const;
};

template <class Op>
constexpr SpecialMethod special(Slot slot, Op op) {
  return {slot, static_cast<uint8_t>(op)};
}

// A built-in type's operation as a method: a slot_wrapper_type, or a method_wrapper_type once it has a receiver.
struct SlotWrapper : Object {
  Type* owner = nullptr;
  SpecialMethod method;
  Ref receiver;

  void traverse(Visitor visitor) { visitor(receiver); }
};

// Gives a built-in type the special methods that its TypeSpec implies.
void add_special_methods(Type* type, Dict* attributes);
// The type whose TypeSpec::construct this `__new__` calls, or null if it is not native.
Type* native_constructor_owner(Value new_method);

// Sets the TypeSpec of a class, and of its subclasses, from their special methods.
void update_operations(Type* type);
// The TypeSpec::binary of a class with operator methods. It serves both operands, so it is called only once.
Ref class_binary(BinaryOp op, Value left, Value right);

}  // namespace eml::rt
