#pragma once

#include "runtime/type.h"

namespace eml::rt {

// What functools.lru_cache makes of a function.
extern constinit Type cache_type;

// functools.update_wrapper with its default arguments.
Status copy_function_attributes(Value wrapper, Value wrapped);

}  // namespace eml::rt
