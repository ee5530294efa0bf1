#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/ref.h"

namespace eml::rt {

struct Dict;
struct Str;
struct Tuple;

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
  bool has_dict = false;  // instances accept new attributes, in a side dict unless they are Instances
};

template <class... Ops>
constexpr uint16_t op_mask(Ops... ops) {
  return static_cast<uint16_t>(((1U << static_cast<unsigned>(ops)) | ...));
}

// The parts of a type that are built at run time: at once for a class, on first lookup for a built-in type.
struct TypeDetails {
  Ref attributes;  // a Dict
  Ref name;
  Ref qualified_name;
  std::vector<Type*> bases;
  std::vector<Type*> mro;
  std::vector<Type*> subclasses;
  // Slot i of an Instance holds the attribute layout[i], an interned name. It only ever grows.
  std::vector<Str*> layout;
  std::vector<Str*> declared_slots;  // the names in `__slots__`, with those of the bases
  std::string utf8_name;             // what a class's TypeSpec::name views
};

extern constinit Type type_type;
extern constinit Type object_type;

// Types are never freed, so caches and machine code may hold their addresses.
// A built-in one is defined as `constinit Type list_type{{.name = "list", ...}};`.
struct Type : Object {
  static constexpr Kind kKind = Kind::Type;

  constexpr explicit Type(const TypeSpec& spec)
      : Object{kImmortal, Kind::Type, Kind::Type, 0, 0, &type_type}, spec(spec) {}

  TypeSpec spec;
  TypeDetails* details = nullptr;
  bool is_class = false;  // made by a class statement
  // Once true, an instance may hold an attribute outside its slots. Setting it is a class_changed().
  bool instances_overflow = false;
  uint8_t first_size_class = 0;  // of the first Instance: every later one is at least as large
  uint8_t size_class_now = 0;    // of the next Instance, which has room for the whole layout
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
// The address holds, and so does whether the value is plain data, until the next class_changed().
Value* find_in_type(Type* type, Str* name);

// Bumps state.class_epoch and calls hooks.forget_lookups. It follows: adding an attribute to a finished class or
// deleting one; overwriting a special name, or where the old or new value has descriptor_get or descriptor_set;
// growing a layout by a name that the class has; and setting instances_overflow. `C.count += 1` is none of these.
void class_changed();

// Runs the end of a class statement: the MRO, layout, __set_name__ and __init_subclass__.
// `attributes` is the body's namespace, with __module__, __qualname__ and __doc__ in it; the class keeps it.
// `assigned` names what its methods store on self, and seeds the layout after the bases' names.
// `class_cell`, if not null, receives the class before any of the program's code runs.
Ref create_class(Str* name, Tuple* bases, Dict* attributes, const Tuple* assigned, const Args& keywords,
                 Value* class_cell);

}  // namespace eml::rt
