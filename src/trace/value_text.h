#pragma once

#include <cstdint>
#include <string>

#include "runtime/core/value.h"

namespace eml::trace {

// Replaces `out` with Python's repr of `value`, but without running the program's code or showing an address.
// A text of more than `max_characters` is cut to that many, the last being "…". It never raises.
void write_value_text(std::string& out, rt::Value value, uint64_t max_characters);

}  // namespace eml::trace
