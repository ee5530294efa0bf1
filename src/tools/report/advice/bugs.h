#pragma once

#include <optional>
#include <string>

#include "base/json.h"
#include "tools/report/advice/crash.h"

namespace eml::report {

// {file, bugs, counts, worst}, and `exit` if the run ended itself. `program` was loaded with `keep_written`.
Json bug_report(const Program& program, const RunEnding& ending);

// Whether `level`, from a report, is CRITICAL or MAJOR.
bool is_serious(const Json& level);

std::string describe_bugs(const Json& report);

}  // namespace eml::report
