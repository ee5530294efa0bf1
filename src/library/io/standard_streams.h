#pragma once

#include "runtime/object/module.h"
#include "runtime/object/type.h"

// The standard streams, and the builtins that use files.
namespace eml::rt {

// Gives `sys` its stdin, stdout and stderr and their originals. Until then print() and input() use the originals.
Status add_standard_streams(Module* sys);

// Borrowed, or absent.
Value sys_variable(Str* name);
// Flushes whatever the program has put in place of sys.stdout and sys.stderr.
Status flush_replaced_streams();
void reset_standard_streams();

// file.write(text)
Status write_to_file(Value file, Str* text);

Ref builtin_open(const Args& arguments);
Ref builtin_print(const Args& arguments);
Ref builtin_input(const Args& arguments);

}  // namespace eml::rt
