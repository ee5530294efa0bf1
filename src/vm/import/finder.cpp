#include "vm/import/finder.h"

#include <dirent.h>
#include <sys/stat.h>

#include <cerrno>
#include <memory>

#include "base/files.h"
#include "base/storage/mount.h"
#include "vm/import/standard_modules.h"

// No listing is kept, so a file is found as soon as it exists.
namespace eml::vm {
namespace {

using Form = FoundModule::Form;

constexpr const char* kSourceSuffixes[] = {".eml", ".py"};

bool is_file(const ModuleFinder& finder, const std::string& path) {
  if (const auto inner = path_in_library(path)) return finder.library.find(*inner).has_value();
  return is_regular_file(path);
}

bool is_ignored(const ModuleFinder& finder, const std::string& path) {
  return path.ends_with(".eml") && base_name(path) == base_name(finder.ignored_file) &&
         is_same_file(path, finder.ignored_file);
}

std::optional<std::string> find_source(const ModuleFinder& finder, const std::string& stem) {
  for (const char* suffix : kSourceSuffixes) {
    if (std::string path = stem + suffix; is_file(finder, path) && !is_ignored(finder, path)) return path;
  }
  return std::nullopt;
}

FoundModule find_source_in(const ModuleFinder& finder, const std::string& folder, std::string_view name) {
  const std::string stem = join_path(folder, name);
  bool is_folder = false;
  if (const auto inner = path_in_library(stem)) {
    if (folder == kLibraryFolder && finder.is_native(name)) return {Form::Native};
    is_folder = finder.library.has_folder(*inner);
  } else if (!finder.may_read(stem)) {
    return {};
  } else if (struct stat status{}; mounted_folder().describe(stem, status) || stat(stem.c_str(), &status) == 0) {
    is_folder = S_ISDIR(status.st_mode);
  } else if (errno == ENOTDIR) {
    return {finder.has_files && finder.has_python_library() ? Form::Unusual : Form::Missing};
  }
  if (is_folder) {
    if (auto path = find_source(finder, stem + "/__init__")) return {Form::Source, std::move(*path), {stem}};
  }
  if (auto path = find_source(finder, stem)) return {Form::Source, std::move(*path)};
  return is_folder ? FoundModule{Form::Namespace, "", {stem}} : FoundModule{};
}

// An extension's suffix names the Python that it is for, so the folder has to be listed.
FoundModule find_compiled_in(const ModuleFinder& finder, const std::string& folder, std::string_view name) {
  if (path_in_library(folder) || !finder.has_files) return {};
  struct Close {
    void operator()(DIR* open) const { closedir(open); }
  };
  const std::unique_ptr<DIR, Close> listing(opendir(folder.c_str()));
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view file = entry->d_name;
    if (!file.starts_with(name)) continue;
    const std::string_view suffix = file.substr(name.size());
    if (suffix == ".so" || suffix == ".abi3.so" || (suffix.starts_with(".cpython-") && suffix.ends_with(".so")))
      return {Form::Extension, join_path(folder, file)};
    if (suffix == ".pyc" && finder.has_python_library()) return {Form::Unusual};
  }
  return {};
}

}  // namespace

std::optional<std::string_view> path_in_library(std::string_view path) {
  if (!path.starts_with(kLibraryFolder)) return std::nullopt;
  path.remove_prefix(kLibraryFolder.size());
  if (!path.empty() && path.front() != '/') return std::nullopt;
  return path.empty() ? path : path.substr(1);
}

bool ModuleFinder::may_read(std::string_view path) const {
  if (path.find('\0') != std::string_view::npos) return false;
  return has_files || (!open_folder.empty() && path.starts_with(join_path(open_folder, "")) &&
                       path.find("/..", open_folder.size() - 1) == std::string_view::npos);
}

FoundModule ModuleFinder::find_in(std::string_view name, std::span<const std::string> folders) const {
  if (name.empty() || name.find_first_of(std::string_view("/\0", 2)) != std::string_view::npos) return {};
  FoundModule portions;
  for (const std::string& folder : folders) {
    FoundModule found = find_source_in(*this, absolute_path(folder), name);
    if (found.form == Form::Namespace) {
      portions.form = Form::Namespace;
      portions.folders.push_back(std::move(found.folders.front()));
    } else if (found.form != Form::Missing) {
      return found;
    }
  }
  // Source comes first even where CPython would prefer a module that was compiled from it.
  for (const std::string& folder : portions.folders) {
    if (FoundModule found = find_compiled_in(*this, folder, "__init__"); found.form != Form::Missing) return found;
  }
  for (const std::string& folder : folders) {
    if (FoundModule found = find_compiled_in(*this, absolute_path(folder), name); found.form != Form::Missing)
      return found;
  }
  return portions;
}

FoundModule ModuleFinder::find_in_library(std::string_view name) const {
  const std::string folder(kLibraryFolder);
  return find_in(name, {&folder, 1});
}

FoundModule ModuleFinder::find_unhidable(std::string_view name) const {
  return name.starts_with('_') || is_unhidable(name) ? find_in_library(name) : FoundModule{};
}

std::optional<std::string> ModuleFinder::find_plain_module(std::string_view name, const std::string& folder) const {
  if (is_unhidable(name) || find_unhidable(name).form != Form::Missing) return std::nullopt;
  FoundModule found = find_source_in(*this, folder, name);
  return found.form == Form::Source && found.folders.empty() ? std::optional(std::move(found.path)) : std::nullopt;
}

FoundModule ModuleFinder::find_top(std::string_view name, std::span<const std::string> folders) const {
  FoundModule found = find_unhidable(name);
  if (found.form != Form::Missing || is_unhidable(name)) return found;
  found = find_in(name, folders);
  return found.form != Form::Missing ? found : find_in_library(name);
}

}  // namespace eml::vm
