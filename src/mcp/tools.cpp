#include "mcp/tools.h"

#include <sha2.h>

#include <algorithm>
#include <cstdlib>

#include "base/split.h"
#include "base/version.h"
#include "engine/native.h"
#include "engine/sandbox.h"
#include "mcp/admission.h"
#include "report/ast.h"
#include "report/normalised.h"
#include "report/symbols.h"

namespace eml::mcp {
namespace {

constexpr size_t kMaxTraceBytes = size_t{32} << 20;
// Of a flood, only the start is worth sending.
constexpr size_t kKeptOfFlood = size_t{64} << 10;

Json problem(std::string_view code, const std::string& message, const Json& recoverable,
             std::optional<Position> position = std::nullopt) {
  Json value = Json::object({{"code", code}, {"message", message}});
  if (position) value.add("position", Json::object({{"line", position->line}, {"column", position->column}}));
  if (!recoverable.is_null()) value.add("recoverable", recoverable);
  return value;
}

Answer refusal(std::string_view code, const std::string& message, const Json& recoverable = false) {
  return {.errors = Json::array({problem(code, message, recoverable)})};
}

Answer answer_with_diagnostics(const Program& program) {
  Answer answer{.ok = program.ok()};
  for (const Diagnostic& diagnostic : program.diagnostics) {
    const Position position = program.source.position_of(diagnostic.range.begin);
    Json& list = diagnostic.is_error() ? answer.errors : answer.warnings;
    list.push(problem(diagnostic.code_name(), diagnostic.message, !diagnostic.is_error(), position));
  }
  return answer;
}

// The line end that the lexer supplies for a file without one is not counted.
uint32_t count_tokens(const Program& program) {
  if (!program.parsed) return 0;
  const std::string_view text = program.source.text();
  const size_t last_line = text.find_first_not_of(" \t", text.rfind('\n') + 1);
  return program.layout.token_count - (last_line != std::string_view::npos && text[last_line] != '#' ? 1 : 0);
}

Answer parse(const Source& source) {
  const auto program = load_program(source, Dialect::Eml, {.keep_written = true});
  Answer answer = answer_with_diagnostics(*program);
  const Json nothing = Json::object({{"type", "Program"}, {"body", Json::array()}});
  answer.result = Json::object({{"ast", program->parsed ? report::resolved_ast(*program) : nothing},
                                {"normalized", report::Normalised(*program).text()},
                                {"tokenCount", count_tokens(*program)}});
  return answer;
}

Answer transpile_python(const Source& source) {
  const auto program = load_program(source, Dialect::Eml, {.keep_written = true});
  Answer answer = answer_with_diagnostics(*program);
  const std::string python = program->parsed ? to_python(*program) : "";
  answer.result = Json::object({{"python", python},
                                {"imports", report::added_imports(*program)},
                                {"metadata", report::metadata(*program, python)}});
  return answer;
}

Answer transpile_eml(const Source& source) {
  const Translation translation = compress(source);
  const auto error = std::find_if(translation.diagnostics.begin(), translation.diagnostics.end(),
                                  [](const Diagnostic& diagnostic) { return diagnostic.is_error(); });
  Answer answer{.ok = true};
  if (!translation.ok()) {
    answer =
        refusal("E_PARSE", error->message + " (line " + std::to_string(source.line_of(error->range.begin)) + ")", true);
  }
  answer.result = Json::object({{"eml", translation.text}});
  return answer;
}

Answer check_roundtrip(const Source& source) {
  const RoundTrip trip = roundtrip(source, Dialect::Eml);
  Json steps = Json::object();
  for (const RoundTrip::Step& step : trip.steps) steps.add(step.name, step.text);
  return {.ok = trip.ok, .result = Json::object({{"ok", trip.ok}, {"steps", steps}, {"message", trip.message}})};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, "\n")) lines.emplace_back(line);
  return lines;
}

Json interpret_result(const engine::SandboxResult& run) {
  Json unsupported = Json::array();
  if (run.outcome.needs_python()) unsupported.push(run.outcome.error);
  return Json::object({{"output", run.output},
                       {"outputLines", lines_of(run.output)},
                       {"unsupported", unsupported},
                       {"eventCount", run.event_count}});
}

Json trace_result(const engine::SandboxResult& run) {
  Json by_type = Json::object();
  Json anomalies = Json::array();
  size_t total = 0;
  for (const std::string_view line : split(run.trace, "\n")) {
    Json event = Json::parse(line).value_or(nullptr);
    const std::string& type = event["type"].as_string();
    by_type.set(type, by_type[type].as_integer() + 1);
    if (trace::is_anomaly(event)) anomalies.push(std::move(event));
    ++total;
  }
  const Json summary = Json::object({{"total", total}, {"byType", by_type}, {"anomalies", anomalies.items().size()}});
  return Json::object({{"jsonl", run.trace}, {"summary", summary}, {"anomalies", anomalies}, {"eventCount", total}});
}

Answer execute(const Source& source, const engine::SandboxOptions& options,
               Json (*describe)(const engine::SandboxResult&)) {
  engine::Application application(load_program(source, Dialect::Eml), std::nullopt);
  Answer answer{.errors = answer_with_diagnostics(application.main()).errors};
  if (!application.ok()) {
    trace::Writer writer({});
    engine::trace_compile_error(application, writer);
    answer.result = describe({.trace = writer.text(), .event_count = writer.event_count()});
    return answer;
  }
  if (const auto excess = excess_in_tree(application.main())) return refusal("E_RESOURCE_LIMIT", *excess);
  engine::SandboxResult run = engine::run_sandboxed(application, options);
  if (run.outcome.ending == engine::Ending::Limit) {
    run.output.resize(std::min(run.output.size(), kKeptOfFlood));
    if (run.trace.size() > kKeptOfFlood) run.trace.resize(run.trace.rfind('\n', kKeptOfFlood) + 1);
  }
  answer.ok = run.outcome.status == 0;
  if (!answer.ok && !run.outcome.needs_python())
    answer.errors.push(problem(run.outcome.error, run.outcome.message, false));
  answer.result = describe(run);
  return answer;
}

Answer interpret(const Source& source) { return execute(source, {}, interpret_result); }

Answer run_trace(const Source& source) {
  return execute(source, {.trace = trace::Options{}, .max_trace_bytes = kMaxTraceBytes}, trace_result);
}

Answer health(const Source& /*source*/) {
  using engine::SandboxLimits;
  Json names = Json::array();
  for (const Tool& tool : tools()) {
    if (tool.takes_source()) names.push(tool.envelope_name);
  }
  Json limits = Json::object({{"max_source_length", kMaxSourceLength},
                              {"max_nesting_depth", kMaxNestingDepth},
                              {"max_exponent", kMaxExponent},
                              {"max_eval_steps", SandboxLimits::kSteps}});
  for (const char* ability : {"allow_network", "allow_filesystem", "allow_shell", "arbitrary_code_execution"})
    limits.add(ability, false);
  return {.ok = true,
          .result = Json::object({{"status", "healthy"},
                                  {"version", version()},
                                  {"trace_proto", trace::kProtocol},
                                  {"tools", names},
                                  {"limits", limits}})};
}

constexpr Tool kTools[] = {
    {"parse", "eml.parse", "parse", "Parse EML, and return its resolved syntax tree and diagnostics.", parse},
    {"transpile_python", "eml.transpile_python", "transpile-python", "Translate EML to Python.", transpile_python},
    {"transpile_eml", "eml.transpile_eml", "transpile-eml", "Translate Python to EML.", transpile_eml},
    {"interpret", "eml.interpret", "interpret", "Run EML in a sandbox without files or network, and return its output.",
     interpret},
    {"trace", "eml.trace", "trace", "Run EML in the sandbox, and return its eml-trace-v1 events.", run_trace},
    {"roundtrip", "eml.roundtrip", "roundtrip", "Check that EML translates to Python and back without changing.",
     check_roundtrip},
    {"health", "eml.tools/health", "health", "Report the version, the tools and their limits.", health},
};

std::string digest_of(const std::string& text) {
  char digits[SHA256_DIGEST_STRING_LENGTH];
  return std::string("sha256:") + SHA256Data(reinterpret_cast<const uint8_t*>(text.data()), text.size(), digits);
}

std::string random_uuid() {
  std::string text = "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx";
  for (char& digit : text) {
    if (digit == 'x') digit = "0123456789abcdef"[arc4random_uniform(16)];
    if (digit == 'y') digit = "89ab"[arc4random_uniform(4)];
  }
  return text;
}

Json envelope(const Tool& tool, std::string input_hash, Answer answer) {
  const Json versions = Json::object({{"eml_lang", "EML-LANG-2026-v1.0"},
                                      {"eml_impl", version()},
                                      {"ai_layer_version", "0.1.0"},
                                      {"tool_version", "0.1.0"}});
  Json value = Json::object({{"ok", answer.ok}, {"tool", tool.envelope_name}, {"version", versions}});
  value.add("input_hash", std::move(input_hash)).add("result", std::move(answer.result));
  value.add("warnings", std::move(answer.warnings)).add("errors", std::move(answer.errors));
  value.add("trace_id", "eml-trace-" + random_uuid());
  return value;
}

}  // namespace

std::span<const Tool> tools() { return kTools; }

Json input_schema(const Tool& tool) {
  if (!tool.takes_source()) return Json::object({{"type", "object"}, {"properties", Json::object()}});
  const Json source =
      Json::object({{"type", "string"}, {"description", "The program's text, of at most 20,000 characters"}});
  return Json::object(
      {{"type", "object"}, {"properties", Json::object({{"source", source}})}, {"required", Json::array({"source"})}});
}

Reply call_tool(const Tool& tool, const std::string& source) {
  if (!tool.takes_source()) return {envelope(tool, "", tool.run(Source()))};
  if (is_too_long(source))
    return reject(tool, 413, "E_PAYLOAD_TOO_LARGE", "the source is longer than 20,000 characters", false);
  try {
    const auto excess = excess_in_text(source);
    return {envelope(tool, digest_of(source),
                     excess ? refusal("E_RESOURCE_LIMIT", *excess) : tool.run(Source("", source)))};
  } catch (const std::bad_alloc&) {
    return {envelope(tool, digest_of(source), refusal("E_RESOURCE_LIMIT", "the server ran out of memory"))};
  } catch (const std::exception&) {
    return {envelope(tool, digest_of(source), refusal("E_INTERNAL", "the tool failed unexpectedly")), kInternalError};
  }
}

Reply reject(const Tool& tool, int http_status, std::string_view code, const std::string& message,
             const Json& recoverable) {
  return {envelope(tool, "", refusal(code, message, recoverable)), http_status};
}

}  // namespace eml::mcp
