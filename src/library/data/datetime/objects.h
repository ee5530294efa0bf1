#pragma once

#include <optional>

#include "library/data/datetime/calendar.h"
#include "runtime/core/prelude.h"
#include "runtime/strings/text.h"

// The objects of `_datetime`. A `zone` is a tzinfo or None.
namespace eml::rt::dates {

using Span = __int128;  // of microseconds
// From UTC, in microseconds; nothing for a naive time.
using Offset = std::optional<int64_t>;

struct Delta : Object {
  int32_t days;
  int32_t seconds;
  int32_t microseconds;

  Span span() const { return Span{days} * kDay + (seconds * kSecond + microseconds); }
};

struct Date : Object {
  uint16_t year;
  uint8_t month;
  uint8_t day_of_month;

  Day day() const { return {year, month, day_of_month}; }
  void set_day(const Day& day) {
    year = static_cast<uint16_t>(day.year);
    month = static_cast<uint8_t>(day.month);
    day_of_month = static_cast<uint8_t>(day.day);
  }
};

// What a time and a datetime both have.
struct ZonedClock {
  uint8_t hour;
  uint8_t minute;
  uint8_t second;
  uint8_t fold;
  int32_t microsecond;
  Ref zone;
  int64_t hash = -1;

  Clock clock() const { return {hour, minute, second, microsecond, fold}; }
  void set(const Clock& clock, Value new_zone) {
    hour = static_cast<uint8_t>(clock.hour);
    minute = static_cast<uint8_t>(clock.minute);
    second = static_cast<uint8_t>(clock.second);
    fold = static_cast<uint8_t>(clock.fold);
    microsecond = clock.microsecond;
    zone = new_zone;
  }
};

struct Time : Object {
  ZonedClock time;
};

struct DateTime : Date {
  ZonedClock time;

  Moment moment() const { return {day(), time.clock()}; }
};

struct FixedZone : Object {
  int64_t offset;
  Ref delta;  // the same offset
  Ref name;   // may be empty
};

extern constinit Type delta_type, date_type, time_type, datetime_type, tzinfo_type, timezone_type;

inline bool is_delta(Value value) { return is_instance(value, delta_type); }
inline bool is_datetime(Value value) { return is_instance(value, datetime_type); }
inline Span span_of(Value delta) { return delta.as<Delta>()->span(); }
// A hash for numbers that differ by round amounts.
inline int64_t scramble(int64_t number) {
  const unsigned __int128 product = static_cast<unsigned __int128>(number) * 0x9E3779B97F4A7C15;
  return static_cast<int64_t>(static_cast<uint64_t>(product >> 64 ^ product) >> 3);
}

// delta_type.cpp

Ref make_delta(Span span);
int64_t hash_span(int64_t span);

// zones.cpp

Value utc_zone();
// `name` may be absent.
Ref make_fixed_zone(Value delta, Value name = Value::absent());
// A `tzinfo` argument; absent is None.
Result<Value> to_zone(Value given);
// What the zone's `utcoffset` or `dst` says about a datetime or None: a checked timedelta or None.
Ref ask_zone(Value zone, Str* method, Value subject);
Result<Offset> offset_in(Value zone, Value subject);
Ref name_in(Value zone, Value subject);
// zone.fromutc(datetime)
Ref from_utc(Value zone, Value datetime);
// The error, if any, that `fromutc` has for this argument.
Status check_from_utc(Value zone, Value datetime);

// fields.cpp

// An argument that CPython takes as a C int. It leaves the field as it is if the argument is absent.
Status read_unusual_field(Value given, int& field);
inline Status read_field(Value given, int& field) {
  if (given.is_absent()) return Ok{};
  if (!given.is_small() || given.as_small() != static_cast<int>(given.as_small()))
    return read_unusual_field(given, field);
  field = static_cast<int>(given.as_small());
  return Ok{};
}
// From the year, month and day; and from the hour, minute, second, microsecond, tzinfo (which is skipped) and fold.
Status read_day(const Value* given, Day& day);
Status read_clock(const Value* given, Clock& clock);
[[gnu::cold]] Failure raise_bad_year(int64_t year);
[[gnu::cold]] Failure raise_out_of_range();
Status check_day(const Day& day);
Status check_clock(const Clock& clock);
// The bytes of a pickled state, if the first argument is one of this size whose byte at `key`, without its top bit,
// is from `least` to `most`. Else empty.
struct StateShape {
  size_t size;
  size_t key;
  char32_t least;
  char32_t most;
};
Result<std::string_view> pickled_state(const Args& arguments, const StateShape& shape, std::string_view type);
Result<Value> pickled_zone(const Args& arguments);
// Pickled days take four bytes, and clocks six.
std::string pack_day(const Day& day);
std::string pack_clock(const Clock& clock);
Day unpack_day(std::string_view bytes);
Clock unpack_clock(std::string_view bytes);
Ref reduce_with_state(Value self, std::string_view bytes, Value zone);
// Whether `__reduce_ex__` has been asked for a protocol that can hold a fold.
Result<bool> keeps_fold(const Args& arguments);
// Calls a subclass with these fields, the zone and, if it is set, the fold.
Ref call_with_fields(Type* type, std::initializer_list<int> fields, Value zone, int fold);
// The end of a repr, from the hour on, without the fold and the zone.
std::string clock_arguments(const Clock& clock);
// The result of comparing two readings of clocks with these offsets.
Ref compare_readings(CompareOp op, int64_t difference, Offset first, Offset second, std::string_view plural);
Ref make_struct_time(const Moment& moment, int daylight_flag);

// The properties of a T's ZonedClock.
template <class T>
inline constexpr PropertyDef kClockProperties[6] = {
    {"hour", [](Value self) { return make_int(self.as<T>()->time.hour); }},
    {"minute", [](Value self) { return make_int(self.as<T>()->time.minute); }},
    {"second", [](Value self) { return make_int(self.as<T>()->time.second); }},
    {"microsecond", [](Value self) { return make_int(self.as<T>()->time.microsecond); }},
    {"tzinfo", [](Value self) { return self.as<T>()->time.zone; }},
    {"fold", [](Value self) { return make_int(self.as<T>()->time.fold); }},
};

// date_type.cpp, time_type.cpp and datetime_type.cpp

// From valid fields. A subclass is called.
Ref make_date(Type* type, const Day& day);
Ref make_time(Type* type, const Clock& clock, Value zone);
Ref make_datetime(Type* type, const Moment& moment, Value zone);
// The datetime so much later, in the same zone and of the same class.
Ref shift_datetime(Value self, Span span);

// local_time.cpp

struct Instant {
  int64_t seconds;  // since 1970 in UTC
  int microsecond = 0;
};
Instant current_instant();
// Rounded to the nearest microsecond, or down to a second.
Result<Instant> to_instant(Value timestamp, bool is_whole);
Result<Moment> utc_moment(const Instant& instant);
Result<Moment> local_moment(const Instant& instant);  // without its fold
Result<int> local_fold(const Instant& instant, const Moment& moment);
// The seconds since 1970 at which local clocks show this.
Result<int64_t> local_to_seconds(const Moment& moment);
// The timezone that the system has then.
Ref local_zone(int64_t seconds);

// iso_format.cpp

// Takes exactly so many digits from the front.
bool take_digits(std::string_view& text, size_t count, int& number);
Ref zone_for(Offset offset);
void append_padded(StrBuilder& out, int number, int width);
void append_iso_day(StrBuilder& out, const Day& day);
// `timespec` may be absent.
Status append_iso_clock(StrBuilder& out, const Clock& clock, Value timespec);
void append_offset(StrBuilder& out, Offset offset, std::string_view separator);
Ref date_from_iso(const Args& arguments);
Ref time_from_iso(const Args& arguments);
Ref datetime_from_iso(const Args& arguments);

// directives.cpp

// These serve a date, a time and a datetime.
Ref strftime_method(const Args& arguments);
Ref format_by_strftime(Value self, Str* spec);
Ref ctime_method(const Args& arguments);
// The class method `strptime` of each.
enum class Parsed : uint8_t { Date, Time, DateTime };
Ref parse_by_format(const Args& arguments, Parsed wanted);

}  // namespace eml::rt::dates
