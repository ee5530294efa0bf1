#include "library/data/datetime/objects.h"
#include "runtime/containers/containers.h"

namespace eml::rt::dates {
namespace {

Day day_of(Value self) { return self.as<Date>()->day(); }
bool is_only_date(Value value) {
  return type_of(value) == &date_type || (is_instance(value, date_type) && !is_datetime(value));
}
Type* class_of(const Args& arguments) { return arguments[0].as<Type>(); }

Ref allocate_date(Type* type, const Day& day) {
  auto* date = allocate_as<Date>(date_type, type);
  date->set_day(day);
  return Ref::adopt(date);
}

Ref construct_date(Type* type, const Args& arguments) {
  if (arguments.count == 1) {
    const std::string_view state = EML_TRY(pickled_state(arguments, {4, 2, 1, 12}, "date"));
    if (!state.empty() && state[2] > 0) return allocate_date(type, unpack_day(state));
  }
  Day day;
  EML_TRY(read_day(EML_TRY(parse_arguments(arguments, {"", 3}, {"year", "month", "day"})).data(), day));
  EML_TRY(check_day(day));
  return allocate_date(type, day);
}

Ref make_checked_date(Type* type, const Day& day) {
  if (type == &date_type) EML_TRY(check_day(day));
  return make_date(type, day);
}

Ref shift_date(Value self, int64_t days) {
  const int64_t ordinal = to_ordinal(day_of(self)) + days;
  if (ordinal < 1 || ordinal > kMaxOrdinal) return raise_out_of_range();
  return make_date(type_of(self), from_ordinal(ordinal));
}

Ref binary_date(BinaryOp op, Value left, Value right) {
  if (op == BinaryOp::Add && is_delta(left)) std::swap(left, right);
  if (!is_only_date(left)) return not_implemented();
  if (is_delta(right))
    return shift_date(left, op == BinaryOp::Add ? right.as<Delta>()->days : -right.as<Delta>()->days);
  if (op != BinaryOp::Subtract || !is_only_date(right)) return not_implemented();
  return make_delta(Span{to_ordinal(day_of(left)) - to_ordinal(day_of(right))} * kDay);
}

// A number that orders dates.
int64_t rank_of(Value self) {
  const Day day = day_of(self);
  return int64_t{day.year} << 16 | day.month << 8 | day.day;
}

Ref compare_date(CompareOp op, Value self, Value other) {
  if (!is_only_date(other) || !is_only_date(self)) return not_implemented();
  return make_bool(ordering_satisfies(op, rank_of(self) - rank_of(other)));
}

Ref repr_date(Value self) {
  const Day day = day_of(self);
  return make_str(join_pieces({type_name(self), "(", day.year, ", ", day.month, ", ", day.day, ")"}));
}

Ref isoformat(const Args& arguments) {
  StrBuilder out;
  append_iso_day(out, day_of(arguments[0]));
  return out.finish();
}

Ref today(const Args& arguments) {
  if (class_of(arguments) == &date_type) return make_date(&date_type, EML_TRY(local_moment(current_instant())).day);
  const Ref now = EML_TRY(call(EML_TRY(import_attribute("time", "time")), {}));
  return call_method(arguments[0], EML_NAME("fromtimestamp"), {now});
}

Ref fromtimestamp(const Args& arguments) {
  return make_date(class_of(arguments), EML_TRY(local_moment(EML_TRY(to_instant(arguments[1], true)))).day);
}

Ref fromordinal(const Args& arguments) {
  int ordinal = 0;
  EML_TRY(read_field(arguments[1], ordinal));
  if (ordinal < 1) return raise(value_error, {"ordinal must be >= 1"});
  return make_checked_date(class_of(arguments), from_ordinal(ordinal));
}

Ref fromisocalendar(const Args& arguments) {
  const auto given = EML_TRY(parse_arguments(arguments.after_first(), {"fromisocalendar", 3}, {"year", "week", "day"}));
  Day fields;
  if (!read_day(given.data(), fields).ok()) {
    return catch_exception(overflow_error) ? raise(value_error, {"ISO calendar component out of range"}) : Failure{};
  }
  const auto [year, week, weekday] = fields;
  if (year < kMinYear || year > kMaxYear) return raise_bad_year(year);
  if (week < 1 || week > iso_weeks_in(year)) return raise(value_error, {"Invalid week: ", week});
  if (weekday < 1 || weekday > 7) return raise(value_error, {"Invalid weekday: ", weekday, " (range is [1, 7])"});
  return make_checked_date(class_of(arguments), from_iso_week({year, week, weekday}));
}

Ref replace_fields(const Args& arguments) {
  Day day = day_of(arguments[0]);
  EML_TRY(
      read_day(EML_TRY(parse_arguments(arguments.after_first(), {"replace"}, {"year", "month", "day"})).data(), day));
  return make_checked_date(type_of(arguments[0]), day);
}

// The named tuple that isocalendar() gives.

constexpr PropertyDef kWeekDayFields[] = {
    {"year", [](Value self) { return Ref(self.as<Tuple>()->items()[0]); }},
    {"week", [](Value self) { return Ref(self.as<Tuple>()->items()[1]); }},
    {"weekday", [](Value self) { return Ref(self.as<Tuple>()->items()[2]); }},
};

constexpr MethodDef kWeekDayMethods[] = {
    {"__reduce__", [](const Args& a) { return make_tuple({&tuple_type, make_tuple({make_tuple(items_of(a[0]))})}); },
     Convention::NoArguments},
};

Ref make_week_day(Type* type, int year, int week, int weekday) {
  const Value items[] = {Value::small(year), Value::small(week), Value::small(weekday)};
  return make_tuple_as(type, items);
}

TypeSpec week_day_spec() {
  TypeSpec spec = tuple_type.spec;
  spec.name = "datetime.IsoCalendarDate";
  spec.base = &tuple_type;
  spec.subclassable = false;
  spec.methods = table_of<kWeekDayMethods>;
  spec.properties = table_of<kWeekDayFields>;
  spec.construct = [](Type* type, const Args& arguments) -> Ref {
    Day fields;
    EML_TRY(read_day(EML_TRY(parse_arguments(arguments, {"IsoCalendarDate", 3}, {"year", "week", "weekday"})).data(),
                     fields));
    return make_week_day(type, fields.year, fields.month, fields.day);
  };
  spec.repr = [](Value self) {
    const std::span<const Value> items = items_of(self);
    return make_ascii(join_pieces({type_name(self), "(year=", items[0].as_small(), ", week=", items[1].as_small(),
                                   ", weekday=", items[2].as_small(), ")"}));
  };
  return spec;
}

Ref isocalendar(const Args& arguments) {
  static Type week_day_type{week_day_spec()};
  const IsoWeekDay day = to_iso_week(day_of(arguments[0]));
  return make_week_day(&week_day_type, day.year, day.week, day.weekday);
}

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"fromtimestamp", fromtimestamp, Convention::OneArgument, 0, 0, Binding::Class},
    {"fromordinal", fromordinal, Convention::OneArgument, 0, 0, Binding::Class},
    {"fromisoformat", date_from_iso, Convention::OneArgument, 0, 0, Binding::Class},
    {"fromisocalendar", fromisocalendar, Convention::Unchecked, 0, 0, Binding::Class},
    {"strptime", [](const Args& a) { return parse_by_format(a, Parsed::Date); }, Convention::Positional, 2, 2,
     Binding::Class},
    {"today", today, kNone, 0, 0, Binding::Class},
    {"ctime", ctime_method, kNone},
    {"strftime", strftime_method},
    {"timetuple", [](const Args& a) { return make_struct_time({day_of(a[0]), {}}, -1); }, kNone},
    {"isocalendar", isocalendar, kNone},
    {"isoformat", isoformat, kNone},
    {"isoweekday", [](const Args& a) { return make_int(weekday_of(to_ordinal(day_of(a[0]))) + 1); }, kNone},
    {"toordinal", [](const Args& a) { return make_int(to_ordinal(day_of(a[0]))); }, kNone},
    {"weekday", [](const Args& a) { return make_int(weekday_of(to_ordinal(day_of(a[0])))); }, kNone},
    {"replace", replace_fields},
    {"__replace__", replace_fields},
    {"__reduce__", [](const Args& a) { return reduce_with_state(a[0], pack_day(day_of(a[0])), Value::none()); }, kNone},
};

constexpr PropertyDef kProperties[] = {
    {"year", [](Value self) { return make_int(day_of(self).year); }},
    {"month", [](Value self) { return make_int(day_of(self).month); }},
    {"day", [](Value self) { return make_int(day_of(self).day); }},
};

}  // namespace

constinit Type date_type{{
    .name = "datetime.date",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .construct = construct_date,
    .repr = repr_date,
    .str = [](Value self) { return call_method(self, EML_NAME("isoformat"), {}); },
    .format = format_by_strftime,
    .hash = [](Value self) -> Result<int64_t> { return scramble(rank_of(self)); },
    .compare = compare_date,
    .binary = binary_date,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract),
}};

Ref make_date(Type* type, const Day& day) {
  if (type == &date_type) return allocate_date(type, day);
  return call(type, {Value::small(day.year), Value::small(day.month), Value::small(day.day)});
}

}  // namespace eml::rt::dates
