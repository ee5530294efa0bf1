#include <cmath>
#include <numbers>

#include "library/numbers/math_parts.h"

// Lanczos's approximation with 13 terms. The C library's results differ from Python's in the last digits.
namespace eml::rt::math {
namespace {

constexpr double kShift = 6.024680040776729583740234375;  // Lanczos's g
constexpr double kNumerator[] = {23531376880.410759688572, 42919803642.649098768958, 35711959237.355668049440,
                                 17921034426.037209699920, 6039542586.3520280050643, 1439720407.3117216736632,
                                 248874557.86205415651146, 31426415.585400194380614, 2876370.6289353724412254,
                                 186056.26539522349504029, 8071.6720023658162106380, 210.82427775157934587251,
                                 2.5066282746310002701649};
// x (x + 1) ... (x + 11), multiplied out.
constexpr double kDenominator[] = {0,       39916800, 120543840, 150917976, 105258076, 45995730, 13339535,
                                   2637558, 357423,   32670,     1925,      66,        1};
constexpr double kTiny = 1e-20;

double lanczos_sum(double x) {
  constexpr size_t kTerms = std::size(kNumerator);
  double numerator = 0;
  double denominator = 0;
  for (size_t i = 0; i < kTerms; ++i) {
    // Horner's rule in 1/x keeps a large x from overflowing.
    numerator = x < 5 ? numerator * x + kNumerator[kTerms - 1 - i] : numerator / x + kNumerator[i];
    denominator = x < 5 ? denominator * x + kDenominator[kTerms - 1 - i] : denominator / x + kDenominator[i];
  }
  return numerator / denominator;
}

// sin(pi x) for a positive x, reduced before pi's rounding error can grow.
double sin_pi(double x) {
  const double turn = std::fmod(x, 2);
  switch (static_cast<int>(std::round(2 * turn))) {
    case 0: return std::sin(std::numbers::pi * turn);
    case 1: return std::cos(std::numbers::pi * (turn - 0.5));
    case 2: return std::sin(std::numbers::pi * (1 - turn));
    case 3: return -std::cos(std::numbers::pi * (turn - 1.5));
    default: return std::sin(std::numbers::pi * (turn - 2));
  }
}

}  // namespace

double gamma(double x) {
  if (std::isnan(x) || x == HUGE_VAL) return x;
  if (x == std::floor(x) && x <= 23) {
    double factorial = 1;
    for (int factor = 2; factor < x; ++factor) factorial *= factor;
    return x > 0 ? factorial : NAN;
  }
  const double size = std::fabs(x);
  if (size < kTiny) return 1 / x;
  if (size > 200) return x < 0 ? -0.0 / sin_pi(size) : HUGE_VAL;
  constexpr double kOffset = kShift - 0.5;
  const double base = size + kOffset;
  const double base_error = size > kOffset ? base - size - kOffset : base - kOffset - size;
  const double correction = base_error * kShift / base;
  // A large power is applied in two halves, so that it does not overflow alone.
  const int halves = size < 140 ? 1 : 2;
  const double power = std::pow(base, halves == 1 ? size - 0.5 : size / 2 - 0.25);
  double result = x < 0 ? -std::numbers::pi / sin_pi(size) / size * std::exp(base) / lanczos_sum(size)
                        : lanczos_sum(size) / std::exp(base);
  result += (x < 0 ? -correction : correction) * result;
  for (int i = 0; i < halves; ++i) result = x < 0 ? result / power : result * power;
  return result;
}

double log_gamma(double x) {
  const double size = std::fabs(x);
  if (!std::isfinite(x)) return size;
  if (x == std::floor(x) && x <= 2) return x > 0 ? 0 : NAN;
  if (size < kTiny) return -std::log(size);
  const double result = std::log(lanczos_sum(size)) - kShift + (size - 0.5) * (std::log(size + kShift - 0.5) - 1);
  constexpr double kLogPi = 1.144729885849400174143427;
  return x > 0 ? result : kLogPi - std::log(std::fabs(sin_pi(size))) - std::log(size) - result;
}

}  // namespace eml::rt::math
