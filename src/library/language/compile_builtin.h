#pragma once

#include <string>

#include "runtime/object/type.h"

namespace eml::rt {

Ref builtin_compile(const Args& arguments);

// The UTF-8 of a str, or of bytes in the encoding that they declare. The error for anything else is
// "`function`() arg 1 must be a `kinds` object".
Result<std::string> source_text(Value source, std::string_view filename, std::string_view function,
                                std::string_view kinds);

}  // namespace eml::rt
