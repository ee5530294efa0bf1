#include "report/bugs.h"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "base/files.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "engine/python.h"
#include "report/normalised.h"
#include "report/statements.h"

namespace eml::report {
namespace {

constexpr auto kLevels = std::to_array<std::string_view>({"CRITICAL", "MAJOR", "MINOR", "TRIVIAL", "COSMETIC"});

std::string first_line(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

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

class BugList {
 public:
  explicit BugList(const Program& program) : program_(program), text_(program), statements_(top_statements(program)) {}

  void add(const Diagnostic& diagnostic) {
    const CodeInfo& info = info_of(diagnostic.code);
    const bool is_syntax = diagnostic.code == Code::Lex || diagnostic.code == Code::Parse;
    add(info.level, std::string(info.name), diagnostic.message, diagnostic.severity(), diagnostic.range.begin,
        is_syntax, info.advice);
  }

  void add(const Crash& crash) {
    std::optional<std::uint32_t> offset;
    if (crash.line != 0) {
      const std::size_t first =
          program_.source.text().find_first_not_of(" \t\f", program_.source.line_range(crash.line).begin);
      if (first != std::string::npos) offset = static_cast<std::uint32_t>(first);
    }
    add(Level::Critical, "RUNTIME_" + crash.type, crash.message.empty() ? crash.type : first_line(crash.message),
        "runtime", offset, false, "Check the values that reach this statement, or handle the exception.");
  }

  Json report() {
    Json counts = Json::object();
    Json worst;
    for (std::size_t level = 0; level < kLevels.size(); ++level) {
      counts.add(std::string(kLevels[level]), counts_[level]);
      if (worst.is_null() && counts_[level] > 0) worst = kLevels[level];
    }
    return Json::object(
        {{"file", base_name(program_.source.name())}, {"bugs", bugs_}, {"counts", counts}, {"worst", worst}});
  }

 private:
  void add(Level level, const std::string& code, const std::string& message, std::string_view origin,
           std::optional<std::uint32_t> offset, bool is_syntax, std::string_view advice) {
    const Node* statement = offset && !is_syntax ? statement_at(program_.written, *offset) : nullptr;
    Json place;
    if (offset) {
      const Position position = text_.position_of(statement ? statement->range.begin : *offset);
      place = Json::object({{"line", position.line},
                            {"column", position.column},
                            {"source", statement ? text_.text(statement->range) : ""}});
    }
    ++counts_[static_cast<std::size_t>(level)];
    bugs_.push(Json::object({{"level", kLevels[static_cast<std::size_t>(level)]},
                             {"code", code},
                             {"message", message},
                             {"origin", origin},
                             {"eml", place},
                             {"node", statement ? node_at(*offset) : Json()},
                             {"fix", advice}}));
  }

  Json node_at(std::uint32_t offset) const {
    const TopStatement& top = *std::ranges::upper_bound(
        statements_, offset, {}, [](const TopStatement& each) { return each.written->range.end; });
    return Json::object({{"id", top.id},
                         {"semanticType", semantic_type(top.written).name},
                         {"python", to_python(program_, top.expanded)}});
  }

  const Program& program_;
  Normalised text_;
  std::vector<TopStatement> statements_;
  Json bugs_ = Json::array();
  std::array<std::size_t, kLevels.size()> counts_{};
};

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

Json bug_report(const Program& program, const std::optional<Crash>& crash) {
  BugList list(program);
  for (const Diagnostic& diagnostic : program.diagnostics) list.add(diagnostic);
  if (crash) list.add(*crash);
  return list.report();
}

bool is_serious(const Json& level) { return level.as_string() == kLevels[0] || level.as_string() == kLevels[1]; }

std::string describe_bugs(const Json& report) {
  const std::string& file = report["file"].as_string();
  if (report["worst"].is_null()) return file + ": no bugs found\n";
  std::string out;
  for (const Json& bug : report["bugs"].items()) {
    const Json& place = bug["eml"];
    out += file + (place.is_null() ? "" : ":" + place["line"].dump() + ":" + place["column"].dump()) + ": " +
           bug["level"].as_string() + " " + bug["code"].as_string() + ": " + bug["message"].as_string() + "\n";
    if (!place["source"].as_string().empty()) out += "  source: " + first_line(place["source"].as_string()) + "\n";
    if (!bug["node"].is_null())
      out += "  in:     " + bug["node"]["id"].as_string() + " (" + bug["node"]["semanticType"].as_string() + ")\n";
    out += "  fix:    " + bug["fix"].as_string() + "\n";
  }
  out += "\n";
  for (const auto& [level, count] : report["counts"].members()) out += count.dump() + " " + level + ", ";
  return out + "worst " + report["worst"].as_string() + "\n";
}

}  // namespace eml::report
