#include "runtime/numbers/nan.h"

#include <bit>
#include <cstdint>

namespace eml::rt {
namespace {

constexpr uint64_t kSign = uint64_t{1} << 63;
constexpr uint64_t kQuietNan = 0x7FF8000000000000;
// Far from the payloads that programs use, which are small numbers, single bits, or those of a narrower float.
constexpr uint64_t kFirstFresh = kQuietNan | 0x10B00001;

constinit uint64_t fresh_count = 0;

}  // namespace

double fresh_nan() { return std::bit_cast<double>(kFirstFresh + fresh_count++); }

double without_serial_number(double nan) {
  const auto bits = std::bit_cast<uint64_t>(nan);
  const bool is_fresh = (bits & ~kSign) - kFirstFresh < fresh_count;
  return is_fresh ? std::bit_cast<double>((bits & kSign) | kQuietNan) : nan;
}

double with_serial_number(double nan) {
  return (std::bit_cast<uint64_t>(nan) & ~kSign) == kQuietNan ? std::copysign(fresh_nan(), nan) : nan;
}

}  // namespace eml::rt
