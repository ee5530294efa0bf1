// `__spec__` and `__loader__`, and the loading of CPython's importlib, which waits until a program can tell.
// Until then specs and loaders are of provisional classes: they hold the same data, and any other use of one loads
// importlib, which makes each an instance of its real class.
#pragma once

#include "vm/import/import_state.h"

namespace eml::vm {

// Gives a new module the variables that the import system sets, and returns its spec.
Ref describe_module(rt::Module* module, Str* name, const FoundModule& found);
// `__main__` has a loader and no spec.
Status describe_main();

// Fails with a gap in a build without CPython's library.
Status load_importlib();
// Whether importlib's PathFinder would now do just what ModuleFinder does in these folders, a List.
bool are_path_hooks_unchanged(Value folders);

// What `sys.implementation.cache_tag` is.
std::string cache_tag();

}  // namespace eml::vm
