#pragma once

#include <string_view>

#include "vm/code.h"

namespace eml::vm {

// An empty module for this program, with its __name__, __file__ and __doc__.
rt::Module* make_program_module(std::string_view name, const Program& program);

Ref import_module(std::string_view name);
void forget_modules();

// Runs a module's code in a frame at the top of the stack.
Ref run_module_code(Code* code);

}  // namespace eml::vm
