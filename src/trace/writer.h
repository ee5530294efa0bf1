// Writes eml-trace-v1 events as JSON lines, in constant memory. docs/trace.md describes the format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"

namespace eml::trace {

inline constexpr std::string_view kProtocol = "eml-trace-v1";

struct Options {
  bool deterministic = false;
  // Only these types, or groups such as "eml:run", are written. Empty means all. See parse_types().
  std::vector<std::string> only;
  uint64_t max_value = UINT64_MAX;   // Longer values are cut to this many characters.
  uint64_t max_events = UINT64_MAX;  // Later events are counted, but not written.
  // Adds what a viewer needs and the format lacks: lines, parameter names, and unnumbered bind and unwind events.
  bool for_viewer = false;
};

// Reads a list such as "call,eml:return,cache". Throws Failure for a type that does not exist.
std::vector<std::string> parse_types(std::string_view list);

bool is_anomaly(const Json& event);

class Writer {
 public:
  struct Tally {
    std::string type;
    uint64_t count = 0;
    bool wanted = false;
  };

  // Without a descriptor, the lines collect in text().
  explicit Writer(Options options, int descriptor = -1);

  // Counts an event. If it is to be written, starts its line and returns true: add its fields, then call end().
  bool begin(std::string_view type);
  // The same for an event that is only for a viewer, and so is not counted.
  bool begin_aside(std::string_view type);
  void text_field(std::string_view key, std::string_view text);
  void json_field(std::string_view key, std::string_view json);
  void end();

  // A whole event, for the rare ones. `fields` is an object.
  void emit(std::string_view type, const Json& fields);
  void flush();

  const Options& options() const { return options_; }
  const std::string& text() const { return buffer_; }
  uint64_t event_count() const { return event_count_; }
  uint64_t anomaly_count() const { return anomaly_count_; }
  // In the order first seen.
  const std::vector<Tally>& tallies() const { return tallies_; }
  uint64_t count_of(std::string_view type) const;
  // The errno of the first write that failed, or 0. Nothing is written after it.
  int write_error() const { return write_error_; }

 private:
  Tally& tally_of(std::string_view type);
  void read_clock();

  Options options_;
  int descriptor_;
  bool flush_each_line_;
  std::string buffer_;
  std::vector<Tally> tallies_;
  uint64_t event_count_ = 0;
  uint64_t anomaly_count_ = 0;
  int write_error_ = 0;
  int64_t millisecond_ = 0;
  int64_t flushed_millisecond_ = 0;
  std::string timestamp_ = "1970-01-01T00:00:00.000Z";
};

}  // namespace eml::trace
