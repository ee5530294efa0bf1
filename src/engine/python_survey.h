// Which Pythons are installed, and which modules each can find. Answers are cached until its folders change.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace eml::engine {

class Application;

struct WantedModule {
  std::string name;  // a top-level one
  // Whether it counts if an older Python has it in its library, as it does not for an import that is only tried.
  bool may_be_standard = false;
};

struct Python {
  std::string command;
  std::string version;    // such as "3.11.2"
  bool is_named = false;  // by EML_PYTHON

  bool is_current() const { return version.starts_with("3.14."); }
};

// EML_PYTHON if it is set. Otherwise the environment's, python3.14, python3 or python: the one that has the most of
// these modules, and of those a 3.14. Nothing if none runs.
std::optional<Python> best_python(Application& application, const std::vector<WantedModule>& modules);

// The names of those modules that any of these Pythons can find.
std::vector<std::string> python_only_modules(Application& application, const std::vector<WantedModule>& modules);

}  // namespace eml::engine
