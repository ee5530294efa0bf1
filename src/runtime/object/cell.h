#pragma once

#include "runtime/heap/heap.h"

namespace eml::rt {

// A variable that functions share. It is empty while the variable is unbound.
struct Cell : Object {
  static constexpr Kind kKind = Kind::Cell;
  Ref value;

  void traverse(Visitor visitor) { visitor(value); }
};

extern constinit Type cell_type;

inline Ref make_cell(Value value) {
  auto* cell = allocate<Cell>(cell_type);
  cell->value = value;
  return Ref::adopt(cell);
}

}  // namespace eml::rt
