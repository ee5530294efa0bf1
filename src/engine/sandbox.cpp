#include "engine/sandbox.h"

#include <unistd.h>

#include <algorithm>
#include <new>

#include "base/descriptor.h"
#include "base/process.h"
#include "engine/confine.h"
#include "engine/native.h"

// The child writes the program's streams as they come, and on a third stream the trace and then one line of verdict.
namespace eml::engine {
namespace {

constexpr std::string_view kVerdictStart = R"({"ending":)";
constexpr size_t kMaxReportedText = 64 << 10;

Outcome breach(const std::string& message) {
  return {.ending = Ending::Limit,
          .status = 1,
          .error = "E_RESOURCE_LIMIT",
          .message = message,
          .report = "eml: " + message + "\n"};
}

Outcome size_breach(const char* what, size_t bytes) {
  return breach("the program passed the sandbox's limit of " + std::to_string(bytes >> 20) + " MiB of " + what);
}

void send_verdict(const Outcome& outcome, uint64_t event_count) {
  Json verdict = Json::object({{"ending", static_cast<int>(outcome.ending)},
                               {"status", outcome.status},
                               {"error", outcome.error.substr(0, kMaxReportedText)},
                               {"message", outcome.message.substr(0, kMaxReportedText)},
                               {"report", outcome.report.substr(0, kMaxReportedText)},
                               {"line", outcome.frames.empty() ? 0 : outcome.frames.back().line},
                               {"events", event_count}});
  write_all(kReportDescriptor, verdict.dump() + "\n");
}

void receive_verdict(const Json& verdict, const std::string& file, SandboxResult& result) {
  result.outcome = {.ending = static_cast<Ending>(verdict["ending"].as_integer()),
                    .status = static_cast<int>(verdict["status"].as_integer()),
                    .error = verdict["error"].as_string(),
                    .message = verdict["message"].as_string(),
                    .report = verdict["report"].as_string()};
  if (const auto line = static_cast<uint32_t>(verdict["line"].as_integer()))
    result.outcome.frames.push_back({file, "", line});
  result.event_count = verdict["events"].as_integer();
}

// Both standard streams draw on one allowance. Passing it ends the child, so the program cannot catch that.
class CappedSink final : public rt::OutputSink {
 public:
  CappedSink(int descriptor, size_t& allowance, trace::Writer& writer)
      : descriptor_(descriptor), allowance_(allowance), writer_(writer) {}

  void write(std::string_view text) override {
    write_all(descriptor_, text.substr(0, allowance_));
    if (text.size() <= allowance_) {
      allowance_ -= text.size();
      return;
    }
    const Outcome outcome = size_breach("output", SandboxLimits::kOutputBytes);
    trace_ending(outcome, writer_);
    send_verdict(outcome, writer_.event_count());
    _exit(0);
  }

 private:
  int descriptor_;
  size_t& allowance_;
  trace::Writer& writer_;
};

int run_confined(Application& application, const SandboxOptions& options) {
  trace::Writer writer(options.trace.value_or(trace::Options{.max_events = 0}), kReportDescriptor);
  size_t allowance = SandboxLimits::kOutputBytes;
  CappedSink output(STDOUT_FILENO, allowance, writer);
  CappedSink errors(STDERR_FILENO, allowance, writer);
  const RunOptions run{.host = {.arguments = options.arguments,
                                .output = &output,
                                .errors = &errors,
                                .has_input = false,
                                .has_files = false},
                       .max_steps = SandboxLimits::kSteps,
                       .on_start = [] { confine_process(SandboxLimits::kMemoryBytes, SandboxLimits::kSeconds); }};
  Outcome outcome;
  try {
    outcome = run_traced(application, run, writer);
  } catch (const std::bad_alloc&) {
    return 1;
  }
  if (outcome.needs_python()) outcome.report = "eml: " + outcome.message + ", and the sandbox has no Python\n";
  send_verdict(outcome, writer.event_count());
  return 0;
}

}  // namespace

SandboxResult run_sandboxed(Application& application, const SandboxOptions& options) {
  ChildResult child = run_child(
      [&] { return run_confined(application, options); },
      {.seconds = SandboxLimits::kSeconds, .max_output = SandboxLimits::kOutputBytes + options.max_trace_bytes});
  SandboxResult result{
      .output = std::move(child.output), .errors = std::move(child.errors), .trace = std::move(child.report)};
  std::string& lines = result.trace;
  lines.resize(lines.rfind('\n') + 1);
  const size_t last = lines.size() < 2 ? 0 : lines.rfind('\n', lines.size() - 2) + 1;
  const std::string_view last_line = std::string_view(lines).substr(last);
  if (const auto verdict = last_line.starts_with(kVerdictStart) ? Json::parse(last_line) : std::nullopt) {
    receive_verdict(*verdict, application.main().source.name(), result);
    lines.resize(last);
    return result;
  }
  result.event_count = std::count(lines.begin(), lines.end(), '\n');
  if (child.timed_out) {
    result.outcome =
        breach("the program passed the sandbox's limit of " + std::to_string(SandboxLimits::kSeconds) + " seconds");
  } else if (child.flooded) {
    result.outcome = size_breach("trace", options.max_trace_bytes);
  } else {
    result.outcome = breach("the program ended abruptly, most likely past the sandbox's limit on memory");
  }
  return result;
}

}  // namespace eml::engine
