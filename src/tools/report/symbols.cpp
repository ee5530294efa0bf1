#include "tools/report/symbols.h"

#include <algorithm>

#include "base/text.h"

namespace eml::report {
namespace {

constexpr auto kSymbols = std::to_array<NotationSymbol>({
    {"^0", "output", "control", "print(value)", "Prints the expression before it."},
    {"^+", "init_or_add_assign", "assignment", "x = value", "Declares a variable, or adds to one that is declared."},
    {"^+=", "add_assign", "assignment", "x += value", "What ^+ means once the variable is declared."},
    {"^-", "sub_assign", "assignment", "x -= value", "Subtracts from a variable."},
    {"^*", "mul_assign", "assignment", "x *= value", "Multiplies a variable."},
    {"^/", "div_assign", "assignment", "x /= value", "Divides a variable."},
    {"^T", "transpose", "linear", "np.transpose(m)", "Transposes a matrix."},
    {"Σ", "summation", "algebraic", "sum(e for i in items)", "Adds up an expression over a range."},
    {"∈", "in_range", "range", "x in items", "Tests membership, or names the variable of a sum."},
    {"and", "logical_and", "boolean", "a and b", "True when both sides are."},
    {"or", "logical_or", "boolean", "a or b", "True when either side is."},
    {"not", "logical_not", "boolean", "not a", "The opposite truth value."},
    {"[:]", "inclusive_range", "range", "range(a, b+1)", "The integers from a to b, both included."},
    {"=>", "bind", "assignment", "target = value", "Assigns the value on its left to the target on its right."},
    {"?:", "conditional", "conditional", "a if test else b", "Chooses one of two values."},
    {"<M>", "matrix", "matrix", "np.array(data)", "Makes a numpy array."},
    {"list^+", "list_literal", "list", "x = [a, b]", "Assigns a new list."},
    {"def", "function_def", "function", "def name(params): ...", "Defines a function."},
    {"@cold", "cold_logic", "temperature", "@functools.cache", "Marks a pure function, whose results are cached."},
    {"@hot", "hot_state", "temperature", "# @hot", "Marks a function that depends on changing state."},
    {"@temporal_loop", "temporal_loop", "temporal", "@temporal_loop(max_wait, check_interval, timeout_action)",
     "Gives the waits of an async function one deadline."},
    {"await", "await", "temporal", "await value", "Waits for a coroutine."},
});

class SymbolCollector {
 public:
  explicit SymbolCollector(const Source& source) : source_(source) {}

  void visit(const Node* node) {
    if (!node) return;
    switch (node->kind) {
      case Kind::Assign:
        visit(node->value());
        add(node->has(kNotation) && source_.text()[node->value()->range.begin] != '[' ? "^+"
            : node->value()->is(Kind::List)                                           ? "list^+"
                                                                                      : "=>");
        return visit(node->slot(Field::Targets));
      case Kind::AnnAssign: visit(node->value()); return node->value() ? add("=>") : void();
      case Kind::AugAssign:
        visit(node->value());
        if (node->has(kNotation)) add(node->op == Op::Add ? "^+=" : "^" + std::string(spelling_of(node->op)));
        return visit(node->target());
      case Kind::Output:
        visit(node->value());
        visit(node->right());
        return add("^0");
      case Kind::FunctionDef:
        add("def");
        if (node->has(kCold | kHot)) add(node->has(kCold) ? "@cold" : "@hot");
        if (node->has(kTemporal)) add("@temporal_loop");
        return visit(node->slot(Field::Body));
      case Kind::ClassDef: add("class"); break;
      case Kind::Sum:
        add("Σ");
        add("∈");
        break;
      case Kind::InclusiveRange: add("[:]"); break;
      case Kind::IfExp: add("?:"); break;
      case Kind::Matrix: add("<M>"); break;
      case Kind::Transpose: add("^T"); break;
      case Kind::Await: add("await"); break;
      case Kind::Compare:
        if (std::ranges::any_of(node->comparisons(),
                                [](const Node* part) { return part->op == Op::In || part->op == Op::NotIn; }))
          add("∈");
        break;
      default:
        if (node->op == Op::And || node->op == Op::Or || node->op == Op::Not) add(spelling_of(node->op));
    }
    for (const Node* child : node->children()) visit(child);
  }

  std::vector<std::string> used;

 private:
  void add(std::string_view symbol) {
    if (std::ranges::find(used, symbol) == used.end()) used.emplace_back(symbol);
  }

  const Source& source_;
};

}  // namespace

std::span<const NotationSymbol> symbol_table() { return kSymbols; }

const NotationSymbol* find_symbol(std::string_view symbol) {
  const auto* found = std::ranges::find(kSymbols, symbol, &NotationSymbol::symbol);
  return found == kSymbols.end() ? nullptr : found;
}

std::vector<std::string> symbols_used(const Program& program) {
  SymbolCollector collector(program.source);
  collector.visit(program.written);
  return std::move(collector.used);
}

std::vector<std::string> added_imports(const Program& program) {
  std::vector<std::string> lines;
  for (const Node* statement : program.module->body()) {
    if (is_added_import(statement)) lines.push_back(to_python(program, statement));
  }
  return lines;
}

Json metadata(const Program& program, std::string_view python) {
  return Json::object({{"symbolsUsed", symbols_used(program)},
                       {"declaredNames", program.declared_names},
                       {"emlLines", count_lines(program.source.text())},
                       {"pythonLines", count_lines(python)}});
}

}  // namespace eml::report
