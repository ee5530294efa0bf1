#include "engine/project_layout.h"

#include "base/files.h"

namespace eml::engine {

bool is_source_name(std::string_view path) { return path.ends_with(".eml") || path.ends_with(".py"); }

std::optional<std::string> find_source(const std::string& folder, std::string_view name) {
  for (const char* suffix : {".eml", ".py"}) {
    if (std::string path = join_path(folder, name) + suffix; is_regular_file(path)) return path;
  }
  return std::nullopt;
}

bool is_package(const std::string& folder) { return find_source(folder, "__init__").has_value(); }

bool is_environment(const std::string& folder) {
  return path_exists(join_path(folder, "pyvenv.cfg")) || path_exists(join_path(folder, "conda-meta"));
}

bool holds_installed_packages(const std::string& folder) {
  const std::string name = base_name(folder);
  return name == "site-packages" || name == "node_modules" || is_environment(folder);
}

}  // namespace eml::engine
