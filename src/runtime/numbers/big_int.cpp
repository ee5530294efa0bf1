#include "runtime/numbers/big_int.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "runtime/core/errors.h"
#include "runtime/core/operations.h"
#include "runtime/strings/str.h"

namespace eml::rt {
namespace {

BigInt* allocate_big_int(size_t size) {
  if (size > kMaxLimbs) throw std::bad_alloc();
  return allocate<BigInt>(int_type, size * sizeof(uint64_t));
}

int64_t signed_size(size_t size, bool negative) {
  return negative ? -static_cast<int64_t>(size) : static_cast<int64_t>(size);
}

bool fits_int64(const IntView& view) {
  return view.size() <= 1 && view.limb(0) <= uint64_t{INT64_MAX} + (view.negative() ? 1 : 0);
}

int64_t low_int64(const IntView& view) {
  return static_cast<int64_t>(view.negative() ? 0 - view.limb(0) : view.limb(0));
}

Result<int64_t> to_machine_int(Value value, std::string_view c_type, int64_t largest) {
  const Ref index = EML_TRY(to_index(value));
  const IntView view(index);
  const int64_t number = low_int64(view);
  if (fits_int64(view) && number <= largest && number >= -largest - 1) return number;
  return raise(overflow_error, {"Python int too large to convert to C ", c_type});
}

// Calls a conversion method that must return an int. Value::exhausted() if there is none.
Ref call_int_method(Value value, Str* name) {
  Ref method = EML_TRY(find_special(value, name));
  if (method->is_exhausted()) return method;
  const Ref result = EML_TRY(call(method, {}));
  EML_TRY(check_conversion({name}, result, int_type));
  return exact_int(result);
}

}  // namespace

Failure raise_division_by_zero() { return raise(zero_division_error, {"division by zero"}); }

Status check_conversion(std::initializer_list<Piece> method, Value result, const Type& wanted) {
  if (type_of(result) == &wanted) return Ok{};
  const std::string fault =
      join_pieces({join_pieces(method), " returned non-", wanted.spec.name, " (type ", type_name(result), ")"});
  if (!is_instance(result, wanted)) return raise(type_error, {fault});
  return warn("DeprecationWarning",
              {fault, ".  The ability to return an instance of a strict subclass of ", wanted.spec.name,
               " is deprecated, and may be removed in a future version of Python."});
}

Ref int_from_pair(Uint128 magnitude, bool negative) {
  const auto low = static_cast<uint64_t>(magnitude);
  const auto high = static_cast<uint64_t>(magnitude >> 64);
  if (high == 0 && low <= uint64_t{Value::kMaxInt} + (negative ? 1 : 0)) {
    return Ref::adopt(Value::small(negative ? -static_cast<int64_t>(low) : static_cast<int64_t>(low)));
  }
  BigInt* big = allocate_big_int(high != 0 ? 2 : 1);
  big->limbs()[0] = low;
  if (high != 0) big->limbs()[1] = high;
  big->signed_size = signed_size(high != 0 ? 2 : 1, negative);
  return Ref::adopt(big);
}

Ref int_from_limbs(const uint64_t* limbs, size_t size, bool negative) {
  while (size > 0 && limbs[size - 1] == 0) --size;
  if (size == 0) return Value::small(0);
  if (size <= 2) return int_from_pair(Uint128{size == 2 ? limbs[1] : 0} << 64 | limbs[0], negative);
  BigInt* big = allocate_big_int(size);
  std::copy_n(limbs, size, big->limbs());
  big->signed_size = signed_size(size, negative);
  return Ref::adopt(big);
}

Ref make_big_int(int64_t number) {
  const auto bits = static_cast<uint64_t>(number);
  return int_from_pair(number < 0 ? 0 - bits : bits, number < 0);
}

LimbBuffer::LimbBuffer(size_t size) : limbs_(inline_), size_(size) {
  if (size <= kInlineLimbs) return;
  cell_ = Ref::adopt(allocate_big_int(size));
  limbs_ = cell_.as<BigInt>()->limbs();
}

Ref LimbBuffer::finish(bool negative) {
  size_t used = size_;
  while (used > 0 && limbs_[used - 1] == 0) --used;
  if (!cell_ || used * 2 < size_) return int_from_limbs(limbs_, used, negative);
  cell_.as<BigInt>()->signed_size = signed_size(used, negative);
  return std::move(cell_);
}

Ref exact_int(Value value) {
  if (value.is_small() || value.is_exactly<BigInt>()) return value;
  const IntView view(value);
  return int_from_limbs(view.limbs(), view.size(), view.negative());
}

int compare_ints(Value left, Value right) {
  const IntView a(left);
  const IntView b(right);
  if (a.negative() != b.negative()) return a.negative() ? -1 : 1;
  int order = a.size() < b.size() ? -1 : 1;
  if (a.size() == b.size()) order = mpn_cmp(a.limbs(), b.limbs(), a.count());
  return a.negative() ? -order : order;
}

int compare_int_with_double(Value value, double number) {
  constexpr int64_t kExact = int64_t{1} << 53;
  if (!value.is_small() || std::abs(value.as_small()) > kExact) return mpz_cmp_d(IntView(value).mpz(), number);
  const auto converted = static_cast<double>(value.as_small());
  return static_cast<int>(converted > number) - static_cast<int>(converted < number);
}

int64_t hash_int(Value value) {
  if (value.is_small()) return hash_small(value.as_small());
  const IntView view(value);
  if (view.is_zero()) return 0;
  constexpr uint64_t kModulus = (uint64_t{1} << 61) - 1;
  const auto residue = static_cast<int64_t>(view.size() <= 2 ? view.low_pair() % kModulus
                                                             : mpn_mod_1(view.limbs(), view.count(), kModulus));
  return hash_small(view.negative() ? -residue : residue);
}

double split_int(Value value, int64_t& exponent) {
  const IntView view(value);
  exponent = 0;
  if (view.is_zero()) return 0;
  const size_t size = view.size();
  const int leading = std::countl_zero(view.limb(size - 1));
  const Uint128 top = (Uint128{view.limb(size - 1)} << 64 | (size > 1 ? view.limb(size - 2) : 0)) << leading;
  // Any lower bit decides a tie, so it is folded into the last bit kept.
  const bool inexact = static_cast<uint64_t>(top) != 0 || (size > 2 && mpn_zero_p(view.limbs(), view.count() - 2) == 0);
  int scale = 0;
  const double fraction = std::frexp(static_cast<double>(static_cast<uint64_t>(top >> 64) | uint64_t{inexact}), &scale);
  exponent = static_cast<int64_t>(view.bit_length()) - 64 + scale;
  return view.negative() ? -fraction : fraction;
}

Result<double> int_to_double(Value value) {
  if (value.is_small()) return static_cast<double>(value.as_small());
  if (const IntView view(value); view.size() == 1)
    return static_cast<double>(view.limb(0)) * (view.negative() ? -1 : 1);
  int64_t exponent = 0;
  const double fraction = split_int(value, exponent);
  if (exponent > std::numeric_limits<double>::max_exponent) {
    return raise(overflow_error, {"int too large to convert to float"});
  }
  return std::ldexp(fraction, static_cast<int>(exponent));
}

Ref int_from_double(double number) {
  if (std::fabs(number) < 0x1p62) return Value::small(static_cast<int64_t>(number));
  if (std::isnan(number)) return raise(value_error, {"cannot convert float NaN to integer"});
  if (std::isinf(number)) return raise(overflow_error, {"cannot convert float infinity to integer"});
  if (std::fabs(number) < 0x1p128) return int_from_pair(static_cast<Uint128>(std::fabs(number)), number < 0);
  Mpz result;
  mpz_set_d(result.get(), number);
  return result.to_int();
}

size_t bits_without_sign(Value value) {
  const IntView view(value);
  const size_t bits = view.bit_length();
  return view.negative() && mpn_scan1(view.limbs(), 0) == bits - 1 ? bits - 1 : bits;
}

void write_int_bytes(Value value, std::span<char> bytes, bool is_little_endian) {
  const IntView view(value);
  bool carries = true;
  for (size_t done = 0; done < bytes.size(); done += sizeof(uint64_t)) {
    uint64_t limb = view.limb(done / sizeof(limb));
    if (view.negative()) carries = __builtin_add_overflow(~limb, uint64_t{carries}, &limb);
    std::memcpy(&bytes[done], &limb, std::min(sizeof(limb), bytes.size() - done));
  }
  if (!is_little_endian) std::reverse(bytes.begin(), bytes.end());
}

Ref int_from_bytes(std::string_view bytes, bool is_little_endian, bool is_signed) {
  const bool negative = is_signed && !bytes.empty() && ((is_little_endian ? bytes.back() : bytes.front()) & 0x80) != 0;
  const size_t size = bytes.size() / sizeof(uint64_t) + 1;
  LimbBuffer limbs(size);
  limbs[size - 1] = negative ? UINT64_MAX : 0;
  auto* const start = reinterpret_cast<char*>(limbs.data());
  is_little_endian ? std::copy(bytes.begin(), bytes.end(), start)
                   : std::reverse_copy(bytes.begin(), bytes.end(), start);
  if (negative) mpn_neg(limbs.data(), limbs.data(), static_cast<mp_size_t>(size));
  return limbs.finish(negative);
}

bool has_index(Value value) { return is_int(value) || find_in_type(type_of(value), EML_NAME("__index__")) != nullptr; }

bool acts_as_number(Value value) {
  const auto has = [&](Str* method) { return find_in_type(type_of(value), method) != nullptr; };
  return is_float(value) || has_index(value) || value.is<Complex>() || has(EML_NAME("__float__")) ||
         has(EML_NAME("__int__"));
}

Ref to_index(Value value) {
  if (value.is_small()) return value;
  if (is_int(value)) return exact_int(value);
  Ref result = EML_TRY(call_int_method(value, EML_NAME("__index__")));
  if (!result->is_exhausted()) return result;
  return raise(type_error, {"'", type_name(value), "' object cannot be interpreted as an integer"});
}

Result<int64_t> to_offset(Value value, Type* overflow) {
  if (value.is_small()) return value.as_small();
  const Ref index = EML_TRY(to_index(value));
  const IntView view(index);
  if (fits_int64(view)) return low_int64(view);
  if (overflow == nullptr) return view.negative() ? INT64_MIN : INT64_MAX;
  return raise(*overflow, {"cannot fit '", type_name(value), "' into an index-sized integer"});
}

Result<int64_t> to_int64(Value value) {
  if (value.is_small()) return value.as_small();
  return to_machine_int(value, "ssize_t", INT64_MAX);
}
Result<int64_t> to_c_int(Value value) { return to_machine_int(value, "int", INT32_MAX); }
Result<int64_t> to_c_long(Value value) { return to_machine_int(value, "long", INT64_MAX); }

Ref number_to_int(Value value) {
  if (value.is_small()) return value;
  if (is_exact_float(value)) return int_from_double(float_value(value));
  if (value.is_bool() || value.is_exactly<BigInt>()) return exact_int(value);
  Ref result = EML_TRY(call_int_method(value, EML_NAME("__int__")));
  return result->is_exhausted() ? call_int_method(value, EML_NAME("__index__")) : result;
}

Ref number_to_float(Value value) {
  if (is_exact_float(value)) return value;
  if (value.is_small() || value.is_bool() || value.is_exactly<BigInt>()) {
    return make_float(EML_TRY(int_to_double(value)));
  }
  const Ref method = EML_TRY(find_special(value, EML_NAME("__float__")));
  if (!method->is_exhausted()) {
    const Ref result = EML_TRY(call(method, {}));
    EML_TRY(check_conversion({type_name(value), ".__float__"}, result, float_type));
    return make_float(float_value(result));
  }
  if (!has_index(value)) return Value::exhausted();
  return make_float(EML_TRY(int_to_double(EML_TRY(to_index(value)))));
}

Result<double> to_double(Value value) {
  if (is_float(value)) return float_value(value);
  if (value.is_small()) return static_cast<double>(value.as_small());
  const Ref number = EML_TRY(number_to_float(value));
  if (number->is_exhausted()) return raise(type_error, {"must be real number, not ", type_name(value)});
  return float_value(number);
}

}  // namespace eml::rt
