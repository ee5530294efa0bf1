// What a run takes from its surroundings: the PYTHON* variables, and the packages of a virtual or conda environment.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "library/interpreter/settings.h"
#include "vm/import/options.h"

namespace eml::engine {

// Empty if it is not set.
std::string_view variable(const char* name);

// Adds what the variables ask for, unless the settings say to ignore them, and what `-X` options imply. Throws Failure.
void complete_settings(rt::InterpreterSettings& settings);

// The active environment, or else the nearest to `folder`; empty if there is none.
std::string find_environment(const std::string& folder);

// sys.path, in Python's order. `first` is the program's folder, or "" for the working one.
vm::SearchPath make_search_path(const std::optional<std::string>& first, const rt::InterpreterSettings& settings);

// A path by which this binary takes Python's arguments; empty if the system does not say where it is.
std::string python_command_path();
// Whether a process's first argument is such a path.
bool is_python_command(std::string_view path);

}  // namespace eml::engine
