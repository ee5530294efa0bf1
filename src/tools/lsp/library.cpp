#include "tools/lsp/library.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/files.h"
#include "base/split.h"
#include "base/storage/disk_cache.h"
#include "engine/sandbox.h"
#include "engine/standard_library.h"
#include "vm/import/standard_modules.h"

namespace eml::lsp {
namespace {

// Empty for a module that we lack.
std::string outline_of(std::string_view module) {
  const Source script("outline_module.py", std::string(*find_embedded("python/outline_module.py")));
  engine::Application application(load_program(script, Dialect::Python), std::nullopt);
  return engine::run_sandboxed(application, {.arguments = {std::string(module)}}).output;
}

}  // namespace

Library::Library() : folder_(make_cache_area("library")), is_on_disk_(!folder_.empty()) {
  if (!is_on_disk_) folder_ = "<library>";
}

bool Library::holds(std::string_view path) const {
  return path.starts_with(folder_) && (path.size() == folder_.size() || path[folder_.size()] == '/');
}

std::string_view Library::inner(std::string_view path) const {
  return path.substr(std::min(folder_.size() + 1, path.size()));
}

std::optional<std::string_view> Library::native_module(std::string_view path) const {
  std::string_view name = inner(path);
  if (!name.ends_with(".py")) return std::nullopt;
  name.remove_suffix(3);
  return vm::is_standard_name(name) ? std::optional(name) : std::nullopt;
}

bool Library::has_file(std::string_view path) const {
  return engine::standard_library().find(inner(path)) || native_module(path);
}

std::string Library::read(std::string_view path) const {
  if (const auto file = engine::standard_library().find(inner(path))) return std::string(file->contents);
  const auto module = native_module(path);
  return module ? outline_of(*module) : "";
}

std::vector<std::string> Library::list(std::string_view path) const {
  std::vector<std::string> names;
  for (const std::string_view name : engine::standard_library().list_folder(inner(path))) names.emplace_back(name);
  if (!inner(path).empty()) return names;
  for (const std::string_view name : split(vm::standard_module_names(), " "))
    names.push_back(std::string(name) + ".py");
  return names;
}

bool Library::extract(const std::string& path, const std::string& contents) const {
  if (!is_on_disk_) return false;
  try {
    if (read_regular_file(path) != contents) write_file(path, contents);
    return true;
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace eml::lsp
