#include <pthread.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <tuple>

#include "library/record_type.h"
#include "library/system/system_call.h"
#include "library/threads/threads.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

constexpr size_t kIndexedFields = 9;
constexpr std::string_view kFields[] = {"tm_year", "tm_mon",  "tm_mday",  "tm_hour", "tm_min",   "tm_sec",
                                        "tm_wday", "tm_yday", "tm_isdst", "tm_zone", "tm_gmtoff"};
constinit RecordType time_record{{.name = "time.struct_time", .fields = kFields, .hidden = 2}};

template <clockid_t Clock>
Ref seconds(const Args& /*arguments*/) {
  return make_seconds(read_clock(Clock));
}

template <clockid_t Clock>
Ref nanoseconds(const Args& /*arguments*/) {
  return make_int(read_clock(Clock));
}

template <int (*Ask)(clockid_t, timespec*), Ref (*Make)(Nanoseconds)>
Ref ask_clock(const Args& arguments) {
  const auto clock = EML_TRY(to_c<clockid_t>(arguments[0]));
  // A negative one can be another process's, or a device's.
  if (clock < 0) EML_TRY(admit(Reach::Looks));
  timespec time{};
  EML_TRY(check_errno(Ask(clock, &time)));
  return Make(to_nanoseconds(time));
}

template <Nanoseconds Unit>
Ref set_clock(const Args& arguments) {
  const auto clock = EML_TRY(to_c<clockid_t>(arguments[0]));
  const timespec time = to_timespec(EML_TRY(Unit == 1 ? to_c<int64_t>(arguments[1]) : to_duration(arguments[1])));
  return none_after(check_errno(clock_settime(clock, &time)));
}

Ref clock_of_thread(const Args& arguments) {
  clockid_t clock = 0;
  EML_TRY(check_errno(as_errno(pthread_getcpuclockid(EML_TRY(to_live_thread(arguments[0])), &clock))));
  return make_int(clock);
}

Ref describe_clock(const Args& arguments) {
  constexpr std::tuple<std::string_view, clockid_t, std::string_view> kClocks[] = {
      {"time", CLOCK_REALTIME, "REALTIME"},
      {"monotonic", CLOCK_MONOTONIC, "MONOTONIC"},
      {"perf_counter", CLOCK_MONOTONIC, "MONOTONIC"},
      {"process_time", CLOCK_PROCESS_CPUTIME_ID, "PROCESS_CPUTIME_ID"},
      {"thread_time", CLOCK_THREAD_CPUTIME_ID, "THREAD_CPUTIME_ID"}};
  const std::string wanted = EML_TRY(to_c_text("get_clock_info", arguments[0], "argument 1"));
  for (const auto& [name, clock, constant] : kClocks) {
    if (name != wanted) continue;
    timespec step{0, 1};
    clock_getres(clock, &step);
    const Ref facts = make_dict();
    dict_set_str(facts.as<Dict>(), EML_NAME("adjustable"), Value::boolean(clock == CLOCK_REALTIME));
    dict_set_str(facts.as<Dict>(), EML_NAME("implementation"),
                 make_str(join_pieces({"clock_gettime(CLOCK_", constant, ")"})));
    dict_set_str(facts.as<Dict>(), EML_NAME("monotonic"), Value::boolean(clock != CLOCK_REALTIME));
    dict_set_str(facts.as<Dict>(), EML_NAME("resolution"), make_seconds(to_nanoseconds(step)));
    return call_with_keywords(type_of(EML_TRY(import_attribute("sys", "implementation"))), {}, facts.as<Dict>());
  }
  return raise(value_error, {"unknown clock"});
}

Ref sleep(const Args& arguments) {
  const Nanoseconds length = EML_TRY(to_duration(arguments[0]));
  if (length < 0) return raise(value_error, {"sleep length must be non-negative"});
  // Even the shortest sleep lets another thread have a turn.
  const Deadline deadline(std::max<Nanoseconds>(length, 1));
  return none_after(waiting_call([&] { return sleep_until(deadline); }));
}

Result<tm> split_timestamp(Value given, bool local) {
  const time_t timestamp =
      is_absent_or_none(given) ? read_clock(CLOCK_REALTIME) / kSecond : EML_TRY(to_timestamp(given)).tv_sec;
  tm parts{};
  if ((local ? localtime_r(&timestamp, &parts) : gmtime_r(&timestamp, &parts)) == nullptr) return raise_os_error(errno);
  return parts;
}

template <bool Local>
Ref to_struct_time(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, Local ? "localtime" : "gmtime"));
  EML_TRY(check_count_given(arguments, Local ? "localtime" : "gmtime", 0, 1));
  const tm parts = EML_TRY(split_timestamp(arguments.optional(0), Local));
  return time_record.make({Value::small(int64_t{parts.tm_year} + 1900), Value::small(parts.tm_mon + 1),
                           Value::small(parts.tm_mday), Value::small(parts.tm_hour), Value::small(parts.tm_min),
                           Value::small(parts.tm_sec), Value::small((parts.tm_wday + 6) % 7),
                           Value::small(parts.tm_yday + 1), Value::small(parts.tm_isdst),
                           decode_system_text(parts.tm_zone), Value::small(parts.tm_gmtoff)});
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
    if (__builtin_add_overflow(EML_TRY(to_c_int(tuple->items()[i])), kOffsets[i], targets[i])) {
      return raise(overflow_error, {"year out of range"});
    }
  }
  parts.tm_wday %= 7;
  if (tuple->type == &time_record.type()) {
    if (const Value name = record_field(given, kIndexedFields); !name.is_none()) {
      zone = EML_TRY(to_c_text(function, name));
      parts.tm_zone = zone.c_str();
    }
    if (const Value offset = record_field(given, kIndexedFields + 1); !offset.is_none()) {
      parts.tm_gmtoff = EML_TRY(to_c_long(offset));
    }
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
    std::string text;
    for (size_t room = 64 + 2 * piece.size(); text.empty() && room <= 4096 + 512 * piece.size(); room *= 4) {
      text.resize(room);
      text.resize(std::strftime(text.data(), room, piece.c_str(), &parts));
    }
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

// Unlike strftime's, its names do not follow the locale.
Ref describe_time(const tm& parts) {
  char text[64];
  std::snprintf(text, sizeof(text), "%.3s %.3s%3d %02d:%02d:%02d %ld",
                &"SunMonTueWedThuFriSat"[parts.tm_wday * ptrdiff_t{3}],
                &"JanFebMarAprMayJunJulAugSepOctNovDec"[parts.tm_mon * ptrdiff_t{3}], parts.tm_mday, parts.tm_hour,
                parts.tm_min, parts.tm_sec, parts.tm_year + 1900L);
  return make_str(text);
}

Ref asctime(const Args& arguments) {
  std::string zone;
  return describe_time(EML_TRY(read_time_to_show("asctime", arguments.optional(0), zone)));
}

Ref ctime(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "ctime"));
  EML_TRY(check_count_given(arguments, "ctime", 0, 1));
  return describe_time(EML_TRY(split_timestamp(arguments.optional(0), true)));
}

Ref mktime(const Args& arguments) {
  std::string zone;
  tm parts = EML_TRY(read_time_tuple("mktime", arguments[0], zone));
  parts.tm_wday = -1;  // which only a failure leaves alone
  const time_t timestamp = std::mktime(&parts);
  if (parts.tm_wday == -1) return raise(overflow_error, {"mktime argument out of range"});
  return make_float(static_cast<double>(timestamp));
}

Ref parse_time(const Args& arguments) {
  EML_TRY(reject_keywords(arguments, "strptime"));
  return call(EML_TRY(import_attribute("_strptime", "_strptime_time")), arguments);
}

Status describe_zone(Value module) {
  // The zone's two offsets are those of January and July. Summer time is the one further east.
  constexpr int64_t kYear = int64_t{36525} * 24 * 36;
  const int64_t new_year = read_clock(CLOCK_REALTIME) / kSecond / kYear * kYear;
  tm standard = EML_TRY(split_timestamp(Value::small(new_year), true));
  tm summer = EML_TRY(split_timestamp(Value::small(new_year + kYear / 2), true));
  if (summer.tm_gmtoff < standard.tm_gmtoff) std::swap(standard, summer);
  EML_TRY(set_attribute(module, EML_NAME("timezone"), make_int(-standard.tm_gmtoff)));
  EML_TRY(set_attribute(module, EML_NAME("altzone"), make_int(-summer.tm_gmtoff)));
  EML_TRY(set_attribute(module, EML_NAME("daylight"), make_int(standard.tm_gmtoff != summer.tm_gmtoff ? 1 : 0)));
  return set_attribute(module, EML_NAME("tzname"),
                       make_tuple({decode_system_text(standard.tm_zone), decode_system_text(summer.tm_zone)}));
}

Ref reload_zone(const Args& /*arguments*/) {
  tzset();
  return none_after(describe_zone(EML_TRY(import_module("time"))));
}

constexpr auto kInside = Reach::Inside;

constexpr SystemFunction kFunctions[] = {
    taking(0, "time", seconds<CLOCK_REALTIME>, kInside),
    taking(0, "time_ns", nanoseconds<CLOCK_REALTIME>, kInside),
    taking(0, "monotonic", seconds<CLOCK_MONOTONIC>, kInside),
    taking(0, "monotonic_ns", nanoseconds<CLOCK_MONOTONIC>, kInside),
    taking(0, "perf_counter", seconds<CLOCK_MONOTONIC>, kInside),
    taking(0, "perf_counter_ns", nanoseconds<CLOCK_MONOTONIC>, kInside),
    taking(0, "process_time", seconds<CLOCK_PROCESS_CPUTIME_ID>, kInside),
    taking(0, "process_time_ns", nanoseconds<CLOCK_PROCESS_CPUTIME_ID>, kInside),
    taking(0, "thread_time", seconds<CLOCK_THREAD_CPUTIME_ID>, kInside),
    taking(0, "thread_time_ns", nanoseconds<CLOCK_THREAD_CPUTIME_ID>, kInside),
    taking(1, "clock_gettime", ask_clock<clock_gettime, make_seconds>, kInside),
    taking(1, "clock_gettime_ns", ask_clock<clock_gettime, make_int>, kInside),
    taking(1, "clock_getres", ask_clock<clock_getres, make_seconds>, kInside),
    taking(2, "clock_settime", set_clock<kSecond>),
    taking(2, "clock_settime_ns", set_clock<1>),
    taking(1, "pthread_getcpuclockid", clock_of_thread, Reach::Looks),
    taking(1, "get_clock_info", describe_clock, kInside),
    taking(1, "sleep", sleep, kInside),
    {"gmtime", to_struct_time<false>, kInside},
    {"localtime", to_struct_time<true>, kInside},
    taking(1, "mktime", mktime, kInside),
    {"strftime", strftime, kInside},
    {"strptime", parse_time, kInside},
    taking(0, 1, "asctime", asctime, kInside),
    {"ctime", ctime, kInside},
    taking(0, "tzset", reload_zone, kInside),
};

constexpr Constant kConstants[] = {EML_CONSTANT(CLOCK_REALTIME),
                                   EML_CONSTANT(CLOCK_MONOTONIC),
                                   EML_CONSTANT(CLOCK_MONOTONIC_RAW),
                                   EML_CONSTANT(CLOCK_PROCESS_CPUTIME_ID),
                                   EML_CONSTANT(CLOCK_THREAD_CPUTIME_ID),
                                   EML_CONSTANT(CLOCK_BOOTTIME),
                                   EML_CONSTANT(CLOCK_TAI),
                                   {"_STRUCT_TM_ITEMS", 11}};

Status populate(Module* module) {
  add_type_to_module(module, time_record.type());
  add_constants(module, kConstants);
  return describe_zone(module);
}

}  // namespace

extern constinit const ModuleDef time_module{"time", kGuarded<kFunctions>, populate};

}  // namespace eml::rt
