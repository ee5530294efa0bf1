#pragma once

namespace eml::mcp {

// Speaks the Model Context Protocol on standard input and output, until the input ends.
void serve();

}  // namespace eml::mcp
