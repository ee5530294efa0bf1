#include <gtest/gtest.h>

#include "translate/fixes.h"
#include "translate/translate.h"

namespace eml {
namespace {

std::unique_ptr<Program> load(const std::string& text, const LoadOptions& options = {}) {
  return load_program(Source("test.eml", text), Dialect::Eml, options);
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

TEST(Compress, UsesNotationOnlyWhereItExpandsToTheSameTree) {
  const auto eml = [](const char* python) { return compress(Source("", python)).text; };
  EXPECT_EQ(eml("print(sum(i**2 for i in range(1, n + 1)))"), "Σ(i^2, i in [1:n])^0\n");
  EXPECT_EQ(eml("print(range(n), 2**0)"), "print(range(n), 2**0)\n");
  EXPECT_EQ(eml("x = 1\nx = 2\nx += 3"), "x^+1\n2 => x\nx^+3\n");
  EXPECT_EQ(eml("def print(x): pass\nprint(1)"), "def print(x):\n    pass\nprint(1)\n");
}

TEST(Fixes, ApplyInRoundsAndLeaveGuesses) {
  const Source source("", "count = 1 if true else 2\ncuont^0\n");
  const Fixed safe = apply_fixes(source, Dialect::Eml, Fixes::Safe);
  EXPECT_EQ(safe.text, "True ? 1 : 2 => count\ncuont^0\n");
  EXPECT_EQ(safe.guesses_left, 1U);
  EXPECT_EQ(apply_fixes(source, Dialect::Eml, Fixes::All).text, "True ? 1 : 2 => count\ncount^0\n");
}

}  // namespace
}  // namespace eml
