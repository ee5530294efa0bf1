#pragma once

#include <compare>
#include <string>
#include <string_view>

#include "runtime/numbers/big_int.h"

namespace eml::rt::decimal {

// An exact int with C++'s operators. One of up to 18 digits takes no memory, and one of up to 38 needs no GMP.
// Nothing here raises: a result that is too large throws std::bad_alloc.
class Whole {
 public:
  Whole(int64_t number = 0) : value_(make_int(number)) {}  // NOLINT(*-explicit-*)
  explicit Whole(Ref exact) : value_(std::move(exact)) {}

  Value value() const { return value_; }
  bool is_small() const { return value_->is_small(); }
  int64_t small() const { return value_->as_small(); }
  bool is_zero() const { return value_.get() == Value::small(0); }
  bool is_odd() const { return ((is_small() ? small() : value_.as<BigInt>()->limbs()[0]) & 1) != 0; }
  int64_t bit_length() const { return static_cast<int64_t>(IntView(value_).bit_length()); }

  friend Whole operator+(const Whole& a, const Whole& b) {
    return a.is_small() && b.is_small() ? Whole(a.small() + b.small()) : apply(BinaryOp::Add, a, b);
  }
  friend Whole operator-(const Whole& a, const Whole& b) {
    return a.is_small() && b.is_small() ? Whole(a.small() - b.small()) : apply(BinaryOp::Subtract, a, b);
  }
  friend Whole operator*(const Whole& a, const Whole& b) {
    int64_t product = 0;
    if (a.is_small() && b.is_small() && !__builtin_mul_overflow(a.small(), b.small(), &product)) return product;
    return apply(BinaryOp::Multiply, a, b);
  }
  // These round down, and the divisor is not zero.
  friend Whole operator/(const Whole& a, const Whole& b) { return apply(BinaryOp::FloorDivide, a, b); }
  friend Whole operator%(const Whole& a, const Whole& b) { return apply(BinaryOp::Modulo, a, b); }
  friend Whole operator<<(const Whole& a, int64_t bits) { return apply(BinaryOp::ShiftLeft, a, bits); }
  friend Whole operator>>(const Whole& a, int64_t bits) { return apply(BinaryOp::ShiftRight, a, bits); }
  friend Whole operator-(const Whole& a) { return Whole(0) - a; }
  friend bool operator==(const Whole& a, const Whole& b) { return (a <=> b) == 0; }
  friend std::strong_ordering operator<=>(const Whole& a, const Whole& b) {
    return a.is_small() && b.is_small() ? a.small() <=> b.small() : compare_ints(a.value_, b.value_) <=> 0;
  }

 private:
  static Whole apply(BinaryOp op, const Whole& a, const Whole& b) { return Whole(int_binary(op, a.value_, b.value_)); }

  Ref value_;
};

// From here on, no argument is negative.

inline constexpr int64_t kWordDigits = 18;  // a small int holds any number of this many
inline constexpr int64_t kPairDigits = 38;

struct TenPowers {
  Uint128 of[kPairDigits + 1];
};
inline constexpr TenPowers kTenPowers = [] {
  TenPowers powers{{1}};
  for (int64_t i = 1; i <= kPairDigits; ++i) powers.of[i] = powers.of[i - 1] * 10;
  return powers;
}();
inline int64_t small_power_of_ten(int64_t exponent) { return static_cast<int64_t>(kTenPowers.of[exponent]); }

Whole large_power_of_ten(int64_t exponent);
inline Whole power_of_ten(int64_t exponent) {
  return exponent <= kWordDigits ? Whole(small_power_of_ten(exponent)) : large_power_of_ten(exponent);
}
inline Whole scaled_up(const Whole& number, int64_t places) {
  return places == 0 || number.is_zero() ? number : number * power_of_ten(places);
}

// Zero has one digit.
int64_t count_many_digits(const Whole& number);
inline int64_t count_digits(const Whole& number) {
  if (!number.is_small()) return count_many_digits(number);
  const int64_t odd = number.small() | 1;
  const int64_t fewer = static_cast<int64_t>(std::bit_width(static_cast<uint64_t>(odd))) * 1233 >> 12;
  return fewer + (odd >= small_power_of_ten(fewer) ? 1 : 0);
}

struct Division {
  Whole quotient;
  Whole remainder;
};
Division divide_large(const Whole& dividend, const Whole& divisor);
inline Division divide_wholes(const Whole& dividend, const Whole& divisor) {
  if (!dividend.is_small() || !divisor.is_small()) return divide_large(dividend, divisor);
  return {dividend.small() / divisor.small(), dividend.small() % divisor.small()};
}

Whole last_digits(const Whole& number, int64_t count);
// Drops up to `limit` zeros from the end of a number that is not zero, and returns how many.
int64_t strip_zeros(Whole& number, int64_t limit);

void append_digits(std::string& out, const Whole& number);
Whole whole_from_digits(std::string_view digits);

}  // namespace eml::rt::decimal
