// Reading, checking and pickling the fields that dates, times and datetimes share.
#include "library/data/datetime/objects.h"
#include "runtime/numbers/big_int.h"

namespace eml::rt::dates {
namespace {

Status check_range(std::string_view name, int field, int least, int most) {
  if (field < least || field > most) [[unlikely]]
    return raise(value_error, {name, " must be in ", least, "..", most, ", not ", field});
  return Ok{};
}

std::string pack(std::initializer_list<int> bytes) {
  std::string packed;
  for (const int byte : bytes) packed += static_cast<char>(byte);
  return packed;
}

int byte_at(std::string_view bytes, size_t index) { return static_cast<uint8_t>(bytes[index]); }

}  // namespace

Status read_unusual_field(Value given, int& field) {
  const int64_t number = EML_TRY(to_c_long(given));
  if (number != static_cast<int>(number)) {
    return raise(overflow_error, {"signed integer is ", number > 0 ? "greater than maximum" : "less than minimum"});
  }
  field = static_cast<int>(number);
  return Ok{};
}

Status read_day(const Value* given, Day& day) {
  EML_TRY(read_field(given[0], day.year));
  EML_TRY(read_field(given[1], day.month));
  return read_field(given[2], day.day);
}

Status read_clock(const Value* given, Clock& clock) {
  EML_TRY(read_field(given[0], clock.hour));
  EML_TRY(read_field(given[1], clock.minute));
  EML_TRY(read_field(given[2], clock.second));
  EML_TRY(read_field(given[3], clock.microsecond));
  return read_field(given[5], clock.fold);
}

Failure raise_bad_year(int64_t year) {
  return raise(value_error, {"year must be in ", kMinYear, "..", kMaxYear, ", not ", year});
}

Failure raise_out_of_range() { return raise(overflow_error, {"date value out of range"}); }

Status check_day(const Day& day) {
  if (day.year < kMinYear || day.year > kMaxYear) return raise_bad_year(day.year);
  EML_TRY(check_range("month", day.month, 1, 12));
  const int last = days_in_month(day.year, day.month);
  if (day.day >= 1 && day.day <= last) return Ok{};
  return raise(value_error,
               {"day ", day.day, " must be in range 1..", last, " for month ", day.month, " in year ", day.year});
}

Status check_clock(const Clock& clock) {
  EML_TRY(check_range("hour", clock.hour, 0, 23));
  EML_TRY(check_range("minute", clock.minute, 0, 59));
  EML_TRY(check_range("second", clock.second, 0, 59));
  EML_TRY(check_range("microsecond", clock.microsecond, 0, kSecond - 1));
  if (clock.fold != 0 && clock.fold != 1) return raise(value_error, {"fold must be either 0 or 1, not ", clock.fold});
  return Ok{};
}

Result<std::string_view> pickled_state(const Args& arguments, const StateShape& shape, std::string_view type) {
  if (arguments.count == 0 || arguments.count > 2 || (!arguments[0].is<Bytes>() && !arguments[0].is<Str>())) {
    return std::string_view();
  }
  // Python 2 pickled the bytes as its own str, which is read as Latin-1.
  const Text text(arguments[0]);
  if (text.length() != shape.size || (text[shape.key] & 0x7F) < shape.least || (text[shape.key] & 0x7F) > shape.most) {
    return std::string_view();
  }
  if (!text.is_wide()) return text.bytes();
  return raise(value_error, {"Failed to encode latin1 string when unpickling a ", type,
                             " object. pickle.load(data, encoding='latin1') is assumed."});
}

Result<Value> pickled_zone(const Args& arguments) {
  if (is_absent_or_none(arguments.optional(1))) return Value::none();
  if (!is_instance(arguments[1], tzinfo_type)) return raise(type_error, {"bad tzinfo state arg"});
  return arguments[1];
}

std::string pack_day(const Day& day) { return pack({day.year >> 8, day.year, day.month, day.day}); }

std::string pack_clock(const Clock& clock) {
  return pack(
      {clock.hour, clock.minute, clock.second, clock.microsecond >> 16, clock.microsecond >> 8, clock.microsecond});
}

Day unpack_day(std::string_view bytes) {
  return {byte_at(bytes, 0) << 8 | byte_at(bytes, 1), byte_at(bytes, 2) & 0x7F, byte_at(bytes, 3)};
}

Clock unpack_clock(std::string_view bytes) {
  return {byte_at(bytes, 0) & 0x7F, byte_at(bytes, 1), byte_at(bytes, 2),
          byte_at(bytes, 3) << 16 | byte_at(bytes, 4) << 8 | byte_at(bytes, 5)};
}

Ref reduce_with_state(Value self, std::string_view bytes, Value zone) {
  const Ref packed = make_bytes(bytes);
  return make_tuple({type_of(self), zone.is_none() ? make_tuple({packed}) : make_tuple({packed, zone})});
}

Result<bool> keeps_fold(const Args& arguments) {
  int protocol = 2;
  EML_TRY(read_field(arguments.optional(1), protocol));
  return protocol > 3;
}

Ref call_with_fields(Type* type, std::initializer_list<int> fields, Value zone, int fold) {
  Value values[9];
  size_t count = 0;
  for (const int field : fields) values[count++] = Value::small(field);
  values[count++] = zone;
  values[count] = Value::small(fold);
  const Ref names = fold != 0 ? make_tuple({EML_NAME("fold")}) : Ref();
  return call(type, Args{values, count, names ? names.as<Tuple>() : nullptr});
}

std::string clock_arguments(const Clock& clock) {
  std::string text = join_pieces({clock.hour, ", ", clock.minute});
  if (clock.second != 0 || clock.microsecond != 0) text += join_pieces({", ", clock.second});
  if (clock.microsecond != 0) text += join_pieces({", ", clock.microsecond});
  return text;
}

Ref compare_readings(CompareOp op, int64_t difference, Offset first, Offset second, std::string_view plural) {
  if (first.has_value() == second.has_value()) {
    return make_bool(ordering_satisfies(op, difference - first.value_or(0) + second.value_or(0)));
  }
  if (is_equality(op)) return make_bool(op == CompareOp::NotEqual);
  return raise(type_error, {"can't compare offset-naive and offset-aware ", plural});
}

Ref make_struct_time(const Moment& moment, int daylight_flag) {
  const auto& [day, clock] = moment;
  const Ref fields =
      make_tuple({Value::small(day.year), Value::small(day.month), Value::small(day.day), Value::small(clock.hour),
                  Value::small(clock.minute), Value::small(clock.second), Value::small(weekday_of(to_ordinal(day))),
                  Value::small(day_of_year(day)), Value::small(daylight_flag)});
  return call(EML_TRY(import_attribute("time", "struct_time")), {fields});
}

}  // namespace eml::rt::dates
