#pragma once

#include "runtime/containers/iterators.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"

namespace eml::rt {

Ref view_repr(Value self);
Result<int64_t> view_length(Value self);
Result<bool> view_contains(Value self, Value item);
Ref view_compare(CompareOp op, Value self, Value other);
Ref view_binary(BinaryOp op, Value left, Value right);

// The spec of a view of a dict or, with a base, of one of its subtypes. Keys and items act as sets.
constexpr TypeSpec view_spec(std::string_view name, Type* base, DictPart part, Ref (*iterate)(Value self),
                             std::span<const MethodDef> (*methods)()) {
  TypeSpec spec{.name = name,
                .base = base,
                .methods = methods,
                .dispose = dispose_as<DictView>,
                .traverse = traverse_as<DictView>,
                .repr = view_repr,
                .length = view_length,
                .iterate = iterate};
  if (part == DictPart::Values) return spec;
  spec.hash = hash_unhashable;
  spec.compare = view_compare;
  spec.binary = view_binary;
  spec.binary_ops = op_mask(BinaryOp::Subtract, BinaryOp::And, BinaryOp::Or, BinaryOp::Xor);
  spec.contains = view_contains;
  return spec;
}

}  // namespace eml::rt
