#pragma once

#include "library/threads/threads.h"

// The types of `_thread`.
namespace eml::rt {

extern constinit Type lock_type, recursive_lock_type, local_type;

// Drops the thread's attributes from every `_local`.
void forget_locals(const Thread* thread);
// Marks the handles of all other threads as done.
void finish_other_handles();

}  // namespace eml::rt
