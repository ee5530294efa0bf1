#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/ref.h"

namespace eml {
struct Program;
}

// How the layers above run a program. There is one machine in a process.
namespace eml::vm {

// Is told what a traced program does; see docs/trace.md. Output comes through rt::Hooks::on_print.
// Values are borrowed. Library modules are never observed.
class Observer {
 public:
  using Values = std::span<const rt::Value>;

  virtual ~Observer() = default;
  virtual void on_def(std::string_view name, std::span<const std::string> parameters, std::string_view temperature) = 0;
  virtual void on_class(std::string_view name, std::span<const std::string> methods) = 0;
  virtual void on_assign(std::string_view name, rt::Value value, bool declares) = 0;
  virtual void on_class_write(std::string_view target, rt::Value value) = 0;
  virtual void on_augment(std::string_view name, std::string_view op, rt::Value value) = 0;
  virtual void on_sum(std::string_view iterator, int64_t count, rt::Value result) = 0;
  virtual void on_call(std::string_view function, Values arguments, std::string_view temperature) = 0;
  virtual void on_return(std::string_view function, rt::Value value) = 0;
  virtual void on_cache_hit(std::string_view function, Values arguments, rt::Value result) = 0;
  virtual void on_cache_miss(std::string_view function, Values arguments) = 0;
  // For the statements that EML 1.0 lacks.
  virtual void on_delete(std::string_view name) = 0;
  virtual void on_import(std::string_view module) = 0;
  virtual void on_yield(std::string_view function, rt::Value value) = 0;
  virtual void on_resume(std::string_view function) = 0;
  // These have no event in the trace format; they let a viewer follow the variables and the call stack.
  virtual void on_bind(std::string_view /*name*/, rt::Value /*value*/) {}  // a for, with, except or match target
  virtual void on_unwind(std::string_view /*function*/) {}                 // an exception leaves a call
};

// A place in a running program.
struct Location {
  std::string file;
  std::string function;  // "<module>" at the top level
  uint32_t line = 0;
  const Program* program = nullptr;
};

// Where the event being observed comes from.
Location observed_location();
// The names of the arguments in the on_call() being observed.
std::span<const std::string> observed_parameters();

struct Options {
  Observer* observer = nullptr;
  int64_t max_steps = 0;  // statements and comprehension items; 0 means no limit
};

// The VM's part of rt::start_runtime(). Call it, and everything below, on the large stack of platform/stack.h.
// To turn the JIT on, call jit::enable() after it. To stop a run, call rt::request(rt::Request::Interrupt).
void start(const Options& options);

// Runs a program as `__main__`, or raises its SyntaxError. On failure the exception is pending: see take_exception().
rt::Status run_main(const Program& program, const std::string& filename, bool is_file);

// Runs one input in a `__main__` that persists, and returns the value of its last statement if that is an
// expression, else None. The program must stay alive.
rt::Ref run_interactive(const Program& program);
// The bound variables of that `__main__`, for completion.
std::vector<std::pair<std::string, rt::Value>> interactive_variables();

// `<function f>` for a function or `<generator object f>` for a generator, with no address; nothing for other values.
std::optional<std::string> describe_without_address(rt::Value value);
bool is_traceback(rt::Value value);

}  // namespace eml::vm
