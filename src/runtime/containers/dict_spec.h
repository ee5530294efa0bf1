#pragma once

#include "runtime/containers/containers.h"
#include "runtime/core/native.h"

namespace eml::rt {

// What dict and its native subtypes have in common. Their instances are a T. Each adds `initialize` and `binary`.
template <class T>
constexpr TypeSpec dict_spec(std::string_view name, Type* base, std::span<const MethodDef> (*methods)()) {
  return {.name = name,
          .base = base,
          .kind = Kind::Dict,
          .subclassable = true,
          .methods = methods,
          .dispose = dispose_as<T>,
          .traverse = traverse_as<T>,
          .construct = construct_empty<T, &dict_type>,
          .repr = dict_repr,
          .hash = hash_unhashable,
          .compare = dict_compare,
          .in_place = dict_in_place,
          .binary_ops = op_mask(BinaryOp::Or),
          .in_place_ops = op_mask(BinaryOp::Or),
          .length = dict_length,
          .get_item = dict_get_item,
          .set_item = dict_set_item,
          .contains = dict_contains,
          .iterate = dict_iterate};
}

}  // namespace eml::rt
