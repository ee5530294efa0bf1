#pragma once

#include "jit/unit.h"

namespace eml::jit {

// Compiles a function from its start, a generator from where it resumes, or one loop. False if it cannot be.
bool translate(Unit& unit, Trust trust);

}  // namespace eml::jit
