#include "trace/writer.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <ctime>

#include "base/descriptor.h"
#include "base/failure.h"
#include "base/split.h"

namespace eml::trace {
namespace {

constexpr size_t kBufferBytes = 64 << 10;
constexpr int64_t kFlushMilliseconds = 100;

constexpr std::string_view kTypes[] = {
    "eml:run:start",
    "eml:run:done",
    "eml:run:error",
    "eml:run:incomplete",
    "eml:def",
    "eml:classdef",
    "eml:assign",
    "eml:augment",
    "eml:delete",
    "eml:import",
    "eml:sum",
    "eml:call",
    "eml:return",
    "eml:yield",
    "eml:resume",
    "eml:cache:hit",
    "eml:cache:miss",
    "eml:output",
    "eml:unsupported",
    "eml:equiv",
    "eml:python:stdout",
    "eml:python:exit",
    "eml:temporal:start",
    "eml:temporal:wait",
    "eml:temporal:resolved",
    "eml:temporal:timeout",
    "eml:temporal:done",
};

bool is_in_group(std::string_view type, std::string_view group) {
  return type.starts_with(group) && (type.size() == group.size() || type[group.size()] == ':');
}

bool is_anomaly(std::string_view type, const Json& fields) {
  return type.find(":error") != std::string_view::npos || type.find(":fail") != std::string_view::npos ||
         (fields["ok"].is_boolean() && !fields["ok"].as_boolean()) || fields["code"].as_double() != 0;
}

}  // namespace

std::vector<std::string> parse_types(std::string_view list) {
  std::vector<std::string> groups;
  for (const std::string_view part : split(list, ", ")) {
    const std::string word(part);
    if (word.empty()) continue;
    const std::string& group = groups.emplace_back(word.starts_with("eml:") ? word : "eml:" + word);
    if (std::any_of(std::begin(kTypes), std::end(kTypes), [&](auto type) { return is_in_group(type, group); }))
      continue;
    std::string message = "there is no event type '" + word + "'; the types are";
    for (const std::string_view type : kTypes) message.append(" ").append(type.substr(4));
    throw Failure(message);
  }
  return groups;
}

bool is_anomaly(const Json& event) { return is_anomaly(event["type"].as_string(), event); }

Writer::Writer(Options options, int descriptor)
    : options_(std::move(options)), descriptor_(descriptor), flush_each_line_(descriptor >= 0 && isatty(descriptor)) {}

Writer::Tally& Writer::tally_of(std::string_view type) {
  for (Tally& tally : tallies_) {
    if (tally.type == type) return tally;
  }
  const auto& only = options_.only;
  const bool wanted = only.empty() || std::any_of(only.begin(), only.end(),
                                                  [&](const auto& group) { return is_in_group(type, group); });
  return tallies_.emplace_back(Tally{std::string(type), 0, wanted});
}

uint64_t Writer::count_of(std::string_view type) const {
  const auto found =
      std::find_if(tallies_.begin(), tallies_.end(), [&](const Tally& tally) { return tally.type == type; });
  return found == tallies_.end() ? 0 : found->count;
}

void Writer::read_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  const int64_t millisecond = now.tv_sec * 1000 + now.tv_nsec / 1000000;
  if (std::exchange(millisecond_, millisecond) == millisecond) return;
  tm calendar{};
  char seconds[32];
  timestamp_.assign(seconds, strftime(seconds, sizeof seconds, "%FT%T.", gmtime_r(&now.tv_sec, &calendar)));
  timestamp_.append(std::to_string(1000 + millisecond % 1000), 1).push_back('Z');
}

bool Writer::begin(std::string_view type) {
  Tally& tally = tally_of(type);
  ++tally.count;
  ++event_count_;
  if (!tally.wanted || event_count_ > options_.max_events || write_error_ != 0) return false;
  if (!options_.deterministic) read_clock();
  char digits[20];
  const std::string_view sequence(digits, std::to_chars(digits, digits + sizeof digits, event_count_).ptr);
  buffer_.append(R"({"stream":"eml","proto":"eml-trace-v1","seq":)").append(sequence);
  buffer_.append(R"(,"ts":")").append(timestamp_).push_back('"');
  text_field("type", type);
  json_field("mono", sequence);
  return true;
}

bool Writer::begin_aside(std::string_view type) {
  if (!options_.for_viewer || event_count_ >= options_.max_events || write_error_ != 0) return false;
  buffer_.append(R"({"type":")").append(type).push_back('"');
  return true;
}

void Writer::text_field(std::string_view key, std::string_view text) {
  json_field(key, "");
  append_json_string(buffer_, text);
}

void Writer::json_field(std::string_view key, std::string_view json) {
  buffer_.append(",\"").append(key).append("\":").append(json);
}

void Writer::end() {
  buffer_ += "}\n";
  if (flush_each_line_ || buffer_.size() >= kBufferBytes || millisecond_ - flushed_millisecond_ >= kFlushMilliseconds) {
    flush();
  }
}

void Writer::emit(std::string_view type, const Json& fields) {
  if (is_anomaly(type, fields)) ++anomaly_count_;
  if (!begin(type)) return;
  for (const auto& [key, value] : fields.members()) {
    buffer_ += ',';
    append_json_string(buffer_, key);
    buffer_.append(":").append(value.dump());
  }
  end();
}

void Writer::flush() {
  flushed_millisecond_ = millisecond_;
  if (descriptor_ < 0) return;
  if (write_error_ == 0) write_error_ = write_all(descriptor_, buffer_);
  buffer_.clear();
}

}  // namespace eml::trace
