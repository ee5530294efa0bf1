#pragma once

#include <gmp.h>

#include "runtime/core/errors.h"
#include "runtime/numbers/numbers.h"

// Ints of any size, as GMP sees them.
namespace eml::rt {

using Uint128 = unsigned __int128;

// Two GiB of limbs. A larger result is a MemoryError, long before GMP would abort.
inline constexpr size_t kMaxLimbs = size_t{1} << 28;

// Makes GMP's own allocations throw std::bad_alloc. Call it before any GMP function that may allocate.
void prepare_gmp();
extern constinit size_t gmp_failures;  // how many have

// The sign and magnitude of a value that is_int(). It borrows the value's limbs.
class IntView {
 public:
  explicit IntView(Value value) {
    if (value.is_object()) {
      const auto* big = value.as<BigInt>();
      negative_ = big->signed_size < 0;
      size_ = static_cast<size_t>(negative_ ? -big->signed_size : big->signed_size);
      limbs_ = big->limbs();
    } else {
      const int64_t number = value.is_small() ? value.as_small() : int64_t{value.is_true()};
      negative_ = number < 0;
      only_limb_ = static_cast<uint64_t>(negative_ ? -number : number);
      size_ = number != 0 ? 1 : 0;
      limbs_ = &only_limb_;
    }
  }
  IntView(const IntView&) = delete;
  IntView& operator=(const IntView&) = delete;

  const uint64_t* limbs() const { return limbs_; }
  size_t size() const { return size_; }
  mp_size_t count() const { return static_cast<mp_size_t>(size_); }
  bool negative() const { return negative_; }
  bool is_zero() const { return size_ == 0; }
  uint64_t limb(size_t index) const { return index < size_ ? limbs_[index] : 0; }
  Uint128 low_pair() const { return Uint128{limb(1)} << 64 | limb(0); }
  size_t bit_length() const { return size_ == 0 ? 0 : size_ * 64 - std::countl_zero(limbs_[size_ - 1]); }
  mpz_srcptr mpz() const {
    prepare_gmp();
    return mpz_roinit_n(&mpz_, limbs_, negative_ ? -count() : count());
  }

 private:
  const uint64_t* limbs_;
  size_t size_;
  uint64_t only_limb_ = 0;
  bool negative_;
  mutable __mpz_struct mpz_;
};

// An exact int from a magnitude, whose top limbs may be zero.
Ref int_from_limbs(const uint64_t* limbs, size_t size, bool negative);
Ref int_from_pair(Uint128 magnitude, bool negative);

// Room for a result. A long one is computed in the cell that will hold it.
class LimbBuffer {
 public:
  explicit LimbBuffer(size_t size);
  LimbBuffer(const LimbBuffer&) = delete;
  LimbBuffer& operator=(const LimbBuffer&) = delete;

  uint64_t* data() { return limbs_; }
  uint64_t& operator[](size_t index) { return limbs_[index]; }
  Ref finish(bool negative);

 private:
  static constexpr size_t kInlineLimbs = 8;

  Ref cell_;
  uint64_t* limbs_;
  size_t size_;
  uint64_t inline_[kInlineLimbs];
};

// A GMP integer of its own, for operations too rare to deserve the limb layer.
class Mpz {
 public:
  Mpz() {
    prepare_gmp();
    mpz_init(&number_);
  }
  Mpz(const Mpz&) = delete;
  Mpz& operator=(const Mpz&) = delete;
  // A failed allocation has freed the limbs already.
  ~Mpz() {
    if (gmp_failures == earlier_failures_) mpz_clear(&number_);
  }

  mpz_ptr get() { return &number_; }
  Ref to_int() const { return int_from_limbs(mpz_limbs_read(&number_), mpz_size(&number_), number_._mp_size < 0); }

 private:
  __mpz_struct number_{};
  size_t earlier_failures_ = gmp_failures;
};

// Throws std::bad_alloc if an int of this many bits would be too large.
inline void check_bit_count(double bits) {
  if (bits > static_cast<double>(kMaxLimbs) * 64) throw std::bad_alloc();
}

// All of these take values that are is_int().
Ref exact_int(Value value);
Ref int_unary(UnaryOp op, Value value);
Ref int_power_modulo(Value base, Value exponent, Value modulus);
Ref greatest_common_divisor(Value left, Value right);
size_t bits_without_sign(Value value);  // in two's complement
// Two's complement, cut to the length.
void write_int_bytes(Value value, std::span<char> bytes, bool is_little_endian);
Ref int_from_bytes(std::string_view bytes, bool is_little_endian, bool is_signed);
Ref round_int(Value value, Value digits);
int64_t hash_int(Value value);
Result<double> int_to_double(Value value);
// The top 53 bits, correctly rounded, as a fraction in [0.5, 1) and a power of two. It never overflows.
double split_int(Value value, int64_t& exponent);
int compare_int_with_double(Value value, double number);  // `number` is not NaN

// int(value) and float(value) for anything but text, or Value::exhausted() if the type has no such conversion.
Ref number_to_int(Value value);
Ref number_to_float(Value value);
// The real and imaginary parts of an argument that may be any number.
Result<std::pair<double, double>> to_complex(Value value);
// Checks what `__int__`, `__index__`, `__float__` or `__complex__` returned, where the exact type is due.
Status check_conversion(std::initializer_list<Piece> method, Value result, const Type& wanted);
// An argument that CPython takes as a C `int` or `long`, with their overflow errors.
Result<int64_t> to_c_int(Value value);
Result<int64_t> to_c_long(Value value);

[[gnu::cold]] Failure raise_division_by_zero();

}  // namespace eml::rt
