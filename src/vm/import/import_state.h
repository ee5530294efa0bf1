// What the parts of the import system share. It lasts for one run.
#pragma once

#include "runtime/core/prelude.h"
#include "runtime/object/module.h"
#include "vm/bytecode/names.h"
#include "vm/import/options.h"

namespace eml::vm {

// CPython's importlib, once it is loaded, and what it was like at first.
struct Importlib {
  Ref bootstrap;
  Ref external;
  Ref builtin_importer;
  Ref frozen_importer;
  Ref path_finder;
  Ref file_finder;
  Ref library_finder;
  Ref path_hooks;      // a Tuple
  Ref loader_methods;  // a Tuple of (class, name, function)
};

struct ImportState {
  ImportOptions options;
  Ref modules;          // sys.modules
  Ref native_contents;  // a Dict from the name of each native module that was filled to a copy of its variables
  Ref sys;              // empty until the first import
  Ref builtins;
  Ref main;
  Ref original_import;
  bool ran_startup_lines = false;

  // See specs.h.
  Ref spec_class;
  Ref file_loader_class;
  Ref library_loader_class;
  Ref builtin_loader;
  Ref provisional_specs;  // a List of (spec, module), until importlib is loaded
  Importlib importlib;

  // See gaps.h.
  Ref declined_error;
  std::string declined_module;
  bool declined_an_extension = false;
  int native_modules_under_way = 0;  // their imports are the library's, though they have no frames
};

ImportState& imports();

// A borrowed value of a dict whose keys are names, or absent.
inline Value value_named(Value dict, Str* name) {
  const rt::DictEntry* entry = rt::dict_find_str(dict.as<Dict>(), name);
  return entry != nullptr ? entry->value : Value::absent();
}

// Paths are bytes, and those that are not UTF-8 become lone surrogates.
Ref path_to_str(std::string_view path);
Result<std::string> path_from_str(Str* path);

}  // namespace eml::vm
