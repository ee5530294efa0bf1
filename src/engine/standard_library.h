#pragma once

#include <optional>
#include <string>

#include "base/storage/archive.h"

namespace eml::engine {

// The modules that the binary carries, as cmake/library.cmake packed them.
Archive standard_library();

// The EML of a bundled package as one module: a line `from .part import ...` gives way to that part, the first time.
// So the parts must not rename what they import, or use one top-level name for two things.
std::optional<std::string> bundled_source(std::string_view package);

}  // namespace eml::engine
