#pragma once

#include "tools/mcp/tools.h"

namespace eml::mcp {

// Speaks the Model Context Protocol on standard input and output, until the input ends.
void serve(Settings settings);

}  // namespace eml::mcp
