#pragma once

#include "jit/support/routines.h"

// The routines and recipes for exceptions that compiled code catches; see build/exceptions.cpp.
namespace eml::jit {

// None if reading the attribute surely raises the usual AttributeError, and else absent.
Value note_lack(Value object, Value name);
// Takes the pending exception, if it is of this class, nothing else holds it and the frame has not been revealed.
Value take_unseen_exception(const vm::Frame* frame, const Type* type) noexcept;
// A bool, or absent if the pattern is not one for `except`.
Value class_matches(const Type* type, Value pattern) noexcept;

Value make_exception_from(const Recipe& recipe, const Value* values, size_t count);        // of the class `detail`
Value make_attribute_error_from(const Recipe& recipe, const Value* values, size_t count);  // an object and a name
// Makes an exception the one that is being handled, and gives the one before or None.
Value begin_handling(const Recipe& recipe, const Value* values, size_t count);

// Does to an exception what raising it and unwinding to `catcher` would have done.
Ref finish_unwinding(const Unwinding& unwinding, vm::Frame* catcher, std::span<const Ref> values);

}  // namespace eml::jit
