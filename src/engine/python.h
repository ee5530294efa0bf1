// Hands a whole program to Python, leaving nothing beside it. Python's tracebacks show the EML files and lines.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/application.h"
#include "engine/python_survey.h"
#include "platform/process.h"

namespace eml::engine {

// The Python that suits what the program's own files import, and `module` too unless that is empty.
std::optional<Python> find_python(Application& application, const std::string& module = "");
// What to tell someone for whom find_python() found nothing.
std::string no_python_message();
// A line for standard error if its answers may differ from ours and the user did not choose it; else empty.
std::string version_notice(const Python& python);

// What the launcher needs of a module: its source, its translation, and the source line of each translated line.
std::string translation_record(const Program& program);

// Becomes `python` running the application, so its streams, status and signals are the caller's. Throws Failure.
[[noreturn]] void become_python(const Python& python, Application& application,
                                const std::vector<std::string>& arguments = {});

// The same in a child process whose output is captured.
ChildResult run_in_python(const Python& python, Application& application, const std::vector<std::string>& arguments,
                          const ChildOptions& options = {});

}  // namespace eml::engine
