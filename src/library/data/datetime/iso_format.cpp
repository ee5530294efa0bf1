// ISO 8601 text, written and read.
#include "library/data/datetime/objects.h"

namespace eml::rt::dates {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<Day> read_iso_day(std::string_view text) {
  Day day;
  if (!take_digits(text, 4, day.year)) return std::nullopt;
  const bool has_dashes = take(text, '-');
  const bool is_week = take(text, 'W');
  if (!take_digits(text, 2, day.month)) return std::nullopt;
  if (!is_week || !text.empty()) {
    if ((has_dashes && !take(text, '-')) || !take_digits(text, is_week ? 1 : 2, day.day) || !text.empty())
      return std::nullopt;
  }
  if (!is_week) return day;
  const auto [year, week, weekday] = day;
  if (year < kMinYear || week < 1 || week > iso_weeks_in(year) || weekday < 1 || weekday > 7) return std::nullopt;
  return from_iso_week({year, week, weekday});
}

// Where the date ends. Any character can follow it, so some texts are ambiguous, and are read as CPython reads them.
size_t day_length(std::string_view text) {
  const auto at = [text](size_t index) { return index < text.size() ? text[index] : '\0'; };
  if (at(4) == '-') return at(5) != 'W' || (at(8) == '-' && !is_digit(at(10))) ? 10 : 8;
  if (at(4) != 'W') return 8;
  size_t end = 7;
  while (is_digit(at(end))) ++end;
  return end < 9 ? end : 7 + end % 2;
}

// As in CPython, one stray character may come before a zone, as may any after six digits of a fraction.
std::optional<Clock> read_iso_clock(std::string_view text, bool is_before_zone) {
  Clock clock;
  const bool has_colons = text.size() > 2 && text[2] == ':';
  for (int* field : {&clock.hour, &clock.minute, &clock.second}) {
    if (field != &clock.hour && has_colons && !take(text, ':')) return std::nullopt;
    if (!take_digits(text, 2, *field)) return std::nullopt;
    if (text.empty() || (is_before_zone && text.size() == 1 && text != "." && text != ",")) return clock;
  }
  if (!take(text, '.') && !take(text, ',') && (has_colons || text.size() == 1)) return std::nullopt;
  const size_t count = std::min<size_t>(text.size(), 6);
  if (count == 0 || !take_digits(text, count, clock.microsecond)) return std::nullopt;
  for (size_t i = count; i < 6; ++i) clock.microsecond *= 10;
  return is_before_zone || std::all_of(text.begin(), text.end(), is_digit) ? std::optional(clock) : std::nullopt;
}

struct IsoTime {
  Clock clock;
  Offset offset;
};

std::optional<IsoTime> read_iso_time(std::string_view text) {
  const size_t mark =
      std::find_if(text.begin(), text.end(), [](char c) { return c == 'Z' || c == '+' || c == '-'; }) - text.begin();
  const std::optional<Clock> clock = read_iso_clock(text.substr(0, mark), mark != text.size());
  if (!clock) return std::nullopt;
  if (mark == text.size()) return IsoTime{*clock, {}};
  if (text[mark] == 'Z') return mark + 1 == text.size() ? std::optional(IsoTime{*clock, 0}) : std::nullopt;
  const std::optional<Clock> offset = read_iso_clock(text.substr(mark + 1), false);
  if (!offset) return std::nullopt;
  return IsoTime{*clock, text[mark] == '-' ? -offset->since_midnight() : offset->since_midnight()};
}

// One byte for each character.
Result<std::string_view> iso_argument(Value text, std::string& storage) {
  if (!text.is<Str>()) return raise(type_error, {"fromisoformat: argument must be str"});
  const Str* string = text.as<Str>();
  if (!string->is_wide()) return string->bytes();
  for (size_t i = 0; i < string->length; ++i) storage += string->at(i) < 128 ? static_cast<char>(string->at(i)) : '?';
  return std::string_view(storage);
}

Failure raise_invalid(Value text) {
  return raise(value_error, {"Invalid isoformat string: ", EML_TRY(repr_of(text)).as<Str>()});
}

// Turns 24:00 into 00:00, and says whether it did.
Result<bool> wrap_midnight(Clock& clock) {
  if (clock.hour != 24) return false;
  clock.hour = 0;
  if (clock.since_midnight() != 0)
    return raise(value_error, {"minute, second, and microsecond must be 0 when hour is 24"});
  return true;
}

}  // namespace

bool take_digits(std::string_view& text, size_t count, int& number) {
  if (text.size() < count) return false;
  number = 0;
  for (size_t i = 0; i < count; ++i) {
    if (!is_digit(text[i])) return false;
    number = number * 10 + (text[i] - '0');
  }
  text.remove_prefix(count);
  return true;
}

Ref zone_for(Offset offset) {
  if (!offset) return none();
  return *offset == 0 ? Ref(utc_zone()) : make_fixed_zone(make_delta(*offset));
}

void append_padded(StrBuilder& out, int number, int width) {
  char digits[16];
  char* const end = digits + sizeof(digits);
  char* start = end;
  for (auto rest = static_cast<unsigned>(number); rest != 0 || end - start < width; rest /= 10) {
    *--start = static_cast<char>('0' + rest % 10);
  }
  while (start != end) out.append(*start++);
}

void append_iso_day(StrBuilder& out, const Day& day) {
  append_padded(out, day.year, 4);
  out.append('-');
  append_padded(out, day.month, 2);
  out.append('-');
  append_padded(out, day.day, 2);
}

Status append_iso_clock(StrBuilder& out, const Clock& clock, Value timespec) {
  constexpr std::string_view kSpecs[] = {"hours", "minutes", "seconds", "milliseconds", "microseconds"};
  size_t last = clock.microsecond != 0 ? 4 : 2;
  if (!timespec.is_absent() && timespec.as<Str>()->bytes() != "auto") {
    last = std::find(std::begin(kSpecs), std::end(kSpecs), timespec.as<Str>()->bytes()) - kSpecs;
    if (last == std::size(kSpecs)) return raise(value_error, {"Unknown timespec value"});
  }
  const int fields[] = {clock.hour, clock.minute, clock.second};
  for (size_t i = 0; i <= last && i < std::size(fields); ++i) {
    if (i != 0) out.append(':');
    append_padded(out, fields[i], 2);
  }
  if (last > 2) {
    out.append('.');
    append_padded(out, last == 3 ? clock.microsecond / 1000 : clock.microsecond, last == 3 ? 3 : 6);
  }
  return Ok{};
}

void append_offset(StrBuilder& out, Offset offset, std::string_view separator) {
  if (!offset) return;
  const Clock clock = clock_after_midnight(std::abs(*offset));
  out.append(*offset < 0 ? '-' : '+');
  append_padded(out, clock.hour, 2);
  out.append_ascii(separator);
  append_padded(out, clock.minute, 2);
  if (clock.second == 0 && clock.microsecond == 0) return;
  out.append_ascii(separator);
  append_padded(out, clock.second, 2);
  if (clock.microsecond == 0) return;
  out.append('.');
  append_padded(out, clock.microsecond, 6);
}

Ref date_from_iso(const Args& arguments) {
  std::string storage;
  const std::optional<Day> day = read_iso_day(EML_TRY(iso_argument(arguments[1], storage)));
  if (!day) return raise_invalid(arguments[1]);
  EML_TRY(check_day(*day));
  return make_date(arguments[0].as<Type>(), *day);
}

Ref time_from_iso(const Args& arguments) {
  std::string storage;
  std::string_view text = EML_TRY(iso_argument(arguments[1], storage));
  take(text, 'T');
  std::optional<IsoTime> time = read_iso_time(text);
  if (!time) return raise_invalid(arguments[1]);
  EML_TRY(wrap_midnight(time->clock));
  const Ref zone = EML_TRY(zone_for(time->offset));
  EML_TRY(check_clock(time->clock));
  return make_time(arguments[0].as<Type>(), time->clock, zone);
}

Ref datetime_from_iso(const Args& arguments) {
  std::string storage;
  const std::string_view text = EML_TRY(iso_argument(arguments[1], storage));
  const size_t length = day_length(text);
  std::optional<Day> day = length <= text.size() ? read_iso_day(text.substr(0, length)) : std::nullopt;
  std::optional<IsoTime> time = length < text.size() ? read_iso_time(text.substr(length + 1)) : IsoTime();
  if (!day || !time) return raise_invalid(arguments[1]);
  const Ref zone = EML_TRY(zone_for(time->offset));
  EML_TRY(check_day(*day));
  if (EML_TRY(wrap_midnight(time->clock))) {
    day = from_ordinal(to_ordinal(*day) + 1);
    EML_TRY(check_day(*day));
  }
  EML_TRY(check_clock(time->clock));
  return make_datetime(arguments[0].as<Type>(), {*day, time->clock}, zone);
}

}  // namespace eml::rt::dates
