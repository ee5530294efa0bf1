#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "library/interpreter/settings.h"
#include "translate/translate.h"
#include "vm/import/options.h"

namespace eml::engine {

// Reads a source file; "-" is standard input, named "<stdin>". Throws Failure.
Source read_source(const std::string& path);

// What `__main__` is made from.
enum class Start : uint8_t {
  File,
  Command,  // the text after `-c`
  Module,   // the name after `-m`
  Folder,   // a folder or zip file that holds `__main__`
};

// A program together with the places that its modules come from.
class Application final : public vm::ImportContext {
 public:
  // One of the files beside the program that its import statements name. Their errors stop it before it starts.
  struct Module {
    std::string name;
    std::unique_ptr<Program> program;
  };

  // Imports are looked for in `folder`, and in the library. Without a folder no file is read.
  Application(std::unique_ptr<Program> main, std::optional<std::string> folder);
  // Reads a file, in the dialect that its name implies, and uses the environment. Throws Failure.
  static Application load(const std::string& path, const LoadOptions& options = {});
  // `target` is the path, text or name. Unless `checks_modules`, their errors wait for the import. Throws Failure.
  static Application prepare(Start start, const std::string& target, Dialect dialect, rt::InterpreterSettings settings,
                             bool checks_modules, const LoadOptions& options = {});

  // From now on PYTHONPATH, the other variables and an environment's packages count. Throws Failure.
  void use_environment(rt::InterpreterSettings settings = {});
  // Puts the folder on the path even under PYTHONSAFEPATH. Call it before the path is asked for.
  void search_own_folder() { settings_.safe_path = false; }
  // Makes another program the main one, as a REPL does for each input. Earlier ones stay alive.
  void replace_main(std::unique_ptr<Program> main);

  // Where a module is run, reads its file as one of modules(). Throws Failure if there is no such module.
  void load_entry(const LoadOptions& options = {});
  // That module, or else main().
  const Program& entry() const { return entry_ ? *entry_ : main(); }

  // It is empty where a module or folder is run.
  const Program& main() const { return *mains_.back(); }
  Start start() const { return start_; }
  const std::string& target() const { return target_; }
  const std::optional<std::string>& folder() const { return folder_; }
  bool uses_environment() const { return uses_environment_; }
  const rt::InterpreterSettings& settings() const { return settings_; }
  vm::ModuleFinder finder(bool has_files) const;

  const std::deque<Module>& modules() const { return modules_; }
  // The main program, then those modules.
  std::vector<const Program*> own_programs() const;
  // Whether any of those uses `name` as a variable, attribute or string.
  bool mentions(std::string_view name) const;
  bool ok() const;
  std::string render_diagnostics(bool color) const;

  // Whether Python is asked about a module that a package fails to import, as it always is for the program's own.
  bool asks_python_for_packages = false;
  // sys.argv[0], unless it is empty.
  std::string command_name;

  const vm::SearchPath& search_path() override;
  bool is_own_file(std::string_view path) override;
  std::string shown_name(const std::string& path) override;
  bool does_python_have(std::string_view name, bool for_own_file) override;
  const std::string* source_text(std::string_view filename) override;

 private:
  void load_imports(const Program& program);
  void load_import(std::string_view name);

  std::vector<std::unique_ptr<Program>> mains_;
  const Program* entry_ = nullptr;
  Start start_ = Start::File;
  std::string target_;
  std::optional<std::string> folder_;
  std::deque<Module> modules_;
  bool uses_environment_ = false;
  rt::InterpreterSettings settings_;
  std::optional<vm::SearchPath> search_path_;
  std::string own_prefix_;  // the folder, absolute and with a final slash, once it is needed
};

}  // namespace eml::engine
