#pragma once

#include <string>
#include <string_view>

namespace eml::report {

// A patch from `before` to `after`.
std::string unified_diff(std::string_view name, std::string_view before, std::string_view after);

}  // namespace eml::report
