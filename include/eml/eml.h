// Translate, run and trace EML from C++17 or later. Link the CMake target eml::eml.
//
// The functions may be called from any thread. A process has one machine, so runs take turns.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace eml {
inline namespace v1 {

struct Message {
  std::string code;  // Such as "E_PARSE". Errors start with "E_" and warnings with "W_".
  std::string text;
  std::uint32_t line = 0;  // Both count from 1.
  std::uint32_t column = 0;
};

struct Translated {
  bool ok = false;
  std::string text;
  std::vector<Message> messages;
};

// EML to Python.
Translated translate(std::string_view source);
// Python to EML.
Translated translate_python(std::string_view source);

struct Settings {
  std::string name = "program.eml";    // Shown in tracebacks. A name that ends in ".py" makes the source Python.
  std::vector<std::string> arguments;  // sys.argv[1:]
  std::string module_folder;           // Where `import` looks. Empty means only the bundled modules.
  bool allow_files = false;            // Whether open() works.
  std::int64_t max_steps = 0;          // 0 means no limit.
  bool deterministic = false;          // Fixes the timestamps of a trace.
};

// The program reads an empty standard input. One that needs Python is not run.
struct Execution {
  bool ok = false;
  int status = 1;  // What `eml run` would exit with.
  std::string output;
  std::string errors;  // What `eml run` would write to standard error, such as a traceback.
  std::vector<Message> messages;
  std::string events;  // From trace_run() only: eml-trace-v1, as JSON lines.
};

Execution run(std::string_view source, const Settings& settings = {});
Execution trace_run(std::string_view source, const Settings& settings = {});

}  // namespace v1
}  // namespace eml
