#pragma once

#include "runtime/numbers.h"

namespace eml::rt {

// Exactly std::pow, and quicker for squares and square roots.
double real_power(double base, double exponent);

// A negative float to a fractional power, which is complex.
Ref complex_power_of_reals(double base, double exponent);

}  // namespace eml::rt
