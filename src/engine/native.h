// Runs a program on the native machine. Everything here must be called on the large stack of base/stack.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/application.h"
#include "engine/outcome.h"
#include "jit/jit.h"
#include "library/host.h"
#include "trace/writer.h"

namespace eml::engine {

// `name` is off, on or always. Empty means what EML_JIT says, or else on. Throws Failure for anything else.
jit::Mode jit_mode(std::string_view name = {});

class TextSink final : public rt::OutputSink {
 public:
  void write(std::string_view more) override { text += more; }
  std::string text;
};

class NullSink final : public rt::OutputSink {
 public:
  void write(std::string_view /*text*/) override {}
};

struct RunOptions {
  rt::Host host;  // Its arguments follow the program's name, which is added.
  jit::Mode jit = jit::Mode::Off;
  int64_t max_steps = 0;  // 0 for no limit.
  bool profile = false;
  bool interactive = false;      // More programs will follow, so nothing can be assumed about the names that they use.
  void (*on_start)() = nullptr;  // Called once the machine is ready, before the program's first statement.
};

// Makes Ctrl-C raise KeyboardInterrupt. A second one, while the first still waits for a safe point, ends the process.
void catch_interrupts();

// Prepares the machine for vm::run_main or vm::run_interactive.
void start_machine(Application& application, const RunOptions& options, vm::Observer* observer = nullptr);

// The application must be ok(), and have no refusal.
Outcome run_native(Application& application, const RunOptions& options);

// The same with every event from eml:run:start on. A program that has a refusal does not run, and its trace says so.
Outcome run_traced(Application& application, const RunOptions& options, trace::Writer& writer);

// The whole trace of a program that does not compile.
void trace_compile_error(const Application& application, trace::Writer& writer);

// The events that close a trace.
void trace_ending(const Outcome& outcome, trace::Writer& writer);

}  // namespace eml::engine
