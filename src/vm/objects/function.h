#pragma once

#include "runtime/object/cell.h"
#include "vm/bytecode/code.h"

namespace eml::vm {

using rt::Cell;

// The cells that it captured follow it.
struct Function : Object {
  static constexpr rt::Kind kKind = rt::Kind::Function;

  Code* code = nullptr;  // owned, and linked to `globals`
  Ref globals;           // a Dict
  Ref defaults;          // a Tuple, or empty
  Ref keyword_defaults;  // a Dict, or empty; the program can change its items
  Ref module;
  Ref annotate;
  Ref assigned;              // a Dict of what the program has assigned to __name__, __doc__ and the like, or empty
  rt::Watchpoint unchanged;  // fires when `code`, `defaults` or `keyword_defaults` is replaced

  Value* cells() { return reinterpret_cast<Value*>(this + 1); }
  Ref& cell_value(int32_t index) { return cells()[index].as<Cell>()->value; }
  void traverse(rt::Visitor visitor) {
    for (Ref* part : {&globals, &defaults, &keyword_defaults, &module, &annotate, &assigned}) visitor(*part);
    for (int32_t i = 0; i < code->cell_count; ++i) visitor(cells()[i]);
  }
};

extern constinit Type function_type;

// `code` is already linked. The cells are borrowed.
Ref make_function(Code* code, const Value* cells = nullptr);
// See Hooks::call_as_method.
Ref call_as_method(Value function, Value receiver, const Args& arguments);
Str* name_of(Function* function);
Str* qualified_name_of(Function* function);

// Fills the first parameter_count() of `registers`, which do not overlap the arguments, or none of them.
Status bind_parameters(Function* function, const Args& arguments, Value* registers);

}  // namespace eml::vm
