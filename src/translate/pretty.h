#pragma once

#include "translate/translate.h"

namespace eml {

// Python to keep working on: it has the source's comments, blank lines, parentheses and spelling of literals, and is
// wrapped as PEP 8 asks. The program must be ok().
Translation to_pretty_python(const Program& program);

}  // namespace eml
