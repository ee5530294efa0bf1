// Decides, before anything runs, whether a program will need something that only Python can load.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/application.h"

namespace eml::engine {

// The first thing in a program that only Python has.
struct Refusal {
  std::string construct;  // Such as "module numpy".
  std::string file;
  uint32_t line = 0;
  std::string module;  // The top-level one that Python must have, if any.

  // "FILE:LINE: CONSTRUCT is not available natively"
  std::string describe() const;
};

// The first use of notation that stands for numpy.
std::optional<Refusal> find_notation_refusal(const Application& application);

// For the tools that have no Python to turn to: only what the program's own files are sure to import counts.
// The application must be ok().
std::optional<Refusal> find_refusal(Application& application);

// For `--engine=auto`: whatever the program or its packages may import counts, if it is installed.
std::optional<Refusal> find_need_for_python(Application& application);

}  // namespace eml::engine
