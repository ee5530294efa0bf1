// Decides, before anything runs, whether the native runtime has all that a program names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "engine/application.h"

namespace eml::engine {

// The first thing in a program that only Python has.
struct Refusal {
  std::string construct;  // Such as "async def" or "module numpy".
  std::string file;
  uint32_t line = 0;

  // "FILE:LINE: CONSTRUCT is not available natively"
  std::string describe() const;
};

// Nothing if the program can run natively. The application must be ok().
std::optional<Refusal> find_refusal(const Application& application);

}  // namespace eml::engine
