// The import system, as the VM and the layers above it see it.
#pragma once

#include <string_view>

#include "runtime/core/ref.h"

namespace eml::rt {
struct Module;
struct Str;
}  // namespace eml::rt

namespace eml::vm {

struct ImportOptions;

// Forgets every module, and makes an empty `__main__`. `builtins` is filled, `__import__` included.
void start_imports(ImportOptions options, rt::Module* builtins);
// Lets go of the modules, as Python does on exit, so that what they hold is finalized.
void finalize_modules();

// The three parts of import statements. The first calls `__import__`, if that has been replaced.
rt::Ref import_name(rt::Str* name, rt::Value globals, rt::Value locals, rt::Value fromlist, int level);
rt::Ref import_from(rt::Value module, rt::Str* name);
rt::Status import_star(rt::Value module, rt::Value locals);

// What the builtin `__import__` does. `globals` and `fromlist` may be absent.
rt::Ref import_at_level(rt::Str* name, rt::Value globals, rt::Value fromlist, int64_t level);
// The module with this dotted name.
rt::Ref import_module(std::string_view name);

// `sys` is made at the first import. Until then it has no attributes, and nothing can have changed them.
rt::Status load_sys();
// Borrowed, or absent.
rt::Value sys_attribute(rt::Str* name);

}  // namespace eml::vm
