#pragma once

#include <cstdint>
#include <string_view>

#include "base/diagnostic.h"

namespace eml {

// The error for a character that starts no token, with a fix if it looks like one that does.
Diagnostic stray_character(std::string_view text, std::uint32_t offset, Dialect dialect);

}  // namespace eml
