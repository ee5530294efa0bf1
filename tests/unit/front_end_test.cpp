#include <gtest/gtest.h>

#include <set>

#include "base/split.h"
#include "tools/lsp/framing.h"
#include "tools/repl/entry.h"
#include "tools/report/call_graph.h"
#include "translate/translate.h"

namespace eml {
namespace {

std::unique_ptr<Program> load(const std::string& text, const LoadOptions& options = {}) {
  return load_program(Source("test.eml", text), Dialect::Eml, options);
}

TEST(Diagnostics, EveryCodeHasAProgramThatCausesIt) {
  const std::vector<std::pair<Code, std::string>> programs{
      {Code::Lex, "007"},
      {Code::Parse, "x = 5"},
      {Code::Limit, std::string(201, '(')},
      {Code::Compile, "nonlocal x"},
      {Code::NotStandard, "1 // 2"},
      {Code::RangeNonInteger, "[1:2.5]"},
      {Code::AliasCollision, "1 => list => lst"},
      {Code::ReturnOutsideFunction, "return"},
      {Code::BreakOutsideLoop, "while 1:\n  def f(): break"},
      {Code::ContinueOutsideLoop, "continue"},
      {Code::ClassBodyUnsupported, "class C:\n  1^0"},
      {Code::AugmentUndeclared, "def f():\n  x^-1"},
      {Code::ColdSideEffect, "@cold\ndef f(g):\n  g[0] += 1"},
      {Code::ColdAsync, "@cold\nasync def f():\n  pass"},
      {Code::TemporalNotAsync, "@temporal_loop\ndef f():\n  pass"},
      {Code::TemporalArgument, "@temporal_loop(wait=1)\nasync def f():\n  pass"},
      {Code::ClassRedeclared, "C^+1\nclass C:\n  x^+1"},
      {Code::MethodDecoratorUnsupported, "class C:\n  @hot\n  def f(self):\n    pass"},
      {Code::UndefinedName, "x^0"},
      {Code::ArgumentCount, "def f(a):\n  pass\nf()"},
      {Code::OverlayTrap, "x^+1\nx^+(2)"},
      {Code::UnusedComparison, "x^+1\nx = x ? 1 : 2"},
      {Code::TemperatureConflict, "@hot\n@cold\ndef f():\n  pass"},
      {Code::UnknownDecorator, "@fast\ndef f():\n  pass"},
      {Code::FunctionRedeclared, "f^+1\ndef f():\n  pass"},
  };
  std::set<Code> covered{Code::Internal};  // only a fault of ours causes that
  for (const auto& [code, text] : programs) {
    const bool standard_only = code == Code::NotStandard || code == Code::ClassBodyUnsupported;
    const auto program = load(text, {.standard_only = standard_only, .lint = true});
    ASSERT_EQ(program->diagnostics.size(), 1U) << text;
    EXPECT_EQ(program->diagnostics[0].code_name(), info_of(code).name) << text;
    covered.insert(code);
  }
  EXPECT_EQ(covered.size(), std::size_t{kCodeCount});
}

TEST(Tree, RangesNest) {
  const auto program = parse_only(Source("test.eml",
                                         "@d(1)\ndef f[T](a: int = (1), *b):\n  (a + 1)², f'{a!r:{b}}' ⇒ x, y[1:2]\n"
                                         "  try: Σ(i, i ∈ [1:a])⁰\n  except (E) as e: x⁺¹\n"
                                         "match (a):\n  case [1, *r] | {2: r} if (r): g(k for k in r)\n"),
                                  Dialect::Eml);
  ASSERT_TRUE(program->parsed);
  walk(program->module, [](const Node* node) {
    for (const Node* child : node->children()) {
      if (!child) continue;
      EXPECT_TRUE(node->range.begin <= child->range.begin && child->range.end <= node->range.end)
          << name_of(child->kind);
    }
    return true;
  });
}

TEST(Scopes, FollowPython) {
  const auto program =
      load("def f(a):\n  class C:\n    1 => a => __b\n    def m(self): return a, super(), [c := i for i in a]\n");
  const Scopes& scopes = *program->scopes;
  const Node* f = program->module->body()[0];
  const Scope* c = scopes.scope_of(f->body()[0]);
  const Scope* m = scopes.scope_of(c->node->body()[1]);
  EXPECT_EQ(scopes.resolve(m, "a")->owner, scopes.scope_of(f));
  EXPECT_EQ(scopes.resolve(c, "a")->owner, c);
  EXPECT_EQ(scopes.resolve(c, "__b")->name, "_C__b");
  EXPECT_EQ(scopes.resolve(m, "__class__"), c->class_cell);
  EXPECT_EQ(scopes.resolve(m, "c")->owner, m);
  EXPECT_EQ(scopes.resolve(m, "i"), nullptr);
  EXPECT_FALSE(scopes.resolve(m, "super")->is_bound);
}

TEST(Translate, MapsPythonLinesToTheirSource) {
  std::vector<std::uint32_t> lines;
  to_python(*load("# note\n@cold\ndef f():\n  if 1: pass\n  else: pass\n\n\nf()\n"), {.line_map = &lines});
  EXPECT_EQ(lines, (std::vector<std::uint32_t>{0, 0, 2, 3, 4, 4, 5, 5, 0, 8}));
}

TEST(Translate, CarriesNamesFromEarlierInput) {
  const auto first = load("x^+1\nlist^+[]\n");
  const auto second =
      load("x^+1\nlist^+x\n",
           {.declared = first->declared_names, .bound = {"x", "lst"}, .aliases_list = first->aliases_list});
  EXPECT_EQ(to_python(*second), "x += 1\nlst += x\n");
}

TEST(Repl, KnowsWhenAnEntryIsIncomplete) {
  const auto is_incomplete = [](std::string_view text) {
    repl::Entry entry;
    for (const std::string_view line : split(text, "\n")) entry.add(std::string(line) + "\n");
    return entry.is_incomplete();
  };
  for (const char* text : {"f(1,\n", "'''a\n", "1 + \\\n", "for x in y:\n", "def f():\n  pass\n", "@cold\n",
                           "@d(\n1)\n", "while (a\n or b):\n", "if a:\n  f(\n\n"}) {
    EXPECT_TRUE(is_incomplete(text)) << text;
  }
  for (const char* text :
       {"", "1 +\n", "'a\n", "def f():\n  pass\n\n", "{1:\n2}\n", "f([\n1],\n\n2)\n", "f(\n1,\n2 => x\n"})
    EXPECT_FALSE(is_incomplete(text)) << text;
}

TEST(CallGraph, MeasuresChainsThroughCycles) {
  const report::CallGraph graph{{1}, {2, 3}, {1}, {4}, {4}, {}};
  EXPECT_EQ(report::longest_chains(graph), (std::vector<std::size_t>{4, 3, 4, 2, 1, 1}));
  EXPECT_EQ(report::find_recursive(graph), (std::vector<bool>{false, true, true, false, true, false}));
}

TEST(Framing, ReadsMessagesInAnyPiecesAndRecovers) {
  const std::string stream =
      lsp::framed("é") + "Content-Length: x\r\n\r\nleft over" + "content-length:2\r\nA: b\r\n\r\n{}";
  lsp::FrameReader reader;
  std::vector<std::string> bodies;
  for (const char byte : stream) {
    reader.feed({&byte, 1});
    while (const auto body = reader.next()) bodies.push_back(*body);
  }
  EXPECT_EQ(bodies, (std::vector<std::string>{"é", "", "{}"}));
}

}  // namespace
}  // namespace eml
