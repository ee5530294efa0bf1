// Keeps a thread from seeing a module that another is still running. The interpreter lock guards these locks.
#pragma once

#include <string>
#include <string_view>

#include "runtime/core/ref.h"

namespace eml::vm {

// The name of the one lock that `_imp` offers, which no module has.
inline constexpr std::string_view kGlobalImportLock;

// A thread may take a lock again. False, without the lock, if the wait would never end, as when two threads import
// modules that import each other.
rt::Result<bool> acquire_import_lock(std::string_view name);
// False if this thread does not hold it.
bool release_import_lock(std::string_view name);
bool is_import_lock_held(std::string_view name);
bool does_another_thread_import();
void forget_import_locks();

}  // namespace eml::vm
