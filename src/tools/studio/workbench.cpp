#include "tools/studio/workbench.h"

#include "base/embedded.h"
#include "base/split.h"
#include "engine/choice.h"
#include "engine/sandbox.h"
#include "tools/report/ast.h"
#include "tools/report/functions.h"
#include "tools/report/symbols.h"
#include "trace/recorder.h"

namespace eml::studio {
namespace {

constexpr uint64_t kEventsKept = 200000;
constexpr uint64_t kValueCharacters = 200;
// More than the sandbox's own, as the page has a Stop button and recording takes part of the time.
constexpr engine::SandboxLimits kRecordedLimits{.steps = 20000000, .seconds = 15};

Json place_of(const Source& source, uint32_t offset) {
  return Json::object({{"line", source.line_of(offset) - 1}, {"ch", source.utf16_column(offset)}});
}

Json span_of(const Source& source, Range range) {
  return Json::object({{"from", place_of(source, range.begin)}, {"to", place_of(source, range.end)}});
}

Json diagnostics_json(const Source& source, const Diagnostics& diagnostics) {
  Json list = Json::array();
  for (const Diagnostic& diagnostic : diagnostics) {
    Json item = span_of(source, diagnostic.range);
    item.add("code", diagnostic.code_name()).add("severity", diagnostic.severity()).add("message", diagnostic.message);
    if (diagnostic.fix)
      item.add("fix", span_of(source, diagnostic.fix->range).add("replacement", diagnostic.fix->replacement));
    list.push(std::move(item));
  }
  return list;
}

const char* ending_name(const engine::Outcome& outcome) {
  if (outcome.needs_python()) return "python";
  if (outcome.ending == engine::Ending::Limit || outcome.ending == engine::Ending::StepLimit) return "limit";
  return outcome.status == 0 ? "finished" : "failed";
}

engine::SandboxResult run_program(const Source& source, Dialect dialect, const engine::SandboxOptions& options) {
  engine::Application application(load_program(source, dialect), std::nullopt);
  if (application.ok()) return engine::run_sandboxed(application, options);
  return {.outcome = {.status = 1, .report = application.render_diagnostics(false)}};
}

Json summary_of(const engine::SandboxResult& run) {
  return Json::object(
      {{"ending", ending_name(run.outcome)}, {"output", run.output}, {"errors", run.errors + run.outcome.report}});
}

}  // namespace

Json catalog_for_page() {
  Json examples = Json::array();
  // The page opens with the first.
  for (const bool is_tour : {true, false}) {
    for (const EmbeddedFile& file : embedded_files()) {
      if (!file.path.starts_with("examples/") || (file.path == "examples/tour.eml") != is_tour) continue;
      examples.push(Json::object({{"title", split(file.contents(), "\n").front().substr(std::size("# ") - 1)},
                                  {"dialect", dialect_of(file.path) == Dialect::Python ? "python" : "eml"},
                                  {"source", file.contents()}}));
    }
  }
  Json symbols = Json::array();
  for (const report::NotationSymbol& symbol : report::symbol_table()) {
    symbols.push(Json::object({{"symbol", symbol.symbol}, {"name", symbol.name}, {"description", symbol.description}}));
  }
  return Json::object({{"examples", examples}, {"symbols", symbols}});
}

Json analyse_for_page(const Source& source, Dialect dialect, bool with_tree) {
  // The views describe EML, so Python is compressed first.
  const bool is_eml = dialect == Dialect::Eml;
  const Translation compressed = is_eml ? Translation() : compress(source);
  engine::Application application(load_program(is_eml ? source : Source("program.eml", compressed.text), Dialect::Eml,
                                               {.lint = is_eml, .keep_written = true}),
                                  std::nullopt);
  const Program& program = application.main();
  const bool ok = compressed.ok() && application.ok();
  Json answer = Json::object(
      {{"ok", ok}, {"diagnostics", diagnostics_json(source, is_eml ? program.diagnostics : compressed.diagnostics)}});
  if (!ok) return answer;

  const RoundTrip trip = roundtrip(source, dialect);
  const auto refusal = engine::find_refusal(application);

  answer.add("translation", is_eml ? to_python(program, {.comments = true}) : compressed.text);
  answer.add("roundtrip", Json::object({{"ok", trip.ok}, {"message", trip.message}}));
  answer.add("functions", report::functions_json(report::analyse_functions(program)));
  if (with_tree) answer.add("ast", report::unresolved_ast(*parse_only(program.source, Dialect::Eml)));
  answer.add("imports", report::added_imports(program)).add("metadata", report::metadata(program, to_python(program)));
  answer.add("engine", refusal ? "Python, for " + refusal->construct : "native");
  return answer;
}

std::string run_for_page(const Source& source, Dialect dialect, const std::string& input) {
  const trace::Options trace{.max_value = kValueCharacters, .max_events = kEventsKept, .for_viewer = true};
  const engine::SandboxResult run = run_program(source, dialect, {.trace = trace, .input = input});
  return summary_of(run).add("eventCount", run.event_count).dump() + "\n" + run.trace;
}

std::string record_for_page(const Source& source, Dialect dialect, const std::string& input) {
  const trace::Recording recording;
  const engine::SandboxResult run =
      run_program(source, dialect, {.limits = kRecordedLimits, .input = input, .on_start = trace::Recording::start});
  return (summary_of(run).dump() + "\n").append(recording.lines());
}

}  // namespace eml::studio
