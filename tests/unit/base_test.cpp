#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <csignal>

#include "base/files.h"
#include "base/json.h"
#include "platform/process.h"
#include "platform/stack.h"

namespace eml {
namespace {

TEST(Json, SpellsNumbersAsJavaScriptDoes) {
  EXPECT_EQ(Json::array({1.5, 100.0, 1e21, 1e20, 1e-7, 0.000001, -0.25, 1.0 / 0.0, -3}).dump(),
            "[1.5,100,1e+21,100000000000000000000,1e-7,0.000001,-0.25,null,-3]");
}

TEST(Json, KeepsOrderAndIndents) {
  const char* text = "{\n  \"b\": [\n    true,\n    {}\n  ],\n  \"a\": []\n}";
  EXPECT_EQ(Json::parse(text)->dump(2), text);
}

TEST(Json, EscapesOnlyWhatItMust) {
  EXPECT_EQ(Json("é\"\n\x01\xED\xA0\x80\xFF").dump(), "\"é\\\"\\n\\u0001\\ud800\uFFFD\"");
}

TEST(Json, RefusesWhatIsNotJson) {
  for (const std::string& text :
       {std::string(), std::string("{"), std::string("1 2"), std::string(600, '[') + std::string(600, ']')}) {
    EXPECT_FALSE(Json::parse(text)) << text;
  }
}

TEST(Json, AnyBytesAndNumbersSurviveWriting) {
  rc::detail::TestParams seeded;
  seeded.seed = 1;
  const auto property = [](const std::string& bytes, double number) {
    const auto parsed = Json::parse(Json::array({bytes, number}).dump());
    RC_ASSERT(parsed.has_value());
    RC_ASSERT(parsed->items()[1].as_double() == number);
    RC_ASSERT(parsed->items()[0].dump() == Json(bytes).dump());
  };
  EXPECT_TRUE(rc::detail::checkTestable(property, rc::detail::TestMetadata(), seeded).is<rc::detail::SuccessResult>());
}

TEST(AtomicFile, LeavesNoMarkUnlessCommitted) {
  const std::string folder = testing::TempDir() + "eml-atomic-" + std::to_string(getpid());
  const std::string path = folder + "/file";
  write_file(path, "old");
  AtomicFile(path).write("half");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(list_directory(folder), std::vector<std::string>{"file"});
  unlink(path.c_str());
  rmdir(folder.c_str());
}

TEST(Process, CapturesStreamsAndStatus) {
  const ChildResult result = run_program({"sh", "-c", "cat; echo no >&2; exit 3"}, {.input = "in"});
  EXPECT_EQ(result.output + result.errors + std::to_string(result.status), "inno\n3");
  EXPECT_EQ(run_program({"/nonexistent/program"}).status, 127);
}

TEST(Process, StopsAChildAtItsLimits) {
  EXPECT_TRUE(run_program({"sleep", "60"}, {.seconds = 0.05}).timed_out);
  EXPECT_TRUE(run_program({"sh", "-c", "exec sleep 60 >&- 2>&-"}, {.seconds = 0.05}).timed_out);
  const ChildResult flood = run_program({"yes"}, {.max_output = 1000});
  EXPECT_TRUE(flood.flooded);
  EXPECT_EQ(flood.signal, SIGKILL);
}

size_t frames_until_low() {
  volatile char padding[1024] = {};
  return stack_is_low() ? 0 : frames_until_low() + 1 + padding[0];
}

TEST(Stack, IsDeeperThanTheSystemsAndWarnsBeforeItsEnd) {
  run_on_large_stack([] {
    limit_stack_growth(size_t{32} << 20);
    EXPECT_GT(frames_until_low(), 16000U);
  });
}

TEST(Stack, LetsExceptionsThrough) {
  EXPECT_THROW(run_on_large_stack([] { throw Failure("out"); }), Failure);
  EXPECT_EQ(stack_limit, 0U);
}

}  // namespace
}  // namespace eml
