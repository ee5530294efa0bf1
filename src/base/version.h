#pragma once

#include <string_view>

namespace eml {

std::string_view version();

}  // namespace eml
