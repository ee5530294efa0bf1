#pragma once

#include <string>

#include "base/json.h"
#include "translate/translate.h"

namespace eml::report {

// The tree as written. `program` comes from parse_only().
Json unresolved_ast(const Program& program);
// The tree once declarations are resolved. `program` was loaded with `keep_written`.
Json resolved_ast(const Program& program);

// The key of a function's parameters and body in the crystal cache. `function` is in `program.written`.
std::string ast_hash(const Program& program, const Node* function);

}  // namespace eml::report
