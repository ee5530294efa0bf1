#include "engine/environment.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/files.h"
#include "base/source.h"
#include "base/split.h"
#include "base/storage/disk_cache.h"
#include "base/storage/mount.h"
#include "base/text.h"
#include "engine/built_program.h"
#include "engine/project_layout.h"
#include "platform/payload.h"

namespace eml::engine {
namespace {

constexpr std::string_view kPythonCommand = "eml-python";
// Where no link of that name can be made, this before the binary's own name stands for it.
constexpr std::string_view kDetour = "/./././";

std::optional<int> whole_number(std::string_view text) {
  int number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size() || number < 0) return std::nullopt;
  return number;
}

// As Python reads a variable that counts: unset is 0, and anything but a number is 1.
int level_of(const char* name) { return variable(name).empty() ? 0 : whole_number(variable(name)).value_or(1); }

int digit_limit(std::string_view text, const std::string& origin) {
  const std::optional<int> digits = whole_number(text);
  if (!digits || (*digits != 0 && *digits < 640))
    throw Failure(origin + ": invalid limit; must be >= 640 or 0 for unlimited.");
  return *digits;
}

void read_variables(rt::InterpreterSettings& settings) {
  settings.optimize = std::max(settings.optimize, level_of("PYTHONOPTIMIZE"));
  settings.is_unbuffered |= level_of("PYTHONUNBUFFERED") != 0;
  settings.dont_write_bytecode |= level_of("PYTHONDONTWRITEBYTECODE") != 0;
  settings.no_user_site |= level_of("PYTHONNOUSERSITE") != 0;
  settings.utf8_mode |= level_of("PYTHONUTF8") != 0;
  settings.safe_path |= !variable("PYTHONSAFEPATH").empty();
  settings.dev_mode |= !variable("PYTHONDEVMODE").empty();
  settings.warn_default_encoding |= !variable("PYTHONWARNDEFAULTENCODING").empty();
  settings.stream_encoding = variable("PYTHONIOENCODING");
  if (const std::string_view digits = variable("PYTHONINTMAXSTRDIGITS"); !digits.empty())
    settings.max_str_digits = digit_limit(digits, "PYTHONINTMAXSTRDIGITS");
  auto place = settings.warning_options.begin();
  for (const std::string_view option : split(variable("PYTHONWARNINGS"), ",")) {
    if (!option.empty()) place = settings.warning_options.emplace(place, trim(option)) + 1;
  }
}

// Its packages run as this user, so one that another user could have planted, as in /tmp, does not count.
bool is_trusted_environment(const std::string& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0) &&
         is_environment(folder);
}

std::vector<std::string> names_in(const std::string& folder) {
  try {
    return is_directory(folder) ? list_directory(folder) : std::vector<std::string>();
  } catch (const Failure&) {
    return {};
  }
}

// Pure packages that were installed for another Python 3 run as well.
std::string site_folder_of(const std::string& environment) {
  std::string folder = environment + "/lib/python3.14/site-packages";
  if (is_directory(folder)) return folder;
  for (const std::string& name : names_in(environment + "/lib")) {
    folder = join_path(environment, "lib/" + name + "/site-packages");
    if (name.starts_with("python3.") && is_directory(folder)) return real_path(folder);
  }
  return "";
}

void add_folder(vm::SearchPath& path, std::string folder) {
  if (std::find(path.folders.begin(), path.folders.end(), folder) == path.folders.end())
    path.folders.push_back(std::move(folder));
}

void add_site_folder(vm::SearchPath& path, const std::string& site) {
  if (site.empty()) return;
  add_folder(path, site);
  for (const std::string& name : names_in(site)) {
    if (!name.ends_with(".pth") || name.starts_with('.')) continue;
    const Source file(name, read_regular_file(join_path(site, name)).value_or(""));
    for (const std::string_view whole : split(file.text(), "\n")) {
      const std::string line(trim_end(whole));
      if (line.starts_with("import ") || line.starts_with("import\t")) {
        path.startup_lines.push_back(site + '\0');
        path.startup_lines.back() += line;
      } else if (!line.empty() && !line.starts_with('#')) {
        const std::string folder = line.starts_with('/') ? line : join_path(site, line);
        if (path_exists(folder)) add_folder(path, folder.find("/.") == std::string::npos ? folder : real_path(folder));
      }
    }
  }
}

}  // namespace

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void complete_settings(rt::InterpreterSettings& settings) {
  if (!settings.ignore_environment) read_variables(settings);
  for (const std::string_view option : settings.x_options) {
    constexpr std::string_view kDigits = "int_max_str_digits=";
    settings.dev_mode |= option == "dev";
    settings.warn_default_encoding |= option == "warn_default_encoding";
    if (option == "utf8" || option.starts_with("utf8=")) settings.utf8_mode = option != "utf8=0";
    if (option.starts_with(kDigits))
      settings.max_str_digits = digit_limit(option.substr(kDigits.size()), "-X int_max_str_digits");
  }
  if (settings.dev_mode) settings.warning_options.insert(settings.warning_options.begin(), "default");
  if (settings.bytes_warning != 0)
    settings.warning_options.emplace_back(settings.bytes_warning > 1 ? "error::BytesWarning" : "default::BytesWarning");
  settings.find_executable = python_command_path;
}

std::string find_environment(const std::string& folder) {
  if (std::string active(variable("VIRTUAL_ENV")); !active.empty() && is_directory(active))
    return absolute_path(active);
  std::string conda(variable("CONDA_PREFIX"));
  if (!conda.empty() && !is_directory(conda)) conda.clear();
  // Conda's base environment is active in every shell, and so says little about this program.
  if (!conda.empty() && variable("CONDA_DEFAULT_ENV") != "base") return conda;
  for (std::string place = real_path(folder.empty() ? "." : folder);; place = directory_name(place)) {
    for (const char* name : {".venv", "venv", ".conda"}) {
      if (std::string candidate = join_path(place, name); is_trusted_environment(candidate)) return candidate;
    }
    if (directory_name(place) == place) return conda;
  }
}

vm::SearchPath make_search_path(const std::optional<std::string>& first, const rt::InterpreterSettings& settings) {
  vm::SearchPath path;
  if (is_mounted()) {
    // A built program has all that it needs, and must run the same wherever it is.
    path.folders = {join_path(kMountPoint, built::kOwnFolder), join_path(kMountPoint, built::kEarlyFolder),
                    std::string(vm::kLibraryFolder), join_path(kMountPoint, built::kSiteFolder)};
    if (first && *first != path.folders.front() && !settings.safe_path)
      path.folders.insert(path.folders.begin(), first->empty() ? "" : absolute_path(*first));
    return path;
  }
  if (const std::string_view listed = variable("PYTHONPATH"); !settings.ignore_environment && !listed.empty()) {
    for (const std::string_view folder : split(listed, ":")) add_folder(path, absolute_path(std::string(folder)));
  }
  path.folders.emplace_back(vm::kLibraryFolder);
  if (!settings.no_site) {
    path.environment = find_environment(first.value_or(""));
    if (!path.environment.empty()) add_site_folder(path, site_folder_of(path.environment));
  }
  if (first && !settings.safe_path)
    path.folders.insert(path.folders.begin(), first->empty() ? "" : absolute_path(*first));
  return path;
}

std::string python_command_path() {
  const std::string& binary = own_executable();
  if (binary.empty()) return "";
  std::string link = join_path(directory_name(binary), kPythonCommand);
  if (is_same_file(link, binary)) return link;
  // A binary that was copied alone has no such link beside it.
  const std::string folder = make_cache_area("commands/" + hash_content(binary).hex());
  link = join_path(folder, kPythonCommand);
  if (!folder.empty() && (symlink(binary.c_str(), link.c_str()) == 0 || is_same_file(link, binary))) return link;
  return (directory_name(binary) == "/" ? "" : directory_name(binary)) + std::string(kDetour) + base_name(binary);
}

bool is_python_command(std::string_view path) {
  return base_name(path) == kPythonCommand || path.ends_with(std::string(kDetour) + base_name(path));
}

}  // namespace eml::engine
