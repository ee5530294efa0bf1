#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/ref.h"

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

// A place in a running program. The views last as long as the process.
struct Location {
  std::string_view file;
  std::string_view function;  // "<module>" at the top level
  uint32_t line = 0;
  const Program* program = nullptr;
};

// Where the event being observed comes from.
Location observed_location();
// The names of the arguments in the on_call() being observed.
std::span<const std::string> observed_parameters();

// Finds what `import name` means, apart from native modules.
class ModuleFinder {
 public:
  struct Found {
    const Program* program = nullptr;  // null if there is none; free of errors, and alive as long as the machine
    bool is_library = false;           // kept out of traces and tracebacks
  };

  virtual ~ModuleFinder() = default;
  virtual Found find(std::string_view name) = 0;
};

struct Options {
  ModuleFinder* modules = nullptr;
  Observer* observer = nullptr;
  int64_t max_steps = 0;  // statements and comprehension items; 0 means no limit
  // Whether any module of the program mentions `__dict__` or `vars`.
  bool instances_use_dicts = false;
};

// Starts afresh, forgetting imported modules. Call it, and everything below, on the large stack of base/stack.h.
// To turn the JIT on, call jit::enable() after it. To stop a run, call rt::request(rt::Request::Interrupt).
void start(const Options& options);

// Runs a program as `__main__`. On failure the exception is pending: see rt::take_exception().
// The caller has refused what the compiler lacks: async forms, `except*`, t-strings, `type` statements, type
// parameters, dotted or relative imports and `metaclass=`. Any that remain are a rt::native_gap.
rt::Status run_main(const Program& program);
// Closes suspended generators, as Python does on exit.
void finish();

// Runs one input in a `__main__` that persists, and returns the value of its last statement if that is an
// expression, else None. The program must stay alive.
rt::Ref run_interactive(const Program& program);
// The bound variables of that `__main__`, for completion.
std::vector<std::pair<std::string, rt::Value>> interactive_variables();

// Where an exception has been, outermost call first, without the library's frames.
std::vector<Location> traceback_of(rt::Value exception);

// `<function f>` for a function or `<generator object f>` for a generator, with no address; nothing for other values.
std::optional<std::string> describe_without_address(rt::Value value);
bool is_traceback(rt::Value value);

}  // namespace eml::vm
