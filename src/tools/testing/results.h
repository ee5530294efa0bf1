// What became of tests, and how that is shown.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace eml::testing {

enum class Verdict : uint8_t {
  Passed,
  Failed,  // by an assertion
  Broken,  // by any other exception, or by ending the process
  Skipped,
};

struct TestResult {
  std::string file;
  std::string name;  // Such as "Class::method"; empty for the file itself.
  Verdict verdict = Verdict::Passed;
  double seconds = 0;
  std::string message;  // One line.
  std::string details;
  std::string output;  // Both of its streams.
};

size_t count_of(const std::vector<TestResult>& results, Verdict verdict);

// One line, and for a failure what explains it.
std::string describe(const TestResult& result);
std::string summarise(const std::vector<TestResult>& results);
// A suite for each file. The results of a file are neighbours.
std::string junit_xml(const std::vector<TestResult>& results);

}  // namespace eml::testing
