#pragma once

#include <array>

#include "runtime/core/errors.h"

namespace eml::rt {

// Every exception is one of these. Its class gives the fields their meaning; an empty one reads as None.
struct FullException : Exception {
  static constexpr size_t kFields = 5;

  std::array<Ref, kFields> fields;

  void traverse(Visitor visitor) {
    Exception::traverse(visitor);
    for (Ref& field : fields) visitor(field);
  }
};

// Positions in FullException::fields.
inline constexpr size_t kValueField = 0;  // StopIteration.value and SystemExit.code
inline constexpr size_t kNameField = 0;   // of NameError, AttributeError and ImportError
inline constexpr size_t kObjectField = 1;

extern constinit Type reference_error;

std::span<Type* const> builtin_exception_types();  // without ExceptionGroup
Ref construct_exception(Type* type, const Args& arguments);

// What BaseExceptionGroup does differently. Its fields are these.
enum GroupField : uint8_t { GroupMessage, GroupExceptions, GroupExceptionsRepr };
std::span<const MethodDef> group_methods();
std::span<const PropertyDef> group_properties();
Ref construct_group(Type* type, const Args& arguments);
Ref group_str(Value self);
Ref group_repr(Value self);

Status add_note(Value exception, Value note);

}  // namespace eml::rt
