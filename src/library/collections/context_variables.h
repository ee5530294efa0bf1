#pragma once

#include "runtime/object/type.h"

// Context variables, for native modules and for threads.
namespace eml::rt {

Ref make_context_variable(Str* name);
// Its value in the running thread's context: borrowed, and absent if it has none there.
Value context_variable_value(Value variable);
Status set_context_variable(Value variable, Value value);

// A thread calls this as it ends, while it holds the interpreter lock.
void release_thread_context();

}  // namespace eml::rt
