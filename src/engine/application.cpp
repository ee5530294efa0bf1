#include "engine/application.h"

#include <algorithm>

#include "base/files.h"
#include "base/limits.h"
#include "base/split.h"
#include "engine/environment.h"
#include "engine/native.h"
#include "engine/python_survey.h"
#include "engine/standard_library.h"
#include "library/library.h"
#include "syntax/encoding.h"

namespace eml::engine {
namespace {

// Python looks beside the file that a link points to.
std::string folder_of(const std::string& path) {
  if (path == "-") return "";
  const std::string folder = directory_name(path);
  const std::string real_folder = directory_name(real_path(path));
  return real_folder == real_path(folder) ? folder : real_folder;
}

bool may_need_decoding(const Source& source, Dialect dialect) {
  return dialect == Dialect::Python &&
         (declares_other_encoding(source.line_text(1)) || declares_other_encoding(source.line_text(2)));
}

std::unique_ptr<Program> load_file(const std::string& path, Dialect dialect, LoadOptions options) {
  Source source = read_source(path);
  options.is_decoded = may_need_decoding(source, dialect);
  return load_program(options.is_decoded ? in_declared_encoding(source) : std::move(source), dialect, options);
}

}  // namespace

Source read_source(const std::string& path) {
  return {path == "-" ? "<stdin>" : path, read_file(path, limits::kSourceBytes)};
}

Application::Application(std::unique_ptr<Program> main, std::optional<std::string> folder)
    : folder_(std::move(folder)) {
  replace_main(std::move(main));
}

Application Application::load(const std::string& path, const LoadOptions& options) {
  return prepare(Start::File, path, dialect_of(path), {}, true, options);
}

Application Application::prepare(Start start, const std::string& target, Dialect dialect,
                                 rt::InterpreterSettings settings, bool checks_modules, const LoadOptions& options) {
  Application application(
      start == Start::File ? load_file(target, dialect, options)
                           : load_program(Source("<string>", start == Start::Command ? target : ""), dialect, options),
      std::nullopt);
  application.start_ = start;
  application.target_ = target;
  application.folder_ = start == Start::File     ? folder_of(target)
                        : start == Start::Folder ? target
                        : start == Start::Module ? "."
                                                 : "";
  application.use_environment(std::move(settings));
  if (checks_modules && !application.settings_.safe_path) application.load_imports(application.main());
  return application;
}

void Application::use_environment(rt::InterpreterSettings settings) {
  complete_settings(settings);
  settings_ = std::move(settings);
  uses_environment_ = true;
}

void Application::replace_main(std::unique_ptr<Program> main) {
  // What is wrong with an earlier input's modules is no fault of this one, and may have been put right since.
  modules_.clear();
  entry_ = nullptr;
  mains_.push_back(std::move(main));
  if (folder_) load_imports(*mains_.back());
}

void Application::load_entry(const LoadOptions& options) {
  if (start_ != Start::Module) return;
  using Form = vm::FoundModule::Form;
  const vm::ModuleFinder modules = finder(true);
  std::string name;
  vm::FoundModule found;
  const auto enter = [&](std::string_view part) {
    found = name.empty() ? modules.find_top(part, search_path().folders) : modules.find_in(part, found.folders);
    name.append(name.empty() ? "" : ".").append(part);
  };
  for (const std::string_view part : split(target_, ".")) {
    if (found.form != Form::Unusual) enter(part);
  }
  if (!found.folders.empty()) enter("__main__");
  if (found.form == Form::Missing) throw Failure("there is no module named " + name);
  if (found.form != Form::Source) return;
  const auto inner = vm::path_in_library(found.path);
  const Dialect dialect = dialect_of(found.path);
  const std::string path = shown_name(found.path);
  modules_.push_back(
      {name, inner ? load_program(Source(path, std::string(modules.library.find(*inner)->contents)), dialect, options)
                   : load_file(path, dialect, options)});
  entry_ = modules_.back().program.get();
}

vm::ModuleFinder Application::finder(bool has_files) const {
  const Program& first = *mains_.front();
  return {.library = standard_library(),
          .is_native = rt::is_native_module,
          .has_files = has_files,
          .open_folder = folder_ && !has_files ? absolute_path(*folder_) : "",
          .ignored_file = first.dialect == Dialect::Eml ? first.source.name() : ""};
}

void Application::load_imports(const Program& program) {
  walk(program.module, [&](const Node* node) {
    if (node->has(kAdded)) return false;
    if (node->is(Kind::ImportFrom)) load_import(node->text);
    if (!node->is(Kind::Import)) return !node->is(Kind::Expr) && !node->is(Kind::Assign);
    for (const Node* alias : node->children()) load_import(alias->text);
    return false;
  });
}

void Application::load_import(std::string_view name) {
  const auto is_named = [&](const Module& module) { return module.name == name; };
  if (name.find('.') != std::string_view::npos || std::any_of(modules_.begin(), modules_.end(), is_named)) return;
  const std::optional<std::string> file = finder(true).find_plain_module(name, absolute_path(*folder_));
  if (!file) return;
  const std::string path =
      folder_->empty() || *folder_ == "." ? base_name(*file) : join_path(*folder_, base_name(*file));
  Source source = read_source(path);
  // Decoding takes the machine, which may be in use, so the import will do it.
  if (may_need_decoding(source, dialect_of(path))) return;
  modules_.push_back({std::string(name), load_program(std::move(source), dialect_of(path))});
  load_imports(*modules_.back().program);
}

std::vector<const Program*> Application::own_programs() const {
  std::vector<const Program*> programs{&main()};
  for (const Module& module : modules_) programs.push_back(module.program.get());
  return programs;
}

bool Application::mentions(std::string_view name) const {
  bool found = false;
  for (const Program* program : own_programs()) {
    if (program->source.text().find(name) == std::string::npos) continue;
    walk(program->module, [&](const Node* node) { return !(found = found || node->text == name); });
  }
  return found;
}

bool Application::ok() const {
  return main().ok() &&
         std::all_of(modules_.begin(), modules_.end(), [](const Module& module) { return module.program->ok(); });
}

std::string Application::render_diagnostics(bool color) const {
  std::string text;
  for (const Program* program : own_programs()) text += render(program->source, program->diagnostics, color);
  return text;
}

const vm::SearchPath& Application::search_path() {
  if (search_path_) return *search_path_;
  if (folder_) own_prefix_ = join_path(absolute_path(*folder_), "");
  if (uses_environment_) {
    rt::InterpreterSettings settings = settings_;
    settings.safe_path &= start_ != Start::Folder;
    return search_path_.emplace(make_search_path(folder_, settings));
  }
  search_path_.emplace();
  if (folder_) search_path_->folders.push_back(absolute_path(*folder_));
  search_path_->folders.emplace_back(vm::kLibraryFolder);
  return *search_path_;
}

bool Application::is_own_file(std::string_view path) {
  if (!path.starts_with('/') || path == main().source.name()) return true;
  search_path();
  if (own_prefix_.empty() || !path.starts_with(own_prefix_) || vm::path_in_library(path)) return false;
  // Packages may have been installed below the program, in an environment or in a folder on PYTHONPATH.
  const auto holds_it = [&](const std::string& folder) {
    return folder.size() > own_prefix_.size() && path.starts_with(join_path(folder, "")) && !path.ends_with(".eml");
  };
  return std::none_of(search_path_->folders.begin(), search_path_->folders.end(), holds_it) &&
         path.find("/site-packages/", own_prefix_.size() - 1) == std::string_view::npos;
}

std::string Application::shown_name(const std::string& path) {
  search_path();
  if (!path.ends_with(".eml") || own_prefix_.empty() || !path.starts_with(own_prefix_)) return path;
  const std::string rest = path.substr(own_prefix_.size());
  return folder_->empty() || *folder_ == "." ? rest : join_path(*folder_, rest);
}

bool Application::does_python_have(std::string_view name, bool for_own_file) {
  if (!uses_environment_ || (!for_own_file && !asks_python_for_packages)) return false;
  return !python_only_modules(*this, {{std::string(name)}}).empty();
}

const std::string* Application::source_text(std::string_view filename) {
  for (auto program = mains_.rbegin(); program != mains_.rend(); ++program) {
    if ((*program)->source.name() == filename) return &(*program)->source.text();
  }
  for (const Module& module : modules_) {
    if (module.program->source.name() == filename) return &module.program->source.text();
  }
  return nullptr;
}

}  // namespace eml::engine
