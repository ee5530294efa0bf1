#pragma once

#include <string>
#include <string_view>

namespace eml::report {

// A patch from `before` to `after`, for texts that mostly agree. It takes linear time, and may not be the shortest.
std::string unified_diff(std::string_view name, std::string_view before, std::string_view after);

}  // namespace eml::report
