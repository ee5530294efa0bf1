#pragma once

#include <string>
#include <vector>

namespace eml::rt {

// What Python's command line and its PYTHON* variables ask for. `sys.flags` shows most of it.
struct InterpreterSettings {
  int optimize = 0;
  int verbose = 0;
  int bytes_warning = 0;
  int max_str_digits = -1;  // unless it is set
  bool inspect = false;
  bool quiet = false;
  bool isolated = false;
  bool ignore_environment = false;
  bool safe_path = false;
  bool no_site = false;
  bool no_user_site = false;
  bool dont_write_bytecode = false;
  bool dev_mode = false;
  bool utf8_mode = false;
  bool warn_default_encoding = false;
  bool is_unbuffered = false;
  std::string stream_encoding;  // as PYTHONIOENCODING gives it
  std::vector<std::string> warning_options;
  std::vector<std::string> x_options;
  std::vector<std::string> original_arguments;
  std::string (*find_executable)() = nullptr;  // sys.executable
};

// Those of the run under way.
const InterpreterSettings& interpreter_settings();

}  // namespace eml::rt
