#include "cpp/trial.h"

#include <charconv>
#include <vector>

#include "translate/translate.h"

namespace eml::cpp {
namespace {

constexpr std::string_view kCheck = "_eml_checked_int";
constexpr std::string_view kReport = "too large at ";
// It takes its builtins at once, as the program may use their names. One line makes a check one step.
constexpr std::string_view kPrelude = R"(import sys as _eml_sys
def _eml_report_int(offset, print=print):
    print("too large at", offset, file=_eml_sys.stderr, flush=True)
    _eml_sys.exit(1)
def _eml_checked_int(value, offset, type=type, int=int):
    return value if type(value) is not int or -1 << 63 <= value < 1 << 63 else _eml_report_int(offset)
)";

bool can_be_widened(const Node* node) {
  return node->is(Kind::BinOp) && (node->op == Op::Add || node->op == Op::Subtract || node->op == Op::Multiply);
}

bool has_call(Node* target) {
  bool found = false;
  walk(target, [&](const Node* node) { return !(found |= node->is(Kind::Call)); });
  return found;
}

// Passes the result of each operation and call through the check.
class Instrumenter {
 public:
  explicit Instrumenter(Arena& arena) : arena_(arena) {}

  // `is_reduced` says that the value is on its way to `%` or `&`, so that it may have 128 bits.
  void rewrite(Node*& node, bool is_reduced = false) {
    if (!node) return;
    if (node->is(Kind::Sequence)) return rewrite_list(node);
    const bool is_wide = is_reduced && can_be_widened(node);
    for (std::uint32_t i = 0; i < node->count; ++i) {
      const bool reduces = node->is(Kind::BinOp) && (node->op == Op::BitAnd || (node->op == Op::Modulo && i == 0));
      rewrite(node->slots[i], is_wide || reduces);
    }
    if (node->is(Kind::Call) || (node->is(Kind::BinOp) && !is_wide)) node = checked(node);
  }

 private:
  Node* checked(Node* value) {
    const Range range = value->range;
    Node* offset = arena_.leaf(Kind::Integer, range, arena_.keep(std::to_string(range.begin)));
    return arena_.make(Kind::Call, range,
                       {arena_.leaf(Kind::Name, range, kCheck), arena_.sequence({value, offset}), nullptr});
  }

  void rewrite_list(Node*& list) {
    std::vector<Node*> items;
    for (Node* item : list->children()) {
      // It would have to come before the prelude, and changes nothing in a program that translates.
      if (item->is(Kind::ImportFrom) && item->text == "__future__") continue;
      // An update is checked by reading its target again, where that has no effect.
      Node* updated = item->is(Kind::AugAssign) && !has_call(item->target()) ? arena_.clone(item->target()) : nullptr;
      rewrite(item);
      items.push_back(item);
      if (updated) items.push_back(arena_.make(Kind::Expr, item->range, {checked(updated)}));
    }
    list = arena_.sequence(items);
  }

  Arena& arena_;
};

}  // namespace

std::string trial_program(const Source& source, Dialect dialect) {
  const auto program = load_program(source, dialect);
  Instrumenter(program->arena).rewrite(program->module);
  return std::string(kPrelude) + to_python(*program);
}

std::optional<Refusal> refusal_from_trial(std::string_view errors) {
  const std::size_t report = errors.find(kReport);
  if (report == std::string_view::npos) return std::nullopt;
  std::uint32_t offset = 0;
  std::from_chars(errors.data() + report + kReport.size(), errors.data() + errors.size(), offset);
  return Refusal{{offset, offset}, "this int does not fit in 64 bits, so every run would stop here with OverflowError"};
}

}  // namespace eml::cpp
