// How the files of a program that `eml build` made are laid out under kMountPoint.
#pragma once

#include <string_view>

namespace eml::engine::built {

// A file that holds the path of the main one.
inline constexpr std::string_view kMainRecord = "main";
// What was beside the main file, what was on PYTHONPATH, and what was installed. The library comes before the last.
inline constexpr std::string_view kOwnFolder = "program";
inline constexpr std::string_view kEarlyFolder = "python-path";
inline constexpr std::string_view kSiteFolder = "site-packages";

}  // namespace eml::engine::built
