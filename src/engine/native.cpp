#include "engine/native.h"

#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "base/files.h"
#include "engine/choice.h"
#include "runtime/state.h"
#include "trace/tracer.h"

namespace eml::engine {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void on_interrupt(int /*signal*/) {
  if (rt::state.requests & static_cast<uint32_t>(rt::Request::Interrupt)) _exit(kInterruptedStatus);
  rt::request(rt::Request::Interrupt);
}

Outcome run_started(const Application& application, const RunOptions& options) {
  if (options.on_start) options.on_start();
  if (options.profile) jit::start_profile();
  Outcome outcome = vm::run_main(application.main()).ok() ? Outcome{} : take_outcome();
  if (options.profile) outcome.profile = jit::finish_profile();
  // After a fatal stop, no more of the program may run, not even the cleanup of a generator.
  if (outcome.ending != Ending::Gap && outcome.ending != Ending::StepLimit) vm::finish();
  if (!rt::flush_streams().ok()) {
    Outcome failed = take_outcome();
    if (outcome.status == 0) outcome = std::move(failed);
  }
  return outcome;
}

}  // namespace

jit::Mode jit_mode(std::string_view name) {
  if (name.empty()) name = environment("EML_JIT");
  if (name.empty() || name == "on") return jit::Mode::On;
  if (name == "off") return jit::Mode::Off;
  if (name == "always") return jit::Mode::Always;
  throw Failure("EML_JIT must be one of off|on|always, not '" + std::string(name) + "'");
}

void catch_interrupts() {
  // Without SA_RESTART, so that a blocked read or sleep wakes. A background job keeps ignoring the signal.
  struct sigaction action{};
  struct sigaction previous{};
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, &previous);
  if (previous.sa_handler == SIG_IGN) sigaction(SIGINT, &previous, nullptr);
}

void start_machine(Application& application, const RunOptions& options, vm::Observer* observer) {
  const std::string& name = application.main().source.name();
  rt::Host& host = rt::host() = options.host;
  host.arguments.insert(host.arguments.begin(), name == "<stdin>" ? "-" : name);
  vm::start(
      {.modules = &application,
       .observer = observer,
       .max_steps = options.max_steps,
       .instances_use_dicts = options.interactive || application.mentions("__dict__") || application.mentions("vars")});
  jit::enable(options.jit, environment("EML_JIT_STRESS") == "guards");
}

Outcome run_native(Application& application, const RunOptions& options) {
  start_machine(application, options);
  return run_started(application, options);
}

Outcome run_traced(Application& application, const RunOptions& options, trace::Writer& writer) {
  const Program& main = application.main();
  writer.emit("eml:run:start",
              Json::object({{"file", base_name(main.source.name())}, {"statements", main.statement_count}}));
  Outcome outcome;
  if (const auto refusal = find_refusal(application)) {
    outcome = {.ending = Ending::Refused, .status = 1, .error = refusal->construct, .message = refusal->describe()};
    outcome.frames.push_back({refusal->file, "", refusal->line});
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
