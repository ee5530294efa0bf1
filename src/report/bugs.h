#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "report/crash.h"

namespace eml::report {

// {file, bugs, counts, worst}. `program` was loaded with `keep_written`.
Json bug_report(const Program& program, const std::optional<Crash>& crash);

// Whether `level`, from a report, is CRITICAL or MAJOR.
bool is_serious(const Json& level);

std::string describe_bugs(const Json& report);

}  // namespace eml::report
