// Runs a program on the native machine. Everything here must be called on the large stack of platform/stack.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "engine/application.h"
#include "engine/outcome.h"
#include "jit/jit.h"
#include "library/host.h"
#include "trace/writer.h"
#include "vm/machine.h"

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
  std::string* folded_stacks = nullptr;  // Receives the profile's call stacks.
  bool wants_value = false;              // See Outcome::value.
  bool dumps_ir = false;
  Reporting reporting = Reporting::AsText;
  // Called at a gap that comes before anything irreversible, with what is lacking. It returns if it cannot start again.
  const FunctionRef<void(const std::string& construct)>* restart = nullptr;
  void (*on_start)() = nullptr;  // Called once the machine is ready, before the program's first statement.
};

// Python source as UTF-8, by the encoding that its first lines declare. It starts the machine. Throws Failure.
Source in_declared_encoding(const Source& source);

// Prepares the machine for vm::run_main or vm::run_interactive.
void start_machine(Application& application, const RunOptions& options, vm::Observer* observer = nullptr);

// The application must be ok(), and have no refusal.
Outcome run_native(Application& application, const RunOptions& options);

// How a program that needs Python ends without starting, if it does need it.
std::optional<Outcome> refused_outcome(Application& application);

// As run_native, with every event from eml:run:start on. A program that has a refusal does not run, and its trace says
// so.
Outcome run_traced(Application& application, const RunOptions& options, trace::Writer& writer);

// The whole trace of a program that does not compile.
void trace_compile_error(const Application& application, trace::Writer& writer);

// The events that close a trace.
void trace_ending(const Outcome& outcome, trace::Writer& writer);

}  // namespace eml::engine
