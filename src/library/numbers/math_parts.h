#pragma once

#include "library/library.h"

// The functions of `math` that live outside math_module.cpp.
namespace eml::rt::math {

// Those that `cmath` has too.
void add_constants(Module* module);

// math_integers.cpp
Ref factorial(const Args& arguments);
Ref comb(const Args& arguments);
Ref perm(const Args& arguments);
Ref gcd(const Args& arguments);
Ref lcm(const Args& arguments);
Ref isqrt(const Args& arguments);

// math_sums.cpp
Ref fsum(const Args& arguments);
Ref prod(const Args& arguments);
Ref sumprod(const Args& arguments);
Ref hypot(const Args& arguments);
Ref dist(const Args& arguments);

// math_gamma.cpp. Both give NaN at a pole.
double gamma(double x);
double log_gamma(double x);

}  // namespace eml::rt::math
