#include "library/data/datetime/objects.h"

namespace eml::rt::dates {
namespace {

Moment moment_of(Value self) { return self.as<DateTime>()->moment(); }
Value zone_of(Value self) { return self.as<DateTime>()->time.zone; }
Result<Offset> offset_of(Value self) { return offset_in(zone_of(self), self); }
int64_t position_of(Value self) { return to_position(moment_of(self)); }

constexpr std::string_view kParameters[] = {"year",   "month",       "day",    "hour", "minute",
                                            "second", "microsecond", "tzinfo", "fold"};
using Parameters = std::array<Value, std::size(kParameters)>;
constexpr size_t kZoneParameter = 7;

Ref allocate_datetime(Type* type, const Moment& moment, Value zone) {
  auto* datetime = allocate_as<DateTime>(datetime_type, type);
  datetime->set_day(moment.day);
  datetime->time.set(moment.clock, zone);
  return Ref::adopt(datetime);
}

Status read_moment(const Parameters& given, Moment& moment) {
  EML_TRY(read_day(given.data(), moment.day));
  EML_TRY(read_clock(&given[3], moment.clock));
  EML_TRY(check_day(moment.day));
  return check_clock(moment.clock);
}

Ref construct_datetime(Type* type, const Args& arguments) {
  Moment moment;
  if (const std::string_view state = EML_TRY(pickled_state(arguments, {10, 2, 1, 12}, "datetime")); !state.empty()) {
    moment = {unpack_day(state), unpack_clock(state.substr(4))};
    moment.clock.fold = static_cast<uint8_t>(state[2]) >> 7;
    return allocate_datetime(type, moment, EML_TRY(pickled_zone(arguments)));
  }
  const Parameters given = EML_TRY(parse_arguments(arguments, {"", 3, 8}, kParameters));
  EML_TRY(read_moment(given, moment));
  return allocate_datetime(type, moment, EML_TRY(to_zone(given[kZoneParameter])));
}

Ref replace_fields(const Args& arguments) {
  const Parameters given = EML_TRY(parse_arguments(arguments.after_first(), {"replace", 0, 8}, kParameters));
  Moment moment = moment_of(arguments[0]);
  EML_TRY(read_moment(given, moment));
  const Value zone =
      given[kZoneParameter].is_absent() ? zone_of(arguments[0]) : EML_TRY(to_zone(given[kZoneParameter]));
  return make_datetime(type_of(arguments[0]), moment, zone);
}

Result<Moment> moment_at(Span position) {
  if (position < kDay || position >= (kMaxOrdinal + 1) * kDay) return raise_out_of_range();
  return from_position(static_cast<int64_t>(position));
}

// Arithmetic and comparison.

Ref subtract_datetimes(Value left, Value right) {
  int64_t difference = position_of(left) - position_of(right);
  if (zone_of(left) != zone_of(right)) {
    const Offset first = EML_TRY(offset_of(left));
    const Offset second = EML_TRY(offset_of(right));
    if (first.has_value() != second.has_value()) {
      return raise(type_error, {"can't subtract offset-naive and offset-aware datetimes"});
    }
    difference -= first.value_or(0) - second.value_or(0);
  }
  return make_delta(difference);
}

Ref binary_datetime(BinaryOp op, Value left, Value right) {
  if (op == BinaryOp::Add && !is_datetime(left)) std::swap(left, right);
  if (!is_datetime(left)) return not_implemented();
  if (op == BinaryOp::Subtract && is_datetime(right)) return subtract_datetimes(left, right);
  if (!is_delta(right)) return not_implemented();
  return shift_datetime(left, op == BinaryOp::Add ? span_of(right) : -span_of(right));
}

// The offset that it would have with this fold.
Result<Offset> offset_with_fold(Value self, int fold) {
  Moment moment = moment_of(self);
  if (moment.clock.fold == fold || type_of(zone_of(self)) == &timezone_type) return offset_of(self);
  moment.clock.fold = fold;
  return offset_of(allocate_datetime(type_of(self), moment, zone_of(self)));
}

Result<bool> depends_on_fold(Value self, Offset offset) {
  return EML_TRY(offset_with_fold(self, 1 - moment_of(self).clock.fold)) != offset;
}

Ref compare_datetime(CompareOp op, Value self, Value other) {
  if (!is_datetime(other)) return not_implemented();
  const int64_t difference = position_of(self) - position_of(other);
  if (zone_of(self) == zone_of(other)) return make_bool(ordering_satisfies(op, difference));
  const Offset first = EML_TRY(offset_of(self));
  const Offset second = EML_TRY(offset_of(other));
  Ref result = EML_TRY(compare_readings(op, difference, first, second, "datetimes"));
  if (!is_equality(op) || result->is_true() != (op == CompareOp::Equal)) return result;
  // A repeated or skipped time equals none in another zone, as its hash ignores the fold.
  const bool is_ambiguous = EML_TRY(depends_on_fold(self, first)) || EML_TRY(depends_on_fold(other, second));
  return is_ambiguous ? make_bool(op == CompareOp::NotEqual) : result;
}

Result<int64_t> hash_datetime(Value self) {
  int64_t& hash = self.as<DateTime>()->time.hash;
  if (hash != -1) return hash;
  const Offset offset = EML_TRY(offset_with_fold(self, 0));
  return hash = offset ? hash_span(position_of(self) - *offset) : scramble(position_of(self));
}

// Other zones and timestamps.

Ref from_instant(Type* type, const Instant& instant, Value zone) {
  if (!zone.is_none()) return from_utc(zone, EML_TRY(make_datetime(type, EML_TRY(utc_moment(instant)), zone)));
  Moment moment = EML_TRY(local_moment(instant));
  moment.clock.fold = EML_TRY(local_fold(instant, moment));
  return make_datetime(type, moment, zone);
}

Ref now(const Args& arguments) {
  const auto [zone] = EML_TRY(parse_arguments(arguments.after_first(), {"now"}, {"tz"}));
  return from_instant(arguments[0].as<Type>(), current_instant(), EML_TRY(to_zone(zone)));
}

Ref fromtimestamp(const Args& arguments) {
  const auto [timestamp, given_zone] =
      EML_TRY(parse_arguments(arguments.after_first(), {"fromtimestamp", 1}, {"timestamp", "tz"}));
  const Value zone = EML_TRY(to_zone(given_zone));
  return from_instant(arguments[0].as<Type>(), EML_TRY(to_instant(timestamp, false)), zone);
}

Status warn_of_naive_utc(std::string_view method, std::string_view replacement) {
  return warn("DeprecationWarning",
              {"datetime.datetime.", method, "() is deprecated and scheduled for removal in a future version. ",
               "Use timezone-aware objects to represent datetimes in UTC: datetime.datetime.", replacement, "."});
}

Ref utcnow(const Args& arguments) {
  EML_TRY(warn_of_naive_utc("utcnow", "now(datetime.UTC)"));
  return make_datetime(arguments[0].as<Type>(), EML_TRY(utc_moment(current_instant())), Value::none());
}

Ref utcfromtimestamp(const Args& arguments) {
  EML_TRY(warn_of_naive_utc("utcfromtimestamp", "fromtimestamp(timestamp, datetime.UTC)"));
  const Instant instant = EML_TRY(to_instant(arguments[1], false));
  return make_datetime(arguments[0].as<Type>(), EML_TRY(utc_moment(instant)), Value::none());
}

Ref timestamp(const Args& arguments) {
  const Moment moment = moment_of(arguments[0]);
  if (zone_of(arguments[0]).is_none()) {
    return make_float(static_cast<double>(EML_TRY(local_to_seconds(moment))) + moment.clock.microsecond / 1e6);
  }
  const Offset offset = EML_TRY(offset_of(arguments[0]));
  if (!offset) return raise(type_error, {"can't subtract offset-naive and offset-aware datetimes"});
  return int_binary(BinaryOp::TrueDivide, Value::small(to_position(moment) - *offset - kEpochPosition),
                    Value::small(kSecond));
}

// The system's offset for a naive datetime.
Result<int64_t> presumed_offset(Moment moment) {
  // The zone is the one in force at the time's own side of a change, which in a gap is the other fold's.
  const int64_t own = EML_TRY(local_to_seconds(moment));
  moment.clock.fold = 1 - moment.clock.fold;
  const int64_t other = EML_TRY(local_to_seconds(moment));
  const bool is_in_gap = other != own && (other > own) == (moment.clock.fold == 0);
  return EML_TRY(local_zone(is_in_gap ? other : own)).as<FixedZone>()->offset;
}

Ref astimezone(const Args& arguments) {
  const auto [given] = EML_TRY(parse_arguments(arguments.after_first(), {"astimezone"}, {"tz"}));
  const Value self = arguments[0];
  Ref zone = EML_TRY(to_zone(given));
  if (zone.get() == zone_of(self) && !zone->is_none()) return self;
  const Offset own = EML_TRY(offset_of(self));
  const int64_t position = position_of(self) - (own ? *own : EML_TRY(presumed_offset(moment_of(self))));
  const Moment in_utc = EML_TRY(moment_at(position));
  if (zone->is_none()) zone = EML_TRY(local_zone(floor_divide(position - kEpochPosition, kSecond)));
  return from_utc(zone, EML_TRY(make_datetime(type_of(self), in_utc, zone)));
}

// Other forms.

Ref combine(const Args& arguments) {
  const auto [date, time, zone] =
      EML_TRY(parse_arguments(arguments.after_first(), {"combine", 2}, {"date", "time", "tzinfo"}));
  if (!is_instance(date, date_type)) return raise_bad_argument("combine", "argument 1", "datetime.date", date);
  if (!is_instance(time, time_type)) return raise_bad_argument("combine", "argument 2", "datetime.time", time);
  const ZonedClock& clock = time.as<Time>()->time;
  return make_datetime(arguments[0].as<Type>(), {date.as<Date>()->day(), clock.clock()},
                       zone.is_absent() ? clock.zone.get() : EML_TRY(to_zone(zone)));
}

Ref timetuple(const Args& arguments) {
  const Ref saving = EML_TRY(ask_zone(zone_of(arguments[0]), EML_NAME("dst"), arguments[0]));
  return make_struct_time(moment_of(arguments[0]), saving->is_none() ? -1 : (span_of(saving) != 0 ? 1 : 0));
}

Ref utctimetuple(const Args& arguments) {
  return make_struct_time(EML_TRY(moment_at(position_of(arguments[0]) - EML_TRY(offset_of(arguments[0])).value_or(0))),
                          0);
}

Ref iso_text(Value self, char32_t separator, Value timespec) {
  const Moment moment = moment_of(self);
  StrBuilder out;
  append_iso_day(out, moment.day);
  out.append_character(separator);
  EML_TRY(append_iso_clock(out, moment.clock, timespec));
  append_offset(out, EML_TRY(offset_of(self)), ":");
  return out.finish();
}

Ref isoformat(const Args& arguments) {
  const auto [separator, timespec] =
      EML_TRY(parse_arguments(arguments.after_first(), {"isoformat"}, {"sep", "timespec"}));
  if (!separator.is_absent() && !separator.is<Str>()) {
    return raise_bad_argument("isoformat", "argument 1", "a unicode character", separator);
  }
  if (!separator.is_absent() && separator.as<Str>()->length != 1) {
    return raise(type_error, {"isoformat() argument 1 must be a unicode character, not a string of length ",
                              separator.as<Str>()->length});
  }
  if (!timespec.is_absent() && !timespec.is<Str>())
    return raise_bad_argument("isoformat", "argument 2", "str", timespec);
  return iso_text(arguments[0], separator.is_absent() ? 'T' : separator.as<Str>()->at(0), timespec);
}

Ref str_datetime(Value self) {
  if (type_of(self) == &datetime_type) return iso_text(self, ' ', Value::absent());
  return call_method(self, EML_NAME("isoformat"), {narrow_character(' ')});
}

Ref repr_datetime(Value self) {
  const auto [day, clock] = moment_of(self);
  std::string text = join_pieces({type_name(self), "(", day.year, ", ", day.month, ", ", day.day, ", ",
                                  clock_arguments(clock), clock.fold != 0 ? ", fold=1" : ""});
  if (!zone_of(self).is_none()) EML_TRY(append_repr(text += ", tzinfo=", zone_of(self)));
  return make_str(text + ")");
}

Ref reduce_datetime(const Args& arguments) {
  auto [day, clock] = moment_of(arguments[0]);
  if (EML_TRY(keeps_fold(arguments))) day.month |= clock.fold << 7;
  return reduce_with_state(arguments[0], pack_day(day) + pack_clock(clock), zone_of(arguments[0]));
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"now", now, Convention::Unchecked, 0, 0, Binding::Class},
    {"utcnow", utcnow, kNone, 0, 0, Binding::Class},
    {"fromtimestamp", fromtimestamp, Convention::Unchecked, 0, 0, Binding::Class},
    {"utcfromtimestamp", utcfromtimestamp, Convention::OneArgument, 0, 0, Binding::Class},
    {"strptime", [](const Args& a) { return parse_by_format(a, Parsed::DateTime); }, Convention::Positional, 2, 2,
     Binding::Class},
    {"combine", combine, Convention::Unchecked, 0, 0, Binding::Class},
    {"fromisoformat", datetime_from_iso, Convention::OneArgument, 0, 0, Binding::Class},
    {"date", [](const Args& a) { return make_date(&date_type, moment_of(a[0]).day); }, kNone},
    {"time", [](const Args& a) { return make_time(&time_type, moment_of(a[0]).clock, Value::none()); }, kNone},
    {"timetz", [](const Args& a) { return make_time(&time_type, moment_of(a[0]).clock, zone_of(a[0])); }, kNone},
    {"ctime", ctime_method, kNone},
    {"timetuple", timetuple, kNone},
    {"timestamp", timestamp, kNone},
    {"utctimetuple", utctimetuple, kNone},
    {"isoformat", isoformat},
    {"utcoffset", [](const Args& a) { return ask_zone(zone_of(a[0]), EML_NAME("utcoffset"), a[0]); }, kNone},
    {"tzname", [](const Args& a) { return name_in(zone_of(a[0]), a[0]); }, kNone},
    {"dst", [](const Args& a) { return ask_zone(zone_of(a[0]), EML_NAME("dst"), a[0]); }, kNone},
    {"replace", replace_fields},
    {"__replace__", replace_fields},
    {"astimezone", astimezone},
    of_one("__reduce_ex__", reduce_datetime),
    {"__reduce__", reduce_datetime, kNone},
};

}  // namespace

constinit Type datetime_type{{
    .name = "datetime.datetime",
    .base = &date_type,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kClockProperties<DateTime>>,
    .dispose = dispose_as<DateTime>,
    .construct = construct_datetime,
    .repr = repr_datetime,
    .str = str_datetime,
    .format = format_by_strftime,
    .hash = hash_datetime,
    .compare = compare_datetime,
    .binary = binary_datetime,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract),
}};

Ref make_datetime(Type* type, const Moment& moment, Value zone) {
  if (type == &datetime_type) return allocate_datetime(type, moment, zone);
  const auto& [day, clock] = moment;
  return call_with_fields(type,
                          {day.year, day.month, day.day, clock.hour, clock.minute, clock.second, clock.microsecond},
                          zone, clock.fold);
}

Ref shift_datetime(Value self, Span span) {
  return make_datetime(type_of(self), EML_TRY(moment_at(position_of(self) + span)), zone_of(self));
}

}  // namespace eml::rt::dates
