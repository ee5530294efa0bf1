#pragma once

#include <string_view>

#include "runtime/core/ref.h"

namespace eml::rt {

struct Args;

// What the runtime asks of the layers above it.
struct Hooks {
  // The module with this dotted name, as importlib.import_module gives it.
  Ref (*import_module)(std::string_view name) = nullptr;
  // The globals of the innermost running frame: a borrowed Dict, or absent.
  Value (*current_globals)() = nullptr;
  Ref (*current_locals)() = nullptr;
  // Calls one of the program's functions, with the receiver before the arguments.
  Ref (*call_as_method)(Value function, Value receiver, const Args& arguments) = nullptr;
  // Runs a class's body with this mapping as its locals. It gives the `__class__` cell, or None.
  Ref (*run_class_body)(Value function, Value locals) = nullptr;
  // What `super()` means in the innermost running frame: its `__class__` and its first argument. Else RuntimeError.
  Status (*super_arguments)(Ref& type, Ref& receiver) = nullptr;
  // functools.cache(function), which `@cold` means.
  Ref (*make_cache)(Value function) = nullptr;
  // Takes the pending exception to sys.unraisablehook.
  void (*report_unraisable)(std::string_view message, Value object) = nullptr;
  // Whether a generator's finalizer would do anything.
  bool (*has_cleanup)(Object* generator) = nullptr;
  // Called before a finalizer, a callback or another thread runs in the middle of freeing an object.
  void (*before_cleanup)() noexcept = nullptr;
  // Set only while tracing.
  void (*on_print)(std::string_view text, std::string_view end) = nullptr;
  void (*on_cache_hit)(Value function, const Args& arguments, Value result) = nullptr;
};

extern constinit Hooks hooks;

}  // namespace eml::rt
