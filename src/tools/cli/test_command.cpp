// `eml test`, which runs the tests in files.
#include <optional>

#include "base/files.h"
#include "tools/cli/source_commands.h"
#include "tools/testing/runner.h"

namespace eml::cli {
namespace {

int run_tests(const Arguments& arguments) {
  const std::optional<std::string> junit = arguments.value("junit");
  if (junit) refuse_to_write_over_source("junit", *junit, arguments.file());
  bool was_all_read = true;
  const std::vector<std::string> files = testing::find_test_files(arguments.operands, [&](const Failure& failure) {
    write_standard_error(std::string("eml: ") + failure.what() + "\n");
    was_all_read = false;
  });
  const testing::RunnerOptions options{arguments.value("keyword").value_or(""),
                                       arguments.value("engine").value_or("auto")};
  std::vector<testing::TestResult> results;
  for (const std::string& file : files) {
    testing::run_test_file(file, options, [&](testing::TestResult result) {
      write_standard_output(testing::describe(result));
      results.push_back(std::move(result));
    });
  }
  write_standard_output("\n" + testing::summarise(results));
  if (junit) write_file(*junit, testing::junit_xml(results));
  const size_t ran = results.size() - count_of(results, testing::Verdict::Skipped);
  if (files.empty()) throw Failure("no test ran: there is no test_*.eml or test_*.py");
  if (ran == 0)
    throw Failure(results.empty() && arguments.has("keyword") ? "no test ran: none matches -k" : "no test ran");
  return was_all_read && count_of(results, testing::Verdict::Passed) == ran ? 0 : 1;
}

}  // namespace

int test_command(const Arguments& arguments) {
  const bool has_paths = !arguments.operands.empty();
  for (const auto& [flag, value] : arguments.flags) {
    if ((flag == "dir" || flag == "update") == has_paths)
      throw Failure("--" + std::string(flag) +
                    (has_paths ? " is for fixtures, so it cannot go with a PATH" : " needs a PATH"));
  }
  return has_paths ? run_tests(arguments) : compare_fixtures(arguments);
}

}  // namespace eml::cli
