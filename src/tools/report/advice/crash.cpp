#include "tools/report/advice/crash.h"

#include <charconv>
#include <cstring>

#include "base/descriptor.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "engine/python.h"

namespace eml::report {
namespace {

// The last traceback in what Python wrote on standard error.
std::optional<Crash> read_traceback(const std::string& errors, const std::string& file) {
  const Source text("", errors);
  std::optional<Crash> crash;
  std::string_view margin;
  bool is_open = false;
  const std::string frame = base_name(file) + "\", line ";
  for (std::uint32_t number = 1; number <= text.line_count(); ++number) {
    std::string_view line = text.line_text(number);
    if (line == "Traceback (most recent call last):" ||
        line == "  + Exception Group Traceback (most recent call last):") {
      crash.emplace();
      margin = line.starts_with(' ') ? "  | " : "";
      is_open = true;
      continue;
    }
    if (!is_open || !line.starts_with(margin)) continue;
    line.remove_prefix(margin.size());
    if (const std::size_t at = line.find(frame); line.starts_with("  File \"") && at != std::string_view::npos) {
      if (line[at - 1] == '"' || line[at - 1] == '/')
        std::from_chars(line.data() + at + frame.size(), line.end(), crash->line);
    } else if (!line.empty() && !line.starts_with(' ')) {
      const std::size_t colon = line.find(": ");
      crash->type = line.substr(0, colon);
      if (colon != std::string_view::npos) crash->message = line.substr(colon + 2);
      is_open = false;
    }
  }
  return crash;
}

// Keeps only the end of what a child writes.
class TailKeeper final : public ChildListener {
 public:
  void on_output(ChildResult& so_far) override {
    for (std::string* text : {&so_far.output, &so_far.errors}) {
      if (text->size() > 2 * kKeptBytes) text->erase(0, text->size() - kKeptBytes);
    }
  }

 private:
  static constexpr size_t kKeptBytes = size_t{4} << 20;  // enough for any traceback
};

std::string last_lines(std::string_view text) {
  constexpr int kLines = 5;
  constexpr size_t kBytes = 1000;
  text = trim_end(text);
  size_t start = text.size();
  for (int i = 0; i < kLines && start != 0 && start != std::string_view::npos; ++i) start = text.rfind('\n', start - 1);
  return shortened(text.substr(start == std::string_view::npos ? 0 : std::min(start + 1, text.size())), kBytes);
}

// In a child: describes an exception, an exit or a gap, if one ends the run, to the parent.
int report_native_run(engine::Application& application, const std::vector<std::string>& arguments) {
  const engine::Outcome outcome =
      engine::run_native(application, {.host = {.arguments = arguments}, .jit = engine::jit_mode()});
  const bool is_gap = outcome.ending == engine::Ending::Gap;
  if (outcome.ending == engine::Ending::Exited) {
    write_standard_error(outcome.report);
    write_all(kReportDescriptor, Json::object({{"exited", true}}).dump());
  } else if (is_gap || outcome.ending == engine::Ending::Raised) {
    uint32_t line = 0;
    for (const engine::Frame& frame : outcome.frames) {
      if (frame.file == application.entry().source.name()) line = frame.line;
    }
    write_all(
        kReportDescriptor,
        Json::object({{"error", outcome.error}, {"message", outcome.message}, {"line", line}, {"gap", is_gap}}).dump());
  }
  return outcome.status;
}

}  // namespace

RunEnding find_ending(engine::Application& application, const std::vector<std::string>& arguments) {
  const auto refusal = engine::find_need_for_python(application);
  const auto python = refusal ? engine::find_python(application, refusal->module) : std::nullopt;
  if (refusal && !python) throw Failure(engine::no_python_message());
  TailKeeper keeper;
  const ChildOptions options{.input_from = ChildInput::Shared, .listener = &keeper};
  // The program may end its process, or write to any descriptor.
  const ChildResult result = python ? engine::run_in_python(*python, application, arguments, options)
                                    : run_child([&] { return report_native_run(application, arguments); }, options);
  const Json verdict = Json::parse(result.report).value_or(nullptr);
  if (verdict["gap"].as_boolean()) throw Failure(verdict["message"].as_string());
  if (verdict["error"].is_string()) {
    return {.crash = Crash{verdict["error"].as_string(), verdict["message"].as_string(),
                           static_cast<uint32_t>(verdict["line"].as_integer())}};
  }
  if (result.signal != 0) {
    return {.crash = Crash{"Signal", std::string(python ? "Python" : "the program") +
                                         " was ended by a signal: " + strsignal(result.signal)}};
  }
  if (result.status == 0 && !verdict["exited"].as_boolean()) return {};
  if (auto crash = python ? read_traceback(result.errors, application.entry().source.name()) : std::nullopt)
    return {.crash = std::move(crash)};
  return {.exit = Exit{result.status, last_lines(trim(result.errors).empty() ? result.output : result.errors)}};
}

}  // namespace eml::report
