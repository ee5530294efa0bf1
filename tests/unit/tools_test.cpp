#include <gtest/gtest.h>

#include <random>

#include "base/failure.h"
#include "base/split.h"
#include "tools/cli/command.h"
#include "tools/lsp/framing.h"
#include "tools/repl/entry.h"
#include "tools/report/call_graph.h"
#include "tools/report/diff.h"
#include "tools/testing/results.h"

namespace eml {
namespace {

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

TEST(CommandLine, LeavesTheProgramItsOwnArguments) {
  const auto parse = [](const std::vector<std::string_view>& words) {
    return cli::parse_arguments(*cli::find_command("run"), words);
  };
  const cli::Arguments arguments = parse({"a.eml", "--jit", "off", "--timeout", "1", "--profile"});
  EXPECT_EQ(arguments.value("jit"), "off");
  EXPECT_EQ(arguments.program_arguments(), (std::vector<std::string>{"--timeout", "1", "--profile"}));
  EXPECT_THROW(parse({"--jit=sometimes", "a.eml"}), Failure);
  EXPECT_THROW(parse({"--timeout=1", "a.eml"}), Failure);
}

std::string patched(std::string_view before, std::string_view patch) {
  const std::vector<std::string_view> old_lines = split(before, "\n");
  const std::vector<std::string_view> lines = split(patch, "\n");
  std::string after;
  size_t next = 0;
  const auto copy_up_to = [&](size_t end) {
    while (next < end) after.append(old_lines.at(next++)) += '\n';
  };
  for (const std::string_view line : std::span(lines).subspan(2)) {
    if (line.starts_with("@@")) {
      copy_up_to(std::max(std::stoi(std::string(line.substr(4))) - 1, 0));
      continue;
    }
    if (line[0] != '+' && old_lines.at(next++) != line.substr(1)) return "the patch does not fit";
    if (line[0] != '-') after.append(line.substr(1)) += '\n';
  }
  copy_up_to(old_lines.size());
  return after;
}

TEST(Diff, LeadsFromOneTextToTheOther) {
  std::minstd_rand random(1);
  const auto text = [&](size_t lines, unsigned kinds) {
    std::string made;
    while (lines-- > 0) made += std::to_string(random() % kinds) + "\n";
    return made;
  };
  for (int round = 0; round <= 200; ++round) {
    // The last pair differs so much that the library searches in parts.
    const std::string before = round < 200 ? text(random() % 30, 3) : text(2500, 500);
    const std::string after = round < 200 ? text(random() % 30, 4) : text(2400, 500);
    ASSERT_EQ(patched(before, report::unified_diff("a", before, after)), after);
  }
}

TEST(Diff, AgreesAgainAfterALongInsertion) {
  std::string added;
  std::string kept;
  for (int i = 0; i < 300; ++i) {
    added += "new" + std::to_string(i) + "\n";
    kept += "old" + std::to_string(i) + "\n";
  }
  EXPECT_EQ(report::unified_diff("a", kept, added + kept).find("\n-"), std::string::npos);
}

TEST(Junit, HoldsOnlyWhatXmlCan) {
  const std::string xml = eml::testing::junit_xml({{.file = "t/a.eml",
                                                    .name = "C::m",
                                                    .verdict = eml::testing::Verdict::Failed,
                                                    .details = "<\x01\xED\xA0\x80\xFF"}});
  EXPECT_NE(xml.find(R"(classname="t.a.C" name="m")"), std::string::npos);
  EXPECT_NE(xml.find(">&#60;\uFFFD\uFFFD\uFFFD</failure>"), std::string::npos) << xml;
}

}  // namespace
}  // namespace eml
