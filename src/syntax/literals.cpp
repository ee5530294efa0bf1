#include "syntax/literals.h"

#include <charconv>
#include <cstdint>
#include <cstdlib>

#include "syntax/characters.h"

namespace eml {
namespace {

// With no leading zeros, so empty for zero.
std::optional<std::string> decimal_digits(const Node* integer) {
  IntegerValue value = integer_value(integer);
  if (value.base != 10) {
    std::uint64_t number = 0;
    const char* first = value.digits.data();
    if (std::from_chars(first, first + value.digits.size(), number, value.base).ec != std::errc{}) return std::nullopt;
    value.digits = std::to_string(number);
  }
  value.digits.erase(0, value.digits.find_first_not_of('0'));
  return value.digits;
}

void increment(std::string& digits) {
  auto digit = digits.rbegin();
  for (; digit != digits.rend() && *digit == '9'; ++digit) *digit = '0';
  if (digit == digits.rend()) {
    digits.insert(digits.begin(), '1');
  } else {
    ++*digit;
  }
}

void decrement(std::string& digits) {
  auto digit = digits.rbegin();
  for (; *digit == '0'; ++digit) *digit = '9';
  --*digit;
  if (digits.size() > 1 && digits.front() == '0') digits.erase(0, 1);
}

}  // namespace

const Node* number_literal(const Node* node) {
  if (node->is(Kind::UnaryOp) && node->op == Op::Negate) node = node->value();
  return node->is(Kind::Integer) || node->is(Kind::Float) ? node : nullptr;
}

double number_value(const Node* number) {
  if (number->is(Kind::Float)) return float_value(number);
  const IntegerValue integer = integer_value(number);
  if (integer.base == 10) return std::strtod(integer.digits.c_str(), nullptr);
  double value = 0;
  for (const char digit : integer.digits) value = value * integer.base + digit_value(digit);
  return value;
}

bool is_zero(const Node* number) {
  if (number->is(Kind::Float)) return float_value(number) == 0;
  return integer_value(number).digits.find_first_not_of('0') == std::string::npos;
}

bool is_literal_one(const Node* node) { return node->is(Kind::Integer) && node->text == "1"; }

Node* stepped_integer(Arena& arena, const Node* node, int step) {
  const Node* integer = number_literal(node);
  if (!integer || !integer->is(Kind::Integer)) return nullptr;
  std::optional<std::string> digits = decimal_digits(integer);
  if (!digits) return nullptr;
  const bool negative = digits->empty() ? step < 0 : integer != node;
  negative == (step < 0) ? increment(*digits) : decrement(*digits);
  Node* magnitude = arena.leaf(Kind::Integer, node->range, arena.keep(*digits));
  if (!negative || *digits == "0") return magnitude;
  Node* negated = arena.make(Kind::UnaryOp, node->range, {magnitude});
  negated->op = Op::Negate;
  return negated;
}

std::string_view interpolation_text(const Node* field) {
  return field->has(kSelfDocumenting) ? field->text.substr(0, field->text.rfind('=')) : field->text;
}

}  // namespace eml
