// The methods of Decimal and of Context. Most operations are a method of both.
#include "library/numbers/decimal/objects.h"
#include "runtime/strings/text.h"

namespace eml::rt::decimal {
namespace {

using Unary = Number (*)(const Number& a, Work& work);
using Binary = Number (*)(const Number& a, const Number& b, Work& work);
using Ternary = Number (*)(const Number& a, const Number& b, const Number& c, Work& work);
using Query = Ref (*)(const Number& a, const Context& context);
using Test = bool (Number::*)() const;

Number unchanged(const Number& a, Work& /*work*/) { return a; }
Number applied(const Number& a, Work& work) { return fitted(a, work); }
Number copy_abs(const Number& a, Work& /*work*/) { return with_sign(a, false); }
Number copy_negate(const Number& a, Work& /*work*/) { return with_sign(a, !a.negative); }
Number copy_sign(const Number& a, const Number& b, Work& /*work*/) { return with_sign(a, b.negative); }

bool have_same_quantum(const Number& a, const Number& b) {
  return a.is_nan() ? b.is_nan() : a.form == b.form && a.exponent == b.exponent;
}

Ref query_normal(const Number& a, const Context& context) { return make_bool(is_normal(a, context.limits)); }
Ref query_subnormal(const Number& a, const Context& context) { return make_bool(is_subnormal(a, context.limits)); }
Ref query_quiet_nan(const Number& a, const Context& /*context*/) { return make_bool(a.form == Form::QuietNan); }
Ref query_signed(const Number& a, const Context& /*context*/) { return make_bool(a.negative); }

template <Test Holds>
Ref query_form(const Number& a, const Context& /*context*/) {
  return make_bool((a.*Holds)());
}

template <Notation Style>
Ref query_text(const Number& a, const Context& context) {
  return make_ascii(number_text(a, context.capitals, Style));
}

Ref query_class(const Number& a, const Context& context) {
  if (a.is_nan()) return make_ascii(a.is_signaling() ? "sNaN" : "NaN");
  const char* finite = a.is_zero() ? "Zero" : (is_normal(a, context.limits) ? "Normal" : "Subnormal");
  return make_ascii(join_pieces({a.negative ? "-" : "+", a.is_infinite() ? "Infinity" : finite}));
}

Ref apply(Unary operation, Value context, Value a) {
  const Number x = EML_TRY(to_operand(a));
  return evaluate(context, [&](Work& work) { return operation(x, work); });
}

Ref apply(Binary operation, Value context, Value a, Value b) {
  const Number x = EML_TRY(to_operand(a));
  const Number y = EML_TRY(to_operand(b));
  return evaluate(context, [&](Work& work) { return operation(x, y, work); });
}

Ref apply(Ternary operation, Value context, Value a, Value b, Value c) {
  const Number x = EML_TRY(to_operand(a));
  const Number y = EML_TRY(to_operand(b));
  const Number z = EML_TRY(to_operand(c));
  return evaluate(context, [&](Work& work) { return operation(x, y, z, work); });
}

// Decimal's methods.

Ref context_argument(const Args& arguments) {
  const auto [context] = EML_TRY(parse_arguments(arguments.after_first(), {""}, {"context"}));
  return context_or_current(context);
}

Ref with_other(Binary operation, const Args& arguments) {
  const auto [other, context] = EML_TRY(parse_arguments(arguments.after_first(), {"", 1}, {"other", "context"}));
  return apply(operation, EML_TRY(context_or_current(context)), arguments[0], other);
}

template <Unary Operation>
Ref own_unary(const Args& arguments) {
  return apply(Operation, EML_TRY(context_argument(arguments)), arguments[0]);
}

template <Binary Operation>
Ref own_binary(const Args& arguments) {
  return with_other(Operation, arguments);
}

template <Query Answer>
Ref own_query(const Args& arguments) {
  return Answer(number_of(arguments[0]), *EML_TRY(context_argument(arguments)).as<Context>());
}

template <Query Answer>
constexpr MethodDef own_test(std::string_view name) {
  return {name, [](const Args& a) { return Answer(number_of(a[0]), {}); }, Convention::NoArguments};
}

template <Unary Operation>
Ref own_copy(const Args& arguments) {
  Work unused;
  return make_decimal(Operation(number_of(arguments[0]), unused));
}

Ref own_fma(const Args& arguments) {
  const auto [other, third, context] =
      EML_TRY(parse_arguments(arguments.after_first(), {"", 2}, {"other", "third", "context"}));
  return apply(fused_multiply_add, EML_TRY(context_or_current(context)), arguments[0], other, third);
}

Ref own_same_quantum(const Args& arguments) {
  const auto [other, context] = EML_TRY(parse_arguments(arguments.after_first(), {"", 1}, {"other", "context"}));
  EML_TRY(context_or_current(context));
  return make_bool(have_same_quantum(number_of(arguments[0]), EML_TRY(to_operand(other))));
}

Result<Rounding> rounding_or_default(Value given, Value context) {
  return is_absent_or_none(given) ? context.as<Context>()->limits.rounding : to_rounding(given);
}

template <Unary Operation>
Ref own_to_integral(const Args& arguments) {
  const auto [given_rounding, given_context] =
      EML_TRY(parse_arguments(arguments.after_first(), {""}, {"rounding", "context"}));
  const Ref context = EML_TRY(context_or_current(given_context));
  const Rounding rounding = EML_TRY(rounding_or_default(given_rounding, context));
  return evaluate(context, [&](Work& work) {
    work.rounding = rounding;
    return Operation(number_of(arguments[0]), work);
  });
}

Ref own_quantize(const Args& arguments) {
  const auto [model, given_rounding, given_context] =
      EML_TRY(parse_arguments(arguments.after_first(), {"", 1}, {"exp", "rounding", "context"}));
  const Ref context = EML_TRY(context_or_current(given_context));
  const Rounding rounding = EML_TRY(rounding_or_default(given_rounding, context));
  const Number unit = EML_TRY(to_operand(model));
  return evaluate(context, [&](Work& work) {
    work.rounding = rounding;
    return quantize(number_of(arguments[0]), unit, work);
  });
}

Ref own_round(const Args& arguments) {
  if (arguments.count == 1) return decimal_to_int(arguments[0], Rounding::HalfEven);
  if (!is_int(arguments[1])) return raise(type_error, {"optional arg must be an integer"});
  const Number unit(false, 1, -std::clamp(EML_TRY(to_int64(arguments[1])), -kFarExponent, kFarExponent));
  return evaluate(EML_TRY(current_context()),
                  [&](Work& work) { return quantize(number_of(arguments[0]), unit, work); });
}

Ref own_format(const Args& arguments) {
  if (!arguments[1].is<Str>()) return raise(type_error, {"format arg must be str"});
  return format_decimal(arguments[0], arguments[1].as<Str>(), arguments.optional(2));
}

Ref own_reduce(const Args& arguments) {
  return make_tuple({type_of(arguments[0]), make_tuple({EML_TRY(decimal_type.spec.str(arguments[0]))})});
}

Ref own_size(const Args& arguments) {
  const Whole& coefficient = number_of(arguments[0]).coefficient;
  const size_t limbs =
      coefficient.is_small() ? 0 : sizeof(BigInt) + IntView(coefficient.value()).size() * sizeof(uint64_t);
  return make_int(static_cast<int64_t>(sizeof(Decimal) + limbs));
}

Ref itself(const Args& arguments) { return arguments[0]; }
Ref radix(const Args& /*arguments*/) { return make_decimal(from_whole(10)); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kDecimalMethods[] = {
    {"exp", own_unary<exponential>},
    {"ln", own_unary<natural_logarithm>},
    {"log10", own_unary<common_logarithm>},
    {"next_minus", own_unary<next_minus>},
    {"next_plus", own_unary<next_plus>},
    {"normalize", own_unary<normalize>},
    {"to_integral", own_to_integral<to_integral_value>},
    {"to_integral_exact", own_to_integral<to_integral_exact>},
    {"to_integral_value", own_to_integral<to_integral_value>},
    {"sqrt", own_unary<square_root>},
    {"compare", own_binary<compare>},
    {"compare_signal", own_binary<compare_signal>},
    {"max", own_binary<maximum>},
    {"max_mag", own_binary<maximum_magnitude>},
    {"min", own_binary<minimum>},
    {"min_mag", own_binary<minimum_magnitude>},
    {"next_toward", own_binary<next_toward>},
    {"quantize", own_quantize},
    {"remainder_near", own_binary<remainder_near>},
    {"fma", own_fma},
    {"is_canonical", [](const Args&) { return make_bool(true); }, kNone},
    own_test<query_form<&Number::is_finite>>("is_finite"),
    own_test<query_form<&Number::is_infinite>>("is_infinite"),
    own_test<query_form<&Number::is_nan>>("is_nan"),
    own_test<query_quiet_nan>("is_qnan"),
    own_test<query_form<&Number::is_signaling>>("is_snan"),
    own_test<query_signed>("is_signed"),
    own_test<query_form<&Number::is_zero>>("is_zero"),
    {"is_normal", own_query<query_normal>},
    {"is_subnormal", own_query<query_subnormal>},
    {"adjusted", [](const Args& a) { return make_int(number_of(a[0]).is_finite() ? number_of(a[0]).adjusted() : 0); },
     kNone},
    {"canonical", itself, kNone},
    {"conjugate", itself, kNone},
    {"radix", radix, kNone},
    {"copy_abs", own_copy<copy_abs>, kNone},
    {"copy_negate", own_copy<copy_negate>, kNone},
    {"logb", own_unary<logb>},
    {"logical_invert", own_unary<logical_invert>},
    {"number_class", own_query<query_class>},
    {"to_eng_string", own_query<query_text<Notation::Engineering>>},
    {"compare_total", own_binary<compare_total>},
    {"compare_total_mag", own_binary<compare_total_magnitude>},
    {"copy_sign", own_binary<copy_sign>},
    {"same_quantum", own_same_quantum},
    {"logical_and", own_binary<logical_and>},
    {"logical_or", own_binary<logical_or>},
    {"logical_xor", own_binary<logical_xor>},
    {"rotate", own_binary<rotate>},
    {"scaleb", own_binary<scaleb>},
    {"shift", own_binary<shift>},
    {"from_float", from_float, Convention::OneArgument, 0, 0, Binding::Class},
    {"from_number", from_number, Convention::OneArgument, 0, 0, Binding::Class},
    {"as_tuple", as_tuple, kNone},
    {"as_integer_ratio", as_integer_ratio, kNone},
    {"__copy__", itself, kNone},
    of_one("__deepcopy__", itself),
    {"__format__", own_format, Convention::Positional, 1, 2},
    {"__reduce__", own_reduce, kNone},
    {"__round__", own_round, Convention::Positional, 0, 1},
    {"__ceil__", [](const Args& a) { return decimal_to_int(a[0], Rounding::Ceiling); }, kNone},
    {"__floor__", [](const Args& a) { return decimal_to_int(a[0], Rounding::Floor); }, kNone},
    {"__trunc__", [](const Args& a) { return decimal_to_int(a[0], Rounding::Down); }, kNone},
    {"__int__", [](const Args& a) { return decimal_to_int(a[0], Rounding::Down); }, kNone},
    {"__float__", decimal_to_float, kNone},
    {"__complex__", [](const Args& a) -> Ref { return make_complex(float_value(EML_TRY(decimal_to_float(a))), 0); },
     kNone},
    {"__pow__", [](const Args& a) { return decimal_power(a[0], a[1], a.optional(2)); }, Convention::Positional, 1, 2},
    {"__rpow__", [](const Args& a) { return decimal_power(a[1], a[0], a.optional(2)); }, Convention::Positional, 1, 2},
    {"__sizeof__", own_size, kNone},
};

// Context's methods.

template <Unary Operation>
constexpr MethodDef unary(std::string_view name) {
  return of_one(name, [](const Args& a) { return apply(Operation, a[0], a[1]); });
}

template <Binary Operation>
constexpr MethodDef binary(std::string_view name) {
  return of_two(name, [](const Args& a) { return apply(Operation, a[0], a[1], a[2]); });
}

Ref answer(Query ask, const Args& arguments) {
  return ask(EML_TRY(to_operand(arguments[1])), *arguments[0].as<Context>());
}

template <Query Answer>
constexpr MethodDef query(std::string_view name) {
  return of_one(name, [](const Args& a) { return answer(Answer, a); });
}

Ref context_divmod(const Args& arguments) {
  const Number dividend = EML_TRY(to_operand(arguments[1]));
  return divmod_in(arguments[0], dividend, EML_TRY(to_operand(arguments[2])));
}

Ref context_power(const Args& arguments) {
  const auto [a, b, modulus] = EML_TRY(parse_arguments(arguments.after_first(), {"", 2}, {"a", "b", "modulo"}));
  return is_absent_or_none(modulus) ? apply(power, arguments[0], a, b)
                                    : apply(power_modulo, arguments[0], a, b, modulus);
}

Ref context_same_quantum(const Args& arguments) {
  const Number first = EML_TRY(to_operand(arguments[1]));
  return make_bool(have_same_quantum(first, EML_TRY(to_operand(arguments[2]))));
}

Ref context_canonical(const Args& arguments) {
  if (!is_decimal(arguments[1])) return raise(type_error, {"argument must be a Decimal"});
  return arguments[1];
}

Ref context_is_canonical(const Args& arguments) {
  EML_TRY(context_canonical(arguments));
  return make_bool(true);
}

Ref clear(unsigned& conditions) {
  conditions = 0;
  return none();
}

constexpr MethodDef kContextMethods[] = {
    unary<absolute>("abs"),
    unary<exponential>("exp"),
    unary<natural_logarithm>("ln"),
    unary<common_logarithm>("log10"),
    unary<minus>("minus"),
    unary<next_minus>("next_minus"),
    unary<next_plus>("next_plus"),
    unary<normalize>("normalize"),
    unary<plus>("plus"),
    unary<to_integral_value>("to_integral"),
    unary<to_integral_exact>("to_integral_exact"),
    unary<to_integral_value>("to_integral_value"),
    unary<square_root>("sqrt"),
    binary<add>("add"),
    binary<compare>("compare"),
    binary<compare_signal>("compare_signal"),
    binary<divide>("divide"),
    binary<divide_integer>("divide_int"),
    of_two("divmod", context_divmod),
    binary<maximum>("max"),
    binary<maximum_magnitude>("max_mag"),
    binary<minimum>("min"),
    binary<minimum_magnitude>("min_mag"),
    binary<multiply>("multiply"),
    binary<next_toward>("next_toward"),
    binary<quantize>("quantize"),
    binary<remainder>("remainder"),
    binary<remainder_near>("remainder_near"),
    binary<subtract>("subtract"),
    {"power", context_power},
    {"fma", [](const Args& a) { return apply(fused_multiply_add, a[0], a[1], a[2], a[3]); }, Convention::Positional, 3,
     3},
    {"Etiny", [](const Args& a) { return make_int(a[0].as<Context>()->limits.tiny_exponent()); }, kNone},
    {"Etop", [](const Args& a) { return make_int(a[0].as<Context>()->limits.top_exponent()); }, kNone},
    {"radix", radix, kNone},
    of_one("is_canonical", context_is_canonical),
    query<query_form<&Number::is_finite>>("is_finite"),
    query<query_form<&Number::is_infinite>>("is_infinite"),
    query<query_form<&Number::is_nan>>("is_nan"),
    query<query_normal>("is_normal"),
    query<query_quiet_nan>("is_qnan"),
    query<query_signed>("is_signed"),
    query<query_form<&Number::is_signaling>>("is_snan"),
    query<query_subnormal>("is_subnormal"),
    query<query_form<&Number::is_zero>>("is_zero"),
    unary<applied>("_apply"),
    of_one("canonical", context_canonical),
    unary<copy_abs>("copy_abs"),
    of_one("copy_decimal", [](const Args& a) { return is_decimal(a[1]) ? Ref(a[1]) : apply(unchanged, a[0], a[1]); }),
    unary<copy_negate>("copy_negate"),
    unary<logb>("logb"),
    unary<logical_invert>("logical_invert"),
    query<query_class>("number_class"),
    query<query_text<Notation::Scientific>>("to_sci_string"),
    query<query_text<Notation::Engineering>>("to_eng_string"),
    binary<compare_total>("compare_total"),
    binary<compare_total_magnitude>("compare_total_mag"),
    binary<copy_sign>("copy_sign"),
    binary<logical_and>("logical_and"),
    binary<logical_or>("logical_or"),
    binary<logical_xor>("logical_xor"),
    binary<rotate>("rotate"),
    of_two("same_quantum", context_same_quantum),
    binary<scaleb>("scaleb"),
    binary<shift>("shift"),
    {"clear_flags", [](const Args& a) { return clear(a[0].as<Context>()->raised()); }, kNone},
    {"clear_traps", [](const Args& a) { return clear(a[0].as<Context>()->trapped()); }, kNone},
    {"__copy__", [](const Args& a) { return copy_context(a[0]); }, kNone},
    {"__reduce__", reduce_context, kNone},
    {"copy", [](const Args& a) { return copy_context(a[0]); }, kNone},
    {"create_decimal", create_decimal, Convention::Positional, 0, 1},
    of_one("create_decimal_from_float", create_decimal_from_float),
};

}  // namespace

std::span<const MethodDef> decimal_methods() { return kDecimalMethods; }
std::span<const MethodDef> context_methods() { return kContextMethods; }

}  // namespace eml::rt::decimal
