#pragma once

namespace eml::lsp {

// Serves one editor on the two descriptors until it says `exit` or closes its end. Returns the exit status.
int serve(int input, int output);

}  // namespace eml::lsp
