#pragma once

#include <span>
#include <string>
#include <string_view>

#include "runtime/core/errors.h"
#include "runtime/object/objects.h"

// Small aids for defining native types and modules.
namespace eml::rt {

// For TypeSpec::methods and TypeSpec::properties: `.methods = table_of<kListMethods>`.
template <const auto& Table>
auto table_of() {
  return std::span<const std::remove_cvref_t<decltype(Table[0])>>(Table);
}

// Functions of one and of two positional arguments.
constexpr MethodDef of_one(std::string_view name, NativeFunction function) {
  return {name, function, Convention::OneArgument};
}
constexpr MethodDef of_two(std::string_view name, NativeFunction function) {
  return {name, function, Convention::Positional, 2, 2};
}

// The TypeSpec::iterate of an iterator.
inline Ref iterate_self(Value self) { return self; }

// The spec of an iterator whose state is a T, which gets `traverse` if T has one.
template <class T>
constexpr TypeSpec iterator_spec(std::string_view name, Ref (*next)(Value self),
                                 Ref (*construct)(Type* type, const Args& arguments) = nullptr,
                                 std::span<const MethodDef> (*methods)() = nullptr) {
  TypeSpec spec{.name = name, .subclassable = construct != nullptr, .methods = methods, .dispose = dispose_as<T>};
  if constexpr (Traversable<T>) spec.traverse = traverse_as<T>;
  spec.construct = construct;
  spec.iterate = iterate_self;
  spec.next = next;
  return spec;
}

// A new T of the built-in type `base`, as an instance of `type`, which is `base` or a subclass of it.
template <class T>
T* allocate_as(Type& base, Type* type, size_t extra = 0) {
  T* object = allocate<T>(base, extra);
  become_subclass(object, type);
  return object;
}

// The TypeSpec::construct of a type that leaves its arguments to `initialize`.
template <class T, Type* Base>
Ref construct_empty(Type* type, const Args& /*arguments*/) {
  return Ref::adopt(allocate_as<T>(*Base, type));
}

inline Ref none() { return Ref::adopt(Value::none()); }
inline Ref not_implemented() { return Ref::adopt(Value::not_implemented()); }
inline Ref exhausted() { return Ref::adopt(Value::exhausted()); }
inline Ref none_after(Status status) { return status.ok() ? none() : Ref(); }
// For an optional member, which is empty where Python has None.
inline Ref or_none(const Ref& value) { return value ? value : none(); }

// A PropertyDef's `get` and `set` for a Ref member, such as get_member_of<&Slice::start>.
template <class T>
T* holder_of(Value self, Ref T::* /*member*/) {
  return self.as<T>();
}
template <auto Member>
Ref get_member_of(Value self) {
  return or_none(holder_of(self, Member)->*Member);
}
template <auto Member>
Status set_member_of(Value self, Value value) {
  holder_of(self, Member)->*Member = value;
  return Ok{};
}

// The result of a comparison, given a negative, zero or positive ordering.
constexpr bool ordering_satisfies(CompareOp op, int64_t ordering) {
  switch (op) {
    case CompareOp::Less: return ordering < 0;
    case CompareOp::LessEqual: return ordering <= 0;
    case CompareOp::Equal: return ordering == 0;
    case CompareOp::NotEqual: return ordering != 0;
    case CompareOp::Greater: return ordering > 0;
    case CompareOp::GreaterEqual: return ordering >= 0;
  }
  return false;
}
constexpr bool is_equality(CompareOp op) { return op == CompareOp::Equal || op == CompareOp::NotEqual; }

// The last part of the type's dotted name: "deque" for "collections.deque".
std::string_view short_type_name(const Type* type);
// The name of the value's type with its module, unless that is `builtins` or `__main__`.
std::string qualified_type_name(Value value);
// "0x7f..." as reprs show it.
std::string address_text(Value value);
// The hash of an object that equals only itself.
int64_t hash_identity(Value value);

void add_to_module(Module* module, std::string_view name, Value value);
// Under its short name.
void add_type_to_module(Module* module, Type& type);

// A class as a class statement would make it, such as make_error_class("_csv", "Error", {&exception_type}).
Type* make_error_class(std::string_view module, std::string_view name, std::initializer_list<Value> bases);
// A built-in exception class by name, for those that errors.h does not declare; null if there is none.
Type* find_exception_type(std::string_view name);

// `reason` is as in "ordinal not in range(128)". The object is a Str for encoding and a Bytes for decoding.
[[gnu::cold]] Failure raise_unicode_error(Type& type, std::string_view encoding, Value object, int64_t start,
                                          int64_t end, std::string_view reason);
[[gnu::cold]] Failure raise_key_error(Value key);
// NameError or a subclass, with its `name` set.
[[gnu::cold]] Failure raise_name_error(Type& type, Str* name, std::initializer_list<Piece> message);
[[gnu::cold]] Failure add_note_to_pending(std::initializer_list<Piece> note);

// Marks a container whose repr this thread is making, so that one that holds itself can print "[...]".
class ReprGuard {
 public:
  explicit ReprGuard(Value container);
  ReprGuard(const ReprGuard&) = delete;
  ReprGuard& operator=(const ReprGuard&) = delete;
  ~ReprGuard();

  bool is_repeat() const { return role_ == Role::Repeat; }

 private:
  enum class Role : uint8_t { First, Repeat, Guest };  // a guest finds another thread there first

  Object* container_;
  const ReprGuard* outer_;
  Role role_ = Role::First;
};

// Appends repr(value) as UTF-8.
Status append_repr(std::string& out, Value value);
// Appends ", 1, key=2" for a Tuple and a Dict of arguments.
Status append_call_arguments(std::string& out, Value positional, Value keywords);

}  // namespace eml::rt
