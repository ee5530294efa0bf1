#include <cmath>

#include "library/numbers/math_parts.h"
#include "runtime/core/arguments.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt::math {
namespace {

Ref factorial_of(uint64_t count) {
  if (count <= 20) {
    int64_t product = 1;
    for (int64_t factor = 2; factor <= static_cast<int64_t>(count); ++factor) product *= factor;
    return make_int(product);
  }
  check_bit_count(static_cast<double>(count) * std::bit_width(count));
  Mpz result;
  mpz_fac_ui(result.get(), count);
  return result.to_int();
}

// The ways to pick k of n, in order or not.
Ref count_choices(const Args& arguments, bool ordered) {
  const Ref n = EML_TRY(to_index(arguments[0]));
  Ref k = EML_TRY(to_index(arguments[1]));
  if (IntView(n).negative() || IntView(k).negative()) {
    return raise(value_error, {IntView(n).negative() ? "n" : "k", " must be a non-negative integer"});
  }
  if (compare_ints(k, n) > 0) return Value::small(0);
  if (const Ref rest = int_binary(BinaryOp::Subtract, n, k); !ordered && compare_ints(rest, k) < 0) k = rest;
  if (IntView(k).bit_length() > 63) {
    return raise(overflow_error, {ordered ? "k" : "min(n - k, k)", " must not exceed ", INT64_MAX});
  }
  const uint64_t picked = IntView(k).limb(0);
  const IntView total(n);
  check_bit_count(static_cast<double>(picked) * static_cast<double>(total.bit_length()));
  if (!ordered && total.size() == 1 && total.limb(0) <= 61) {
    // Each step's product stays below 2^64.
    uint64_t ways = 1;
    for (uint64_t i = 0; i < picked; ++i) ways = ways * (total.limb(0) - i) / (i + 1);
    return int_from_pair(ways, false);
  }
  Mpz result;
  if (total.size() <= 1) {
    mpz_bin_uiui(result.get(), total.limb(0), picked);
  } else {
    mpz_bin_ui(result.get(), total.mpz(), picked);
  }
  return ordered ? int_binary(BinaryOp::Multiply, result.to_int(), factorial_of(picked)) : result.to_int();
}

}  // namespace

Ref factorial(const Args& arguments) {
  const Ref count = EML_TRY(to_index(arguments[0]));
  const IntView view(count);
  if (view.negative()) return raise(value_error, {"factorial() not defined for negative values"});
  if (view.bit_length() > 63) return raise(overflow_error, {"factorial() argument should not exceed ", INT64_MAX});
  return factorial_of(view.limb(0));
}

Ref comb(const Args& arguments) { return count_choices(arguments, false); }

Ref perm(const Args& arguments) {
  return is_absent_or_none(arguments.optional(1)) ? factorial(arguments) : count_choices(arguments, true);
}

Ref gcd(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "math.gcd"));
  if (arguments.count == 2 && is_int(arguments[0]) && is_int(arguments[1])) [[likely]]
    return greatest_common_divisor(arguments[0], arguments[1]);
  Ref result = Value::small(0);
  for (size_t i = 0; i < arguments.count; ++i) {
    result = greatest_common_divisor(result, EML_TRY(to_index(arguments[i])));
  }
  return result;
}

Ref lcm(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "math.lcm"));
  Ref result = Value::small(1);
  for (size_t i = 0; i < arguments.count; ++i) {
    const Ref next = EML_TRY(to_index(arguments[i]));
    if (result.get() == Value::small(0)) continue;
    const Ref factor = int_binary(BinaryOp::FloorDivide, next, greatest_common_divisor(result, next));
    result = int_binary(BinaryOp::Multiply, result, int_unary(UnaryOp::Absolute, factor));
  }
  return result;
}

Ref isqrt(const Args& arguments) {
  const Ref number = EML_TRY(to_index(arguments[0]));
  const IntView view(number);
  if (view.negative()) return raise(value_error, {"isqrt() argument must be nonnegative"});
  if (view.bit_length() <= 52) return make_int(static_cast<int64_t>(std::sqrt(static_cast<double>(view.limb(0)))));
  Mpz result;
  mpz_sqrt(result.get(), view.mpz());
  return result.to_int();
}

}  // namespace eml::rt::math
