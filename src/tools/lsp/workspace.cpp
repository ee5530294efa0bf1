#include "tools/lsp/workspace.h"

#include <algorithm>
#include <utility>

#include "base/files.h"
#include "base/split.h"
#include "base/storage/folders.h"
#include "engine/environment.h"
#include "engine/project_layout.h"
#include "syntax/characters.h"

namespace eml::lsp {
namespace {

constexpr auto kSuffixes = std::to_array<std::string_view>({".eml", ".py"});

// A folder with none of the project's own source.
bool is_foreign(const std::string& folder) {
  return engine::holds_installed_packages(folder) || base_name(folder) == "__pycache__";
}

bool is_below(std::string_view path, const std::string& folder) { return path.starts_with(join_path(folder, "")); }

// The nearest folder around the file that is not a package.
std::string top_folder(const std::string& path) {
  std::string folder = directory_name(path);
  while (folder != "/" && engine::is_package(folder)) folder = directory_name(folder);
  return folder;
}

std::string key_of(const std::string& uri) {
  std::string path = path_of(uri);
  return path.empty() ? uri : path;
}

std::string root_of(const std::string& uri) {
  std::string path = path_of(uri);
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

void add_environment(const std::string& prefix, std::vector<std::string>& folders) {
  if (prefix.empty()) return;
  const std::string versions = join_path(prefix, "lib");
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (is_folder && base_name(path).starts_with("python3")) folders.push_back(join_path(path, "site-packages"));
    return false;
  };
  walk_folder(versions, visit, [](const Failure&) {});
}

}  // namespace

void Workspace::add_root(const std::string& uri) {
  const std::string root = root_of(uri);
  if (!root.empty() && std::ranges::count(roots_, root) == 0) roots_.push_back(root);
}

void Workspace::remove_root(const std::string& uri) { std::erase(roots_, root_of(uri)); }

Document& Workspace::open(const std::string& uri, std::string text) {
  return open_.insert_or_assign(key_of(uri), Document(uri, std::move(text))).first->second;
}

Document* Workspace::find_open(const std::string& uri) {
  const auto found = open_.find(key_of(uri));
  return found == open_.end() ? nullptr : &found->second;
}

bool Workspace::close(const std::string& uri) { return open_.erase(key_of(uri)) > 0; }

void Workspace::refresh() {
  ++generation_;
  modules_.clear();
  project_.clear();
}

const Document* Workspace::load(const std::string& path) {
  if (const auto found = open_.find(path); found != open_.end()) return &found->second;
  const bool is_carried = library_.holds(path);
  if (is_carried ? !library_.has_file(path) : !is_regular_file(path)) return nullptr;
  SavedFile& file = saved_[path];
  if (std::exchange(file.seen, generation_) == generation_ || (is_carried && file.document)) return file.document.get();
  const std::optional<std::string> text = is_carried ? library_.read(path) : read_regular_file(path);
  if (!text) {
    file.document.reset();
  } else if (!file.document || *text != file.text) {
    file.text = *text;
    file.document = std::make_unique<Document>(uri_of(path), *text, Document::Checks::None);
  }
  return file.document.get();
}

void Workspace::add_files(const std::string& folder, bool only_packages, std::vector<std::string>& paths) const {
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (is_folder) return only_packages ? engine::is_package(path) : !is_foreign(path) && !library_.holds(path);
    if (engine::is_source_name(path)) paths.push_back(path);
    return false;
  };
  walk_folder(folder, visit, [](const Failure&) {});
}

const std::vector<const Document*>& Workspace::project() {
  if (!project_.empty()) return project_;
  std::vector<std::string> paths;
  for (const std::string& root : roots_) add_files(root, false, paths);
  for (const auto& [key, document] : open_) {
    const std::string& path = document.path();
    if (is_library(document) || path.find("/site-packages/") != std::string::npos) continue;
    paths.push_back(key);
    const bool has_root = std::ranges::any_of(roots_, [&](const std::string& root) { return is_below(path, root); });
    if (!has_root && !path.empty()) add_files(top_folder(path), true, paths);
  }
  std::ranges::sort(paths);
  paths.erase(std::ranges::unique(paths).begin(), paths.end());
  for (const std::string& path : paths) {
    if (const Document* document = load(path)) project_.push_back(document);
  }
  return project_;
}

bool Workspace::is_in_project(const Document& document) {
  return std::ranges::find(project(), &document) != project().end();
}

std::vector<std::string> Workspace::search_path(const Document& importer) const {
  if (is_library(importer)) return {library_.folder()};
  std::vector<std::string> folders;
  // Any folder from here up to the root may hold the program that is run.
  if (!importer.path().empty()) {
    folders.push_back(top_folder(importer.path()));
    const auto is_in_root = [&](const std::string& root) { return is_below(folders.back(), root); };
    while (folders.back() != "/" && std::ranges::any_of(roots_, is_in_root))
      folders.push_back(directory_name(folders.back()));
  }
  for (const std::string& root : roots_) folders.insert(folders.end(), {root, join_path(root, "src")});
  for (const std::string_view folder : split(engine::variable("PYTHONPATH"), ":")) {
    if (!folder.empty()) folders.push_back(absolute_path(std::string(folder)));
  }
  folders.push_back(library_.folder());
  add_environment(engine::find_environment(directory_name(importer.path())), folders);
  for (const std::string& root : roots_) add_environment(join_path(root, ".venv"), folders);
  // A script inside a package can also be run by its path.
  if (!importer.path().empty()) folders.push_back(directory_name(importer.path()));
  return folders;
}

Module Workspace::find_module(const Document& importer, std::string_view name) {
  const std::string key = directory_name(importer.path()) + '\0' + std::string(name);
  if (const auto known = modules_.find(key); known != modules_.end()) return known->second;
  Module found;
  for (const std::string& folder : search_path(importer)) {
    Module module = find_in(folder, name);
    if (module.document || !found) found = std::move(module);
    if (found.document) break;
  }
  return modules_[key] = found;
}

Module Workspace::find_in(const std::string& folder, std::string_view name) {
  const std::string base = name.empty() ? folder : join_path(folder, name);
  for (const std::string_view suffix : kSuffixes) {
    if (const Document* document = load(base + "/__init__" + std::string(suffix))) return {document, base};
  }
  for (const std::string_view suffix : kSuffixes) {
    if (const Document* document = name.empty() ? nullptr : load(base + std::string(suffix))) return {document, ""};
  }
  return {nullptr, !library_.holds(base) && is_directory(base) ? base : ""};
}

std::vector<std::string> Workspace::module_names(const std::string& folder) const {
  std::vector<std::string> entries;
  const auto visit = [&](const std::string& path, bool is_folder) {
    if (is_folder ? !is_foreign(path) : engine::is_source_name(path)) entries.push_back(base_name(path));
    return false;
  };
  if (library_.holds(folder)) {
    entries = library_.list(folder);
  } else {
    walk_folder(folder, visit, [](const Failure&) {});
  }
  std::vector<std::string> names;
  for (const std::string& entry : entries) {
    std::string name = engine::is_source_name(entry) ? stem_of(entry) : entry;
    const auto is_in_name = [](char c) { return is_ascii_name_character(c) || !is_ascii(c); };
    if (!name.empty() && !name.starts_with("__") && !is_digit(name[0]) && std::ranges::all_of(name, is_in_name))
      names.push_back(std::move(name));
  }
  return names;
}

Json Workspace::location_json(const Document& document, Range range) const {
  const auto saved = saved_.find(document.path());
  if (is_library(document) && saved != saved_.end() && !library_.extract(document.path(), saved->second.text))
    return nullptr;
  return document.location_json(range);
}

}  // namespace eml::lsp
