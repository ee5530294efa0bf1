#pragma once

#include <span>
#include <string_view>

#include "runtime/object/objects.h"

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
  Finalize,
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

template <class Visit>
void for_each_special_method(Visit visit) {
  const auto each = [&](Slot slot, uint8_t count) {
    for (uint8_t op = 0; op < count; ++op) visit(SpecialMethod{slot, op});
  };
  for (uint8_t slot = 0; slot < static_cast<uint8_t>(Slot::Compare); ++slot) each(static_cast<Slot>(slot), 1);
  each(Slot::Compare, kCompareOps);
  each(Slot::Unary, kUnaryOps);
  each(Slot::Binary, kBinaryOps);
  each(Slot::Reflected, kBinaryOps);
  each(Slot::InPlace, kInPlaceOps);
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

// Whether a TypeSpec depends on this special name.
bool stands_for_operation(Str* name);
// Sets the TypeSpec of a new class from its special methods.
void initialize_operations(Type* type);
// Does so again for a class and its subclasses, after one special method has changed, or with null any of them.
void update_family_operations(Type* type, Str* name);
// Whether the class's TypeSpec::get_attribute is only what `native` does, and then `__getattr__` if that fails.
bool only_adds_getattr(Type* type, const Type* native);
// Calls `__pow__` or `__rpow__` of a built-in number with a modulus. It may give NotImplemented.
Ref native_power_with_modulus(const Type* owner, Value base, Value exponent, Value modulus);
// What `__bool__` and `__len__` have returned, checked and converted.
Result<bool> truth_from_method(Value result);
Result<int64_t> length_from_method(Value result);
// The rest of a comparison whose left operand went first, and has given NotImplemented.
Ref compare_reflected(CompareOp op, Value left, Value right);
// The TypeSpec::binary of a class with operator methods. It serves both operands, so it is called only once.
Ref class_binary(BinaryOp op, Value left, Value right);

}  // namespace eml::rt
