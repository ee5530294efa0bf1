#pragma once

#include "jit/ir/node.h"
#include "runtime/core/ref.h"

// The fields of f-strings. A field is a plain value with either None, for what str() gives, or bytes that hold an
// rt::FormatSpec which is sure to serve it.
namespace eml::jit {

// Those bytes, or nothing if the spec might not serve a value of one of these types.
rt::Ref sure_spec_for(Value text, TypeSet types);

// The text of one value, by the spec that is `detail`.
Value make_field_from(const Recipe& recipe, const Value* values, size_t count);
// Each value is followed by its spec.
rt::Ref join_fields(const Value* fields, size_t count);

}  // namespace eml::jit
