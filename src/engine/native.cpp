#include "engine/native.h"

#include "base/files.h"
#include "engine/choice.h"
#include "engine/environment.h"
#include "library/interpreter/lifetime.h"
#include "library/interpreter/support.h"
#include "library/interpreter/tracebacks.h"
#include "runtime/codecs/codecs.h"
#include "runtime/core/prelude.h"
#include "trace/tracer.h"
#include "vm/import/gaps.h"

namespace eml::engine {
namespace {

std::string first_argument(const Application& application) {
  if (!application.command_name.empty()) return application.command_name;
  if (application.start() == Start::Command) return "-c";
  if (application.start() == Start::Module) return "-m";
  if (application.start() == Start::Folder) return application.target();
  return application.main().source.name() == "<stdin>" ? "-" : application.main().source.name();
}

rt::Status run_for_value(const Program& program, std::optional<std::string>& text) {
  const rt::Ref value = EML_TRY(vm::run_interactive(program));
  if (!value->is_none()) text = rt::to_utf8(EML_TRY(rt::repr_of(value)).as<rt::Str>());
  return rt::Ok{};
}

rt::Status run_main(const Application& application, const RunOptions& options, std::optional<std::string>& value) {
  const Program& program = application.main();
  if (options.wants_value && program.ok()) return run_for_value(program, value);
  if (!application.settings().warning_options.empty()) EML_TRY(rt::import_module("warnings"));
  if (application.start() == Start::Module || application.start() == Start::Folder) {
    const bool is_module = application.start() == Start::Module;
    EML_TRY(rt::call_support(
        "run_module", {rt::make_str(is_module ? application.target() : "__main__"), rt::Value::boolean(is_module)}));
    return rt::Ok{};
  }
  // An EML file keeps the name that its diagnostics give it, and so does any file in the other tools' reports.
  const std::string& name = program.source.name();
  const bool is_absolute =
      program.dialect == Dialect::Python && options.reporting == Reporting::AsPython && !name.starts_with('<');
  return vm::run_main(program, is_absolute ? absolute_path(name) : name, application.start() == Start::File);
}

// A package that runs without its compiled part may lack a name that it has in Python.
bool may_be_for_lack_of_an_extension() {
  const rt::Value exception = rt::state.exception;
  return vm::has_declined_an_extension() &&
         (rt::is_instance(exception, rt::attribute_error) || rt::is_instance(exception, rt::import_error));
}

Outcome conclude(const RunOptions& options) {
  vm::judge_uncaught_exception();
  const bool is_gap = rt::type_of(rt::state.exception) == &rt::native_gap;
  if (options.restart && !rt::host().was_touched && (is_gap || may_be_for_lack_of_an_extension()))
    (*options.restart)(is_gap ? rt::exception_message(rt::state.exception) : "");
  if (options.reporting == Reporting::AsPython) {
    // What the program printed comes before its traceback.
    rt::Ref exception = rt::take_exception();
    if (!rt::is_fatal(exception) && !rt::is_instance(exception, rt::system_exit) && !rt::flush_streams().ok())
      rt::take_exception();
    rt::restore_exception(std::move(exception));
  }
  return take_outcome(options.reporting);
}

Outcome run_started(const Application& application, const RunOptions& options) {
  if (options.on_start) options.on_start();
  if (options.profile) jit::start_profile(options.folded_stacks != nullptr);
  std::optional<std::string> value;
  Outcome outcome = run_main(application, options, value).ok() ? Outcome{.value = std::move(value)} : conclude(options);
  if (options.profile) outcome.profile = jit::finish_profile();
  if (options.folded_stacks) *options.folded_stacks = jit::folded_stacks();
  // After a fatal stop, no more of the program may run, not even the cleanup of a generator.
  const bool may_go_on = outcome.ending != Ending::Gap && outcome.ending != Ending::StepLimit;
  if (may_go_on && application.settings().inspect)
    outcome = rt::call_support("interact", {}) ? Outcome{} : take_outcome(options.reporting);
  if ((may_go_on && !rt::finish_runtime().ok()) || !rt::flush_streams().ok()) {
    Outcome failed = take_outcome();
    if (outcome.status == 0) outcome = std::move(failed);
  }
  return outcome;
}

std::string_view dump_stage(const RunOptions& options) {
  const std::string_view stage = variable("EML_JIT_DUMP");
  if (stage.empty()) return options.dumps_ir ? "counts" : "";
  if (!jit::can_dump(stage))
    throw Failure("EML_JIT_DUMP must be log, all, build or a pass, not '" + std::string(stage) + "'");
  return stage;
}

}  // namespace

jit::Mode jit_mode(std::string_view name) {
  if (name.empty()) name = variable("EML_JIT");
  if (name.empty() || name == "on") return jit::Mode::On;
  if (name == "off") return jit::Mode::Off;
  if (name == "always") return jit::Mode::Always;
  throw Failure("EML_JIT must be one of off|on|always, not '" + std::string(name) + "'");
}

Source in_declared_encoding(const Source& source) {
  Application nothing(load_program(Source(), Dialect::Python), std::nullopt);
  start_machine(nothing, {});
  rt::Result<std::string> text = rt::decode_source(source.text(), "");
  if (!text.ok()) throw Failure(source.name() + ": " + take_outcome().message);
  return {source.name(), std::move(*text)};
}

void start_machine(Application& application, const RunOptions& options, vm::Observer* observer) {
  rt::Host& host = rt::host() = options.host;
  host.arguments.insert(host.arguments.begin(), first_argument(application));
  host.is_unbuffered = application.settings().is_unbuffered;
  host.stream_encoding = application.settings().stream_encoding;
  rt::start_runtime({.observer = observer, .max_steps = options.max_steps},
                    {.finder = application.finder(host.has_files), .context = &application}, application.settings());
  jit::enable({options.jit, variable("EML_JIT_STRESS") == "guards", dump_stage(options)});
}

Outcome run_native(Application& application, const RunOptions& options) {
  start_machine(application, options);
  return run_started(application, options);
}

std::optional<Outcome> refused_outcome(Application& application) {
  const auto refusal = find_refusal(application);
  if (!refusal) return std::nullopt;
  return Outcome{.ending = Ending::Refused,
                 .status = 1,
                 .error = refusal->construct,
                 .message = refusal->describe(),
                 .frames = {{refusal->file, "", refusal->line}}};
}

Outcome run_traced(Application& application, const RunOptions& options, trace::Writer& writer) {
  const Program& main = application.entry();
  writer.emit("eml:run:start",
              Json::object({{"file", base_name(main.source.name())}, {"statements", main.statement_count}}));
  Outcome outcome;
  if (auto refused = refused_outcome(application)) {
    outcome = std::move(*refused);
  } else {
    trace::Tracer tracer(writer);
    start_machine(application, options, &tracer);
    tracer.listen_to_output();
    outcome = run_started(application, options);
  }
  trace_ending(outcome, writer);
  return outcome;
}

void trace_compile_error(const Application& application, trace::Writer& writer) {
  std::vector<std::string> codes;
  for (const Program* program : application.own_programs()) {
    for (const Diagnostic& diagnostic : program->diagnostics) {
      if (diagnostic.is_error()) codes.emplace_back(diagnostic.code_name());
    }
  }
  writer.emit("eml:compile:error", Json::object({{"count", codes.size()}, {"codes", codes}}));
}

void trace_ending(const Outcome& outcome, trace::Writer& writer) {
  if (outcome.needs_python()) {
    writer.emit("eml:unsupported", Json::object({{"construct", outcome.error}, {"reason", outcome.message}}));
    writer.emit("eml:run:incomplete", Json::object({{"reason", "unsupported"}, {"construct", outcome.error}}));
  } else if (outcome.status != 0) {
    writer.emit("eml:run:error", Json::object({{"error", outcome.error}, {"message", outcome.message}}));
  } else {
    writer.emit("eml:run:done",
                Json::object(
                    {{"ok", true}, {"outputs", writer.count_of("eml:output")}, {"anomalies", writer.anomaly_count()}}));
  }
  writer.flush();
}

}  // namespace eml::engine
