#pragma once

#include <string>
#include <string_view>

#include "base/source.h"
#include "runtime/core/ref.h"

namespace eml {
struct Program;
}

// Compiling and running code. A code object needs neither its Program nor its source afterwards.
namespace eml::vm {

enum class CompileMode : uint8_t {
  Module,      // returns None
  Expression,  // returns the value of its last statement, if that is an expression: eval() and the REPL
  Single,      // gives the value of each expression statement to sys.displayhook
};

struct CompileOptions {
  CompileMode mode = CompileMode::Module;
  int optimize = 0;           // 1 drops assertions, and 2 docstrings too
  uint32_t future_flags = 0;  // as in co_flags, beside those that the program imports
  bool allows_await = false;  // at the top level, which then makes the code a coroutine's
  // The user's own code: it gets the extra instructions for a trace or profile, if there is one.
  bool is_observed = false;
  bool counts_steps = true;  // if the run has a step limit
  bool is_hidden = false;    // it stands for CPython's C, so its frames never show
};

// The program is free of errors. Its source's name becomes co_filename.
rt::Ref compile_program(const Program& program, const CompileOptions& options = {});
// Raises SyntaxError for the first error.
rt::Ref compile_source(Source source, Dialect dialect, const CompileOptions& options = {});
// Whether code compiled with these options now would have extra instructions, and so must not be cached.
bool is_instrumented(const CompileOptions& options);

// `globals` is a dict. `locals` is any mapping, or absent to use the globals. `cells` are for its free variables.
rt::Ref evaluate_code(rt::Value code, rt::Value globals, rt::Value locals = rt::Value::absent(),
                      const rt::Value* cells = nullptr);

// The form is this build's own, and is trusted: check that the bytes are whole and ours before reading them.
std::string serialize_code(rt::Value code);
// Each function's body is decoded when it is first needed. The bytes last as long as `owner`, or for good if that is
// absent. `filename`, unless absent, replaces the stored one.
rt::Ref deserialize_code(std::string_view bytes, rt::Value owner, rt::Value filename = rt::Value::absent());

// Of the innermost frame that programs can see: its globals (borrowed), or absent if there is none; and locals().
rt::Value current_globals();
rt::Ref current_locals();
// Its future flags, which exec() and compile() inherit.
uint32_t current_future_flags();
// The frame object `depth` calls out, or None if the stack is not that deep.
rt::Ref frame_at(int64_t depth);

// Where a frame is, without making its object. `globals` is absent if the stack is not that deep.
struct CallerPlace {
  rt::Value globals;  // these are borrowed
  rt::Value filename;
  uint32_t line = 0;
};
CallerPlace caller_place(int64_t depth);

// Sets the runtime's hooks into the VM, and finds the builtins that have quicker forms in rt::default_builtins().
void attach_to_runtime();

}  // namespace eml::vm
