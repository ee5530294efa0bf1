#include "tools/report/statements.h"

namespace eml::report {
namespace {

SemanticType value_type(const Node* value, SemanticType otherwise) {
  switch (value->kind) {
    case Kind::Sum: return {"algebraic.sum", "a sum"};
    case Kind::Matrix: return {"linear.matrix", "a matrix"};
    case Kind::Transpose: return {"linear.transpose", "a transposed matrix"};
    default: return otherwise;
  }
}

SemanticType assignment_type(const Node* value) {
  switch (value->kind) {
    case Kind::Call: return {"binding.call", "assigns the result of a call"};
    case Kind::List: return {"list.literal", "assigns a list"};
    case Kind::Tuple: return {"tuple.literal", "assigns a tuple"};
    case Kind::Dict: return {"dict.literal", "assigns a dict"};
    case Kind::Set: return {"set.literal", "assigns a set"};
    default: return value_type(value, {"binding.assignment", "assigns a value"});
  }
}

SemanticType expression_type(const Node* value) {
  if (value->is(Kind::IfExp)) return {"control.conditional", "chooses one of two values"};
  if (value->is(Kind::Compare) && value->comparisons().size() == 1 && value->comparisons()[0]->op == Op::In) {
    return {"range.membership", "tests membership"};
  }
  return value_type(value, {"expression", "evaluates an expression"});
}

}  // namespace

std::vector<TopStatement> top_statements(const Program& program) {
  std::vector<TopStatement> statements;
  for (const Node* expanded : program.module->body()) {
    if (is_added_import(expanded)) continue;
    const std::string number = std::to_string(statements.size() + 1);
    const std::string padding(number.size() < 3 ? 3 - number.size() : 0, '0');
    statements.push_back({"node_" + padding + number, program.written->body()[statements.size()], expanded});
  }
  return statements;
}

SemanticType semantic_type(const Node* statement) {
  switch (statement->kind) {
    case Kind::Assign: return assignment_type(statement->value());
    case Kind::AnnAssign:
      return statement->value() ? assignment_type(statement->value())
                                : SemanticType{"binding.annotation", "annotates a name"};
    case Kind::Expr: return expression_type(statement->value());
    case Kind::FunctionDef:
      if (statement->has(kTemporal)) return {"control.temporal", "defines a function that waits, with a deadline"};
      if (statement->has(kCold)) return {"function.cold", "defines a cached function"};
      if (statement->has(kHot)) return {"function.hot", "defines a function of changing state"};
      return {"function.def", "defines a function"};
    case Kind::AugAssign: return {"binding.augmented", "updates a value"};
    case Kind::TypeAlias: return {"binding.type", "names a type"};
    case Kind::Delete: return {"binding.delete", "deletes a name or an item"};
    case Kind::Global: return {"binding.global", "declares global names"};
    case Kind::Nonlocal: return {"binding.nonlocal", "declares outer names"};
    case Kind::ClassDef: return {"class.def", "defines a class"};
    case Kind::For: return {"control.for", "repeats for each item"};
    case Kind::Output: return {"control.output", "prints a value"};
    case Kind::If: return {"control.if", "runs the branch whose test holds"};
    case Kind::While: return {"control.while", "repeats while a test holds"};
    case Kind::Try: return {"control.try", "handles exceptions"};
    case Kind::With: return {"control.with", "runs inside a context manager"};
    case Kind::Match: return {"control.match", "runs the case that matches"};
    case Kind::Assert: return {"control.assert", "checks a condition"};
    case Kind::Import:
    case Kind::ImportFrom: return {"control.import", "imports from a module"};
    case Kind::Raise: return {"control.raise", "raises an exception"};
    case Kind::Return: return {"control.return", "leaves the function"};
    case Kind::Break: return {"control.break", "leaves the loop"};
    case Kind::Continue: return {"control.continue", "starts the loop's next pass"};
    default: return {"control.pass", "does nothing"};
  }
}

const Node* statement_at(const Node* module, std::uint32_t offset) {
  const Node* found = nullptr;
  walk(module->slot(Field::Body), [&](const Node* node) {
    if (!node->range.contains(offset)) return false;
    if (node->is_statement()) found = node;
    return true;
  });
  return found;
}

}  // namespace eml::report
