#include "analysis/traps.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

#include "analysis/bindings.h"
#include "base/text.h"
#include "syntax/literals.h"

namespace eml {
namespace {

enum class Content : std::uint8_t { Unknown, Number, Text, List, Other };

Content content_of(const Node* value) {
  if (number_literal(value)) return Content::Number;
  switch (value->kind) {
    case Kind::String:
    case Kind::JoinedStr: return Content::Text;
    case Kind::List:
    case Kind::ListComp: return Content::List;
    case Kind::Name:
    case Kind::Attribute:
    case Kind::Subscript:
    case Kind::BinOp:
    case Kind::Call: return Content::Unknown;
    default: return Content::Other;
  }
}

// Nobody adds 0, "" or []: these start a variable afresh.
bool is_empty(const Node* value) {
  if (const Node* number = number_literal(value)) return is_zero(number);
  return value->is(Kind::String) ? value->text.empty() : value->is(Kind::List) && value->count == 0;
}

class TrapFinder {
 public:
  TrapFinder(const Source& source, const Scopes& scopes, Diagnostics& diagnostics)
      : source_(source), scopes_(scopes), diagnostics_(diagnostics) {}

  void run() {
    bool may_replace = false;
    walk(scopes_.module()->node, [&](const Node* node) {
      if (!node->has(kNotation)) return true;
      if (node->is(Kind::BinOp) && node->op == Op::Power) check_power(node);
      if (node->is(Kind::Assign)) {
        overlays_.emplace(node->targets().front(), node);
        may_replace |= !node->has(kDeclares);
      }
      return true;
    });
    for (const Symbol& symbol : scopes_.symbols()) {
      if (symbol.owner->kind == ScopeKind::Function && !symbol.is_parameter) check_hiding(symbol);
      if (may_replace) check_replacing(symbol);
    }
  }

 private:
  // They cost as much as parsing does, an editor checks at every key, and few files have anything to ask them.
  const Bindings& bindings() const { return bindings_ ? *bindings_ : bindings_.emplace(scopes_); }

  // The `x^+v` that assigns, and does not add, through this reference.
  const Node* assigning_overlay(const Reference& reference) const {
    const auto found = reference.access == Access::Write ? overlays_.find(reference.node) : overlays_.end();
    return found == overlays_.end() ? nullptr : found->second;
  }

  bool updates(const Reference& reference) const {
    const Node* binder = bindings().binder_of(reference.node);
    return binder && binder->is(Kind::AugAssign);
  }

  const Node* first_value(const Symbol& symbol) const {
    const std::vector<const Node*>& writes = bindings().writes_of(symbol);
    return writes.empty() ? nullptr : bindings().value_of(writes.front());
  }

  // The variable that the name of `local` means outside its function, if `^+` assigns the local.
  const Symbol* hidden_by(const Symbol& local) const {
    const auto write =
        std::ranges::find_if(local.references, [&](const Reference& each) { return assigning_overlay(each); });
    if (write == local.references.end()) return nullptr;
    const Scope* around = local.owner->parent;
    while (around->kind == ScopeKind::Class || around->kind == ScopeKind::Annotation) around = around->parent;
    return scopes_.visible(around, write->node->text);
  }

  void check_hiding(const Symbol& local) {
    const Symbol* outer = hidden_by(local);
    if (!outer) return;
    const Node* statement = nullptr;
    bool is_read = false;
    bool is_updated = false;
    for (const Reference& reference : local.references) {
      if (const Node* overlay = assigning_overlay(reference)) {
        if (is_empty(overlay->value()) || content_of(overlay->value()) == Content::Other) return;
        if (!statement) statement = overlay;
      } else if (updates(reference)) {
        is_updated = true;
      } else if (reference.access == Access::Read) {
        is_read = true;
      } else {
        return;
      }
    }
    // A variable that is set, changed and used is a working local, whatever its name.
    if (!statement || (is_read && is_updated)) return;
    const Node* target = statement->targets().front();
    const Node* held = first_value(*outer);
    if (!held || !could_add(held, statement->value(), is_read)) return;

    const bool is_global = outer->owner == scopes_.module();
    const std::string declaration = (is_global ? "global " : "nonlocal ") + std::string(source_.text(target->range));
    diagnostics_.push_back({Code::OverlayTrap, statement->range,
                            "this makes a new local " + in_quotes(target->written_text()) + ", and leaves the " +
                                (is_global ? "module's" : "outer function's") +
                                " as it is; to add to that one, write `" + declaration + "` first",
                            declaring(local.owner->node, declaration)});
  }

  // A local that is read may be meant as one. Then the outer variable must look like a counter or a total.
  static bool could_add(const Node* held, const Node* added, bool is_read) {
    const Content total = content_of(held);
    const Content term = content_of(added);
    if (total == Content::Other || (total != term && total != Content::Unknown && term != Content::Unknown))
      return false;
    // One name given to another, twice, is an alias and no sum.
    if (total == Content::Unknown && term == Content::Unknown && !held->is(Kind::Call)) return false;
    return !is_read || is_empty(held) || (total == Content::Number && term == Content::Number);
  }

  // Puts `declaration` at the top of the function, after any docstring.
  Fix declaring(const Node* function, const std::string& declaration) const {
    const std::uint32_t begin = function->body()[docstring_of(function) ? 1 : 0]->range.begin;
    const std::string_view margin = source_.text({source_.line_range(source_.line_of(begin)).begin, begin});
    return {{begin, begin}, declaration + (trim(margin).empty() ? "\n" + std::string(margin) : "; ")};
  }

  void check_replacing(const Symbol& symbol) {
    const Reference* previous = nullptr;  // the last assignment
    for (const Reference& reference : symbol.references) {
      const Node* statement = assigning_overlay(reference);
      if (statement && !statement->has(kDeclares) && looks_extended(symbol, statement, previous)) {
        const Node* target = reference.node;
        diagnostics_.push_back({Code::OverlayTrap, statement->range,
                                "'^+[' always assigns, so this replaces " + in_quotes(target->written_text()) +
                                    "; extend it with '+=', or replace it with '=>'",
                                Fix{{target->range.end, statement->value()->range.begin}, " += "}});
      }
      if (reference.access == Access::Write && !updates(reference)) previous = &reference;
    }
  }

  bool looks_extended(const Symbol& symbol, const Node* statement, const Reference* previous) const {
    const Node* value = statement->value();
    const Node* held = previous ? bindings().value_of(previous->node) : nullptr;
    if (is_empty(value) || (held && content_of(held) != Content::List && content_of(held) != Content::Unknown))
      return false;
    // A list that is made from the old one is meant to take its place.
    bool uses_old = false;
    walk(statement->value(), [&](const Node* node) {
      if (node->is(Kind::Comprehension)) uses_old |= bindings().symbol_of(node->iterable()) == &symbol;
      if (node->is(Kind::Starred) || node->is(Kind::BinOp)) {
        for (const Node* operand : node->children()) uses_old |= bindings().symbol_of(operand) == &symbol;
      }
      return !uses_old;
    });
    return !uses_old && content_of(value) == Content::List;
  }

  void check_power(const Node* power) {
    const Node* base = power->left();
    const Node* exponent = power->right();
    if (power->has(kDisplayForm) || !exponent->is(Kind::Integer) || base->is(Kind::Float)) return;
    const std::string_view gap = source_.text({base->range.end, exponent->range.begin});
    const std::size_t caret = gap.rfind('^');
    const auto is_blank = [&](std::size_t at) { return at < gap.size() && trim(gap.substr(at, 1)).empty(); };
    if (caret == std::string_view::npos || !is_blank(caret - 1) || !is_blank(caret + 1)) return;
    const auto at = static_cast<std::uint32_t>(base->range.end + caret);
    diagnostics_.push_back(
        {Code::OverlayTrap,
         {at, at + 1},
         "'^' is a power here; write `xor` for Python's exclusive or, or drop the spaces for a power",
         Fix{{at, at + 1}, "xor"}});
  }

  const Source& source_;
  const Scopes& scopes_;
  mutable std::optional<Bindings> bindings_;
  std::unordered_map<const Node*, const Node*> overlays_;  // by their target
  Diagnostics& diagnostics_;
};

}  // namespace

void warn_of_traps(const Source& source, const Scopes& scopes, Diagnostics& diagnostics) {
  TrapFinder(source, scopes, diagnostics).run();
}

}  // namespace eml
