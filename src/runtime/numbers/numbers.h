#pragma once

#include <string_view>

#include "runtime/heap/heap.h"

namespace eml::rt {

// An int outside the small range, or an instance of a subclass of int. GMP's limbs follow it in the same cell.
struct BigInt : Object {
  static constexpr Kind kKind = Kind::BigInt;
  int64_t signed_size;  // the limb count, negated for a negative number

  uint64_t* limbs() { return reinterpret_cast<uint64_t*>(this + 1); }
  const uint64_t* limbs() const { return reinterpret_cast<const uint64_t*>(this + 1); }
};

// A float that does not fit in a Value, or an instance of a subclass of float.
struct Float : Object {
  static constexpr Kind kKind = Kind::Float;
  double value;
};

struct Complex : Object {
  static constexpr Kind kKind = Kind::Complex;
  double real;
  double imaginary;
};

extern constinit Type complex_type;

Ref make_big_int(int64_t number);
Ref make_heap_float(double number);
Ref make_complex(double real, double imaginary);

inline Ref make_int(int64_t number) {
  return Value::fits_small(number) ? Ref::adopt(Value::small(number)) : make_big_int(number);
}
inline Ref make_float(double number) {
  const Value value = Value::try_float(number);
  return value.is_immediate_float() ? Ref::adopt(value) : make_heap_float(number);
}
inline Ref make_bool(bool truth) { return Ref::adopt(Value::boolean(truth)); }

// As isinstance would say, so a bool is an int.
inline bool is_int(Value value) { return value.is_small() || value.is_bool() || value.is<BigInt>(); }
inline bool is_exact_int(Value value) { return value.is_small() || value.is_exactly<BigInt>(); }
inline bool is_float(Value value) { return value.is_immediate_float() || value.is<Float>(); }
inline bool is_exact_float(Value value) { return value.is_immediate_float() || value.is_exactly<Float>(); }
inline double float_value(Value value) {
  return value.is_immediate_float() ? value.as_immediate_float() : value.as<Float>()->value;
}

// A literal's digits, with no sign, prefix or underscore.
Ref int_from_digits(std::string_view digits, int base);

// Arithmetic on two values that are is_int(), and on two doubles, with CPython's errors.
Ref int_binary(BinaryOp op, Value left, Value right);
Ref float_binary(BinaryOp op, double left, double right);
Ref complex_power_of_reals(double base, double exponent);  // a negative float to a fractional power
int compare_ints(Value left, Value right);                 // negative, zero or positive
Ref int_from_double(double number);                        // truncates; fails for infinity and NaN
int64_t hash_double(double number);

inline int64_t hash_small(int64_t number) {
  constexpr int64_t kModulus = (int64_t{1} << 61) - 1;
  const int64_t hash = number > -kModulus && number < kModulus ? number : number % kModulus;
  return hash == -1 ? -2 : hash;
}

bool has_index(Value value);
bool acts_as_number(Value value);  // a complex, or anything that int() or float() takes as a number

// Conversions of arguments. The first three use __index__, and the last __float__ too.
Ref to_index(Value value);
// Past 64 bits: "cannot fit 'int' into an index-sized integer", raised as `overflow`, or clamped if that is null.
Result<int64_t> to_offset(Value value, Type* overflow);
Result<int64_t> to_int64(Value value);  // past 64 bits: "Python int too large to convert to C ssize_t"
Result<double> to_double(Value value);

}  // namespace eml::rt
