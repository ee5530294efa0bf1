#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/application.h"

namespace eml::report {

// An exception or a signal that ended a run.
struct Crash {
  std::string type;
  std::string message;
  std::uint32_t line = 0;  // of the deepest frame in the main file, or 0
};

// Runs the application, natively if it can, and discards its output. Throws Failure if it needs a Python that is
// missing.
std::optional<Crash> find_crash(engine::Application& application);

}  // namespace eml::report
