#include <gtest/gtest.h>
#include <poll.h>

#include <csignal>

#include "base/descriptor.h"
#include "base/failure.h"
#include "platform/process.h"
#include "platform/stack.h"
#include "platform/waiting.h"

namespace eml {
namespace {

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

TEST(Waiting, EndsAtTheDeadlineOrWithInput) {
  const Pipe pipe;
  EXPECT_EQ(wait_for_descriptor(pipe.reader.number(), POLLIN, Deadline(0)), 0);
  write_all(pipe.writer.number(), "a");
  EXPECT_EQ(wait_for_descriptor(pipe.reader.number(), POLLIN, Deadline(kForever)), 1);
}

TEST(Waiting, ConvertsTimesWithoutOverflow) {
  EXPECT_GT(Deadline(INT64_MAX).left(), 0);
  EXPECT_EQ(Deadline(kForever).milliseconds_left(), -1);
  EXPECT_EQ(to_nanoseconds(to_timespec(-1)), -1);
  EXPECT_EQ(to_timeval(1).tv_usec, 1);
}

}  // namespace
}  // namespace eml
