#pragma once

#include <cmath>

namespace eml::rt {

// Neumaier's summation, which keeps the rounding error of each addition aside.
struct CompensatedSum {
  double total;
  double error;

  void add(double item) {
    const double rounded = total + item;
    error += std::fabs(total) >= std::fabs(item) ? (total - rounded) + item : (item - rounded) + total;
    total = rounded;
  }
  double result() const { return error != 0 && std::isfinite(error) ? total + error : total; }
};

}  // namespace eml::rt
