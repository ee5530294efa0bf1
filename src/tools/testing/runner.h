// Finds test files, and runs each in a process of its own with embedded/python/run_tests.py.
#pragma once

#include <string>
#include <vector>

#include "base/failure.h"
#include "base/function_ref.h"
#include "tools/testing/results.h"

namespace eml::testing {

// Each file among `paths`, and each test_*.eml and test_*.py below each folder, once. What cannot be read goes to
// `fail`.
std::vector<std::string> find_test_files(const std::vector<std::string>& paths, FunctionRef<void(const Failure&)> fail);

struct RunnerOptions {
  std::string keywords;  // What `-k` gives.
  std::string engine = "auto";
};

// Reports each result as it comes. Throws Failure if the keywords are no expression.
void run_test_file(const std::string& path, const RunnerOptions& options, FunctionRef<void(TestResult)> report);

}  // namespace eml::testing
