// This binary as `sys.executable`: it takes Python's arguments, and starts the native engine.
#pragma once

#include <span>
#include <string_view>

namespace eml::cli {

// Whether a command line, whose first word names the binary, is Python's and not ours.
bool is_python_command_line(std::span<const std::string_view> words);
int python_command(std::span<const std::string_view> words);

// Prints what embedded/python/launch.py needs to import an EML file, or else its errors.
// `variables` are those that a notebook's earlier cells left; `list` among them says that `lst` stands for it.
int print_translation_for_launcher(std::string_view path, std::span<const std::string_view> variables);

}  // namespace eml::cli
