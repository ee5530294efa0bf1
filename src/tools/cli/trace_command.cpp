#include <unistd.h>

#include <algorithm>

#include "base/files.h"
#include "base/split.h"
#include "base/text.h"
#include "engine/native.h"
#include "engine/python.h"
#include "library/system/signals.h"
#include "platform/signals.h"
#include "runtime/core/state.h"
#include "tools/cli/run_command.h"

namespace eml::cli {
namespace {

// Both runs of `--run` must see the same input. It is read only if the program might ask for it.
std::string share_input(const engine::Application& application) {
  if (!application.mentions("input") && !application.mentions("stdin")) return "";
  std::string input = read_file("-");
  dup2(memory_file(input).number(), STDIN_FILENO);
  return input;
}

std::string without_carriage_returns(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") result += text[i];
  }
  return result;
}

// The temporal runtime writes events on standard error.
void copy_events(std::string_view errors, trace::Writer& writer) {
  constexpr std::string_view kEnvelope[] = {"stream", "proto", "seq", "ts", "type", "mono"};
  for (const std::string_view line : split(errors, "\n")) {
    const Json event = Json::parse(line).value_or(nullptr);
    if (event["proto"].as_string() != trace::kProtocol || !event["type"].is_string()) continue;
    Json fields = Json::object();
    for (const auto& [key, value] : event.members()) {
      if (std::find(std::begin(kEnvelope), std::end(kEnvelope), key) == std::end(kEnvelope)) fields.add(key, value);
    }
    writer.emit(event["type"].as_string(), fields);
  }
}

void compare_with_python(engine::Application& application, const std::vector<std::string>& arguments,
                         const engine::Outcome& native, const std::string& actual, const std::string& input,
                         trace::Writer& writer) {
  const auto python = engine::find_python(application);
  if (!python) {
    write_standard_error("eml: warning: --run is left out, as " + engine::no_python_message() + "\n");
    return;
  }
  const ChildResult result = engine::run_in_python(*python, application, arguments, {.input = input});
  const std::string expected = without_carriage_returns(result.output);
  if (native.status == 0) {
    writer.emit("eml:equiv", Json::object({{"source", "interp"},
                                           {"target", "python"},
                                           {"actual", actual},
                                           {"expected", expected},
                                           {"ok", without_carriage_returns(actual) == expected}}));
  } else {
    writer.emit("eml:python:stdout", Json::object({{"text", expected}}));
  }
  copy_events(result.errors, writer);
  writer.emit("eml:python:exit", Json::object({{"code", result.status}}));
}

std::string summary(const trace::Writer& writer, const engine::Outcome& outcome) {
  std::string line = std::string(trace::kProtocol) + ": " + counted(writer.event_count(), "event", "events") + ", " +
                     counted(writer.anomaly_count(), "anomaly", "anomalies");
  if (outcome.needs_python()) line += "; needs Python: " + outcome.message;
  return line + "\n";
}

}  // namespace

int trace_command(const Arguments& arguments) {
  const std::string out = arguments.value("out").value_or("-");
  if (out != "-") refuse_to_write_over_source("out", out, arguments.file());
  const trace::Options options{.deterministic = arguments.has("deterministic"),
                               .only = trace::parse_types(arguments.value("only").value_or("")),
                               .max_value = arguments.number("max-value").value_or(UINT64_MAX)};
  const uint64_t max_steps = arguments.number("max-steps").value_or(0);
  if (arguments.has("max-steps") && max_steps == 0) throw Failure("--max-steps must be at least 1");
  engine::Application application = load_launched(arguments);
  if (!report_diagnostics(application)) return 1;

  std::optional<AtomicFile> file;
  if (out != "-") file.emplace(out);
  trace::Writer writer(options, file ? file->descriptor() : STDOUT_FILENO);
  const bool compares = arguments.has("run");
  const std::string input = compares ? share_input(application) : "";
  engine::TextSink kept;
  engine::NullSink dropped;
  rt::catch_interrupts();
  const engine::RunOptions run{.host = {.arguments = arguments.program_arguments(),
                                        .output = compares ? static_cast<rt::OutputSink*>(&kept) : &dropped},
                               .max_steps = static_cast<int64_t>(std::min<uint64_t>(max_steps, INT64_MAX))};
  const engine::Outcome outcome = engine::run_traced(application, run, writer);
  // Python has no step limit, and the program may be endless.
  const bool was_stopped = outcome.ending == engine::Ending::StepLimit || outcome.status == kInterruptedStatus;
  if (compares && !was_stopped && writer.write_error() == 0)
    compare_with_python(application, arguments.program_arguments(), outcome, kept.text, input, writer);
  writer.flush();
  if (writer.write_error() != 0) throw Failure("cannot write the trace", writer.write_error());
  if (file && (outcome.error == "KeyboardInterrupt" || !rt::poll().ok()))
    throw Failure("the run was interrupted, so " + out + " is left as it was");
  if (file) {
    file->commit();
    write_standard_output("wrote " + out + "\n");
  }
  write_standard_error(summary(writer, outcome));
  return writer.anomaly_count() == 0 ? 0 : 1;
}

}  // namespace eml::cli
