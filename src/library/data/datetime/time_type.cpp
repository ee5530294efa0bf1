#include "library/data/datetime/objects.h"

namespace eml::rt::dates {
namespace {

ZonedClock& time_of(Value self) { return self.as<Time>()->time; }
Result<Offset> offset_of(Value self) { return offset_in(time_of(self).zone, Value::none()); }

constexpr std::string_view kParameters[] = {"hour", "minute", "second", "microsecond", "tzinfo", "fold"};

Ref allocate_time(Type* type, const Clock& clock, Value zone) {
  auto* time = allocate_as<Time>(time_type, type);
  time->time.set(clock, zone);
  return Ref::adopt(time);
}

Ref construct_time(Type* type, const Args& arguments) {
  if (const std::string_view state = EML_TRY(pickled_state(arguments, {6, 0, 0, 23}, "time")); !state.empty()) {
    Clock clock = unpack_clock(state);
    clock.fold = static_cast<uint8_t>(state[0]) >> 7;
    return allocate_time(type, clock, EML_TRY(pickled_zone(arguments)));
  }
  const auto given = EML_TRY(parse_arguments(arguments, {"", 0, 5}, kParameters));
  Clock clock;
  EML_TRY(read_clock(given.data(), clock));
  EML_TRY(check_clock(clock));
  return allocate_time(type, clock, EML_TRY(to_zone(given[4])));
}

Ref replace_fields(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments.after_first(), {"replace", 0, 5}, kParameters));
  const ZonedClock& time = time_of(arguments[0]);
  Clock clock = time.clock();
  EML_TRY(read_clock(given.data(), clock));
  EML_TRY(check_clock(clock));
  return make_time(type_of(arguments[0]), clock, given[4].is_absent() ? time.zone.get() : EML_TRY(to_zone(given[4])));
}

Ref compare_time(CompareOp op, Value self, Value other) {
  if (!is_instance(other, time_type)) return not_implemented();
  const int64_t difference = time_of(self).clock().since_midnight() - time_of(other).clock().since_midnight();
  if (time_of(self).zone.get() == time_of(other).zone.get()) return make_bool(ordering_satisfies(op, difference));
  const Offset first = EML_TRY(offset_of(self));
  return compare_readings(op, difference, first, EML_TRY(offset_of(other)), "times");
}

Result<int64_t> hash_time(Value self) {
  ZonedClock& time = time_of(self);
  if (time.hash != -1) return time.hash;
  const Offset offset = EML_TRY(offset_of(self));
  const int64_t reading = time.clock().since_midnight();
  return time.hash = offset ? hash_span(reading - *offset) : scramble(reading);
}

Ref repr_time(Value self) {
  const ZonedClock& time = time_of(self);
  std::string text = join_pieces({type_name(self), "(", clock_arguments(time.clock())});
  if (!time.zone->is_none()) EML_TRY(append_repr(text += ", tzinfo=", time.zone));
  return make_str(text + (time.fold != 0 ? ", fold=1)" : ")"));
}

Ref isoformat(const Args& arguments) {
  const auto [timespec] = EML_TRY(parse_arguments(arguments.after_first(), {"isoformat"}, {"timespec"}));
  if (!timespec.is_absent() && !timespec.is<Str>())
    return raise_bad_argument("isoformat", "argument 1", "str", timespec);
  StrBuilder out;
  EML_TRY(append_iso_clock(out, time_of(arguments[0]).clock(), timespec));
  append_offset(out, EML_TRY(offset_of(arguments[0])), ":");
  return out.finish();
}

Ref reduce_time(const Args& arguments) {
  const ZonedClock& time = time_of(arguments[0]);
  Clock clock = time.clock();
  if (EML_TRY(keeps_fold(arguments))) clock.hour |= clock.fold << 7;
  return reduce_with_state(arguments[0], pack_clock(clock), time.zone);
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"strptime", [](const Args& a) { return parse_by_format(a, Parsed::Time); }, Convention::Positional, 2, 2,
     Binding::Class},
    {"isoformat", isoformat},
    {"strftime", strftime_method},
    {"utcoffset", [](const Args& a) { return ask_zone(time_of(a[0]).zone, EML_NAME("utcoffset"), Value::none()); },
     kNone},
    {"tzname", [](const Args& a) { return name_in(time_of(a[0]).zone, Value::none()); }, kNone},
    {"dst", [](const Args& a) { return ask_zone(time_of(a[0]).zone, EML_NAME("dst"), Value::none()); }, kNone},
    {"replace", replace_fields},
    {"__replace__", replace_fields},
    {"fromisoformat", time_from_iso, Convention::OneArgument, 0, 0, Binding::Class},
    of_one("__reduce_ex__", reduce_time),
    {"__reduce__", reduce_time, kNone},
};

}  // namespace

constinit Type time_type{{
    .name = "datetime.time",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kClockProperties<Time>>,
    .dispose = dispose_as<Time>,
    .construct = construct_time,
    .repr = repr_time,
    .str = [](Value self) { return call_method(self, EML_NAME("isoformat"), {}); },
    .format = format_by_strftime,
    .hash = hash_time,
    .compare = compare_time,
}};

Ref make_time(Type* type, const Clock& clock, Value zone) {
  if (type == &time_type) return allocate_time(type, clock, zone);
  return call_with_fields(type, {clock.hour, clock.minute, clock.second, clock.microsecond}, zone, clock.fold);
}

}  // namespace eml::rt::dates
