#include <gtest/gtest.h>

#include "syntax/encoding.h"
#include "syntax/literals.h"
#include "syntax/parse.h"
#include "syntax/python/first_fault.h"

namespace eml {
namespace {

struct Parsed {
  explicit Parsed(const std::string& text, Dialect dialect = Dialect::Eml)
      : source("", text), module(parse(source, dialect, arena, layout, diagnostics)) {}

  Source source;
  Arena arena;
  Layout layout;
  Diagnostics diagnostics;
  Node* module;
};

TEST(Tree, RangesNest) {
  const Parsed program(
      "@d(1)\ndef f[T](a: int = (1), *b):\n  (a + 1)², f'{a!r:{b}}' ⇒ x, y[1:2]\n"
      "  try: Σ(i, i ∈ [1:a])⁰\n  except (E) as e: x⁺¹\n"
      "match (a):\n  case [1, *r] | {2: r} if (r): g(k for k in r)\n");
  ASSERT_TRUE(program.diagnostics.empty());
  walk(program.module, [](const Node* node) {
    for (const Node* child : node->children()) {
      if (!child) continue;
      EXPECT_TRUE(node->range.begin <= child->range.begin && child->range.end <= node->range.end)
          << name_of(child->kind);
    }
    return true;
  });
}

TEST(Parser, ReadsDisplayFormsAndBothDialectsAsOneTree) {
  EXPECT_TRUE(same_tree(Parsed("¬a ∧ b₁ ≤ 2 × c² ⇒ d").module, Parsed("not a and b1 <= 2 * c^2 => d").module));
  const Parsed python("x = a ^ b if c == 1 else -d ** 2", Dialect::Python);
  EXPECT_TRUE(same_tree(python.module, Parsed("c = 1 ? a xor b : -d^2 => x").module));
  EXPECT_FALSE(same_tree(python.module, Parsed("c = 1 ? a xor b : (-d)^2 => x").module));
}

TEST(Parser, GoesOnAfterEachFault) {
  const Parsed program("f(1,\n1 => a\n2 +\n2 => b\nif x\n  3 => c\n4 => d\n");
  std::vector<std::uint32_t> lines;
  for (const Diagnostic& each : program.diagnostics) lines.push_back(program.source.line_of(each.range.begin));
  EXPECT_EQ(lines, (std::vector<std::uint32_t>{1, 3, 5}));
  EXPECT_EQ(program.module->body().size(), 3U);
}

TEST(Parser, KnowsTheFaultThatPythonReports) {
  const auto message = [](const std::string& text) {
    const Parsed program(text, Dialect::Python);
    return first_python_fault(program.source, program.diagnostics).fault.message;
  };
  EXPECT_EQ(message("f(1,\n"), "'(' was never closed");
  EXPECT_EQ(message("[1 2]\n"), "invalid syntax. Perhaps you forgot a comma?");
  EXPECT_EQ(message("1 +\n0x\n"), "invalid hexadecimal literal");
}

TEST(Literals, StepAcrossZeroAndPastAnyWord) {
  const auto stepped = [](const std::string& text, int step) {
    Parsed program(text);
    const Node* result = stepped_integer(program.arena, program.module->body()[0]->value(), step);
    return (result->is(Kind::UnaryOp) ? "-" : "") + std::string(number_literal(result)->text);
  };
  EXPECT_EQ(stepped("-1", 1), "0");
  EXPECT_EQ(stepped("0", -1), "-1");
  EXPECT_EQ(stepped("0xF_F", 1), "256");
  EXPECT_EQ(stepped(std::string(30, '9'), 1), "1" + std::string(30, '0'));
}

TEST(Encoding, MustBeUtf8) {
  EXPECT_FALSE(encoding_fault("é"));
  EXPECT_EQ(encoding_fault("long enough \xE9")->range.begin, 12U);
  EXPECT_TRUE(declares_other_encoding("# -*- coding: latin-1 -*-"));
  EXPECT_FALSE(declares_other_encoding("# coding=UTF_8"));
  EXPECT_EQ(without_surrogates("\xED\xA0\x80\uD7FF"), "\uFFFD\uD7FF");
}

}  // namespace
}  // namespace eml
