#include "tools/cli/sandbox_flags.h"

#include <unistd.h>

#include <cerrno>
#include <charconv>

#include "base/files.h"

namespace eml::cli {
namespace {

constexpr uint64_t kMostMebibytes = uint64_t{1} << 24;
constexpr uint64_t kMostBytes = uint64_t{1} << 60;
constexpr double kMostSeconds = 1e9;

std::optional<uint64_t> positive_number(const Arguments& arguments, const Flag& flag, uint64_t most) {
  const std::optional<uint64_t> number = arguments.number(flag.name);
  if (!number) return std::nullopt;
  if (*number == 0) throw Failure("--" + std::string(flag.name) + " must be at least 1");
  return std::min(*number, most);
}

double seconds_in(const std::string& text) {
  double seconds = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr != end || !(seconds > 0))
    throw Failure("--timeout must be a number of seconds above 0, not '" + text + "'");
  return std::min(seconds, kMostSeconds);
}

}  // namespace

engine::SandboxOptions sandbox_options(const Arguments& arguments) {
  engine::SandboxOptions options;
  engine::SandboxLimits& limits = options.limits;
  if (const auto steps = positive_number(arguments, kStepsFlag, INT64_MAX)) limits.steps = static_cast<int64_t>(*steps);
  if (const auto text = arguments.value(kTimeoutFlag.name)) limits.seconds = seconds_in(*text);
  if (const auto mebibytes = positive_number(arguments, kMemoryFlag, kMostMebibytes))
    limits.memory_bytes = *mebibytes << 20;
  if (const auto bytes = positive_number(arguments, kOutputFlag, kMostBytes)) limits.output_bytes = *bytes;
  for (const std::string& path : arguments.values(kFileFlag.name)) {
    if (access(path.c_str(), R_OK) != 0) throw Failure("cannot read " + path, errno);
    if (!is_regular_file(path)) throw Failure("--file takes a regular file, which " + path + " is not");
    options.files.push_back(path);
  }
  return options;
}

}  // namespace eml::cli
