// Hands a whole program to Python, leaving nothing on disk. Python's tracebacks show the EML files and lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "engine/application.h"

namespace eml::engine {

// EML_PYTHON if it is set, else python3 or python: the first that answers --version.
std::optional<std::string> find_python();
// What to tell someone for whom find_python() found nothing.
std::string no_python_message();

// Becomes `python` running the application, so its streams, status and signals are the caller's. Throws Failure.
[[noreturn]] void become_python(const std::string& python, const Application& application,
                                const std::vector<std::string>& arguments = {});

// The same in a child process whose output is captured.
ChildResult run_in_python(const std::string& python, const Application& application, const ChildOptions& options = {});

}  // namespace eml::engine
