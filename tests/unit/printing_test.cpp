// Printing a random tree and parsing it again gives the same tree, in both dialects.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include "translate/printer.h"

namespace eml {
namespace {

class TreeMaker {
 public:
  TreeMaker(Arena& arena, Dialect dialect) : arena_(arena), is_eml_(dialect == Dialect::Eml) {}

  Node* module() { return make(Kind::Module, {block(2)}); }

 private:
  static int below(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); }
  static bool chance() { return below(2) == 1; }
  template <typename T>
  static T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<int>(choices.size()))];
  }
  static Op op_between(Op first, Op last) {
    return static_cast<Op>(static_cast<int>(first) + below(static_cast<int>(last) - static_cast<int>(first) + 1));
  }

  Node* make(Kind kind, std::initializer_list<Node*> children, Op op = Op::None, std::string_view text = {}) {
    Node* node = arena_.make(kind, {}, children);
    node->op = op;
    node->text = text;
    return node;
  }
  template <typename Item>
  Node* several(Kind kind, int fewest, const Item& item) {
    std::vector<Node*> items(fewest + below(3));
    for (Node*& each : items) each = item();
    return kind == Kind::Sequence ? arena_.sequence(items) : arena_.make(kind, {}, items);
  }
  Node* one(Node* item) { return arena_.sequence({item}); }
  Node* name() { return make(Kind::Name, {}, Op::None, one_of({"a", "b", "M", "T", "xor", "match", "é"})); }
  Node* maybe(int depth) { return chance() ? expression(depth) : nullptr; }
  Node* item(int depth) { return below(6) == 0 ? make(Kind::Starred, {expression(depth)}) : expression(depth); }

  Node* leaf() {
    switch (below(6)) {
      case 0: return make(Kind::Integer, {}, Op::None, one_of({"0", "1", "2", "0x1f"}));
      case 1: return make(Kind::Float, {}, Op::None, one_of({"0.5", "1.", "1e3"}));
      case 2: return make(chance() ? Kind::String : Kind::Bytes, {}, Op::None, one_of({"", "'\"\\", "{}\n\x01", "×"}));
      case 3: return make(one_of({Kind::None, Kind::True, Kind::Ellipsis}), {});
      default: return name();
    }
  }

  Node* target(int depth) {
    switch (depth == 0 ? 0 : below(5)) {
      case 1: return make(Kind::Attribute, {expression(depth - 1)}, Op::None, "f");
      case 2: return make(Kind::Subscript, {expression(depth - 1), index(depth - 1)});
      case 3: return several(chance() ? Kind::Tuple : Kind::List, 0, [&] { return target(depth - 1); });
      default: return name();
    }
  }

  Node* index(int depth) {
    const auto slice = [&] {
      return chance() ? make(Kind::Slice, {maybe(depth), maybe(depth), maybe(depth)}) : expression(depth);
    };
    return below(4) == 0 ? several(Kind::Tuple, 1, slice) : slice();
  }

  Node* generator(int depth) {
    return make(Kind::Comprehension,
                {target(depth), expression(depth), several(Kind::Sequence, 0, [&] { return expression(depth); })});
  }

  Node* field(int depth) {
    Node* format = chance() ? make(Kind::JoinedStr, {make(Kind::String, {}, Op::None, ">3")}) : nullptr;
    return make(Kind::FormattedValue, {expression(depth), format}, one_of({Op::None, Op::Repr}));
  }

  Node* notation(int depth) {
    switch (below(5)) {
      case 0: return make(Kind::InclusiveRange, {expression(depth), expression(depth)});
      case 1: return make(Kind::Sum, {expression(depth), one(generator(depth))});
      case 2: return make(chance() ? Kind::Matrix : Kind::Transpose, {expression(depth)});
      default: {
        Node* power = make(Kind::BinOp, {expression(depth), make(Kind::Integer, {}, Op::None, "2")}, Op::Power);
        power->flags = kNotation;
        return power;
      }
    }
  }

  Node* expression(int depth) {
    if (depth-- == 0) return leaf();
    const auto operand = [&] { return expression(depth); };
    const auto comparison = [&] { return make(Kind::Comparison, {operand()}, op_between(Op::Equal, Op::NotIn)); };
    const auto keyword = [&] { return make(Kind::Keyword, {operand()}, Op::None, chance() ? "k" : ""); };
    switch (below(22)) {
      case 0: return leaf();
      case 1: return make(Kind::UnaryOp, {operand()}, op_between(Op::Not, Op::Negate));
      case 2: return make(Kind::Compare, {operand(), several(Kind::Sequence, 1, comparison)});
      case 3: return make(Kind::IfExp, {operand(), operand(), operand()});
      case 4:
        return make(Kind::Lambda, {one(make(Kind::Param, {nullptr, maybe(depth)}, Op::Positional, "p")), operand()});
      case 5: return make(Kind::NamedExpr, {name(), operand()});
      case 6: return make(one_of({Kind::Await, Kind::Yield, Kind::YieldFrom}), {operand()});
      case 7: return several(one_of({Kind::Tuple, Kind::List, Kind::Set}), 1, [&] { return item(depth); });
      case 8: return several(Kind::Dict, 0, [&] { return make(Kind::DictItem, {maybe(depth), operand()}); });
      case 9:
        return make(one_of({Kind::ListComp, Kind::SetComp, Kind::GeneratorExp}), {operand(), one(generator(depth))});
      case 10: return make(Kind::DictComp, {operand(), operand(), one(generator(depth))});
      case 11:
        return make(Kind::Call, {operand(), several(Kind::Sequence, 0, [&] { return item(depth); }),
                                 chance() ? one(keyword()) : nullptr});
      case 12: return make(Kind::Attribute, {operand()}, Op::None, "f");
      case 13: return make(Kind::Subscript, {operand(), index(depth)});
      case 14: return several(chance() ? Kind::JoinedStr : Kind::TemplateStr, 0, [&] { return field(depth); });
      case 15: {
        Node* node = several(Kind::BoolOp, 2, operand);
        node->op = chance() ? Op::And : Op::Or;
        return node;
      }
      case 16:
      case 17:
        if (is_eml_) return notation(depth);
        [[fallthrough]];
      default: return make(Kind::BinOp, {operand(), operand()}, op_between(Op::Add, Op::BitAnd));
    }
  }

  Node* pattern(int depth) {
    const auto inner = [&] { return pattern(depth - 1); };
    switch (depth == 0 ? below(2) : below(7)) {
      case 0: return make(Kind::MatchAs, {nullptr, chance() ? name() : nullptr});
      case 1: return make(Kind::MatchValue, {make(Kind::Integer, {}, Op::None, "1")});
      case 2: return make(Kind::MatchAs, {inner(), name()});
      case 3: return several(Kind::MatchOr, 2, inner);
      case 4: return several(Kind::MatchSequence, 0, inner);
      case 5:
        return make(Kind::MatchClass,
                    {name(), several(Kind::Sequence, 0, inner), one(make(Kind::Keyword, {inner()}, Op::None, "k"))});
      default: return make(Kind::MatchMapping, {one(make(Kind::DictItem, {make(Kind::None, {}), inner()})), name()});
    }
  }

  Node* block(int depth) {
    return several(Kind::Sequence, 1, [&] { return depth > 0 && below(3) == 0 ? compound(depth - 1) : simple(); });
  }

  Node* simple() {
    constexpr int kDepth = 3;
    switch (below(9)) {
      case 0: return make(Kind::Assign, {expression(kDepth), several(Kind::Sequence, 1, [&] { return target(2); })});
      case 1: return make(Kind::AugAssign, {name(), expression(kDepth)}, op_between(Op::Add, Op::BitAnd));
      case 2: return make(Kind::AnnAssign, {maybe(kDepth), name(), expression(2)});
      case 3: return make(Kind::Return, {maybe(kDepth)});
      case 4: return make(chance() ? Kind::Assert : Kind::Raise, {expression(kDepth), maybe(2)});
      case 5: return make(Kind::Delete, {one(target(2))});
      case 6: return make(Kind::TypeAlias, {name(), nullptr, expression(2)});
      case 7:
        if (is_eml_) return make(Kind::Output, {expression(kDepth), maybe(2)});
        [[fallthrough]];
      default: return make(Kind::Expr, {expression(kDepth)});
    }
  }

  Node* compound(int depth) {
    const auto orelse = [&] { return chance() ? block(depth) : nullptr; };
    const auto with_item = [&] { return make(Kind::WithItem, {expression(2), chance() ? target(1) : nullptr}); };
    switch (below(7)) {
      case 0: return make(chance() ? Kind::If : Kind::While, {expression(2), block(depth), orelse()});
      case 1: return make(Kind::For, {target(2), expression(2), block(depth), orelse()});
      case 2: return make(Kind::With, {several(Kind::Sequence, 1, with_item), block(depth)});
      case 3:
        return make(Kind::Try, {block(depth), one(make(Kind::ExceptHandler, {maybe(2), nullptr, block(depth)})),
                                orelse(), orelse()});
      case 4:
        return make(Kind::Match, {expression(2), one(make(Kind::MatchCase, {pattern(3), maybe(2), block(depth)}))});
      case 5:
        return make(Kind::ClassDef, {nullptr, one(expression(2)), nullptr, one(item(2)), nullptr, block(depth)},
                    Op::None, "C");
      default: {
        Node* param =
            make(Kind::Param, {maybe(2), maybe(2)}, one_of({Op::PositionalOnly, Op::Positional, Op::KeywordOnly}), "p");
        return make(Kind::FunctionDef, {nullptr, nullptr, nullptr, one(param), maybe(2), block(depth)}, Op::None, "f");
      }
    }
  }

  Arena& arena_;
  bool is_eml_;
};

void check_printing(Dialect dialect) {
  const auto property = [&] {
    Program blank;
    const Node* tree = TreeMaker(blank.arena, dialect).module();
    const Source text("random", Printer(blank, {.dialect = dialect}).print_module(tree));
    RC_LOG() << text.text();
    const auto reread = parse_only(text, dialect);
    RC_ASSERT(render(text, reread->diagnostics) == "");
    RC_ASSERT(same_tree(tree, reread->module));
    if (dialect == Dialect::Python) return;
    // format() checks for itself that it keeps the tree.
    for (const Symbols symbols : {Symbols::AsWritten, Symbols::Unicode}) {
      const Translation formatted = format(text, symbols);
      RC_ASSERT(formatted.ok());
      RC_ASSERT(format(Source("formatted", formatted.text)).text == formatted.text);
    }
  };
  rc::detail::TestParams params;
  params.seed = 1;
  params.maxSuccess = 1000;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

TEST(Printing, PythonComesBackAsTheSameTree) { check_printing(Dialect::Python); }
TEST(Printing, EmlComesBackAsTheSameTree) { check_printing(Dialect::Eml); }

}  // namespace
}  // namespace eml
