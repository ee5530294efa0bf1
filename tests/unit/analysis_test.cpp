#include <gtest/gtest.h>

#include <set>

#include "analysis/purity/purity.h"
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

TEST(Lint, TakesOnlyWhatCanBeAddedForATotal) {
  const auto warns = [](const std::string& body) {
    const std::string text = "def g(): pass\ndef f(xs):\n  for x in xs:\n" + body + "  return last\n";
    return !load(text, {.lint = true})->diagnostics.empty();
  };
  EXPECT_TRUE(warns("    last^+x\n"));
  EXPECT_FALSE(warns("    last^+g\n"));
  EXPECT_FALSE(warns("    try: x()\n    except OSError as e: last^+e\n"));
}

TEST(Lint, SaysWhyACallCannotMatch) {
  const auto fault = [](const std::string& call) {
    const auto program = load("def f(a, /, b, *, c=1): pass\n" + call, {.lint = true});
    return program->diagnostics.empty() ? "" : program->diagnostics[0].message;
  };
  EXPECT_EQ(fault("f(1, b=2)"), "");
  EXPECT_EQ(fault("f(*[])"), "");
  EXPECT_EQ(fault("f(1)"), "f() is missing 'b'");
  EXPECT_EQ(fault("f(1, 2, b=3)"), "f() is given 'b' twice");
  EXPECT_EQ(fault("f(a=1, b=2)"), "f() has no parameter 'a'");
}

TEST(Purity, SpreadsToCallersAndSparesWhatACallMakes) {
  const auto program = load(
      "def own(n):\n  [0] => xs\n  n => xs[0]\n"
      "def given(xs):\n  1 => xs[0]\n"
      "def caller(): given([0])\n");
  std::vector<bool> is_pure;
  for (const FunctionFacts& facts : analyse_purity(*program->scopes)) is_pure.push_back(facts.effects.empty());
  EXPECT_EQ(is_pure, (std::vector<bool>{true, false, false}));
}

}  // namespace
}  // namespace eml
