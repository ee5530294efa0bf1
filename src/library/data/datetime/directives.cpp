// strftime and strptime. The everyday directives are dealt with here, and the rest by `time` and `_strptime`.
#include <langinfo.h>

#include "library/data/datetime/objects.h"

namespace eml::rt::dates {
namespace {

struct Subject {
  Moment moment;
  Value zone = Value::none();
  Value zone_argument = Value::none();
};

Subject subject_of(Value self) {
  if (is_datetime(self)) return {self.as<DateTime>()->moment(), self.as<DateTime>()->time.zone, self};
  if (is_instance(self, date_type)) return {{self.as<Date>()->day(), {}}};
  return {{{1900, 1, 1}, self.as<Time>()->time.clock()}, self.as<Time>()->time.zone};
}

// Appends what a directive that needs no zone stands for. False if it is not an everyday one.
bool append_plain(StrBuilder& out, char32_t directive, const Moment& moment) {
  const auto number = [&](int value, int width) {
    append_padded(out, value, width);
    return true;
  };
  const auto word = [&](nl_item first, int index) {
    const std::string_view text = nl_langinfo(first + index);
    if (!is_all_ascii(text)) return false;
    out.append_ascii(text);
    return true;
  };
  const auto& [day, clock] = moment;
  switch (directive) {
    case 'Y': return number(day.year, 4);
    case 'G': return number(to_iso_week(day).year, 4);
    case 'C': return number(day.year / 100, 2);
    case 'y': return number(day.year % 100, 2);
    case 'm': return number(day.month, 2);
    case 'd': return number(day.day, 2);
    case 'j': return number(day_of_year(day), 3);
    case 'H': return number(clock.hour, 2);
    case 'I': return number((clock.hour + 11) % 12 + 1, 2);
    case 'M': return number(clock.minute, 2);
    case 'S': return number(clock.second, 2);
    case 'f': return number(clock.microsecond, 6);
    case 'a': return word(ABDAY_1, (weekday_of(to_ordinal(day)) + 1) % 7);
    case 'A': return word(DAY_1, (weekday_of(to_ordinal(day)) + 1) % 7);
    case 'b': return word(ABMON_1, day.month - 1);
    case 'B': return word(MON_1, day.month - 1);
    case 'p': return word(clock.hour < 12 ? AM_STR : PM_STR, 0);
    case 'F': append_iso_day(out, day); return true;
    case '%': out.append('%'); return true;
    default: return false;
  }
}

// With `is_final`, gives the finished text, or None if `time` must do part of the work.
// Without, gives the format for `time`, which has only what that cannot do filled in.
Ref expand(const Str* format, const Subject& subject, bool is_final) {
  const auto at = [format](size_t index) { return index < format->length ? format->at(index) : char32_t{0}; };
  StrBuilder out;
  for (size_t i = 0; i < format->length; ++i) {
    if (at(i) != '%' || i + 1 == format->length) {
      out.append_character(at(i));
      continue;
    }
    const char32_t directive = at(++i);
    if (directive == 'z' || (directive == ':' && at(i + 1) == 'z')) {
      append_offset(out, EML_TRY(offset_in(subject.zone, subject.zone_argument)), directive == ':' ? ":" : "");
      if (directive == ':') ++i;
    } else if (directive == 'Z') {
      Ref name = EML_TRY(name_in(subject.zone, subject.zone_argument));
      if (name->is_none()) continue;
      if (!is_final || !name->is_exactly<Str>()) {
        name =
            EML_TRY(call_method(name, EML_NAME("replace"), {EML_NAME("%"), is_final ? EML_NAME("%") : EML_NAME("%%")}));
        if (!name->is<Str>()) return raise(type_error, {"tzname.replace() did not return a string"});
      }
      out.append(name.as<Str>());
    } else if (is_final) {
      if (!append_plain(out, directive, subject.moment)) return none();
    } else if (directive == 'f' || (subject.moment.day.year < 1000 && Text("YGCF").has(directive))) {
      append_plain(out, directive, subject.moment);
    } else {
      out.append('%');
      out.append_character(directive);
    }
  }
  return out.finish();
}

Ref format_with(Value self, const Str* format) {
  const Subject subject = subject_of(self);
  if (!type_of(self)->is_class) {
    Ref text = EML_TRY(expand(format, subject, true));
    if (!text->is_none()) return text;
  }
  const Ref parts = is_instance(self, date_type) ? EML_TRY(call_method(self, EML_NAME("timetuple"), {}))
                                                 : EML_TRY(make_struct_time(subject.moment, -1));
  const Ref rest = EML_TRY(expand(format, subject, false));
  return call(EML_TRY(import_attribute("time", "strftime")), {rest, parts});
}

// `Z`, +HHMM or +HH:MM as the whole of the text.
Offset read_offset(std::string_view text) {
  if (text == "Z") return 0;
  if (text.size() != (text.size() > 3 && text[3] == ':' ? 6 : 5) || (text[0] != '+' && text[0] != '-')) return {};
  std::string_view hours = text.substr(1);
  std::string_view minutes = text.substr(text.size() - 2);
  Clock clock;
  if (!take_digits(hours, 2, clock.hour) || !take_digits(minutes, 2, clock.minute) || clock.hour > 23 ||
      clock.minute > 59) {
    return {};
  }
  return text[0] == '-' ? -clock.since_midnight() : clock.since_midnight();
}

// Reads text whose numbers all have their full width and are in range, which is how `_strptime` would first try to.
bool read_plain(std::string_view text, std::string_view format, Moment& moment, Offset& offset) {
  constexpr std::string_view kDirectives = "YmdHMSfz";
  auto& [day, clock] = moment;
  int* const fields[] = {&day.year,     &day.month,    &day.day,          &clock.hour,
                         &clock.minute, &clock.second, &clock.microsecond};
  unsigned seen = 0;
  for (size_t i = 0; i < format.size(); ++i) {
    if (format[i] != '%') {
      if (!text.starts_with(format[i])) return false;
      text.remove_prefix(1);
      continue;
    }
    const size_t which = ++i < format.size() ? kDirectives.find(format[i]) : kNotFound;
    if (which == kNotFound || (seen >> which & 1) != 0) return false;
    seen |= 1U << which;
    if (format[i] == 'z') {
      offset = read_offset(std::exchange(text, {}));
      if (!offset) return false;
    } else if (format[i] == 'f') {
      const size_t count = std::min({text.find_first_not_of("0123456789"), text.size(), size_t{6}});
      if (count == 0 || !take_digits(text, count, clock.microsecond)) return false;
      for (size_t place = count; place < 6; ++place) clock.microsecond *= 10;
    } else if (!take_digits(text, format[i] == 'Y' ? 4 : 2, *fields[which])) {
      return false;
    }
  }
  // A day without a year draws a warning.
  if (!text.empty() || (seen & 0b101) == 0b100) return false;
  if (check_day(day).ok() && check_clock(clock).ok()) return true;
  take_exception();
  return false;
}

}  // namespace

Ref strftime_method(const Args& arguments) {
  const auto [format] = EML_TRY(parse_arguments(arguments.after_first(), {"strftime", 1}, {"format"}));
  if (!format.is<Str>()) return raise_bad_argument("strftime", "argument 1", "str", format);
  return format_with(arguments[0], format.as<Str>());
}

Ref format_by_strftime(Value self, Str* spec) {
  if (spec->length == 0) return str_of(self);
  return type_of(self)->is_class ? call_method(self, EML_NAME("strftime"), {spec}) : format_with(self, spec);
}

Ref ctime_method(const Args& arguments) {
  const auto [day, clock] = subject_of(arguments[0]).moment;
  StrBuilder out;
  out.append_ascii(std::string_view("Mon Tue Wed Thu Fri Sat Sun ").substr(size_t{4} * weekday_of(to_ordinal(day)), 4));
  out.append_ascii(
      std::string_view("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec ").substr(size_t{4} * (day.month - 1), 4));
  if (day.day < 10) out.append(' ');
  out.append_int(day.day);
  out.append(' ');
  EML_TRY(append_iso_clock(out, clock, EML_NAME("seconds")));
  out.append(' ');
  append_padded(out, day.year, 4);
  return out.finish();
}

Ref parse_by_format(const Args& arguments, Parsed wanted) {
  const Value text = arguments[1];
  const Value format = arguments[2];
  if (!text.is<Str>()) return raise_bad_argument("strptime", "argument 1", "str", text);
  if (!format.is<Str>()) return raise_bad_argument("strptime", "argument 2", "str", format);
  Type* type = arguments[0].as<Type>();
  Moment moment{{1900, 1, 1}, {}};
  Offset offset;
  if (!type->is_class && text.as<Str>()->is_ascii() && format.as<Str>()->is_ascii() &&
      read_plain(text.as<Str>()->bytes(), format.as<Str>()->bytes(), moment, offset)) {
    if (wanted == Parsed::Date) return make_date(type, moment.day);
    const Ref zone = EML_TRY(zone_for(offset));
    return wanted == Parsed::Time ? make_time(type, moment.clock, zone) : make_datetime(type, moment, zone);
  }
  constexpr std::string_view kParsers[] = {"_strptime_datetime_date", "_strptime_datetime_time",
                                           "_strptime_datetime_datetime"};
  return call(EML_TRY(import_attribute("_strptime", kParsers[static_cast<size_t>(wanted)])), {type, text, format});
}

}  // namespace eml::rt::dates
