#include <mutex>

#include "base/failure.h"
#include "eml/eml.h"
#include "engine/choice.h"
#include "engine/native.h"
#include "platform/stack.h"
#include "runtime/heap/gmp_memory.h"

namespace eml::inline v1 {
namespace {

constinit std::mutex machine_mutex;

std::vector<Message> messages_of(const Source& source, const Diagnostics& diagnostics) {
  std::vector<Message> messages;
  for (const Diagnostic& diagnostic : diagnostics) {
    const Position position = source.position_of(diagnostic.range.begin);
    messages.push_back({std::string(diagnostic.code_name()), diagnostic.message, position.line, position.column});
  }
  return messages;
}

Translated translate_from(Dialect dialect, std::string_view text) {
  const Source source("program", std::string(text));
  Translation translation;
  run_on_large_stack([&] { translation = dialect == Dialect::Eml ? transpile(source) : compress(source); });
  return {translation.ok(), std::move(translation.text), messages_of(source, translation.diagnostics)};
}

// The machine's code points into a program until the next run starts.
engine::Application& load(std::string_view text, const Settings& settings,
                          std::unique_ptr<engine::Application>& previous) {
  static constinit engine::Application* current = nullptr;
  auto program = load_program(Source(settings.name, std::string(text)), dialect_of(settings.name));
  const auto folder = settings.module_folder.empty() ? std::nullopt : std::optional(settings.module_folder);
  previous.reset(std::exchange(current, new engine::Application(std::move(program), folder)));
  return *current;
}

Execution execute(std::string_view text, const Settings& settings, trace::Writer* writer) {
  rt::leave_gmp_to_host();
  std::unique_ptr<engine::Application> previous;
  engine::Application& application = load(text, settings, previous);
  Execution execution{.errors = application.render_diagnostics(false),
                      .messages = messages_of(application.main().source, application.main().diagnostics)};
  if (!application.ok()) {
    if (writer) engine::trace_compile_error(application, *writer);
    return execution;
  }
  const auto refusal = engine::find_refusal(application);
  if (refusal) execution.errors += "eml: " + refusal->describe() + "\n";
  if (refusal && !writer) return execution;

  engine::TextSink output;
  engine::TextSink errors;
  const engine::RunOptions options{.host = {.arguments = settings.arguments,
                                            .output = &output,
                                            .errors = &errors,
                                            .has_input = false,
                                            .has_files = settings.allow_files},
                                   .jit = writer ? jit::Mode::Off : jit::Mode::On,
                                   .max_steps = settings.max_steps};
  const engine::Outcome outcome =
      writer ? engine::run_traced(application, options, *writer) : engine::run_native(application, options);
  execution.status = outcome.status;
  execution.ok = outcome.status == 0;
  execution.output = std::move(output.text);
  execution.errors += errors.text + outcome.report;
  return execution;
}

Execution execute_in_turn(std::string_view text, const Settings& settings, trace::Writer* writer) {
  const std::lock_guard turn(machine_mutex);
  Execution execution;
  try {
    run_on_large_stack([&] { execution = execute(text, settings, writer); });
  } catch (const Failure& failure) {
    execution.errors = "eml: " + std::string(failure.what()) + "\n";
  }
  return execution;
}

}  // namespace

Translated translate(std::string_view source) { return translate_from(Dialect::Eml, source); }

Translated translate_python(std::string_view source) { return translate_from(Dialect::Python, source); }

Execution run(std::string_view source, const Settings& settings) { return execute_in_turn(source, settings, nullptr); }

Execution trace_run(std::string_view source, const Settings& settings) {
  trace::Writer writer({.deterministic = settings.deterministic});
  Execution execution = execute_in_turn(source, settings, &writer);
  execution.events = writer.text();
  return execution;
}

}  // namespace eml::inline v1
