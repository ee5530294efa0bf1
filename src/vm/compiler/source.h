#pragma once

#include <memory>

#include "syntax/parse.h"
#include "translate/translate.h"
#include "vm/execution.h"

// The two halves of compile_source, for Python. They raise and warn as CPython does.
namespace eml::vm {

struct ReadOptions {
  Goal goal = Goal::Statements;
  bool is_interactive = false;     // the text holds one statement, or one line of them
  bool may_be_incomplete = false;  // a text that more input could put right raises _IncompleteInputError
  bool implies_dedent = true;      // without this, an interactive block needs its last line break
  int minor_version = -1;          // refuses the syntax that came after Python 3.minor_version, unless negative
  bool gives_warnings = true;
};

// The Program has a tree, but no scopes yet. The source's encoding line, if any, has been honoured.
rt::Result<std::unique_ptr<Program>> read_python(Source source, const ReadOptions& options);
rt::Ref compile_tree(Program& program, const CompileOptions& options, bool gives_warnings = true);

// Gives the SyntaxWarnings of a program that load_program has accepted.
rt::Status warn_of_syntax(const Program& program);

}  // namespace eml::vm
