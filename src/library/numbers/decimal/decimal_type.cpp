// The Decimal type: its construction, operators and conversions.
#include "library/numbers/decimal/objects.h"
#include "runtime/containers/containers.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"
#include "runtime/strings/unicode.h"

namespace eml::rt::decimal {
namespace {

constinit Value rational_class;  // numbers.Rational
constinit Value tuple_class;     // DecimalTuple

Failure raise_unconvertible(Value value) {
  return raise(type_error, {"conversion from ", type_name(value), " to Decimal is not supported"});
}

Number from_int(Value value) {
  if (value.is_small()) return {value.as_small() < 0, std::abs(value.as_small()), 0};
  return from_whole(Whole(exact_int(value)));
}

// The constructor forgives outer spaces and any underscore; a context does not.
std::optional<Number> parse_str(const Str* text, bool is_lenient) {
  if (text->is_ascii()) {
    if (std::optional<Number> number = parse_number(text->bytes())) return number;
  }
  size_t start = 0;
  size_t stop = text->length;
  while (is_lenient && start < stop && unicode::is_space(text->at(start))) ++start;
  while (is_lenient && start < stop && unicode::is_space(text->at(stop - 1))) --stop;
  std::string plain;
  for (size_t i = start; i < stop; ++i) {
    const char32_t code = text->at(i);
    if (code >= 128 && unicode::decimal_value(code) < 0) return std::nullopt;
    if (code != '_' || !is_lenient) plain += static_cast<char>(code < 128 ? code : '0' + unicode::decimal_value(code));
  }
  return parse_number(plain);
}

Result<Number> read_exponent(Value exponent) {
  if (!exponent.is<Str>()) {
    if (!is_int(exponent)) return raise(value_error, {"exponent must be an integer"});
    return Number(false, 0, std::clamp(EML_TRY(to_int64(exponent)), -kFarExponent, kFarExponent));
  }
  const std::string_view letter = exponent.as<Str>()->bytes();
  if (letter == "F") return infinity(false);
  if (letter == "n" || letter == "N") return Number(false, 0, 0, letter == "n" ? Form::QuietNan : Form::SignalingNan);
  return raise(value_error, {"string argument in the third position must be 'F', 'n' or 'N'"});
}

Result<Number> from_parts(Value sequence) {
  const std::span<const Value> parts = items_of(sequence);
  if (parts.size() != 3) return raise(value_error, {"argument must be a sequence of length 3"});
  const int64_t sign = is_int(parts[0]) ? EML_TRY(to_c_long(parts[0])) : -1;
  if (sign != 0 && sign != 1) return raise(value_error, {"sign must be an integer with the value 0 or 1"});
  Number number = with_sign(EML_TRY(read_exponent(parts[2])), sign == 1);
  constexpr std::string_view kBadDigits = "coefficient must be a tuple of digits";
  if (!parts[1].is<Tuple>() && !parts[1].is<List>()) return raise(value_error, {kBadDigits});
  std::string digits;
  for (const Value item : items_of(parts[1])) {
    const int64_t digit = is_int(item) ? EML_TRY(to_c_long(item)) : -1;
    if (digit < 0 || digit > 9) return raise(value_error, {kBadDigits});
    digits += static_cast<char>('0' + digit);
  }
  if (!number.is_infinite()) number.set_coefficient(whole_from_digits(digits));
  return number;
}

// The exact value of a constructor's argument, which may be out of range.
Result<Number> read_value(Value value, Value context, bool is_lenient, Work& work) {
  if (value.is<Str>()) {
    std::optional<Number> number = parse_str(value.as<Str>(), is_lenient);
    return number ? std::move(*number) : invalid(work, kConversionSyntax);
  }
  if (value.is_absent()) return Number();
  if (value.is<Tuple>() || value.is<List>()) return from_parts(value);
  if (!is_float(value)) return to_operand(value);
  EML_TRY(settle(context.as<Context>(), kFloatOperation));
  return from_double(float_value(value));
}

Ref construct_decimal(Type* type, const Args& arguments) {
  const auto [value, given_context] = EML_TRY(parse_arguments(arguments, {""}, {"value", "context"}));
  const Ref context = EML_TRY(context_or_current(given_context));
  if (type == &decimal_type && value.is_object() && value.object()->type == type) return value;
  Work widest;
  Number number = fitted(EML_TRY(read_value(value, context, true, widest)), widest);
  if ((widest.conditions & (kRounded | kClamped)) != 0) number = invalid(widest);
  EML_TRY(settle(context.as<Context>(), widest.conditions & kAnyInvalid));
  Ref result = make_decimal(std::move(number));
  become_subclass(result->object(), type);
  return result;
}

Ref as_class(Value type, Number number) {
  Ref result = make_decimal(std::move(number));
  return type == Value(&decimal_type) ? result : call(type, {result});
}

Result<Number> from_int_or_float(Value value) {
  if (is_float(value)) return from_double(float_value(value));
  if (!is_int(value)) return raise(type_error, {"argument must be int or float"});
  return from_int(value);
}

// Null unless it is a Decimal or an int.
const Number* borrow_operand(Value value, Number& storage) {
  if (is_decimal(value)) return &number_of(value);
  if (!is_int(value)) return nullptr;
  storage = from_int(value);
  return &storage;
}

// A finite operand whose coefficient takes no memory.
struct Word {
  int64_t magnitude;
  int64_t exponent;
  bool negative;
};

[[gnu::always_inline]] inline bool read_word(Value value, Word& word) {
  if (value.is_small()) {
    word = {std::abs(value.as_small()), 0, value.as_small() < 0};
    return true;
  }
  if (!value.is_object() || value.object()->type != &decimal_type) return false;
  const Number& number = number_of(value);
  word = {number.coefficient.small(), number.exponent, number.negative};
  return number.is_finite() && number.coefficient.is_small();
}

// The exact sum, difference or product, unless it overflows or is a zero whose sign depends on the rounding.
[[gnu::always_inline]] inline bool combine_words(BinaryOp op, Word a, Word b, Word& result) {
  if (op == BinaryOp::Multiply) {
    result = {0, a.exponent + b.exponent, a.negative != b.negative};
    return !__builtin_mul_overflow(a.magnitude, b.magnitude, &result.magnitude);
  }
  if (op == BinaryOp::Subtract) b.negative = !b.negative;
  if (a.exponent < b.exponent) std::swap(a, b);
  if (a.exponent - b.exponent > kWordDigits ||
      __builtin_mul_overflow(a.magnitude, small_power_of_ten(a.exponent - b.exponent), &a.magnitude)) {
    return false;
  }
  if (a.negative == b.negative) {
    result = {0, b.exponent, a.negative};
    return !__builtin_add_overflow(a.magnitude, b.magnitude, &result.magnitude);
  }
  result = {std::abs(a.magnitude - b.magnitude), b.exponent, a.magnitude > b.magnitude ? a.negative : b.negative};
  return result.magnitude != 0;
}

[[gnu::noinline]] Ref binary_in_general(BinaryOp op, Value left, Value right) {
  Number storage[2];
  const Number* a = borrow_operand(left, storage[0]);
  const Number* b = borrow_operand(right, storage[1]);
  if (a == nullptr || b == nullptr) return not_implemented();
  const Ref context = EML_TRY(current_context());
  Number (*operation)(const Number&, const Number&, Work&) = nullptr;
  switch (op) {
    case BinaryOp::Add: operation = add; break;
    case BinaryOp::Subtract: operation = subtract; break;
    case BinaryOp::Multiply: operation = multiply; break;
    case BinaryOp::TrueDivide: operation = divide; break;
    case BinaryOp::FloorDivide: operation = divide_integer; break;
    case BinaryOp::Modulo: operation = remainder; break;
    case BinaryOp::Power: operation = power; break;
    case BinaryOp::DivMod: return divmod_in(context, *a, *b);
    default: return not_implemented();
  }
  return evaluate(context, [&](Work& work) { return operation(*a, *b, work); });
}

Ref binary_decimal(BinaryOp op, Value left, Value right) {
  Word a{};
  Word b{};
  Word exact{};
  if (op > BinaryOp::Multiply || !read_word(left, a) || !read_word(right, b) || !combine_words(op, a, b, exact)) {
    return binary_in_general(op, left, right);
  }
  return evaluate(EML_TRY(current_context()),
                  [&](Work& work) { return fitted({exact.negative, exact.magnitude, exact.exponent}, work); });
}

Ref unary_decimal(UnaryOp op, Value self) {
  if (op == UnaryOp::Invert) return not_implemented();
  const auto operation = op == UnaryOp::Negative ? minus : (op == UnaryOp::Positive ? plus : absolute);
  return evaluate(EML_TRY(current_context()), [&](Work& work) { return operation(number_of(self), work); });
}

Ref compare_numbers(CompareOp op, const Number& a, const Number& b) {
  if (!a.is_nan() && !b.is_nan()) return make_bool(ordering_satisfies(op, order(a, b)));
  if (!is_equality(op) || a.is_signaling() || b.is_signaling()) {
    EML_TRY(settle(EML_TRY(current_context()).as<Context>(), kInvalidOperation));
  }
  return make_bool(op == CompareOp::NotEqual);
}

Result<Number> integer_attribute(Value object, Str* name) {
  const Ref attribute = EML_TRY(get_attribute(object, name));
  if (!is_int(attribute)) return raise(type_error, {"argument must be an integer"});
  return from_int(attribute);
}

Ref compare_decimal(CompareOp op, Value self, Value other) {
  const Number& a = number_of(self);
  Number storage;
  if (const Number* b = borrow_operand(other, storage)) return compare_numbers(op, a, *b);
  if (is_float(other) || (other.is<Complex>() && is_equality(op) && other.as<Complex>()->imaginary == 0)) {
    const Ref context = EML_TRY(current_context());
    context.as<Context>()->raised() |= kFloatOperation;
    if (!is_equality(op)) EML_TRY(settle(context.as<Context>(), kFloatOperation));
    return compare_numbers(op, a, from_double(is_float(other) ? float_value(other) : other.as<Complex>()->real));
  }
  if (!EML_TRY(isinstance(other, rational_class))) return not_implemented();
  const Number numerator = EML_TRY(integer_attribute(other, EML_NAME("numerator")));
  if (!a.is_finite()) return compare_numbers(op, a, numerator);
  const Number denominator = EML_TRY(integer_attribute(other, EML_NAME("denominator")));
  return compare_numbers(op, {a.negative != denominator.negative, a.coefficient * denominator.coefficient, a.exponent},
                         numerator);
}

Result<int64_t> hash_decimal(Value self) {
  const Number& number = number_of(self);
  if (number.is_finite()) return hash_finite(number);
  if (number.is_signaling()) return raise(type_error, {"Cannot hash a signaling NaN value"});
  return number.is_nan() ? hash_identity(self) : hash_double(nearest_double(number));
}

Result<std::string> text_of(Value self) {
  return number_text(number_of(self), EML_TRY(current_context()).as<Context>()->capitals);
}

Status require_finite(const Number& number, std::string_view target) {
  if (number.is_nan()) return raise(value_error, {"cannot convert NaN to ", target});
  if (number.is_infinite()) return raise(overflow_error, {"cannot convert Infinity to ", target});
  return Ok{};
}

constexpr PropertyDef kProperties[] = {
    {"real", [](Value self) { return Ref(self); }},
    {"imag", [](Value) { return make_decimal({}); }},
};

}  // namespace

constinit Type decimal_type{{
    .name = "decimal.Decimal",
    .subclassable = true,
    .methods = decimal_methods,
    .properties = table_of<kProperties>,
    .dispose = dispose_as<Decimal>,
    .construct = construct_decimal,
    .repr = [](Value self) -> Ref { return make_ascii("Decimal('" + EML_TRY(text_of(self)) + "')"); },
    .str = [](Value self) -> Ref { return make_ascii(EML_TRY(text_of(self))); },
    .format = [](Value self, Str* spec) { return format_decimal(self, spec, Value::absent()); },
    .hash = hash_decimal,
    .truth = [](Value self) -> Result<bool> { return !number_of(self).is_zero(); },
    .compare = compare_decimal,
    .binary = binary_decimal,
    .unary = unary_decimal,
    .binary_ops = op_mask(BinaryOp::Add, BinaryOp::Subtract, BinaryOp::Multiply, BinaryOp::TrueDivide,
                          BinaryOp::FloorDivide, BinaryOp::Modulo, BinaryOp::Power, BinaryOp::DivMod),
    .unary_ops = op_mask(UnaryOp::Negative, UnaryOp::Positive, UnaryOp::Absolute),
}};

Status prepare_decimal_type(Module* module) {
  const Ref numbers = EML_TRY(import_module("numbers"));
  EML_TRY(call_method(EML_TRY(get_attribute(numbers, EML_NAME("Number"))), EML_NAME("register"), {&decimal_type}));
  replace(rational_class, EML_TRY(get_attribute(numbers, EML_NAME("Rational"))).take());
  const Ref named_tuple = EML_TRY(import_attribute("collections", "namedtuple"));
  replace(tuple_class,
          EML_TRY(call(named_tuple, {EML_NAME("DecimalTuple"), make_ascii("sign digits exponent")})).take());
  EML_TRY(set_attribute(tuple_class, EML_NAME("__module__"), EML_NAME("decimal")));
  add_to_module(module, "DecimalTuple", tuple_class);
  add_type_to_module(module, decimal_type);
  return Ok{};
}

Result<Number> to_operand(Value value) {
  if (is_decimal(value)) return number_of(value);
  if (!is_int(value)) return raise_unconvertible(value);
  return from_int(value);
}

Ref divmod_in(Value context, const Number& a, const Number& b) {
  Work work = context.as<Context>()->limits;
  auto [quotient, rest] = divide_with_remainder(a, b, work);
  EML_TRY(settle(context.as<Context>(), work.conditions));
  return make_pair(make_decimal(std::move(quotient)), make_decimal(std::move(rest)));
}

Ref create_decimal(const Args& arguments) {
  Work work = arguments[0].as<Context>()->limits;
  Number number = EML_TRY(read_value(arguments.optional(1), arguments[0], false, work));
  if (number.is_nan() && !number.coefficient.is_zero() && number.digits > work.precision - (work.clamp ? 1 : 0)) {
    number = invalid(work, kConversionSyntax);
  }
  number = fitted(std::move(number), work);
  EML_TRY(settle(arguments[0].as<Context>(), work.conditions));
  return make_decimal(std::move(number));
}

Ref create_decimal_from_float(const Args& arguments) {
  const Number number = EML_TRY(from_int_or_float(arguments[1]));
  return evaluate(arguments[0], [&](Work& work) { return fitted(number, work); });
}

Ref from_float(const Args& arguments) { return as_class(arguments[0], EML_TRY(from_int_or_float(arguments[1]))); }

Ref from_number(const Args& arguments) {
  if (type_of(arguments[1]) == &decimal_type && arguments[0] == Value(&decimal_type)) return arguments[1];
  return is_float(arguments[1]) ? from_float(arguments) : as_class(arguments[0], EML_TRY(to_operand(arguments[1])));
}

Ref as_tuple(const Args& arguments) {
  const Number& number = number_of(arguments[0]);
  std::string text;
  if (!number.is_nan() || !number.coefficient.is_zero()) append_digits(text, number.coefficient);
  const Ref digits = make_blank_tuple(text.size());
  for (size_t i = 0; i < text.size(); ++i) digits.as<Tuple>()->items()[i] = Value::small(text[i] - '0');
  const Ref exponent = number.is_finite()
                           ? make_int(number.exponent)
                           : make_character(number.is_infinite() ? 'F' : (number.is_signaling() ? 'N' : 'n'));
  const Value parts[] = {Value::small(number.negative ? 1 : 0), digits, exponent};
  return make_tuple_as(tuple_class.as<Type>(), parts);
}

Ref as_integer_ratio(const Args& arguments) {
  const Number& number = number_of(arguments[0]);
  EML_TRY(require_finite(number, "integer ratio"));
  if (number.exponent >= 0 || number.is_zero()) {
    return make_pair(to_whole(number, Rounding::Down).value(), Value::small(1));
  }
  const Whole denominator = power_of_ten(-number.exponent);
  const Whole common(greatest_common_divisor(number.coefficient.value(), denominator.value()));
  return make_pair((number.signed_coefficient() / common).value(), (denominator / common).value());
}

Ref decimal_to_int(Value self, Rounding rounding) {
  EML_TRY(require_finite(number_of(self), "integer"));
  return to_whole(number_of(self), rounding).value();
}

Ref decimal_to_float(const Args& arguments) {
  const Number& number = number_of(arguments[0]);
  if (number.is_signaling()) return raise(value_error, {"cannot convert signaling NaN to float"});
  return make_float(nearest_double(number));
}

Ref decimal_power(Value base, Value exponent, Value modulus) {
  if (is_absent_or_none(modulus)) return binary_decimal(BinaryOp::Power, base, exponent);
  Number storage[3];
  const Number* a = borrow_operand(base, storage[0]);
  const Number* b = borrow_operand(exponent, storage[1]);
  const Number* c = borrow_operand(modulus, storage[2]);
  if (a == nullptr || b == nullptr || c == nullptr) return not_implemented();
  return evaluate(EML_TRY(current_context()), [&](Work& work) { return power_modulo(*a, *b, *c, work); });
}

}  // namespace eml::rt::decimal
