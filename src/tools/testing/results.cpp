#include "tools/testing/results.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <span>

#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "syntax/encoding.h"

namespace eml::testing {
namespace {

using Results = std::span<const TestResult>;

size_t count_among(Results results, Verdict verdict) {
  return std::ranges::count(results, verdict, &TestResult::verdict);
}

// For text or an attribute. XML cannot hold control characters or invalid UTF-8 in any form.
std::string escaped(std::string_view raw, bool is_attribute = false) {
  const std::string text = without_surrogates(Json::parse(Json(raw).dump())->as_string());
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    const std::string_view rest = std::string_view(text).substr(i);
    const auto byte = static_cast<unsigned char>(rest[0]);
    const bool is_space = byte == '\n' || byte == '\t';
    if (rest.starts_with("\xEF\xBF\xBE") || rest.starts_with("\xEF\xBF\xBF")) {
      out += "\uFFFD";
      i += 2;
    } else if (byte == '<' || byte == '>' || byte == '&' || byte == '"' || byte == '\r' || (is_space && is_attribute)) {
      append(out, "&#", std::to_string(byte), ';');
    } else if (byte < ' ' && !is_space) {
      out += "\uFFFD";
    } else {
      out += rest[0];
    }
  }
  return out;
}

std::string attribute(std::string_view name, std::string_view value) {
  return " " + std::string(name) + "=\"" + escaped(value, true) + "\"";
}

std::string time_attribute(double seconds) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.3f", seconds);
  return attribute("time", digits.data());
}

std::string totals(Results results) {
  double seconds = 0;
  for (const TestResult& result : results) seconds += result.seconds;
  return attribute("tests", std::to_string(results.size())) +
         attribute("failures", std::to_string(count_among(results, Verdict::Failed))) +
         attribute("errors", std::to_string(count_among(results, Verdict::Broken))) +
         attribute("skipped", std::to_string(count_among(results, Verdict::Skipped))) + time_attribute(seconds);
}

std::string test_case(const TestResult& result) {
  // Viewers group cases by a dotted class name.
  std::string group = replaced(result.file.substr(0, result.file.rfind('.')), '/', ".");
  group.erase(0, group.find_first_not_of('.'));
  std::string name = result.name.empty() ? base_name(result.file) : result.name;
  if (const size_t colons = name.find("::"); colons != std::string::npos) {
    append(group, '.', name.substr(0, colons));
    name.erase(0, colons + 2);
  }
  std::string out = "    <testcase" + attribute("classname", group) + attribute("name", name) +
                    attribute("file", result.file) + time_attribute(result.seconds);
  if (result.verdict == Verdict::Passed) return out + "/>\n";
  const char* tag = result.verdict == Verdict::Failed   ? "failure"
                    : result.verdict == Verdict::Broken ? "error"
                                                        : "skipped";
  append(out, ">\n      <", tag, attribute("message", result.message), '>', escaped(result.details), "</", tag, ">\n");
  if (!result.output.empty()) append(out, "      <system-out>", escaped(result.output), "</system-out>\n");
  return out + "    </testcase>\n";
}

}  // namespace

size_t count_of(const std::vector<TestResult>& results, Verdict verdict) { return count_among(results, verdict); }

std::string describe(const TestResult& result) {
  const std::string title = result.file + (result.name.empty() ? "" : "::" + result.name);
  if (result.verdict == Verdict::Passed) return "  PASS " + title + "\n";
  if (result.verdict == Verdict::Skipped)
    return "  SKIP " + title + (result.message.empty() ? "" : " (" + result.message + ")") + "\n";
  std::string out = "  FAIL " + title + "\n" + indented(result.details, "    ");
  if (!result.output.empty()) append(out, "    its output:\n", indented(result.output, "      "));
  return out;
}

std::string summarise(const std::vector<TestResult>& results) {
  const size_t passed = count_of(results, Verdict::Passed);
  const size_t skipped = count_of(results, Verdict::Skipped);
  return std::to_string(passed) + " passed, " + std::to_string(results.size() - passed - skipped) + " failed, " +
         (skipped == 0 ? "" : std::to_string(skipped) + " skipped, ") + std::to_string(results.size()) + " total\n";
}

std::string junit_xml(const std::vector<TestResult>& results) {
  std::string out = "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites" + totals(results) + ">\n";
  for (auto first = results.begin(); first != results.end();) {
    const auto last =
        std::find_if(first, results.end(), [&](const TestResult& each) { return each.file != first->file; });
    append(out, "  <testsuite", attribute("name", first->file), totals({first, last}), ">\n");
    for (; first != last; ++first) out += test_case(*first);
    out += "  </testsuite>\n";
  }
  return out + "</testsuites>\n";
}

}  // namespace eml::testing
