#include "analysis/standard.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/builtin_names.h"
#include "analysis/decorators.h"
#include "syntax/characters.h"
#include "syntax/literals.h"
#include "syntax/precedence.h"
#include "syntax/tokenize.h"

namespace eml {
namespace {

// The kinds of node that are additions however they are written.
std::string_view added_kind(Kind kind) {
  switch (kind) {
    case Kind::Delete: return "'del'";
    case Kind::AnnAssign: return "an annotation";
    case Kind::TypeAlias: return "a type alias";
    case Kind::TypeParam: return "a type parameter";
    case Kind::Match: return "'match'";
    case Kind::Assert: return "'assert'";
    case Kind::ImportFrom: return "'from ... import'";
    case Kind::Global: return "'global'";
    case Kind::Nonlocal: return "'nonlocal'";
    case Kind::NamedExpr: return "':='";
    case Kind::Lambda: return "'lambda'";
    case Kind::SetComp: return "a set comprehension";
    case Kind::DictComp: return "a dict comprehension";
    case Kind::GeneratorExp: return "a generator expression";
    case Kind::Yield:
    case Kind::YieldFrom: return "'yield'";
    case Kind::JoinedStr: return "an f-string";
    case Kind::TemplateStr: return "a t-string";
    case Kind::Starred: return "unpacking with '*'";
    case Kind::Imaginary: return "an imaginary number";
    case Kind::Bytes: return "a bytes literal";
    case Kind::Ellipsis: return "'...'";
    default: return "";
  }
}

bool is_standard_arithmetic(Op op) {
  return op == Op::Add || op == Op::Subtract || op == Op::Multiply || op == Op::Divide || op == Op::Modulo;
}

bool is_name(const Node* node) { return !node || node->is(Kind::Name); }

std::string operator_named(Op op, std::string_view suffix = "") {
  return "the operator '" + std::string(op == Op::BitXor ? "xor" : spelling_of(op)) + std::string(suffix) + "'";
}

class Additions {
 public:
  Additions(const Source& source, Dialect dialect, const Layout& layout, Diagnostics& diagnostics)
      : source_(source), dialect_(dialect), layout_(layout), diagnostics_(diagnostics) {}

  void check(Node* module) {
    walk(module, [&](const Node* node) {
      if (node->is_definition()) bound_.insert(node->text);
      if (node->has_field(Field::Target) && node->target()) bound_.insert(node->target()->text);
      if (node->is(Kind::Assign)) bound_.insert(node->targets()[0]->text);
      return true;
    });
    walk(module,
         [&](const Node* node) { return visit(node), !node->is(Kind::JoinedStr) && !node->is(Kind::TemplateStr); });
  }

 private:
  void refuse(const Node* node, std::string_view what) {
    diagnostics_.push_back({Code::NotStandard, node->range, std::string(what) + " is not in EML 1.0"});
  }
  void require(bool is_standard, const Node* node, std::string_view what) {
    if (!is_standard) refuse(node, what);
  }

  void visit(const Node* node) {
    if (const std::string_view what = added_kind(node->kind); !what.empty()) return refuse(node, what);
    require(!node->has(kQuoted), node, "a name in backticks");
    const bool is_named =
        node->is(Kind::Name) || node->is(Kind::Attribute) || node->is(Kind::Param) || node->is_definition();
    require(!is_named || std::ranges::all_of(node->text, is_ascii), node, "a name that is not ASCII");
    require(!node->has(kAsync) || node->is(Kind::FunctionDef), node, "'async for' or 'async with'");
    if (node->is(Kind::Sequence) || node->is(Kind::Module)) return refuse_shared_lines(node->children());
    node->is_statement() ? visit_statement(node) : visit_expression(node);
  }

  // Only an EML source can have them, since `compress` gives each statement a line.
  void refuse_shared_lines(Nodes statements) {
    if (dialect_ == Dialect::Python) return;
    for (const Node* statement : statements) {
      if (!statement || !statement->is_statement() || statement->range.begin == 0) continue;
      const std::size_t before = source_.text().find_last_not_of(" \t\f", statement->range.begin - 1);
      require(before == std::string::npos || source_.text()[before] == '\n', statement, "a second statement on a line");
    }
  }

  void visit_statement(const Node* node) {
    switch (node->kind) {
      case Kind::FunctionDef:
        require(!node->annotation(), node->annotation(), "an annotation");
        return visit_decorators(node);
      case Kind::ClassDef: return visit_class(node);
      case Kind::Overlay: return visit_overlay(node);
      case Kind::Assign:
        if (node->has(kNotation)) visit_overlay(node);
        require(node->targets().size() == 1, node, "assigning to several targets");
        return require(!node->targets()[0]->is(Kind::Tuple) && !node->targets()[0]->is(Kind::List), node->targets()[0],
                       "unpacking");
      case Kind::AugAssign: return require(is_standard_arithmetic(node->op), node, operator_named(node->op, "="));
      case Kind::For:
        require(is_name(node->target()), node->target(), "a loop target that is not a name");
        [[fallthrough]];
      case Kind::While: return require(node->orelse().empty(), node, "'else' on a loop");
      case Kind::With: return require(node->items().size() == 1, node, "'with' on several items");
      case Kind::Raise: return require(!node->cause(), node, "'raise ... from'");
      case Kind::Try:
        require(!node->has(kExceptStar), node, "'except*'");
        return require(node->orelse().empty(), node, "'else' on a 'try'");
      case Kind::Import:
        return require(node->count == 1 && !node->slots[0]->has(kRenamed) &&
                           node->slots[0]->text.find('.') == std::string_view::npos,
                       node, "an import of anything but one plain name");
      default: return;
    }
  }

  void visit_overlay(const Node* node) {
    const Node* value = node->value();
    require(precedence_of(value) == Precedence::Primary || number_literal(value) || value->has(kParenthesized), value,
            "an operator in the value of '^+' or its kin");
  }

  void visit_decorators(const Node* function) {
    for (Node* decorator : function->decorators()) {
      const Node* name = bare_name(decorator);
      require(name && (notation_of(decorator) != 0 || (!is_builtin_name(name->text) && !bound_.contains(name->text))),
              decorator, "a decorator that runs");
      decorators_.insert(decorator);
    }
  }

  void visit_class(const Node* node) {
    for (const Node* decorator : node->decorators()) refuse(decorator, "a class decorator");
    for (const Node* base : node->args()) refuse(base, "a base class");
    for (const Node* keyword : node->keywords()) refuse(keyword, "a keyword argument");
    for (const Node* member : node->body()) {
      if (member->is(Kind::FunctionDef) || member->is(Kind::Assign) || member->is(Kind::Overlay)) continue;
      diagnostics_.push_back(
          {Code::ClassBodyUnsupported, member->range, "in EML 1.0 a class holds only methods and assignments"});
    }
  }

  void visit_expression(const Node* node) {
    switch (node->kind) {
      case Kind::BinOp:
        return require(is_standard_arithmetic(node->op) || node->has(kNotation), node, operator_named(node->op));
      case Kind::UnaryOp:
        if (node->op == Op::Not || (node->op == Op::Negate && number_literal(node->value()))) return;
        return refuse(node, "unary '" + std::string(spelling_of(node->op)) + "' on this operand");
      case Kind::Compare: return require(node->comparisons().size() == 1, node, "a chain of comparisons");
      case Kind::Comparison:
        return require(node->op != Op::Is && node->op != Op::IsNot && node->op != Op::NotIn, node,
                       operator_named(node->op));
      case Kind::Call:
        require(node->callee()->is(Kind::Name) || node->callee()->is(Kind::Attribute), node,
                "calling the value of an expression");
        for (const Node* keyword : node->keywords()) require(decorators_.contains(node), keyword, "a keyword argument");
        return;
      case Kind::Tuple: return require(node->has(kParenthesized), node, "a tuple without parentheses");
      case Kind::Slice: return require(!node->step(), node, "a slice with a step");
      case Kind::DictItem: return require(node->key() != nullptr, node, "unpacking with '**'");
      case Kind::Sum:
        require(node->generators()[0]->iterable()->is(Kind::InclusiveRange), node, "Σ over anything but a range");
        return require(node->generators()[0]->conditions().empty(), node, "Σ with a filter");
      case Kind::ListComp: return require(node->generators().size() == 1, node, "a comprehension with several 'for's");
      case Kind::Comprehension:
        require(node->conditions().size() <= 1, node, "a comprehension with several filters");
        [[fallthrough]];
      case Kind::WithItem: return require(is_name(node->target()), node->target(), "a target that is not a name");
      case Kind::ExceptHandler:
        return require(is_name(node->test()), node->test(), "an exception type that is not a name");
      case Kind::Param:
        require(node->op == Op::Positional, node, "this kind of parameter");
        require(!node->annotation(), node, "an annotation");
        return require(!node->value(), node, "a default value");
      case Kind::Integer:
      case Kind::Float:
        return require(node->text.find_first_of("_xXoObB") == std::string_view::npos && is_digit(node->text.front()) &&
                           is_digit(node->text.back()),
                       node, "this spelling of a number");
      case Kind::String: {
        const Opening opening = opening_of(source_.text(node->range));
        require(opening.size == opening.quote_size, node, "a string prefix");
        return require(!std::ranges::binary_search(layout_.string_pieces, node->range.begin, {}, &Range::begin), node,
                       "joining strings by writing them side by side");
      }
      default: return;
    }
  }

  const Source& source_;
  Dialect dialect_;
  const Layout& layout_;
  Diagnostics& diagnostics_;
  std::unordered_set<std::string_view> bound_;
  std::unordered_set<const Node*> decorators_;
};

}  // namespace

void report_additions(Node* module, const Source& source, Dialect dialect, const Layout& layout,
                      Diagnostics& diagnostics) {
  Additions(source, dialect, layout, diagnostics).check(module);
}

}  // namespace eml
