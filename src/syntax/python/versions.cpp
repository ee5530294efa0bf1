#include "syntax/python/versions.h"

namespace eml {
namespace {

struct Feature {
  int since = 0;
  std::string_view subject;
};

Feature feature_of(const Source& source, const Node* node) {
  const bool is_async = node->has(kAsync);
  switch (node->kind) {
    case Kind::FunctionDef: return is_async ? Feature{5, "Async functions are"} : Feature{};
    case Kind::For: return is_async ? Feature{5, "Async for loops are"} : Feature{};
    case Kind::With: return is_async ? Feature{5, "Async with statements are"} : Feature{};
    case Kind::Comprehension: return is_async ? Feature{6, "Async comprehensions are"} : Feature{};
    case Kind::Await: return {5, "Await expressions are"};
    case Kind::BinOp:
    case Kind::AugAssign: return node->op == Op::MatrixMultiply ? Feature{5, "The '@' operator is"} : Feature{};
    case Kind::AnnAssign: return {6, "Variable annotation syntax is"};
    case Kind::Integer:
    case Kind::Float:
    case Kind::Imaginary:
      return source.text(node->range).find('_') != std::string_view::npos
                 ? Feature{6, "Underscores in numeric literals are"}
                 : Feature{};
    case Kind::NamedExpr: return {8, "Assignment expressions are"};
    case Kind::Param: return node->op == Op::PositionalOnly ? Feature{8, "Positional-only parameters are"} : Feature{};
    case Kind::Match: return {10, "Pattern matching is"};
    case Kind::Try: return node->has(kExceptStar) ? Feature{11, "Except* expressions are"} : Feature{};
    case Kind::TypeAlias: return {12, "Type statement is"};
    case Kind::TypeParam:
      return node->value() ? Feature{13, "Type parameter defaults are"} : Feature{12, "Type parameter lists are"};
    case Kind::TemplateStr: return {14, "t-strings are"};
    case Kind::ExceptHandler: {
      const bool is_bare = node->test() && node->test()->is(Kind::Tuple) && !node->test()->has(kParenthesized);
      return is_bare ? Feature{14, "except expressions without parentheses are"} : Feature{};
    }
    default: return {};
  }
}

}  // namespace

std::optional<PythonFault> first_newer_syntax(const Source& source, Node* module, int minor) {
  std::optional<PythonFault> fault;
  walk(module, [&](const Node* node) {
    const Feature feature = fault ? Feature{} : feature_of(source, node);
    if (feature.since > minor) {
      fault = {std::string(feature.subject) + " only supported in Python 3." + std::to_string(feature.since) +
                   " and greater",
               node->range};
    }
    return !fault;
  });
  return fault;
}

}  // namespace eml
