#include "analysis/syntax_warnings.h"

#include <algorithm>

#include "analysis/evident_type.h"
#include "base/text.h"
#include "syntax/characters.h"

namespace eml {
namespace {

constexpr std::string_view kMissedComma = "; perhaps you missed a comma?";

bool has_no_identity(const Node* node) {
  return node->is(Kind::Tuple) || (node->kind >= Kind::Integer && node->kind <= Kind::Bytes);
}

class Suspicions {
 public:
  std::vector<SyntaxWarning> found;

  // What a jump from `node` would leave.
  struct Surroundings {
    bool return_leaves_finally = false;
    bool break_leaves_finally = false;
  };

  void visit(const Node* node, Surroundings around) {
    switch (node->kind) {
      case Kind::FunctionDef: around = {}; break;
      case Kind::Return: check_jump(node, around.return_leaves_finally); break;
      case Kind::Break:
      case Kind::Continue: check_jump(node, around.break_leaves_finally); break;
      case Kind::Compare: check_identities(node); break;
      case Kind::Call: check_callee(node->callee()); break;
      case Kind::Subscript: check_subscript(node); break;
      case Kind::Assert:
        if (node->test()->is(Kind::Tuple) && node->test()->count != 0) {
          warn(node, "assertion is always true, perhaps remove parentheses?");
        }
        break;
      default: break;
    }
    for (const Node* child : node->children()) {
      if (!child) continue;
      if (node->is(Kind::Try) && child == node->slot(Field::Finally)) {
        visit(child, {true, true});
      } else if ((node->is(Kind::For) || node->is(Kind::While)) && child == node->slot(Field::Body)) {
        visit(child, {around.return_leaves_finally, false});
      } else {
        visit(child, around);
      }
    }
  }

 private:
  template <class... Parts>
  void warn(const Node* node, const Parts&... parts) {
    append(found.emplace_back(SyntaxWarning{.range = node->range}).message, parts...);
  }

  void check_jump(const Node* node, bool leaves_finally) {
    if (leaves_finally) warn(node, in_quotes(ascii_lower(std::string(name_of(node->kind)))), " in a 'finally' block");
  }

  void check_identities(const Node* node) {
    const Node* left = node->left();
    for (const Node* comparison : node->comparisons()) {
      const Node* literal = has_no_identity(left) ? left : comparison->value();
      if ((comparison->op == Op::Is || comparison->op == Op::IsNot) && has_no_identity(literal)) {
        return warn(node, '"', spelling_of(comparison->op), "\" with '", evident_type(literal),
                    "' literal. Did you mean \"", comparison->op == Op::Is ? "==" : "!=", "\"?");
      }
      left = comparison->value();
    }
  }

  void check_callee(const Node* callee) {
    if (evident_type(callee).empty() || callee->is(Kind::Lambda)) return;
    warn(callee, "'", evident_type(callee), "' object is not callable", kMissedComma);
  }

  void check_subscript(const Node* node) {
    const std::string_view type = evident_type(node->value());
    if (type.empty() || type == "dict") return;
    if (type != "str" && type != "bytes" && type != "tuple" && type != "list") {
      return warn(node->value(), "'", type, "' object is not subscriptable", kMissedComma);
    }
    const std::string_view index = evident_type(node->index());
    if (index.empty() || index == "int" || index == "bool") return;
    warn(node->value(), type, " indices must be integers or slices, not ", index, kMissedComma);
  }
};

}  // namespace

std::vector<SyntaxWarning> spelling_warnings(const Source& source, const Layout& layout) {
  std::vector<SyntaxWarning> found;
  found.reserve(layout.joined_numbers.size() + layout.unknown_escapes.size());
  for (const Range number : layout.joined_numbers) {
    found.push_back(
        {"invalid " + std::string(noun_of_number(source.text(number))) + " literal", {number.end - 1, number.end - 1}});
  }
  for (const Range range : layout.unknown_escapes) {
    const std::string escape(source.text(range));
    const std::string fact =
        '"' + escape + "\" is an invalid " + (escape.size() > 2 ? "octal " : "") + "escape sequence. ";
    const std::string advice = "Did you mean \"\\" + escape + "\"? A raw string is also an option.";
    SyntaxWarning& warning = found.emplace_back(SyntaxWarning{fact, {range.begin, range.begin + 2}, fact + advice});
    append(warning.message, "Such sequences will not work in the future. ", advice);
  }
  std::ranges::sort(found, {}, [](const SyntaxWarning& each) { return each.range.begin; });
  return found;
}

std::vector<SyntaxWarning> meaning_warnings(const Node* module) {
  Suspicions suspicions;
  suspicions.visit(module, {});
  return std::move(suspicions.found);
}

}  // namespace eml
