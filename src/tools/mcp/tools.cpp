#include "tools/mcp/tools.h"

#include <sha2.h>

#include <algorithm>
#include <cstdlib>

#include "base/split.h"
#include "base/text.h"
#include "base/version.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "tools/mcp/admission.h"
#include "tools/report/ast.h"
#include "tools/report/normalised.h"
#include "tools/report/symbols.h"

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

Answer answer_with_diagnostics(const Source& source, const Diagnostics& diagnostics) {
  Answer answer{.ok = !has_errors(diagnostics)};
  for (const Diagnostic& diagnostic : diagnostics) {
    const Position position = source.position_of(diagnostic.range.begin);
    Json& list = diagnostic.is_error() ? answer.errors : answer.warnings;
    list.push(problem(diagnostic.code_name(), diagnostic.message, !diagnostic.is_error(), position));
  }
  return answer;
}

Answer answer_with_diagnostics(const Program& program) {
  return answer_with_diagnostics(program.source, program.diagnostics);
}

// The line end that the lexer supplies for a file without one is not counted.
uint32_t count_tokens(const Program& program) {
  if (!program.parsed) return 0;
  const std::string_view text = program.source.text();
  const size_t last_line = text.find_first_not_of(" \t", text.rfind('\n') + 1);
  return program.layout.token_count - (last_line != std::string_view::npos && text[last_line] != '#' ? 1 : 0);
}

Answer parse(const Request& request) {
  const Source& source = request.source;
  const auto program = load_program(source, Dialect::Eml, {.keep_written = true});
  Answer answer = answer_with_diagnostics(*program);
  const Json nothing = Json::object({{"type", "Program"}, {"body", Json::array()}});
  answer.result = Json::object({{"ast", program->parsed ? report::resolved_ast(*program) : nothing},
                                {"normalized", report::Normalised(*program).text()},
                                {"tokenCount", count_tokens(*program)}});
  return answer;
}

Answer transpile_python(const Request& request) {
  const Source& source = request.source;
  const auto program = load_program(source, Dialect::Eml, {.keep_written = true});
  Answer answer = answer_with_diagnostics(*program);
  const std::string python = program->parsed ? to_python(*program) : "";
  answer.result = Json::object({{"python", python},
                                {"imports", report::added_imports(*program)},
                                {"metadata", report::metadata(*program, python)}});
  return answer;
}

Answer transpile_eml(const Request& request) {
  const Source& source = request.source;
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

Answer check_roundtrip(const Request& request) {
  const Source& source = request.source;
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

engine::SandboxResult run_and_trim(engine::Application& application, const engine::SandboxOptions& options) {
  engine::SandboxResult run = engine::run_sandboxed(application, options);
  if (run.outcome.ending != engine::Ending::Limit) return run;
  for (std::string* text : {&run.output, &run.errors}) text->resize(std::min(text->size(), kKeptOfFlood));
  if (run.trace.size() > kKeptOfFlood) run.trace.resize(run.trace.rfind('\n', kKeptOfFlood) + 1);
  return run;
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
  const engine::SandboxResult run = run_and_trim(application, options);
  answer.ok = run.outcome.status == 0;
  if (!answer.ok && !run.outcome.needs_python())
    answer.errors.push(problem(run.outcome.error, run.outcome.message, false));
  answer.result = describe(run);
  return answer;
}

Answer interpret(const Request& request) {
  engine::SandboxOptions options = request.settings.sandbox;
  options.trace = {.max_events = 0};
  return execute(request.source, options, interpret_result);
}

Answer run_trace(const Request& request) {
  engine::SandboxOptions options = request.settings.sandbox;
  options.trace.emplace();
  options.limits.trace_bytes = kMaxTraceBytes;
  return execute(request.source, options, trace_result);
}

Answer run_python(const Request& request) {
  engine::SandboxOptions options = request.settings.sandbox;
  options.input = request.option;
  options.wants_value = true;
  if (!request.settings.limits_python_steps) options.limits.steps = 0;
  engine::Application application(
      load_program(Source("<snippet>", request.source.text()), Dialect::Python, {.is_decoded = true}), std::nullopt);
  const engine::SandboxResult run = run_and_trim(application, options);
  const engine::Outcome& outcome = run.outcome;
  Answer answer{.ok = outcome.status == 0};
  if (!answer.ok)
    answer.errors.push(problem(outcome.needs_python() ? "E_UNSUPPORTED" : outcome.error, outcome.message, false));
  answer.result = Json::object({{"output", run.output},
                                {"errors", run.errors + outcome.report},
                                {"status", outcome.status},
                                {"value", outcome.value ? Json(*outcome.value) : Json()}});
  return answer;
}

Answer check(const Request& request) {
  const bool is_python = request.option == "python";
  engine::Application application(load_program(Source(is_python ? "source.py" : "source.eml", request.source.text()),
                                               is_python ? Dialect::Python : Dialect::Eml, {.lint = true}),
                                  std::nullopt);
  Answer answer = answer_with_diagnostics(application.main());
  const auto refusal = answer.ok ? engine::find_refusal(application) : std::nullopt;
  answer.result = Json::object({{"report", application.render_diagnostics(false)},
                                {"engine", answer.ok ? Json(refusal ? "python" : "native") : Json()},
                                {"reason", refusal ? Json(refusal->describe()) : Json()}});
  return answer;
}

Answer format_source(const Request& request) {
  const Translation formatted = format(request.source, request.option == "unicode" ? Symbols::Unicode
                                                       : request.option == "ascii" ? Symbols::Ascii
                                                                                   : Symbols::AsWritten);
  Answer answer = answer_with_diagnostics(request.source, formatted.diagnostics);
  answer.result =
      Json::object({{"eml", formatted.text}, {"changed", answer.ok && formatted.text != request.source.text()}});
  return answer;
}

Answer health(const Request& request) {
  const engine::SandboxOptions& sandbox = request.settings.sandbox;
  Json names = Json::array();
  for (const Tool& tool : tools()) {
    if (tool.takes_source()) names.push(tool.envelope_name);
  }
  Json limits = Json::object({{"max_source_length", kMaxSourceLength},
                              {"max_nesting_depth", kMaxNestingDepth},
                              {"max_exponent", kMaxExponent},
                              {"max_eval_steps", sandbox.limits.steps},
                              {"max_seconds", sandbox.limits.seconds},
                              {"max_memory_bytes", sandbox.limits.memory_bytes},
                              {"max_output_bytes", sandbox.limits.output_bytes},
                              {"readable_files", sandbox.files}});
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
    {"parse", "eml.parse", "parse",
     "Parse EML, and return its resolved syntax tree. To find mistakes, `check` is briefer and finds more.", parse},
    {"transpile_python", "eml.transpile_python", "transpile-python",
     "Translate EML to the Python that it means, without running it.", transpile_python},
    {"transpile_eml", "eml.transpile_eml", "transpile-eml", "Translate Python to EML, without running it.",
     transpile_eml, "Python"},
    {"interpret", "eml.interpret", "interpret",
     "Run EML in a sandbox without files or network, and return its output. EML is not Python: `x = 5` is an error "
     "and `5 ^ 3` is 125. For Python, use `run_python`.",
     interpret},
    {"trace", "eml.trace", "trace",
     "Run EML (not Python) in the sandbox, and return each call, assignment and output as an eml-trace-v1 event. Use "
     "it to see how a result came about; `interpret` gives the output alone.",
     run_trace},
    {"roundtrip", "eml.roundtrip", "roundtrip", "Check that EML translates to Python and back without changing.",
     check_roundtrip},
    {"health", "eml.tools/health", "health",
     "Report the version, the tools, the sandbox's limits and the files that programs may read.", health},
    {"run_python",
     "eml.run_python",
     "run-python",
     "Run Python 3.14 in a fresh sandbox. Use this for any calculation or ordinary Python code. Returns `output` "
     "(stdout), `errors` (stderr and any traceback), the exit `status`, and the repr of the last expression as "
     "`value`. "
     "It has the standard library, apart from sqlite3, ssl, ctypes and tkinter, and no other packages. There is no "
     "network, subprocess or writing of files, and nothing is kept between calls. Time is limited, by default to 5 "
     "seconds.",
     run_python,
     "Python",
     true,
     {"stdin", "What the program reads from input() or sys.stdin"}},
    {"check",
     "eml.check",
     "check",
     "Find errors and likely mistakes in EML or Python without running it: syntax, undefined names, argument counts "
     "and EML's traps. Each has a position, and `report` shows them in place.",
     check,
     "EML or Python",
     true,
     {"language", "The language of `source`; eml by default", "eml|python"}},
    {"format",
     "eml.format",
     "format",
     "Rewrite EML (not Python) in the canonical style, keeping its comments.",
     format_source,
     "EML",
     true,
     {"symbols", "How to spell symbols such as Σ; as written by default", "unicode|ascii"}},
};

int longest_source(const Tool& tool) { return tool.takes_whole_files ? kMaxFileLength : kMaxSourceLength; }

std::string spelled_length(const Tool& tool) {
  std::string digits = std::to_string(longest_source(tool));
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits + " characters";
}

std::vector<std::string> choices_of(const Option& option) {
  const std::vector<std::string_view> choices = split(option.choices, "|");
  return {choices.begin(), choices.end()};
}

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
  const std::string description =
      "The program's text, in " + std::string(tool.language) + ", of at most " + spelled_length(tool);
  Json properties = Json::object({{"source", Json::object({{"type", "string"}, {"description", description}})}});
  if (const Option& option = tool.option; !option.name.empty()) {
    Json schema = Json::object({{"type", "string"}, {"description", option.description}});
    if (!option.choices.empty()) schema.add("enum", choices_of(option));
    properties.add(std::string(option.name), std::move(schema));
  }
  return Json::object({{"type", "object"}, {"properties", properties}, {"required", Json::array({"source"})}});
}

std::optional<std::string> fault_in_arguments(const Tool& tool, const Json& arguments) {
  if (tool.takes_source() && !arguments["source"].is_string())
    return std::string(tool.name) + " needs a string, `source`";
  const Json& value = arguments[tool.option.name];
  if (tool.option.name.empty() || value.is_null()) return std::nullopt;
  const std::string name = "`" + std::string(tool.option.name) + "`";
  if (!value.is_string()) return name + " must be a string";
  const std::vector<std::string> choices = choices_of(tool.option);
  if (choices.empty() || std::ranges::find(choices, value.as_string()) != choices.end()) return std::nullopt;
  return name + " must be one of " + std::string(tool.option.choices);
}

Reply call_tool(const Tool& tool, const Json& arguments, const Settings& settings) {
  if (!tool.takes_source()) return {envelope(tool, "", tool.run({.settings = settings}))};
  const std::string& source = arguments["source"].as_string();
  if (std::cmp_greater(utf16_length(source), longest_source(tool)))
    return reject(tool, 413, "E_PAYLOAD_TOO_LARGE", "the source is longer than " + spelled_length(tool), false);
  try {
    const auto excess = tool.takes_whole_files ? std::nullopt : excess_in_text(source);
    return {envelope(tool, digest_of(source),
                     excess ? refusal("E_RESOURCE_LIMIT", *excess)
                            : tool.run({Source("", source), arguments[tool.option.name].as_string(), settings}))};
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
