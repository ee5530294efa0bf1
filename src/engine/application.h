#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "translate/translate.h"
#include "vm/machine.h"

namespace eml::engine {

// Reads a source file; "-" is standard input, named "<stdin>". Throws Failure.
Source read_source(const std::string& path);

// A program together with the modules that it imports.
class Application final : public vm::ModuleFinder {
 public:
  struct Module {
    std::string name;
    std::unique_ptr<Program> program;
    bool is_bundled = false;
  };

  // Imports are looked for in `folder`. Without one, only bundled modules are found, and no file is read.
  Application(std::unique_ptr<Program> main, std::optional<std::string> folder);
  // Reads a file, in the dialect that its name implies, and the modules beside it. Throws Failure.
  static Application load(const std::string& path, const LoadOptions& options = {});

  // Makes another program the main one, as a REPL does for each input. Earlier ones stay alive.
  void replace_main(std::unique_ptr<Program> main);

  const Program& main() const { return *mains_.back(); }
  const std::optional<std::string>& folder() const { return folder_; }
  const std::deque<Module>& modules() const { return modules_; }
  const Module* module_named(std::string_view name) const;
  // The main program, then the user's modules.
  std::vector<const Program*> own_programs() const;
  // Whether any of those uses `name` as a variable, attribute or string.
  bool mentions(std::string_view name) const;
  // Whether a file or package beside the program would take the place of this standard module in Python.
  bool hides_standard_module(std::string_view name) const;

  bool ok() const;
  std::string render_diagnostics(bool color) const;

  Found find(std::string_view name) override;

 private:
  void load_imports(const Program& program);
  void load_import(std::string_view name);
  const Module* load_bundled(std::string_view name);
  std::optional<std::string> find_beside(std::string_view name) const;

  std::vector<std::unique_ptr<Program>> mains_;
  std::optional<std::string> folder_;
  std::deque<Module> modules_;
};

// Whether we have a module of this name that stands for one of Python's.
bool is_standard_module(std::string_view name);

}  // namespace eml::engine
