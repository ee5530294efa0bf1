#pragma once

#include "runtime/numbers.h"

namespace eml::rt {

// A negative float to a fractional power, which is complex.
Ref complex_power_of_reals(double base, double exponent);

}  // namespace eml::rt
