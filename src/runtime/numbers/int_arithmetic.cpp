#include <algorithm>
#include <cmath>

#include "runtime/containers/sequences.h"
#include "runtime/core/errors.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt {
namespace {

// a + b, where b counts as having the given sign.
Ref add(const IntView& a, const IntView& b, bool b_negative) {
  const bool same_sign = a.negative() == b_negative;
  if (a.size() <= 2 && b.size() <= 2) {
    const Uint128 x = a.low_pair();
    const Uint128 y = b.low_pair();
    if (!same_sign) return x >= y ? int_from_pair(x - y, a.negative()) : int_from_pair(y - x, b_negative);
    if (x + y >= x) return int_from_pair(x + y, b_negative);
  }
  const bool a_leads =
      a.size() != b.size() ? a.size() > b.size() : same_sign || mpn_cmp(a.limbs(), b.limbs(), a.count()) >= 0;
  const IntView& large = a_leads ? a : b;
  const IntView& little = a_leads ? b : a;
  LimbBuffer result(large.size() + 1);
  result[large.size()] = same_sign
                             ? mpn_add(result.data(), large.limbs(), large.count(), little.limbs(), little.count())
                             : mpn_sub(result.data(), large.limbs(), large.count(), little.limbs(), little.count());
  return result.finish(a_leads ? a.negative() : b_negative);
}

Ref multiply(const IntView& a, const IntView& b) {
  const bool negative = a.negative() != b.negative();
  const IntView& large = a.size() >= b.size() ? a : b;
  const IntView& little = a.size() >= b.size() ? b : a;
  if (large.size() <= 1 || little.is_zero()) return int_from_pair(Uint128{a.limb(0)} * b.limb(0), negative);
  if (Uint128 product = 0; large.size() == 2 && !__builtin_mul_overflow(a.low_pair(), b.low_pair(), &product)) {
    return int_from_pair(product, negative);
  }
  LimbBuffer result(a.size() + b.size());
  if (little.size() == 1) {
    result[large.size()] = mpn_mul_1(result.data(), large.limbs(), large.count(), little.limb(0));
  } else if (prepare_gmp(); a.limbs() == b.limbs()) {
    mpn_sqr(result.data(), a.limbs(), a.count());
  } else {
    mpn_mul(result.data(), large.limbs(), large.count(), little.limbs(), little.count());
  }
  return result.finish(negative);
}

Ref select_division_result(BinaryOp op, Ref quotient, Ref remainder) {
  if (op == BinaryOp::DivMod) return make_tuple({quotient, remainder});
  return op == BinaryOp::Modulo ? std::move(remainder) : std::move(quotient);
}

Ref divide_pairs(BinaryOp op, const IntView& a, const IntView& b) {
  const Uint128 x = a.low_pair();
  const Uint128 y = b.low_pair();
  const bool opposite = a.negative() != b.negative();
  if (op == BinaryOp::Modulo && !opposite) return int_from_pair((y & (y - 1)) == 0 ? x & (y - 1) : x % y, b.negative());
  Uint128 quotient = x / y;
  Uint128 remainder = x - quotient * y;
  if (opposite && remainder != 0) {
    ++quotient;
    remainder = y - remainder;
  }
  if (op == BinaryOp::FloorDivide) return int_from_pair(quotient, opposite);
  return select_division_result(op, int_from_pair(quotient, opposite), int_from_pair(remainder, b.negative()));
}

// The quotient rounds toward minus infinity, and the remainder has the divisor's sign.
Ref divide(BinaryOp op, const IntView& a, const IntView& b) {
  if (b.is_zero()) return raise_division_by_zero();
  if (a.size() <= 2 && b.size() <= 2) return divide_pairs(op, a, b);
  const bool opposite = a.negative() != b.negative();
  if (op == BinaryOp::Modulo && b.size() == 1) {
    const uint64_t rest = mpn_mod_1(a.limbs(), a.count(), b.limb(0));
    return int_from_pair(opposite && rest != 0 ? b.limb(0) - rest : rest, b.negative());
  }
  const size_t quotient_size = a.size() >= b.size() ? a.size() - b.size() + 1 : 0;
  LimbBuffer quotient(quotient_size + 1);
  LimbBuffer remainder(b.size());
  quotient[quotient_size] = 0;
  if (quotient_size == 0) {
    for (size_t i = 0; i < b.size(); ++i) remainder[i] = a.limb(i);
  } else {
    prepare_gmp();
    mpn_tdiv_qr(quotient.data(), remainder.data(), 0, a.limbs(), a.count(), b.limbs(), b.count());
  }
  if (opposite && mpn_zero_p(remainder.data(), b.count()) == 0) {
    mpn_add_1(quotient.data(), quotient.data(), static_cast<mp_size_t>(quotient_size + 1), 1);
    mpn_sub_n(remainder.data(), b.limbs(), remainder.data(), b.count());
  }
  if (op == BinaryOp::Modulo) return remainder.finish(b.negative());
  return select_division_result(op, quotient.finish(opposite), remainder.finish(b.negative()));
}

// |a << a_shift| / |b << b_shift|, which fits a limb, with its last bit set if anything remains.
uint64_t scaled_quotient(const IntView& a, uint64_t a_shift, const IntView& b, uint64_t b_shift) {
  if (a.bit_length() + a_shift <= 128 && b.bit_length() + b_shift <= 128) {
    const Uint128 dividend = a.low_pair() << a_shift;
    const Uint128 divisor = b.low_pair() << b_shift;
    const Uint128 quotient = dividend / divisor;
    return static_cast<uint64_t>(quotient) | uint64_t{quotient * divisor != dividend};
  }
  Mpz dividend;
  Mpz divisor;
  mpz_mul_2exp(dividend.get(), a.mpz(), a_shift);
  mpz_mul_2exp(divisor.get(), b.mpz(), b_shift);
  Mpz whole;
  Mpz rest;
  mpz_tdiv_qr(whole.get(), rest.get(), dividend.get(), divisor.get());
  return mpz_get_ui(whole.get()) | uint64_t{mpz_size(rest.get()) != 0};
}

// The double nearest to |a| / |b|, rounded once.
double nearest_quotient(const IntView& a, const IntView& b) {
  constexpr int64_t kDigits = 53;
  constexpr int64_t kLeastExponent = -1021;
  if (a.bit_length() <= kDigits && b.bit_length() <= kDigits) {
    return static_cast<double>(a.limb(0)) / static_cast<double>(b.limb(0));
  }
  const int64_t difference = static_cast<int64_t>(a.bit_length()) - static_cast<int64_t>(b.bit_length());
  if (a.is_zero() || difference < kLeastExponent - kDigits - 2) return 0;
  if (difference > 1025) return HUGE_VAL;
  // Scaling leaves two or three bits beyond those that the result keeps.
  const int64_t scale = std::max(difference, kLeastExponent) - kDigits - 2;
  uint64_t bits = scaled_quotient(a, std::max<int64_t>(-scale, 0), b, std::max<int64_t>(scale, 0));
  const int64_t spare = std::max<int64_t>(std::bit_width(bits), kLeastExponent - scale) - kDigits;
  const uint64_t half = uint64_t{1} << (spare - 1);
  if ((bits & half) != 0 && (bits & (3 * half - 1)) != 0) bits += half;
  return std::ldexp(static_cast<double>(bits & ~(2 * half - 1)), static_cast<int>(scale));
}

Ref true_divide(const IntView& a, const IntView& b) {
  if (b.is_zero()) return raise_division_by_zero();
  const double magnitude = nearest_quotient(a, b);
  if (std::isinf(magnitude)) return raise(overflow_error, {"integer division result too large for a float"});
  return make_float(a.negative() != b.negative() ? -magnitude : magnitude);
}

Ref shift_left(const IntView& a, const IntView& b) {
  if (a.is_zero()) return Value::small(0);
  if (b.bit_length() > 63) return raise(overflow_error, {"too many digits in integer"});
  if (a.bit_length() + b.limb(0) <= 128) return int_from_pair(a.low_pair() << b.limb(0), a.negative());
  const size_t whole = b.limb(0) / 64;
  const auto bits = static_cast<unsigned>(b.limb(0) % 64);
  LimbBuffer result(whole + a.size() + 1);
  std::fill_n(result.data(), whole, 0);
  if (bits == 0) std::copy_n(a.limbs(), a.size(), result.data() + whole);
  result[whole + a.size()] = bits == 0 ? 0 : mpn_lshift(result.data() + whole, a.limbs(), a.count(), bits);
  return result.finish(a.negative());
}

Ref shift_right(const IntView& a, const IntView& b) {
  if (b.size() > 1 || b.limb(0) >= a.bit_length()) return Value::small(a.negative() ? -1 : 0);
  if (a.size() <= 2) {
    const Uint128 x = a.low_pair();
    return int_from_pair(a.negative() ? ((x - 1) >> b.limb(0)) + 1 : x >> b.limb(0), a.negative());
  }
  const size_t whole = b.limb(0) / 64;
  const auto bits = static_cast<unsigned>(b.limb(0) % 64);
  const size_t size = a.size() - whole;
  LimbBuffer result(size + 1);
  result[size] = 0;
  if (bits == 0) {
    std::copy_n(a.limbs() + whole, size, result.data());
  } else {
    mpn_rshift(result.data(), a.limbs() + whole, static_cast<mp_size_t>(size), bits);
  }
  if (a.negative() && mpn_scan1(a.limbs(), 0) < b.limb(0)) {
    mpn_add_1(result.data(), result.data(), static_cast<mp_size_t>(size + 1), 1);
  }
  return result.finish(a.negative());
}

template <class T>
T apply_bits(BinaryOp op, T x, T y) {
  if (op == BinaryOp::And) return x & y;
  return op == BinaryOp::Or ? x | y : x ^ y;
}

Ref bitwise(BinaryOp op, const IntView& a, const IntView& b) {
  const bool negative = apply_bits<unsigned>(op, a.negative(), b.negative()) != 0;
  if (a.size() <= 2 && b.size() <= 2) {
    const Uint128 bits =
        apply_bits(op, a.negative() ? -a.low_pair() : a.low_pair(), b.negative() ? -b.low_pair() : b.low_pair());
    if (!negative || bits != 0) return int_from_pair(negative ? -bits : bits, negative);
  }
  if (!a.negative() && !b.negative()) {
    const size_t size = op == BinaryOp::And ? std::min(a.size(), b.size()) : std::max(a.size(), b.size());
    LimbBuffer result(size);
    for (size_t i = 0; i < size; ++i) result[i] = apply_bits(op, a.limb(i), b.limb(i));
    return result.finish(false);
  }
  Mpz result;
  if (op == BinaryOp::And) {
    mpz_and(result.get(), a.mpz(), b.mpz());
  } else {
    (op == BinaryOp::Or ? mpz_ior : mpz_xor)(result.get(), a.mpz(), b.mpz());
  }
  return result.to_int();
}

// False if the power does not fit.
bool power_in_pair(Uint128 base, uint64_t exponent, Uint128& result) {
  for (result = 1;;) {
    if ((exponent & 1) != 0 && __builtin_mul_overflow(result, base, &result)) return false;
    exponent >>= 1;
    if (exponent == 0) return true;
    if (__builtin_mul_overflow(base, base, &base)) return false;
  }
}

Ref power(Value left, Value right) {
  const IntView a(left);
  const IntView b(right);
  if (b.negative()) {
    const double base = EML_TRY(int_to_double(left));
    return float_binary(BinaryOp::Power, base, EML_TRY(int_to_double(right)));
  }
  const bool negative = a.negative() && (b.limb(0) & 1) != 0;
  if (b.is_zero()) return Value::small(1);
  if (a.bit_length() <= 1) return int_from_pair(a.limb(0), negative);
  if (b.size() > 1) throw std::bad_alloc();
  if (Uint128 pair = 0; a.size() <= 2 && power_in_pair(a.low_pair(), b.limb(0), pair)) {
    return int_from_pair(pair, negative);
  }
  check_bit_count(static_cast<double>(a.bit_length()) * static_cast<double>(b.limb(0)));
  Mpz result;
  mpz_pow_ui(result.get(), a.mpz(), b.limb(0));
  return result.to_int();
}

uint64_t power_modulo_limb(uint64_t base, uint64_t exponent, uint64_t modulus) {
  const auto multiply_modulo = [modulus](uint64_t x, uint64_t y) {
    return modulus >> 32 == 0 ? x * y % modulus : static_cast<uint64_t>(Uint128{x} * y % modulus);
  };
  uint64_t result = 1 % modulus;
  for (base %= modulus; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = multiply_modulo(result, base);
    base = multiply_modulo(base, base);
  }
  return result;
}

// Stein's algorithm, after one division for operands of very different sizes. Neither is zero.
uint64_t limb_gcd(uint64_t a, uint64_t b) {
  if (a < b) std::swap(a, b);
  a %= b;
  if (a == 0) return b;
  const int twos = std::countr_zero(a | b);
  a >>= std::countr_zero(a);
  b >>= std::countr_zero(b);
  while (a != b) {
    const int zeros = std::countr_zero(a - b);
    const uint64_t least = std::min(a, b);
    a = (std::max(a, b) - least) >> zeros;
    b = least;
  }
  return a << twos;
}

}  // namespace

Ref int_binary(BinaryOp op, Value left, Value right) {
  const IntView a(left);
  const IntView b(right);
  switch (op) {
    case BinaryOp::Add: return add(a, b, b.negative());
    case BinaryOp::Subtract: return add(a, b, !b.negative());
    case BinaryOp::Multiply: return multiply(a, b);
    case BinaryOp::TrueDivide: return true_divide(a, b);
    case BinaryOp::FloorDivide:
    case BinaryOp::Modulo:
    case BinaryOp::DivMod: return divide(op, a, b);
    case BinaryOp::Power: return power(left, right);
    case BinaryOp::ShiftLeft:
    case BinaryOp::ShiftRight:
      if (b.negative()) return raise(value_error, {"negative shift count"});
      return op == BinaryOp::ShiftLeft ? shift_left(a, b) : shift_right(a, b);
    case BinaryOp::And:
    case BinaryOp::Or:
    case BinaryOp::Xor:
      if (left.is_bool() && right.is_bool()) return make_bool(apply_bits(op, a.limb(0), b.limb(0)) != 0);
      return bitwise(op, a, b);
    default: return Value::not_implemented();
  }
}

Ref int_unary(UnaryOp op, Value value) {
  if (op == UnaryOp::Invert) return int_binary(BinaryOp::Subtract, Value::small(-1), value);
  const IntView view(value);
  if (op == UnaryOp::Positive || (op == UnaryOp::Absolute && !view.negative())) return exact_int(value);
  return int_from_limbs(view.limbs(), view.size(), !view.negative());
}

Ref int_power_modulo(Value base, Value exponent, Value modulus) {
  const IntView a(base);
  const IntView e(exponent);
  const IntView m(modulus);
  if (m.is_zero()) return raise(value_error, {"pow() 3rd argument cannot be 0"});
  if (m.bit_length() == 1) return Value::small(0);
  if (a.size() <= 1 && e.size() <= 1 && m.size() == 1 && !a.negative() && !e.negative() && !m.negative()) {
    return int_from_pair(power_modulo_limb(a.limb(0), e.limb(0), m.limb(0)), false);
  }
  Mpz result;
  if (e.negative() && mpz_invert(result.get(), a.mpz(), m.mpz()) == 0) {
    return raise(value_error, {"base is not invertible for the given modulus"});
  }
  mpz_powm(result.get(), a.mpz(), e.mpz(), m.mpz());
  if (m.negative() && mpz_size(result.get()) != 0) mpz_add(result.get(), result.get(), m.mpz());
  return result.to_int();
}

Ref greatest_common_divisor(Value left, Value right) {
  const IntView a(left);
  const IntView b(right);
  if (a.size() < b.size()) return greatest_common_divisor(right, left);
  if (b.is_zero()) return int_unary(UnaryOp::Absolute, left);
  if (a.size() == 1) return int_from_pair(limb_gcd(a.limb(0), b.limb(0)), false);
  if (a.size() == 2) {
    Uint128 larger = std::max(a.low_pair(), b.low_pair());
    Uint128 smaller = std::min(a.low_pair(), b.low_pair());
    while (smaller != 0 && larger >> 64 != 0) larger = std::exchange(smaller, larger % smaller);
    return int_from_pair(
        smaller == 0 ? larger : limb_gcd(static_cast<uint64_t>(larger), static_cast<uint64_t>(smaller)), false);
  }
  if (b.size() == 1) return int_from_pair(mpn_gcd_1(a.limbs(), a.count(), b.limb(0)), false);
  Mpz result;
  mpz_gcd(result.get(), a.mpz(), b.mpz());
  return result.to_int();
}

Ref round_int(Value value, Value digits) {
  const IntView places(digits);
  if (!places.negative()) return exact_int(value);
  if (places.size() > 1 || places.limb(0) > IntView(value).bit_length()) return Value::small(0);
  const Ref unit = EML_TRY(power(Value::small(10), int_from_pair(places.limb(0), false)));
  const Ref parts = EML_TRY(int_binary(BinaryOp::DivMod, value, unit));
  const Value quotient = parts.as<Tuple>()->items()[0];
  const Value remainder = parts.as<Tuple>()->items()[1];
  const int order = compare_ints(int_binary(BinaryOp::Add, remainder, remainder), unit);
  const bool upward = order > 0 || (order == 0 && (IntView(quotient).limb(0) & 1) != 0);
  return int_binary(BinaryOp::Multiply, int_binary(BinaryOp::Add, quotient, Value::small(upward ? 1 : 0)), unit);
}

}  // namespace eml::rt
