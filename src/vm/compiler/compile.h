#pragma once

#include "vm/code.h"

namespace eml {
struct Node;
}

namespace eml::vm {

struct CompileOptions {
  rt::Module* module = nullptr;
  // Where the module's frame will be. If given, its variables live there, and are as fast as a function's.
  // That is sound only for `__main__`, which nothing can import and assign to.
  Value* registers = nullptr;
  bool interactive = false;  // other inputs share its variables, and its last expression is its result
  bool is_library = false;
};

Code* compile_module(const Program& program, const CompileOptions& options);

// The docstring of a module, class or function, which is immortal, or None.
Value docstring_of(const Node* definition);

}  // namespace eml::vm
