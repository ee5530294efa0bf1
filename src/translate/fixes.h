#pragma once

#include <cstddef>
#include <string>

#include "translate/translate.h"

namespace eml {

// A safe fix has one evident meaning, and touches only code that could not have run. The others are guesses.
enum class Fixes : bool { Safe, All };

struct Fixed {
  std::string text;
  std::size_t applied = 0;
  std::size_t guesses_left = 0;
};

// Fixes the source until nothing is left to fix, as one error may hide the next.
Fixed apply_fixes(const Source& source, Dialect dialect, Fixes which);

}  // namespace eml
