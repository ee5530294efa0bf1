#pragma once

#include "library/language/ast_classes.h"

namespace eml {
struct Program;
}

namespace eml::rt::ast {

struct ExportOptions {
  Class form = Class::Module;  // or Interactive, Expression or FunctionType
  bool has_type_comments = false;
  bool is_optimized = false;  // `__debug__` becomes a constant, and level 2 drops docstrings
  int optimize = 0;
};

// The tree of a Python program that has no errors, as objects of `ast`.
Ref export_tree(const Program& program, const ExportOptions& options);

}  // namespace eml::rt::ast
