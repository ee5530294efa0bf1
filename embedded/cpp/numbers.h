// Helpers for translated programs: arithmetic. See core.h for the form.
#pragma once

#include "core.h"

namespace py {

// [Number] <compare> <concepts> <cmath>
// What is an int at some times and a float at others.
struct Number {
  bool is_float = false;
  Int whole;
  double real = 0;

  Number() = default;
  Number(Int from) : whole(from), real(from) {}
  template <std::floating_point T>
  Number(T from) : is_float(true), real(from) {}
  explicit operator double() const { return real; }
  friend Number operator+(Number a, Number b) {
    return a.is_float || b.is_float ? Number(a.real + b.real) : Number(a.whole + b.whole);
  }
  friend Number operator-(Number a, Number b) {
    return a.is_float || b.is_float ? Number(a.real - b.real) : Number(a.whole - b.whole);
  }
  friend Number operator*(Number a, Number b) {
    return a.is_float || b.is_float ? Number(a.real * b.real) : Number(a.whole * b.whole);
  }
  Number operator-() const { return is_float ? Number(-real) : Number(-whole); }
  // Exact, even where the int has no float of its own.
  friend std::partial_ordering operator<=>(Number a, Number b) {
    if (a.real != b.real || (a.is_float && b.is_float)) return a.real <=> b.real;
    if (a.is_float) return a.real >= 0x1p63 ? std::strong_ordering::greater : Int(std::llround(a.real)) <=> b.whole;
    if (b.is_float) return b.real >= 0x1p63 ? std::strong_ordering::less : a.whole <=> Int(std::llround(b.real));
    return a.whole <=> b.whole;
  }
  friend bool operator==(Number a, Number b) { return std::is_eq(a <=> b); }
};

// [zero_division]
[[noreturn]] inline void zero_division() { fail(ZeroDivisionError, "division by zero"); }

// [magnitude]
inline std::uint64_t magnitude(Int a) { return a < 0 ? 0 - static_cast<std::uint64_t>(a.value) : a.value; }

// [divide] <cmath>
inline double divide(double a, double b) {
  if (b == 0) zero_division();
  return a / b;
}
inline double divide(Int a, Int b) {
  const std::uint64_t top = magnitude(a), bottom = magnitude(b);
  if (top == 0 || bottom == 0 || (top | bottom) >> 53 == 0) return divide(double(a), double(b));
  // Long division, so that the quotient is rounded only once.
  std::uint64_t quotient = top / bottom, rest = top % bottom;
  int exponent = 0;
  for (; quotient >> 60 == 0; --exponent) {
    rest *= 2;
    quotient = quotient * 2 + (rest >= bottom);
    if (rest >= bottom) rest -= bottom;
  }
  const double size = std::ldexp(static_cast<double>(quotient | (rest != 0)), exponent);
  return (a < 0) == (b < 0) ? size : -size;
}
// [divide Number]
inline double divide(Number a, Number b) {
  return a.is_float || b.is_float ? divide(a.real, b.real) : divide(a.whole, b.whole);
}

// [mod]
inline Int mod(Int a, Int b) {
  if (a >= 0 && b > 0) [[likely]]
    return static_cast<std::uint64_t>(a.value) % static_cast<std::uint64_t>(b.value);
  if (b == 0) zero_division();
  const std::int64_t rest = b == -1 ? 0 : a.value % b.value;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b.value : rest;
}

// [Wide] <concepts> <cstdint>
// Arithmetic on its way to `%` or `&`, which may pass 64 bits until it gets there.
struct Wide {
  __extension__ __int128 value;

  Wide(Int from) : value(from.value) {}
  template <std::integral T>
  Wide(T from) : value(from) {}
  bool fits() const { return value == static_cast<std::int64_t>(value); }
  Int narrowed() const {
    if (!fits()) overflow();
    return static_cast<std::int64_t>(value);
  }
  friend Wide operator+(Wide a, Wide b) {
    if (__builtin_add_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
  friend Wide operator-(Wide a, Wide b) {
    if (__builtin_sub_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
  friend Wide operator*(Wide a, Wide b) {
    if (__builtin_mul_overflow(a.value, b.value, &a.value)) overflow();
    return a;
  }
};
// [mod Wide]
inline Int mod(std::same_as<Wide> auto a, Int b) {
  if (b == 0) zero_division();
  if (!a.fits()) a.value = b == -1 ? 0 : a.value % b.value;
  return mod(a.narrowed(), b);
}
// [masked]
inline Int masked(Wide a, Wide b) {
  a.value &= b.value;
  return a.narrowed();
}

// [float_mod] <cmath>
inline double float_mod(double a, double b) {
  if (b == 0) zero_division();
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}
// [number_mod]
inline Number number_mod(Number a, Number b) {
  return a.is_float || b.is_float ? Number(float_mod(a.real, b.real)) : Number(mod(a.whole, b.whole));
}

// [floor_div]
inline Int floor_div(Int a, Int b) {
  if (b == 0) zero_division();
  if (b == -1) return -a;
  return a.value / b.value - (a.value % b.value != 0 && (a < 0) != (b < 0));
}
// [float_floor_div] <cmath>
inline double float_floor_div(double a, double b) {
  if (b == 0) zero_division();
  const double rest = std::fmod(a, b);
  const double near = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0) ? 1 : 0);
  if (near == 0) return std::copysign(0.0, a / b);
  return near - std::floor(near) > 0.5 ? std::floor(near) + 1 : std::floor(near);
}
// [number_floor_div]
inline Number number_floor_div(Number a, Number b) {
  return a.is_float || b.is_float ? Number(float_floor_div(a.real, b.real)) : Number(floor_div(a.whole, b.whole));
}

// [opaque]
// Keeps the compiler from working out a result itself, which it might round differently from the C library.
inline double opaque(double value) {
  const volatile double copy = value;
  return copy;
}

// [power]
inline Int power(Int base, Int exponent) {
  Int result = 1;
  for (std::int64_t left = exponent.value; left > 0; left /= 2) {
    if (left % 2) result = result * base;
    if (left > 1) base = base * base;
  }
  return result;
}
// [float_power] <cmath>
inline double float_power(double base, double exponent) {
  const double result = std::pow(base, opaque(exponent));
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) return result;
  if (base == 0) fail(ZeroDivisionError, "zero to a negative power");
  if (std::isnan(result)) stop("NotImplementedError", "the power is a complex number");
  fail(OverflowError, "(34, 'Numerical result out of range')");
}
// [number_power]
inline Number number_power(Number a, Number b) {
  return a.is_float || b.is_float || b.whole < 0 ? Number(float_power(a.real, b.real))
                                                 : Number(power(a.whole, b.whole));
}

// [as_int]
inline Int as_int(Number a) {
  if (a.is_float) stop("NotImplementedError", "a float came where the translation needs an int");
  return a.whole;
}

// [shift_left]
inline Int shift_left(Int a, Int places) {
  if (places < 0) fail(ValueError, "negative shift count");
  if (a == 0) return 0;
  if (places > 63 || (a.value << places.value) >> places.value != a.value) overflow();
  return a.value << places.value;
}
// [shift_right]
inline Int shift_right(Int a, Int places) {
  if (places < 0) fail(ValueError, "negative shift count");
  return a.value >> (places > 63 ? 63 : places.value);
}

// [abs] <cmath>
inline Int abs(Int a) { return a < 0 ? -a : a; }
inline double abs(double a) { return std::fabs(a); }
// [abs Number]
inline Number abs(Number a) { return a.is_float ? Number(abs(a.real)) : Number(abs(a.whole)); }

// [to_int] <cmath>
inline Int to_int(double a) {
  if (std::isnan(a)) fail(ValueError, "cannot convert float NaN to integer");
  if (std::isinf(a)) fail(OverflowError, "cannot convert float infinity to integer");
  if (a >= 0x1p63 || a < -0x1p63) overflow();
  return static_cast<std::int64_t>(a);
}
// [to_int Number]
inline Int to_int(Number a) { return a.is_float ? to_int(a.real) : a.whole; }

// [rounded]
inline Int rounded(Number a) { return a.is_float ? to_int(std::nearbyint(a.real)) : a.whole; }
// [rounded_down]
inline Int rounded_down(Number a) { return a.is_float ? to_int(std::floor(a.real)) : a.whole; }
// [rounded_up]
inline Int rounded_up(Number a) { return a.is_float ? to_int(std::ceil(a.real)) : a.whole; }
// [rounded_to] <cmath> <cstdio> <cstdlib>
inline double rounded_to(double a, Int places) {
  if (!std::isfinite(a) || places > 330) return a;
  std::string digits(700, '\0');
  std::snprintf(digits.data(), digits.size(), "%.*f", static_cast<int>(places.value), a);
  return std::strtod(digits.c_str(), nullptr);
}
// [rounded_to Number]
inline Number rounded_to(Number a, Int places) { return a.is_float ? Number(rounded_to(a.real, places)) : a; }

// [gcd]
inline Int gcd(Int a, Int b) {
  while (b != 0) a = std::exchange(b, mod(a, b));
  return abs(a);
}

// [min]
template <class T>
T min(T a, T b) {
  return b < a ? b : a;
}
// [max]
template <class T>
T max(T a, T b) {
  return b > a ? b : a;
}

// [Sum] <cmath>
// Python's `sum`, which keeps what each float addition rounds off and adds it at the end.
class Sum {
 public:
  explicit Sum(Number start) : total_(start) {}
  void operator+=(Number item) {
    const Number before = std::exchange(total_, total_ + item);
    if (!before.is_float) return;
    lost_ += std::fabs(before.real) >= std::fabs(item.real) ? (before.real - total_.real) + item.real
                                                            : (item.real - total_.real) + before.real;
  }
  Number result() const { return lost_ != 0 && std::isfinite(lost_) ? Number(total_.real + lost_) : total_; }

 private:
  Number total_;
  double lost_ = 0;
};

// [float_text] <charconv> <cmath> <cstdlib> <string>
// The shortest digits that read back as the same float.
inline std::string float_text(double a) {
  if (!std::isfinite(a)) return std::isnan(a) ? "nan" : a < 0 ? "-inf" : "inf";
  const bool is_plain = a == 0 || (std::fabs(a) >= 1e-4 && std::fabs(a) < 1e16);
  std::string text(32, '\0');
  const auto style = is_plain ? std::chars_format::fixed : std::chars_format::scientific;
  text.resize(std::to_chars(text.data(), text.data() + text.size(), a, style).ptr - text.data());
  return is_plain && text.find('.') == std::string::npos ? text + ".0" : text;
}

// [outside_domain]
[[noreturn]] inline void outside_domain(const char* expected, double a) {
  throw Error(ValueError, std::string("expected ") + expected + ", got " + float_text(a));
}
// [math_sqrt] <cmath>
inline double math_sqrt(double a) {
  if (a < 0) outside_domain("a nonnegative input", a);
  return std::sqrt(a);
}
// [math_exp] <cmath>
inline double math_exp(double a) {
  const double result = std::exp(opaque(a));
  if (std::isinf(result) && std::isfinite(a)) fail(OverflowError, "math range error");
  return result;
}
// [positive_input]
inline double positive_input(Number a) {
  if (a.real <= 0 && !a.is_float) fail(ValueError, "expected a positive input");
  if (a.real <= 0) outside_domain("a positive input", a.real);
  return opaque(a.real);
}
// [math_log]
inline double math_log(Number a) { return std::log(positive_input(a)); }
// [math_log2]
inline double math_log2(Number a) { return std::log2(positive_input(a)); }
// [math_log10]
inline double math_log10(Number a) { return std::log10(positive_input(a)); }
// [finite_input] <cmath>
inline double finite_input(double a) {
  if (std::isinf(a)) outside_domain("a finite input", a);
  return opaque(a);
}
// [math_sin]
inline double math_sin(double a) { return std::sin(finite_input(a)); }
// [math_cos]
inline double math_cos(double a) { return std::cos(finite_input(a)); }
// [math_tan]
inline double math_tan(double a) { return std::tan(finite_input(a)); }
// [math_atan] <cmath>
inline double math_atan(double a) { return std::atan(opaque(a)); }
// [math_atan2] <cmath>
inline double math_atan2(double y, double x) { return std::atan2(opaque(y), x); }
// [math_tanh] <cmath>
inline double math_tanh(double a) { return std::tanh(opaque(a)); }
// [is_nan] <cmath>
inline bool is_nan(double a) { return std::isnan(a); }
// [is_inf] <cmath>
inline bool is_inf(double a) { return std::isinf(a); }
// [infinity] <cmath>
inline constexpr double infinity = HUGE_VAL;

// [Span] <algorithm> <optional>
// The places that a slice picks from `size` items.
struct Span {
  using Bound = std::optional<Int>;
  std::int64_t first, step, count;

  Span(std::int64_t size, Bound from, Bound to, Int by) : step(std::clamp(by.value, -size - 1, size + 1)) {
    if (step == 0) fail(ValueError, "slice step cannot be zero");
    const std::int64_t low = step < 0 ? -1 : 0, high = size + low;
    const auto place = [&](Int at) { return std::clamp(at < 0 ? at.value + size : at.value, low, high); };
    first = from ? place(*from) : step < 0 ? high : low;
    const std::int64_t last = to ? place(*to) : step < 0 ? low : high;
    const std::int64_t distance = step < 0 ? first - last : last - first;
    count = distance > 0 ? (distance - 1) / (step < 0 ? -step : step) + 1 : 0;
  }
};

// [position]
inline std::size_t position(Int at, std::size_t size, const char* complaint) {
  auto place = static_cast<std::size_t>(at.value);
  if (place < size) [[likely]]
    return place;
  if (at >= 0 || (place += size) >= size) fail(IndexError, complaint);
  return place;
}

// [total_size]
inline std::size_t total_size(std::size_t size, Int times) {
  if (times <= 0) return 0;
  if (size > (std::size_t{1} << 48) / times.value) stop("MemoryError", "");
  return size * times.value;
}

}  // namespace py
