// Finds and runs one module, as importlib would.
#pragma once

#include "vm/import/import_state.h"

namespace eml::vm {

// Holds a module's import lock, unless that would deadlock.
class ModuleLock {
 public:
  static Result<ModuleLock> acquire(std::string name);

  ModuleLock() = default;
  ModuleLock(ModuleLock&& other) noexcept
      : name_(std::move(other.name_)), is_held_(std::exchange(other.is_held_, false)) {}
  ModuleLock& operator=(ModuleLock&&) = delete;
  ~ModuleLock();

 private:
  std::string name_;
  bool is_held_ = false;
};

// "a.b" for "a.b.c", and "" for "a".
Ref parent_name(Str* name);

// From sys.modules, or else imported after its parents.
Ref find_and_load(Str* name);

// Makes a module, lists it in sys.modules and runs it.
Ref load_source_module(Str* name, const FoundModule& found);
// Runs the file at `path` in a module.
Status execute_module(Value module, const std::string& path);
// Gives a module the contents of the native one of this name.
Status fill_native_module(rt::Module* module, Str* name);

// The end of an error's message, if a file beside the program may have taken the place of the module that was meant.
Result<std::string> renaming_advice(Value module_name, Value spec);

[[gnu::cold]] rt::Failure raise_import_error(Type& type, Value name, Value path,
                                             std::initializer_list<rt::Piece> message);

}  // namespace eml::vm
