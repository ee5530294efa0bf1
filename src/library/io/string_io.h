#pragma once

#include "runtime/strings/str.h"

namespace eml::rt {

// StringIO.write, without its result.
Status write_string_io(Value self, Str* text);

}  // namespace eml::rt
