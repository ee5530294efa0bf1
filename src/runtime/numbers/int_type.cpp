#include <algorithm>

#include "runtime/bytes/buffer.h"
#include "runtime/core/arguments.h"
#include "runtime/core/native.h"
#include "runtime/core/operations.h"
#include "runtime/formatting/format_spec.h"
#include "runtime/numbers/big_int.h"
#include "runtime/numbers/number_text.h"
#include "runtime/strings/text.h"

namespace eml::rt {
namespace {

Ref read_int_argument(const Args& arguments) {
  if (arguments.names == nullptr) EML_TRY(check_count(arguments, "int", 0, 2));
  const auto [value, base_argument] = EML_TRY(parse_arguments(arguments, {"int"}, {"", "base"}));
  if (value.is_absent()) {
    if (!base_argument.is_absent()) return raise(type_error, {"int() missing string argument"});
    return Value::small(0);
  }
  if (base_argument.is_absent()) {
    if (value.is_exactly<Str>()) return parse_int(value, 10);
    Ref number = EML_TRY(number_to_int(value));
    if (!number->is_exhausted()) return number;
    if (value.is<Str>() || is_bytes_like(value)) return parse_int(value, 10);
    if (has_buffer(value)) return parse_int(make_bytes(EML_TRY(Buffer::read(value)).bytes()), 10);
    return raise(type_error, {"int() argument must be a string, a bytes-like object or a real number, not '",
                              type_name(value), "'"});
  }
  const int64_t base = EML_TRY(to_offset(base_argument, nullptr));
  if (base != 0 && (base < 2 || base > 36)) return raise(value_error, {"int() base must be >= 2 and <= 36, or 0"});
  if (value.is<Str>() || is_bytes_like(value)) return parse_int(value, static_cast<int>(base));
  return raise(type_error, {"int() can't convert non-string with explicit base"});
}

Ref construct_int(Type* type, const Args& arguments) {
  Ref number = EML_TRY(read_int_argument(arguments));
  if (type == &int_type) return number;
  if (type == &bool_type) return raise(type_error, {"int.__new__(bool) is not safe, use bool.__new__()"});
  const IntView view(number);
  auto* instance = allocate_as<BigInt>(int_type, type, view.size() * sizeof(uint64_t));
  instance->signed_size = view.negative() ? -view.count() : view.count();
  std::copy_n(view.limbs(), view.size(), instance->limbs());
  return Ref::adopt(instance);
}

Ref construct_bool(Type* /*type*/, const Args& arguments) {
  EML_TRY(check_positional(arguments, "bool", 0, 1));
  return make_bool(EML_TRY(optional_flag(arguments.optional(0))));
}

Ref compare_int(CompareOp op, Value self, Value other) {
  return is_int(other) ? make_bool(ordering_satisfies(op, compare_ints(self, other))) : not_implemented();
}

Ref binary_int(BinaryOp op, Value left, Value right) {
  return is_int(left) && is_int(right) ? int_binary(op, left, right) : not_implemented();
}

Result<bool> is_little_endian(std::string_view function, Value order) {
  if (order.is_absent()) return false;
  if (!order.is<Str>()) return raise_bad_argument(function, "argument 'byteorder'", "str", order);
  const std::string_view name = order.as<Str>()->bytes();
  if (name != "little" && name != "big") return raise(value_error, {"byteorder must be either 'little' or 'big'"});
  return name == "little";
}

Ref to_bytes(const Args& arguments) {
  const auto [length_argument, order, signed_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {"to_bytes", 0, 2}, {"length", "byteorder", "signed"}));
  const int64_t length = length_argument.is_absent() ? 1 : EML_TRY(to_int64(length_argument));
  const bool little = EML_TRY(is_little_endian("to_bytes", order));
  const bool is_signed = EML_TRY(optional_flag(signed_argument));
  if (length < 0) return raise(value_error, {"length argument must be non-negative"});
  Ref result = Ref::adopt(allocate_bytes(length));
  const bool negative = IntView(arguments[0]).negative();
  if (negative && !is_signed) return raise(overflow_error, {"can't convert negative int to unsigned"});
  if (bits_without_sign(arguments[0]) + (is_signed && !IntView(arguments[0]).is_zero() ? 1 : 0) >
      static_cast<size_t>(length) * 8) {
    return raise(overflow_error, {"int too big to convert"});
  }
  write_int_bytes(arguments[0], {reinterpret_cast<char*>(result.as<Bytes>()->data()), static_cast<size_t>(length)},
                  little);
  return result;
}

Ref from_bytes(const Args& arguments) {
  const auto [source, order, signed_argument] =
      EML_TRY(parse_arguments(arguments.after_first(), {"from_bytes", 1, 2}, {"bytes", "byteorder", "signed"}));
  const bool little = EML_TRY(is_little_endian("from_bytes", order));
  const bool is_signed = EML_TRY(optional_flag(signed_argument));
  const Ref converted = EML_TRY(convert_to_bytes(source));
  Ref number = int_from_bytes(converted.as<Bytes>()->bytes(), little, is_signed);
  return arguments[0] == Value(&int_type) ? number : call(arguments[0], {number});
}

Ref bit_count(const Args& arguments) {
  const IntView view(arguments[0]);
  return make_int(view.is_zero() ? 0 : static_cast<int64_t>(mpn_popcount(view.limbs(), view.count())));
}

Ref round_method(const Args& arguments) {
  if (is_absent_or_none(arguments.optional(1))) return exact_int(arguments[0]);
  return round_int(arguments[0], EML_TRY(to_index(arguments[1])));
}

Ref size_in_memory(const Args& arguments) {
  return make_int(
      static_cast<int64_t>(sizeof(BigInt) + std::max<size_t>(IntView(arguments[0]).size(), 1) * sizeof(uint64_t)));
}

Ref unary_bool(UnaryOp op, Value self) {
  if (op == UnaryOp::Invert) {
    EML_TRY(warn(
        "DeprecationWarning",
        {"Bitwise inversion '~' on bool is deprecated and will be removed in Python 3.16. This returns the bitwise "
         "inversion of the underlying int object and is usually not what you expect from negating a bool. Use the "
         "'not' operator for boolean negation or ~int(x) if you really want the bitwise inversion of the "
         "underlying int."}));
  }
  return int_unary(op, self);
}

Ref as_exact_int(const Args& arguments) { return exact_int(arguments[0]); }

constexpr auto kNone = Convention::NoArguments;

constexpr MethodDef kMethods[] = {
    {"bit_length", [](const Args& a) { return make_int(static_cast<int64_t>(IntView(a[0]).bit_length())); }, kNone},
    {"bit_count", bit_count, kNone},
    {"to_bytes", to_bytes},
    {"from_bytes", from_bytes, Convention::Unchecked, 0, 0, Binding::Class},
    {"as_integer_ratio", [](const Args& a) { return make_tuple({exact_int(a[0]), Value::small(1)}); }, kNone},
    {"is_integer", [](const Args&) { return make_bool(true); }, kNone},
    {"conjugate", as_exact_int, kNone},
    {"__int__", as_exact_int, kNone},
    {"__index__", as_exact_int, kNone},
    {"__trunc__", as_exact_int, kNone},
    {"__floor__", as_exact_int, kNone},
    {"__ceil__", as_exact_int, kNone},
    {"__float__", [](const Args& a) -> Ref { return make_float(EML_TRY(int_to_double(a[0]))); }, kNone},
    {"__round__", round_method, Convention::Positional, 0, 1},
    {"__sizeof__", size_in_memory, kNone},
    {"__getnewargs__", [](const Args& a) { return make_tuple({exact_int(a[0])}); }, kNone},
};

constexpr PropertyDef kProperties[] = {
    {"real", exact_int},
    {"imag", [](Value) { return make_int(0); }},
    {"numerator", exact_int},
    {"denominator", [](Value) { return make_int(1); }},
};

constexpr TypeSpec int_spec() {
  using enum BinaryOp;
  return {
      .name = "int",
      .kind = Kind::BigInt,
      .subclassable = true,
      .methods = table_of<kMethods>,
      .properties = table_of<kProperties>,
      .construct = construct_int,
      .repr = [](Value self) { return int_to_str(self, 10); },
      .format = format_int,
      .hash = [](Value self) -> Result<int64_t> { return hash_int(self); },
      .truth = [](Value self) -> Result<bool> { return !IntView(self).is_zero(); },
      .compare = compare_int,
      .binary = binary_int,
      .unary = int_unary,
      .binary_ops = op_mask(Add, Subtract, Multiply, TrueDivide, FloorDivide, Modulo, Power, ShiftLeft, ShiftRight, And,
                            Or, Xor, DivMod),
      .unary_ops = op_mask(UnaryOp::Negative, UnaryOp::Positive, UnaryOp::Invert, UnaryOp::Absolute),
  };
}

constexpr TypeSpec bool_spec() {
  TypeSpec spec = int_spec();
  spec.name = "bool";
  spec.base = &int_type;
  spec.subclassable = false;
  spec.methods = nullptr;
  spec.properties = nullptr;
  spec.construct = construct_bool;
  spec.unary = unary_bool;
  spec.repr = [](Value self) { return Ref(self.is_true() ? EML_NAME("True") : EML_NAME("False")); };
  return spec;
}

}  // namespace

constinit Type int_type{int_spec()};
constinit Type bool_type{bool_spec()};

}  // namespace eml::rt
