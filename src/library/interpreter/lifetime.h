// The start and the end of a run. Call these on the large stack of platform/stack.h.
#pragma once

#include "library/interpreter/settings.h"
#include "vm/import/options.h"
#include "vm/machine.h"

namespace eml::rt {

// Starts afresh, once host() is filled in. Only `builtins` is loaded.
void start_runtime(const vm::Options& machine, vm::ImportOptions imports, InterpreterSettings settings);

// What Python does between the end of `__main__` and the last flush: it waits for threads, runs the exit functions and
// finalizes what modules hold. A gap, the step limit or a failed write makes it fail.
Status finish_runtime();
bool is_finalizing();

}  // namespace eml::rt
