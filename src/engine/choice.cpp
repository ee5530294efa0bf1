#include "engine/choice.h"

#include <algorithm>
#include <unordered_set>

#include "engine/module_index.h"
#include "engine/python_survey.h"
#include "vm/import/standard_modules.h"

namespace eml::engine {
namespace {

using Form = vm::FoundModule::Form;

// A file whose imports are being followed.
struct Importer {
  std::string file;
  std::string package;  // what its relative imports start from
  bool is_own = false;
  bool is_main = false;
  // It was reached through an import that its own package can do without.
  bool is_optional = false;
};

class Scan {
 public:
  Scan(Application& application, bool is_thorough)
      : application_(application), index_(application), is_thorough_(is_thorough) {}

  std::optional<Refusal> run() {
    refusal_ = find_notation_refusal(application_);
    follow_start();
    for (size_t next = 0; next < queue_.size() && !refusal_; ++next) {
      const auto [importer, name] = queue_[next];
      follow_all(importer, index_.uses_in(name));
    }
    if (!refusal_) ask_python();
    return refusal_;
  }

 private:
  void follow_start() {
    const Program& main = application_.main();
    const Importer importer{.file = main.source.name(), .is_own = true, .is_main = true};
    if (application_.start() == Start::File || application_.start() == Start::Command)
      return follow_all(importer, import_uses_of(main));
    const std::string name = application_.start() == Start::Module ? application_.target() : "__main__";
    main_module_ = find(name).folders.empty() ? name : name + ".__main__";
    const Importer command{.file = application_.target(), .is_own = true};
    follow(command, {.line = 1}, main_module_);
    if (!index_.finder().has_python_library()) refuse(command, {.line = 1}, "module runpy");
  }

  const vm::FoundModule& find(const std::string& name) { return index_.find(name); }

  void refuse(const Importer& importer, const ImportUse& use, std::string construct, std::string_view module = {}) {
    if (!refusal_) refusal_ = make_refusal(importer, use, std::move(construct), module);
  }

  Refusal make_refusal(const Importer& importer, const ImportUse& use, std::string construct, std::string_view module) {
    return {std::move(construct), application_.shown_name(importer.file), use.line, std::string(module)};
  }

  void follow_all(const Importer& importer, const std::vector<ImportUse>& uses) {
    for (const ImportUse& use : uses) {
      if (refusal_ || (use.is_for_main && !importer.is_main) || (!is_thorough_ && !use.is_certain())) continue;
      if (use.module.empty()) {
        if (importer.is_own && !computed_) computed_ = make_refusal(importer, use, "an import of a computed name", "");
        continue;
      }
      const std::string name = absolute_name(importer.package, use.module);
      if (name.empty()) continue;
      follow(importer, use, name);
      // Either Python has that module, or the rest of this file never runs.
      if (use.is_certain() && !importer.is_own && find(std::string(vm::top_package(name))).form == Form::Missing)
        return;
      if (find(name).folders.empty()) continue;
      for (const std::string& member : use.names) follow_part(importer, use, name + "." + member);
    }
  }

  void follow(const Importer& importer, const ImportUse& use, const std::string& name) {
    const std::string top(vm::top_package(name));
    if (!importer.is_own && is_dispensable_to_package(use, top)) return;
    if (find(top).form == Form::Missing) return note_missing(importer, use, top);
    for (size_t end = 0; end != std::string::npos;) {
      end = name.find('.', end + 1);
      follow_part(importer, use, name.substr(0, end));
    }
  }

  void note_missing(const Importer& importer, const ImportUse& use, const std::string& top) {
    // Line editing is the one thing that is dispensable to the library, and that a user would miss.
    const bool is_wanted = !vm::is_dispensable(top) || (top == "readline" && importer.is_own && is_thorough_);
    if (!is_wanted || top == "__main__") return;
    if (vm::is_standard_name(top) || !application_.uses_environment()) return refuse(importer, use, "module " + top);
    const bool is_required = importer.is_own && !use.is_guarded;
    const auto is_same = [&](const auto& each) {
      return each.first.name == top && each.first.may_be_standard >= is_required;
    };
    if (std::none_of(missing_.begin(), missing_.end(), is_same))
      missing_.emplace_back(WantedModule{top, is_required}, make_refusal(importer, use, "module " + top, top));
  }

  void follow_part(const Importer& importer, const ImportUse& use, const std::string& name) {
    const std::string_view top = vm::top_package(name);
    if (index_.is_carried(name)) return check_standard(importer, use, name);
    const vm::FoundModule& found = find(name);
    const bool is_optional = vm::top_package(importer.package) == top && (use.is_guarded || importer.is_optional);
    if (found.form == Form::Extension && !is_optional) return refuse(importer, use, "module " + name, top);
    if (found.form != Form::Source) return;
    const bool is_own = application_.is_own_file(found.path);
    if ((!is_own && !is_thorough_) || followed_.contains(name) ||
        !followed_.insert(is_optional ? name + "?" : name).second)
      return;
    queue_.emplace_back(Importer{found.path, index_.package_of(name), is_own, name == main_module_, is_optional}, name);
  }

  // The scan does not enter the library, where nearly everything reaches `ssl`.
  void check_standard(const Importer& importer, const ImportUse& use, const std::string& name) {
    if (takes_only_native_part(use, name, importer.file, importer.is_own)) return;
    if (is_thorough_ ? vm::is_used_for_what_only_python_has(name) : vm::is_wrapper_of_what_only_python_has(name))
      return refuse(importer, use, "module " + name);
    if (!index_.finder().has_python_library() && name == use.module) check_stand_in(importer, use);
  }

  // A stand-in is one file, and lacks at least the names that are nowhere in its text.
  void check_stand_in(const Importer& importer, const ImportUse& use) {
    if (use.module.find('.') != std::string::npos) return refuse(importer, use, "module " + use.module);
    const auto file = index_.finder().library.find(use.module + ".eml");
    if (!file || !vm::is_standard_name(use.module) || file->contents.find("import *") != std::string_view::npos) return;
    const auto check = [&](std::string_view member) {
      if (!member.starts_with('_') && file->contents.find(member) == std::string_view::npos)
        refuse(importer, use, use.module + "." + std::string(member));
    };
    for (const std::string& member : use.names) check(member);
    for (const Program* program : application_.own_programs()) {
      walk(program->module, [&](const Node* node) {
        if (node->is(Kind::Attribute) && node->value()->is(Kind::Name) && node->value()->text == use.module)
          check(node->text);
        return true;
      });
    }
  }

  void ask_python() {
    std::vector<WantedModule> wanted;
    wanted.reserve(missing_.size());
    for (const auto& [module, refusal] : missing_) wanted.push_back(module);
    const std::vector<std::string> names = python_only_modules(application_, wanted);
    for (const auto& [module, refusal] : missing_) {
      if (!refusal_ && std::find(names.begin(), names.end(), module.name) != names.end()) refusal_ = refusal;
    }
    if (!refusal_ && computed_ && best_python(application_, {})) refusal_ = computed_;
  }

  Application& application_;
  ModuleIndex index_;
  const bool is_thorough_;
  std::string main_module_;
  std::unordered_set<std::string> followed_;  // names, with a "?" if only as optional
  std::vector<std::pair<Importer, std::string>> queue_;
  std::vector<std::pair<WantedModule, Refusal>> missing_;
  std::optional<Refusal> computed_;
  std::optional<Refusal> refusal_;
};

}  // namespace

std::string Refusal::describe() const {
  return file + ":" + std::to_string(line) + ": " + construct + " is not available natively";
}

std::optional<Refusal> find_notation_refusal(const Application& application) {
  for (const Program* program : application.own_programs()) {
    if (!program->numpy_use) continue;
    const uint32_t line = program->source.line_of(program->numpy_use->begin);
    return Refusal{"numpy (for <M> and ^T)", program->source.name(), line, "numpy"};
  }
  return std::nullopt;
}

std::optional<Refusal> find_refusal(Application& application) { return Scan(application, false).run(); }

std::optional<Refusal> find_need_for_python(Application& application) { return Scan(application, true).run(); }

}  // namespace eml::engine
