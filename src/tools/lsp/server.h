#pragma once

namespace eml::lsp {

// Serves one editor on standard input and output until it says `exit` or closes its end. Returns the exit status.
// Throws Failure if it cannot write.
int serve();

}  // namespace eml::lsp
