// Timestamps, and the system's idea of local time.
#include <cerrno>
#include <cmath>
#include <ctime>

#include "library/data/datetime/objects.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt::dates {
namespace {

Result<std::tm> break_down(int64_t seconds, bool is_local) {
  const std::time_t when = seconds;
  std::tm parts{};
  if ((is_local ? localtime_r(&when, &parts) : gmtime_r(&when, &parts)) == nullptr) return raise_os_error(EOVERFLOW);
  return parts;
}

Result<Moment> to_moment(const Instant& instant, bool is_local) {
  const std::tm parts = EML_TRY(break_down(instant.seconds, is_local));
  const int64_t year = int64_t{parts.tm_year} + 1900;
  if (year < kMinYear || year > kMaxYear) return raise_bad_year(year);
  // A leap second repeats the one before it.
  return Moment{{static_cast<int>(year), parts.tm_mon + 1, parts.tm_mday},
                {parts.tm_hour, parts.tm_min, std::min(parts.tm_sec, 59), instant.microsecond}};
}

// What clocks show, as seconds since they showed the start of 1970.
int64_t reading_of(const Moment& moment) { return floor_divide(to_position(moment) - kEpochPosition, kSecond); }

Result<int64_t> local_offset(int64_t seconds) { return reading_of(EML_TRY(local_moment({seconds}))) - seconds; }

}  // namespace

Instant current_instant() {
  std::timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return {now.tv_sec, static_cast<int>(now.tv_nsec / 1000)};
}

Result<Instant> to_instant(Value timestamp, bool is_whole) {
  constexpr std::string_view kTooFar = "timestamp out of range for platform time_t";
  if (!is_float(timestamp)) {
    if (!is_whole && !has_index(timestamp)) {
      return raise(type_error, {"argument must be int or float, not ", qualified_type_name(timestamp)});
    }
    const Ref seconds = EML_TRY(to_index(timestamp));
    if (IntView(seconds).bit_length() > 63) return raise(overflow_error, {kTooFar});
    return Instant{EML_TRY(to_int64(seconds))};
  }
  const double number = float_value(timestamp);
  if (std::isnan(number)) return raise(value_error, {"Invalid value NaN (not a number)"});
  if (std::fabs(number) >= 0x1p63) return raise(overflow_error, {kTooFar});
  if (is_whole) return Instant{static_cast<int64_t>(std::floor(number))};
  double whole = 0;
  const auto part = static_cast<int64_t>(std::rint(std::modf(number, &whole) * kSecond));
  const int64_t carry = floor_divide(part, kSecond);
  return Instant{static_cast<int64_t>(whole) + carry, static_cast<int>(part - carry * kSecond)};
}

Result<Moment> utc_moment(const Instant& instant) {
  const Span position = Span{instant.seconds} * kSecond + kEpochPosition + instant.microsecond;
  if (position < kDay || position >= (kMaxOrdinal + 1) * kDay) return to_moment(instant, false);
  return from_position(static_cast<int64_t>(position));
}

Result<Moment> local_moment(const Instant& instant) { return to_moment(instant, true); }

Result<int> local_fold(const Instant& instant, const Moment& moment) {
  // If clocks went back within the last day, they may have shown this already.
  const int64_t offset = reading_of(moment) - instant.seconds;
  const int64_t earlier_offset = EML_TRY(local_offset(instant.seconds - kSecondsPerDay));
  if (earlier_offset <= offset) return 0;
  return EML_TRY(local_offset(instant.seconds + offset - earlier_offset)) == earlier_offset ? 1 : 0;
}

Result<int64_t> local_to_seconds(const Moment& moment) {
  // At most two offsets are in force near any time. Each gives a candidate, which holds if that offset is its own.
  const int64_t reading = reading_of(moment);
  const bool wants_later = moment.clock.fold != 0;
  const int64_t first_offset = EML_TRY(local_offset(reading));
  const int64_t first = reading - first_offset;
  int64_t second_offset = EML_TRY(local_offset(first));
  const bool first_holds = second_offset == first_offset;
  if (first_holds) second_offset = EML_TRY(local_offset(first + (wants_later ? kSecondsPerDay : -kSecondsPerDay)));
  if (second_offset == first_offset) return first;
  const int64_t second = reading - second_offset;
  if (EML_TRY(local_offset(second)) == second_offset) return second;
  if (first_holds) return first;
  // Clocks skipped this time.
  return wants_later ? std::min(first, second) : std::max(first, second);
}

Ref local_zone(int64_t seconds) {
  const std::tm parts = EML_TRY(break_down(seconds, true));
  return make_fixed_zone(make_delta(Span{parts.tm_gmtoff} * kSecond),
                         parts.tm_zone != nullptr ? make_latin1(parts.tm_zone) : Ref());
}

}  // namespace eml::rt::dates
