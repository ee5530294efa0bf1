#pragma once

#include <span>
#include <string_view>

namespace eml {

// The names that every Python 3.14 module can read without binding them, sorted.
std::span<const std::string_view> builtin_names();
bool is_builtin_name(std::string_view name);

// The names that the temporal runtime defines.
std::span<const std::string_view> temporal_names();

}  // namespace eml
