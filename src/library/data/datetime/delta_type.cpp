#include <cmath>

#include "library/data/datetime/objects.h"
#include "runtime/containers/containers.h"
#include "runtime/numbers/big_int.h"
#include "runtime/object/object_model.h"

namespace eml::rt::dates {
namespace {

constexpr int64_t kMaxDays = 999'999'999;

Failure raise_too_many_days() { return raise(overflow_error, {"Python int too large to convert to C int"}); }

Ref int_from_span(Span span) { return int_from_pair(static_cast<Uint128>(span < 0 ? -span : span), span < 0); }

Ref delta_from_int(Value microseconds) {
  if (!is_int(microseconds))
    return raise(type_error, {"'", type_name(microseconds), "' object cannot be interpreted as an integer"});
  const IntView view(microseconds);
  if (view.bit_length() > 100) return raise_too_many_days();
  const auto magnitude = static_cast<Span>(view.low_pair());
  return make_delta(view.negative() ? -magnitude : magnitude);
}

struct Unit {
  std::string_view name;
  int64_t span;
  size_t position;  // among the constructor's parameters
};
// Smallest first, which is the order in which fractions are added up.
constexpr Unit kUnits[] = {{"microseconds", 1, 2},  {"milliseconds", 1000, 3}, {"seconds", kSecond, 1},
                           {"minutes", kMinute, 4}, {"hours", kHour, 5},       {"days", kDay, 0},
                           {"weeks", 7 * kDay, 6}};
using Amounts = std::array<Value, std::size(kUnits)>;

// Each float's whole microseconds count exactly. What is left of them all is rounded once, to even.
Ref add_up_any(const Amounts& amounts) {
  Ref total = Value::small(0);
  double leftover = 0;
  for (const Unit& unit : kUnits) {
    Ref count = amounts[unit.position];
    if (!count) continue;
    if (is_float(count)) {
      double whole = 0;
      const double fraction = std::modf(float_value(count), &whole);
      count = EML_TRY(int_from_double(whole));
      leftover += std::modf(fraction * static_cast<double>(unit.span), &whole);
      total = int_binary(BinaryOp::Add, total, int_from_double(whole));
    } else if (!is_int(count)) {
      return raise(type_error, {"unsupported type for timedelta ", unit.name, " component: ", type_name(count)});
    }
    total = int_binary(BinaryOp::Add, total, int_binary(BinaryOp::Multiply, count, Value::small(unit.span)));
  }
  const auto parity = static_cast<double>(IntView(total).limb(0) & 1);
  const double nearest = std::round(leftover);
  const double rounded =
      std::fabs(nearest - leftover) == 0.5 ? 2 * std::round((leftover + parity) / 2) - parity : nearest;
  return delta_from_int(int_binary(BinaryOp::Add, total, int_from_double(rounded)));
}

Ref add_up(const Amounts& amounts) {
  Span total = 0;
  for (const Unit& unit : kUnits) {
    const Value count = amounts[unit.position];
    if (count.is_small()) {
      total += Span{count.as_small()} * unit.span;
    } else if (!count.is_absent()) {
      return add_up_any(amounts);
    }
  }
  return make_delta(total);
}

Ref construct_delta(Type* type, const Args& arguments) {
  Ref delta = EML_TRY(add_up(EML_TRY(parse_arguments(
      arguments, {"__new__"}, {"days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"}))));
  become_subclass(delta->object(), type);
  return delta;
}

// Of two ints, with a tie going to the even one.
Ref delta_from_nearest_quotient(Value dividend, Value divisor) {
  const Ref parts = EML_TRY(int_binary(BinaryOp::DivMod, dividend, divisor));
  const Value quotient = parts.as<Tuple>()->items()[0];
  const Value rest = parts.as<Tuple>()->items()[1];
  const int ordering =
      compare_ints(int_binary(BinaryOp::Add, rest, rest), divisor) * (IntView(divisor).negative() ? -1 : 1);
  const bool upward = ordering > 0 || (ordering == 0 && (IntView(quotient).limb(0) & 1) != 0);
  return delta_from_int(int_binary(BinaryOp::Add, quotient, Value::small(upward ? 1 : 0)));
}

Ref scale_by_float(Value microseconds, Value factor, bool divides) {
  const Ref ratio = EML_TRY(call_method(factor, EML_NAME("as_integer_ratio"), {}));
  if (!ratio->is<Tuple>()) {
    return raise(type_error,
                 {"unexpected return type from as_integer_ratio(): expected tuple, not '", type_name(ratio), "'"});
  }
  const std::span<const Value> parts = ratio.as<Tuple>()->span();
  if (parts.size() != 2) return raise(value_error, {"as_integer_ratio() must return a 2-tuple"});
  if (!is_int(parts[0]) || !is_int(parts[1])) return raise(type_error, {"non-integer arguments in division"});
  return delta_from_nearest_quotient(int_binary(BinaryOp::Multiply, microseconds, parts[divides ? 1 : 0]),
                                     parts[divides ? 0 : 1]);
}

Ref combine_deltas(BinaryOp op, Span a, Span b) {
  if (op == BinaryOp::Add || op == BinaryOp::Subtract) return make_delta(op == BinaryOp::Add ? a + b : a - b);
  if (op == BinaryOp::Multiply) return not_implemented();
  if (op == BinaryOp::TrueDivide) return int_binary(op, int_from_span(a), int_from_span(b));
  if (b == 0) return raise_division_by_zero();
  const Span quotient = floor_divide(a, b);
  if (op == BinaryOp::FloorDivide) return int_from_span(quotient);
  Ref rest = EML_TRY(make_delta(a - quotient * b));
  return op == BinaryOp::Modulo ? rest : make_pair(int_from_span(quotient), std::move(rest));
}

Ref binary_delta(BinaryOp op, Value left, Value right) {
  if (!is_delta(left)) return op == BinaryOp::Multiply ? binary_delta(op, right, left) : not_implemented();
  if (is_delta(right)) return combine_deltas(op, span_of(left), span_of(right));
  if (op != BinaryOp::Multiply && op != BinaryOp::TrueDivide && op != BinaryOp::FloorDivide) return not_implemented();
  const Ref microseconds = int_from_span(span_of(left));
  if (is_float(right) && op != BinaryOp::FloorDivide)
    return scale_by_float(microseconds, right, op != BinaryOp::Multiply);
  if (!is_int(right)) return not_implemented();
  if (op == BinaryOp::TrueDivide) return delta_from_nearest_quotient(microseconds, right);
  return delta_from_int(EML_TRY(int_binary(op, microseconds, right)));
}

Ref unary_delta(UnaryOp op, Value self) {
  if (op == UnaryOp::Invert) return not_implemented();
  const Span span = span_of(self);
  return make_delta(op == UnaryOp::Negative || (op == UnaryOp::Absolute && span < 0) ? -span : span);
}

Ref compare_delta(CompareOp op, Value self, Value other) {
  if (!is_delta(other)) return not_implemented();
  const Span difference = span_of(self) - span_of(other);
  return make_bool(ordering_satisfies(op, difference < 0 ? -1 : (difference > 0 ? 1 : 0)));
}

std::array<Value, 3> fields_of(Value self) {
  const auto* delta = self.as<Delta>();
  return {Value::small(delta->days), Value::small(delta->seconds), Value::small(delta->microseconds)};
}

constexpr PropertyDef kProperties[] = {
    {"days", [](Value self) { return make_int(self.as<Delta>()->days); }, refuse_readonly},
    {"seconds", [](Value self) { return make_int(self.as<Delta>()->seconds); }, refuse_readonly},
    {"microseconds", [](Value self) { return make_int(self.as<Delta>()->microseconds); }, refuse_readonly},
};

Ref repr_delta(Value self) {
  std::string fields;
  for (const PropertyDef& property : kProperties) {
    const int64_t count = property.get(self)->as_small();
    if (count != 0) fields += join_pieces({fields.empty() ? "" : ", ", property.name, "=", count});
  }
  return make_str(join_pieces({type_name(self), "(", fields.empty() ? "0" : fields, ")"}));
}

Ref str_delta(Value self) {
  const auto* delta = self.as<Delta>();
  StrBuilder out;
  if (delta->days != 0) {
    out.append_int(delta->days);
    out.append_ascii(std::abs(delta->days) == 1 ? " day, " : " days, ");
  }
  const Clock clock = clock_after_midnight(delta->seconds * kSecond);
  out.append_int(clock.hour);
  for (const int field : {clock.minute, clock.second}) {
    out.append(':');
    append_padded(out, field, 2);
  }
  if (delta->microseconds != 0) {
    out.append('.');
    append_padded(out, delta->microseconds, 6);
  }
  return out.finish();
}

Ref total_seconds(const Args& arguments) {
  return int_binary(BinaryOp::TrueDivide, int_from_span(span_of(arguments[0])), Value::small(kSecond));
}

constexpr MethodDef kMethods[] = {
    {"total_seconds", total_seconds, Convention::NoArguments},
    {"__reduce__",
     [](const Args& a) { return make_tuple({type_of(a[0]), make_tuple(std::span<const Value>(fields_of(a[0])))}); },
     Convention::NoArguments},
};

}  // namespace

constinit Type delta_type{{
    .name = "datetime.timedelta",
    .subclassable = true,
    .methods = table_of<kMethods>,
    .properties = table_of<kProperties>,
    .construct = construct_delta,
    .repr = repr_delta,
    .str = str_delta,
    .hash = [](Value self) { return hash_values(fields_of(self)); },
    .truth = [](Value self) -> Result<bool> { return span_of(self) != 0; },
    .compare = compare_delta,
    .binary = binary_delta,
    .unary = unary_delta,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::TrueDivide,
                          BinaryOp::FloorDivide, BinaryOp::Modulo, BinaryOp::DivMod),
    .unary_ops = op_mask(UnaryOp::Negative, UnaryOp::Positive, UnaryOp::Absolute),
}};

Ref make_delta(Span span) {
  const auto narrow = static_cast<int64_t>(span);
  const Span days = narrow == span ? floor_divide(narrow, kDay) : floor_divide<Span>(span, kDay);
  if (days < -kMaxDays || days > kMaxDays) [[unlikely]] {
    if (days != static_cast<int>(days)) return raise_too_many_days();
    return raise(overflow_error, {"days=", static_cast<int>(days), "; must have magnitude <= ", kMaxDays});
  }
  const auto rest = static_cast<uint64_t>(span - days * kDay);
  auto* delta = allocate<Delta>(delta_type);
  delta->days = static_cast<int32_t>(days);
  delta->seconds = static_cast<int32_t>(rest / kSecond);
  delta->microseconds = static_cast<int32_t>(rest % kSecond);
  return Ref::adopt(delta);
}

int64_t hash_span(int64_t span) { return *hash_values(fields_of(make_delta(span))); }

}  // namespace eml::rt::dates
