#include "engine/python_survey.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/embedded.h"
#include "base/files.h"
#include "base/split.h"
#include "base/storage/disk_cache.h"
#include "base/storage/mount.h"
#include "base/text.h"
#include "engine/application.h"
#include "engine/environment.h"
#include "platform/process.h"

// A report is what embedded/python/survey.py prints. In the cache it follows a hash of the times of its folders.
namespace eml::engine {
namespace {

constexpr double kSurveySeconds = 20;

std::string time_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return "-";
  return std::to_string(status.st_mtim.tv_sec) + "." + std::to_string(status.st_mtim.tv_nsec) + " ";
}

std::optional<std::string> locate(const std::string& command) {
  const auto runs = [](const std::string& path) { return access(path.c_str(), X_OK) == 0 && is_regular_file(path); };
  if (command.find('/') != std::string::npos) return runs(command) ? std::optional(command) : std::nullopt;
  for (const std::string_view folder : split(variable("PATH"), ":")) {
    if (std::string path = join_path(folder.empty() ? "." : folder, command); runs(path)) return path;
  }
  return std::nullopt;
}

std::vector<std::string_view> values_in(std::string_view report, std::string_view key) {
  std::vector<std::string_view> values;
  for (const std::string_view line : split(report, "\n")) {
    if (line.starts_with(key)) values.push_back(line.substr(key.size()));
  }
  return values;
}

std::string state_of_folders(std::string_view report) {
  std::string times;
  for (const std::string_view folder : values_in(report, "folder ")) times += time_of(std::string(folder));
  return hash_content(times).hex();
}

bool says(std::string_view report, std::string_view verdict, const std::string& name) {
  return report.find("\n" + std::string(verdict) + " " + name + "\n") != std::string_view::npos;
}

bool has_module(std::string_view report, const WantedModule& module) {
  return says(report, "installed", module.name) || (module.may_be_standard && says(report, "standard", module.name));
}

// Nothing if it does not run.
std::optional<std::string> survey(const std::string& path, const std::vector<WantedModule>& modules) {
  const std::string_view script = *find_embedded("python/survey.py");
  std::string key = absolute_path(path);
  for (const char* name : {"PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYENV_VERSION", "HOME"})
    append(key, '\n', variable(name));
  if (!variable("PYTHONPATH").empty()) key += absolute_path(".");
  const CacheEntry entry("pythons", key, hash_content(time_of(path) + std::string(script)));
  std::string known = entry.read().value_or("");
  if (!known.starts_with(state_of_folders(known))) known.clear();

  std::vector<std::string> command{path, "-B", "-c", std::string(script)};
  const size_t fixed_words = command.size();
  for (const WantedModule& module : modules) {
    if (!says(known, "installed", module.name) && !says(known, "standard", module.name) &&
        !says(known, "missing", module.name))
      command.push_back(module.name);
  }
  if (!known.empty() && command.size() == fixed_words) return known;
  const ChildResult result = run_program(command, {.seconds = kSurveySeconds});
  if (result.status != 0 || values_in(result.output, "version ").empty()) return std::nullopt;
  if (known.empty()) {
    known = state_of_folders(result.output) + "\n" + result.output;
  } else {
    known += result.output.substr(result.output.find('\n', result.output.rfind("\nversion ") + 1) + 1);
  }
  entry.write(known);
  return known;
}

// Calls `bool visit(path, report)` for each Python that runs, for as long as that returns true.
template <class Visit>
void for_each_python(Application& application, const std::vector<WantedModule>& modules, Visit visit) {
  if (is_mounted()) return;  // Python could not read a built program's files.
  std::vector<std::string> commands{std::string(variable("EML_PYTHON"))};
  if (commands.front().empty()) {
    commands = {"python3.14", "python3", "python"};
    if (const std::string& environment = application.search_path().environment; !environment.empty())
      commands.insert(commands.begin(), environment + "/bin/python");
  }
  std::vector<std::string> seen;
  for (const std::string& command : commands) {
    const std::optional<std::string> path = locate(command);
    if (!path) continue;
    // An environment's Python is a link too, but has other packages than its target.
    std::string identity = directory_name(*path) + real_path(*path);
    if (std::find(seen.begin(), seen.end(), identity) != seen.end()) continue;
    seen.push_back(std::move(identity));
    try {
      if (const auto report = survey(*path, modules); report && !visit(*path, *report)) return;
    } catch (const Failure&) {
      continue;  // No process could be started, and this may be under a running program.
    }
  }
}

}  // namespace

std::optional<Python> best_python(Application& application, const std::vector<WantedModule>& modules) {
  std::optional<Python> best;
  size_t best_score = 0;
  for_each_python(application, modules, [&](const std::string& path, const std::string& report) {
    const Python python{path, std::string(values_in(report, "version ").back()), !variable("EML_PYTHON").empty()};
    const auto found = std::count_if(modules.begin(), modules.end(),
                                     [&](const WantedModule& module) { return has_module(report, module); });
    if (const size_t score = 2 * found + python.is_current(); !best || score > best_score) {
      best = python;
      best_score = score;
    }
    return best_score <= 2 * modules.size();
  });
  return best;
}

std::vector<std::string> python_only_modules(Application& application, const std::vector<WantedModule>& modules) {
  std::vector<std::string> names;
  if (modules.empty()) return names;
  for_each_python(application, modules, [&](const std::string& /*path*/, const std::string& report) {
    for (const WantedModule& module : modules) {
      if (has_module(report, module)) names.push_back(module.name);
    }
    return names.empty();
  });
  return names;
}

}  // namespace eml::engine
