#include "library/data/datetime/objects.h"
#include "library/library.h"
#include "runtime/object/object_model.h"

namespace eml::rt {
namespace {

using namespace dates;

void add_constant(Type& type, std::string_view name, Value constant) {
  dict_set_str(attributes_of(&type), intern(name), constant);
}

void add_limits(Type& type, Value least, Value most, Span resolution = 0) {
  add_constant(type, "min", least);
  add_constant(type, "max", most);
  if (resolution != 0) add_constant(type, "resolution", make_delta(resolution));
}

void add_class_constants() {
  constexpr Moment kFirst;
  constexpr Moment kLast = from_position((kMaxOrdinal + 1) * kDay - 1);
  constexpr Span kLongest = Span{kDay} * 1'000'000'000;
  const Value naive = Value::none();
  add_limits(delta_type, make_delta(kDay - kLongest), make_delta(kLongest - 1), 1);
  add_limits(date_type, make_date(&date_type, kFirst.day), make_date(&date_type, kLast.day), kDay);
  add_limits(time_type, make_time(&time_type, kFirst.clock, naive), make_time(&time_type, kLast.clock, naive), 1);
  add_limits(datetime_type, make_datetime(&datetime_type, kFirst, naive), make_datetime(&datetime_type, kLast, naive),
             1);
  add_constant(timezone_type, "utc", utc_zone());
  add_limits(timezone_type, zone_for(kMinute - kDay), zone_for(kDay - kMinute));
}

Status populate(Module* module) {
  static constinit bool has_constants = false;
  if (!std::exchange(has_constants, true)) add_class_constants();
  for (Type* type : {&date_type, &datetime_type, &time_type, &delta_type, &tzinfo_type, &timezone_type}) {
    add_type_to_module(module, *type);
  }
  add_to_module(module, "MINYEAR", Value::small(kMinYear));
  add_to_module(module, "MAXYEAR", Value::small(kMaxYear));
  add_to_module(module, "UTC", utc_zone());
  return Ok{};
}

}  // namespace

extern constinit const ModuleDef datetime_module{"_datetime", {}, populate};

}  // namespace eml::rt
