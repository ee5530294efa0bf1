#include "tools/mcp/admission.h"

#include <cmath>

#include "syntax/literals.h"

namespace eml::mcp {
namespace {

std::optional<double> literal_value(const Node* node) {
  const Node* number = number_literal(node);
  if (!number) return std::nullopt;
  return number == node ? number_value(number) : -number_value(number);
}

bool is_wide_range(const Node* node) {
  if (!node->is(Kind::Call) || !node->callee()->has(kBuiltin) || node->callee()->text != "range") return false;
  const auto start = literal_value(node->args().front());
  const auto stop = literal_value(node->args().back());
  return start && stop && std::fabs(*stop - 1 - *start) > kMaxRangeWidth;
}

std::optional<std::string> excess_below(const Node* node, int depth) {
  if (!node) return std::nullopt;
  if (depth > kMaxNestingDepth) return "the syntax tree is deeper than " + std::to_string(kMaxNestingDepth);
  if (node->is(Kind::BinOp) && node->op == Op::Power && literal_value(node->right()).value_or(0) > kMaxExponent) {
    return "an exponent is above " + std::to_string(kMaxExponent);
  }
  if (is_wide_range(node)) return "a range is wider than " + std::to_string(kMaxRangeWidth);
  for (const Node* child : node->children()) {
    if (auto excess = excess_below(child, node->is(Kind::Sequence) ? depth : depth + 1)) return excess;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> excess_in_text(std::string_view source) {
  int depth = 0;
  for (const char character : source) {
    if (character == '(' || character == '[' || character == '{') ++depth;
    if (depth > 0 && (character == ')' || character == ']' || character == '}')) --depth;
    if (depth > kMaxNestingDepth) return "brackets nest deeper than " + std::to_string(kMaxNestingDepth);
  }
  return std::nullopt;
}

std::optional<std::string> excess_in_tree(const Program& program) { return excess_below(program.module, 0); }

}  // namespace eml::mcp
