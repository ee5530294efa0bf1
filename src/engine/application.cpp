#include "engine/application.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/files.h"
#include "base/limits.h"
#include "library/library.h"

namespace eml::engine {
namespace {

// The bundled modules that are our own, rather than stand-ins for Python's.
constexpr std::string_view kOwnModules[] = {"seams"};
// Python has these built in or already loaded, so no file can take their place.
constexpr std::string_view kUnhidableModules[] = {"sys", "time", "itertools", "io", "builtins", "abc", "os"};

std::optional<std::string_view> bundled_source(std::string_view name) {
  return find_embedded("modules/" + std::string(name) + ".eml");
}

template <class Names>
bool is_among(const Names& names, std::string_view name) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

}  // namespace

Source read_source(const std::string& path) {
  return {path == "-" ? "<stdin>" : path, read_file(path, limits::kSourceBytes)};
}

bool is_standard_module(std::string_view name) {
  return rt::find_native_module(name) != nullptr || (bundled_source(name) && !is_among(kOwnModules, name));
}

Application::Application(std::unique_ptr<Program> main, std::optional<std::string> folder)
    : folder_(std::move(folder)) {
  replace_main(std::move(main));
}

Application Application::load(const std::string& path, const LoadOptions& options) {
  // Python looks beside the file that a link points to.
  const std::string folder = directory_name(path);
  const std::string real_folder = path == "-" ? folder : directory_name(real_path(path));
  return {load_program(read_source(path), dialect_of(path), options),
          real_folder == real_path(folder) ? folder : real_folder};
}

void Application::replace_main(std::unique_ptr<Program> main) {
  // A module that did not compile may have been put right since.
  std::erase_if(modules_, [](const Module& module) { return !module.program->ok(); });
  mains_.push_back(std::move(main));
  load_imports(*mains_.back());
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
  if (module_named(name) || name.find('.') != std::string_view::npos) return;
  const auto path = is_standard_module(name) && is_among(kUnhidableModules, name) ? std::nullopt : find_beside(name);
  if (!path) {
    load_bundled(name);
    return;
  }
  modules_.push_back({std::string(name), load_program(read_source(*path), dialect_of(*path))});
  load_imports(*modules_.back().program);
}

const Application::Module* Application::load_bundled(std::string_view name) {
  const auto text = bundled_source(name);
  if (!text) return nullptr;
  Source source("<" + std::string(name) + ">", std::string(*text));
  return &modules_.emplace_back(Module{std::string(name), load_program(std::move(source), Dialect::Eml), true});
}

std::optional<std::string> Application::find_beside(std::string_view name) const {
  if (!folder_) return std::nullopt;
  const std::string stem = *folder_ == "." ? std::string(name) : join_path(*folder_, name);
  if (is_regular_file(stem + "/__init__.py")) return std::nullopt;  // A package comes first, and is Python's business.
  for (const char* suffix : {".eml", ".py"}) {
    // The translation of `numpy.eml` could have any name, so its `import numpy` does not mean itself.
    if (std::string path = stem + suffix; is_regular_file(path)) {
      if (main().dialect == Dialect::Python || !is_same_file(path, main().source.name())) return path;
    }
  }
  return std::nullopt;
}

bool Application::hides_standard_module(std::string_view name) const {
  if (!folder_ || is_among(kUnhidableModules, name)) return false;
  return find_beside(name) || is_regular_file(join_path(*folder_, name) + "/__init__.py");
}

const Application::Module* Application::module_named(std::string_view name) const {
  const auto found =
      std::find_if(modules_.begin(), modules_.end(), [&](const Module& module) { return module.name == name; });
  return found == modules_.end() ? nullptr : &*found;
}

std::vector<const Program*> Application::own_programs() const {
  std::vector<const Program*> programs{&main()};
  for (const Module& module : modules_) {
    if (!module.is_bundled) programs.push_back(module.program.get());
  }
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
  std::string text = render(main().source, main().diagnostics, color);
  for (const Module& module : modules_) {
    if (!module.is_bundled || !module.program->ok())
      text += render(module.program->source, module.program->diagnostics, color);
  }
  return text;
}

vm::ModuleFinder::Found Application::find(std::string_view name) {
  // The program's own imports are all loaded. A bundled module's are loaded as it runs.
  const Module* module = module_named(name);
  if (!module) module = load_bundled(name);
  if (!module || !module->program->ok()) return {};
  return {module->program.get(), module->is_bundled};
}

}  // namespace eml::engine
