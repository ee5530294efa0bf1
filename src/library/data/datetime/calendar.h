#pragma once

#include <cstdint>

// The proleptic Gregorian calendar. A day's ordinal counts from 1 January of the year 1, which is 1.
namespace eml::rt::dates {

inline constexpr int kMinYear = 1;
inline constexpr int kMaxYear = 9999;
inline constexpr int64_t kMaxOrdinal = 3'652'059;
inline constexpr int64_t kEpochOrdinal = 719'163;  // 1 January 1970
inline constexpr int64_t kSecondsPerDay = 86'400;
// Spans of time are in microseconds.
inline constexpr int64_t kSecond = 1'000'000;
inline constexpr int64_t kMinute = 60 * kSecond;
inline constexpr int64_t kHour = 60 * kMinute;
inline constexpr int64_t kDay = kSecondsPerDay * kSecond;

struct Day {
  int year = 1;
  int month = 1;
  int day = 1;
};

struct Clock {
  int hour = 0;
  int minute = 0;
  int second = 0;
  int microsecond = 0;
  int fold = 0;

  constexpr int64_t since_midnight() const { return hour * kHour + minute * kMinute + second * kSecond + microsecond; }
};

struct Moment {
  Day day;
  Clock clock;
};

template <class T>
constexpr T floor_divide(T dividend, T divisor) {
  const T quotient = dividend / divisor;
  return quotient * divisor != dividend && (dividend < 0) != (divisor < 0) ? quotient - 1 : quotient;
}

constexpr bool is_leap(int year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }
constexpr int days_in_month(int year, int month) {
  return month == 2 ? (is_leap(year) ? 29 : 28) : 30 + ((month + month / 8) & 1);
}

// Both conversions count years from March, so that the leap day comes last, and from the year -400, so that nothing
// is negative.
inline constexpr int64_t kDaysPer400Years = 146'097;
inline constexpr int64_t kDaysBeforeOrdinals = kDaysPer400Years + 305;

constexpr int64_t to_ordinal(const Day& day) {
  const auto year = static_cast<uint32_t>(day.year + (day.month <= 2 ? 399 : 400));
  const auto month = static_cast<uint32_t>(day.month + (day.month <= 2 ? 9 : -3));
  return int64_t{year} * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day.day - 1 -
         kDaysBeforeOrdinals;
}

// The year must fit an int, and be after -400.
constexpr Day from_ordinal(int64_t ordinal) {
  const auto quarters = static_cast<uint64_t>(ordinal + kDaysBeforeOrdinals) * 4 + 3;
  const uint64_t in_century = quarters % kDaysPer400Years | 3;
  const auto year = static_cast<int>(quarters / kDaysPer400Years * 100 + in_century / 1461) - 400;
  const auto in_year = static_cast<int>(in_century % 1461 / 4);
  const int month = (5 * in_year + 2) / 153;
  return {month < 10 ? year : year + 1, month < 10 ? month + 3 : month - 9, in_year - (153 * month + 2) / 5 + 1};
}
static_assert(to_ordinal({1, 1, 1}) == 1 && to_ordinal({1970, 1, 1}) == kEpochOrdinal);
static_assert(from_ordinal(kMaxOrdinal).year == kMaxYear && from_ordinal(kMaxOrdinal + 1).day == 1);

// Monday is 0.
constexpr int weekday_of(int64_t ordinal) { return static_cast<int>((ordinal + 6 + kDaysPer400Years) % 7); }
constexpr int day_of_year(const Day& day) { return static_cast<int>(to_ordinal(day) - to_ordinal({day.year, 1, 0})); }

// The Monday of the week that holds 4 January.
constexpr int64_t iso_year_start(int year) { return to_ordinal({year, 1, 4}) - weekday_of(to_ordinal({year, 1, 4})); }

struct IsoWeekDay {
  int year;
  int week;
  int weekday;  // Monday is 1
};
constexpr IsoWeekDay to_iso_week(const Day& day) {
  const int64_t ordinal = to_ordinal(day);
  const int year = from_ordinal(ordinal - weekday_of(ordinal) + 3).year;
  return {year, static_cast<int>((ordinal - iso_year_start(year)) / 7) + 1, weekday_of(ordinal) + 1};
}
constexpr int iso_weeks_in(int year) { return static_cast<int>((iso_year_start(year + 1) - iso_year_start(year)) / 7); }
constexpr Day from_iso_week(const IsoWeekDay& day) {
  return from_ordinal(iso_year_start(day.year) + int64_t{day.week - 1} * 7 + day.weekday - 1);
}

// A position is the microseconds since the start of the day whose ordinal is 0.
inline constexpr int64_t kEpochPosition = kEpochOrdinal * kDay;
constexpr int64_t to_position(const Moment& moment) {
  return to_ordinal(moment.day) * kDay + moment.clock.since_midnight();
}
constexpr Clock clock_after_midnight(int64_t span) {
  const auto seconds = static_cast<int>(span / kSecond);
  return {seconds / 3600, seconds / 60 % 60, seconds % 60, static_cast<int>(span % kSecond)};
}
constexpr Moment from_position(int64_t position) {
  return {from_ordinal(position / kDay), clock_after_midnight(position % kDay)};
}

}  // namespace eml::rt::dates
