// `eml test` with no PATH: each NAME.eml of a folder against NAME.expected.py and NAME.out.
#include <optional>
#include "base/files.h"
#include "base/text.h"
#include "engine/application.h"
#include "platform/payload.h"
#include "platform/process.h"
#include "syntax/encoding.h"
#include "tools/cli/source_commands.h"

namespace eml::cli {
namespace {

constexpr int kSecondsPerTest = 60;
constexpr std::size_t kOutputPerTest = std::size_t{256} << 20;

// No trailing blanks, no two blank lines together, and none at either end.
std::string tidied(const Source& source) {
  std::string text;
  bool has_gap = false;
  for (std::uint32_t number = 1; number <= source.line_count(); ++number) {
    std::string_view line = source.line_text(number);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) text += (has_gap && !text.empty() ? "\n" : "") + std::string(line) + "\n";
    has_gap = line.empty();
  }
  return text;
}

class TestCase {
 public:
  TestCase(const std::string& path, bool updates)
      : path_(path), stem_(path.substr(0, path.size() - 4)), updates_(updates) {}

  bool has_expectations() const { return path_exists(stem_ + ".expected.py") || path_exists(stem_ + ".out"); }

  bool passes() {
    const Source source = engine::read_source(path_);
    const Translation python = transpile(source);
    if (!python.ok()) return show(source, python.diagnostics);
    const bool translates = compare(".expected.py", python.text, tidied);
    if (!path_exists(stem_ + ".out")) return translates;
    const std::optional<std::string> output = run();
    return output && compare(".out", *output, [](const Source& text) { return text.text(); }) && translates;
  }

  std::string details;

 private:
  std::optional<std::string> run() {
    ChildResult result = run_program({own_executable(), "run", path_.starts_with('-') ? "./" + path_ : path_},
                                     {.seconds = kSecondsPerTest, .max_output = kOutputPerTest});
    if (result.status == 0) return std::move(result.output);
    details += result.timed_out ? "    it did not end within " + std::to_string(kSecondsPerTest) + " seconds\n"
               : result.flooded ? "    it wrote too much\n"
                                : "    it ended with status " + std::to_string(result.status) + "\n" +
                                      indented(result.errors, "      ");
    return std::nullopt;
  }

  bool compare(const std::string& suffix, const std::string& actual, std::string (*normalise)(const Source&)) {
    const std::string path = stem_ + suffix;
    if (!path_exists(path)) return true;
    const std::string expected = normalise(Source(path, read_file(path)));
    if (expected == normalise(Source(path, actual))) return true;
    if (updates_) {
      write_file(path, actual);
      details += "    updated " + path + "\n";
    } else if (const auto fault = encoding_fault(expected); fault && !encoding_fault(actual)) {
      details += "    " + base_name(path) + ": " + fault->message + "\n";
    } else {
      details += "    expected (" + base_name(path) + "):\n" + indented(expected, "      ") + "    actual:\n" +
                 indented(actual, "      ");
    }
    return updates_;
  }

  std::string path_;
  std::string stem_;
  bool updates_;
};

}  // namespace

int compare_fixtures(const Arguments& arguments) {
  const std::string folder = arguments.value("dir").value_or("tests/fixtures");
  int total = 0;
  int passed = 0;
  for (const std::string& name : list_directory(folder)) {
    const std::string path = join_path(folder, name);
    if (!name.ends_with(".eml") || is_directory(path)) continue;
    TestCase test(path, arguments.has("update"));
    if (!test.has_expectations()) {
      write_standard_error("  SKIP " + stem_of(name) + " (it has no .expected.py or .out)\n");
      continue;
    }
    const bool ok = for_each_file({path}, [&](const std::string&) { return test.passes(); }) == 0;
    ++total;
    passed += ok ? 1 : 0;
    write_standard_output((ok ? "  PASS " : "  FAIL ") + stem_of(name) + "\n" + test.details);
  }
  write_standard_output("\n" + std::to_string(passed) + " passed, " + std::to_string(total - passed) + " failed, " +
                        std::to_string(total) + " total\n");
  return passed == total ? 0 : 1;
}

}  // namespace eml::cli
