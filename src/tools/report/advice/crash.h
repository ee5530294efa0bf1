#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/application.h"

namespace eml::report {

// An exception or a signal that ended a run.
struct Crash {
  std::string type;
  std::string message;
  std::uint32_t line = 0;  // of the deepest frame in the main file, or 0
};

// A run that ended itself, with `sys.exit` or the like.
struct Exit {
  int status = 0;
  std::string last_words;  // The end of its standard error, or else of its output.
};

// Neither, if the program ran to its end.
struct RunEnding {
  std::optional<Crash> crash;
  std::optional<Exit> exit;
};

// Runs the application, natively if it can, and discards its output. Throws Failure if it needs a Python that is
// missing.
RunEnding find_ending(engine::Application& application, const std::vector<std::string>& arguments);

}  // namespace eml::report
