// Compares the names that this runtime has with CPython's.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/application.h"

namespace eml::engine {

// Whether Python's module has `name` and ours does not. `module` is "builtins" or one of the application's imports.
bool module_lacks(const Application& application, std::string_view module, std::string_view name);

// A type that has `attribute` in CPython but not here, if that could matter to a program that uses these standard
// modules.
std::optional<std::string_view> type_that_lacks(const Application& application,
                                                std::span<const std::string_view> modules, std::string_view attribute);

// Every name that a program gives to something that it could later read as an attribute.
std::vector<std::string_view> attributes_defined_by(const Program& program);

}  // namespace eml::engine
