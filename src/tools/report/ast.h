#pragma once

#include "base/json.h"
#include "translate/translate.h"

namespace eml::report {

// The tree as written. `program` comes from parse_only().
Json unresolved_ast(const Program& program);
// The tree once declarations are resolved. `program` was loaded with `keep_written`.
Json resolved_ast(const Program& program);

// A function's parameters and body, without positions. `function` is in `program.written`.
Json logic_of(const Program& program, const Node* function);

}  // namespace eml::report
