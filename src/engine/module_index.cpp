#include "engine/module_index.h"

#include <algorithm>

#include "base/files.h"
#include "base/split.h"
#include "vm/import/standard_modules.h"

namespace eml::engine {
namespace {

// Such as `from ctypes import c_long, sizeof`, which our `ctypes` can answer.
bool takes_only_c_numbers(const ImportUse& use) {
  const auto is_plain = [](const std::string& name) {
    return name == "sizeof" || (name.starts_with("c_") && !name.ends_with("_p") && name != "c_wchar");
  };
  return use.module == "ctypes" && !use.names.empty() && std::all_of(use.names.begin(), use.names.end(), is_plain);
}

// Such a module imports `ctypes` to call that system, and is itself imported only there or finds that it cannot.
bool is_for_another_system(const std::string& file) {
  const std::string name = stem_of(file);
  const std::vector<std::string_view> words = split(name, "_");
  return std::any_of(words.begin(), words.end(), [](std::string_view word) {
    return word == "windows" || word == "win32" || word == "win" || word == "winconsole" || word == "darwin" ||
           word == "macos";
  });
}

}  // namespace

const vm::FoundModule& ModuleIndex::find(const std::string& name) {
  if (const auto known = found_.find(name); known != found_.end()) return known->second;
  const size_t dot = name.rfind('.');
  vm::FoundModule found = dot == std::string::npos
                              ? finder_.find_top(name, application_.search_path().folders)
                              : finder_.find_in(name.substr(dot + 1), find(name.substr(0, dot)).folders);
  return found_[name] = std::move(found);
}

bool ModuleIndex::is_carried(const std::string& name) {
  const vm::FoundModule& top = find(std::string(vm::top_package(name)));
  return top.form == vm::FoundModule::Form::Native || vm::path_in_library(top.path);
}

std::vector<ImportUse> ModuleIndex::uses_in(const std::string& name) {
  for (const Application::Module& module : application_.modules()) {
    if (module.name == name) return import_uses_of(*module.program);
  }
  const vm::FoundModule& top = find(std::string(vm::top_package(name)));
  return cache_.uses_of(top.folders.empty() ? top.path : top.folders.front(), find(name).path);
}

std::string ModuleIndex::package_of(const std::string& name) {
  const size_t dot = name.rfind('.');
  return !find(name).folders.empty() ? name : dot == std::string::npos ? "" : name.substr(0, dot);
}

std::string absolute_name(const std::string& package, const std::string& module) {
  const size_t level = std::min(module.find_first_not_of('.'), module.size());
  if (level == 0) return module;
  std::string base = package;
  for (size_t i = 1; i < level && !base.empty(); ++i)
    base.resize(base.rfind('.') == std::string::npos ? 0 : base.rfind('.'));
  return base.empty() || level == module.size() ? base : base + "." + module.substr(level);
}

bool is_dispensable_to_package(const ImportUse& use, std::string_view top) {
  return vm::is_accelerator_package(top) || ((top == "pytest" || top == "_pytest") && !use.is_certain());
}

bool takes_only_native_part(const ImportUse& use, const std::string& name, const std::string& file, bool is_own) {
  if (takes_only_c_numbers(use)) return true;
  // Packages only ask `tracemalloc` whether it is tracing.
  return !is_own && (name == "tracemalloc" || (name == "ctypes" && is_for_another_system(file)));
}

}  // namespace eml::engine
