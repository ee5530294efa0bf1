// What the files and folders of a project are, by their names and contents.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace eml::engine {

bool is_source_name(std::string_view path);
// The path of NAME.eml in the folder, or else of NAME.py.
std::optional<std::string> find_source(const std::string& folder, std::string_view name);
bool is_package(const std::string& folder);
// A virtual or conda one.
bool is_environment(const std::string& folder);
// Such a folder is no part of the project that it lies in.
bool holds_installed_packages(const std::string& folder);

}  // namespace eml::engine
