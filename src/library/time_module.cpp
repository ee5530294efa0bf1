#include <algorithm>
#include <cerrno>
#include <cmath>
#include <ctime>
#include <tuple>

#include "library/interrupts.h"
#include "library/modules.h"
#include "library/record_type.h"
#include "runtime/arguments.h"
#include "runtime/big_int.h"
#include "runtime/text.h"

namespace eml::rt {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr size_t kIndexedFields = 9;
constexpr std::string_view kFields[] = {"tm_year", "tm_mon",  "tm_mday",  "tm_hour", "tm_min",   "tm_sec",
                                        "tm_wday", "tm_yday", "tm_isdst", "tm_zone", "tm_gmtoff"};

int64_t read_clock(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

template <clockid_t Clock>
Ref seconds(const Args& /*arguments*/) {
  return make_float(static_cast<double>(read_clock(Clock)) / kNanosecondsPerSecond);
}

template <clockid_t Clock>
Ref nanoseconds(const Args& /*arguments*/) {
  return make_int(read_clock(Clock));
}

Failure raise_not_a_number() { return raise(value_error, {"Invalid value NaN (not a number)"}); }

Ref sleep(const Args& arguments) {
  const Value given = arguments[0];
  if (!is_float(given) && !has_index(given)) {
    return raise(type_error, {"'", type_name(given), "' object cannot be interpreted as an integer or float"});
  }
  const double length = is_float(given) ? float_value(given) : static_cast<double>(EML_TRY(to_offset(given, nullptr)));
  if (std::isnan(length)) return raise_not_a_number();
  if (std::fabs(length) * kNanosecondsPerSecond >= 0x1p63) {
    return raise(overflow_error, {"timestamp out of range for C PyTime_t"});
  }
  if (length < 0) return raise(value_error, {"sleep length must be non-negative"});
  const auto total = static_cast<int64_t>(std::ceil(length * kNanosecondsPerSecond));
  if (!wait_for_time(std::chrono::nanoseconds(total))) EML_TRY(poll_interrupt());
  return none();
}

Ref construct_struct_time(Type* type, const Args& arguments) {
  EML_TRY(check_count_given(arguments, "structseq", 1, 2));
  if (arguments.count != 1 || keyword_count(arguments) != 0) return raise_gap({"time.struct_time with a dict"});
  const Ref given = EML_TRY(tuple_from(arguments[0]));
  const std::span<const Value> items = given.as<Tuple>()->span();
  if (items.size() < kIndexedFields) {
    return raise(type_error, {"time.struct_time() takes an at least 9-sequence (", items.size(), "-sequence given)"});
  }
  if (items.size() > kIndexedFields) return raise_gap({"time.struct_time with a zone"});
  Value all[std::size(kFields)];
  std::fill(std::copy(items.begin(), items.end(), all), std::end(all), Value::none());
  return make_record(type, all, kIndexedFields);
}

Type* struct_time_type() {
  static Type* const type =
      make_record_type("time.struct_time", table_of<kRecordFields<kFields>>, construct_struct_time);
  return type;
}

Result<time_t> read_timestamp(Value given) {
  if (is_absent_or_none(given)) return read_clock(CLOCK_REALTIME) / kNanosecondsPerSecond;
  const double whole =
      is_float(given) ? std::floor(float_value(given)) : static_cast<double>(EML_TRY(to_offset(given, nullptr)));
  if (std::isnan(whole)) return raise_not_a_number();
  if (std::fabs(whole) >= 0x1p63) return raise(overflow_error, {"timestamp out of range for platform time_t"});
  return static_cast<time_t>(whole);
}

Result<tm> split_timestamp(Value given, bool local) {
  const time_t timestamp = EML_TRY(read_timestamp(given));
  tm parts{};
  if ((local ? localtime_r(&timestamp, &parts) : gmtime_r(&timestamp, &parts)) == nullptr) return raise_os_error(errno);
  return parts;
}

template <bool Local>
Ref to_struct_time(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, Local ? "localtime" : "gmtime"));
  EML_TRY(check_count_given(arguments, Local ? "localtime" : "gmtime", 0, 1));
  const tm parts = EML_TRY(split_timestamp(arguments.optional(0), Local));
  const Value items[] = {Value::small(int64_t{parts.tm_year} + 1900),
                         Value::small(parts.tm_mon + 1),
                         Value::small(parts.tm_mday),
                         Value::small(parts.tm_hour),
                         Value::small(parts.tm_min),
                         Value::small(parts.tm_sec),
                         Value::small((parts.tm_wday + 6) % 7),
                         Value::small(parts.tm_yday + 1),
                         Value::small(parts.tm_isdst),
                         intern(parts.tm_zone),
                         Value::small(parts.tm_gmtoff)};
  return make_record(struct_time_type(), items, kIndexedFields);
}

// `zone` holds the text that the result points to.
Result<tm> read_time_tuple(std::string_view function, Value given, std::string& zone) {
  if (!given.is<Tuple>()) return raise(type_error, {"Tuple or struct_time argument required"});
  const Tuple* tuple = given.as<Tuple>();
  if (tuple->size != kIndexedFields) return raise(type_error, {function, "(): illegal time tuple argument"});
  tm parts{};
  int* const targets[] = {&parts.tm_year, &parts.tm_mon,  &parts.tm_mday, &parts.tm_hour, &parts.tm_min,
                          &parts.tm_sec,  &parts.tm_wday, &parts.tm_yday, &parts.tm_isdst};
  constexpr int kOffsets[] = {-1900, -1, 0, 0, 0, 0, 1, -1, 0};
  for (size_t i = 0; i < kIndexedFields; ++i) {
    if (__builtin_add_overflow(EML_TRY(to_c_long(tuple->items()[i])), kOffsets[i], targets[i])) {
      return raise(overflow_error, {"signed integer is greater than maximum"});
    }
  }
  parts.tm_wday %= 7;
  if (tuple->type == struct_time_type() && tuple->items()[kIndexedFields].is<Str>()) {
    zone = to_utf8(tuple->items()[kIndexedFields].as<Str>());
    parts.tm_zone = zone.c_str();
    parts.tm_gmtoff = tuple->items()[kIndexedFields + 1].as_small();
  }
  return parts;
}

// The time to format: now, or a tuple in which a zero month or day stands for the first.
Result<tm> read_time_to_show(std::string_view function, Value given, std::string& zone) {
  if (given.is_absent()) return split_timestamp(given, true);
  tm parts = EML_TRY(read_time_tuple(function, given, zone));
  if (parts.tm_mon == -1) parts.tm_mon = 0;
  if (parts.tm_mday == 0) parts.tm_mday = 1;
  if (parts.tm_yday == -1) parts.tm_yday = 0;
  const std::tuple<std::string_view, int, int> limits[] = {
      {"month", parts.tm_mon, 11},        {"day of month", parts.tm_mday, 31}, {"hour", parts.tm_hour, 23},
      {"minute", parts.tm_min, 59},       {"seconds", parts.tm_sec, 61},       {"day of week", parts.tm_wday, 6},
      {"day of year", parts.tm_yday, 365}};
  for (const auto& [name, value, most] : limits) {
    if (value < 0 || value > most) return raise(value_error, {name, " out of range"});
  }
  parts.tm_isdst = std::clamp(parts.tm_isdst, -1, 1);
  return parts;
}

Ref format_time(std::string_view format, const tm& parts) {
  StrBuilder out;
  for (size_t start = 0; start <= format.size();) {
    const size_t stop = std::min(format.find('\0', start), format.size());
    // strftime gives 0 both for no room and for empty text, so the text gets a first character.
    const std::string piece = " " + std::string(format.substr(start, stop - start));
    std::string text(1024 + 256 * piece.size(), '\0');
    text.resize(std::strftime(text.data(), text.size(), piece.c_str(), &parts));
    if (!text.empty()) out.append(std::string_view(text).substr(1));
    if (stop < format.size()) out.append('\0');
    start = stop + 1;
  }
  return out.finish();
}

Ref strftime(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "strftime"));
  EML_TRY(check_count_given(arguments, "strftime", 1, 2));
  if (!arguments[0].is<Str>()) return raise_bad_argument("strftime", "argument 1", "str", arguments[0]);
  std::string zone;
  const tm parts = EML_TRY(read_time_to_show("strftime", arguments.optional(1), zone));
  return format_time(to_utf8(arguments[0].as<Str>()), parts);
}

constexpr std::string_view kAsctimeFormat = "%a %b %e %H:%M:%S %Y";

Ref asctime(const Args& arguments) {
  std::string zone;
  return format_time(kAsctimeFormat, EML_TRY(read_time_to_show("asctime", arguments.optional(0), zone)));
}

Ref ctime(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "ctime"));
  EML_TRY(check_count_given(arguments, "ctime", 0, 1));
  return format_time(kAsctimeFormat, EML_TRY(split_timestamp(arguments.optional(0), true)));
}

Ref mktime(const Args& arguments) {
  std::string zone;
  tm parts = EML_TRY(read_time_tuple("mktime", arguments[0], zone));
  parts.tm_wday = -1;  // which only a failure leaves alone
  const time_t timestamp = std::mktime(&parts);
  if (parts.tm_wday == -1) return raise(overflow_error, {"mktime argument out of range"});
  return make_float(static_cast<double>(timestamp));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kFunctions[] = {
    {"time", seconds<CLOCK_REALTIME>, kNone},
    {"time_ns", nanoseconds<CLOCK_REALTIME>, kNone},
    {"monotonic", seconds<CLOCK_MONOTONIC>, kNone},
    {"monotonic_ns", nanoseconds<CLOCK_MONOTONIC>, kNone},
    {"perf_counter", seconds<CLOCK_MONOTONIC>, kNone},
    {"perf_counter_ns", nanoseconds<CLOCK_MONOTONIC>, kNone},
    {"process_time", seconds<CLOCK_PROCESS_CPUTIME_ID>, kNone},
    {"process_time_ns", nanoseconds<CLOCK_PROCESS_CPUTIME_ID>, kNone},
    {"thread_time", seconds<CLOCK_THREAD_CPUTIME_ID>, kNone},
    {"thread_time_ns", nanoseconds<CLOCK_THREAD_CPUTIME_ID>, kNone},
    {"sleep", sleep, Convention::OneArgument},
    {"gmtime", to_struct_time<false>},
    {"localtime", to_struct_time<true>},
    {"mktime", mktime, Convention::OneArgument},
    {"strftime", strftime},
    {"asctime", asctime, Convention::Positional, 0, 1},
    {"ctime", ctime},
};

Status populate(Module* module) {
  add_type_to_module(module, *struct_time_type());
  // The zone's two offsets are those of January and July. Summer time is the one further east.
  constexpr int64_t kYear = int64_t{36525} * 24 * 36;
  const int64_t new_year = read_clock(CLOCK_REALTIME) / kNanosecondsPerSecond / kYear * kYear;
  tm standard = EML_TRY(split_timestamp(Value::small(new_year), true));
  tm summer = EML_TRY(split_timestamp(Value::small(new_year + kYear / 2), true));
  if (summer.tm_gmtoff < standard.tm_gmtoff) std::swap(standard, summer);
  add_to_module(module, "timezone", make_int(-standard.tm_gmtoff));
  add_to_module(module, "altzone", make_int(-summer.tm_gmtoff));
  add_to_module(module, "daylight", make_int(standard.tm_gmtoff != summer.tm_gmtoff ? 1 : 0));
  add_to_module(module, "tzname", make_tuple({make_str(standard.tm_zone), make_str(summer.tm_zone)}));
  return Ok{};
}

}  // namespace

constinit const ModuleDef time_module{"time", kFunctions, populate};

}  // namespace eml::rt
