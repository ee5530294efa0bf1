// tzinfo and timezone, and the questions that times put to them.
#include "library/data/datetime/objects.h"

namespace eml::rt::dates {
namespace {

bool is_fixed(Value zone) { return zone.is_object() && zone.object()->type == &timezone_type; }

Status check_offset(Value delta) {
  if (span_of(delta) > -kDay && span_of(delta) < kDay) return Ok{};
  return raise(value_error,
               {"offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not ",
                EML_TRY(repr_of(delta)).as<Str>()});
}

Ref allocate_fixed_zone(Value delta, Value name) {
  auto* zone = allocate<FixedZone>(timezone_type);
  zone->offset = static_cast<int64_t>(span_of(delta));
  zone->delta = delta;
  zone->name = name;
  return Ref::adopt(zone);
}

Failure raise_abstract(std::string_view method) {
  return raise(not_implemented_error, {"a tzinfo subclass must implement ", method, "()"});
}

Ref general_from_utc(const Args& arguments) {
  const Value zone = arguments[0];
  EML_TRY(check_from_utc(zone, arguments[1]));
  const Ref offset = EML_TRY(ask_zone(zone, EML_NAME("utcoffset"), arguments[1]));
  if (offset->is_none()) return raise(value_error, {"fromutc: non-None utcoffset() result required"});
  Ref saving = EML_TRY(ask_zone(zone, EML_NAME("dst"), arguments[1]));
  if (saving->is_none()) return raise(value_error, {"fromutc: non-None dst() result required"});
  Ref standard = EML_TRY(shift_datetime(arguments[1], span_of(offset) - span_of(saving)));
  saving = EML_TRY(ask_zone(zone, EML_NAME("dst"), standard));
  if (saving->is_none()) return raise(value_error, {"fromutc: tz.dst() gave inconsistent results; cannot convert"});
  return span_of(saving) == 0 || !is_datetime(standard) ? standard : shift_datetime(standard, span_of(saving));
}

Ref reduce_zone(const Args& arguments) {
  const Ref getter = EML_TRY(find_attribute(arguments[0], EML_NAME("__getinitargs__")));
  const Ref initial = getter->is_exhausted() ? make_tuple({}) : EML_TRY(call(getter, {}));
  return make_tuple({type_of(arguments[0]), initial, EML_TRY(call_method(arguments[0], EML_NAME("__getstate__"), {}))});
}

constexpr MethodDef kZoneMethods[] = {
    of_one("tzname", [](const Args&) -> Ref { return raise_abstract("tzname"); }),
    of_one("utcoffset", [](const Args&) -> Ref { return raise_abstract("utcoffset"); }),
    of_one("dst", [](const Args&) -> Ref { return raise_abstract("dst"); }),
    of_one("fromutc", general_from_utc),
    {"__reduce__", reduce_zone, Convention::NoArguments},
};

Ref construct_fixed_zone(Type* /*type*/, const Args& arguments) {
  const auto [delta, name] = EML_TRY(parse_arguments(arguments, {"timezone", 1}, {"offset", "name"}));
  if (!is_delta(delta)) return raise_bad_argument("timezone", "argument 1", "datetime.timedelta", delta);
  if (!name.is_absent() && !name.is<Str>()) return raise_bad_argument("timezone", "argument 2", "str", name);
  return make_fixed_zone(delta, name);
}

Ref fixed_name(Value self) {
  const auto* zone = self.as<FixedZone>();
  if (zone->name) return zone->name;
  StrBuilder out;
  out.append_ascii("UTC");
  if (zone->offset != 0) append_offset(out, zone->offset, ":");
  return out.finish();
}

Ref initial_arguments(Value self) {
  const auto* zone = self.as<FixedZone>();
  return zone->name ? make_tuple({zone->delta, zone->name}) : make_tuple({zone->delta});
}

Ref repr_fixed_zone(Value self) {
  if (self == utc_zone()) return make_ascii("datetime.timezone.utc");
  const auto* zone = self.as<FixedZone>();
  std::string text = "datetime.timezone(";
  EML_TRY(append_repr(text, zone->delta));
  if (zone->name) EML_TRY(append_repr(text += ", ", zone->name));
  return make_str(text + ")");
}

Ref compare_fixed_zones(CompareOp op, Value self, Value other) {
  if (!is_equality(op) || !is_fixed(other)) return not_implemented();
  return make_bool(ordering_satisfies(op, self.as<FixedZone>()->offset - other.as<FixedZone>()->offset));
}

Ref answer_about(const Args& arguments, std::string_view method, Ref answer) {
  if (arguments[1].is_none() || is_datetime(arguments[1])) return answer;
  return raise(type_error,
               {method, "(dt) argument must be a datetime instance or None, not ", type_name(arguments[1])});
}

Ref fixed_from_utc(Value zone, Value datetime) {
  EML_TRY(check_from_utc(zone, datetime));
  return shift_datetime(datetime, zone.as<FixedZone>()->offset);
}

constexpr MethodDef kFixedMethods[] = {
    of_one("tzname", [](const Args& a) { return answer_about(a, "tzname", fixed_name(a[0])); }),
    of_one("utcoffset", [](const Args& a) { return answer_about(a, "utcoffset", a[0].as<FixedZone>()->delta); }),
    of_one("dst", [](const Args& a) { return answer_about(a, "dst", none()); }),
    of_one("fromutc", [](const Args& a) { return fixed_from_utc(a[0], a[1]); }),
    {"__getinitargs__", [](const Args& a) { return initial_arguments(a[0]); }, Convention::NoArguments},
};

}  // namespace

constinit Type tzinfo_type{{
    .name = "datetime.tzinfo",
    .subclassable = true,
    .methods = table_of<kZoneMethods>,
    .construct = construct_empty<Object, &tzinfo_type>,
}};

constinit Type timezone_type{{
    .name = "datetime.timezone",
    .base = &tzinfo_type,
    .methods = table_of<kFixedMethods>,
    .dispose = dispose_as<FixedZone>,
    .construct = construct_fixed_zone,
    .repr = repr_fixed_zone,
    .str = fixed_name,
    .hash = [](Value self) -> Result<int64_t> { return hash_span(self.as<FixedZone>()->offset); },
    .compare = compare_fixed_zones,
}};

Value utc_zone() {
  static constinit Value zone;
  if (zone.is_absent()) zone = keep_forever(allocate_fixed_zone(make_delta(0), Value::absent()));
  return zone;
}

Ref make_fixed_zone(Value delta, Value name) {
  if (name.is_absent() && span_of(delta) == 0) return utc_zone();
  EML_TRY(check_offset(delta));
  return allocate_fixed_zone(delta, name);
}

Result<Value> to_zone(Value given) {
  if (is_absent_or_none(given)) return Value::none();
  if (is_instance(given, tzinfo_type)) return given;
  return raise(type_error, {"tzinfo argument must be None or of a tzinfo subclass, not type '", type_name(given), "'"});
}

Ref ask_zone(Value zone, Str* method, Value subject) {
  if (zone.is_none()) return zone;
  if (is_fixed(zone)) return method == EML_NAME("dst") ? none() : zone.as<FixedZone>()->delta;
  Ref answer = EML_TRY(call_method(zone, method, {subject}));
  if (answer->is_none()) return answer;
  if (!is_delta(answer)) {
    return raise(type_error, {"tzinfo.", method, "() must return None or timedelta, not '", type_name(answer), "'"});
  }
  EML_TRY(check_offset(answer));
  return answer;
}

Result<Offset> offset_in(Value zone, Value subject) {
  if (is_fixed(zone)) return Offset(zone.as<FixedZone>()->offset);
  const Ref delta = EML_TRY(ask_zone(zone, EML_NAME("utcoffset"), subject));
  return delta->is_none() ? Offset() : Offset(static_cast<int64_t>(span_of(delta)));
}

Ref name_in(Value zone, Value subject) {
  if (zone.is_none()) return zone;
  Ref name = EML_TRY(call_method(zone, EML_NAME("tzname"), {subject}));
  if (name->is_none() || name->is<Str>()) return name;
  return raise(type_error, {"tzinfo.tzname() must return None or a string, not '", type_name(name), "'"});
}

Ref from_utc(Value zone, Value datetime) {
  return is_fixed(zone) ? fixed_from_utc(zone, datetime) : call_method(zone, EML_NAME("fromutc"), {datetime});
}

Status check_from_utc(Value zone, Value datetime) {
  if (!is_datetime(datetime)) return raise(type_error, {"fromutc: argument must be a datetime"});
  if (datetime.as<DateTime>()->time.zone.get() != zone) return raise(value_error, {"fromutc: dt.tzinfo is not self"});
  return Ok{};
}

}  // namespace eml::rt::dates
