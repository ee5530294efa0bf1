#include "engine/sandbox.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <new>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/storage/folders.h"
#include "base/text.h"
#include "engine/native.h"
#include "library/system/lent_files.h"
#include "platform/confine.h"

// The child writes the program's streams as they come, and on a third stream the trace and then one line of verdict.
namespace eml::engine {
namespace {

constexpr std::string_view kVerdictStart = R"({"ending":)";
constexpr size_t kMaxReportedText = 64 << 10;
// Its four texts, at up to six bytes a character, and the rest.
constexpr size_t kMaxVerdictBytes = 25 * kMaxReportedText;

Outcome breach(const std::string& message) {
  return {.ending = Ending::Limit,
          .status = 1,
          .error = "E_RESOURCE_LIMIT",
          .message = message,
          .report = "eml: " + message + "\n"};
}

Outcome size_breach(const char* what, size_t bytes) {
  const std::string size =
      bytes % (1 << 20) == 0 ? std::to_string(bytes >> 20) + " MiB" : counted(bytes, "byte", "bytes");
  return breach("the program passed the sandbox's limit of " + size + " of " + what);
}

void send_verdict(const Outcome& outcome, uint64_t event_count) {
  Json verdict = Json::object({{"ending", static_cast<int>(outcome.ending)},
                               {"status", outcome.status},
                               {"error", outcome.error.substr(0, kMaxReportedText)},
                               {"message", outcome.message.substr(0, kMaxReportedText)},
                               {"report", outcome.report.substr(0, kMaxReportedText)},
                               {"line", outcome.frames.empty() ? 0 : outcome.frames.back().line},
                               {"events", event_count}});
  if (outcome.value) verdict.add("value", shortened(*outcome.value, kMaxReportedText));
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
  if (verdict["value"].is_string()) result.outcome.value = verdict["value"].as_string();
  result.event_count = verdict["events"].as_integer();
}

// Both standard streams draw on one allowance. Passing it ends the child, so the program cannot catch that.
class CappedSink final : public rt::OutputSink {
 public:
  CappedSink(int descriptor, size_t limit, size_t& used, trace::Writer& writer)
      : descriptor_(descriptor), limit_(limit), used_(used), writer_(writer) {}

  void write(std::string_view text) override {
    write_all(descriptor_, text.substr(0, limit_ - used_));
    used_ += text.size();
    if (used_ <= limit_) return;
    const Outcome outcome = size_breach("output", limit_);
    trace_ending(outcome, writer_);
    send_verdict(outcome, writer_.event_count());
    _exit(0);
  }

 private:
  int descriptor_;
  size_t limit_;
  size_t& used_;
  trace::Writer& writer_;
};

// In the child, which has only the one run.
constinit const SandboxOptions* child_options = nullptr;

void confine() {
  const SandboxLimits& limits = child_options->limits;
  if (!confine_process(limits.memory_bytes, static_cast<int>(std::ceil(limits.seconds))))
    write_all(STDERR_FILENO,
              "eml: warning: this system cannot filter system calls, so the sandbox lacks its second wall\n");
  if (child_options->on_start) child_options->on_start();
}

// They are part of the library to a program, but the system keeps them. Opening them all takes a few milliseconds.
void lend_time_zones() {
  const auto visit = [](const std::string& path, bool is_folder) {
    if (is_folder) return !path.ends_with("/posix") && !path.ends_with("/right");
    // That one leads to the machine's own setting.
    if (!path.ends_with("/localtime") && is_regular_file(path)) rt::lend_file(path);
    return false;
  };
  walk_folder("/usr/share/zoneinfo", visit, [](const Failure& /*there_are_none*/) {});
}

Outcome run_untraced(Application& application, const RunOptions& options) {
  std::optional<Outcome> refused = application.ok() ? refused_outcome(application) : std::nullopt;
  return refused ? std::move(*refused) : run_native(application, options);
}

int run_confined(Application& application, const SandboxOptions& options) {
  child_options = &options;
  trace::Writer writer(options.trace.value_or(trace::Options{.max_events = 0}), kReportDescriptor);
  size_t used = 0;
  CappedSink output(STDOUT_FILENO, options.limits.output_bytes, used, writer);
  CappedSink errors(STDERR_FILENO, options.limits.output_bytes, used, writer);
  const RunOptions run{.host = {.arguments = options.arguments,
                                .output = &output,
                                .errors = &errors,
                                .has_input = options.relays_input || !options.input.empty(),
                                .has_files = false},
                       .max_steps = options.limits.steps,
                       .wants_value = options.wants_value,
                       .on_start = confine};
  Outcome outcome;
  try {
    for (const std::string& path : options.files) rt::lend_file(path);
    if (application.main().source.text().find("zoneinfo") != std::string::npos) lend_time_zones();
    outcome = options.trace ? run_traced(application, run, writer) : run_untraced(application, run);
  } catch (const Failure& failure) {
    outcome = breach(failure.what());
  } catch (const std::bad_alloc&) {
    return 1;
  }
  if (outcome.needs_python()) outcome.report = "eml: " + outcome.message + ", and the sandbox has no Python\n";
  send_verdict(outcome, writer.event_count());
  return 0;
}

}  // namespace

SandboxResult run_sandboxed(Application& application, const SandboxOptions& options) {
  const SandboxLimits& limits = options.limits;
  ChildResult child =
      run_child([&] { return run_confined(application, options); },
                {.input = options.input,
                 .seconds = limits.seconds,
                 .max_output = limits.output_bytes + (options.trace ? limits.trace_bytes : kMaxVerdictBytes),
                 .input_from = options.relays_input ? ChildInput::Relayed : ChildInput::Text,
                 .listener = options.listener});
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
  if (child.was_stopped) {
    result.outcome = breach("the run was cancelled");
  } else if (child.timed_out || child.signal == SIGXCPU) {
    result.outcome = breach("the program passed the sandbox's limit of " + Json(limits.seconds).dump() +
                            (limits.seconds == 1 ? " second" : " seconds"));
  } else if (child.flooded) {
    result.outcome = size_breach("trace", limits.trace_bytes);
  } else {
    result.outcome = breach("the program ended abruptly, most likely past the sandbox's limit on memory");
  }
  return result;
}

}  // namespace eml::engine
