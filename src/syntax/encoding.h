// Source must be UTF-8.
#pragma once

#include <optional>
#include <string_view>

#include "base/diagnostic.h"

namespace eml {

// Why `text` cannot be read as source at all, if it cannot.
std::optional<Diagnostic> encoding_fault(std::string_view text);

// Whether Python would take `comment`, on line 1 or 2, to declare an encoding other than UTF-8.
bool declares_other_encoding(std::string_view comment);
// With U+FFFD for each surrogate, which JSON can spell. The two are as long in UTF-8 and in UTF-16.
std::string without_surrogates(std::string text);

}  // namespace eml
