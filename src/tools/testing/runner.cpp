#include "tools/testing/runner.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <unordered_set>

#include "base/embedded.h"
#include "base/files.h"
#include "base/json.h"
#include "base/storage/folders.h"
#include "base/text.h"
#include "engine/choice.h"
#include "engine/environment.h"
#include "engine/native.h"
#include "engine/project_layout.h"
#include "engine/python.h"

namespace eml::testing {
namespace {

// The runner's records share a stream with the tests' output, which so falls between those of the test that wrote it.
constexpr std::string_view kRecordStart{"\0eml-test ", 10};
constexpr size_t kKeptOutput = 64 << 10;

bool is_test_file(const std::string& path) {
  const std::string stem = stem_of(path);
  return stem.starts_with("test_") && stem.find('.') == std::string::npos && engine::is_source_name(path) &&
         is_regular_file(path);
}

struct Placement {
  std::string module;                // its dotted name
  std::vector<std::string> folders;  // where its imports are looked for
};

Placement place(const std::string& path) {
  std::string folder = real_path(directory_name(path));
  Placement placement{.module = stem_of(path)};
  while (folder != "/" && engine::is_package(folder)) {
    placement.module.insert(0, base_name(folder) + ".");
    folder = directory_name(folder);
  }
  placement.folders.push_back(folder);
  // What holds a folder of tests is the project, wherever the command is given.
  for (std::string outer = folder; outer != "/"; outer = directory_name(outer)) {
    if (base_name(outer) != "tests" && base_name(outer) != "test") continue;
    placement.folders.push_back(directory_name(outer));
    break;
  }
  placement.folders.push_back(absolute_path("."));
  return placement;
}

void put_on_search_path(const std::vector<std::string>& folders) {
  std::string all;
  for (const std::string& folder : folders) append(all, all.empty() ? "" : ":", folder);
  if (const std::string_view others = engine::variable("PYTHONPATH"); !others.empty()) append(all, ':', others);
  setenv("PYTHONPATH", all.c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
}

std::optional<engine::Python> python_for(engine::Application& tests, const std::string& choice) {
  if (choice == "native") return std::nullopt;
  const auto refusal = engine::find_need_for_python(tests);
  if (!refusal && choice == "auto") return std::nullopt;
  auto python = engine::find_python(tests, refusal ? refusal->module : "");
  if (!python && choice == "python") throw Failure(engine::no_python_message());
  return python;
}

// In the child. `done` names the tests that an earlier child has begun.
int run_in_child(const std::string& path, const RunnerOptions& options, const std::vector<std::string>& done) {
  dup2(STDOUT_FILENO, STDERR_FILENO);
  const Placement placement = place(path);
  put_on_search_path(placement.folders);
  engine::Application tests = engine::Application::load(path);
  if (!tests.ok()) throw Failure(tests.render_diagnostics(false));
  const Program& program = tests.main();
  const Descriptor job = memory_file(Json::object({{"path", path},
                                                   {"module", placement.module},
                                                   {"keywords", options.keywords},
                                                   {"done", done},
                                                   {"translation", engine::translation_record(program)}})
                                         .dump());
  fcntl(job.number(), F_SETFD, 0);
  const std::vector<std::string> arguments{std::to_string(job.number())};
  auto runner = engine::Application::prepare(engine::Start::Command, std::string(*find_embedded("python/run_tests.py")),
                                             Dialect::Python, {.safe_path = true}, false);
  if (const auto python = python_for(tests, options.engine)) engine::become_python(*python, runner, arguments);
  const engine::Outcome outcome =
      engine::run_native(runner, {.host = {.arguments = arguments}, .jit = engine::jit_mode()});
  write_standard_error(outcome.ending == engine::Ending::Gap ? outcome.message + "; use --engine=python\n"
                                                             : outcome.report);
  return outcome.status;
}

Verdict verdict_named(const std::string& name) {
  if (name == "passed") return Verdict::Passed;
  if (name == "skipped") return Verdict::Skipped;
  return name == "failed" ? Verdict::Failed : Verdict::Broken;
}

// Turns what one child writes into results.
class RecordReader final : public ChildListener {
 public:
  RecordReader(const std::string& path, std::vector<std::string>& begun, FunctionRef<void(TestResult)> report)
      : path_(path), begun_(begun), report_(report) {}

  void on_output(ChildResult& so_far) override {
    std::string_view rest = so_far.output;
    for (size_t start = 0; (start = rest.find(kRecordStart)) != std::string_view::npos;) {
      keep(rest.substr(0, start));
      rest.remove_prefix(start);
      const size_t end = rest.find('\n');
      if (end == std::string_view::npos) break;
      obey(Json::parse(rest.substr(kRecordStart.size(), end - kRecordStart.size())).value_or(nullptr));
      rest.remove_prefix(end + 1);
    }
    // The last few bytes may be the start of a record.
    const size_t plain = rest.starts_with(kRecordStart) ? 0 : rest.size() - std::min(rest.size(), kRecordStart.size());
    keep(rest.substr(0, plain));
    so_far.output = std::string(rest.substr(plain));
  }

  // Returns whether a test ended the process, so that those after it have still to run.
  bool finish(const ChildResult& child) {
    if (is_finished_) return false;
    keep(child.output);
    const std::string ending = child.signal != 0 ? std::string("was ended by a signal: ") + strsignal(child.signal)
                                                 : "ended with status " + std::to_string(child.status);
    TestResult result{.file = path_, .name = running_, .verdict = Verdict::Broken, .message = "the process " + ending};
    if (has_started_) {
      result.details = result.message;
      result.output = output_;
    } else {
      result.message = "its tests could not be started";
      result.details = output_.empty() ? "the process " + ending : output_;
    }
    report_(std::move(result));
    return !running_.empty();
  }

 private:
  void keep(std::string_view text) {
    output_ += text;
    if (output_.size() > 2 * kKeptOutput) output_.replace(0, output_.size() - kKeptOutput, "[...]");
  }

  void obey(const Json& record) {
    const std::string& event = record["event"].as_string();
    has_started_ = true;
    if (event == "misuse") throw Failure(record["message"].as_string());
    is_finished_ |= event == "finish";
    if (event == "begin") {
      running_ = begun_.emplace_back(record["name"].as_string());
      output_.clear();
    } else if (event == "result") {
      running_.clear();
      TestResult result{path_,
                        record["name"].as_string(),
                        verdict_named(record["verdict"].as_string()),
                        record["seconds"].as_double(),
                        record["message"].as_string(),
                        record["details"].as_string(),
                        std::exchange(output_, "")};
      if (result.verdict == Verdict::Passed) result.output = {};
      report_(std::move(result));
    }
  }

  const std::string& path_;
  std::vector<std::string>& begun_;
  FunctionRef<void(TestResult)> report_;
  std::string running_;
  std::string output_;
  bool has_started_ = false;
  bool is_finished_ = false;
};

}  // namespace

std::vector<std::string> find_test_files(const std::vector<std::string>& paths,
                                         FunctionRef<void(const Failure&)> fail) {
  std::vector<std::string> files;
  std::unordered_set<std::string> seen;
  const auto add = [&](const std::string& path) {
    if (seen.insert(real_path(path)).second) files.push_back(path.starts_with("./") ? path.substr(2) : path);
  };
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (!is_folder && is_test_file(path)) add(path);
    return is_folder && !engine::holds_installed_packages(path);
  };
  for (const std::string& path : paths) {
    if (is_directory(path)) {
      walk_folder(path, visit, fail);
    } else if (access(path.c_str(), R_OK) == 0) {
      add(path);
    } else {
      fail(Failure("cannot read " + path, errno));
    }
  }
  return files;
}

void run_test_file(const std::string& path, const RunnerOptions& options, FunctionRef<void(TestResult)> report) {
  std::vector<std::string> begun;
  const auto body = [&] {
    try {
      return run_in_child(path, options, begun);
    } catch (const Failure& failure) {
      write_standard_error(failure.what());
      return 1;
    }
  };
  for (bool has_more = true; has_more;) {
    RecordReader reader(path, begun, report);
    has_more = reader.finish(run_child(body, {.listener = &reader}));
  }
}

}  // namespace eml::testing
