#include "library/numbers/decimal/whole.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/containers/sequences.h"
#include "runtime/numbers/number_text.h"

namespace eml::rt::decimal {
namespace {

constexpr double kLog10Of2 = 0.30102999566398119521;

Whole compute_power_of_ten(int64_t exponent) {
  check_bit_count(static_cast<double>(exponent) / kLog10Of2);
  Mpz power;
  mpz_ui_pow_ui(power.get(), 10, exponent);
  return Whole(power.to_int());
}

}  // namespace

Whole large_power_of_ten(int64_t exponent) {
  // Work at one precision asks for the same few powers again and again.
  struct Kept {
    int64_t exponent;
    Value power;
  };
  constexpr int64_t kPlaces = 256;
  constexpr int64_t kLargestKept = 100'000;
  static constinit Kept kept[kPlaces] = {};
  if (exponent > kLargestKept) return compute_power_of_ten(exponent);
  Kept& place = kept[exponent % kPlaces];
  if (place.exponent != exponent) {
    replace(place.power, retain(compute_power_of_ten(exponent).value()));
    place.exponent = exponent;
  }
  return Whole(Ref(place.power));
}

int64_t count_many_digits(const Whole& number) {
  const IntView view(number.value());
  if (view.size() <= 2) {
    const auto fewer = static_cast<int64_t>(view.bit_length() * 1233 >> 12);
    return fewer + (view.low_pair() >= kTenPowers.of[fewer] ? 1 : 0);
  }
  // The logarithm decides, unless the number is close to a power of ten.
  const auto top = static_cast<double>(Uint128{view.limb(view.size() - 1)} << 64 | view.limb(view.size() - 2));
  const double logarithm = std::log10(top) + static_cast<double>(view.size() - 2) * 64 * kLog10Of2;
  const auto nearest = static_cast<int64_t>(std::round(logarithm));
  if (std::fabs(logarithm - static_cast<double>(nearest)) > 1e-4) return static_cast<int64_t>(logarithm) + 1;
  return nearest + (number >= power_of_ten(nearest) ? 1 : 0);
}

Division divide_large(const Whole& dividend, const Whole& divisor) {
  const IntView a(dividend.value());
  const IntView b(divisor.value());
  if (a.size() <= 2 && b.size() <= 2) {
    const Uint128 quotient = a.low_pair() / b.low_pair();
    return {Whole(int_from_pair(quotient, false)), Whole(int_from_pair(a.low_pair() - quotient * b.low_pair(), false))};
  }
  const Ref both = int_binary(BinaryOp::DivMod, dividend.value(), divisor.value());
  return {Whole(Ref(both.as<Tuple>()->items()[0])), Whole(Ref(both.as<Tuple>()->items()[1]))};
}

Whole last_digits(const Whole& number, int64_t count) {
  return count_digits(number) <= count ? number : number % power_of_ten(count);
}

int64_t strip_zeros(Whole& number, int64_t limit) {
  EML_ASSERT(!number.is_zero());
  // Each factor of ten brings a factor of two.
  const auto twos = static_cast<int64_t>(mpn_scan1(IntView(number.value()).limbs(), 0));
  const int64_t most = std::min({limit, twos, count_digits(number) - 1});
  if (most <= 0) return 0;
  int64_t stripped = 0;
  for (auto step = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most))); step != 0; step /= 2) {
    if (stripped + step > most) continue;
    Division division = divide_wholes(number, power_of_ten(step));
    if (!division.remainder.is_zero()) continue;
    number = std::move(division.quotient);
    stripped += step;
  }
  return stripped;
}

void append_digits(std::string& out, const Whole& number) {
  const IntView view(number.value());
  constexpr int64_t kLimbDigits = 19;
  if (view.size() <= 2 && view.low_pair() < kTenPowers.of[2 * kLimbDigits]) {
    char text[2 * kMaxInt64Digits];
    char* const end = text + sizeof(text);
    char* start = nullptr;
    if (view.size() <= 1) {
      start = write_decimal_before(end, view.limb(0));
    } else {
      const auto high = static_cast<uint64_t>(view.low_pair() / kTenPowers.of[kLimbDigits]);
      const auto low = static_cast<uint64_t>(view.low_pair() - high * kTenPowers.of[kLimbDigits]);
      std::fill(end - kLimbDigits, write_decimal_before(end, low), '0');
      start = write_decimal_before(end - kLimbDigits, high);
    }
    out.append(start, end - start);
    return;
  }
  const size_t start = out.size();
  out.resize(start + mpz_sizeinbase(view.mpz(), 10) + 2);
  out.resize(start + std::strlen(mpz_get_str(out.data() + start, 10, view.mpz())));
}

Whole whole_from_digits(std::string_view digits) {
  if (digits.size() <= kPairDigits) {
    Uint128 number = 0;
    for (const char digit : digits) number = number * 10 + (digit - '0');
    return Whole(int_from_pair(number, false));
  }
  Mpz number;
  mpz_set_str(number.get(), std::string(digits).c_str(), 10);
  return Whole(number.to_int());
}

}  // namespace eml::rt::decimal
