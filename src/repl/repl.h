#pragma once

namespace eml::repl {

// Reads, runs and echoes until the input ends or the program exits. Returns the exit status.
int run();

}  // namespace eml::repl
