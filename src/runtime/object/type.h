#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/ref.h"

namespace eml::rt {

struct BufferView;
struct Dict;
struct Shape;
struct Str;
struct Tuple;
struct TypeDetails;

enum class BinaryOp : uint8_t {
  Add,
  Subtract,
  Multiply,
  TrueDivide,
  FloorDivide,
  Modulo,
  Power,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  MatMul,
  DivMod,
};
enum class UnaryOp : uint8_t { Negative, Positive, Invert, Absolute };
enum class CompareOp : uint8_t { Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual };

// Borrowed arguments: `count` positional ones, then one for each of `names`. A method's receiver comes first.
struct Args {
  const Value* values = nullptr;
  size_t count = 0;
  const Tuple* names = nullptr;  // null without keywords

  Value operator[](size_t index) const { return values[index]; }
  Value optional(size_t index) const { return index < count ? values[index] : Value::absent(); }
  Args after_first() const { return {values + 1, count - 1, names}; }
};

using NativeFunction = Ref (*)(const Args& arguments);

// CPython words an error in the argument count by how the function takes its arguments.
enum class Convention : uint8_t {
  NoArguments,  // "f() takes no arguments (1 given)"
  OneArgument,  // "f() takes exactly one argument (0 given)"
  Positional,   // "f expected at most 2 arguments, got 3"; from `least` to `most`, and no keywords
  Unchecked,    // the function checks its own arguments and keywords (arguments.h)
};
enum class Binding : uint8_t { Instance, Class, Static };

// A native function or method. The counts leave out the receiver, whose type the caller has checked.
struct MethodDef {
  std::string_view name;
  NativeFunction function;
  Convention convention = Convention::Unchecked;
  uint8_t least = 0;
  uint8_t most = 0;
  Binding binding = Binding::Instance;
};

struct PropertyDef {
  std::string_view name;
  Ref (*get)(Value self);
  Status (*set)(Value self, Value value) = nullptr;  // an absent value deletes
};

// Is shown each counted reference that an object holds. It may overwrite one with None, to break a dead cycle.
struct Visitor {
  void (*visit)(Value& reference);

  void operator()(Value& reference) const {
    if (reference.is_object()) visit(reference);
  }
  void operator()(Ref& reference) const { (*this)(reference.slot()); }
};

// What a `match` statement takes an instance for.
enum class Collection : uint8_t { Neither, Sequence, Mapping };

// What a type does. A null operation means what `object` does, which is often to refuse.
// A class copies its base's operations, and replaces those for which it has special methods.
struct TypeSpec {
  std::string_view name;  // as error messages spell it, such as "collections.deque"
  Type* base = nullptr;   // null means `object`
  Kind kind = Kind::Other;
  bool subclassable = false;
  // Methods and properties become objects on first lookup. These are functions so that tables can live elsewhere.
  std::span<const MethodDef> (*methods)() = nullptr;
  std::span<const PropertyDef> (*properties)() = nullptr;

  void (*dispose)(Object* self) = nullptr;  // releases what the object holds, not its own cell
  void (*traverse)(Object* self, Visitor visitor) = nullptr;
  // `__del__`. It runs at most once, while the object is still whole, and may run the program's code.
  Status (*finalize)(Value self) = nullptr;

  Ref (*construct)(Type* type, const Args& arguments) = nullptr;  // __new__
  Status (*initialize)(Value self, const Args& arguments) = nullptr;
  Ref (*call)(Value self, const Args& arguments) = nullptr;
  Ref (*repr)(Value self) = nullptr;
  Ref (*str)(Value self) = nullptr;
  Ref (*format)(Value self, Str* spec) = nullptr;
  Result<int64_t> (*hash)(Value self) = nullptr;
  Result<bool> (*truth)(Value self) = nullptr;
  // These four may return NotImplemented. Either operand of `binary` may be the one of this type.
  Ref (*compare)(CompareOp op, Value self, Value other) = nullptr;
  Ref (*binary)(BinaryOp op, Value left, Value right) = nullptr;
  Ref (*in_place)(BinaryOp op, Value self, Value other) = nullptr;
  Ref (*unary)(UnaryOp op, Value self) = nullptr;
  uint16_t binary_ops = 0;  // op_mask() of those it has, which decides whether `__add__` and the like exist
  uint16_t in_place_ops = 0;
  uint16_t unary_ops = 0;
  // A sequence's + and *, tried after `binary` of both operands, and raising the sequence's own errors.
  Ref (*concatenate)(Value self, Value other) = nullptr;
  Ref (*repeat)(Value self, int64_t times) = nullptr;
  Result<int64_t> (*length)(Value self) = nullptr;
  Ref (*get_item)(Value self, Value key) = nullptr;
  Status (*set_item)(Value self, Value key, Value value) = nullptr;  // an absent value deletes
  Result<bool> (*contains)(Value self, Value item) = nullptr;
  Ref (*iterate)(Value self) = nullptr;
  Ref (*next)(Value self) = nullptr;  // Value::exhausted() at the end, with no exception
  Ref (*get_attribute)(Value self, Str* name) = nullptr;
  Status (*set_attribute)(Value self, Str* name, Value value) = nullptr;     // an absent value deletes
  Ref (*descriptor_get)(Value self, Value instance, Type* owner) = nullptr;  // an absent instance: read on the class
  Status (*descriptor_set)(Value self, Value instance, Value value) = nullptr;
  // The buffer protocol; see runtime/bytes/buffer.h. `flags` are those of inspect.BufferFlags.
  Status (*export_buffer)(Value self, BufferView& view, int flags) = nullptr;
  void (*release_buffer)(Value self, BufferView& view) = nullptr;
  bool has_dict = false;  // instances accept new attributes, and have a `__dict__`; they need no field for either
  bool has_weak_references = false;
  Collection collection = Collection::Neither;  // list, tuple, range and dict need not say
};

template <class... Ops>
constexpr uint16_t op_mask(Ops... ops) {
  return static_cast<uint16_t>(((1U << static_cast<unsigned>(ops)) | ...));
}

extern constinit Type type_type;
extern constinit Type object_type;

// A built-in type is immortal, and is defined as `constinit Type list_type{{.name = "list", ...}};`.
// A class is counted, by its instances among others: keep it in a Ref, or watch it (type_details.h).
struct Type : Object {
  static constexpr Kind kKind = Kind::Type;

  constexpr explicit Type(const TypeSpec& spec)
      : Object{kImmortal, Kind::Type, Kind::Type, 0, 0, &type_type}, spec(spec) {}

  bool is_class = false;     // made by a class statement
  bool is_abstract = false;  // it has abstract methods
  // Even, and never shared or used again. It changes with the attributes of the type or a base; 0 until `details`.
  uint64_t version = 0;
  Shape* first_shape = nullptr;  // see first_shape() in shape.h, which fills it
  TypeDetails* details = nullptr;
  TypeSpec spec;
};

// The types of the immediate values.
extern constinit Type int_type;
extern constinit Type float_type;
extern constinit Type bool_type;
extern constinit Type none_type;
extern constinit Type not_implemented_type;
extern constinit Type ellipsis_type;

inline Type* type_of(Value value) {
  if (value.is_object()) return value.object()->type;
  if (value.is_small()) return &int_type;
  if (value.is_immediate_float()) return &float_type;
  if (value.is_bool()) return &bool_type;
  if (value.is_none()) return &none_type;
  return value.is_not_implemented() ? &not_implemented_type : &ellipsis_type;
}
inline std::string_view type_name(Value value) { return type_of(value)->spec.name; }

bool is_subtype(const Type* type, const Type* base);
inline bool is_instance(Value value, const Type& type) {
  const Type* actual = type_of(value);
  return actual == &type || is_subtype(actual, &type);
}

// Where the first class in the MRO that has `name` keeps it, or null. It never fails or runs the program's code.
// The address holds for as long as the type keeps its version.
Value* find_in_type(Type* type, Str* name);

}  // namespace eml::rt
