#pragma once

#include "vm/code.h"

namespace eml::vm {

struct Cell : Object {
  static constexpr rt::Kind kKind = rt::Kind::Cell;
  Ref value;

  void traverse(rt::Visitor visitor) { visitor(value); }
};

// The cells that it captured follow it.
struct Function : Object {
  static constexpr rt::Kind kKind = rt::Kind::Function;
  Code* code = nullptr;
  Ref defaults;          // a Tuple, or empty
  Ref keyword_defaults;  // a Dict, or empty
  Ref renamed;           // a Dict of whatever the program has assigned to __name__, __doc__ and the like

  Value* cells() { return reinterpret_cast<Value*>(this + 1); }
  void traverse(rt::Visitor visitor) {
    for (Ref* part : {&defaults, &keyword_defaults, &renamed}) visitor(*part);
    for (int32_t i = 0; i < code->cell_count; ++i) visitor(cells()[i]);
  }
};

extern constinit Type function_type, cell_type;

Ref make_cell(Value value);
// The defaults are None when there are none.
Ref make_function(Code* code, Value defaults, Value keyword_defaults, const Value* cells);
Str* qualified_name_of(Function* function);

// Fills the first bound_count of `registers`, which do not overlap the arguments, or none of them.
Status bind_parameters(Function* function, const Args& arguments, Value* registers);

inline void bind_cells(Function* function, Value* registers) {
  const Code* code = function->code;
  for (int32_t i = 0; i < code->cell_count; ++i) registers[code->parameter_count() + i] = retain(function->cells()[i]);
}

}  // namespace eml::vm
