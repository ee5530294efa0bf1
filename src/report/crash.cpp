#include "report/crash.h"

#include <charconv>
#include <cstring>

#include "base/files.h"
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

}  // namespace

std::optional<Crash> find_crash(engine::Application& application) {
  const std::string& file = application.main().source.name();
  if (!engine::find_refusal(application)) {
    engine::NullSink sink;
    const engine::Outcome outcome =
        engine::run_native(application, {.host = {.output = &sink, .errors = &sink}, .jit = engine::jit_mode()});
    if (outcome.ending == engine::Ending::Gap) throw Failure(outcome.message);
    if (outcome.ending != engine::Ending::Raised) return std::nullopt;
    Crash crash{outcome.error, outcome.message};
    for (const engine::Frame& frame : outcome.frames) {
      if (frame.file == file) crash.line = frame.line;
    }
    return crash;
  }
  const std::optional<std::string> python = engine::find_python();
  if (!python) throw Failure(engine::no_python_message());
  const ChildResult result = engine::run_in_python(*python, application);
  if (result.signal != 0)
    return Crash{"Signal", std::string("Python was ended by a signal: ") + strsignal(result.signal)};
  return result.status == 0 ? std::nullopt : read_traceback(result.errors, file);
}

}  // namespace eml::report
