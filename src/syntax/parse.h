#pragma once

#include "base/diagnostic.h"
#include "syntax/layout.h"
#include "syntax/tree.h"

namespace eml {

// What a text must be. An Expression is read as a Module of one Expr, and a Signature, `(a, b) -> c`, as one of two.
enum class Goal : std::uint8_t { Statements, Expression, Signature };

struct ParseOptions {
  Goal goal = Goal::Statements;
  bool is_decoded = false;  // the text was converted to UTF-8 from any encoding that it declares
};

// The Module as written. It is never null: a statement with an error is reported and left out.
// `layout` and `diagnostics` start empty.
Node* parse(const Source& source, Dialect dialect, Arena& arena, Layout& layout, Diagnostics& diagnostics,
            const ParseOptions& options = {});

}  // namespace eml
