// The native base of zoneinfo.ZoneInfo, which answers from a zone's tables. Its `_zoneinfo` half reads them.
#include <algorithm>
#include <vector>

#include "library/data/datetime/objects.h"
#include "library/library.h"
#include "runtime/containers/containers.h"

namespace eml::rt {
namespace {

using namespace dates;

// Times here are in seconds since 1970, by UTC or by local clocks.

struct Period {
  int64_t offset = 0;
  Ref offset_delta = none();
  Ref saving_delta = none();
  Ref name = none();
};

// A yearly change, as a POSIX TZ string gives it.
struct Change {
  int64_t month;  // 0 if `day` counts all days of the year from 0, and -1 if it counts from 1 and skips the leap day
  int64_t week;   // 5 is the last
  int64_t day;    // with a month, Sunday is 0
  int64_t seconds;

  int64_t time_in(int year) const {
    int64_t ordinal = to_ordinal({year, 1, 1}) + day;
    if (month < 0 && (day < 60 || !is_leap(year))) --ordinal;
    if (month > 0) {
      const int64_t first = to_ordinal({year, static_cast<int>(month), 1});
      const int64_t days = (day + 6 - weekday_of(first)) % 7 + (week - 1) * 7;
      ordinal = first + (days < days_in_month(year, static_cast<int>(month)) ? days : days - 7);
    }
    return (ordinal - kEpochOrdinal) * kSecondsPerDay + seconds;
  }
};

struct Transition {
  int64_t time;
  int64_t local_times[2];  // for each fold
  int64_t setback;         // how far clocks went back
  size_t period;
};

struct Rules {
  std::vector<Period> periods;
  std::vector<Transition> transitions;
  Period first;     // before all transitions
  Period standard;  // after them
  Period summer;
  std::optional<std::array<Change, 2>> changes;  // to summer time and back
  bool is_fixed = false;
};

struct ZoneRules : Object {
  Rules rules;
};

bool is_between(int64_t time, int64_t start, int64_t end) {
  return start < end ? start <= time && time < end : time < end || start <= time;
}

int64_t seconds_of(const Moment& moment) { return to_position(moment) / kSecond - kEpochPosition / kSecond; }

const Period& period_at_local(const Rules& zone, const Moment& moment) {
  const int64_t time = seconds_of(moment);
  const int fold = moment.clock.fold;
  const std::vector<Transition>& all = zone.transitions;
  if (!all.empty() && time <= all.back().local_times[fold]) {
    const auto next =
        std::partition_point(all.begin(), all.end(), [&](const Transition& t) { return t.local_times[fold] <= time; });
    return next == all.begin() ? zone.first : zone.periods[next[-1].period];
  }
  if (!zone.changes) return zone.standard;
  const int64_t saving = zone.summer.offset - zone.standard.offset;
  const bool ends_early = (fold != 0) == (saving >= 0);
  const int64_t start = (*zone.changes)[0].time_in(moment.day.year) + (ends_early ? 0 : saving);
  const int64_t end = (*zone.changes)[1].time_in(moment.day.year) - (ends_early ? saving : 0);
  return is_between(time, start, end) ? zone.summer : zone.standard;
}

// The offset at a moment of UTC, and whether clocks then show a time for the second time.
std::pair<int64_t, bool> offset_at_utc(const Rules& zone, const Moment& moment) {
  const int64_t time = seconds_of(moment);
  const std::vector<Transition>& all = zone.transitions;
  const auto next = std::partition_point(all.begin(), all.end(), [&](const Transition& t) { return t.time <= time; });
  if (next == all.begin() && !all.empty()) return {zone.first.offset, false};
  const bool repeats = !all.empty() && time < next[-1].time + next[-1].setback;
  if (!all.empty() && time <= all.back().time) return {zone.periods[next[-1].period].offset, repeats};
  if (!zone.changes) return {zone.standard.offset, repeats};
  const int64_t saving = zone.summer.offset - zone.standard.offset;
  const int64_t start = (*zone.changes)[0].time_in(moment.day.year) - zone.standard.offset;
  const int64_t end = (*zone.changes)[1].time_in(moment.day.year) - zone.summer.offset;
  const int64_t since_setback = time - (saving > 0 ? end : start);
  return {is_between(time, start, end) ? zone.summer.offset : zone.standard.offset,
          repeats || (since_setback >= 0 && since_setback < std::abs(saving))};
}

// Anything that has a datetime's attributes will do.
Result<Moment> moment_like(Value subject) {
  if (is_datetime(subject)) return subject.as<DateTime>()->moment();
  int ordinal = 0;
  Clock clock;
  EML_TRY(read_field(EML_TRY(call_method(subject, EML_NAME("toordinal"), {})), ordinal));
  EML_TRY(read_field(EML_TRY(get_attribute(subject, EML_NAME("hour"))), clock.hour));
  EML_TRY(read_field(EML_TRY(get_attribute(subject, EML_NAME("minute"))), clock.minute));
  EML_TRY(read_field(EML_TRY(get_attribute(subject, EML_NAME("second"))), clock.second));
  EML_TRY(read_field(EML_TRY(get_attribute(subject, EML_NAME("fold"))), clock.fold));
  EML_TRY(check_clock(clock));
  if (ordinal < 1 || ordinal > kMaxOrdinal) return raise_out_of_range();
  return Moment{from_ordinal(ordinal), clock};
}

template <Ref Period::* Part>
Ref answer(const Args& arguments) {
  const Rules& zone = arguments[0].as<ZoneRules>()->rules;
  if (arguments[1].is_none()) return zone.is_fixed ? zone.standard.*Part : none();
  return period_at_local(zone, EML_TRY(moment_like(arguments[1]))).*Part;
}

Ref fromutc(const Args& arguments) {
  EML_TRY(check_from_utc(arguments[0], arguments[1]));
  const auto [offset, repeats] =
      offset_at_utc(arguments[0].as<ZoneRules>()->rules, arguments[1].as<DateTime>()->moment());
  Ref local = EML_TRY(shift_datetime(arguments[1], Span{offset} * kSecond));
  if (!repeats || !is_datetime(local)) return local;
  Moment moment = local.as<DateTime>()->moment();
  moment.clock.fold = 1;
  return make_datetime(type_of(local), moment, arguments[0]);
}

Result<std::span<const Value>> parts_of(Value tuple, size_t count = kAnyCount) {
  if (!tuple.is<Tuple>() || (count != kAnyCount && tuple.as<Tuple>()->size != count)) {
    return raise(type_error, {"the rules of a zone must be tuples of the right sizes"});
  }
  return items_of(tuple);
}

Result<int64_t> number_within(Value value, int64_t least, int64_t most) {
  const int64_t number = EML_TRY(to_int64(value));
  if (number < least || number > most) return raise(value_error, {"Invalid value in the rules of a zone: ", number});
  return number;
}

// From (offset, saving, name).
Result<Period> read_period(Value value) {
  const std::span<const Value> parts = EML_TRY(parts_of(value, 3));
  const int64_t offset = EML_TRY(number_within(parts[0], INT32_MIN, INT32_MAX));
  const int64_t saving = EML_TRY(number_within(parts[1], INT32_MIN, INT32_MAX));
  if (!parts[2].is_exactly<Str>()) return raise(type_error, {"the name of a period must be a str"});
  return Period{offset, make_delta(Span{offset} * kSecond), make_delta(Span{saving} * kSecond), parts[2]};
}

Result<Change> read_change(Value value) {
  const std::span<const Value> parts = EML_TRY(parts_of(value, 4));
  return Change{EML_TRY(number_within(parts[0], -1, 12)), EML_TRY(number_within(parts[1], 0, 5)),
                EML_TRY(number_within(parts[2], 0, 365)), EML_TRY(number_within(parts[3], INT32_MIN, INT32_MAX))};
}

// _set_rules(periods, times, indexes, first, standard, None or (summer, start, end))
Ref set_rules(const Args& arguments) {
  Rules rules;
  for (const Value period : EML_TRY(parts_of(arguments[1]))) rules.periods.push_back(EML_TRY(read_period(period)));
  const std::span<const Value> times = EML_TRY(parts_of(arguments[2]));
  const std::span<const Value> indexes = EML_TRY(parts_of(arguments[3], times.size()));
  for (size_t i = 0; i < times.size(); ++i) {
    const int64_t time = std::clamp(EML_TRY(to_int64(times[i])), Value::kMinInt, Value::kMaxInt);
    const auto period = static_cast<size_t>(EML_TRY(number_within(indexes[i], 0, std::ssize(rules.periods) - 1)));
    const int64_t before = rules.periods[i == 0 ? 0 : rules.transitions.back().period].offset;
    const int64_t after = rules.periods[period].offset;
    rules.transitions.push_back(
        {time, {time + std::max(before, after), time + std::min(before, after)}, before - after, period});
  }
  rules.first = EML_TRY(read_period(arguments[4]));
  rules.standard = EML_TRY(read_period(arguments[5]));
  if (!arguments[6].is_none()) {
    const std::span<const Value> parts = EML_TRY(parts_of(arguments[6], 3));
    rules.summer = EML_TRY(read_period(parts[0]));
    rules.changes = {EML_TRY(read_change(parts[1])), EML_TRY(read_change(parts[2]))};
  }
  const auto is_standard = [&](const Period& period) {
    return period.offset == rules.standard.offset &&
           span_of(period.saving_delta) == span_of(rules.standard.saving_delta) &&
           str_equal(period.name.as<Str>(), rules.standard.name.as<Str>());
  };
  rules.is_fixed = !rules.changes && rules.periods.size() <= 1 &&
                   std::all_of(rules.periods.begin(), rules.periods.end(), is_standard);
  arguments[0].as<ZoneRules>()->rules = std::move(rules);
  return none();
}

// It is native, as in CPython, because serialisers tell a bound method of Python's from a built-in one.
Ref unpickle(const Args& arguments) {
  return EML_TRY(is_truthy(arguments[2])) ? call(arguments[0], {arguments[1]})
                                          : call_method(arguments[0], EML_NAME("no_cache"), {arguments[1]});
}

constexpr MethodDef kMethods[] = {
    of_one("utcoffset", answer<&Period::offset_delta>),
    of_one("dst", answer<&Period::saving_delta>),
    of_one("tzname", answer<&Period::name>),
    of_one("fromutc", fromutc),
    {"_set_rules", set_rules, Convention::Positional, 6, 6},
    {"_unpickle", unpickle, Convention::Positional, 2, 2, Binding::Class},
};

constinit Type rules_type{{
    .name = "_zone_rules.ZoneRules",
    .base = &tzinfo_type,
    .subclassable = true,
    .methods = table_of<kMethods>,
    .dispose = dispose_as<ZoneRules>,
    .construct = construct_empty<ZoneRules, &rules_type>,
}};

Status populate(Module* module) {
  add_type_to_module(module, rules_type);
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef zone_rules_module{"_zone_rules", {}, populate};

}  // namespace eml::rt
