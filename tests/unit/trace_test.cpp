#include <gtest/gtest.h>

#include "base/failure.h"
#include "trace/writer.h"

namespace eml {
namespace {

TEST(TraceWriter, CountsWhatItLeavesOut) {
  trace::Writer writer({.deterministic = true, .only = trace::parse_types("cache"), .max_events = 3});
  writer.emit("eml:run:error", Json::object());
  for (const char* type : {"eml:cache:hit", "eml:call", "eml:cache:hit"})
    writer.emit(type, Json::object({{"fn", "f"}}));
  EXPECT_EQ(writer.text(), R"({"stream":"eml","proto":"eml-trace-v1","seq":2,"ts":"1970-01-01T00:00:00.000Z",)"
                           R"("type":"eml:cache:hit","mono":2,"fn":"f"})"
                           "\n");
  EXPECT_EQ(writer.event_count(), 4U);
  EXPECT_EQ(writer.count_of("eml:cache:hit"), 2U);
  EXPECT_EQ(writer.anomaly_count(), 1U);
}

TEST(TraceWriter, KnowsTheTypesAndTheirGroups) {
  EXPECT_EQ(trace::parse_types("run, eml:call"), (std::vector<std::string>{"eml:run", "eml:call"}));
  EXPECT_THROW(trace::parse_types("cal"), Failure);
}

TEST(TraceWriter, KnowsAnAnomaly) {
  EXPECT_TRUE(trace::is_anomaly(Json::object({{"type", "eml:equiv"}, {"ok", false}})));
  EXPECT_TRUE(trace::is_anomaly(Json::object({{"type", "eml:python:exit"}, {"code", 2}})));
  EXPECT_FALSE(trace::is_anomaly(Json::object({{"type", "eml:python:exit"}, {"code", 0}})));
}

}  // namespace
}  // namespace eml
