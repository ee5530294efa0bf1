// The input is a context in three bytes, and then two numbers with a space between them.
#include "library/numbers/decimal/number.h"
#include "runtime_checks.h"

namespace eml::rt::decimal {
namespace {

bool are_identical(const Number& a, const Number& b) { return number_text(a, true) == number_text(b, true); }

void check_result(const Number& result, const Work& work) {
  require(result.digits == count_digits(result.coefficient), "the count of digits is right");
  const std::optional<Number> again = parse_number(number_text(result, false));
  require(again && are_identical(*again, result), "a result's text reads back");
  if (!result.is_finite()) return;
  require(result.digits <= work.precision && result.adjusted() <= work.max_exponent &&
              result.exponent >= work.tiny_exponent(),
          "a result is within the context's limits");
}

void check_operations(const Number& a, const Number& b, const Work& limits) {
  for (const auto operation :
       {plus, normalize, next_plus, next_minus, square_root, exponential, natural_logarithm, common_logarithm, logb}) {
    Work work = limits;
    check_result(operation(a, work), work);
  }
  for (const auto operation :
       {add, subtract, multiply, divide, divide_integer, remainder, remainder_near, quantize, maximum, power, scaleb}) {
    Work work = limits;
    check_result(operation(a, b, work), work);
  }
  Work work = limits;
  const auto [quotient, rest] = divide_with_remainder(a, b, work);
  if (work.conditions == 0 && a.is_finite() && b.is_finite()) {
    Work exact;
    require(order(fused_multiply_add(quotient, b, rest, exact), a) == 0,
            "a quotient and a remainder give the dividend back");
  }
}

}  // namespace
}  // namespace eml::rt::decimal

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace eml::rt::decimal;
  if (size < 3) return 0;
  const int64_t precision = data[0] % 64 + 1;
  const int64_t range = precision + int64_t{data[1]} * data[1];
  const Work limits{precision, range, -range, static_cast<Rounding>(data[2] % 8), data[2] >= 128};
  const std::string_view text(reinterpret_cast<const char*>(data) + 3, size - 3);
  const size_t space = text.find(' ');
  const std::optional<Number> a = parse_number(text.substr(0, space));
  const std::optional<Number> b = parse_number(text.substr(space + 1));
  Work widest;
  if (a && b) check_operations(fitted(*a, widest), fitted(*b, widest), limits);
  return 0;
}
