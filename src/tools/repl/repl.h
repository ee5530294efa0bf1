#pragma once

#include <string>
#include <vector>

#include "engine/application.h"

namespace eml::repl {

// Reads, runs and echoes until the input ends or the program exits. Returns the exit status.
int run();
// The same, once the application, which is ok(), has run in the same `__main__`.
int run(engine::Application application, std::vector<std::string> arguments);

}  // namespace eml::repl
