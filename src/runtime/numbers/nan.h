#pragma once

#include <cmath>

// Floats are identical when their bits are, yet programs tell one `float("nan")` from another: each is a key of its own
// in a dict. So each gets a serial number in its payload, which must not be seen.
namespace eml::rt {

// A NaN that is identical to no earlier one.
double fresh_nan();

double without_serial_number(double nan);
// For wherever the bits of a float become bytes. A payload that the program chose is kept.
inline double as_stored(double number) { return std::isnan(number) ? without_serial_number(number) : number; }

double with_serial_number(double nan);
// For wherever bytes become a float.
inline double as_loaded(double number) { return std::isnan(number) ? with_serial_number(number) : number; }

}  // namespace eml::rt
